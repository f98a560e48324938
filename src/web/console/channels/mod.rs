//! Setting a channel up.

pub mod connection;
mod guides;
pub mod list;
mod mailbox;
mod values;

use channels::Finding;
use maud::{Html, html};

use self::guides::{Guide, Setting, Shape, guide};
use super::Page;
use super::form::Form;
use super::parts::{back, confirm, heading};
use super::visit::Desk;
use crate::actions::channel as action;
use crate::actions::provider::Slot;
use crate::domain::language::{Sentence, english};
use crate::domain::plan::Responder;
use crate::domain::setup::{Channel, Setup};
use crate::web::error::{HttpError, HttpResult};

const USUAL_COLOUR: &str = "#0b6b75";

/// The kind that the path names, and the channel unless it is a new one.
fn named(desk: &Desk) -> HttpResult<(&'static Guide, Option<&Channel>)> {
    let stored = desk.part("channel").and_then(|key| desk.setup().channels.get(key));
    let guide = stored.map(|channel| channel.kind.as_str()).or(desk.part("kind")).and_then(guide);
    Ok((guide.ok_or_else(HttpError::not_found)?, stored))
}

pub(super) async fn show(desk: Desk) -> Page {
    page(&desk, &filled(&desk)?, &[]).await
}

pub(super) async fn check(desk: Desk) -> Page {
    let findings = action::check(&desk.gateway, &desk.actor, &desk.key("channel")).await?;
    page(&desk, &filled(&desk)?, &findings).await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let (guide, stored) = named(&desk)?;
    let slot = if stored.is_some() { Slot::Key(desk.key("channel")) } else { Slot::New(form.text("name")) };
    let saved = async { action::save(&desk.gateway, &desk.actor, slot, values::from_form(guide, &form, stored)?).await };
    let done = saved.await.map(|key| desk.go(&desk.url(format!("channels/{key}")), "Saved"));
    form.conclude(done, async |form| page(&desk, form, &[]).await).await
}

pub(super) async fn remove(desk: Desk) -> Page {
    desk.report(
        action::remove(&desk.gateway, &desk.actor, desk.key("channel")).await,
        &desk.url("channels"),
        "The channel is removed",
    )
}

fn filled(desk: &Desk) -> HttpResult<Form> {
    let (guide, stored) = named(desk)?;
    let first = teams(desk.setup()).chain(agents(desk.setup())).next().unwrap_or(Responder::People);
    let responder = desk.query("responder").unwrap_or(first.to_string());
    let new = || Form::of([("name", guide.kind), ("responder", &responder), ("disclosure", english(Sentence::Disclosure))]);
    let mut form = stored.map_or_else(new, |channel| values::to_form(guide, channel));
    if !form.has("colour") {
        form.set("colour", USUAL_COLOUR);
    }
    Ok(form)
}

fn teams(setup: &Setup) -> impl Iterator<Item = Responder> {
    setup
        .teams
        .iter()
        .filter(|(_, team)| team.approved() > 0 && team.is_agent_led() && setup.gates.allow_teams())
        .map(|(key, _)| Responder::Team(key.clone()))
}

fn agents(setup: &Setup) -> impl Iterator<Item = Responder> {
    setup.agents.iter().filter(|(_, agent)| !agent.voice_only).map(|(key, _)| Responder::Agent(key.clone()))
}

fn responders(setup: &Setup, form: &Form, stored: Option<&Channel>) -> Html {
    let options =
        |all: &[Responder]| form.options("responder", all.iter().map(|it| (it.to_string(), list::responder_name(setup, it))));
    let (teams, agents) = (Vec::from_iter(teams(setup)), Vec::from_iter(agents(setup)));
    // Saving the form must not change who answers, even where that team could not be chosen today.
    let current =
        stored.map(|channel| channel.responder.clone()).filter(|it| matches!(it, Responder::Team(_)) && !teams.contains(it));
    html! {
        (options(current.as_slice()))
        @if !teams.is_empty() { optgroup label="Teams (can ask a specialist for help)" { (options(&teams)) } }
        @if !agents.is_empty() { optgroup label="Agents (answer alone)" { (options(&agents)) } }
        (options(&[Responder::People]))
    }
}

fn setting(form: &Form, stored: Option<&Channel>, &Setting(key, label, shape, help): &Setting) -> Html {
    let (field, is_set) = (form.field(key, label).help(help), stored.is_some_and(|it| it.settings.secrets.contains_key(key)));
    let field = match shape {
        Shape::Text => field,
        Shape::OptionalText => field.optional(),
        Shape::Secret => field.secret(is_set),
        Shape::OptionalSecret => field.optional().secret(is_set),
        Shape::List => field.optional().lines(2),
        Shape::Lines => field.optional().lines(3),
        Shape::Colour => field.input("color", "off"),
        Shape::Flag => field.switch(),
        Shape::Choice(choices) => field.choices(choices.iter().copied()),
    };
    html! { (field) }
}

async fn page(desk: &Desk, form: &Form, findings: &[Finding]) -> Page {
    let ((guide, stored), key) = (named(desk)?, desk.part("channel"));
    let standing = action::list(&desk.gateway, &desk.actor).await?.into_iter().find(|it| Some(it.key.as_str()) == key);
    let title = key.map_or_else(|| format!("Connect {}", guide.name), str::to_owned);
    let remove = standing.as_ref().filter(|it| it.last_conversation.is_none()).map(|it| {
        confirm(
            &desk.url(format!("channels/{}/remove", it.key)),
            "Remove",
            &format!("Remove {title}?"),
            "Its credentials are forgotten.",
        )
    });
    let content = html! {
        (back(&desk.url("channels"), "Channels"))
        (heading(&title, if key.is_some() { guide.name } else { guide.pitch }, remove.unwrap_or_default()))
        div.split.even[key.is_some()] {
            @if let Some(standing) = &standing { (connection::card(desk, guide, standing, findings)) }
            form.card.stack method="post" action=[key.map(|key| desk.url(format!("channels/{key}")))] {
                @if key.is_none() { (form.field("name", "Name").help("It stands in the channel's addresses.")) }
                (form.field("responder", "Who answers").select(responders(desk.setup(), form, stored)))
                @for each in guide.settings { (setting(form, stored, each)) }
                @if guide.kind == "email" { (mailbox::fields(form, stored.map(|channel| &channel.settings))) }
                (form.field("drafts", "Draft mode").switch().help("The team only drafts. Nothing is sent without a person's click."))
                (form.field("disclosure", "Disclosure").optional().help("It is added to a conversation's first automated reply."))
                @if key.is_some() { (form.field("active", "Switched on").switch().help("A channel that is off takes no messages.")) }
                @if !guide.more.is_empty() {
                    details.stack open[form.has_error()] {
                        summary { "More settings" }
                        @for each in guide.more { (setting(form, stored, each)) }
                        @if guide.kind != "web" { (form.field("sends_per_second", "Sends per second").number().optional().help("Without a number, the platform's own limit.")) }
                    }
                }
                (form.submit(if key.is_some() { "Save" } else { "Save and go live" }))
            }
            @if key.is_none() { aside.help { h2 { "Step by step" } (connection::steps(guide.before)) } }
        }
    };
    desk.page(&title, content)
}
