//! How a saved channel is reached, and whether that works.

use channels::Finding;
use maud::{Html, html};

use super::guides::Guide;
use super::list::health;
use crate::actions::channel::Standing;
use crate::domain::health::Side;
use crate::web::console::Page;
use crate::web::console::parts::{ago, alert, back, copyable, heading, post_button, prose};
use crate::web::console::visit::Desk;
use crate::web::request;

pub fn card(desk: &Desk, guide: &Guide, standing: &Standing, findings: &[Finding]) -> Html {
    let (Standing { key, channel, troubles, last_conversation }, slug, now) =
        (standing, &desk.workspace.slug, desk.gateway.clock.now());
    let (adapter, secrets) = (desk.workspace.channels.get(key).and_then(|it| it.adapter.as_ref()), &channel.settings.secrets);
    html! {
        section.card.stack {
            div.spread { h2 { "Connection" } (health(desk, standing)) }
            @if let Some(time) = last_conversation { p.muted { "The last conversation began " (ago(*time, now)) "." } }
            @for trouble in troubles.iter().filter(|_| findings.is_empty()) {
                (alert("failed", html! {
                    strong { @match trouble.side { Side::Sending => "Can't send", Side::Receiving => "Can't receive", Side::Check => "The last check failed" } } " (" (ago(trouble.since, now)) "): " (trouble.reason)
                }))
            }
            @match adapter {
                None => {
                    (copyable("The tag for your site", &format!("<script src=\"{}\" async></script>", desk.link_to(&format!("chat/{slug}/{key}/widget.js")))))
                    (copyable("Its own page, if you have no site", &desk.link_to(&format!("chat/{slug}/{key}"))))
                    @if channel.active {
                        div { a.button.primary href=(desk.url(format!("channels/{key}/preview"))) { "Open your web chat and say hello" } }
                        h3 { "Preview" }
                        div.preview #look inert { script src={ "/chat/" (slug) "/" (key) "/widget.js" } data-inline data-preview {} }
                    }
                }
                Some(adapter) => {
                    @if !adapter.capabilities().polls {
                        (copyable("Webhook address", &desk.link_to(&format!("hooks/{slug}/{key}"))))
                        @if desk.gateway.public_url.is_none() {
                            (alert("waiting", prose("The platform must reach this over HTTPS. The operator gives the gateway a public address with `--domain`.")))
                        }
                    }
                    // It proves nothing but the handshake, and Meta asks for it.
                    @if let Some(token) = secrets.get("verify_token") { (copyable("Verify token", token.expose())) }
                    @if last_conversation.is_none() { (steps(guide.after)) }
                    @for finding in findings {
                        @match finding {
                            Finding::Good(text) => (alert("good", prose(text))),
                            Finding::Advice(text) => (alert("waiting", prose(text))),
                            Finding::Fault(text) => (alert("failed", prose(text))),
                        }
                    }
                    (post_button(&desk.url(format!("channels/{key}/check")), "Check connection"))
                }
            }
        }
    }
}

pub fn steps(steps: &[&str]) -> Html {
    html! { ol.steps { @for step in steps { li { (prose(step)) } } } }
}

pub async fn preview(desk: Desk) -> Page {
    let (key, workspace) = (request::channel(&desk.request)?.key.clone(), &desk.workspace);
    let content = html! {
        (back(&desk.url(format!("channels/{key}")), &key))
        (heading("Your web chat", "This is what customers see. It is a real conversation, and counts as one.", ""))
        div.preview { script src={ "/chat/" (workspace.slug) "/" (key) "/widget.js?" (desk.gateway.clock.now().millis()) } data-inline data-title=(workspace.name) {} }
    };
    desk.page("Your web chat", content)
}
