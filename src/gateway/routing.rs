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
pub(super) async fn guess(gateway: &Gateway, workspace: &Workspace, id: PlanId, case: &Case) -> Option<String> {
    let (responder, (_, plan)) = workspace.plans.iter().find(|(_, (live, plan))| *live == id && is_on(plan))?;
    let question = case.opening_question().filter(|question| !asks_for_person(question))?;
    let router = router(gateway, workspace, responder, (id, plan), Duration::MAX).await;
    let place = router.inspect_err(|error| tracing::warn!(%error, "quick routing could not learn")).ok()?.pick(&question)?;
    Some(plan.specialists.get(place)?.alias.clone())
}

pub(super) async fn keep_learning(gateway: Arc<Gateway>) -> Result<()> {
    for workspace in gateway.catalog.all() {
        for (responder, (id, plan)) in workspace.plans.iter().filter(|(_, (_, plan))| is_on(plan)) {
            router(&gateway, &workspace, responder, (*id, plan), RELEARN_AFTER).await?;
        }
    }
    Ok(())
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

async fn router(
    gateway: &Gateway,
    workspace: &Workspace,
    responder: &Responder,
    (id, plan): (PlanId, &Plan),
    most_age: Duration,
) -> Result<Arc<Router>> {
    let make = learn(gateway, workspace.id, responder, plan, |lessons, choices| Arc::new(Router::learn(lessons, choices)));
    workspace.routers.of(id).router.get(gateway.clock.instant(), most_age, make).await
}

async fn learn<T: Send + 'static>(
    gateway: &Gateway,
    workspace: WorkspaceId,
    responder: &Responder,
    plan: &Plan,
    from: fn(&[Lessons], &[Choice]) -> T,
) -> Result<T> {
    let (responder, plan) = (responder.clone(), plan.clone());
    let (lessons, choices) = gateway.store.read(move |c| load(c, workspace, &responder, &plan)).await?;
    tokio::task::spawn_blocking(move || from(&lessons, &choices)).await.map_err(|error| Error::Unavailable(error.to_string()))
}

fn load(c: &mut Conn, workspace: WorkspaceId, responder: &Responder, plan: &Plan) -> Result<(Vec<Lessons>, Vec<Choice>)> {
    let mut lessons = Vec::new();
    for specialist in &plan.specialists {
        let mut passages = Vec::new();
        for shelf in &specialist.member.knowledge {
            passages.extend(store::knowledge::passages(c, workspace, shelf.id, 0, usize::MAX)?);
        }
        lessons.push(Lessons { hint: specialist.hint.clone(), passages });
    }
    let asked = |step: &Step| match step.rulings() {
        [Ruling::Granted { question, .. }] => plan.specialists.iter().position(|it| it.alias == question.specialist),
        _ => None,
    };
    let choices =
        store::turn::first_choices(c, workspace, responder, MOST_CHOICES)?.into_iter().filter(|(_, step)| step.error.is_none());
    Ok((lessons, choices.map(|(question, step)| (question, asked(&step))).collect()))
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
