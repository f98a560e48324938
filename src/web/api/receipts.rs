use actix_web::web::{Data, Json, Path, Query};
use serde::Serialize;

use super::conversations::{One, find};
use super::{Page, Paging};
use crate::actions::Actor;
use crate::domain::receipt::{Consultation, Limit, Outcome, Receipt, Step, TurnRecord, Usage};
use crate::domain::role::Role;
use crate::store;
use crate::web::Site;
use crate::web::error::HttpResult;

/// A provider's own words may tell of its account.
const HIDDEN_ERROR: &str = "The model failed. An admin can see why.";

#[derive(Serialize)]
pub(super) struct ReceiptView {
    #[serde(flatten)]
    turn: TurnRecord,
    tokens: usize,
    steps: Vec<StepView>,
}

/// It leaves out the model's raw turn, which may hold reasoning.
#[derive(Serialize)]
struct StepView {
    kind: &'static str,
    agent: String,
    tokens: usize,
    usage: Option<Usage>,
    duration_ms: usize,
    error: Option<String>,
    limit: Option<Limit>,
    #[serde(flatten)]
    consultation: Option<ConsultationView>,
}

#[derive(Serialize)]
struct ConsultationView {
    specialist: String,
    question: String,
    note: Option<String>,
    passages: Vec<String>,
}

pub(super) async fn list(
    actor: Actor,
    one: Path<One>,
    paging: Query<Paging<i64>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<ReceiptView>>> {
    let (conversation, before, most) = (find(&actor, &one, &site).await?, paging.cursor, paging.wanted());
    let mut receipts = site.gateway.store.read(move |c| store::turn::receipts(c, &conversation, before, most)).await?;
    if actor.acting_as(Role::Admin).is_err() {
        receipts.iter_mut().for_each(hide_errors);
    }
    let view = |receipt: Receipt| ReceiptView {
        tokens: receipt.tokens(),
        steps: receipt.steps.iter().map(step_view).collect(),
        turn: receipt.turn,
    };
    Ok(paging.page(receipts.into_iter().map(view).collect(), |last| last.turn.number))
}

fn hide_errors(Receipt { turn, steps }: &mut Receipt) {
    let is_error = turn.outcome == Some(Outcome::Fallback) && steps.iter().any(|step| step.error == turn.reason);
    let errors = steps.iter_mut().filter_map(|step| step.error.as_mut()).chain(turn.reason.as_mut().filter(|_| is_error));
    errors.for_each(|error| HIDDEN_ERROR.clone_into(error));
}

fn step_view(step: &Step) -> StepView {
    let consultation = step.consultation().cloned().map(|Consultation { question, note, passages, .. }| ConsultationView {
        specialist: question.specialist,
        question: question.text,
        note: note.map(|note| note.text().to_owned()),
        passages,
    });
    let Step { tokens, usage, duration_ms, .. } = *step;
    let (kind, agent, error) = ((&step.work).into(), step.agent.clone(), step.error.clone());
    StepView { kind, agent, tokens, usage, duration_ms, error, limit: step.limit(), consultation }
}
