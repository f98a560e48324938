//! WhatsApp's templates, in a form. They come from Meta, so the script fetches them after the page.

use actix_web::HttpResponse;
use channels::{Offer, Template};
use maud::{Html, html};

use crate::actions::compose;
use crate::web::console::Page;
use crate::web::console::form::{Form, Refusal};
use crate::web::console::parts::{alert, sentence};
use crate::web::console::visit::Desk;

pub(super) fn slot(desk: &Desk, channel: &str) -> Html {
    html! { div.templates #templates data-keep data-load=(desk.url(format!("channels/{channel}/templates"))) { p.muted { "Loading the templates…" } } }
}

pub async fn fields(desk: Desk) -> Page {
    let content = match compose::templates(&desk.gateway, &desk.actor, &desk.key("channel")).await {
        Ok(offers) if offers.is_empty() => {
            alert("waiting", "This number has no approved template of plain text. Create one in WhatsApp Manager.")
        }
        Ok(offers) => html! {
            select name="template" aria-label="Template" {
                option value="" { "Choose a template" }
                @for it in &offers {
                    option value={ (it.name) " " (it.language) } data-text=(it.text) data-values=(it.variables()) { (it.name) " (" (it.language) ")" }
                }
            }
            p.words.muted dir="auto" {}
            @for number in 1..=offers.iter().map(Offer::variables).max().unwrap_or(0) {
                input name={ "value" (number) } aria-label={ "Value " (number) } placeholder={ "{{" (number) "}}" } hidden disabled;
            }
        },
        Err(error) => alert("failed", sentence(&Refusal::of(error)?.message)),
    };
    Ok(HttpResponse::Ok().content_type("text/html; charset=utf-8").body(content.into_string()))
}

pub(super) fn chosen(form: &Form) -> Option<Template> {
    let (name, language) = form.get("template").split_once(' ')?;
    let values = (1..).map(|number| format!("value{number}")).take_while(|key| form.has(key)).map(|key| form.text(&key));
    Some(Template { name: name.to_owned(), language: language.to_owned(), values: values.collect() })
}
