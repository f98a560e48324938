//! Gives a room's agents the floor, one at a time. Each works in a conversation of its own, by the same turn as for a customer.

use std::sync::Arc;

use super::{Posting, add_request, post, present, save, setting};
use crate::domain::care::Purpose;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::Author;
use crate::domain::plan::Responder;
use crate::domain::room::floor::{Cue, Floor};
use crate::domain::room::venue::{Speaker, Venue};
use crate::domain::room::{ASSISTANT, RoomKey, mention};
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
    let Some(venue) = room.key.as_ref().and_then(|key| workspace.setup.venue(key)) else { return Ok(Next::Again) };
    let Some(speaker) = venue.member(&cue.agent) else { return Ok(Next::Again) };
    let earlier = cue.work.map(|id| store::conversation::lock(tx.c, workspace.id, id)).transpose()?.flatten();
    if let Some(work) = earlier.as_ref().filter(|work| !work.turn_open) {
        if work.turn > cue.posted_turn {
            cue.posted_turn = work.turn;
            report(tx, room, &venue, &cue, work)?;
        }
        if !work.is_owed_a_turn() {
            let has_open_review = store::review::of_conversation(tx.c, work.id)?.iter().any(|review| !review.is_settled());
            room.floor.waiting.extend(has_open_review.then_some(cue));
            return Ok(Next::Again);
        }
    }
    if present(tx, room, vec![speaker], cue.thread)?.is_empty() {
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
fn begin(tx: &mut Tx<'_>, room: &Room, venue: &Venue, cue: &Cue) -> Result<Conversation> {
    let (id, mut work) = (room.conversation.id, Conversation::open(room.conversation.workspace, None, 1, tx.now));
    (work.care.purpose, work.care.room) = (if cue.agent == ASSISTANT { Purpose::Assisting } else { Purpose::Room }, Some(id));
    store::conversation::insert(tx.c, &work)?;
    let mut files = Vec::new();
    for seq in &cue.origins {
        files.extend(store::message::get(tx.c, id, *seq)?.into_iter().flat_map(|origin| origin.attachments.0));
    }
    let request = store::message::get(tx.c, id, cue.seq)?.ok_or(diesel::NotFound)?;
    add_request(tx, &mut work, venue, &request.text, files).map(|()| work)
}

/// Tells the room how the work thread's last turn ended.
fn report(tx: &mut Tx<'_>, room: &mut Room, venue: &Venue, cue: &Cue, work: &Conversation) -> Result<()> {
    let name = venue.member(&cue.agent).map_or("", |speaker| &speaker.name);
    let notice = |text: String| linked(Posting::notice(text, cue.thread), work);
    let answer = turn::last_answer(tx.c, work)?;
    let said = |text: &String| Posting {
        author_id: Some(cue.agent.clone()),
        ..linked(Posting::new(Author::Agent, name, text.clone(), cue.thread), work)
    };
    let seq = post(tx, room, answer.as_ref().map_or_else(|why| notice(format!("{name} could not answer. {why}")), said))?;
    for review in store::review::of_conversation(tx.c, work.id)?.iter().filter(|it| it.turn == work.turn && it.is_open()) {
        let mut waits =
            notice(format!("{name} waits for a person to sign off {}.", review.matter.tool().unwrap_or("a question")));
        waits.extras.review = Some(review.id);
        post(tx, room, waits)?;
    }
    let Ok(text) = answer else { return Ok(()) };
    let others = venue.addressed(&text).into_iter().filter(|other| other.agent != cue.agent).collect();
    let others = present(tx, room, others, cue.thread)?;
    if !room.floor.agent_wrote(cue, &others, seq, venue.handoffs) {
        let (limit, noun) = (venue.handoffs, if venue.handoffs == 1 { "handoff" } else { "handoffs" });
        post(
            tx,
            room,
            Posting::notice(format!("Stopped after {limit} {noun} between agents. Reply in the chat to continue."), cue.thread),
        )?;
    }
    if matches!(venue.key, RoomKey::Agent(_)) { share(tx, work, &venue.key, || said(&text)) } else { Ok(()) }
}

/// Posts a direct chat's reply in each of the agent's teams that it mentions. It starts nobody there.
fn share(tx: &mut Tx<'_>, work: &Conversation, said_in: &RoomKey, reply: impl Fn() -> Posting) -> Result<()> {
    let (workspace, Posting { text, author_id, .. }) = (tx.workspace(work)?, reply());
    let teams = workspace
        .setup
        .teams_of(author_id.as_deref().unwrap_or_default())
        .filter_map(|(key, _)| workspace.setup.venue(&RoomKey::Team(key.clone())));
    let is_member = |team: &Venue| author_id.as_ref().and_then(|agent| team.member(agent)).is_some_and(|it| it.absence.is_none());
    for team in teams.filter(|team| is_member(team) && !mention::all(&text, &[&team.title]).is_empty()) {
        let (mut room, mut copy) = (super::open(tx, workspace.id, &team)?, Posting { thread: None, ..reply() });
        copy.extras.said_in = Some(said_in.clone());
        post(tx, &mut room, copy)?;
        save(tx, room)?;
    }
    Ok(())
}

fn linked(mut posting: Posting, work: &Conversation) -> Posting {
    posting.extras.work = Some(work.id);
    posting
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
