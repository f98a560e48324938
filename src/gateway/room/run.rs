//! Gives a room's agents the floor, one at a time. Each works in a conversation of its own, by the same turn as for a customer.

use std::sync::Arc;

use super::report::report;
use super::{Posting, add_request, post, present, save, setting};
use crate::domain::care::Purpose;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::Author;
use crate::domain::plan::Responder;
use crate::domain::room::ASSISTANT;
use crate::domain::room::floor::{Cue, Floor};
use crate::domain::room::venue::{Speaker, Venue};
use crate::gateway::above::Errand;
use crate::gateway::jobs::Finish;
use crate::gateway::slots::Ticket;
use crate::gateway::turn::{self, Claimed};
use crate::gateway::{Gateway, Tx};
use crate::knowledge::manual;
use crate::store::node::Claim;
use crate::store::room::Room;
use crate::store::{self, Result};

const NO_MODEL: &str = "I have no language model, so I can only answer from Sotto's docs.";

enum Next {
    Turn(Box<Claimed>, Ticket),
    /// Something was done, and there may be more.
    Again,
    NoRoom,
    Rest,
}

/// A turn that was cut off resumes from its steps.
pub(in crate::gateway) async fn run(
    gateway: &Arc<Gateway>,
    workspace: WorkspaceId,
    id: ConversationId,
    runner: u32,
) -> Result<Finish> {
    loop {
        gateway.refresh().await?;
        let advance = move |tx: &mut Tx<'_>| {
            let Some(mut room) = store::room::lock(tx.c, workspace, id)?.filter(|room| room.floor.runner == Some(runner)) else {
                return Ok(Next::Rest);
            };
            let next = advance(tx, &mut room)?;
            save(tx, room).map(|()| next)
        };
        match gateway.change(advance).await? {
            Next::Turn(claimed, ticket) => {
                let ending = gateway.spawn(turn::run_admitted(gateway.clone(), *claimed, ticket));
                if !ending.await.unwrap_or(false) {
                    return Ok(Finish::TryAgain);
                }
            }
            Next::Again => {}
            Next::NoRoom => return Ok(Finish::TryAgain),
            Next::Rest => return Ok(Finish::Done),
        }
    }
}

/// A review has its outcome, so its agent is to speak again.
pub(in crate::gateway) fn resume(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    id: ConversationId,
    work: ConversationId,
) -> Result<()> {
    let Some(mut room) = store::room::lock(tx.c, workspace, id)? else { return Ok(()) };
    let Floor { waiting, queue, .. } = &mut room.floor;
    queue.extend(waiting.extract_if(.., |cue| cue.work == Some(work)));
    save(tx, room)
}

fn advance(tx: &mut Tx<'_>, room: &mut Room) -> Result<Next> {
    let Some(mut cue) = room.floor.current.take().or_else(|| room.floor.queue.pop_front()) else {
        room.floor.runner = None;
        return Ok(Next::Rest);
    };
    let workspace = tx.workspace(&room.conversation)?;
    let Some(venue) = super::venue(tx.c, &workspace, room.key.as_ref())? else { return Ok(Next::Again) };
    let Some(speaker) = venue.member(&cue.agent) else { return Ok(Next::Again) };
    let earlier = cue.work.map(|id| store::conversation::lock(tx.c, workspace.id, id)).transpose()?.flatten();
    if let Some(work) = earlier.as_ref().filter(|work| !work.turn_open) {
        if work.turn > cue.posted_turn {
            cue.posted_turn = work.turn;
            report(tx, room, &venue, &mut cue, work)?;
        }
        if !work.is_owed_a_turn() {
            let has_open_review = store::review::of_conversation(tx.c, work.id)?.iter().any(|review| !review.is_settled());
            room.floor.waiting.extend(has_open_review.then_some(cue));
            return Ok(Next::Again);
        }
    }
    if present(tx, room, vec![speaker], cue.thread)?.is_empty() {
        for review in earlier.map(|work| store::review::of_conversation(tx.c, work.id)).transpose()?.into_iter().flatten() {
            let mut notice = Posting::notice(
                format!("Its request for {} {}.", review.matter.tool().unwrap_or("an answer"), review.standing()),
                cue.thread,
            );
            notice.extras.work = cue.work;
            post(tx, room, notice)?;
        }
        return Ok(Next::Again);
    }
    let responder = Responder::Agent(cue.agent.clone());
    let Some((plan, _)) = workspace.plans.get(&responder) else {
        return quote_the_docs(tx, room, speaker, &cue).map(|()| Next::Again);
    };
    let mut work = earlier.map_or_else(|| begin(tx, room, &venue, &cue), Ok)?;
    cue.work = Some(work.id);
    let next = match tx.gateway.turns.take(workspace.id, Claim::Turn { conversation: work.id, fence: work.fence + 1 }) {
        None => Next::NoRoom,
        Some(ticket) => {
            let mut claimed = turn::begin(tx, workspace.clone(), &mut work, None, (&responder, *plan))?;
            setting::fill(tx, &mut claimed.case, room, &venue, &cue)?;
            claimed.errand = Some(Errand { workspace: workspace.id, room: room.conversation.id, work: work.id });
            Next::Turn(claimed.into(), ticket)
        }
    };
    room.floor.current = Some(cue);
    store::conversation::save(tx.c, &work).map(|()| next)
}

/// A work thread, with the request and the attachments of the message that began it all.
fn begin(tx: &mut Tx<'_>, room: &mut Room, venue: &Venue, cue: &Cue) -> Result<Conversation> {
    let (id, mut work) = (room.conversation.id, Conversation::open(room.conversation.workspace, None, 1, tx.now));
    (work.care.purpose, work.care.room) = (if cue.agent == ASSISTANT { Purpose::Assisting } else { Purpose::Room }, Some(id));
    store::conversation::insert(tx.c, &work)?;
    room.floor.works.extend(venue.key.is_ticket().then_some(work.id));
    let mut files = Vec::new();
    for seq in &cue.origins {
        files.extend(store::message::get(tx.c, id, *seq)?.into_iter().flat_map(|origin| origin.attachments.0));
    }
    let request = store::message::get(tx.c, id, cue.seq)?.ok_or(diesel::NotFound)?;
    add_request(tx, &mut work, venue, &request.text, files).map(|()| work)
}

fn quote_the_docs(tx: &mut Tx<'_>, room: &mut Room, speaker: &Speaker, cue: &Cue) -> Result<()> {
    let question = store::message::get(tx.c, room.conversation.id, cue.seq)?.map(|message| message.text).unwrap_or_default();
    let found = manual::search(&question, 2);
    let text = if found.is_empty() {
        format!("{NO_MODEL} They have nothing on this.")
    } else {
        format!("{NO_MODEL}\n\n{}", found.join("\n\n"))
    };
    post(tx, room, Posting { author_id: Some(cue.agent.clone()), ..Posting::new(Author::Agent, &speaker.name, text, cue.thread) })
        .map(drop)
}
