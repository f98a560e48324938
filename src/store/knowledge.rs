//! Passages, their vectors, and the replies that rest on them.

use diesel::insert_into;
use diesel::prelude::*;

use super::schema::{citations, passages, retired_sources as retired, sources, vectors};
use super::{Conn, Result, big, from_json};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, PassageId, SourceId, WorkspaceId};
use crate::domain::knowledge::{Passage, Source};

/// Rows in one statement.
pub const BATCH: usize = 500;

/// Storing them again changes nothing.
pub fn store(c: &mut Conn, workspace: WorkspaceId, source: SourceId, content: &[Passage]) -> Result<()> {
    add_bodies(c, workspace, &bodies(content)?)?;
    add_places(c, workspace, source, 0, &Vec::from_iter(content.iter().map(Passage::id)))
}

/// In the index's order. Ids are hashes, so in any other each would touch a page of its own.
pub fn bodies(content: &[Passage]) -> Result<Vec<(PassageId, String)>> {
    let mut all = content.iter().map(|it| Ok((it.id(), serde_json::to_string(it)?))).collect::<Result<Vec<_>>>()?;
    all.sort_unstable_by_key(|(id, _)| *id);
    Ok(all)
}

pub fn add_bodies(c: &mut Conn, workspace: WorkspaceId, all: &[(PassageId, String)]) -> Result<()> {
    use super::schema::passages::dsl::*;
    for batch in all.chunks(BATCH) {
        let rows = Vec::from_iter(batch.iter().map(|(key, json)| (workspace_id.eq(workspace), id.eq(key), body.eq(json))));
        q!(c, insert_into(passages).values(rows).on_conflict_do_nothing().execute(c))?;
    }
    Ok(())
}

/// Makes stored passages those of a source, from the position `first` on.
pub fn add_places(c: &mut Conn, workspace: WorkspaceId, source: SourceId, first: usize, all: &[PassageId]) -> Result<()> {
    use super::schema::sources::dsl::*;
    let row = |(key, at)| (workspace_id.eq(workspace), id.eq(source), position.eq(big(at)), passage_id.eq(key));
    for (batch, start) in all.chunks(BATCH).zip((first..).step_by(BATCH)) {
        let rows = Vec::from_iter(batch.iter().copied().zip(start..).map(row));
        q!(c, insert_into(sources).values(rows).on_conflict_do_nothing().execute(c))?;
    }
    Ok(())
}

/// From the position `first` on.
pub fn passages(c: &mut Conn, workspace: WorkspaceId, source: SourceId, first: usize, most: usize) -> Result<Vec<Passage>> {
    let same = passages::workspace_id.eq(sources::workspace_id).and(passages::id.eq(sources::passage_id));
    let query = sources::table.inner_join(passages::table.on(same)).filter(sources::workspace_id.eq(workspace));
    let query = query.filter(sources::id.eq(source)).filter(sources::position.ge(big(first))).order(sources::position);
    from_json(q!(c, query.limit(big(most)).select(passages::body).load(c))?)
}

pub fn passage(c: &mut Conn, workspace: WorkspaceId, id: PassageId) -> Result<Option<Passage>> {
    Ok(from_json(q!(c, passages::table.find((workspace, id)).select(passages::body).load(c))?)?.pop())
}

pub fn vectors(c: &mut Conn, workspace: WorkspaceId, model: &str, of: &[PassageId]) -> Result<Vec<(PassageId, Vec<u8>)>> {
    let mut found = Vec::new();
    for batch in of.chunks(BATCH) {
        let query = vectors::table.filter(vectors::workspace_id.eq(workspace)).filter(vectors::model.eq(model));
        found.extend(q!(
            c,
            query.filter(vectors::passage_id.eq_any(batch)).select((vectors::passage_id, vectors::vector)).load(c)
        )?);
    }
    Ok(found)
}

pub fn add_vectors(c: &mut Conn, workspace: WorkspaceId, model: &str, all: Vec<(PassageId, Vec<u8>)>) -> Result<()> {
    let row = |(id, vector): (PassageId, Vec<u8>)| {
        (vectors::workspace_id.eq(workspace), vectors::model.eq(model), vectors::passage_id.eq(id), vectors::vector.eq(vector))
    };
    let rows: Vec<_> = all.into_iter().map(row).collect();
    q!(c, insert_into(vectors::table).values(&rows).on_conflict_do_nothing().execute(c))?;
    Ok(())
}

pub fn cite(c: &mut Conn, conversation: &Conversation, reply: i64, passage: PassageId) -> Result<()> {
    use super::schema::citations::dsl::*;
    let row =
        (conversation_id.eq(conversation.id), seq.eq(reply), passage_id.eq(passage), workspace_id.eq(conversation.workspace));
    q!(c, insert_into(citations).values(row).on_conflict_do_nothing().execute(c))?;
    Ok(())
}

/// Newest first.
pub fn replies_citing(
    c: &mut Conn,
    workspace: WorkspaceId,
    passage: PassageId,
    most: usize,
) -> Result<Vec<(ConversationId, i64)>> {
    let query = citations::table.filter(citations::workspace_id.eq(workspace)).filter(citations::passage_id.eq(passage));
    let query = query.order((citations::conversation_id.desc(), citations::seq.desc())).limit(big(most));
    Ok(q!(c, query.select((citations::conversation_id, citations::seq)).load(c))?)
}

pub fn retire(c: &mut Conn, workspace: WorkspaceId, agent: &str, source: &Source) -> Result<()> {
    let json = serde_json::to_string(source)?;
    let (body, key) = (retired::body.eq(&json), retired::table.primary_key());
    let row = (retired::workspace_id.eq(workspace), retired::agent.eq(agent), retired::id.eq(source.shelf.id), body);
    q!(c, insert_into(retired::table).values(row).on_conflict(key).do_update().set(body).execute(c))?;
    Ok(())
}

pub fn retired(c: &mut Conn, workspace: WorkspaceId, agent: &str, id: SourceId) -> Result<Option<Source>> {
    Ok(from_json(q!(c, retired::table.find((workspace, agent, id)).select(retired::body).load(c))?)?.pop())
}
