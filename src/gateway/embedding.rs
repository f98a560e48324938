//! Gives each passage a vector in the background, where the workspace names an embedding model.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::catalog::Workspace;
use super::jobs::{self, Finish};
use super::{Gateway, Tx, setup};
use crate::domain::id::{SourceId, WorkspaceId};
use crate::domain::job::Task;
use crate::domain::knowledge::Passage;
use crate::domain::setup::Setup;
use crate::domain::text::storable;
use crate::providers::Embedder;
use crate::store::knowledge::BATCH;
use crate::store::{self, Conn, Result};

const PATIENCE: std::time::Duration = std::time::Duration::from_secs(120);

/// For each edit of the set-up.
pub(super) fn follow(tx: &mut Tx<'_>, workspace: WorkspaceId, before: &Setup, after: &Setup) -> Result<()> {
    let has_changed = before.embedding.model != after.embedding.model || before.providers != after.providers;
    if after.embedding.model.is_some() && (has_changed || !sources(after).is_subset(&sources(before))) {
        jobs::enqueue(tx, workspace, &Task::Embed)?;
    }
    Ok(())
}

fn sources(setup: &Setup) -> BTreeSet<SourceId> {
    setup.agents.values().flat_map(|agent| &agent.knowledge).map(|source| source.shelf.id).collect()
}

pub(super) async fn run(gateway: &Arc<Gateway>, id: WorkspaceId) -> Result<Finish> {
    gateway.refresh().await?;
    let Some(workspace) = gateway.catalog.get(id) else { return Ok(Finish::TryAgain) };
    let (Some(embedder), Some(model)) = (&workspace.embedder, &workspace.setup.embedding.model) else { return Ok(Finish::Done) };
    let Ok(_alone) = workspace.indexes.embedding.try_lock() else { return Ok(Finish::TryAgain) };
    let trouble = fill(gateway, &workspace, embedder, model.to_string()).await?;
    let finish = if trouble.is_some() { Finish::TryAgain } else { Finish::Done };
    if trouble.is_none() || trouble != workspace.setup.embedding.trouble {
        let announce = move |_: &mut Tx<'_>, setup: &mut Setup| {
            (setup.embedding.generation, setup.embedding.trouble) = (setup.embedding.generation + 1, trouble);
            Ok::<_, store::Error>(())
        };
        gateway.change(move |tx| setup::edit(tx, id, setup::GATEWAY, announce)).await?;
        gateway.refresh().await?;
    }
    Ok(finish)
}

/// Returns what the provider said, if it failed.
async fn fill(gateway: &Gateway, workspace: &Workspace, embedder: &Embedder, model: String) -> Result<Option<String>> {
    let id = workspace.id;
    // A protected team's release may have sources that its agents no longer do.
    let live = workspace.plans.values().flat_map(|(_, plan)| plan.members()).flat_map(|it| &it.knowledge).map(|shelf| shelf.id);
    let all: BTreeSet<_> = live.chain(sources(&workspace.setup)).collect();
    for source in all {
        for first in (0..).step_by(BATCH) {
            let name = model.clone();
            let Some(missing) = gateway.store.read(move |c| missing(c, id, &name, source, first)).await? else { break };
            for batch in missing.chunks(Embedder::BATCH) {
                let texts = Vec::from_iter(batch.iter().map(|passage| format!("{}\n{}", passage.title(), passage.text)));
                let vectors = match tokio::time::timeout(PATIENCE, embedder.embed(&texts)).await {
                    Ok(Ok(vectors)) => vectors.into_iter().map(|vector| vector.into_bytes()),
                    Ok(Err(failure)) => return Ok(Some(storable(failure.to_string()))),
                    Err(_) => return Ok(Some("the model did not answer in time".to_owned())),
                };
                let (name, rows) = (model.clone(), batch.iter().map(Passage::id).zip(vectors).collect());
                gateway.store.write(move |c| store::knowledge::add_vectors(c, id, &name, rows)).await?;
            }
        }
    }
    Ok(None)
}

/// Of one stretch of a source. None past its end.
fn missing(c: &mut Conn, workspace: WorkspaceId, model: &str, source: SourceId, first: usize) -> Result<Option<Vec<Passage>>> {
    let passages = store::knowledge::passages(c, workspace, source, first, BATCH)?;
    let found = store::knowledge::vectors(c, workspace, model, &Vec::from_iter(passages.iter().map(Passage::id)))?;
    let done: HashSet<_> = found.into_iter().map(|(id, _)| id).collect();
    Ok((!passages.is_empty()).then(|| passages.into_iter().filter(|passage| !done.contains(&passage.id())).collect()))
}
