//! Opening, changing and erasing tickets. A ticket's trail is the notices in its room.

pub mod customer;
pub(super) mod teams;

use super::room::{self, Posting};
use super::{Tx, calls, jobs};
use crate::domain::attachment::FileKey;
use crate::domain::conversation::{Audience, Conversation};
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::room::RoomKey;
use crate::domain::room::floor::Floor;
use crate::domain::setup::Setup;
use crate::domain::ticket::{Assignee, Ticket, TicketStatus};
use crate::store::room::Room;
use crate::store::{self, Result};

/// Who does it: a name, and the id of a person or a token, or an agent's key.
#[derive(Clone, Copy)]
pub struct Doer<'a> {
    pub name: &'a str,
    pub id: &'a str,
}

/// Gives it its number.
pub fn open(tx: &mut Tx<'_>, setup: &Setup, mut ticket: Ticket, by: Doer<'_>) -> Result<Ticket> {
    let conversation =
        Conversation { id: ticket.id, audience: Audience::Room, ..Conversation::open(ticket.workspace, None, 1, tx.now) };
    store::conversation::insert(tx.c, &conversation)?;
    ticket.number = store::ticket::numbers::issue(tx.c, &ticket)?;
    store::ticket::save(tx.c, &ticket, None)?;
    let mut room = Room { conversation, key: Some(RoomKey::Ticket(ticket.id)), title: String::new(), floor: Floor::default() };
    let seq = note(tx, &mut room, format!("{} opened {}: {}", by.name, ticket.key(setup), ticket.title))?;
    start(tx, setup, &mut room, (None, &ticket), seq, by)?;
    room::save(tx, room).map(|()| ticket)
}

/// Stores `new` in the place of `old`, whose room the caller has locked and will save.
pub fn change(tx: &mut Tx<'_>, setup: &Setup, room: &mut Room, old: &Ticket, mut new: Ticket, by: Doer<'_>) -> Result<Ticket> {
    if new.team != old.team {
        new.number = store::ticket::numbers::issue(tx.c, &new)?;
    }
    store::ticket::save(tx.c, &new, Some(old))?;
    let staff = store::staffing::staff(tx.c, new.workspace)?;
    let deeds = [
        (new.title != old.title, format!("renamed it from “{}”", old.title)),
        (new.description != old.description, "edited the description".to_owned()),
        (new.team != old.team, format!("moved it from {} to {}", old.key(setup), new.key(setup))),
        (new.assignee != old.assignee, format!("assigned it to {}", setup.assignee_name(&staff, &new.assignee))),
        (new.status != old.status, format!("set it to {}", new.status.label())),
    ];
    let deeds = Vec::from_iter(deeds.into_iter().filter(|(is_done, _)| *is_done).map(|(_, words)| words));
    if deeds.is_empty() {
        return Ok(new);
    }
    let text = format!("{} {}.", by.name, deeds.join(", and "));
    if new.status == TicketStatus::Cancelled && old.status != new.status {
        room::withdraw(tx, room, &text, |_| true)?;
    }
    if let Assignee::Agent(former) = setup.stand_in(&old.assignee)
        && setup.stand_in(&new.assignee) != Assignee::Agent(former.clone())
    {
        room::withdraw(tx, room, &text, |cue| cue.agent == former || cue.leader.as_ref() == Some(&former))?;
    }
    if new.status == TicketStatus::Done && old.status != new.status && new.origin.is_some() {
        jobs::enqueue(tx, new.workspace, &Task::TicketDone(new.id))?;
    }
    let seq = note(tx, room, text)?;
    start(tx, setup, room, (Some(old), &new), seq, by).map(|()| new)
}

/// Wakes the agent that has just come on call, or tells the person who has just been given it.
fn start(
    tx: &mut Tx<'_>,
    setup: &Setup,
    room: &mut Room,
    (old, new): (Option<&Ticket>, &Ticket),
    seq: i64,
    by: Doer<'_>,
) -> Result<()> {
    if let Assignee::Person(id) = setup.stand_in(&new.assignee)
        && old.is_none_or(|old| old.assignee != new.assignee)
        && id.to_string() != by.id
    {
        return calls::mail_about_ticket(tx, &room.conversation, id, "A ticket is yours");
    }

    // What an agent does to a ticket starts nobody.
    if setup.on_call(new) != old.and_then(|old| setup.on_call(old)) && !setup.agents.contains_key(by.id) {
        room::call(tx, room, &setup.ticket_venue(new, &[]), seq)?;
    }
    Ok(())
}

fn note(tx: &mut Tx<'_>, room: &mut Room, text: String) -> Result<i64> {
    room::post(tx, room, Posting::notice(text, None))
}

/// With its comments and its work threads. Returns the files that are left to delete.
pub(super) fn erase(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ConversationId) -> Result<Vec<FileKey>> {
    let Some(mut room) = store::room::lock(tx.c, workspace, id)? else { return Ok(Vec::new()) };
    let Some(ticket) = store::ticket::find(tx.c, workspace, id)? else { return Ok(Vec::new()) };
    room::withdraw(tx, &mut room, "", |_| true)?;
    for work in room.floor.works {
        store::conversation::lock(tx.c, workspace, work)?;
        store::erase::conversation(tx.c, work)?;
    }
    store::ticket::remove(tx.c, &ticket)?;
    store::erase::conversation(tx.c, id)
}
