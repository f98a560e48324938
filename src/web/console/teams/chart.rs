//! A team's org chart. The player lights its members by their keys.

use std::cmp::Ordering;

use maud::{Html, html};

use crate::web::console::parts::avatar;

pub struct Member<'a> {
    pub key: &'a str,
    pub name: &'a str,
    pub is_pending: bool,
    pub details: Html,
}

pub fn chart(lead: &Member<'_>, specialists: &[Member<'_>]) -> Html {
    let card = |member: &Member<'_>, job: &str| {
        html! { div.member { div.who { (avatar(member.name)) div { strong { (member.name) } span.job { (job) } } } (member.details) } }
    };
    let side = |place: usize| match (place * 2 + 1).cmp(&specialists.len()) {
        Ordering::Less => "left",
        Ordering::Equal => "middle",
        Ordering::Greater => "right",
    };
    html! {
        div.chart.wide[specialists.len() > 5] role="group" aria-label="Org chart" {
            div.lead data-member=(lead.key) { (card(lead, "Leads & replies")) }
            @if !specialists.is_empty() {
                ul { @for (place, member) in specialists.iter().enumerate() { li.(side(place)).pending[member.is_pending] data-member=(member.key) { (card(member, "Answers when asked")) } } }
            }
        }
    }
}
