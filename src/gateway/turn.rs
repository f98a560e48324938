//! Runs a claimed turn to its commit.

use std::sync::Arc;
use std::time::Duration;

use opentelemetry::trace::{TraceContextExt, TraceId};
use tokio::task::JoinHandle;
use tracing::Instrument;
use tracing::field::{Empty, display};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::acts::Manner;
use super::ending::Commit;
use super::findings::Findings;
use super::ledger::{Committed, Ledger};
use super::media::wait;
use super::slots::Ticket;
use super::thread::Route;
use super::{Gateway, routing};
use crate::domain::conversation::Conversation;
use crate::domain::limits::MOST_CRASHES;
use crate::domain::message::Message;
use crate::domain::receipt::{Limit, Outcome};
use crate::runtime::{Case, Draft, Suspended, Turn};
use crate::store::{self, Conn};

pub use super::claim::{Claimed, begin, begin_draft};

/// A reply that comes sooner needs no indicator, and could be overtaken by it.
const TYPING_AFTER: Duration = Duration::from_millis(300);
/// A question about a photo often follows the reply to it.
const PICTURED_HISTORY: usize = 2;

/// Returns false if the turn was suspended.
pub(super) async fn run_admitted(gateway: Arc<Gateway>, claimed: Claimed, ticket: Ticket) -> bool {
    let (route, context) = (
        claimed.route.clone().filter(|route| !claimed.workspace.is_muted(route.channel.id)),
        claimed.conversation.context.clone(),
    );
    tokio::select! {
        biased;
        () = ticket.cancelled.cancelled() => true,
        ended = run(&gateway, claimed) => ended.is_ok(),
        () = show_typing(&gateway, route, context) => false,
    }
}

/// Goes on if the caller goes away.
pub fn run_detached(gateway: &Arc<Gateway>, claimed: Claimed) -> JoinHandle<Result<Option<Message>, Suspended>> {
    let inner = gateway.clone();
    gateway.spawn(async move { run(&inner, claimed).await })
}

/// Returns the reply. All that it logs has one trace id, which is OpenTelemetry's where that is on.
async fn run(gateway: &Arc<Gateway>, claimed: Claimed) -> Result<Option<Message>, Suspended> {
    let Claimed { workspace, conversation: Conversation { id, turn, .. }, .. } = &claimed;
    let span = tracing::error_span!(parent: None, "turn", workspace = workspace.slug, conversation = %id, turn, trace_id = Empty);
    let exported = Some(span.context().span().span_context().trace_id()).filter(|id| *id != TraceId::INVALID);
    span.record("trace_id", display(exported.unwrap_or_else(|| fastrand::u128(..).into())));
    work(gateway, claimed).instrument(span).await
}

async fn work(gateway: &Arc<Gateway>, claimed: Claimed) -> Result<Option<Message>, Suspended> {
    let Claimed {
        workspace,
        conversation,
        route,
        plan,
        case,
        steps,
        next_position,
        crashes,
        limited_until,
        is_past_cap,
        is_asked,
        errand,
    } = claimed;
    let case = with_media(gateway, &conversation, case).await;
    let case = case.inspect_err(|error| tracing::warn!(%error, "attachments could not be loaded")).ok().ok_or(Suspended)?;
    let start = gateway.clock.instant();
    let crew = workspace.crew(plan, gateway).await;
    let crew = crew.inspect_err(|error| tracing::warn!(%plan, %error, "a plan could not be loaded")).ok().ok_or(Suspended)?;
    let mut findings = Findings::default();
    (findings.has_knowledge, findings.has_notes) =
        (crew.plan.members().any(|it| !it.knowledge.is_empty()), !case.consultations.is_empty());
    steps.iter().for_each(|step| findings.add(step));
    let (manner, patience_ends) = (
        Manner { is_draft: is_asked, is_resumed: crashes > 0 },
        start + case.limits.unwrap_or(crew.plan.limits).consulting_time(),
    );
    let ledger = Ledger::new(gateway.clone(), &conversation, route, next_position, patience_ends, findings, manner).on(errand);
    let commit = async |draft: Draft, may_redraft| {
        let (ending, agent) = (draft.ending.clone(), crew.plan.coordinator.agent.clone());
        let committed = ledger
            .commit(Commit { draft, agent, may_redraft, quiet_until: limited_until, is_asked, told: conversation.care.news })
            .await?;
        if let Committed::Ended(_) = committed {
            gateway.metrics.count_turn(&ending, gateway.clock.instant() - start);
            let (limit, ms) = (ending.limit.map(<&str>::from), gateway.clock.millis_since(start));
            match ending.outcome {
                Outcome::Fallback => tracing::warn!(limit, ms, "a turn ended in the fallback reply"),
                outcome => tracing::info!(%outcome, limit, ms, "a turn ended"),
            }
        }
        Ok(committed)
    };

    let refusal = match limited_until {
        Some(_) => Some((Limit::Rate, "Too many messages came in too short a time.")),
        None if is_past_cap => Some((Limit::MonthlyCap, "The workspace has met its monthly cap.")),
        None => (crashes >= MOST_CRASHES).then_some((Limit::Crashes, "The turn was cut off again and again.")),
    };
    if let Some((limit, reason)) = refusal {
        return match commit(Draft::fallback(&crew.plan, conversation.last_contact_seq, Some(limit), reason.to_owned()), false)
            .await?
        {
            Committed::Ended(message) => Ok(message),
            Committed::Outdated(_) => Err(Suspended),
        };
    }
    let case = Case { guess: routing::guess(gateway, &workspace, plan, &case).await, ..case };
    let mut turn = Turn::start(&crew, case, steps, &ledger, &gateway.clock).await?;
    loop {
        let draft = turn.compose().await?;
        let may_redraft = turn.may_redraft(&draft);
        match commit(draft, may_redraft).await? {
            Committed::Ended(message) => return Ok(message),
            Committed::Outdated(news) => turn.outdate(news),
        }
    }
}

/// What the last turn said, or why it gave no answer.
pub(super) fn last_answer(c: &mut Conn, conversation: &Conversation) -> store::Result<Result<String, String>> {
    let Some(mut receipt) = store::turn::receipts(c, conversation, None, 1)?.pop() else { return Ok(Err(String::new())) };
    receipt.hide_errors();
    let reply = receipt.turn.reply.filter(|_| receipt.turn.outcome == Some(Outcome::Answered));
    let reply = reply.map(|seq| store::message::get(c, conversation.id, seq)).transpose()?.flatten();
    Ok(reply.map(|message| message.text).ok_or(receipt.turn.reason.unwrap_or_default()))
}

async fn with_media(gateway: &Gateway, conversation: &Conversation, mut case: Case) -> store::Result<Case> {
    let after = case.unanswered.first().map_or(conversation.covered_seq, |first| first.seq - 1);
    case.unanswered = wait::for_media(gateway, conversation, after, case.unanswered, None).await?;
    let older = case.history.len().saturating_sub(PICTURED_HISTORY);
    wait::load_pictures(gateway, conversation, case.history.split_at_mut(older).1).await.map(|()| case)
}

/// Never ends.
async fn show_typing(gateway: &Gateway, route: Option<Route>, context: Option<String>) {
    let Some(Route { channel, address }) = route else { return std::future::pending().await };
    let Some(adapter) = &channel.adapter else {
        let _typing = gateway.live.typing(channel.id, &address);
        return std::future::pending().await;
    };
    let Some(every) = adapter.capabilities().typing_every else { return std::future::pending().await };
    gateway.clock.sleep(TYPING_AFTER).await;
    loop {
        tokio::join!(adapter.show_typing(&address, context.as_deref()), gateway.clock.sleep(every));
    }
}
