use maud::html;

use super::Page;
use super::form::Form;
use super::parts::{back, confirm, empty, heading, import_card, with_query};
use super::visit::Desk;
use crate::actions::{self, saved_reply as action};
use crate::domain::problem::Problem;
use crate::store::saved_reply::SavedReply;
use crate::web::upload::Uploaded;

const HERE: &str = "saved-replies";

pub(super) async fn show(desk: Desk) -> Page {
    let edited =
        action::list(&desk.gateway, &desk.actor).await?.into_iter().find(|it| Some(&it.title) == desk.query("title").as_ref());
    page(&desk, &Form::of(edited.into_iter().flat_map(|it| [("title", it.title), ("text", it.text)]))).await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let (title, old) = (form.get("title").trim().to_owned(), desk.query("title"));
    let saved = async {
        let replaced = old.clone().filter(|old| *old != title);
        if old.as_ref() != Some(&title) && action::list(&desk.gateway, &desk.actor).await?.iter().any(|it| it.title == title) {
            return Err(Problem::at("title", "another saved reply has this title").into());
        }
        action::save(&desk.gateway, &desk.actor, SavedReply { title, text: form.text("text") }).await?;
        if let Some(old) = replaced {
            action::remove(&desk.gateway, &desk.actor, old).await?;
        }
        Ok(desk.go(&desk.url(HERE), "Saved"))
    };
    let saved = saved.await;
    form.conclude(saved, async |form| page(&desk, form).await).await
}

pub(super) async fn remove(desk: Desk) -> Page {
    desk.report(
        action::remove(&desk.gateway, &desk.actor, desk.query("title").unwrap_or_default()).await,
        &desk.url(HERE),
        "Removed",
    )
}

pub(super) async fn import(desk: Desk, form: Uploaded) -> Page {
    let imported = actions::import::saved_replies(&desk.gateway, &desk.actor, form.only_file()?).await;
    desk.report_import(imported, &desk.url(HERE))
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let all = action::list(&desk.gateway, &desk.actor).await?;
    let url = |end: &str, it: &SavedReply| with_query(&desk.url(format!("{HERE}/{end}")), [("title", Some(it.title.as_str()))]);
    let content = html! {
        (back(&desk.url("inbox"), "Inbox"))
        (heading("Saved replies", "Everyone in the workspace can insert them.", ""))
        div.split {
            @if all.is_empty() { (empty("list", "No saved replies", "Keep here what you type often.", html! {})) }
            @else {
                ul.card.rows {
                    @for it in &all {
                        li {
                            div.grow { a.title href=(url("", it)) { bdi { (it.title) } } p.asked.muted dir="auto" { (it.text) } }
                            (confirm(&url("remove", it), "Remove", &format!("Remove {}?", it.title), "It goes for everyone."))
                        }
                    }
                }
            }
            div.stack {
                form.card.stack method="post" {
                    h2 { @if desk.query("title").is_some() { "Edit" } @else { "New saved reply" } }
                    (form.field("title", "Title")) (form.field("text", "Text").lines(6)) (form.submit("Save"))
                }
                @if desk.manages() { (import_card(&desk.url("saved-replies/import"), "With the columns `title` and `text`. A known title is replaced.")) }
            }
        }
    };
    desk.page("Saved replies", content)
}
