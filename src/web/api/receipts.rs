use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::Serialize;

use super::conversations::One;
use super::{Page, Paging};
use crate::actions::{Actor, inbox};
use crate::domain::knowledge::Citation;
use crate::domain::receipt::{Consultation, Inspection, Limit, Receipt, Step, ToolUse, TurnRecord, Usage};
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Serialize, JsonSchema)]
pub(super) struct ReceiptView {
    #[serde(flatten)]
    turn: TurnRecord,
    tokens: usize,
    steps: Vec<StepView>,
}

/// It leaves out the model's raw turn, which may hold reasoning.
#[derive(Serialize, JsonSchema)]
struct StepView {
    kind: &'static str,
    agent: String,
    tokens: usize,
    usage: Option<Usage>,
    duration_ms: usize,
    error: Option<String>,
    limit: Option<Limit>,
    passages: Vec<Citation>,
    tool: Option<ToolUse>,
    /// The reviewer's verdict.
    inspection: Option<Inspection>,
    #[serde(flatten)]
    consultation: Option<ConsultationView>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ConsultationView {
    specialist: String,
    question: String,
    note: Option<String>,
}

pub(super) async fn list(
    actor: Actor,
    one: Path<One>,
    paging: Query<Paging<i64>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<ReceiptView>>> {
    let receipts = inbox::receipts(&site.gateway, &actor, one.id, paging.cursor, paging.wanted()).await?;
    Ok(paging.page(receipts.into_iter().map(ReceiptView::from).collect(), |last| last.turn.number))
}

impl From<Receipt> for ReceiptView {
    fn from(receipt: Receipt) -> Self {
        Self { tokens: receipt.tokens(), steps: receipt.steps.iter().map(step_view).collect(), turn: receipt.turn }
    }
}

fn step_view(step: &Step) -> StepView {
    let consultation = step.consultation().map(ConsultationView::from);
    let Step { tokens, usage, duration_ms, .. } = *step;
    let (kind, agent, error) = ((&step.work).into(), step.agent.clone(), step.error.clone());
    StepView {
        kind,
        agent,
        tokens,
        usage,
        duration_ms,
        error,
        limit: step.limit(),
        passages: step.passages.clone(),
        tool: step.tool_use().cloned(),
        inspection: step.inspection().cloned(),
        consultation,
    }
}

impl From<&Consultation> for ConsultationView {
    fn from(consultation: &Consultation) -> Self {
        let Consultation { question, note, .. } = consultation.clone();
        Self { specialist: question.specialist, question: question.text, note: note.map(|note| note.text().to_owned()) }
    }
}
