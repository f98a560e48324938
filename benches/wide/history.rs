//! A year of a busy workspace, written through the store's own functions.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use sotto::actions::Actor;
use sotto::domain::clock::Timestamp;
use sotto::domain::conversation::Conversation;
use sotto::domain::id::{ChannelId, PlanId};
use sotto::domain::message::{Author, Message};
use sotto::domain::plan::Responder;
use sotto::domain::receipt::{Ending, Outcome, Step};
use sotto::domain::role::Role;
use sotto::gateway::catalog::Workspace;
use sotto::gateway::{Gateway, search, usage};
use sotto::store::{self, Conn};

const TURNS_EACH: i64 = 5;
const WORDS_EACH: usize = 20;
const VOCABULARY_BITS: u32 = 16;
const LABEL_BITS: u32 = 5;
const AT_ONCE: usize = 1_000;
const YEAR_MS: i64 = 365 * 24 * 60 * 60 * 1_000;

/// Each turn has a copy of `steps`. Returns one more conversation, which has a 500th of that many messages.
pub async fn write(gateway: &Arc<Gateway>, actor: &Actor, messages: i64, steps: Vec<Step>) -> anyhow::Result<Conversation> {
    let workspace = actor.workspace(gateway, Role::Owner)?;
    let (responder, count) = (Responder::Team("support".to_owned()), messages / TURNS_EACH / 2);
    let (plan, now) = (workspace.live_plan(&responder).context("the team has no plan")?, gateway.clock.now().millis());
    for first in (0..count).step_by(AT_ONCE) {
        let (workspace, responder, steps) = (workspace.clone(), responder.clone(), steps.clone());
        let batch = move |c: &mut Conn| {
            (first..count).take(AT_ONCE).zip(workspace.channels.values().cycle()).try_for_each(|(number, channel)| {
                let at = Timestamp::from_millis(now - YEAR_MS + YEAR_MS * number / count);
                conversation(c, &workspace, channel.id, (&responder, plan), &steps, (at, TURNS_EACH)).map(drop)
            })
        };
        gateway.store.write(batch).await?;
        usage::catch_up(gateway, None).await?;
        search::catch_up(gateway).await?;
    }
    let (channel, length) =
        (workspace.channels.values().next().context("there is no channel")?.id, (gateway.clock.now(), messages / 1_000));
    Ok(gateway.store.write(move |c| conversation(c, &workspace, channel, (&responder, plan), &steps, length)).await?)
}

fn conversation(
    c: &mut Conn,
    workspace: &Workspace,
    channel: ChannelId,
    (responder, plan): (&Responder, PlanId),
    steps: &[Step],
    (at, turns): (Timestamp, i64),
) -> store::Result<Conversation> {
    let address = format!("c{}@mail.example", at.millis());
    let contact = channels::Contact { name: Some(format!("Zoë Customer {}", at.millis())), ..channels::Contact::at(&address) };
    let identity = store::contact::lock_or_create(c, workspace.id, channel, &contact, Some(&address))?;
    let mut it = Conversation::open(workspace.id, Some((channel, identity.id)), 1, at);
    store::conversation::insert(c, &it)?;
    let mut random = fastrand::Rng::with_seed(at.millis().unsigned_abs());
    for turn in 1..=turns {
        for author in [Author::Contact, Author::Agent] {
            let message = Message::new(it.next_seq(), author, words(&mut random), at);
            store::message::insert(c, &it, &message, None)?;
        }
        it.turn = turn;
        store::turn::start(c, &it, responder, plan, at)?;
        steps.iter().enumerate().try_for_each(|(position, step)| store::turn::add_step(c, &it, position, step))?;
        let ending = Ending { outcome: Outcome::Answered, limit: None, reason: None, urgent: false };
        store::turn::end(c, &it, &ending, Some(it.last_seq), at + Duration::from_secs(3))?;
    }
    store::inbox::set_labels(c, &it, &[format!("label{}", rank(&mut random, LABEL_BITS))])?;
    (it.care.updated_at, it.care.is_counted) = (at.millis(), true);
    match random.u8(..100) {
        0 => it.leave_to_people("The customer asked for a person.", at),
        1 => it.take_over(),
        2 => {}
        _ => it.resolve(at),
    }
    it.wake_at = None;
    store::conversation::save(c, &it).map(|()| it)
}

/// `word1` is the most common, as in a language.
fn words(random: &mut fastrand::Rng) -> String {
    (0..WORDS_EACH).map(|_| format!("word{} ", rank(random, VOCABULARY_BITS))).collect()
}

/// Each doubling of the rank is as likely as the one before.
fn rank(random: &mut fastrand::Rng, bits: u32) -> u32 {
    let least = 1 << random.u32(..bits);
    random.u32(least..least * 2)
}
