//! "Wrong answer": from a reply to the passages that it used, and to a correction that takes one's place.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::knowledge::{add_answer, sources};
use super::setup::edit;
use super::{Actor, Error, Result};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, PassageId};
use crate::domain::knowledge::{Citation, Passage};
use crate::domain::message::Author;
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::text::clip_middle;
use crate::gateway::Gateway;
use crate::store::{self, Conn};

const OTHER_REPLIES: usize = 50;
const QUESTION_BYTES: usize = 300;

/// What one automated reply rests on.
#[derive(Serialize, JsonSchema)]
pub struct Grounds {
    pub question: String,
    pub reply: String,
    /// The last one that was asked.
    pub agent: String,
    pub passages: Vec<Used>,
}

#[derive(Serialize, JsonSchema)]
pub struct Used {
    #[serde(flatten)]
    pub citation: Citation,
    pub content: Passage,
    /// The newest of the other replies that used it.
    pub others: Vec<OtherReply>,
}

#[derive(Serialize, JsonSchema)]
pub struct OtherReply {
    pub conversation: ConversationId,
    pub seq: i64,
    pub text: String,
    pub created_at: Timestamp,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    /// One that the reply used. Without it, the answer is added beside what is known.
    pub passage: Option<PassageId>,
    /// Needed without a passage.
    pub question: Option<String>,
    pub text: String,
}

pub async fn grounds(gateway: &Gateway, actor: &Actor, id: ConversationId, seq: i64) -> Result<Grounds> {
    actor.acting_as(Role::Admin)?;
    let conversation = super::inbox::find(gateway, actor, id).await?;
    gateway
        .store
        .read(move |c| load(c, &conversation, seq))
        .await?
        .ok_or_else(|| Error::NotFound("such automated reply".to_owned()))
}

pub async fn correct(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId, seq: i64, correction: Correction) -> Result<()> {
    let (workspace, Grounds { agent, passages, .. }) = (actor.workspace, grounds(gateway, actor, id, seq).await?);
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        let Some(wrong) = correction.passage else {
            let question = correction.question.unwrap_or_default();
            return add_answer(tx, workspace, sources(setup, &agent)?, &question.clone(), vec![question], &correction.text)
                .map(drop);
        };
        let used = passages.into_iter().find(|used| used.citation.passage == wrong);
        let Used { citation, content, .. } = used.ok_or_else(|| Problem::at("passage", "the reply did not use this passage"))?;
        let sources = sources(setup, &citation.agent)?;
        let origin = sources.iter().find(|source| source.shelf.name == citation.source);
        // One whose source is gone may have been internal.
        let internal = origin.is_none_or(|source| source.shelf.internal);
        let corrected = origin.map(|source| source.corrected.clone().unwrap_or(citation.source));
        sources.retain(|source| source.shelf.corrects != Some(wrong));
        let name = format!("Correction: {}", citation.title);
        let added = add_answer(tx, workspace, sources, &name, content.titles, &correction.text)?;
        (added.shelf.internal, added.shelf.corrects, added.corrected) = (internal, Some(wrong), corrected);
        Ok(())
    })
    .await
}

fn load(c: &mut Conn, conversation: &Conversation, seq: i64) -> store::Result<Option<Grounds>> {
    let (id, workspace) = (conversation.id, conversation.workspace);
    let (receipt, reply) = (store::turn::of_replies(c, conversation, seq, seq)?.pop(), store::message::get(c, id, seq)?);
    let Some((receipt, reply)) = receipt.zip(reply) else { return Ok(None) };
    let asked =
        store::message::page(c, conversation, Some(seq), 10)?.into_iter().find(|message| message.author == Author::Contact);
    let mut passages = Vec::new();
    for citation in receipt.passages() {
        let Some(content) = store::knowledge::passage(c, workspace, citation.passage)? else { continue };
        let mut others = Vec::new();
        for (conversation, at) in store::knowledge::replies_citing(c, workspace, citation.passage, OTHER_REPLIES)? {
            let other = store::message::get(c, conversation, at)?.filter(|_| (conversation, at) != (id, seq));
            others.extend(other.map(|it| OtherReply { conversation, seq: at, text: it.text, created_at: it.created_at }));
        }
        passages.push(Used { citation: citation.clone(), content, others });
    }
    let agent = receipt.consultations().last().map(|(step, _)| step.agent.clone()).or(reply.author_id).unwrap_or_default();
    let question = asked.map(|message| clip_middle(&message.text, QUESTION_BYTES).into_owned()).unwrap_or_default();
    Ok(Some(Grounds { question, reply: reply.text, agent, passages }))
}
