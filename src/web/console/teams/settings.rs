//! A team's name, limits and standing replies, and its end.

use maud::html;

use super::Named;
use crate::actions::patch::Patch;
use crate::actions::team::{self as action, ReviewerInput, TeamChange};
use crate::domain::language::{Sentence, english};
use crate::domain::limits::{Limits, MOST_CONSULTATIONS, MOST_SECONDS};
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, confirm, heading};
use crate::web::console::visit::Desk;

pub async fn rename(desk: Desk, form: Form) -> Page {
    let (named, change) = (Named::in_path(&desk)?, TeamChange { name: Some(form.text("name")), ..TeamChange::default() });
    desk.report(action::change(&desk.gateway, &desk.actor, named.key, change).await, &named.url, "The team is renamed")
}

pub async fn disband(desk: Desk) -> Page {
    let disbanded = action::disband(&desk.gateway, &desk.actor, desk.key("team")).await;
    desk.report(disbanded, &desk.url("teams"), "The team is disbanded. Its agents are kept")
}

pub async fn show(desk: Desk) -> Page {
    let team = Named::in_path(&desk)?.team;
    let mut form = Form::of([("consultations", team.limits.consultations), ("tokens", team.limits.tokens)]);
    form.set("seconds", team.limits.seconds);
    form.set("fallback_reply", team.fallback_reply.as_deref().unwrap_or_default());
    form.set("hand_off_reply", team.hand_off_reply.as_deref().unwrap_or_default());
    if let Some(reviewer) = &team.reviewer {
        form.set("model", &reviewer.model);
        form.set("policy", &reviewer.policy);
    }
    page(&desk, &form).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let saved = async {
        let limits = Limits {
            consultations: form.parse("consultations")?,
            seconds: form.parse("seconds")?,
            tokens: form.parse("tokens")?,
        };
        let (fallback_reply, hand_off_reply) = (Some(form.text("fallback_reply")), Some(form.text("hand_off_reply")));
        action::change(
            &desk.gateway,
            &desk.actor,
            named.key,
            TeamChange {
                fallback_reply,
                hand_off_reply,
                limits: Some(Patch::whole(&limits)),
                reviewer: Some(ReviewerInput { model: form.text("model"), policy: form.text("policy") }),
                ..TeamChange::default()
            },
        )
        .await
    };
    let done = saved.await.map(|()| desk.go(&named.url, "Saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let named = Named::in_path(desk)?;
    let lead = desk.setup().agent_name(&named.team.coordinator);
    let consequence = format!(
        "Its connections, cases and preview links are removed, its schedules stop, and its chat is closed. No agent is deleted, and {lead} answers its channels alone."
    );
    let content = html! {
        (back(&named.url, named.name))
        (heading("Team settings", "", ""))
        div.split {
            form.card.stack method="post" {
                div.pair {
                    (form.field("consultations", "Consultations").number().help(&format!("In a conversation, up to {MOST_CONSULTATIONS}.")))
                    (form.field("seconds", "Seconds").number().help(&format!("In a turn, up to {MOST_SECONDS}.")))
                    (form.field("tokens", "Tokens").number().help("In a turn, for the whole team."))
                }
                (form.field("fallback_reply", "Fallback reply").lines(2).optional().placeholder(english(Sentence::Fallback)).help("Sent when a turn fails or runs out."))
                (form.field("hand_off_reply", "Hand-off reply").lines(2).optional().placeholder(english(Sentence::HandOff)).help("Sent when the coordinator calls a person."))
                h2 { "Reviewer" }
                (form.field("model", "Its model").optional().placeholder("PROVIDER/MODEL").help("Another than the coordinator's. It checks each reply, and sends it back up to three times. What it has not approved goes to a person."))
                (form.field("policy", "Policy").lines(3).optional().placeholder("Never promise a refund or a date."))
                (form.submit("Save"))
            }
            section.card.stack {
                h2 { "Disband" }
                p.muted { (consequence) }
                div { (confirm(&format!("{}/disband", named.url), "Disband team", &format!("Disband {}?", named.name), &consequence)) }
            }
        }
    };
    desk.page("Team settings", content)
}
