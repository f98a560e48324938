//! Reading and writing in rooms.

use std::sync::Arc;
use std::time::Duration;

use super::compose::{Ready, Writing, prepared};
use super::{Actor, Error, Result, missing, powers, team, throttle};
use crate::domain::attachment::Upload;
use crate::domain::id::ConversationId;
use crate::domain::message::Author;
use crate::domain::plan::{Model, Responder};
use crate::domain::problem::Problem;
use crate::domain::review::Review;
use crate::domain::role::Role;
use crate::domain::room::RoomKey;
use crate::domain::room::floor::MOST_QUEUED;
use crate::domain::room::post::{Post, SlackPlace};
use crate::domain::room::venue::Venue;
use crate::gateway::room::{self, Posting};
use crate::gateway::{Gateway, Tx, media};
use crate::store::room::Room;
use crate::store::{self, Conn};

const POSTS_PER_MINUTE: usize = 60;
const CLOSED_ROOMS: usize = 50;

/// A room as someone finds it.
pub struct Visited {
    /// As in its address.
    pub name: String,
    /// None once it is closed.
    pub venue: Option<Venue>,
    /// None until its first message.
    pub room: Option<Room>,
}

#[derive(Default)]
pub struct Saying {
    pub text: String,
    pub files: Vec<Upload>,
    /// The `seq` of any message in that thread.
    pub thread: Option<i64>,
    /// Where it stands in Slack, if it came from there.
    pub slack: Option<SlackPlace>,
    /// It starts nobody.
    pub is_aside: bool,
    /// The assistant wrote it, so whoever answers gets none of the person's powers.
    pub is_relayed: bool,
}

pub struct WorkThread {
    pub room: Visited,
    pub playback: super::playback::Playback,
    pub reviews: Vec<Review>,
}

impl Visited {
    pub fn title(&self) -> &str {
        self.venue.as_ref().map(|it| &it.title).or(self.room.as_ref().map(|it| &it.title)).map_or("", String::as_str)
    }

    fn id(&self) -> Result<ConversationId> {
        self.room.as_ref().map(|room| room.conversation.id).ok_or_else(unknown_post)
    }
}

/// The assistant's, the teams' and the agents', and then those that are closed.
pub async fn list(gateway: &Gateway, actor: &Actor) -> Result<(Vec<Venue>, Vec<(ConversationId, String)>)> {
    let workspace = actor.workspace(gateway, Role::Agent)?;
    let (setup, id) = (&workspace.setup, workspace.id);
    let open = [setup.assistant_venue(&actor.id)].into_iter().chain(setup.shared_venues()).collect();
    Ok((open, gateway.store.read(move |c| store::room::closed(c, id, CLOSED_ROOMS)).await?))
}

pub fn name_of(key: &RoomKey) -> String {
    if matches!(key, RoomKey::Assistant(_)) { "assistant".to_owned() } else { key.to_string() }
}

/// `name` is `team:KEY`, `agent:KEY`, `assistant`, a ticket's key, or a room's id.
pub async fn visit(gateway: &Gateway, actor: &Actor, name: &str) -> Result<Visited> {
    let (workspace, unknown) = (actor.workspace(gateway, Role::Agent)?, || missing("room", name));
    let (id, by_id) = (workspace.id, name.parse::<ConversationId>().ok());
    let key = if name == "assistant" {
        Some(RoomKey::Assistant(actor.id.clone()))
    } else {
        name.parse().ok().filter(|_| !name.contains('\0'))
    };
    let (wanted, known, ticket) = (key, workspace.clone(), name.to_owned());
    let load = move |c: &mut Conn| {
        let by_id = store::ticket::numbers::find(c, id, &ticket)?.map(|it| it.id).or(by_id);
        let found = wanted.as_ref().map_or(Ok(by_id), |key| store::room::id_of(c, id, key))?;
        let room = found.map_or(Ok(None), |room| store::room::find(c, id, room))?;
        let key = room.as_ref().map_or(wanted, |room| room.key.clone());
        Ok((room::venue(c, &known, key.as_ref())?, key, room))
    };
    let (venue, key, room) = gateway.store.read(load).await?;
    match &key {
        Some(RoomKey::Assistant(owner)) if *owner != actor.id => return Err(unknown()),
        Some(RoomKey::Team(_) | RoomKey::Ticket(_)) => team::check_gates(&workspace.setup.gates)?,
        _ => {}
    }
    let name = key.as_ref().map_or_else(|| name.to_owned(), name_of);
    (venue.is_some() || room.is_some()).then_some(Visited { name, venue, room }).ok_or_else(unknown)
}

/// Newest first, of every thread.
pub async fn posts(gateway: &Gateway, visited: &Visited, before: Option<i64>, most: usize) -> Result<Vec<Post>> {
    let Ok(id) = visited.id() else { return Ok(Vec::new()) };
    Ok(gateway.store.read(move |c| store::room::page(c, id, None, before, most)).await?)
}

/// Oldest first, of one thread or of none.
pub async fn recent(
    gateway: &Gateway,
    visited: &Visited,
    thread: Option<i64>,
    before: Option<i64>,
    most: usize,
) -> Result<Vec<Post>> {
    let Ok(id) = visited.id() else { return Ok(Vec::new()) };
    Ok(gateway.store.read(move |c| store::room::recent(c, id, thread, before, most)).await?)
}

pub async fn post(gateway: &Gateway, visited: &Visited, seq: i64) -> Result<Post> {
    let id = visited.id()?;
    gateway.store.read(move |c| store::room::post(c, id, seq)).await?.ok_or_else(unknown_post)
}

/// Returns the message's `seq`. One from Slack that is stored already is not stored again.
pub async fn say(gateway: &Arc<Gateway>, actor: &Actor, name: &str, saying: Saying) -> Result<i64> {
    let (workspace, actor) = (actor.workspace(gateway, Role::Agent)?, actor.clone());
    let venue = visit(gateway, &actor, name).await?.venue.ok_or_else(|| Error::Conflict("this room is closed".to_owned()))?;
    let Saying { text, files, thread, slack, is_aside, is_relayed } = saying;
    if thread.is_some() && venue.key.is_ticket() {
        return Err(Error::Invalid("a ticket has no threads".to_owned()));
    }
    let limit = format!("posts {}", actor.id);
    gateway.change(move |tx| throttle(tx, &limit, POSTS_PER_MINUTE, Duration::from_mins(1))).await?;
    let id = workspace.id;
    let work = async |Ready { text, mut files, .. }| {
        let models = venue
            .members
            .iter()
            .filter_map(|it| workspace.plans.get(&Responder::Agent(it.agent.clone())))
            .map(|(_, plan)| &plan.coordinator.model);
        media::make_ready(gateway, &workspace, models.into_iter().find(|model| **model != Model::Builtin), &mut files).await?;
        let write = move |tx: &mut Tx<'_>| {
            let mut room = room::open(tx, id, &venue)?;
            if let Some((_, seq, _)) = slack.as_ref().map(|place| store::room::in_slack(tx.c, id, place)).transpose()?.flatten() {
                return Ok(seq);
            }
            if room.floor.queue.len() >= MOST_QUEUED && !is_aside {
                return Err(Error::Conflict("too many messages wait here; try again once the agents have caught up".to_owned()));
            }
            let parent =
                thread.map(|seq| store::room::post(tx.c, room.conversation.id, seq)?.ok_or_else(unknown_post)).transpose()?;
            let name = if is_relayed { format!("{}, through the assistant", actor.called) } else { actor.called.clone() };
            let posting = Posting::new(Author::Person, &name, text, parent.map(|it| it.thread.unwrap_or(it.message.seq)));
            let (posting, asker) =
                (Posting { author_id: Some(actor.id.clone()), files, slack, ..posting }, (!is_relayed).then(|| actor.asker()));
            let seq = if is_aside {
                room::post(tx, &mut room, posting)
            } else {
                room::ask(tx, &mut room, &venue, posting, asker.as_ref(), None)
            }?;
            Ok(room::save(tx, room).map(|()| seq)?)
        };
        gateway.change(write).await
    };
    prepared(gateway, id, None, Writing { text, files, ..Writing::default() }, work).await
}

/// Stops whoever has the floor, unless `work` names another's thread. Those who wait their turn go on.
pub async fn stop(gateway: &Arc<Gateway>, actor: &Actor, name: &str, work: Option<ConversationId>) -> Result<()> {
    let idle = || Error::Conflict("that run has ended".to_owned());
    let (visited, actor) = (visit(gateway, actor, name).await?, actor.clone());
    let id = visited.id().ok().ok_or_else(idle)?;
    let stop = move |tx: &mut Tx<'_>| {
        let mut room = store::room::lock(tx.c, actor.workspace, id)?.ok_or_else(idle)?;
        let cue = room.floor.current.clone().filter(|cue| work.is_none() || cue.work == work).ok_or_else(idle)?;
        let name = visited.venue.as_ref().and_then(|venue| venue.member(&cue.agent)).map_or("", |it| &it.name);
        let mut notice = Posting::notice(format!("{} stopped {name}.", actor.called), cue.thread);
        notice.extras.work = cue.work;
        room::withdraw(tx, &mut room, &notice.text, |other| other.work == cue.work)?;
        room::post(tx, &mut room, notice)?;
        Ok(room::save(tx, room)?)
    };
    gateway.change(stop).await
}

/// Answers what the assistant has asked in the message `seq`.
pub async fn decide(gateway: &Arc<Gateway>, actor: &Actor, name: &str, seq: i64, is_yes: bool) -> Result<()> {
    let (id, workspace) = (visit(gateway, actor, name).await?.id()?, actor.workspace);
    let take = move |c: &mut Conn| {
        store::room::lock(c, workspace, id)?;
        let Some(Post { mut extras, .. }) = store::room::post(c, id, seq)? else { return Ok(None) };
        let deed = extras.deed.take();
        store::room::set_extras(c, id, seq, &extras).map(|()| deed)
    };
    let deed = gateway.store.write(take).await?.ok_or_else(|| Error::Conflict("this has been answered".to_owned()))?;
    let done = if is_yes { powers::carry_out(gateway, actor, deed).await } else { Ok(()) };
    let text = match &done {
        Ok(()) => if is_yes { "You said yes, and it is done." } else { "You said no." }.to_owned(),
        Err(why) => format!("It was not done: {why}."),
    };
    let tell = move |tx: &mut Tx<'_>| {
        let mut room = store::room::lock(tx.c, workspace, id)?.ok_or_else(unknown_post)?;
        room::post(tx, &mut room, Posting::notice(text, None))?;
        Ok::<_, Error>(room::save(tx, room)?)
    };
    gateway.change(tell).await.and(done)
}

pub async fn work_thread(gateway: &Gateway, actor: &Actor, id: ConversationId) -> Result<WorkThread> {
    let workspace = actor.acting_as(Role::Agent)?;
    let load = move |c: &mut Conn| {
        let Some(work) = store::conversation::find(c, workspace, id)? else { return Ok(None) };
        let responder = store::turn::origin(c, &work, work.turn)?.and_then(|(responder, ..)| responder.parse::<Responder>().ok());
        Ok(work.care.room.zip(responder).zip(Some(store::review::of_conversation(c, id)?)))
    };
    let ((room, responder), reviews) =
        gateway.store.read(load).await?.ok_or_else(|| Error::NotFound("such work thread".to_owned()))?;
    let room = visit(gateway, actor, &room.to_string()).await?;
    Ok(WorkThread { room, playback: super::playback::load_any(gateway, actor, &responder, id, None).await?, reviews })
}

/// `builtin` leaves it to the docs alone, and none to the first agent that has a language model.
pub async fn set_assistant_model(gateway: &Arc<Gateway>, actor: &Actor, model: Option<Model>) -> Result<()> {
    super::setup::edit(gateway, actor, Role::Admin, move |_, setup| {
        if let Some(key) = model.as_ref().and_then(Model::provider).filter(|key| !setup.providers.contains_key(*key)) {
            return Err(Problem::at("model", format!("there is no provider `{key}`")).into());
        }
        setup.assistant_model = model;
        Ok(())
    })
    .await
}

fn unknown_post() -> Error {
    Error::NotFound("such message".to_owned())
}
