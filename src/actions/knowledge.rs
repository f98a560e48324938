//! An agent's sources: articles, files and sites.

use std::path::Path;
use std::sync::Arc;

use super::setup::edit;
use super::{Actor, Error, Result, missing};
use crate::domain::attachment::{FileKey, Upload};
use crate::domain::id::{ImportId, WorkspaceId};
use crate::domain::knowledge::{Import, Origin, Passage, Site, Source, is_internal};
use crate::domain::person;
use crate::domain::plan::Model;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::Setup;
use crate::domain::text::one_line;
use crate::gateway::{Gateway, Tx, import};
use crate::knowledge::read::read;
use crate::store;

/// Adds the article `name`, or replaces it. It is Markdown unless the name ends in `.csv`. Without `internal`, that stays as it is.
pub async fn save_article(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    agent: String,
    name: &str,
    text: String,
    internal: Option<bool>,
) -> Result<()> {
    let (workspace, name) = (actor.acting_as(Role::Admin)?, person::name("name", name)?);
    let is_file = Path::new(&name).extension().is_some_and(|ending| ending == "csv" || ending == "md");
    let document = read(&if is_file { name.clone() } else { format!("{name}.md") }, text.as_bytes(), None);
    let passages = document.map_err(|why| Problem::at("text", why))?.passages;
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        import::cancel(tx, workspace, |it| it.agent == agent && it.name == name)?;
        let (sources, mut source) = (sources(setup, &agent)?, Source { text: Some(text), ..Source::new(name, &passages) });
        if let Some(Source { shelf, corrected, .. }) = sources.iter().find(|it| it.shelf.name == source.shelf.name) {
            source.corrected.clone_from(corrected);
            (source.shelf.internal, source.shelf.corrects) = (shelf.internal, shelf.corrects);
        }
        source.shelf.internal = internal.unwrap_or(source.shelf.internal);
        store::knowledge::store(tx.c, workspace, source.shelf.id, &passages)?;
        source.put_among(sources);
        Ok(())
    })
    .await
}

/// A new article of one answer, under a free name. `titles` are the questions that it answers.
pub(super) fn add_answer<'a>(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    sources: &'a mut Vec<Source>,
    name: &str,
    titles: Vec<String>,
    answer: &str,
) -> Result<&'a mut Source> {
    const NAME_CHARACTERS: usize = 80;
    let titles: Vec<_> = titles.iter().map(|title| one_line(title)).filter(|it| !it.is_empty()).collect();
    let text =
        format!("## {}\n\n{}", titles.first().ok_or_else(|| Problem::at("question", "write the question"))?, answer.trim());
    let mut passages = read("answer.md", text.as_bytes(), None).map_err(|why| Problem::at("text", why))?.passages;
    passages.iter_mut().take(1).for_each(|passage| passage.titles.clone_from(&titles));
    let name = person::name("question", &one_line(name).chars().take(NAME_CHARACTERS).collect::<String>())?;
    let mut names = [name.clone()].into_iter().chain((2_u64..).map(|number| format!("{name} ({number})")));
    let name = names.find(|name| sources.iter().all(|source| source.shelf.name != *name)).unwrap_or_default();
    let source = sources.push_mut(Source { text: Some(text), ..Source::new(name, &passages) });
    store::knowledge::store(tx.c, workspace, source.shelf.id, &passages)?;
    Ok(source)
}

/// Each is read in the background, and replaces the source with its name.
pub async fn upload(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    agent: String,
    files: Vec<Upload>,
    internal: bool,
) -> Result<Vec<Import>> {
    let workspace = actor.workspace(gateway, Role::Admin)?;
    workspace.setup.agents.get(&agent).ok_or_else(|| missing("agent", &agent))?;
    let names = files.iter().map(|file| person::name("file", &file.name)).collect::<Result<Vec<_>, _>>()?;
    if files.is_empty() {
        return Err(Problem::at("file", "choose a file").into());
    }
    let mut imports = Vec::new();
    for (name, file) in names.into_iter().zip(files) {
        let key = FileKey::of(&[ImportId::generate().to_string().as_bytes()]);
        gateway.files.put(workspace.id, &key, file.bytes.into()).await?;
        imports.push(Import::new(agent.clone(), name, Origin::File(key), internal, gateway.clock.now()));
    }
    begin(gateway, actor, imports).await
}

/// A site that the agent has already is read again. Without `internal`, that stays as it is.
pub async fn add_site(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    agent: String,
    site: Site,
    internal: Option<bool>,
) -> Result<Vec<Import>> {
    let (workspace, earlier) = (actor.workspace(gateway, Role::Admin)?, imports(gateway, actor).await?);
    let sources = &workspace.setup.agents.get(&agent).ok_or_else(|| missing("agent", &agent))?.knowledge;
    let internal = internal.unwrap_or_else(|| is_site_internal(sources, &earlier, &agent, &site));
    begin(gateway, actor, vec![Import::new(agent, site.url.clone(), Origin::Site(site), internal, gateway.clock.now())]).await
}

/// It is no source yet while its first reading goes on.
pub(super) fn is_site_internal(sources: &[Source], imports: &[Import], agent: &str, site: &Site) -> bool {
    is_internal(sources, &site.url) || imports.iter().any(|it| it.internal && it.agent == agent && it.name == site.url)
}

async fn begin(gateway: &Arc<Gateway>, actor: &Actor, imports: Vec<Import>) -> Result<Vec<Import>> {
    let by = actor.clone();
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        for each in &imports {
            sources(setup, &each.agent)?;
            import::begin(tx, by.workspace, each)?;
            super::audit::record(tx, &by, "Began an import", format!("{}: {}", each.agent, each.name))?;
        }
        Ok(imports)
    })
    .await
}

pub async fn imports(gateway: &Gateway, actor: &Actor) -> Result<Vec<Import>> {
    let workspace = actor.acting_as(Role::Admin)?;
    Ok(gateway.store.read(move |c| store::import::all(c, workspace)).await?)
}

pub async fn passages(gateway: &Gateway, actor: &Actor, source: &Source, first: usize, most: usize) -> Result<Vec<Passage>> {
    let (workspace, id) = (actor.acting_as(Role::Admin)?, source.shelf.id);
    Ok(gateway.store.read(move |c| store::knowledge::passages(c, workspace, id, first, most)).await?)
}

pub async fn set_internal(gateway: &Arc<Gateway>, actor: &Actor, agent: String, name: String, internal: bool) -> Result<()> {
    let workspace = actor.workspace;
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        let source = sources(setup, &agent)?.iter_mut().find(|source| source.shelf.name == name);
        source.ok_or_else(|| missing("source", &name))?.shelf.internal = internal;
        let found = store::import::all(tx.c, workspace)?.into_iter().find(|it| it.agent == agent && it.name == name);
        Ok(found.map_or(Ok(()), |import| store::import::save(tx.c, &Import { internal, ..import }))?)
    })
    .await
}

pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, agent: String, name: String) -> Result<()> {
    let workspace = actor.workspace;
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        let was_imported = import::cancel(tx, workspace, |it| it.agent == agent && it.name == name)?;
        let removed = sources(setup, &agent)?.extract_if(.., |source| source.shelf.name == name).count();
        if was_imported || removed > 0 { Ok(()) } else { Err(missing("source", &name)) }
    })
    .await
}

pub async fn set_embedding_model(gateway: &Arc<Gateway>, actor: &Actor, model: Option<Model>) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |_, setup| {
        if setup.embedding.model != model {
            (setup.embedding.model, setup.embedding.trouble) = (model, None);
        }
        Ok::<_, Error>(())
    })
    .await
}

pub(super) fn sources<'a>(setup: &'a mut Setup, agent: &str) -> Result<&'a mut Vec<Source>> {
    setup.agents.get_mut(agent).map(|agent| &mut agent.knowledge).ok_or_else(|| missing("agent", agent))
}
