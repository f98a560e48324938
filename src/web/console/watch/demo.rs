//! "Watch it work": a script for the player. It calls no model, and reads nothing of the workspace.

use maud::html;

use super::timeline::{Event, Kind, Reading, meters};
use crate::domain::limits::Limits;
use crate::web::console::Page;
use crate::web::console::parts::{back, badge, heading, icon};
use crate::web::console::teams::chart::{Member, chart};
use crate::web::console::visit::Desk;
use crate::web::error::HttpError;

const LEAD: &str = "Front desk";
const SPECIALISTS: [(&str, &str); 3] = [
    ("Billing", "Charges, payments and invoices"),
    ("Shipping", "Tracking, and late or lost parcels"),
    ("Returns", "Returns and exchanges"),
];

/// Each has its consultations, milliseconds and tokens.
#[rustfmt::skip]
const SCRIPT: [(Kind, &str, &str, &str, [usize; 3]); 6] = [
    (Kind::Message, LEAD, "Customer", "I was charged twice, and my parcel is late.", [0, 0, 0]),
    (Kind::Question, "Billing", "Front desk asks Billing", "A customer sees two charges for one order. Why?", [1, 900, 640]),
    (Kind::Question, "Shipping", "Front desk asks Shipping", "What can a customer do about a late parcel?", [2, 900, 640]),
    (Kind::Note, "Billing", "Private note from Billing", "The second is a hold. Banks release it within 5 days.", [2, 1_900, 1_410]),
    (Kind::Note, "Shipping", "Private note from Shipping", "After 7 days we send a new one, free of charge.", [2, 2_200, 2_150]),
    (Kind::Reply, LEAD, "Front desk replies", "Sorry about both! The second charge is only a hold, and goes away within 5 days. If your parcel hasn't come after 7 days, we'll send a new one for free.", [2, 3_400, 3_020]),
];

pub async fn show(desk: Desk) -> Page {
    desk.setup().gates.early_access.then_some(()).ok_or_else(HttpError::not_found)?;
    let member = |name, details| Member { key: name, name, is_pending: false, details };
    let specialists = SPECIALISTS.map(|(name, hint)| member(name, html! { p.hint { (hint) } }));
    let events = SCRIPT.map(|(kind, agent, title, text, [consultations, ms, tokens])| {
        let [agent, title, text] = [agent, title, text].map(str::to_owned);
        Event { kind, agent, title, text, caption: None, reading: Reading { consultations, ms, tokens } }
    });
    let again = html! { a.button href=(desk.url("watch-it-work")) { (icon("play")) "Play again" } };
    let content = html! {
        (back(&desk.url("teams"), "Teams"))
        (heading("Watch it work", "Two questions in one message, two specialists, one reply.", again))
        div.stack #stage data-slow {
            section.card.canvas { (chart(&member(LEAD, html! {}), &specialists)) }
            section.card.watch {
                div.actions { h2 { "One turn" } (badge("plain", "Scripted: no model, and none of your data")) }
                (meters(Limits::default(), events.last(), true))
                (super::log(&[], &events, None, None))
            }
        }
    };
    desk.page("Watch it work", content)
}
