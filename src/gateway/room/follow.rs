//! What rooms do when something changes outside them.

use super::{Posting, post, save};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::review::{Review, ReviewState};
use crate::domain::room::RoomKey;
use crate::domain::room::floor::{Cue, Floor};
use crate::domain::setup::Setup;
use crate::gateway::{Tx, jobs, thread};
use crate::store::room::Room;
use crate::store::schedule::Scheduled;
use crate::store::{self, Result};

/// Takes the cues out, cancels their turns, and declines what they had asked for.
pub fn withdraw(tx: &mut Tx<'_>, room: &mut Room, why: &str, is_meant: impl Fn(&Cue) -> bool) -> Result<Vec<Cue>> {
    if room.floor.current.as_ref().is_some_and(&is_meant) {
        // Its job may be on a node that waits for the model still.
        room.floor.runner = None;
    }
    let (cues, workspace) = (room.floor.withdraw(is_meant), room.conversation.workspace);
    for id in cues.iter().filter_map(|cue| cue.work) {
        let Some(mut work) = store::conversation::lock(tx.c, workspace, id)? else { continue };
        thread::cancel_turn(tx, &work)?;
        work.resolve(tx.now);
        store::conversation::save(tx.c, &work)?;
        for review in store::review::of_conversation(tx.c, id)?.into_iter().filter(|it| it.state == ReviewState::Waiting) {
            store::review::save(tx.c, workspace, &Review { state: ReviewState::Declined, result: why.to_owned(), ..review })?;
        }
    }
    Ok(cues)
}

/// A member who leaves has their runs cancelled. A team or an agent that is gone leaves its room read-only, and its schedules paused.
pub(in crate::gateway) fn follow_setup(tx: &mut Tx<'_>, workspace: WorkspaceId, before: &Setup, after: &Setup) -> Result<()> {
    for key in before.agents.keys().filter(|key| !after.agents.contains_key(*key)) {
        close(tx, workspace, RoomKey::Agent(key.clone()), (before.agent_name(key), "The agent was deleted."), key, false)?;
    }
    for (key, old) in &before.teams {
        let room = RoomKey::Team(key.clone());
        let Some(new) = after.teams.get(key) else {
            close(tx, workspace, room, (before.team_name(key), "The team was disbanded."), &old.coordinator, false)?;
            continue;
        };
        if new.archived && !old.archived {
            close(tx, workspace, room, (before.team_name(key), "The team was archived."), &old.coordinator, true)?;
            continue;
        }
        let gone = Vec::from_iter(old.members().filter(|agent| new.members().all(|it| it != *agent)));
        let Some(mut room) = (!gone.is_empty()).then(|| existing(tx, workspace, &room)).transpose()?.flatten() else { continue };
        for agent in gone {
            let why = format!("{} has left the team.", before.agent_name(agent));
            withdraw(tx, &mut room, &why, |cue| cue.agent == *agent)?;
            post(tx, &mut room, Posting::notice(why, None))?;
        }
        save(tx, room)?;
    }
    Ok(())
}

fn close(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    key: RoomKey,
    (title, why): (&str, &str),
    lead: &str,
    may_return: bool,
) -> Result<()> {
    let is_theirs = |it: &Scheduled| it.schedule.room.as_ref() == Some(&key) || it.schedule.agent == lead;
    for id in Vec::from_iter(store::schedule::all(tx.c, workspace)?.into_iter().filter(is_theirs).map(|it| it.id)) {
        let Some(mut it) = store::schedule::lock(tx.c, workspace, id)? else { continue };
        (it.next_at, it.schedule.paused) = (None, true);
        store::schedule::save(tx.c, &it)?;
    }
    let Some(mut room) = existing(tx, workspace, &key)? else { return Ok(()) };
    (room.key, room.title) = (may_return.then_some(key), title.to_owned());
    withdraw(tx, &mut room, why, |_| true)?;
    post(tx, &mut room, Posting::notice(why.to_owned(), None))?;
    save(tx, room)
}

fn existing(tx: &mut Tx<'_>, workspace: WorkspaceId, key: &RoomKey) -> Result<Option<Room>> {
    store::room::id_of(tx.c, workspace, key)?.map_or(Ok(None), |id| store::room::lock(tx.c, workspace, id))
}

/// By a job, since a room is always locked before its work threads.
pub(in crate::gateway) fn follow_review(tx: &mut Tx<'_>, work: &Conversation) -> Result<()> {
    work.care.room.map_or(Ok(()), |room| jobs::enqueue(tx, work.workspace, &Task::Resume { room, work: work.id }))
}

/// What a backup had queued may have been done since.
pub(in crate::gateway) fn settle_restored(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ConversationId, why: &str) -> Result<()> {
    let Some(mut room) = store::room::lock(tx.c, workspace, id)? else { return Ok(()) };
    let had_any = !withdraw(tx, &mut room, why, |_| true)?.is_empty();
    room.floor = Floor { board: room.floor.board, works: room.floor.works, ..Floor::default() };
    if had_any {
        post(tx, &mut room, Posting::notice(why.to_owned(), None))?;
    }
    save(tx, room)
}
