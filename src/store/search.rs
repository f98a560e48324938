//! The index of messages' words: FTS5 on SQLite and `tsvector` on PostgreSQL. Each has queries of its own.
//!
//! Words come from [`crate::domain::text::search_words`], so both find the same, and none holds a quote.

use diesel::prelude::*;
use diesel::sql_types::{Array, BigInt, Binary, Nullable, Text};
use diesel::{delete, insert_into, sql_query};

use super::schema::unindexed;
use super::{Conn, Result, big};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ChannelId, ConversationId, WorkspaceId};

#[derive(Clone, Copy, QueryableByName)]
pub struct Hit {
    #[diesel(sql_type = Binary)]
    pub conversation_id: ConversationId,
    #[diesel(sql_type = BigInt)]
    pub seq: i64,
}

pub fn enqueue(c: &mut Conn, conversation: ConversationId, seq: i64, is_changed: bool) -> Result<()> {
    let (changed, key) = (unindexed::is_changed.eq(is_changed), unindexed::table.primary_key());
    let row = (unindexed::conversation_id.eq(conversation), unindexed::seq.eq(seq), changed);
    if is_changed {
        q!(c, insert_into(unindexed::table).values(row).on_conflict(key).do_update().set(changed).execute(c))?;
    } else {
        q!(c, insert_into(unindexed::table).values(row).on_conflict_do_nothing(), prepared)?;
    }
    Ok(())
}

pub fn has_backlog(c: &mut Conn) -> Result<bool> {
    Ok(q!(c, unindexed::table.select(unindexed::seq).first::<i64>(c)).optional()?.is_some())
}

/// Messages to be indexed. What the index had of them is taken out.
pub fn take_backlog(c: &mut Conn, most: usize) -> Result<Vec<Hit>> {
    let rows: Vec<(ConversationId, i64, bool)> = q!(c, unindexed::table.limit(big(most)), claimed.load(c))?;
    let take = |(conversation_id, seq, is_changed)| {
        q!(c, delete(unindexed::table.find((conversation_id, seq))).execute(c))?;
        if is_changed {
            remove(c, conversation_id, seq..=seq)?;
        }
        Ok(Hit { conversation_id, seq })
    };
    rows.into_iter().map(take).collect()
}

pub fn add(c: &mut Conn, Conversation { id, workspace, channel, .. }: &Conversation, seq: i64, words: &str) -> Result<()> {
    let channel = channel.as_ref().map(word).unwrap_or_default();
    match c {
        Conn::Sqlite(c) => {
            let row = (fts::words.eq(words), fts::scope.eq(format!("{} {} {channel}", word(workspace), word(id))));
            insert_into(fts::table).values((row, fts::conversation_id.eq(id), fts::seq.eq(seq))).execute(c)
        }
        Conn::Pg(c) => {
            let sql = "INSERT INTO search (workspace_id, conversation_id, seq, words) VALUES ($1, $2, $3, array_to_tsvector(string_to_array($4, ' ')))";
            let words = format!("{words} @{channel}");
            sql_query(sql)
                .bind::<Binary, _>(workspace)
                .bind::<Binary, _>(id)
                .bind::<BigInt, _>(seq)
                .bind::<Text, _>(words.trim())
                .execute(c)
        }
    }?;
    Ok(())
}

pub(super) fn remove(c: &mut Conn, conversation: ConversationId, seqs: std::ops::RangeInclusive<i64>) -> Result<()> {
    let (first, last) = seqs.into_inner();
    match c {
        Conn::Sqlite(c) => {
            let query = sql_query("DELETE FROM search WHERE search MATCH ? AND seq BETWEEN ? AND ?");
            query
                .bind::<Text, _>(format!("scope:{}", word(&conversation)))
                .bind::<BigInt, _>(first)
                .bind::<BigInt, _>(last)
                .execute(c)
        }
        Conn::Pg(c) => {
            let query = sql_query("DELETE FROM search WHERE conversation_id = $1 AND seq BETWEEN $2 AND $3");
            query.bind::<Binary, _>(conversation).bind::<BigInt, _>(first).bind::<BigInt, _>(last).execute(c)
        }
    }?;
    Ok(())
}

/// Takes a few of an erased conversation's messages out of SQLite's index, which needs milliseconds for each. Returns whether more may be left.
pub fn scrub_some(c: &mut Conn, conversation: ConversationId) -> Result<bool> {
    const AT_ONCE: usize = 4;
    let Conn::Sqlite(c) = c else { return Ok(false) };
    let query = sql_query("DELETE FROM search WHERE rowid IN (SELECT rowid FROM search WHERE search MATCH ? LIMIT ?)");
    Ok(query.bind::<Text, _>(format!("scope:{}", word(&conversation))).bind::<BigInt, _>(big(AT_ONCE)).execute(c)? == AT_ONCE)
}

/// The newest messages that have all of the words: on one channel or any, and in some conversations or all.
pub fn find(
    c: &mut Conn,
    workspace: WorkspaceId,
    words: &str,
    channel: Option<ChannelId>,
    among: Option<&[ConversationId]>,
    most: usize,
) -> Result<Vec<Hit>> {
    Ok(match c {
        _ if words.is_empty() || among.is_some_and(<[_]>::is_empty) => Vec::new(),
        Conn::Sqlite(c) => {
            let among = among.map(|all| Vec::from_iter(all.iter().map(word)).join(" OR "));
            let scopes = [Some(word(&workspace)), channel.as_ref().map(word), among].into_iter().flatten();
            let terms = scopes.fold(format!("words:(\"{}\")", words.replace(' ', "\" \"")), |terms, scope| {
                format!("{terms} AND scope:({scope})")
            });
            let query = sql_query("SELECT conversation_id, seq FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?");
            query.bind::<Text, _>(terms).bind::<BigInt, _>(big(most)).load(c)?
        }
        Conn::Pg(c) => {
            let sql = "SELECT conversation_id, seq FROM search WHERE workspace_id = $1 AND words @@ $2::text::tsquery \
                AND ($3 IS NULL OR conversation_id = ANY($3)) ORDER BY rowid DESC LIMIT $4";
            let words = channel.map_or(words.to_owned(), |channel| format!("{words} @{}", word(&channel)));
            let query = sql_query(sql).bind::<Binary, _>(workspace).bind::<Text, _>(format!("'{}'", words.replace(' ', "' & '")));
            query.bind::<Nullable<Array<Binary>>, _>(among).bind::<BigInt, _>(big(most)).load(c)?
        }
    })
}

fn word(id: &impl ToString) -> String {
    id.to_string().replace('_', "")
}

diesel::table! {
    /// Known to diesel so that the insert stays prepared.
    #[sql_name = "search"]
    fts (conversation_id, seq) {
        words -> Text,
        scope -> Text,
        conversation_id -> Binary,
        seq -> BigInt,
    }
}
