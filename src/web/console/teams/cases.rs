//! A team's cases: their list, and the form of one.

use maud::html;

use super::Named;
use crate::actions::case as action;
use crate::domain::case::{Expected, TestCase};
use crate::domain::id::CaseId;
use crate::domain::tool::OWN_TOOLS;
use crate::domain::verified::Verified;
use crate::store::case::SavedCase;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, confirm, counted, cut, empty, heading, import_card};
use crate::web::console::visit::Desk;
use crate::web::error::{HttpError, HttpResult};
use crate::web::upload::Uploaded;

const CASES: usize = 50;
const COLUMNS: &str = "With a column `message` or `goal`, and any of `name`, `specialists`, `present`, `absent`, `hand_off`, `tool` and `criterion`.";

pub async fn list(desk: Desk) -> Page {
    let (named, before) = (Named::in_path(&desk)?, desk.parsed("before"));
    let mut all = action::list(&desk.gateway, &desk.actor, named.key, before, CASES + 1).await?;
    let last = cut(&mut all, CASES).map(|last| last.id);
    let new = html! { a.button.primary href={ (named.url) "/case" } { "New case" } };
    let content = html! {
        (named.head(&desk, "cases", html! { @if !all.is_empty() { (new) } }))
        div.split {
            @if all.is_empty() {
                (empty("check", "No cases yet", "A case is what a customer writes, and what you expect. Write one, or save a conversation or a test as one.", new))
            } @else {
                ul.card.rows {
                    @for SavedCase { id, case, .. } in &all {
                        li { div.grow { a.title href={ (named.url) "/case?id=" (id) } { bdi { (case.name) } } p.asked.muted { (expectations(case)) } } }
                    }
                    @if let Some(last) = last { li { a href={ "?before=" (last) } { "Older cases" } } }
                }
            }
            (import_card(&format!("{}/cases", named.url), COLUMNS))
        }
    };
    desk.page(&format!("Cases of {}", named.name), content)
}

fn expectations(case: &TestCase) -> String {
    let checks = case.expect.check(&[]).into_iter().skip(1).map(|check| check.expected);
    let judged = case.expect.criterion.iter().map(|criterion| format!("{criterion} (model-judged)"));
    let length = if case.goal.is_some() { "A simulated customer".to_owned() } else { counted(case.turns(), "turn") };
    Vec::from_iter([length].into_iter().chain(checks).chain(judged)).join(" · ")
}

pub async fn import(desk: Desk, form: Uploaded) -> Page {
    let named = Named::in_path(&desk)?;
    let imported = action::import(&desk.gateway, &desk.actor, named.key, form.only_file()?).await;
    desk.report_import(imported, &format!("{}/cases", named.url))
}

pub async fn remove(desk: Desk) -> Page {
    let named = Named::in_path(&desk)?;
    desk.report(
        action::remove(&desk.gateway, &desk.actor, named.key, desk.id()?).await,
        &format!("{}/cases", named.url),
        "The case is deleted",
    )
}

fn asked_for<Id: std::str::FromStr>(desk: &Desk, name: &str) -> HttpResult<Option<Id>> {
    desk.query(name).map(|id| id.parse().ok().ok_or_else(HttpError::not_found)).transpose()
}

/// The one that is edited, or that a conversation suggests.
async fn origin(desk: &Desk, team: &str) -> HttpResult<TestCase> {
    Ok(match (asked_for(desk, "id")?, asked_for(desk, "conversation")?) {
        (Some(id), _) => action::find(&desk.gateway, &desk.actor, team, id).await?.case,
        (_, Some(id)) => action::from_conversation(&desk.gateway, &desk.actor, team, id).await?,
        _ => TestCase::default(),
    })
}

pub async fn show(desk: Desk) -> Page {
    let TestCase { name, messages, goal, turns, verified, expect } = origin(&desk, Named::in_path(&desk)?.key).await?;
    let texts = [
        ("name", name),
        ("messages", messages.join("\n---\n")),
        ("present", expect.present.join("\n")),
        ("absent", expect.absent.join("\n")),
    ];
    let (turns, hand_off) = (turns.map(|it| it.to_string()), expect.hand_off.map(|it| it.to_string()));
    let others = [
        ("goal", goal),
        ("turns", turns),
        ("email", verified.email),
        ("hand_off", hand_off),
        ("tool", expect.tool),
        ("criterion", expect.criterion),
    ];
    let mut form = Form::of(texts.into_iter().chain(others.map(|(name, value)| (name, value.unwrap_or_default()))));
    expect.specialists.iter().for_each(|alias| form.set(&format!("asks {alias}"), true));
    page(&desk, &form).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let (id, conversation, verified) =
        (asked_for(&desk, "id")?, asked_for(&desk, "conversation")?, origin(&desk, named.key).await?.verified);
    let saved = async {
        let [present, absent] = ["present", "absent"].map(|name| form.get(name).lines().map(str::to_owned).collect());
        let specialists = form.names().filter_map(|name| name.strip_prefix("asks ")).map(str::to_owned).collect();
        let (hand_off, tool, criterion) = (form.optional("hand_off")?, form.optional("tool")?, form.optional("criterion")?);
        let case = TestCase {
            name: form.text("name"),
            messages: TestCase::split_messages(form.get("messages")),
            goal: form.optional("goal")?,
            turns: form.optional("turns")?,
            verified: Verified { email: form.optional("email")?, ..verified },
            expect: Expected { specialists, present, absent, hand_off, tool, criterion },
        };
        action::save(&desk.gateway, &desk.actor, named.key, id, conversation, case).await
    };
    let done = saved.await.map(|_| desk.go(&format!("{}/cases", named.url), "The case is saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (named, id) = (Named::in_path(desk)?, asked_for::<CaseId>(desk, "id")?);
    let title = if id.is_some() { "Edit the case" } else { "New case" };
    let remove = id.map(|id| {
        confirm(&format!("{}/cases/{id}/delete", named.url), "Delete", "Delete this case?", "Earlier replays keep its results.")
    });
    let tools = desk.setup().toolbox.tools.keys().map(String::as_str).chain(OWN_TOOLS).map(|key| (key, key));
    let content = html! {
        (back(&format!("{}/cases", named.url), "Cases"))
        (heading(title, "", remove.unwrap_or_default()))
        form.stack method="post" {
            div.split.even {
                section.card.stack {
                    h2 { "The customer" }
                    (form.field("name", "Name").optional())
                    (form.field("messages", "What they write").lines(6).optional().help("Put a line of `---` between two turns."))
                    (form.field("goal", "Their goal").lines(2).optional().help("With one, a model goes on as the customer until it is met."))
                    div.pair {
                        (form.field("turns", "Turns, with a goal").number().optional().placeholder("4"))
                        (form.field("email", "Verified address").input("email", "off").optional())
                    }
                }
                section.card.stack {
                    h2 { "What you expect" }
                    @if !named.team.specialists.is_empty() {
                        fieldset.stack.tools {
                            legend.label { "Specialists that are asked" }
                            @for it in &named.team.specialists { (form.field(&format!("asks {}", it.alias), &it.alias).switch()) }
                        }
                    }
                    div.pair {
                        (form.field("present", "Words that are said").lines(2).optional().placeholder("One to a line"))
                        (form.field("absent", "Words never said").lines(2).optional().placeholder("One to a line"))
                        (form.field("hand_off", "Hand-off").choices([("", "Either way"), ("false", "None"), ("true", "It hands off")]))
                        (form.field("tool", "A call to").choices([("", "Any tool, or none")].into_iter().chain(tools)))
                    }
                    (form.field("criterion", "A criterion").lines(2).optional().help("A model judges it, and can be wrong."))
                }
            }
            (form.submit("Save case"))
        }
    };
    desk.page(title, content)
}
