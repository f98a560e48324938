use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::teams::{self, Owned, TeamView};
use super::{Body, Done, Page, Paging};
use crate::actions::Actor;
use crate::actions::staffing::{self, Colleague, Placement};
use crate::actions::ticket::list::{self, TicketFilter};
use crate::actions::ticket::{self as action, Family, NewTicket, TicketChange};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ConversationId, PersonId};
use crate::domain::room::RoomKey;
use crate::domain::setup::Setup;
use crate::domain::ticket::{Assignee, Ticket, TicketStatus};
use crate::web::Site;
use crate::web::error::HttpResult;

#[derive(Deserialize)]
pub(super) struct One {
    ticket: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TicketView {
    key: String,
    title: String,
    description: String,
    status: TicketStatus,
    team: String,
    assignee: Assignee,
    /// The page that a visitor was on, and the part of it that they chose.
    pointed: String,
    /// Its comments and its trail are this room's messages.
    room: RoomKey,
    created_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FamilyView {
    #[serde(flatten)]
    ticket: TicketView,
    parent: Option<String>,
    sub_tickets: Vec<TicketView>,
    /// The customer's.
    conversation: Option<ConversationId>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Orphans {
    count: i64,
    newest: Vec<TicketView>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Archiving {
    archived: bool,
}

fn view(setup: &Setup, it: Ticket) -> TicketView {
    let (key, Ticket { id, title, description, status, team, assignee, pointed, created_at, .. }) = (it.key(setup), it);
    TicketView { key, title, description, status, team, assignee, pointed, room: RoomKey::Ticket(id), created_at }
}

async fn whole(actor: &Actor, site: &Site, it: Ticket) -> HttpResult<Json<FamilyView>> {
    let (setup, Family { ticket, parent, children, conversation }) =
        (&action::workspace(&site.gateway, actor)?.setup, action::family(&site.gateway, it).await?);
    let sub_tickets = children.into_iter().map(|it| view(setup, it)).collect();
    Ok(Json(FamilyView { ticket: view(setup, ticket), parent: parent.map(|it| it.key(setup)), sub_tickets, conversation }))
}

pub(super) async fn list(
    actor: Actor,
    filter: Query<TicketFilter>,
    paging: Query<Paging<ConversationId>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<TicketView>>> {
    let (setup, found) = (
        &action::workspace(&site.gateway, &actor)?.setup,
        list::newest(&site.gateway, &actor, filter.0, paging.cursor, paging.wanted()).await?,
    );
    Ok(paging.page(found.tickets, |last| last.id).0.map(|it| view(setup, it)))
}

pub(super) async fn open(actor: Actor, new: Body<NewTicket>, site: Data<Site>) -> HttpResult<(Json<FamilyView>, StatusCode)> {
    Ok((whole(&actor, &site, action::open(&site.gateway, &actor, new.0).await?).await?, StatusCode::CREATED))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<FamilyView>> {
    whole(&actor, &site, action::find(&site.gateway, &actor, &one.ticket).await?).await
}

pub(super) async fn change(
    actor: Actor,
    one: Path<One>,
    change: Body<TicketChange>,
    site: Data<Site>,
) -> HttpResult<Json<FamilyView>> {
    whole(&actor, &site, action::change(&site.gateway, &actor, &one.ticket, change.0).await?).await
}

pub(super) async fn remove(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::delete(&site.gateway, &actor, &one.ticket).await.map(|()| Done)?)
}

pub(super) async fn members(actor: Actor, one: Path<teams::One>, site: Data<Site>) -> HttpResult<Json<Page<Colleague>>> {
    Ok(Page::whole(staffing::overview(&site.gateway, &actor, &one.team).await?.0))
}

pub(super) async fn place(
    actor: Actor,
    one: Path<Owned<PersonId>>,
    placement: Body<Placement>,
    site: Data<Site>,
) -> HttpResult<Done> {
    Ok(staffing::place(&site.gateway, &actor, &one.team, one.id, Some(placement.0)).await.map(|()| Done)?)
}

pub(super) async fn take_out(actor: Actor, one: Path<Owned<PersonId>>, site: Data<Site>) -> HttpResult<Done> {
    Ok(staffing::place(&site.gateway, &actor, &one.team, one.id, None).await.map(|()| Done)?)
}

pub(super) async fn orphans(actor: Actor, one: Path<teams::One>, site: Data<Site>) -> HttpResult<Json<Orphans>> {
    let (setup, (newest, count)) =
        (&action::workspace(&site.gateway, &actor)?.setup, staffing::orphans(&site.gateway, &actor, &one.team).await?);
    Ok(Json(Orphans { count, newest: newest.into_iter().map(|it| view(setup, it)).collect() }))
}

pub(super) async fn archive(
    actor: Actor,
    one: Path<teams::One>,
    wanted: Body<Archiving>,
    site: Data<Site>,
) -> HttpResult<Json<TeamView>> {
    staffing::archive(&site.gateway, &actor, &one.team, wanted.0.archived).await?;
    teams::find(&actor, &site, &one.team)
}
