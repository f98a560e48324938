//! Quick routing's classifiers. Each is learned from its plan and the receipts, and lives in memory alone.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::Instant;

use super::Gateway;
use super::catalog::Workspace;
use crate::domain::id::{PlanId, WorkspaceId};
use crate::domain::plan::{Model, Plan, Responder};
use crate::domain::receipt::{Ruling, Step};
use crate::knowledge::{Lessons, Router};
use crate::providers::builtin::asks_for_person;
use crate::runtime::Case;
use crate::store::{self, Conn, Error, Result};

const MOST_CHOICES: usize = 4_000;
const MOST_COMPARED: usize = 500;
/// A small team is learned within this. While a large one is, the coordinator routes.
const PATIENCE: Duration = Duration::from_millis(200);
const RELEARN_AFTER: Duration = Duration::from_hours(1);
/// For someone who is looking.
const RECOMPARE_AFTER: Duration = Duration::from_mins(1);

/// On the coordinator's newest choices, which the classifier had not seen.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Agreement {
    pub compared: usize,
    /// It would have routed these.
    pub sure: usize,
    /// Of those, the coordinator asked that specialist alone.
    pub agreed: usize,
}

#[derive(Default)]
pub(super) struct Routers(Mutex<HashMap<PlanId, Arc<Learned>>>);

#[derive(Default)]
struct Learned {
    router: Kept<Arc<Router>>,
    agreement: Kept<Agreement>,
}

/// The old value serves while a new one is made.
struct Kept<T> {
    value: Mutex<Option<(Instant, T)>>,
    making: tokio::sync::Mutex<()>,
}

type Choice = (String, Option<usize>);

impl Routers {
    pub fn keep_only(&self, is_live: impl Fn(PlanId) -> bool) {
        self.0.lock().retain(|plan, _| is_live(*plan));
    }

    fn of(&self, plan: PlanId) -> Arc<Learned> {
        self.0.lock().entry(plan).or_default().clone()
    }
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self { value: Mutex::default(), making: tokio::sync::Mutex::default() }
    }
}

impl<T: Clone> Kept<T> {
    async fn get(&self, now: Instant, most_age: Duration, make: impl Future<Output = Result<T>>) -> Result<T> {
        let fresh = || self.value.lock().clone().filter(|(at, _)| now - *at < most_age).map(|(_, value)| value);
        if let Some(value) = fresh() {
            return Ok(value);
        }
        let _making = self.making.lock().await;
        if let Some(value) = fresh() {
            return Ok(value);
        }
        make.await.inspect(|value| *self.value.lock() = Some((now, value.clone())))
    }
}

/// The alias to consult at once.
pub(super) async fn guess(gateway: &Arc<Gateway>, workspace: &Arc<Workspace>, id: PlanId, case: &Case) -> Option<String> {
    let (responder, (_, plan)) = workspace.plans.iter().find(|(_, (live, plan))| *live == id && is_on(plan))?;
    let question = case.opening_question().filter(|question| !asks_for_person(question))?;
    let ready = workspace.routers.of(id).router.value.lock().clone();
    let router = match ready {
        Some((_, router)) => router,
        None => {
            let learning = tokio::spawn(router(gateway.clone(), workspace.clone(), responder.clone()));
            tokio::time::timeout(PATIENCE, learning).await.ok()?.ok()?.ok()??
        }
    };
    Some(plan.specialists.get(router.pick(&question)?)?.alias.clone())
}

pub(super) async fn keep_learning(gateway: Arc<Gateway>) -> Result<()> {
    for workspace in gateway.catalog.all() {
        for (responder, _) in workspace.plans.iter().filter(|(_, (_, plan))| is_on(plan)) {
            router(gateway.clone(), workspace.clone(), responder.clone()).await?;
        }
    }
    Ok(())
}

/// They have the words of a contact who is erased.
pub fn forget(workspace: &Workspace) {
    workspace.routers.keep_only(|_| false);
}

/// It goes on if the caller goes away, so that the next one finds it done.
pub async fn agreement(gateway: &Arc<Gateway>, workspace: Arc<Workspace>, responder: Responder) -> Result<Option<Agreement>> {
    let Some((id, plan)) = workspace.plans.get(&responder).filter(|(_, plan)| can_route(plan)).cloned() else { return Ok(None) };
    let gateway = gateway.clone();
    let work = async move {
        let make = learn(&gateway, workspace.id, &responder, &plan, compare);
        workspace.routers.of(id).agreement.get(gateway.clock.instant(), RECOMPARE_AFTER, make).await
    };
    tokio::spawn(work).await.map_err(|error| Error::Unavailable(error.to_string()))?.map(Some)
}

fn can_route(plan: &Plan) -> bool {
    !plan.specialists.is_empty() && plan.coordinator.model != Model::Builtin
}

fn is_on(plan: &Plan) -> bool {
    plan.quick_routing && can_route(plan)
}

async fn router(gateway: Arc<Gateway>, workspace: Arc<Workspace>, responder: Responder) -> Result<Option<Arc<Router>>> {
    let Some((id, plan)) = workspace.plans.get(&responder) else { return Ok(None) };
    let make = learn(&gateway, workspace.id, &responder, plan, |lessons, choices| Arc::new(Router::learn(lessons, choices)));
    workspace.routers.of(*id).router.get(gateway.clock.instant(), RELEARN_AFTER, make).await.map(Some)
}

async fn learn<T: Send + 'static>(
    gateway: &Gateway,
    workspace: WorkspaceId,
    responder: &Responder,
    plan: &Plan,
    from: fn(&[Lessons], &[Choice]) -> T,
) -> Result<T> {
    let (responder, plan) =
        (if let Responder::Draft(key) = responder { Responder::Team(key.clone()) } else { responder.clone() }, plan.clone());
    let (lessons, choices) = gateway.store.read(move |c| load(c, workspace, &responder, &plan)).await?;
    tokio::task::spawn_blocking(move || from(&lessons, &choices)).await.map_err(|error| Error::Unavailable(error.to_string()))
}

fn load(c: &mut Conn, workspace: WorkspaceId, responder: &Responder, plan: &Plan) -> Result<(Vec<Lessons>, Vec<Choice>)> {
    let mut lessons = Vec::new();
    for (member, hint) in plan.specialists.iter().map(|it| (&it.member, it.hint.as_str())).chain([(&plan.coordinator, "")]) {
        let mut passages = Vec::new();
        for shelf in &member.knowledge {
            passages.extend(store::knowledge::passages(c, workspace, shelf.id, 0, usize::MAX)?);
        }
        lessons.push(Lessons { hint: hint.to_owned(), passages });
    }
    let choice = |(question, position, step): (String, i64, Step)| match (position, step.rulings()) {
        // One whose alias is gone says nothing.
        (0, [Ruling::Granted { question: asked, .. }]) => {
            Some((question, Some(plan.specialists.iter().position(|it| it.alias == asked.specialist)?)))
        }
        // The first note was not enough, so such a question is the coordinator's to route.
        (1.., _) => (step.granted() > 0).then_some((question, None)),
        _ => step.error.is_none().then_some((question, None)),
    };
    Ok((lessons, store::turn::first_choices(c, workspace, responder, MOST_CHOICES)?.into_iter().filter_map(choice).collect()))
}

/// `choices` are newest first.
fn compare(lessons: &[Lessons], choices: &[Choice]) -> Agreement {
    if choices.is_empty() {
        return Agreement::default();
    }
    let (newest, earlier) = choices.split_at(choices.len().div_ceil(2).min(MOST_COMPARED));
    let router = Router::learn(lessons, earlier);
    let verdicts = Vec::from_iter(newest.iter().filter_map(|(question, asked)| Some(Some(router.pick(question)?) == *asked)));
    Agreement { compared: newest.len(), sure: verdicts.len(), agreed: verdicts.iter().filter(|agrees| **agrees).count() }
}
