//! A workspace's search indexes. Each is built from the database once, and serves every plan that has the same knowledge.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::domain::id::{PassageId, WorkspaceId};
use crate::domain::knowledge::{Embedding, Passage, Shelf};
use crate::domain::plan::{Member, Model, Plan};
use crate::knowledge::{Index, Stock, Vector};
use crate::providers::builtin::Library;
use crate::store::{self, Conn, Store};

type Cache<T> = Mutex<HashMap<Recipe, Arc<OnceCell<Arc<T>>>>>;

#[derive(Default)]
pub(super) struct Indexes {
    own: Cache<Index>,
    libraries: Cache<Library>,
    /// Held while passages get their vectors, so that none is paid for twice.
    pub embedding: tokio::sync::Mutex<()>,
}

/// All that an index is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe {
    /// Each with its agent and that agent's hint.
    shelves: Vec<(String, String, Shelf)>,
    is_public: bool,
    /// The model and the generation.
    vectors: Option<(String, i64)>,
}

impl Indexes {
    pub fn keep_only<'a>(&self, plans: impl Iterator<Item = &'a Plan>, embedding: &Embedding) {
        let recipes = plans.flat_map(|plan| own_recipes(plan, embedding).map(|(_, recipe)| recipe).chain(library_recipe(plan)));
        let wanted: HashSet<_> = recipes.collect();
        self.own.lock().retain(|recipe, _| wanted.contains(recipe));
        self.libraries.lock().retain(|recipe, _| wanted.contains(recipe));
    }

    pub async fn of_plan(
        &self,
        store: &Store,
        workspace: WorkspaceId,
        plan: &Plan,
        embedding: &Embedding,
    ) -> anyhow::Result<(BTreeMap<String, Arc<Index>>, Option<Arc<Library>>)> {
        let mut own = BTreeMap::new();
        for (agent, recipe) in Vec::from_iter(own_recipes(plan, embedding)) {
            own.insert(agent, get(&self.own, store, workspace, recipe, |index| index).await?);
        }
        let Some(recipe) = library_recipe(plan) else { return Ok((own, None)) };
        Ok((own, Some(get(&self.libraries, store, workspace, recipe, Library::new).await?)))
    }
}

fn shelves<'a>(member: &'a Member, hint: &'a str) -> impl Iterator<Item = (String, String, Shelf)> {
    member.knowledge.iter().map(move |shelf| (member.agent.clone(), hint.to_owned(), shelf.clone()))
}

/// For each member that has a language model, or is asked by one.
fn own_recipes(plan: &Plan, embedding: &Embedding) -> impl Iterator<Item = (String, Recipe)> {
    let is_hosted = |member: &Member| member.models().any(|model| *model != Model::Builtin);
    let members = plan.members().filter(move |it| !it.knowledge.is_empty() && (is_hosted(it) || is_hosted(&plan.coordinator)));
    members.map(|member| {
        let vectors = embedding.model.as_ref().map(|model| (model.to_string(), embedding.generation));
        (member.agent.clone(), Recipe { shelves: shelves(member, "").collect(), is_public: false, vectors })
    })
}

fn library_recipe(plan: &Plan) -> Option<Recipe> {
    let all = plan.specialists.iter().flat_map(|it| shelves(&it.member, &it.hint)).chain(shelves(&plan.coordinator, ""));
    let recipe = Recipe { shelves: all.collect(), is_public: true, vectors: None };
    (!recipe.shelves.is_empty() && plan.members().flat_map(Member::models).any(|model| *model == Model::Builtin))
        .then_some(recipe)
}

async fn get<T: Send + Sync + 'static>(
    cache: &Cache<T>,
    store: &Store,
    workspace: WorkspaceId,
    recipe: Recipe,
    finish: fn(Index) -> T,
) -> anyhow::Result<Arc<T>> {
    let cell = cache.lock().entry(recipe.clone()).or_default().clone();
    let build = async || {
        let corrections = recipe.shelves.iter().filter_map(|(agent, _, shelf)| Some((agent.clone(), shelf.corrects?)));
        let corrected = corrections.collect();
        let (stocks, vectors) = store.read(move |c| load(c, workspace, recipe)).await?;
        let build = move || {
            let index = Index::build(stocks, &corrected)?;
            anyhow::Ok(Arc::new(finish(if vectors.is_empty() {
                index
            } else {
                index.with_vectors(|id| vectors.get(&id).cloned())
            })))
        };
        tokio::task::spawn_blocking(build).await?
    };
    cell.get_or_try_init(build).await.cloned()
}

fn load(c: &mut Conn, workspace: WorkspaceId, recipe: Recipe) -> store::Result<(Vec<Stock>, HashMap<PassageId, Vector>)> {
    let (mut stocks, mut vectors) = (Vec::new(), HashMap::new());
    for (owner, hint, shelf) in recipe.shelves.into_iter().filter(|(.., shelf)| !(recipe.is_public && shelf.internal)) {
        let passages = store::knowledge::passages(c, workspace, shelf.id, 0, usize::MAX)?;
        if let Some((model, _)) = &recipe.vectors {
            let found = store::knowledge::vectors(c, workspace, model, &Vec::from_iter(passages.iter().map(Passage::id)))?;
            vectors.extend(found.into_iter().map(|(id, bytes)| (id, Vector::from_bytes(bytes))));
        }
        stocks.push(Stock { owner, hint, shelf, passages });
    }
    Ok((stocks, vectors))
}
