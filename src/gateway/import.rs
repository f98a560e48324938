//! Reads a file or a site into an agent's knowledge, in the background. Until that has worked, the earlier version stays.

use std::sync::Arc;
use std::time::Duration;

use super::jobs::{self, Finish};
use super::{Gateway, Tx, setup};
use crate::domain::id::{ImportId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::knowledge::{Import, ImportState, Origin, Passage, Source};
use crate::domain::setup::Setup;
use crate::domain::text::{clip, storable};
use crate::knowledge::crawl::Crawl;
use crate::knowledge::read::Document;
use crate::store::{self, Conn, Error, Result};

/// On SQLite every other write waits meanwhile.
const PASSAGES_AT_ONCE: usize = 1_000;
const REMARK_BYTES: usize = 600;
const CALLED_OFF: &str = "it was called off";

/// It takes the place of any other with its name.
pub fn begin(tx: &mut Tx<'_>, workspace: WorkspaceId, import: &Import) -> Result<()> {
    cancel(tx, workspace, |other| other.agent == import.agent && other.name == import.name)?;
    store::import::insert(tx.c, workspace, import)?;
    jobs::enqueue(tx, workspace, &Task::Import(import.id))
}

/// Returns whether there were any.
pub fn cancel(tx: &mut Tx<'_>, workspace: WorkspaceId, is_meant: impl Fn(&Import) -> bool) -> Result<bool> {
    let meant: Vec<_> = store::import::all(tx.c, workspace)?.into_iter().filter(is_meant).collect();
    for import in &meant {
        store::import::remove(tx.c, import.id)?;
        erase_file(tx, workspace, import)?;
    }
    Ok(!meant.is_empty())
}

pub(super) async fn run(gateway: &Arc<Gateway>, workspace: WorkspaceId, id: ImportId) -> Result<Finish> {
    let Some(import) = report(gateway, id, String::new()).await? else { return Ok(Finish::Done) };
    let read = match read(gateway, workspace, &import).await? {
        Ok(Document { passages, remark, .. }) => {
            store_passages(gateway, workspace, &import, passages).await?.map(|source| (source, remark))
        }
        Err(why) => Err(why),
    };
    gateway.change(move |tx| conclude(tx, workspace, id, read)).await?;
    gateway.refresh().await.map(|()| Finish::Done)
}

async fn read(gateway: &Gateway, workspace: WorkspaceId, import: &Import) -> Result<Result<Document, String>> {
    let site = match &import.origin {
        Origin::Site(site) => site,
        Origin::File(key) => {
            let Some(bytes) = gateway.files.get(workspace, key).await? else {
                return Ok(Err("the file is gone; send it again".to_owned()));
            };
            return Ok(gateway.reader.read(import.name.clone(), bytes, None).await);
        }
    };
    let mut crawl = match Crawl::start(&site.url, &gateway.net, &gateway.clock, &gateway.reader).await {
        Ok(crawl) => crawl,
        Err(why) => return Ok(Err(why)),
    };
    while report(gateway, import.id, crawl.progress()).await?.is_some() {
        match crawl.step().await {
            Ok(true) => {}
            Ok(false) => return Ok(crawl.finish()),
            Err(why) => return Ok(Err(why)),
        }
    }
    Ok(Err(CALLED_OFF.to_owned()))
}

async fn store_passages(
    gateway: &Gateway,
    workspace: WorkspaceId,
    import: &Import,
    passages: Vec<Passage>,
) -> Result<Result<Source, String>> {
    let (name, all) = (import.name.clone(), passages.len());
    let prepare = move || {
        (Source::new(name, &passages), store::knowledge::bodies(&passages), Vec::from_iter(passages.iter().map(Passage::id)))
    };
    let (source, bodies, ids) =
        tokio::task::spawn_blocking(prepare).await.map_err(|error| Error::Unavailable(error.to_string()))?;
    for (batch, first) in bodies?.chunks(PASSAGES_AT_ONCE).map(<[_]>::to_vec).zip((0..).step_by(PASSAGES_AT_ONCE)) {
        if report(gateway, import.id, format!("{first} of {all} passages")).await?.is_none() {
            return Ok(Err(CALLED_OFF.to_owned()));
        }
        gateway.store.write(move |c| store::knowledge::add_bodies(c, workspace, &batch)).await?;
    }
    let id = source.shelf.id;
    for (batch, first) in ids.chunks(PASSAGES_AT_ONCE).map(<[_]>::to_vec).zip((0..).step_by(PASSAGES_AT_ONCE)) {
        gateway.store.write(move |c| store::knowledge::add_places(c, workspace, id, first, &batch)).await?;
    }
    Ok(Ok(source))
}

/// None for one that was called off, and for a file that is read already.
async fn report(gateway: &Gateway, id: ImportId, progress: String) -> Result<Option<Import>> {
    let report = move |c: &mut Conn| {
        let found = store::import::lock(c, id)?.filter(|it| it.is_under_way() || matches!(it.origin, Origin::Site(_)));
        let Some(import) = found.map(|it| Import { state: ImportState::Reading, remark: progress, ..it }) else {
            return Ok(None);
        };
        store::import::save(c, &import).map(|()| Some(import))
    };
    gateway.store.write(report).await
}

fn conclude(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ImportId, read: Result<(Source, String), String>) -> Result<()> {
    let conclude = |tx: &mut Tx<'_>, setup: &mut Setup| {
        let Some(mut import) = store::import::lock(tx.c, id)?.filter(Import::is_under_way) else { return Ok(()) };
        let Some(agent) = setup.agents.get_mut(&import.agent) else { return store::import::remove(tx.c, id) };
        let earlier = agent.knowledge.iter().find(|source| source.shelf.name == import.name).map_or(0, |source| source.passages);
        let (state, remark) = match read {
            Ok((Source { passages, .. }, _)) if import.is_refresh && passages * 2 < earlier => (
                ImportState::Failed,
                format!(
                    "only {passages} of its {earlier} passages are left, as if behind a sign-in; if that is right, read it again by hand"
                ),
            ),
            Ok((mut source, remark)) => {
                (source.shelf.internal, source.is_applied) = (import.internal, import.is_applied);
                source.put_among(&mut agent.knowledge);
                (ImportState::Ready, remark)
            }
            Err(why) => (ImportState::Failed, why),
        };
        (import.state, import.remark, import.updated_at) = (state, storable(clip(&remark, REMARK_BYTES).into_owned()), tx.now);
        import.is_refresh = true;
        store::import::save(tx.c, &import)?;
        match &import.origin {
            Origin::Site(site) if site.refresh_hours > 0 => {
                jobs::enqueue_at(tx, workspace, &Task::Import(id), tx.now + Duration::from_hours(site.refresh_hours.into()))
            }
            _ => erase_file(tx, workspace, &import),
        }
    };
    setup::edit(tx, workspace, setup::GATEWAY, conclude)
}

fn erase_file(tx: &mut Tx<'_>, workspace: WorkspaceId, import: &Import) -> Result<()> {
    if let Origin::File(key) = &import.origin { jobs::enqueue(tx, workspace, &Task::Erase(vec![key.clone()])) } else { Ok(()) }
}
