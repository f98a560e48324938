//! Rooms and their posts.

use diesel::prelude::*;
use diesel::{insert_into, update};

use super::message::MESSAGE;
use super::schema::{messages, posts, rooms};
use super::{Conn, Result, big};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::Message;
use crate::domain::room::RoomKey;
use crate::domain::room::floor::Floor;
use crate::domain::room::post::{Extras, Post, SlackPlace};

pub struct Room {
    pub conversation: Conversation,
    /// None once it is closed.
    pub key: Option<RoomKey>,
    pub title: String,
    pub floor: Floor,
}

pub fn save(c: &mut Conn, room: &Room) -> Result<()> {
    let (key, floor) = (room.key.as_ref().map(ToString::to_string), serde_json::to_string(&room.floor)?);
    let state = (
        rooms::key.eq(&key),
        rooms::title.eq(&room.title),
        rooms::floor.eq(&floor),
        rooms::busy.eq(room.floor.cues().next().is_some()),
    );
    let row = (rooms::conversation_id.eq(room.conversation.id), rooms::workspace_id.eq(room.conversation.workspace), state);
    q!(c, insert_into(rooms::table).values(row).on_conflict(rooms::conversation_id).do_update().set(state).execute(c))?;
    super::conversation::save(c, &room.conversation)
}

pub fn id_of(c: &mut Conn, workspace: WorkspaceId, key: &RoomKey) -> Result<Option<ConversationId>> {
    let query = rooms::table.filter(rooms::workspace_id.eq(workspace)).filter(rooms::key.eq(key.to_string()));
    Ok(q!(c, query.select(rooms::conversation_id).get_result(c)).optional()?)
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, id: ConversationId) -> Result<Option<Room>> {
    super::conversation::find(c, workspace, id)?.map_or(Ok(None), |conversation| of(c, conversation))
}

pub fn lock(c: &mut Conn, workspace: WorkspaceId, id: ConversationId) -> Result<Option<Room>> {
    super::conversation::lock(c, workspace, id)?.map_or(Ok(None), |conversation| of(c, conversation))
}

fn of(c: &mut Conn, conversation: Conversation) -> Result<Option<Room>> {
    let query = rooms::table.find(conversation.id).select((rooms::key, rooms::title, rooms::floor));
    let Some((key, title, floor)) = q!(c, query.get_result::<(Option<String>, String, String)>(c)).optional()? else {
        return Ok(None);
    };
    Ok(Some(Room { conversation, key: serde_json::from_value(key.into())?, title, floor: serde_json::from_str(&floor)? }))
}

/// The floors on which an agent works or waits.
pub fn busy(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<Floor>> {
    const MOST: i64 = 200;
    let query = rooms::table.filter(rooms::workspace_id.eq(workspace)).filter(rooms::busy).limit(MOST);
    q!(c, query.select(rooms::floor).load::<String>(c))?.iter().map(|floor| Ok(serde_json::from_str(floor)?)).collect()
}

/// Each with its title, newest first.
pub fn closed(c: &mut Conn, workspace: WorkspaceId, most: usize) -> Result<Vec<(ConversationId, String)>> {
    let query =
        rooms::table.filter(rooms::workspace_id.eq(workspace)).filter(rooms::key.is_null()).order(rooms::conversation_id.desc());
    Ok(q!(c, query.limit(big(most)).select((rooms::conversation_id, rooms::title)).load(c))?)
}

pub fn add(c: &mut Conn, room: &Conversation, post: &Post) -> Result<()> {
    super::message::insert(c, room, &post.message, None)?;
    let place = (posts::conversation_id.eq(room.id), posts::seq.eq(post.message.seq), posts::workspace_id.eq(room.workspace));
    let thread = (posts::thread.eq(post.thread.unwrap_or(0)), posts::replies.eq(0));
    let more = (posts::slack.eq(post.slack.as_ref().map(written)), posts::extras.eq(serde_json::to_string(&post.extras)?));
    q!(c, insert_into(posts::table).values((place, thread, more)).execute(c))?;
    if let Some(first) = post.thread {
        q!(c, update(posts::table.find((room.id, first))).set(posts::replies.eq(posts::replies + 1)).execute(c))?;
    }
    Ok(())
}

pub fn set_extras(c: &mut Conn, room: ConversationId, seq: i64, extras: &Extras) -> Result<()> {
    q!(c, update(posts::table.find((room, seq))).set(posts::extras.eq(serde_json::to_string(extras)?)).execute(c))?;
    Ok(())
}

pub fn set_slack(c: &mut Conn, room: ConversationId, seq: i64, place: &SlackPlace) -> Result<()> {
    q!(c, update(posts::table.find((room, seq)).filter(posts::slack.is_null())).set(posts::slack.eq(written(place))).execute(c))?;
    Ok(())
}

/// The room, `seq` and thread of the post that stands there.
pub fn in_slack(c: &mut Conn, workspace: WorkspaceId, place: &SlackPlace) -> Result<Option<(ConversationId, i64, i64)>> {
    let query = posts::table.filter(posts::workspace_id.eq(workspace)).filter(posts::slack.eq(written(place)));
    Ok(q!(c, query.select((posts::conversation_id, posts::seq, posts::thread)).get_result(c)).optional()?)
}

pub fn post(c: &mut Conn, room: ConversationId, seq: i64) -> Result<Option<Post>> {
    Ok(page(c, room, None, Some(seq.saturating_add(1)), 1)?.pop().filter(|post| post.message.seq == seq))
}

/// Newest first: of one thread, of none with `Some(0)`, or all.
pub fn page(c: &mut Conn, room: ConversationId, thread: Option<i64>, before: Option<i64>, most: usize) -> Result<Vec<Post>> {
    let same = messages::conversation_id.eq(posts::conversation_id).and(messages::seq.eq(posts::seq));
    let query = posts::table.inner_join(messages::table.on(same)).filter(posts::conversation_id.eq(room));
    let query = query.filter(posts::seq.lt(before.unwrap_or(i64::MAX))).order(posts::seq.desc()).limit(big(most));
    let query = query.select((MESSAGE, posts::thread, posts::replies, posts::slack, posts::extras));
    let rows: Vec<(Message, i64, i64, Option<String>, String)> = match thread {
        Some(thread) => q!(c, query.filter(posts::thread.eq(thread)).load(c))?,
        None => q!(c, query.load(c))?,
    };
    let post = |(message, thread, replies, slack, extras): (_, i64, _, Option<String>, String)| {
        Ok(Post {
            message,
            thread: (thread > 0).then_some(thread),
            replies,
            slack: slack.and_then(read),
            extras: serde_json::from_str(&extras)?,
        })
    };
    rows.into_iter().map(post).collect()
}

/// The last ones, oldest first. A thread has its first message too.
pub fn recent(c: &mut Conn, room: ConversationId, thread: Option<i64>, before: Option<i64>, most: usize) -> Result<Vec<Post>> {
    let mut posts = page(c, room, Some(thread.unwrap_or(0)), before, most)?;
    posts.extend(thread.map(|first| post(c, room, first)).transpose()?.flatten());
    posts.reverse();
    Ok(posts)
}

fn written(SlackPlace { channel, ts }: &SlackPlace) -> String {
    format!("{channel} {ts}")
}

fn read(column: String) -> Option<SlackPlace> {
    column.split_once(' ').map(|(channel, ts)| SlackPlace { channel: channel.to_owned(), ts: ts.to_owned() })
}
