//! One schedule: its form, its next runs and its results.

use maud::{Html, html};

use crate::actions::{self, schedule as action};
use crate::domain::hours::WEEKDAYS;
use crate::domain::room::RoomKey;
use crate::domain::schedule::{PREVIEWED, Rhythm, Schedule};
use crate::gateway::webhook;
use crate::store::schedule::Scheduled;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::inbox::receipt;
use crate::web::console::parts::{back, badge, confirm, copyable, cut, heading, markdown};
use crate::web::console::visit::Desk;
use crate::web::error::HttpResult;

const RHYTHMS: [(&str, &str); 4] = [("day", "Daily"), ("week", "Weekly"), ("hour", "Hourly"), ("cron", "By a cron rule")];
const RUNS: usize = 10;

async fn stored(desk: &Desk) -> HttpResult<Option<Scheduled>> {
    Ok(if desk.part("id").is_some() { Some(action::find(&desk.gateway, &desk.actor, desk.id()?).await?) } else { None })
}

pub async fn show(desk: Desk) -> Page {
    let mut form =
        Form::of([("every", "day"), ("at", "09:00"), ("minute", "0"), ("time_zone", &desk.setup().inbox.hours.time_zone)]);
    if let Some(Scheduled { schedule: it, .. }) = stored(&desk).await? {
        let timing = match it.rhythm {
            Rhythm::Hour { minute } => vec![("every", "hour".to_owned()), ("minute", minute.to_string())],
            Rhythm::Day { at } => vec![("at", at)],
            Rhythm::Week { on, at } => vec![("every", "week".to_owned()), ("on", on), ("at", at)],
            Rhythm::Cron { cron } => vec![("every", "cron".to_owned()), ("cron", cron)],
        };
        let task = [
            ("name", it.name),
            ("agent", it.agent),
            ("instructions", it.instructions),
            ("time_zone", it.time_zone),
            ("paused", it.paused.to_string()),
            ("room", it.room.map(String::from).unwrap_or_default()),
            ("as_message", it.as_message.to_string()),
        ];
        let targets = [("email", it.email.unwrap_or_default()), ("webhook_url", it.webhook_url.unwrap_or_default())];
        timing.into_iter().chain(task).chain(targets).for_each(|(name, value)| form.set(name, value));
    }
    page(&desk, &form).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let id = stored(&desk).await?.map(|it| it.id);
    let saved = match read(&desk, &form) {
        Ok(_) if form.has("preview") => return page(&desk, &form).await,
        Ok(schedule) => action::save(&desk.gateway, &desk.actor, id, schedule).await,
        Err(error) => Err(error),
    };
    form.conclude(saved.map(|it| desk.go(&desk.url(format!("schedules/{}", it.id)), "Saved")), async |form| {
        page(&desk, form).await
    })
    .await
}

fn read(desk: &Desk, form: &Form) -> actions::Result<Schedule> {
    let rhythm = match form.get("every") {
        "hour" => Rhythm::Hour { minute: form.parse("minute")? },
        "week" => Rhythm::Week { on: form.text("on"), at: form.text("at") },
        "cron" => Rhythm::Cron { cron: form.parse("cron")? },
        _ => Rhythm::Day { at: form.text("at") },
    };
    let [name, agent, instructions, time_zone] =
        ["name", "agent", "instructions", "time_zone"].map(|key| form.get(key).trim().to_owned());
    let (email, webhook_url, paused) = (form.optional("email")?, form.optional("webhook_url")?, form.is_on("paused"));
    let (room, as_message) = (form.optional("room")?, form.is_on("as_message"));
    Ok(Schedule { name, room, as_message, agent, instructions, rhythm, time_zone, email, webhook_url, paused }
        .checked(desk.gateway.clock.now())?)
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let stored = stored(desk).await?;
    let title = stored.as_ref().map_or("New schedule", |it| &it.schedule.name);
    let own = |end: &str| desk.url(format!("schedules/{}/{end}", desk.key("id")));
    let actions = html! {
        @if let Some(it) = &stored { (super::run_button(desk, it)) (confirm(&own("delete"), "Delete", &format!("Delete {title}?"), "Its results go too.")) }
    };
    let content = html! {
        (back(&desk.url("schedules"), "Schedules"))
        (heading(title, "", actions))
        div.split.even {
            (fields(desk, form))
            div.stack {
                section.card.facts {
                    h2 { "Next runs" }
                    @match read(desk, form) {
                        Ok(it) if !it.paused => { @for time in it.times_after(desk.gateway.clock.now()).take(PREVIEWED) { p { (it.local(time)) } } },
                        Ok(_) => p.muted { "None while it is paused." },
                        Err(_) => p.muted { "Fill in the form, and press Preview." },
                    }
                }
                @if let Some(it) = &stored {
                    (results(desk, it).await?)
                    @if let Some(url) = &it.schedule.webhook_url { div.card { (copyable("The secret that signs the webhook", &webhook::secret_for(&desk.gateway, &desk.workspace, url))) } }
                }
            }
        }
    };
    desk.page(title, content)
}

fn fields(desk: &Desk, form: &Form) -> Html {
    let kind = |key: &RoomKey| if matches!(key, RoomKey::Team(_)) { "Team chat" } else { "Direct chat" };
    let rooms = desk.setup().shared_venues().map(|it| (it.key.to_string(), format!("{}: {}", kind(&it.key), it.title)));
    let agents = desk.setup().agents.iter().map(|(key, agent)| (key, &agent.name));
    html! {
        form.card.stack.rhythm method="post" {
            (form.field("name", "Name"))
            (form.field("agent", "Agent").choices(agents).help("A coordinator has its approved specialists to ask, within the team's limits."))
            (form.field("instructions", "Task").lines(4))
            div.pair {
                (form.field("every", "How often").choices(RHYTHMS))
                div.for-week { (form.field("on", "Day").choices(WEEKDAYS.map(|day| (day, day)))) }
                div.for-day.for-week { (form.field("at", "Time").input("time", "off").optional().placeholder("09:00")) }
                div.for-hour { (form.field("minute", "Minute").number().optional().placeholder("0")) }
                div.for-cron { (form.field("cron", "Rule").optional().placeholder("0 9 * * 1-5")) }
            }
            (form.field("time_zone", "Time zone").suggesting("zones")) datalist #zones {}
            (form.field("room", "Post in a chat").choices([(String::new(), "None".to_owned())].into_iter().chain(rooms)))
            (form.field("as_message", "Post the task there, and not its result").switch().help("The members then work on it in the open."))
            (form.field("email", "Mail the result to").input("email", "off").optional())
            (form.field("webhook_url", "Post the result to").input("url", "off").optional())
            (form.field("paused", "Paused").switch())
            (form.alert())
            div.actions { button.primary { "Save" } button name="preview" { "Preview" } }
        }
    }
}

async fn results(desk: &Desk, it: &Scheduled) -> HttpResult<Html> {
    let mut runs = action::runs(&desk.gateway, &desk.actor, it.id, desk.parsed("before"), RUNS + 1).await?;
    let last = cut(&mut runs, RUNS).map(|(last, _)| last.id);
    Ok(html! {
        section.card.stack #results data-follow=[runs.iter().any(|(run, _)| run.result.is_none()).then_some(1_000)] {
            h2 { "Results" }
            @if runs.is_empty() { p.muted { "It has not run yet." } }
            @for (run, steps) in &runs {
                div.facts #(run.id) {
                    p.caption { (it.schedule.local(run.due_at)) @if let Some(name) = &run.started_by { " · started by " (name) } @if let Some(extra) = &run.extra { ", with: " bdi { (extra) } } " " @if run.failed { (badge("failed", "Failed")) } }
                    @match &run.result { Some(text) => p.words dir="auto" { (markdown(text)) }, None => (badge("waiting", "Running…")) }
                    (receipt::details(desk, steps.as_ref()))
                }
            }
            @if let Some(last) = last { a href={ "?before=" (last) } { "Older results" } }
        }
    })
}
