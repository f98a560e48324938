use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attachments::{self, AttachmentView};
use super::receipts::ReceiptView;
use super::{Body, Done, Page, Paging};
use crate::actions::Actor;
use crate::actions::room::{self as action, Saying};
use crate::domain::clock::Timestamp;
use crate::domain::id::ConversationId;
use crate::domain::message::{Author, Message};
use crate::domain::plan::Model;
use crate::domain::review::Review;
use crate::domain::role::Role;
use crate::domain::room::RoomKey;
use crate::domain::room::floor::BoardItem;
use crate::domain::room::post::{Extras, Post};
use crate::domain::room::venue::Speaker;
use crate::web::Site;
use crate::web::error::{HttpError, HttpResult};
use crate::web::upload::Uploaded;

type Created = HttpResult<(Json<PostView>, StatusCode)>;

/// A room's address, or a team's.
#[derive(Deserialize)]
pub struct One {
    room: Option<String>,
    team: Option<String>,
    #[serde(default)]
    seq: i64,
    #[serde(default)]
    index: usize,
}

#[derive(Deserialize)]
pub(super) struct Work {
    id: ConversationId,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Listed {
    /// `team:KEY`, `agent:KEY`, `assistant`, or the id of one that is closed.
    room: String,
    title: String,
    closed: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RoomView {
    #[serde(flatten)]
    listed: Listed,
    /// The lead comes first.
    members: Vec<MemberView>,
    board: Vec<BoardItem>,
    /// The work thread of whoever has the floor.
    work: Option<ConversationId>,
}

#[derive(Serialize, JsonSchema)]
struct MemberView {
    #[serde(flatten)]
    speaker: Speaker,
    activity: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct PostView {
    seq: i64,
    /// `gateway` for a notice.
    author: Author,
    author_id: Option<String>,
    text: String,
    attachments: Vec<AttachmentView>,
    thread: Option<i64>,
    replies: i64,
    created_at: Timestamp,
    #[serde(flatten)]
    extras: Extras,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct WorkView {
    room: String,
    /// Oldest first.
    turns: Vec<ReceiptView>,
    reviews: Vec<Review>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewPost {
    text: String,
    /// The `seq` of the message that it replies to.
    thread: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply {
    yes: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AssistantModel {
    /// Left out, the first that an agent has. With `builtin` it only quotes the docs.
    model: Option<Model>,
}

impl One {
    fn name(&self) -> String {
        self.room.clone().or(self.team.clone().map(|team| RoomKey::Team(team).to_string())).unwrap_or_default()
    }
}

impl From<Post> for PostView {
    fn from(Post { message, thread, replies, extras, .. }: Post) -> Self {
        let Message { seq, author, author_id, text, attachments, created_at, .. } = message;
        Self {
            seq,
            author,
            author_id,
            text,
            attachments: attachments.0.into_iter().map(Into::into).collect(),
            thread,
            replies,
            created_at,
            extras,
        }
    }
}

pub(super) async fn list(actor: Actor, site: Data<Site>) -> HttpResult<Json<Page<Listed>>> {
    let (open, closed) = action::list(&site.gateway, &actor).await?;
    let open = open.into_iter().map(|it| Listed { room: action::name_of(&it.key), title: it.title, closed: false });
    Ok(Page::whole(open.chain(closed.into_iter().map(|(id, title)| Listed { room: id.to_string(), title, closed: true }))))
}

pub(super) async fn show(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Json<RoomView>> {
    let visited = action::visit(&site.gateway, &actor, &one.name()).await?;
    let listed = Listed { title: visited.title().to_owned(), closed: visited.venue.is_none(), room: visited.name };
    let floor = visited.room.map(|room| room.floor).unwrap_or_default();
    let members = visited
        .venue
        .into_iter()
        .flat_map(|it| it.members)
        .map(|speaker| MemberView { activity: floor.activity(&speaker.agent), speaker })
        .collect();
    Ok(Json(RoomView { listed, members, board: floor.board, work: floor.current.and_then(|cue| cue.work) }))
}

pub(super) async fn messages(
    actor: Actor,
    one: Path<One>,
    paging: Query<Paging<i64>>,
    site: Data<Site>,
) -> HttpResult<Json<Page<PostView>>> {
    let posts =
        action::posts(&site.gateway, &action::visit(&site.gateway, &actor, &one.name()).await?, paging.cursor, paging.wanted())
            .await?;
    Ok(paging.page(posts.into_iter().map(PostView::from).collect(), |last| last.seq))
}

pub(super) async fn write(
    actor: Actor,
    one: Path<One>,
    Body(NewPost { text, thread }): Body<NewPost>,
    site: Data<Site>,
) -> Created {
    say(&actor, &one, Saying { text, thread, ..Saying::default() }, &site).await
}

pub(super) async fn write_with_files(actor: Actor, one: Path<One>, form: Uploaded, site: Data<Site>) -> Created {
    let thread = form.field("thread").map(|seq| seq.parse().map_err(HttpError::bad_request)).transpose()?;
    say(
        &actor,
        &one,
        Saying { text: form.field("text").unwrap_or_default().to_owned(), files: form.files, thread, ..Saying::default() },
        &site,
    )
    .await
}

async fn say(actor: &Actor, one: &One, saying: Saying, site: &Site) -> Created {
    let seq = action::say(&site.gateway, actor, &one.name(), saying).await?;
    Ok((
        Json(action::post(&site.gateway, &action::visit(&site.gateway, actor, &one.name()).await?, seq).await?.into()),
        StatusCode::CREATED,
    ))
}

pub async fn attachment(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<HttpResponse> {
    let post = action::post(&site.gateway, &action::visit(&site.gateway, &actor, &one.name()).await?, one.seq).await?;
    attachments::nth(&site, actor.acting_as(Role::Agent)?, Some(post.message), one.index).await
}

pub(super) async fn stop(actor: Actor, one: Path<One>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::stop(&site.gateway, &actor, &one.name(), None).await.map(|()| Done)?)
}

pub(super) async fn decide(actor: Actor, one: Path<One>, reply: Body<Reply>, site: Data<Site>) -> HttpResult<Done> {
    Ok(action::decide(&site.gateway, &actor, &one.name(), one.seq, reply.0.yes).await.map(|()| Done)?)
}

pub(super) async fn work(actor: Actor, one: Path<Work>, site: Data<Site>) -> HttpResult<Json<WorkView>> {
    let thread = action::work_thread(&site.gateway, &actor, one.id).await?;
    Ok(Json(WorkView {
        room: thread.room.name,
        turns: thread.playback.scenes.into_iter().map(|it| it.receipt.into()).collect(),
        reviews: thread.reviews,
    }))
}

pub(super) async fn set_assistant_model(
    actor: Actor,
    wanted: Body<AssistantModel>,
    site: Data<Site>,
) -> HttpResult<Json<AssistantModel>> {
    action::set_assistant_model(&site.gateway, &actor, wanted.0.model).await?;
    Ok(Json(AssistantModel { model: actor.workspace(&site.gateway, Role::Admin)?.setup.assistant().cloned() }))
}
