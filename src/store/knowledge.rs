use diesel::insert_into;
use diesel::prelude::*;

use super::schema::{passages, sources};
use super::{Conn, Result};
use crate::domain::id::{SourceId, WorkspaceId};
use crate::domain::knowledge::Passage;
use crate::domain::vault::digest;

/// The source that holds exactly these passages, stored now if it is new.
pub fn store(c: &mut Conn, workspace: WorkspaceId, content: &[Passage]) -> Result<SourceId> {
    let digest = digest(serde_json::to_vec(content)?);
    let same = sources::table.filter(sources::workspace_id.eq(workspace)).filter(sources::digest.eq(&digest));
    if let Some(id) = q!(c, same.select(sources::id).get_result(c)).optional()? {
        return Ok(id);
    }
    let id = SourceId::generate();
    let row = (sources::id.eq(id), sources::workspace_id.eq(workspace), sources::digest.eq(&digest));
    q!(c, insert_into(sources::table).values(row).execute(c))?;
    for (position, passage) in (0..).zip(content) {
        let place = (passages::source_id.eq(id), passages::position.eq(position), passages::workspace_id.eq(workspace));
        let words = (passages::titles.eq(serde_json::to_string(&passage.titles)?), passages::text.eq(&passage.text));
        q!(c, insert_into(passages::table).values((place, words)).execute(c))?;
    }
    Ok(id)
}

pub fn passages(c: &mut Conn, workspace: WorkspaceId, source: SourceId) -> Result<Vec<Passage>> {
    let query = passages::table.filter(passages::source_id.eq(source)).filter(passages::workspace_id.eq(workspace));
    let rows: Vec<(String, String)> = q!(c, query.order(passages::position).select((passages::titles, passages::text)).load(c))?;
    rows.into_iter().map(|(titles, text)| Ok(Passage { titles: serde_json::from_str(&titles)?, text })).collect()
}
