//! Tells a room how a work thread's last turn ended, and passes the floor on.

use super::{Posting, post, present, save};
use crate::domain::conversation::Conversation;
use crate::domain::message::Author;
use crate::domain::room::floor::Cue;
use crate::domain::room::venue::Venue;
use crate::domain::room::{RoomKey, mention};
use crate::domain::ticket::RunDecision;
use crate::gateway::{Tx, turn};
use crate::store::room::Room;
use crate::store::{self, Result};

pub(super) fn report(tx: &mut Tx<'_>, room: &mut Room, venue: &Venue, cue: &mut Cue, work: &Conversation) -> Result<()> {
    let (workspace, is_ticket) = (tx.workspace(work)?, venue.key.is_ticket());
    let (name, agent, thread) = (venue.member(&cue.agent).map_or("", |speaker| &speaker.name), cue.agent.clone(), cue.thread);
    let leads = |agent: &String| is_ticket && workspace.setup.routed_by(agent).is_some();
    let notice = |text: String| linked(Posting::notice(text, thread), work);
    let said = |text: &String| Posting {
        author_id: Some(agent.clone()),
        ..linked(Posting::new(Author::Agent, name, text.clone(), thread), work)
    };
    let answer = turn::last_answer(tx.c, work)?;
    let addressed = answer.iter().flat_map(|text| venue.mentioned(text)).filter(|other| other.agent != agent);
    let (others, strangers): (Vec<_>, Vec<_>) =
        addressed.partition(|other| !is_ticket || other.person.is_some() || workspace.setup.are_teammates(&agent, &other.agent));

    let mut posting = answer.as_ref().map_or_else(|why| notice(format!("{name} could not answer. {why}")), said);
    let decision = match (&answer, cue.decision.take()) {
        (Err(_), _) => RunDecision::Failed,
        _ if !others.is_empty() => RunDecision::Acted,
        (_, recorded) => recorded.unwrap_or(RunDecision::ChoseNotTo),
    };
    cue.leader = [cue.leader.take(), Some(agent.clone()), venue.on_call.clone()].into_iter().flatten().find(leads);
    posting.extras.decision = (cue.leader.as_ref() == Some(&agent)).then_some(decision);
    let seq = post(tx, room, posting)?;
    let reviews = Vec::from_iter(store::review::of_conversation(tx.c, work.id)?.into_iter().filter(|it| it.is_open()));
    for review in reviews.iter().filter(|it| it.turn == work.turn) {
        let mut waits =
            notice(format!("{name} waits for a person to sign off {}.", review.matter.tool().unwrap_or("a question")));
        waits.extras.review = Some(review.id);
        post(tx, room, waits)?;
    }
    for stranger in strangers {
        post(tx, room, Posting::notice(format!("{} is not an approved teammate of {name}.", stranger.name), thread))?;
    }

    let mut others = present(tx, room, others, thread)?;
    others.retain(|other| cue.leader.as_deref() != Some(other));
    if !room.floor.agent_wrote(cue, &others, seq, venue.handoffs) {
        let (limit, noun) = (venue.handoffs, if venue.handoffs == 1 { "handoff" } else { "handoffs" });
        post(
            tx,
            room,
            Posting::notice(format!("Stopped after {limit} {noun} between agents. Reply in the chat to continue."), thread),
        )?;
    }
    // This needs no hand-off of its own: the run that it follows had one, or was a person's wish.
    if let Some(leader) = cue.leader.as_ref().filter(|leader| **leader != agent && others.is_empty() && reviews.is_empty()) {
        room.floor.follow(cue, leader, seq);
    }
    match (&venue.key, &answer) {
        (RoomKey::Agent(_), Ok(text)) => share(tx, work, &venue.key, || said(text)),
        _ => Ok(()),
    }
}

/// Posts a direct chat's reply in each of the agent's teams that it mentions. It starts nobody there.
fn share(tx: &mut Tx<'_>, work: &Conversation, said_in: &RoomKey, reply: impl Fn() -> Posting) -> Result<()> {
    let (workspace, Posting { text, author_id, .. }) = (tx.workspace(work)?, reply());
    let teams =
        workspace.setup.teams_of(author_id.as_deref().unwrap_or_default()).filter_map(|(key, _)| workspace.setup.team_venue(key));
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
