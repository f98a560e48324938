//! Lists of tickets.

use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantArray;

use crate::actions::{Actor, Result};
use crate::domain::conversation::Conversation;
use crate::domain::id::ConversationId;
use crate::domain::text::{clip, search_words};
use crate::domain::ticket::{Assignee, Ticket, TicketStatus};
use crate::gateway::Gateway;
use crate::store::ticket::{Selection, search};
use crate::store::{self, Conn};

const BESIDE_A_CONVERSATION: usize = 10;
const SEARCH_BYTES: usize = 500;

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct TicketFilter {
    /// Words of the title or the description, or a key.
    pub q: Option<String>,
    pub team: Option<String>,
    pub status: Option<TicketStatus>,
    pub assignee: Option<Assignee>,
}

pub struct Listing {
    /// Newest first.
    pub tickets: Vec<Ticket>,
    /// The search has left out older tickets.
    pub is_cut: bool,
}

/// Up to `most` of each status.
pub async fn by_status(
    gateway: &Gateway,
    actor: &Actor,
    filter: TicketFilter,
    before: Option<ConversationId>,
    most: usize,
) -> Result<Listing> {
    let (workspace, TicketFilter { q, team, status, assignee }) = (super::workspace(gateway, actor)?, filter);
    let team = team.map(|name| super::named_team(&workspace.setup, &name).map(|(key, _)| key.clone())).transpose()?;
    let (id, among, text) = (workspace.id, Selection { team, assignee, before }, q.unwrap_or_default());
    let statuses = TicketStatus::VARIANTS.iter().filter(move |it| status.is_none_or(|wanted| wanted == **it));
    let load = move |c: &mut Conn| {
        if let Some(named) = store::ticket::numbers::find(c, id, &text)? {
            return Ok(Listing { tickets: vec![named], is_cut: false });
        }
        if text.trim().is_empty() {
            let mut tickets =
                statuses.map(|it| store::ticket::page(c, id, *it, &among, most)).collect::<store::Result<Vec<_>>>()?.concat();
            tickets.sort_by_key(|it| std::cmp::Reverse(it.id));
            return Ok(Listing { tickets, is_cut: false });
        }
        let (hits, is_cut) = search::find(c, id, &search_words(&clip(&text, SEARCH_BYTES)), &among)?;
        let wanted = statuses.flat_map(|status| hits.iter().filter(move |(_, it)| it == status).take(most).map(|(id, _)| *id));
        Ok(Listing { tickets: search::load(c, &Vec::from_iter(wanted))?, is_cut })
    };
    Ok(gateway.store.read(load).await?)
}

pub async fn newest(
    gateway: &Gateway,
    actor: &Actor,
    filter: TicketFilter,
    before: Option<ConversationId>,
    most: usize,
) -> Result<Listing> {
    let mut listing = by_status(gateway, actor, filter, before, most).await?;
    listing.tickets.truncate(most);
    Ok(listing)
}

pub async fn of_customer(gateway: &Gateway, actor: &Actor, conversation: &Conversation) -> Result<Vec<Ticket>> {
    let Some(identity) = conversation.identity.filter(|_| super::workspace(gateway, actor).is_ok()) else {
        return Ok(Vec::new());
    };
    Ok(gateway.store.read(move |c| store::ticket::of_customer(c, identity, BESIDE_A_CONVERSATION)).await?)
}
