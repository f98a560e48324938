//! Between a ticket and its customer's conversation. Only staff read what is written there.

use super::Doer;
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::plan::Responder;
use crate::domain::setup::Setup;
use crate::domain::text::storable;
use crate::domain::ticket::{Ticket, TicketStatus};
use crate::gateway::{Tx, thread};
use crate::store::{self, Result};

const MOST_PER_CONVERSATION: usize = 5;

/// Opens one in the backlog of the team that answers this customer. None where there is no room for it.
pub fn report(
    tx: &mut Tx<'_>,
    conversation: &mut Conversation,
    by: Doer<'_>,
    [title, description, pointed]: [String; 3],
) -> Result<Option<String>> {
    let workspace = tx.workspace(conversation)?;
    let (setup, channel) = (&workspace.setup, workspace.setup.channels.values().find(|it| Some(it.id) == conversation.channel));
    let own =
        channel.and_then(|it| setup.open_teams().map(|(key, _)| key).find(|key| it.responder == Responder::Team((*key).clone())));
    let Some((team, identity)) = own.or(setup.default_team()).filter(|_| setup.gates.allow_teams()).zip(conversation.identity)
    else {
        return Ok(None);
    };
    let ticket = Ticket { pointed: storable(pointed), ..Ticket::new(workspace.id, team, title, description, tx.now) };
    let mut earlier = store::ticket::of_customer(tx.c, identity, 200)?;
    earlier.retain(|it| it.origin == Some(conversation.id) && TicketStatus::OPEN.contains(&it.status));
    // A turn that resumes asks again, and so does a browser that got no answer.
    if let Some(same) = earlier
        .iter()
        .find(|it| (&it.title, &it.description, &it.pointed) == (&ticket.title, &ticket.description, &ticket.pointed))
    {
        return Ok(Some(same.key(setup)));
    }
    if earlier.len() >= MOST_PER_CONVERSATION {
        return Ok(None);
    }
    open_for(tx, setup, conversation, ticket, by).map(|ticket| Some(ticket.key(setup)))
}

/// The caller has locked the conversation, and will save it.
pub fn open_for(tx: &mut Tx<'_>, setup: &Setup, conversation: &mut Conversation, ticket: Ticket, by: Doer<'_>) -> Result<Ticket> {
    let ticket = super::open(tx, setup, Ticket { origin: Some(conversation.id), identity: conversation.identity, ..ticket }, by)?;
    thread::notice(tx, conversation, &format!("{} opened the ticket {}.", by.name, ticket.key(setup))).map(|_| ticket)
}

/// Calls a person to where the customer would read them now.
pub(in crate::gateway) fn prompt_follow_up(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ConversationId) -> Result<()> {
    let Some(ticket) = store::ticket::find(tx.c, workspace, id)?.filter(|it| it.status == TicketStatus::Done) else {
        return Ok(());
    };
    let Some((origin, identity)) = ticket.origin.zip(ticket.identity) else { return Ok(()) };
    let mut place = store::conversation::find(tx.c, workspace, origin)?;
    if place.is_none() {
        place = store::conversation::of_identity(tx.c, workspace, identity, (1, i64::MAX), 1)?.pop();
    }
    let latest = place.map(|it| store::conversation::lock_latest(tx.c, workspace, identity, it.thread)).transpose()?.flatten();
    let Some(mut latest) = latest else {
        let Some(mut room) = store::room::lock(tx.c, workspace, id)? else { return Ok(()) };
        super::note(tx, &mut room, "The customer's conversations are erased, so nobody was called to tell them.".to_owned())?;
        return crate::gateway::room::save(tx, room);
    };
    let reason = format!("The ticket {} is done. Let the customer know.", ticket.key(&tx.workspace(&latest)?.setup));
    if latest.stored_status == Status::Resolved {
        latest.stored_status = Status::NeedsPerson;
    }
    latest.call_person(&reason, tx.now);
    thread::notice(tx, &mut latest, &reason)?;
    store::conversation::save(tx.c, &latest)
}
