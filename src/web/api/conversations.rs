use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use channels::Template;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Page, Paging};
use crate::actions::Actor;
use crate::actions::compose::{self, Recipient, Writing};
use crate::actions::conversation::{self as action, Change};
use crate::actions::inbox::{self, Row, Selection};
use crate::domain::care::View;
use crate::domain::clock::Timestamp;
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::{ContactId, ConversationId, PersonId};
use crate::web::Site;
use crate::web::error::HttpResult;

type Shown = HttpResult<Json<ConversationView>>;

#[derive(Deserialize)]
pub struct One {
    pub(super) id: ConversationId,
}

#[derive(Deserialize)]
pub(super) struct Seq {
    seq: i64,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ConversationView {
    id: ConversationId,
    channel: Option<String>,
    contact: Option<ContactId>,
    status: Status,
    /// Why a person is needed, until one comes.
    reason: Option<String>,
    urgent: bool,
    unread: bool,
    undelivered: bool,
    assignee: Option<PersonId>,
    snoozed_until: Option<Timestamp>,
    labels: Vec<String>,
    /// The `seq` of the team's draft that nobody has used yet.
    draft: Option<i64>,
    rated_good: Option<bool>,
    consultations: usize,
    created_at: Timestamp,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Wanted {
    view: Option<View>,
    channel: Option<String>,
    label: Option<String>,
    /// Whole words. A search covers every view.
    q: Option<String>,
    cursor: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewConversation {
    channel: String,
    /// A mail address, or a phone number with its country.
    to: String,
    #[serde(default)]
    subject: String,
    #[serde(default)]
    text: String,
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    template: Option<Template>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Assignment {
    person: Option<PersonId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Snooze {
    /// Null ends it.
    until: Option<Timestamp>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Labels {
    labels: Vec<String>,
}

pub(super) async fn list(
    actor: Actor,
    paging: Query<Paging<ConversationId>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<ConversationView>>> {
    let rows = inbox::newest(&site.gateway, &actor, paging.cursor, paging.wanted()).await?;
    Ok(paging.page(rows.into_iter().map(|row| view(&site, row)).collect(), |last| last.id))
}

pub(super) async fn of_view(actor: Actor, wanted: Query<Wanted>, site: Data<Site>) -> HttpResult<Json<Page<ConversationView>>> {
    let Wanted { view: which, channel, label, q, cursor, limit } = wanted.0;
    let (selection, paging) =
        (Selection { view: which.unwrap_or_default(), channel, label, search: q, after: cursor }, Paging { cursor: None, limit });
    let rows = inbox::list(&site.gateway, &actor, selection, paging.wanted()).await?;
    Ok(paging.page(rows, Row::cursor).0.map(|row| view(&site, row)))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> Shown {
    shown(&site, find(&actor, &one, &site).await?).await
}

pub(super) async fn start(
    actor: Actor,
    new: Body<NewConversation>,
    site: Data<Site>,
) -> HttpResult<(Json<ConversationView>, StatusCode)> {
    let NewConversation { channel, to, subject, text, template } = new.0;
    let started = compose::start(
        &site.gateway,
        &actor,
        Recipient { channel, to, subject },
        Writing { text, template, files: Vec::new(), seen: None },
    );
    Ok((shown(&site, started.await?).await?, StatusCode::CREATED))
}

pub(super) async fn take_over(actor: Actor, one: Path<One>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::TakeOver, &site).await
}

pub(super) async fn hand_back(actor: Actor, one: Path<One>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::HandBack, &site).await
}

pub(super) async fn resolve(actor: Actor, one: Path<One>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::Resolve { seen: None }, &site).await
}

pub(super) async fn assign(actor: Actor, one: Path<One>, to: Body<Assignment>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::Assign(to.0.person), &site).await
}

pub(super) async fn snooze(actor: Actor, one: Path<One>, snooze: Body<Snooze>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::Snooze(snooze.0.until), &site).await
}

pub(super) async fn label(actor: Actor, one: Path<One>, new: Body<Labels>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::Label(new.0.labels), &site).await
}

pub(super) async fn mark_read(actor: Actor, one: Path<One>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::Read(i64::MAX), &site).await
}

pub(super) async fn retry(actor: Actor, one: Path<One>, message: Path<Seq>, site: Data<Site>) -> Shown {
    apply(&actor, &one, Change::Retry(message.seq), &site).await
}

pub(super) async fn ask_for_draft(actor: Actor, one: Path<One>, site: Data<Site>) -> Shown {
    shown(&site, action::ask_for_draft(&site.gateway, &actor, one.id).await?).await
}

pub(super) async fn find(actor: &Actor, one: &One, site: &Site) -> HttpResult<Conversation> {
    Ok(inbox::find(&site.gateway, actor, one.id).await?)
}

async fn apply(actor: &Actor, one: &One, change: Change, site: &Site) -> Shown {
    shown(site, action::apply(&site.gateway, actor, one.id, change).await?).await
}

async fn shown(site: &Site, conversation: Conversation) -> Shown {
    Ok(Json(view(site, inbox::row(&site.gateway, conversation).await?)))
}

pub(super) fn view(site: &Site, Row { conversation: it, contact, labels, .. }: Row) -> ConversationView {
    ConversationView {
        id: it.id,
        channel: it.channel.and_then(|id| site.gateway.catalog.channel(it.workspace, id)).map(|channel| channel.key.clone()),
        contact: contact.map(|contact| contact.id),
        status: it.status(site.gateway.clock.now()),
        unread: it.is_unread(),
        urgent: it.care.call.as_ref().is_some_and(|call| call.urgent),
        reason: it.care.call.map(|call| call.reason),
        undelivered: it.undelivered,
        assignee: it.assignee,
        snoozed_until: it.care.snoozed_until,
        labels,
        draft: it.care.draft_seq,
        rated_good: it.care.is_rated_good,
        consultations: it.consultations,
        created_at: it.created_at,
    }
}
