//! A year of a busy workspace, written through the store's own functions.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use sotto::domain::clock::Timestamp;
use sotto::domain::conversation::Conversation;
use sotto::domain::id::{ChannelId, PlanId};
use sotto::domain::message::{Author, Message};
use sotto::domain::plan::Responder;
use sotto::domain::receipt::{Ending, Outcome, Step};
use sotto::gateway::catalog::Workspace;
use sotto::gateway::{Gateway, usage};
use sotto::store::{self, Conn};

const TURNS_EACH: i64 = 5;
const AT_ONCE: usize = 1_000;
const YEAR_MS: i64 = 365 * 24 * 60 * 60 * 1_000;

/// Each turn has a copy of `steps`.
pub async fn write(gateway: &Arc<Gateway>, workspace: &Arc<Workspace>, messages: i64, steps: Vec<Step>) -> anyhow::Result<()> {
    let (responder, count) = (Responder::Team("support".to_owned()), messages / TURNS_EACH / 2);
    let (plan, now) = (workspace.live_plan(&responder).context("the team has no plan")?, gateway.clock.now().millis());
    for first in (0..count).step_by(AT_ONCE) {
        let (workspace, responder, steps) = (workspace.clone(), responder.clone(), steps.clone());
        let batch = move |c: &mut Conn| {
            (first..count).take(AT_ONCE).zip(workspace.channels.values().cycle()).try_for_each(|(number, channel)| {
                let at = Timestamp::from_millis(now - YEAR_MS + YEAR_MS * number / count);
                conversation(c, &workspace, channel.id, (&responder, plan), &steps, at)
            })
        };
        gateway.store.write(batch).await?;
        usage::catch_up(gateway, None).await?;
    }
    Ok(())
}

fn conversation(
    c: &mut Conn,
    workspace: &Workspace,
    channel: ChannelId,
    (responder, plan): (&Responder, PlanId),
    steps: &[Step],
    at: Timestamp,
) -> store::Result<()> {
    let identity =
        store::contact::lock_or_create(c, workspace.id, channel, &channels::Contact::at(at.millis().to_string()), None)?;
    let mut it = Conversation::open(workspace.id, Some((channel, identity.id)), 1, at);
    store::conversation::insert(c, &it)?;
    for turn in 1..=TURNS_EACH {
        for author in [Author::Contact, Author::Agent] {
            let message = Message::new(it.next_seq(), author, "A message of the usual length. ".repeat(5), at);
            store::message::insert(c, &it, &message, None)?;
        }
        it.turn = turn;
        store::turn::start(c, &it, responder, plan, at)?;
        steps.iter().enumerate().try_for_each(|(position, step)| store::turn::add_step(c, &it, position, step))?;
        let ending = Ending { outcome: Outcome::Answered, limit: None, reason: None, urgent: false };
        store::turn::end(c, &it, &ending, Some(it.last_seq), at + Duration::from_secs(3))?;
    }
    store::conversation::save(c, &it)
}
