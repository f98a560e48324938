//! Links with which a colleague who has no account chats with a team's draft.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::team::{check_gates, named};
use super::{Actor, Error, Result, audit, test, throttle};
use crate::domain::clock::{DAY, Timestamp};
use crate::domain::id::{ConversationId, PreviewId};
use crate::domain::message::{Author, Message};
use crate::domain::person;
use crate::domain::plan::Responder;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::vault::{digest, random_token};
use crate::gateway::catalog::Workspace;
use crate::gateway::{Gateway, Tx};
use crate::store::preview::{Feedback, Preview};
use crate::store::{self, Conn};

const USUAL_DAYS: u32 = 7;
const MOST_DAYS: u32 = 30;
const MOST_LINKS: usize = 100;
/// A link that has leaked must not use up the month's tokens.
const MESSAGES_PER_DAY: usize = 100;
const MESSAGES: usize = 100;
const FEEDBACK: usize = 100;
const FEEDBACK_CHARACTERS: usize = 2_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPreview {
    /// Of whoever it is for. Their feedback carries it.
    pub name: String,
    /// Until it expires: 1 to 30, and 7 if left out.
    pub days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Remark {
    #[serde(flatten)]
    pub feedback: Feedback,
    pub asked: String,
    pub reply: String,
}

/// Someone who has shown a link that works.
pub struct Guest {
    pub workspace: Arc<Workspace>,
    pub link: Preview,
}

/// A guest's conversation, with no note and no receipt.
#[derive(Default)]
pub struct Chat {
    pub messages: Vec<Message>,
    pub feedback: Vec<Feedback>,
    pub is_answering: bool,
}

/// Returns it with its path, which has no first slash and is never shown again.
pub async fn create(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    team: &str,
    NewPreview { name, days }: NewPreview,
) -> Result<(Preview, String)> {
    let (workspace_id, actor, secret) = (named(gateway, actor, Role::Admin, team)?.id, actor.clone(), random_token());
    let days = Some(days.unwrap_or(USUAL_DAYS)).filter(|days| (1..=MOST_DAYS).contains(days));
    let expires_at = gateway.clock.now() + DAY * days.ok_or_else(|| Problem::at("days", format!("use 1 to {MOST_DAYS}")))?;
    let (name, team) = (person::name("name", &name)?, team.to_owned());
    let link = Preview { id: PreviewId::generate(), workspace_id, team, digest: digest(&secret), name, expires_at };
    let create = move |tx: &mut Tx<'_>| {
        if store::preview::of_team(tx.c, workspace_id, &link.team, tx.now)?.len() >= MOST_LINKS {
            return Err(Error::Conflict(format!("a team has {MOST_LINKS} links at most; revoke one")));
        }
        store::preview::insert(tx.c, &link)?;
        audit::record(tx, &actor, "Made a preview link", format!("{}, for {}", link.team, link.name)).map(|()| link)
    };
    Ok((gateway.change(create).await?, format!("preview/{secret}")))
}

pub async fn list(gateway: &Gateway, actor: &Actor, team: &str) -> Result<Vec<Preview>> {
    let (workspace, team, now) = (named(gateway, actor, Role::Admin, team)?.id, team.to_owned(), gateway.clock.now());
    Ok(gateway.store.read(move |c| store::preview::of_team(c, workspace, &team, now)).await?)
}

pub async fn revoke(gateway: &Arc<Gateway>, actor: &Actor, team: &str, id: PreviewId) -> Result<()> {
    let (link, actor) =
        (list(gateway, actor, team).await?.into_iter().find(|it| it.id == id).ok_or_else(unknown)?, actor.clone());
    let revoke = move |tx: &mut Tx<'_>| {
        store::preview::remove(tx.c, id)?;
        audit::record(tx, &actor, "Revoked a preview link", format!("{}, for {}", link.team, link.name))
    };
    gateway.change(revoke).await
}

/// The newest.
pub async fn feedback(gateway: &Gateway, actor: &Actor, team: &str) -> Result<Vec<Remark>> {
    let (workspace, team) = (named(gateway, actor, Role::Admin, team)?.id, team.to_owned());
    let load = move |c: &mut Conn| {
        let all = store::preview::feedback_on(c, workspace, &team, FEEDBACK)?;
        let remark = |feedback: Feedback| {
            let mut text =
                |seq| store::message::get(c, feedback.conversation_id, seq).map(|it| it.map(|it| it.text).unwrap_or_default());
            Ok(Remark { asked: text(feedback.seq - 1)?, reply: text(feedback.seq)?, feedback })
        };
        all.into_iter().map(remark).collect()
    };
    Ok(gateway.store.read(load).await?)
}

impl Guest {
    pub async fn admit(gateway: &Gateway, secret: &str) -> Result<Self> {
        let (digest, now) = (digest(secret), gateway.clock.now());
        let link = gateway.store.read(move |c| store::preview::find(c, &digest, now)).await?.ok_or_else(unknown)?;
        gateway.refresh().await?;
        let workspace = gateway.catalog.get(link.workspace_id).ok_or_else(unknown)?;
        check_gates(&workspace.setup.gates).map(|()| Self { workspace, link })
    }

    pub async fn say(&self, gateway: &Arc<Gateway>, earlier: Option<ConversationId>, text: String) -> Result<ConversationId> {
        let id = self.link.id;
        let tester = test::Tester::Guest(id, MESSAGES_PER_DAY);
        let started =
            test::begin(gateway, self.workspace.clone(), tester, Responder::Team(self.link.team.clone()), earlier, text).await?;
        Ok(started.conversation.id)
    }

    pub async fn chat(&self, gateway: &Gateway, id: ConversationId) -> Result<Chat> {
        let (link, now) = (self.link.clone(), gateway.clock.now());
        let load = move |c: &mut Conn| {
            let found = store::conversation::find(c, link.workspace_id, id)?.filter(|it| it.care.preview == Some(link.id));
            let Some(it) = found else { return Ok(None) };
            let is_answering = it.turn_open && now.since(Timestamp::from_millis(it.care.updated_at)) < test::LONGEST;
            Ok(Some(Chat {
                messages: store::message::public(c, &it, 0, MESSAGES)?,
                feedback: store::preview::feedback_in(c, id)?,
                is_answering,
            }))
        };
        gateway.store.read(load).await?.ok_or_else(|| Error::NotFound("such chat".to_owned()))
    }

    pub async fn comment(&self, gateway: &Arc<Gateway>, id: ConversationId, seq: i64, is_good: bool, text: String) -> Result<()> {
        if !self.chat(gateway, id).await?.messages.iter().any(|it| it.seq == seq && it.author == Author::Agent) {
            return Err(Error::NotFound("such reply".to_owned()));
        }
        if text.chars().count() > FEEDBACK_CHARACTERS {
            return Err(Error::TooLong(FEEDBACK_CHARACTERS));
        }
        let Preview { id: link, workspace_id, team, name: author, .. } = self.link.clone();
        let save = move |tx: &mut Tx<'_>| {
            throttle(tx, &format!("feedback {link}"), 2 * MESSAGES_PER_DAY, DAY)?;
            let feedback = Feedback { conversation_id: id, seq, workspace_id, team, author, is_good, text, created_at: tx.now };
            Ok(store::preview::save_feedback(tx.c, &feedback)?)
        };
        gateway.change(save).await
    }
}

fn unknown() -> Error {
    Error::NotFound("such link: it has expired, or was revoked".to_owned())
}
