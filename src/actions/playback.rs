//! A turn as it was recorded, with the messages around it. Nothing here calls a model.

use super::test::LONGEST;
use super::{Actor, Error, Result};
use crate::domain::care::Purpose;
use crate::domain::conversation::Conversation;
use crate::domain::id::ConversationId;
use crate::domain::message::{Author, Message};
use crate::domain::plan::{Plan, Responder};
use crate::domain::receipt::{Outcome, Receipt};
use crate::domain::role::Role;
use crate::gateway::Gateway;
use crate::store::turn::Run;
use crate::store::{self, Conn};

const RECENT_RUNS: usize = 10;
const TURNS_OF_A_TEST: usize = 20;
const MESSAGES: usize = 50;

pub struct Scene {
    pub asked: Vec<String>,
    pub receipt: Receipt,
    pub reply: Option<String>,
}

pub struct Playback {
    pub conversation: Conversation,
    pub plan: Plan,
    /// Oldest first. A test has its earlier turns too.
    pub scenes: Vec<Scene>,
    /// Those of the turns before the last scene.
    pub earlier_consultations: usize,
}

/// Each with the message that it answered.
pub async fn recent(gateway: &Gateway, actor: &Actor, responder: Responder) -> Result<Vec<(Run, Option<String>)>> {
    let workspace = actor.acting_as(Role::Agent)?;
    let load = move |c: &mut Conn| {
        let runs = store::turn::recent(c, workspace, &responder, RECENT_RUNS)?;
        let with_question = |run: Run| {
            let seq = run.reply.map(|reply| reply - 1).or(run.outcome.is_none().then_some(run.last_contact_seq));
            let before = seq.map(|seq| store::message::get(c, run.conversation, seq)).transpose()?.flatten();
            Ok((run, before.filter(|message| message.author == Author::Contact).map(|message| message.text)))
        };
        runs.into_iter().map(with_question).collect()
    };
    Ok(gateway.store.read(load).await?)
}

/// Without `turn`, the conversation's last.
pub async fn load(gateway: &Gateway, actor: &Actor, of: &Responder, id: ConversationId, turn: Option<i64>) -> Result<Playback> {
    let playback = load_any(gateway, actor, of, id, turn).await?;
    (playback.conversation.care.purpose != Purpose::Assisting)
        .then_some(playback)
        .ok_or_else(|| Error::NotFound("such run".to_owned()))
}

/// The assistant's too, which only its own person may see.
pub(super) async fn load_any(
    gateway: &Gateway,
    actor: &Actor,
    of: &Responder,
    id: ConversationId,
    turn: Option<i64>,
) -> Result<Playback> {
    let (workspace, whose, now) = (actor.acting_as(Role::Agent)?, of.to_string(), gateway.clock.now());
    let load = move |c: &mut Conn| {
        let Some(conversation) = store::conversation::find(c, workspace, id)? else { return Ok(None) };
        let turn = turn.unwrap_or(conversation.turn);
        let origin = store::turn::origin(c, &conversation, turn)?;
        let Some((_, plan, _)) = origin.filter(|(responder, ..)| *responder == whose) else { return Ok(None) };
        let most = if conversation.is_test { TURNS_OF_A_TEST } else { 1 };
        let receipts = store::turn::receipts(c, &conversation, Some(turn + 1), most)?;
        let end = receipts.first().and_then(|last| last.turn.reply).map(|reply| reply + 1);
        let messages = store::message::page(c, &conversation, end, MESSAGES)?;
        Ok(Some(Playback {
            earlier_consultations: store::turn::earlier_consultations(c, &Conversation { turn, ..conversation.clone() })?.len(),
            scenes: receipts.into_iter().rev().map(|receipt| scene(receipt, &messages)).collect(),
            plan: store::plan::get(c, workspace, plan)?,
            conversation,
        }))
    };
    let mut playback = gateway.store.read(load).await?.ok_or_else(|| Error::NotFound("such run".to_owned()))?;
    for Scene { receipt, .. } in &mut playback.scenes {
        if playback.conversation.is_test
            && playback.conversation.care.room.is_none()
            && now.since(receipt.turn.started_at) > LONGEST
        {
            receipt.turn.outcome.get_or_insert(Outcome::Cancelled);
        }
        actor.redact(std::slice::from_mut(receipt));
    }
    Ok(playback)
}

/// `messages` are newest first.
fn scene(receipt: Receipt, messages: &[Message]) -> Scene {
    let turn = &receipt.turn;
    let came_later = |message: &&Message| match (turn.reply, turn.duration_ms) {
        (Some(reply), _) => message.seq >= reply,
        (None, Some(_)) => message.created_at > turn.started_at,
        (None, None) => false,
    };
    let before = messages.iter().filter(|message| !message.private).skip_while(came_later);
    let mut asked: Vec<_> = before.take_while(|it| it.author == Author::Contact).map(|it| it.text.clone()).collect();
    asked.reverse();
    let reply = messages.iter().find(|message| Some(message.seq) == turn.reply).map(|message| message.text.clone());
    Scene { asked, receipt, reply }
}
