//! A turn's writes. Each is refused unless this turn still holds the conversation.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::above::Errand;
use super::acts::{self, Acted, Manner};
use super::dispatch::report;
use super::ending::{self, Commit};
use super::findings::Findings;
use super::media::wait;
use super::thread::Route;
use super::{Gateway, Tx, claim, review};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::Message;
use crate::domain::receipt::{Step, ToolState};
use crate::domain::review::WAITS;
use crate::domain::text::{clip, storable};
use crate::runtime::{Act, Sink, Suspended};
use crate::store::{self, Conn, Result};

pub(super) struct Ledger {
    gateway: Arc<Gateway>,
    claim: Claim,
    conversation: Arc<Conversation>,
    route: Option<Route>,
    /// Media that join the turn are not waited for after this.
    patience_ends: Instant,
    next_position: AtomicUsize,
    findings: Mutex<Findings>,
    manner: Manner,
    errand: Option<Errand>,
}

#[derive(Clone, Copy)]
struct Claim {
    workspace: WorkspaceId,
    conversation: ConversationId,
    fence: i64,
}

pub(super) enum Committed {
    /// With its message, if it has one.
    Ended(Option<Message>),
    /// Nothing was sent, because of these messages.
    Outdated(Vec<Message>),
}

impl Claim {
    fn lock(self, c: &mut Conn) -> Result<Option<Conversation>> {
        Ok(store::conversation::lock(c, self.workspace, self.conversation)?
            .filter(|conversation| conversation.fence == self.fence))
    }
}

impl Ledger {
    pub fn new(
        gateway: Arc<Gateway>,
        conversation: &Conversation,
        route: Option<Route>,
        next_position: usize,
        patience_ends: Instant,
        findings: Findings,
        manner: Manner,
    ) -> Self {
        let claim = Claim { workspace: conversation.workspace, conversation: conversation.id, fence: conversation.fence };
        let (next_position, findings) = (next_position.into(), findings.into());
        Self {
            gateway,
            claim,
            conversation: conversation.clone().into(),
            route,
            patience_ends,
            next_position,
            findings,
            manner,
            errand: None,
        }
    }

    /// In a room, an agent has tools that change Sotto itself.
    pub fn on(self, errand: Option<Errand>) -> Self {
        Self { errand, ..self }
    }

    /// Stores the reply with its outbox rows, its last step and the last message that it covers.
    pub async fn commit(&self, mut commit: Commit) -> Result<Committed, Suspended> {
        let (claim, route, step) = (self.claim, self.route.clone(), commit.draft.step.take().map(|step| self.place(step)));
        let (seen, findings) = (commit.draft.covered_seq, self.findings.lock().clone());
        let work = move |tx: &mut Tx<'_>| {
            let Some(mut conversation) = claim.lock(tx.c)? else { return Ok(None) };
            if let Some((position, step)) = step {
                store::turn::add_step(tx.c, &conversation, position, &step)?;
            }
            if commit.may_redraft && conversation.last_contact_seq > seen {
                return Ok(Some(Committed::Outdated(store::message::from_contact(tx.c, conversation.id, seen)?)));
            }
            let message = ending::end(tx, &mut conversation, route.as_ref(), commit, findings)?;
            if let Some(route) = route {
                claim::if_waiting(tx, &mut conversation, route)?;
            }
            store::conversation::save(tx.c, &conversation)?;
            Ok(Some(Committed::Ended(message)))
        };
        match self.or_suspend(self.gateway.change(work).await)? {
            Committed::Outdated(news) => self.with_media(seen, news).await.map(Committed::Outdated),
            reply => Ok(reply),
        }
    }

    async fn with_media(&self, seen: i64, news: Vec<Message>) -> Result<Vec<Message>, Suspended> {
        self.or_suspend(wait::for_media(&self.gateway, &self.conversation, seen, news, Some(self.patience_ends)).await.map(Some))
    }

    fn place(&self, step: Step) -> (usize, Step) {
        self.gateway.metrics.count_step(&step);
        self.findings.lock().add(&step);
        (self.next_position.fetch_add(1, Ordering::Relaxed), step)
    }

    fn or_suspend<T>(&self, written: Result<Option<T>>) -> Result<T, Suspended> {
        let written =
            written.inspect_err(|error| tracing::warn!(conversation = %self.claim.conversation, %error, "a turn is suspended"));
        written.ok().flatten().ok_or(Suspended)
    }
}

#[async_trait]
impl Sink for Ledger {
    async fn record(&self, step: Step, seen: i64) -> Result<Vec<Message>, Suspended> {
        let (conversation, (position, step)) = (self.conversation.clone(), self.place(step));
        let work = move |c: &mut Conn| {
            let Some((last_seq, used)) = store::conversation::hold(c, &conversation)? else { return Ok(None) };
            store::turn::add_step(c, &conversation, position, &step)?;
            if step.granted() > 0 {
                store::conversation::save_consultations(c, &conversation, used + store::big(step.granted()))?;
            }
            Ok(Some(if last_seq > seen { store::message::from_contact(c, conversation.id, seen)? } else { Vec::new() }))
        };
        self.with_media(seen, self.or_suspend(self.gateway.store.write(work).await)?).await
    }

    async fn act(&self, agent: &str, act: Act) -> Result<(ToolState, String), Suspended> {
        if let (Act::Power(name, arguments), Some(errand)) = (&act, &self.errand) {
            let (state, text) = self
                .gateway
                .powers
                .call(&self.gateway, errand, name, arguments.clone())
                .await
                .map_or_else(|why| (ToolState::Failed, why), |text| (ToolState::Done, text));
            return Ok((state, storable(clip(&text, crate::tools::MOST_RESULT_BYTES).into_owned())));
        }
        let (claim, agent, mut manner) = (self.claim, agent.to_owned(), self.manner);
        let work = move |tx: &mut Tx<'_>| {
            let Some(mut conversation) = claim.lock(tx.c)? else { return Ok(None) };
            let workspace = tx.workspace(&conversation)?;
            manner.is_draft |= conversation.channel.is_some_and(|channel| workspace.is_muted(channel));
            let acted = acts::act(tx, &mut conversation, agent, act, manner)?;
            store::conversation::save(tx.c, &conversation).map(|()| Some(acted))
        };
        let approved = match self.or_suspend(self.gateway.change(work).await)? {
            Acted::Said(state, text) => return Ok((state, text)),
            Acted::Approved(id) => id,
        };
        // The call goes on if the turn does not.
        let (sender, outcome) = oneshot::channel();
        let running = review::run(self.gateway.clone(), claim.workspace, approved, Some(sender));
        self.gateway.spawn(async { report(running.await) });
        let outcome = self.gateway.clock.before(self.patience_ends, outcome).await.and_then(Result::ok);
        Ok(outcome.map_or((ToolState::Waiting, WAITS.to_owned()), |review| acts::words(&review)))
    }
}
