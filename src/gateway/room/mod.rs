//! Writing in a room that the transaction has locked. The caller ends with [`save`].

mod brief;
mod follow;
mod report;
mod run;
mod setting;

use std::collections::HashSet;

pub use self::follow::withdraw;
pub(super) use self::follow::{follow_review, follow_setup, settle_restored};
pub(super) use self::run::{resume, run};
use super::catalog::Workspace;
use super::{Tx, jobs};
use crate::domain::attachment::{Attachment, Attachments};
use crate::domain::conversation::{Audience, Conversation};
use crate::domain::id::WorkspaceId;
use crate::domain::job::Task;
use crate::domain::message::{Author, Message};
use crate::domain::room::floor::{Asker, Floor, Outgoing};
use crate::domain::room::post::{Extras, Post, SlackPlace};
use crate::domain::room::venue::{Speaker, Venue};
use crate::domain::room::{RoomKey, mention};
use crate::domain::slack::SlackTask;
use crate::domain::text::storable;
use crate::store::room::Room;
use crate::store::{self, Conn, Result};

/// Slack has been away for long by then.
const MOST_OUTGOING: usize = 1_000;

/// A post before it has its place.
pub struct Posting {
    pub author: Author,
    pub author_id: Option<String>,
    pub text: String,
    pub files: Vec<Attachment>,
    pub thread: Option<i64>,
    /// Set where it came from Slack.
    pub slack: Option<SlackPlace>,
    pub extras: Extras,
}

impl Posting {
    pub fn new(author: Author, name: &str, text: String, thread: Option<i64>) -> Self {
        let extras = Extras { name: name.to_owned(), ..Extras::default() };
        Self { author, author_id: None, text, files: Vec::new(), thread, slack: None, extras }
    }

    pub fn notice(text: String, thread: Option<i64>) -> Self {
        Self::new(Author::Gateway, "Sotto", text, thread)
    }
}

/// Who is in it now. None for one that can only be read.
pub fn venue(c: &mut Conn, workspace: &Workspace, key: Option<&RoomKey>) -> Result<Option<Venue>> {
    let setup = &workspace.setup;
    Ok(match key {
        Some(RoomKey::Team(key)) => setup.team_venue(key),
        Some(RoomKey::Agent(key)) => setup.agent_venue(key),
        Some(RoomKey::Assistant(owner)) => Some(setup.assistant_venue(owner)),
        Some(RoomKey::Ticket(id)) if setup.gates.allow_teams() => {
            let staff = store::staffing::staff(c, workspace.id)?;
            store::ticket::find(c, workspace.id, *id)?.map(|ticket| setup.ticket_venue(&ticket, &staff))
        }
        Some(RoomKey::Ticket(_)) | None => None,
    })
}

/// A room is made for its first message.
pub fn open(tx: &mut Tx<'_>, workspace: WorkspaceId, venue: &Venue) -> Result<Room> {
    let mut id = store::room::id_of(tx.c, workspace, &venue.key)?;
    if id.is_none() {
        store::workspace::lock(tx.c, workspace)?;
        id = store::room::id_of(tx.c, workspace, &venue.key)?;
    }
    if let Some(id) = id {
        let room = store::room::lock(tx.c, workspace, id)?.filter(|room| room.key.is_some());
        return room.ok_or_else(|| store::Error::Unavailable("the room has just been closed".to_owned()));
    }
    if venue.key.is_ticket() {
        return Err(store::Error::Unavailable("the ticket has just been deleted".to_owned()));
    }
    let conversation = Conversation { audience: Audience::Room, ..Conversation::open(workspace, None, 1, tx.now) };
    store::conversation::insert(tx.c, &conversation)?;
    Ok(Room { conversation, key: Some(venue.key.clone()), title: venue.title.clone(), floor: Floor::default() })
}

pub fn save(tx: &mut Tx<'_>, mut room: Room) -> Result<()> {
    let (floor, Conversation { id, workspace, .. }) = (&mut room.floor, &room.conversation);
    if room.key.as_ref().is_some_and(RoomKey::is_ticket) {
        floor.merge_queue();
    }
    if floor.runner.is_none() && (floor.current.is_some() || !floor.queue.is_empty()) {
        let runner = *floor.runner.insert(fastrand::u32(..));
        jobs::enqueue(tx, *workspace, &Task::Speak(*id, runner))?;
    }
    let busy: HashSet<_> = floor.cues().flat_map(|cue| cue.origins.clone()).collect();
    for seq in Vec::from_iter(floor.unticked.extract_if(.., |seq| !busy.contains(seq))) {
        mirror(tx, &mut room, Outgoing::Done(seq))?;
    }
    store::room::save(tx.c, &room)
}

/// It starts nobody. Returns its `seq`.
pub fn post(
    tx: &mut Tx<'_>,
    room: &mut Room,
    Posting { author, author_id, text, files, thread, slack, extras }: Posting,
) -> Result<i64> {
    let (seq, setup) = (room.conversation.next_seq(), &tx.workspace(&room.conversation)?.setup);
    let is_in_slack = slack.is_none()
        && setup.slack.is_some()
        && match thread {
            Some(first) => {
                room.floor.outgoing.iter().any(|it| matches!(it, Outgoing::Post(seq, _) if *seq == first))
                    || store::room::post(tx.c, room.conversation.id, first)?.is_some_and(|first| first.slack.is_some())
            }
            None => {
                matches!(&room.key, Some(RoomKey::Team(key)) if setup.team_venue(key).is_some_and(|it| it.slack_channel.is_some()))
            }
        };
    let message = Message { author_id, attachments: Attachments(files), ..Message::new(seq, author, storable(text), tx.now) };
    store::room::add(tx.c, &room.conversation, &Post { message, thread, replies: 0, slack, extras })?;
    room.conversation.care.updated_at = tx.now.millis();
    if is_in_slack {
        mirror(tx, room, Outgoing::Post(seq, 0))?;
    }
    Ok(seq)
}

/// A person's message, or a schedule's. With no mention `otherwise` answers, or else whoever is on call. Returns its `seq`.
pub fn ask(
    tx: &mut Tx<'_>,
    room: &mut Room,
    venue: &Venue,
    posting: Posting,
    asker: Option<&Asker>,
    otherwise: Option<&str>,
) -> Result<i64> {
    let (text, files, is_from_slack, thread) =
        (posting.text.clone(), posting.files.clone(), posting.slack.is_some(), posting.thread);
    let seq = post(tx, room, posting)?;
    let thread = thread.or(is_from_slack.then_some(seq));
    if is_from_slack {
        room.floor.unticked.push(seq);
        mirror(tx, room, Outgoing::Seen(seq))?;
    }
    let mut addressed = venue.addressed(&text);
    if addressed.iter().all(|it| it.person.is_some()) {
        addressed.extend(otherwise.into_iter().chain(venue.on_call.as_deref()).find_map(|agent| venue.member(agent)));
    }
    let present = present(tx, room, addressed, thread)?;
    if let Some(work) = room.floor.person_wrote(&present, (seq, thread), asker) {
        let mut work = store::conversation::lock(tx.c, room.conversation.workspace, work)?.ok_or(diesel::NotFound)?;
        add_request(tx, &mut work, venue, &text, files)?;
        store::conversation::save(tx.c, &work)?;
    }
    Ok(seq)
}

/// Has whoever is on call take up the notice `seq`.
pub(super) fn call(tx: &mut Tx<'_>, room: &mut Room, venue: &Venue, seq: i64) -> Result<()> {
    let present = present(tx, room, venue.on_call.iter().filter_map(|agent| venue.member(agent)).collect(), None)?;
    room.floor.person_wrote(&present, (seq, None), None);
    Ok(())
}

/// The keys of the agents that can answer, each once. The room is told of the others, and people are mailed.
fn present<'a>(tx: &mut Tx<'_>, room: &mut Room, mut addressed: Vec<&'a Speaker>, thread: Option<i64>) -> Result<Vec<&'a str>> {
    let (mut seen, mut present) = (HashSet::new(), Vec::new());
    addressed.retain(|it| seen.insert(it.agent.clone()));
    for speaker in addressed {
        match (speaker.person, speaker.absence) {
            (Some(id), _) => super::calls::mail_about_ticket(tx, &room.conversation, id, "You are mentioned")?,
            (_, Some(why)) => drop(post(tx, room, Posting::notice(format!("{} {why}.", speaker.name), thread))?),
            _ => present.push(speaker.agent.as_str()),
        }
    }
    Ok(present)
}

fn add_request(tx: &mut Tx<'_>, work: &mut Conversation, venue: &Venue, text: &str, files: Vec<Attachment>) -> Result<()> {
    let text = storable(mention::without_address(text, &venue.names()).to_owned());
    let message =
        Message { attachments: Attachments(files), ..Message::new(work.contact_wrote(tx.now), Author::Contact, text, tx.now) };
    store::message::insert(tx.c, work, &message, None)
}

fn mirror(tx: &mut Tx<'_>, room: &mut Room, item: Outgoing) -> Result<()> {
    let Room { conversation, floor, .. } = room;
    if floor.outgoing.is_empty() {
        jobs::enqueue(tx, conversation.workspace, &Task::Slack(SlackTask::Mirror(conversation.id)))?;
    }
    floor.outgoing.extend((floor.outgoing.len() < MOST_OUTGOING).then_some(item));
    Ok(())
}
