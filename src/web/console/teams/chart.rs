//! A team's org chart. The player lights its members by their keys.

use maud::{Markup, html};

use crate::web::console::parts::avatar;

pub struct Member<'a> {
    pub key: &'a str,
    pub name: &'a str,
    pub is_pending: bool,
    pub details: Markup,
}

pub fn chart(lead: &Member<'_>, specialists: &[Member<'_>]) -> Markup {
    let card = |member: &Member<'_>, job: &str| {
        html! { div.member { div.who { (avatar(member.name)) div { strong { (member.name) } span.job { (job) } } } (member.details) } }
    };
    html! {
        div.chart.wide[specialists.len() > 5] role="group" aria-label="Org chart" {
            div.lead data-member=(lead.key) { (card(lead, "Leads & replies")) }
            @if !specialists.is_empty() {
                ul { @for member in specialists { li.pending[member.is_pending] data-member=(member.key) { (card(member, "Answers when asked")) } } }
            }
        }
    }
}
