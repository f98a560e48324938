//! Business hours, notifications, ratings and retention.

use maud::html;

use super::Page;
use super::form::Form;
use super::parts::{back, copyable, heading};
use super::visit::Desk;
use crate::actions::{self, inbox_settings as action};
use crate::domain::hours::{Hours, WEEKDAYS};
use crate::domain::inbox::Inbox;
use crate::domain::language;
use crate::domain::problem::Problem;
use crate::gateway::webhook;

pub(super) async fn show(desk: Desk) -> Page {
    let Inbox { hours, language, mail_staff, webhook_url, remind_minutes, ratings, retention_days, .. } = &desk.setup().inbox;
    let mut form = Form::of(WEEKDAYS.iter().zip(&hours.week));
    form.set("time_zone", &hours.time_zone);
    form.set("closed_on", hours.closed_on.join("\n"));
    form.set("language", language);
    form.set("mail_staff", mail_staff);
    form.set("webhook_url", webhook_url.as_deref().unwrap_or_default());
    form.set("remind_minutes", remind_minutes);
    form.set("ratings", ratings);
    retention_days.iter().for_each(|days| form.set("retention_days", days));
    page(&desk, &form).await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let saved = async {
        let typed = typed(&form)?;
        let is_shorter = |days: &u32| desk.setup().inbox.retention_days.is_none_or(|stored| *days < stored);
        if let Some(days) = typed.retention_days.filter(is_shorter).filter(|days| form.get("confirmed_days") != days.to_string())
        {
            let warning = format!("this erases for good all that ended more than {days} days ago; save again to go on");
            return Err(Problem::at("retention_days", warning).into());
        }
        action::change(&desk.gateway, &desk.actor, move |inbox| *inbox = Inbox { sentences: inbox.sentences.clone(), ..typed })
            .await
    };
    let done = saved.await.map(|()| desk.go(&desk.url("inbox-settings"), "Saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

fn typed(form: &Form) -> actions::Result<Inbox> {
    let closed_on = form.get("closed_on").split([',', ' ', '\n']).filter(|date| !date.is_empty()).map(str::to_owned).collect();
    Ok(Inbox {
        hours: Hours {
            time_zone: form.parse("time_zone")?,
            week: WEEKDAYS.map(|day| form.get(day).trim().to_owned()),
            closed_on,
        },
        language: form.parse("language")?,
        mail_staff: form.is_on("mail_staff"),
        webhook_url: form.optional("webhook_url")?,
        remind_minutes: form.parse("remind_minutes")?,
        ratings: form.is_on("ratings"),
        retention_days: form.optional("retention_days")?,
        ..Inbox::default()
    })
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let mail_help = if desk.gateway.can_mail() {
        "The assignee hears first, or else everyone."
    } else {
        "The operator has set no mail server with `--smtp-url`, so no mail leaves."
    };
    let content = html! {
        (back(&desk.url("inbox"), "Inbox"))
        (heading("Hours and notifications", "", html! { a.button href=(desk.url("sentences")) { "Sotto's own sentences" } }))
        form.stack method="post" {
            div.split.even {
                section.card.stack {
                    h2 { "Business hours" }
                    p.muted { "Outside them, a customer who is handed off gets the next opening time, and the team goes on answering. With every day empty, you are always open." }
                    (form.field("time_zone", "Time zone").suggesting("zones"))
                    datalist #zones {}
                    div.pair { @for day in WEEKDAYS { (form.field(day, day).optional().placeholder("Such as 09:00-17:00")) } }
                    (form.field("closed_on", "Also closed on").optional().lines(2).help("Dates such as `2027-12-25`, one on each line."))
                }
                div.stack {
                    section.card.stack {
                        h2 { "When a person is needed" }
                        (form.field("mail_staff", "Mail the staff").switch().help(mail_help))
                        (form.field("webhook_url", "Webhook address").input("url", "off").optional().help("It gets a POST that is signed as Standard Webhooks specifies."))
                        @if let Some(secret) = webhook::secret(&desk.gateway, &desk.workspace) { details { summary { "Its secret" } (copyable("Signing secret", &secret)) } }
                        (form.field("remind_minutes", "Minutes until a reminder").number().help("There are three at most, within business hours."))
                    }
                    section.card.stack {
                        h2 { "Customers" }
                        (form.field("language", "Usual language").choices(language::all()).help("For Sotto's own sentences, where a customer's can't be told."))
                        (form.field("ratings", "Ask for a rating after resolution").switch())
                        (form.field("retention_days", "Days to keep ended conversations").number().optional().help("Older ones are erased for good, starting at once. Without a number, all are kept."))
                        @if form.error_at("retention_days").is_some() { input type="hidden" name="confirmed_days" value=(form.get("retention_days").trim()); }
                    }
                }
            }
            (form.submit("Save"))
        }
    };
    desk.page("Hours and notifications", content)
}
