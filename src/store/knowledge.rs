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

/// Stores a source's passages from the position `first` on. Storing them again changes nothing.
pub fn store(c: &mut Conn, workspace: WorkspaceId, source: SourceId, first: usize, content: &[Passage]) -> Result<()> {
    for (batch, start) in content.chunks(BATCH).zip((first..).step_by(BATCH)) {
        let (mut bodies, mut places) = (Vec::new(), Vec::new());
        for (passage, position) in batch.iter().zip(start..) {
            let (id, body) = (passage.id(), serde_json::to_string(passage)?);
            bodies.push((passages::workspace_id.eq(workspace), passages::id.eq(id), passages::body.eq(body)));
            let place = (sources::position.eq(big(position)), sources::passage_id.eq(id));
            places.push((sources::workspace_id.eq(workspace), sources::id.eq(source), place.0, place.1));
        }
        q!(c, insert_into(passages::table).values(&bodies).on_conflict_do_nothing().execute(c))?;
        q!(c, insert_into(sources::table).values(&places).on_conflict_do_nothing().execute(c))?;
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
