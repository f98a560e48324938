use diesel::prelude::*;
use diesel::{delete, insert_into, update};

use super::schema::imports::dsl::*;
use super::{Conn, Result, from_json};
use crate::domain::id::{ImportId, WorkspaceId};
use crate::domain::knowledge::Import;

pub fn insert(c: &mut Conn, workspace: WorkspaceId, import: &Import) -> Result<()> {
    let place = (id.eq(import.id), workspace_id.eq(workspace), agent.eq(&import.agent), name.eq(&import.name));
    q!(c, insert_into(imports).values((place, body.eq(serde_json::to_string(import)?))).execute(c))?;
    Ok(())
}

pub fn save(c: &mut Conn, import: &Import) -> Result<()> {
    q!(c, update(imports.find(import.id)).set(body.eq(serde_json::to_string(import)?)).execute(c))?;
    Ok(())
}

pub fn lock(c: &mut Conn, key: ImportId) -> Result<Option<Import>> {
    Ok(from_json(q!(c, imports.find(key).select(body), locked.load(c))?)?.pop())
}

pub fn all(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<Import>> {
    from_json(q!(c, imports.filter(workspace_id.eq(workspace)).order(id).select(body).load(c))?)
}

pub fn remove(c: &mut Conn, key: ImportId) -> Result<()> {
    q!(c, delete(imports.find(key)).execute(c))?;
    Ok(())
}
