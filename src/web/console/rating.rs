//! A customer's rating, from a link. Mail scanners open links too, so the page's script sends the form.

use maud::html;

use super::Page;
use super::layout::bare;
use super::parts::icon;
use super::visit::Visit;
use crate::domain::language::{self, Sentence};
use crate::gateway::voice::Voice;
use crate::store::{self, Conn};
use crate::web::error::HttpError;

pub(super) async fn show(visit: Visit) -> Page {
    page(&visit, false).await
}

pub(super) async fn submit(visit: Visit) -> Page {
    crate::actions::visitor::rate(&visit.gateway, &visit.key("token"), visit.part("verdict") == Some("good")).await?;
    page(&visit, true).await
}

async fn page(visit: &Visit, is_rated: bool) -> Page {
    let (id, gateway) =
        (visit.gateway.read_rating_token(&visit.key("token")).ok_or_else(HttpError::not_found)?, visit.gateway.clone());
    let load = move |c: &mut Conn| {
        let found = store::conversation::get(c, id)?.and_then(|it| Some((gateway.catalog.get(it.workspace)?, it)));
        found.map(|(workspace, it)| Voice::of(c, workspace, &it)).transpose()
    };
    let voice = visit.gateway.store.read(load).await?.ok_or_else(HttpError::not_found)?;
    let content = html! {
        form.actions method="post" lang=(language::tag(&voice.language)) dir="auto" {
            @for (verdict, sentence) in [("good", Sentence::RatingGood), ("bad", Sentence::RatingBad)] {
                @let is_chosen = visit.part("verdict") == Some(verdict);
                button.primary[is_chosen && is_rated] formaction=(verdict) data-pressed[is_chosen && !is_rated] aria-pressed=(is_chosen && is_rated) {
                    @if is_chosen && is_rated { (icon("check")) } (voice.say(sentence, None))
                }
            }
        }
    };
    Ok(bare(&visit.request, voice.say(Sentence::RatingQuestion, None), content))
}
