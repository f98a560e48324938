use std::sync::Arc;

use super::{Actor, Error, Result, check_text, missing};
use crate::domain::person;
use crate::domain::role::Role;
use crate::domain::text::storable;
use crate::gateway::{Gateway, Tx};
use crate::store;
use crate::store::saved_reply::SavedReply;

const MOST: usize = 2_000;

pub async fn list(gateway: &Gateway, actor: &Actor) -> Result<Vec<SavedReply>> {
    let workspace = actor.acting_as(Role::Agent)?;
    Ok(gateway.store.read(move |c| store::saved_reply::all(c, workspace)).await?)
}

/// It replaces one with the same title.
pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, reply: SavedReply) -> Result<()> {
    save_all(gateway, actor, vec![checked(gateway, reply)?]).await
}

pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, title: String) -> Result<()> {
    let (workspace, title) = (actor.acting_as(Role::Agent)?, storable(title));
    let remove = move |tx: &mut Tx<'_>| {
        store::saved_reply::remove(tx.c, workspace, &title)?.then_some(()).ok_or_else(|| missing("saved reply", &title))
    };
    gateway.change(remove).await
}

pub(super) fn checked(gateway: &Gateway, SavedReply { title, text }: SavedReply) -> Result<SavedReply> {
    check_text(gateway, &text)?;
    Ok(SavedReply { title: person::name("title", &title)?, text: storable(text.replace("\r\n", "\n")) })
}

pub(super) async fn save_all(gateway: &Arc<Gateway>, actor: &Actor, all: Vec<SavedReply>) -> Result<()> {
    let workspace = actor.acting_as(Role::Agent)?;
    let save = move |tx: &mut Tx<'_>| {
        all.iter().take(MOST + 1).try_for_each(|reply| store::saved_reply::save(tx.c, workspace, reply))?;
        let fits = store::saved_reply::all(tx.c, workspace)?.len() <= MOST;
        fits.then_some(()).ok_or_else(|| Error::Invalid(format!("a workspace keeps {MOST} saved replies at most")))
    };
    gateway.change(save).await
}
