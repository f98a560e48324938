//! The inbox's queues, and what staff attach to a conversation.

use std::cmp::Reverse;

use diesel::prelude::*;
use diesel::sql_types::{BigInt, Binary, Text};
use diesel::{delete, insert_into, sql_query};

use super::schema::conversations::dsl::*;
use super::schema::{labels, typists};
use super::{Conn, Result, big};
use crate::domain::care::Queue;
use crate::domain::clock::Timestamp;
use crate::domain::conversation::{Conversation, IDLE_WHILE_AUTOMATED};
use crate::domain::id::{ChannelId, ConversationId, PersonId, WorkspaceId};

const FEW: usize = 1_000;
const OPEN: [Queue; 3] = [Queue::NeedsPerson, Queue::WithPerson, Queue::Automated];

#[derive(Clone, Default)]
pub struct Filter {
    pub channel: Option<ChannelId>,
    pub label: Option<String>,
}

#[derive(QueryableByName)]
struct Count {
    #[diesel(sql_type = BigInt)]
    total: i64,
}

#[derive(QueryableByName)]
struct Label {
    #[diesel(sql_type = Text)]
    name: String,
}

/// In the order of their ranks, from below `after`.
pub fn page(
    c: &mut Conn,
    workspace: WorkspaceId,
    (wanted, filter): (Queue, &Filter),
    after: Option<(i64, ConversationId)>,
    most: usize,
) -> Result<Vec<Conversation>> {
    let (last_rank, last_id) = after.unwrap_or((i64::MAX, ConversationId::LAST));
    // A walk down the queue would go far to find those of a rare label.
    let few = filter.label.as_ref().map(|label| labelled(c, workspace, label, FEW + 1)).transpose()?;
    if let Some(few) = few.filter(|all| all.len() <= FEW) {
        let mut found: Vec<Conversation> = q!(c, conversations.filter(id.eq_any(&few)).load(c))?;
        let fits =
            |it: &Conversation| it.stored_queue == wanted && filter.channel.is_none_or(|channel| it.channel == Some(channel));
        found.retain(|it| fits(it) && (it.stored_rank, it.id) < (last_rank, last_id));
        found.sort_by_key(|it| Reverse((it.stored_rank, it.id)));
        found.truncate(most);
        return Ok(found);
    }
    let query = conversations.filter(workspace_id.eq(workspace)).filter(queue.eq(wanted)).filter(rank.le(last_rank));
    let query = query.filter(rank.lt(last_rank).or(id.lt(last_id))).order((rank.desc(), id.desc())).limit(big(most));
    Ok(q!(c, {
        let mut query = query.into_boxed();
        if let Some(channel) = filter.channel {
            query = query.filter(channel_id.eq(channel));
        }
        if let Some(label) = &filter.label {
            let named = labels::table.filter(labels::workspace_id.eq(workspace)).filter(labels::label.eq(label));
            query = query.filter(id.eq_any(named.select(labels::conversation_id)));
        }
        query.load(c)
    })?)
}

/// Those that are neither resolved nor snoozed, in no order.
pub fn assigned(c: &mut Conn, workspace: WorkspaceId, person: PersonId) -> Result<Vec<Conversation>> {
    let theirs: Vec<Conversation> = q!(c, conversations.filter(assignee.eq(person)).filter(queue.eq_any(OPEN)).load(c))?;
    Ok(theirs.into_iter().filter(|it| it.workspace == workspace).collect())
}

/// It stops counting at `most`.
pub fn count(c: &mut Conn, workspace: WorkspaceId, wanted: Queue, most: usize) -> Result<usize> {
    // In the index's order, or PostgreSQL may read the table until it has met enough.
    let sql = "SELECT count(*) AS total FROM \
        (SELECT 1 FROM conversations WHERE workspace_id = $1 AND queue = $2 ORDER BY rank LIMIT $3) AS first";
    let query = sql_query(sql).bind::<Binary, _>(workspace).bind::<Text, _>(wanted).bind::<BigInt, _>(big(most));
    Ok(q!(c, query.get_result::<Count>(c))?.total.try_into().unwrap_or(most))
}

pub fn waking(c: &mut Conn, now: Timestamp, most: usize) -> Result<Vec<(WorkspaceId, ConversationId)>> {
    Ok(q!(c, conversations.filter(wake_at.le(now)).order(wake_at).limit(big(most)).select((workspace_id, id)).load(c))?)
}

/// Locks some of those whose idle time is over and that are still filed as open.
pub fn lock_idle(c: &mut Conn, workspace: WorkspaceId, now: Timestamp, most: usize) -> Result<Vec<Conversation>> {
    lock_oldest(c, workspace, [Queue::Automated, Queue::WithPerson], now.minus(IDLE_WHILE_AUTOMATED), Some(now), most)
}

/// Locks some of those that ended before `time`, tests too.
pub fn lock_ended(c: &mut Conn, workspace: WorkspaceId, time: Timestamp, most: usize) -> Result<Vec<Conversation>> {
    lock_oldest(c, workspace, [Queue::Resolved, Queue::Test], time, None, most)
}

/// One queue at a time and in its index's order, or PostgreSQL reads the whole table.
fn lock_oldest(
    c: &mut Conn,
    workspace: WorkspaceId,
    queues: [Queue; 2],
    ranked_by: Timestamp,
    ended_by: Option<Timestamp>,
    most: usize,
) -> Result<Vec<Conversation>> {
    let mut found = Vec::new();
    for wanted in queues {
        let query = conversations.filter(workspace_id.eq(workspace)).filter(queue.eq(wanted)).filter(rank.le(ranked_by.millis()));
        let query = query.order(rank).limit(big(most - found.len()));
        found.extend(match ended_by {
            Some(time) => q!(c, query.filter(ends_at.le(time)), claimed.load::<Conversation>(c))?,
            None => q!(c, query, claimed.load::<Conversation>(c))?,
        });
    }
    Ok(found)
}

/// Newest first.
pub fn labelled(c: &mut Conn, workspace: WorkspaceId, label: &str, most: usize) -> Result<Vec<ConversationId>> {
    let named = labels::table.filter(labels::workspace_id.eq(workspace)).filter(labels::label.eq(label));
    Ok(q!(c, named.order(labels::conversation_id.desc()).limit(big(most)).select(labels::conversation_id).load(c))?)
}

pub fn labels_of(c: &mut Conn, all: &[ConversationId]) -> Result<Vec<(ConversationId, String)>> {
    let query = labels::table.filter(labels::conversation_id.eq_any(all)).order(labels::label);
    Ok(q!(c, query.select((labels::conversation_id, labels::label)).load(c))?)
}

/// It steps from name to name, so its time does not grow with their use.
pub fn label_names(c: &mut Conn, workspace: WorkspaceId, most: usize) -> Result<Vec<String>> {
    let sql = "WITH RECURSIVE names (name) AS (SELECT min(label) FROM labels WHERE workspace_id = $1 UNION ALL \
        SELECT (SELECT min(label) FROM labels WHERE workspace_id = $1 AND label > name) FROM names WHERE name IS NOT NULL) \
        SELECT name FROM names WHERE name IS NOT NULL LIMIT $2";
    let query = sql_query(sql).bind::<Binary, _>(workspace).bind::<BigInt, _>(big(most));
    Ok(q!(c, query.load::<Label>(c))?.into_iter().map(|it| it.name).collect())
}

pub fn set_labels(c: &mut Conn, conversation: &Conversation, names: &[String]) -> Result<()> {
    let place = (labels::conversation_id.eq(conversation.id), labels::workspace_id.eq(conversation.workspace));
    q!(c, delete(labels::table.filter(place.0)).execute(c))?;
    for name in names {
        q!(c, insert_into(labels::table).values((place, labels::label.eq(name))).on_conflict_do_nothing().execute(c))?;
    }
    Ok(())
}

pub fn set_typing(c: &mut Conn, conversation: ConversationId, person: PersonId, until: Timestamp) -> Result<()> {
    let (end, key) = (typists::ends_at.eq(until), typists::table.primary_key());
    let row = (typists::conversation_id.eq(conversation), typists::person_id.eq(person), end);
    q!(c, insert_into(typists::table).values(row).on_conflict(key).do_update().set(end).execute(c))?;
    Ok(())
}

pub fn typists(c: &mut Conn, conversation: ConversationId, now: Timestamp) -> Result<Vec<PersonId>> {
    let query = typists::table.filter(typists::conversation_id.eq(conversation)).filter(typists::ends_at.gt(now));
    Ok(q!(c, query.select(typists::person_id).load(c))?)
}
