//! One agent, tried alone.

use maud::html;

use crate::domain::plan::Responder;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, heading};
use crate::web::console::visit::Desk;
use crate::web::console::{Page, agents};

pub async fn show(desk: Desk) -> Page {
    page(&desk, &Form::default()).await
}

pub async fn test(desk: Desk, form: Form) -> Page {
    let started = super::start(&desk, Responder::Agent(desk.key("agent")), &form).await;
    form.conclude(started, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (key, agent) = agents::named(desk)?;
    let (responder, title) = (Responder::Agent(key.to_owned()), format!("Try {}", agent.name));
    let playback = super::asked_for(desk, &responder, form).await?;
    let recent = crate::actions::playback::recent(&desk.gateway, &desk.actor, responder.clone()).await?;
    let content = html! {
        (back(&desk.url(format!("agents/{key}")), &agent.name))
        (heading(&title, "It answers alone here, from its own instructions and knowledge.", ""))
        div.split #stage {
            (super::pane(desk, &responder, playback.as_ref(), Some(form)))
            (super::recent(desk, &super::page_url(desk, &responder), &recent, playback.as_ref()))
        }
    };
    desk.page(&title, content)
}
