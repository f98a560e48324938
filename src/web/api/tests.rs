use actix_web::web::{Data, Json, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::receipts::{ConsultationView, ReceiptView};
use super::{Body, Page};
use super::{agents, teams};
use crate::actions::{self, Actor};
use crate::domain::id::ConversationId;
use crate::domain::plan::Responder;
use crate::store::turn::Run;
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewTest {
    text: String,
    /// That of an earlier test, for a follow-up.
    conversation: Option<ConversationId>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TestView {
    conversation: ConversationId,
    reply: String,
    consultations: Vec<ConsultationView>,
    receipt: ReceiptView,
}

pub(super) async fn of_team(
    actor: Actor,
    one: Path<teams::One>,
    test: Body<NewTest>,
    site: Data<Site>,
) -> HttpResult<Json<TestView>> {
    run(&actor, Responder::Team(one.team.clone()), test.0, &site).await
}

pub(super) async fn of_agent(
    actor: Actor,
    one: Path<agents::One>,
    test: Body<NewTest>,
    site: Data<Site>,
) -> HttpResult<Json<TestView>> {
    run(&actor, Responder::Agent(one.agent.clone()), test.0, &site).await
}

pub(super) async fn recent(actor: Actor, one: Path<teams::One>, site: Data<Site>) -> HttpResult<Json<Page<Run>>> {
    teams::find(&actor, &site, &one.team)?;
    let runs = actions::playback::recent(&site.gateway, &actor, Responder::Team(one.team.clone())).await?;
    Ok(Page::whole(runs.into_iter().map(|(run, _)| run)))
}

async fn run(actor: &Actor, responder: Responder, test: NewTest, site: &Site) -> HttpResult<Json<TestView>> {
    let started = actions::test::start(&site.gateway, actor, responder, test.conversation, test.text).await?;
    let (conversation, (reply, receipt)) = (started.conversation.id, started.finish(&site.gateway).await?);
    let consultations = receipt.consultations().map(|(_, consultation)| consultation.into()).collect();
    Ok(Json(TestView { conversation, reply: reply.text, consultations, receipt: receipt.into() }))
}
