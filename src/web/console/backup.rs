use maud::{Html, html};

use super::Page;
use super::parts::{alert, copyable, post_button, prose};
use super::visit::Desk;
use crate::actions::backup::{self as action, Notice};
use crate::domain::role::Role;
use crate::web::error::HttpResult;

/// For the overview.
pub async fn notices(desk: &Desk) -> HttpResult<Html> {
    if !desk.actor.is(Role::Owner) {
        return Ok(html! {});
    }
    let Notice { has_failed, recovery_key } = action::notice(&desk.gateway, &desk.actor).await?;
    Ok(html! {
        @if has_failed { (alert("failed", prose("The last backup failed, and is tried again each hour. On the gateway's machine, `sotto doctor` says why."))) }
        @if let Some(key) = recovery_key {
            section.card.stack {
                h2 { "Keep your recovery key elsewhere" }
                p.muted { "Sotto makes an encrypted backup every day. If this machine is lost, only this key opens it. Put it in your password manager." }
                (copyable("Recovery key", key.expose()))
                (post_button(&desk.url("recovery-key"), "I have stored it"))
            }
        }
    })
}

pub(super) async fn confirm(desk: Desk) -> Page {
    let confirmed = action::confirm_key_is_kept(&desk.gateway, &desk.actor).await;
    desk.report(confirmed, &desk.url(""), "Good. `sotto key recovery` prints it again")
}
