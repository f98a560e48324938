//! One agent's steps towards a reply, as they happen.

use maud::html;

use crate::actions;
use crate::actions::room::WorkThread;
use crate::web::console::parts::{back, badge, heading};
use crate::web::console::visit::Desk;
use crate::web::console::{Page, reviews, watch};

pub async fn show(desk: Desk) -> Page {
    let WorkThread { room, playback, reviews } = actions::room::work_thread(&desk.gateway, &desk.actor, desk.id()?).await?;
    let (name, work) = (desk.setup().agent_name(&playback.plan.coordinator.agent), &playback.conversation);
    let is_live = room.room.iter().flat_map(|room| room.floor.cues()).any(|cue| cue.work == Some(work.id));
    let content = html! {
        (back(&desk.url(format!("chats/{}", room.name)), room.title()))
        div.stack #work data-follow=[is_live.then_some(700)] {
            (heading(&format!("Work thread of {name}"), "", html! { @if work.turn_open { (badge("accent", "Working…")) } }))
            section.card.watch { (watch::steps(&desk, &playback)) }
            @for review in reviews.iter().filter(|review| review.is_open()) {
                (reviews::card(&desk, review, &actions::review::context(&desk.gateway, &desk.actor, review).await?))
            }
        }
    };
    desk.page("Work thread", content)
}
