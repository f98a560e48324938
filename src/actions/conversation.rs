//! Who has a customer's conversation, and where it stands.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::{Actor, Error, Result, throttle};
use crate::domain::clock::{DAY, Timestamp};
use crate::domain::conversation::{Conversation, Status};
use crate::domain::id::{ConversationId, PersonId};
use crate::domain::person;
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::gateway::thread::{self, Route};
use crate::gateway::{Gateway, Tx, closing, turn};
use crate::store;

pub const MOST_IN_BULK: usize = 10_000;
const BULK_AT_ONCE: usize = 64;
const MOST_LABELS: usize = 20;
const LONGEST_SNOOZE: Duration = DAY.saturating_mul(366);
const TYPING_LASTS: Duration = Duration::from_secs(6);
const DRAFTS_PER_MINUTE: usize = 10;

#[derive(Clone)]
pub enum Change {
    TakeOver,
    HandBack,
    /// Refused where the customer was promised a person.
    HandBackUnlessPromised,
    /// Refused if the customer has written after the message `seen`.
    Resolve {
        seen: Option<i64>,
    },
    Assign(Option<PersonId>),
    Snooze(Option<Timestamp>),
    Label(Vec<String>),
    Retry(i64),
    /// Up to this message.
    Read(i64),
}

pub async fn apply(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId, wanted: Change) -> Result<Conversation> {
    change(gateway, actor, id, move |tx, actor, conversation| {
        match wanted {
            Change::TakeOver => seize(tx, actor, conversation)?,
            Change::HandBackUnlessPromised
                if conversation.care.call.as_ref().is_some_and(|call| call.urgent || call.told_at.is_some()) =>
            {
                return Err(Error::Conflict("the customer was promised a person".to_owned()));
            }
            Change::HandBack | Change::HandBackUnlessPromised => hand_back(tx, actor, conversation)?,
            Change::Resolve { seen } => resolve(tx, actor, conversation, seen)?,
            Change::Assign(person) => assign(tx, actor, conversation, person)?,
            Change::Snooze(Some(until)) => snooze(tx, actor, conversation, until)?,
            Change::Snooze(None) if conversation.care.snoozed_until.is_some() => conversation.unsnooze(tx.now),
            Change::Snooze(None) => {}
            Change::Label(typed) => store::inbox::set_labels(tx.c, conversation, &labels(&typed)?)?,
            Change::Retry(seq) => retry(tx, conversation, seq)?,
            Change::Read(seq) => conversation.care.read_seq = conversation.care.read_seq.max(seq.min(conversation.last_seq)),
        }
        Route::of(tx, conversation)?.inspect(|route| route.announce(tx));
        Ok(conversation.clone())
    })
    .await
}

/// Returns how many took the change. The others are gone, or can't take it.
pub async fn apply_to_all(gateway: &Arc<Gateway>, actor: &Actor, all: &[ConversationId], wanted: &Change) -> Result<usize> {
    if all.len() > MOST_IN_BULK {
        return Err(Error::Invalid(format!("choose {MOST_IN_BULK} conversations at most")));
    }
    let mut changed = 0;
    for some in all.chunks(BULK_AT_ONCE) {
        for result in join_all(some.iter().map(|id| apply(gateway, actor, *id, wanted.clone()))).await {
            match result {
                Err(Error::NotFound(_) | Error::Conflict(_)) => {}
                other => changed += other.map(|_| 1)?,
            }
        }
    }
    Ok(changed)
}

/// Takes over, so that the team's answer goes to the person alone. It comes as a private message.
pub async fn ask_for_draft(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId) -> Result<Conversation> {
    let (claimed, conversation) = change(gateway, actor, id, |tx, actor, conversation| {
        throttle(tx, &format!("drafts {}", actor.id), DRAFTS_PER_MINUTE, Duration::from_mins(1))?;
        let workspace = tx.workspace(conversation)?;
        let own = conversation.channel.and_then(|id| workspace.channel(id)).map(|channel| channel.setup.responder.clone());
        let mut responders = own.into_iter().chain(workspace.setup.default_team().cloned().map(Responder::Team));
        let live = responders.find_map(|responder| Some((workspace.live_plan(&responder)?, responder)));
        let (plan, responder) = live.ok_or_else(|| Error::Conflict("there is no team to ask".to_owned()))?;
        if conversation.last_contact_seq == 0 {
            return Err(Error::Conflict("the customer has not written yet, so there is nothing to answer".to_owned()));
        }
        seize(tx, actor, conversation)?;
        Ok((turn::begin_draft(tx, conversation, (&responder, plan))?, conversation.clone()))
    })
    .await?;
    turn::run_detached(gateway, claimed);
    Ok(conversation)
}

pub async fn show_typing(gateway: &Arc<Gateway>, actor: &Actor, id: ConversationId) -> Result<()> {
    change(gateway, actor, id, move |tx, actor, _| {
        actor.in_person().map_or(Ok(()), |person| Ok(store::inbox::set_typing(tx.c, id, person, tx.now + TYPING_LASTS)?))
    })
    .await
}

pub(super) fn seize(tx: &mut Tx<'_>, actor: &Actor, conversation: &mut Conversation) -> Result<()> {
    check_latest(tx, conversation)?;
    thread::silence_team(tx, conversation)?;
    if conversation.status(tx.now) != Status::WithPerson {
        (conversation.assignee, conversation.care.updated_at) = (None, tx.now.millis());
        tell(tx, actor, conversation, "took over")?;
    }
    conversation.assignee = conversation.assignee.or(actor.in_person());
    conversation.take_over();
    Ok(())
}

fn hand_back(tx: &mut Tx<'_>, actor: &Actor, conversation: &mut Conversation) -> Result<()> {
    check_open(tx, conversation)?;
    if conversation.stored_status == Status::WithPerson {
        // A draft may be under way.
        thread::cancel_turn(tx, conversation)?;
        conversation.take_over();
    }
    if conversation.status(tx.now) != Status::Automated {
        tell(tx, actor, conversation, "handed back")?;
    }
    Ok(thread::hand_back(tx, conversation)?)
}

fn resolve(tx: &mut Tx<'_>, actor: &Actor, conversation: &mut Conversation, seen: Option<i64>) -> Result<()> {
    if seen.is_some_and(|seen| seen < conversation.last_contact_seq) {
        return Err(Error::Conflict("the customer has just written again; read that first".to_owned()));
    }
    if conversation.has_untold_news() {
        return Err(Error::Conflict("the customer has not heard the outcome of a review; reply, or hand it back".to_owned()));
    }
    let is_idle = conversation.status(tx.now) == Status::Resolved;
    if !is_idle {
        tell(tx, actor, conversation, "resolved it")?;
    }
    Ok(closing::close(tx, conversation, is_idle)?)
}

/// A colleague is called, and the conversation waits in the queue until they come.
fn assign(tx: &mut Tx<'_>, actor: &Actor, conversation: &mut Conversation, to: Option<PersonId>) -> Result<()> {
    check_open(tx, conversation)?;
    if std::mem::replace(&mut conversation.assignee, to) == to {
        return Ok(());
    }
    let Some(to) = to else { return tell(tx, actor, conversation, "unassigned it") };
    let member = store::person::members(tx.c, conversation.workspace)?.into_iter().find(|(person, _)| person.id == to);
    let (person, _) = member.ok_or_else(|| Error::Invalid("the assignee is not a member of this workspace".to_owned()))?;
    if actor.in_person() != Some(to) {
        conversation.call_person(&format!("{} assigned it to {}.", actor.called, person.name), tx.now);
        conversation.ring_again(tx.now);
    }
    tell(tx, actor, conversation, &format!("assigned it to {}", person.name))
}

fn snooze(tx: &mut Tx<'_>, actor: &Actor, conversation: &mut Conversation, until: Timestamp) -> Result<()> {
    check_open(tx, conversation)?;
    if until <= tx.now || until > tx.now + LONGEST_SNOOZE {
        return Err(Error::Invalid("snooze until a time within the next year".to_owned()));
    }
    if conversation.stored_status == Status::Automated {
        seize(tx, actor, conversation)?;
    }
    conversation.snooze(until);
    let time = tx.workspace(conversation)?.setup.inbox.hours.local(until);
    tell(tx, actor, conversation, &format!("snoozed it until {time}"))
}

fn retry(tx: &mut Tx<'_>, conversation: &mut Conversation, seq: i64) -> Result<()> {
    thread::retry(tx, conversation, seq)?
        .then_some(())
        .ok_or_else(|| Error::Conflict("no part of this message has failed".to_owned()))
}

fn labels(typed: &[String]) -> Result<Vec<String>> {
    let names = typed.iter().filter(|name| !name.trim().is_empty()).map(|name| person::name("labels", &name.to_lowercase()));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    if names.len() > MOST_LABELS { Err(Error::Invalid(format!("use {MOST_LABELS} labels at most"))) } else { Ok(names) }
}

pub(super) fn tell(tx: &mut Tx<'_>, actor: &Actor, conversation: &mut Conversation, deed: &str) -> Result<()> {
    thread::notice(tx, conversation, &format!("{} {deed}.", actor.called))?;
    Ok(())
}

fn check_open(tx: &Tx<'_>, conversation: &Conversation) -> Result<()> {
    let is_open = conversation.status(tx.now) != Status::Resolved;
    is_open.then_some(()).ok_or_else(|| Error::Conflict("this conversation has ended; take it over first".to_owned()))
}

/// An ended conversation can be reopened until the contact starts the next. After that, two voices would speak.
fn check_latest(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<()> {
    let Some(identity) = conversation.identity.filter(|_| conversation.status(tx.now) == Status::Resolved) else { return Ok(()) };
    let latest = store::conversation::lock_latest(tx.c, conversation.workspace, identity, conversation.thread)?;
    latest
        .is_none_or(|latest| latest.id == conversation.id)
        .then_some(())
        .ok_or_else(|| Error::Conflict("this conversation has ended, and the customer has started a newer one".to_owned()))
}

pub(super) async fn change<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    id: ConversationId,
    work: impl FnOnce(&mut Tx<'_>, &Actor, &mut Conversation) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (workspace, actor) = (actor.acting_as(Role::Agent)?, actor.clone());
    let change = move |tx: &mut Tx<'_>| {
        let found = store::conversation::lock(tx.c, workspace, id)?.filter(|conversation| !conversation.is_test);
        let mut conversation = found.ok_or_else(|| Error::NotFound("such conversation".to_owned()))?;
        let value = work(tx, &actor, &mut conversation)?;
        thread::watch_over(tx, &mut conversation)?;
        store::conversation::save(tx.c, &conversation)?;
        Ok(value)
    };
    gateway.change(change).await
}
