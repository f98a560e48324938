//! Claims a conversation for a turn, in the transaction that made it due wherever there is room.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::above::Errand;
use super::catalog::Workspace;
use super::live::News;
use super::thread::{self, Route};
use super::{Tx, turn};
use crate::domain::calendar::Month;
use crate::domain::care::{Care, Purpose};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::id::PlanId;
use crate::domain::message::Author;
use crate::domain::plan::Responder;
use crate::domain::receipt::Step;
use crate::runtime::Case;
use crate::store::node::Claim;
use crate::store::{self, Conn, Result};

/// The token ceiling shortens history well before this.
const MOST_MESSAGES: usize = 200;
const PREVIOUS_MESSAGES: usize = 6;
const FOR_A_COLLEAGUE: &str = "A colleague will send the reply as their own, so don't hand off.";
const MAIL_PERIOD: Duration = Duration::from_hours(1);

/// All that a turn needs, so that it can start without another query.
pub struct Claimed {
    pub(super) workspace: Arc<Workspace>,
    pub(super) conversation: Conversation,
    pub(super) route: Option<Route>,
    pub(super) plan: PlanId,
    pub(super) case: Case,
    pub(super) steps: Vec<Step>,
    pub(super) next_position: usize,
    pub(super) crashes: usize,
    pub(super) limited_until: Option<Timestamp>,
    pub(super) is_past_cap: bool,
    pub(super) is_asked: bool,
    pub(super) errand: Option<Errand>,
}

/// The caller saves the conversation.
pub(super) fn if_waiting(tx: &mut Tx<'_>, conversation: &mut Conversation, route: Route) -> Result<()> {
    // Those that have waited longer go first.
    if conversation.waits() && (tx.gateway.turns.has_backlog(conversation.workspace) || !admit(tx, conversation, route)?) {
        tx.after_commit(|gateway| {
            gateway.wake.notify_one();
            gateway.live.tell(|| News::Work);
        });
    }
    Ok(())
}

/// Returns false, and leaves the conversation waiting, if there is no room.
pub(super) fn admit(tx: &mut Tx<'_>, conversation: &mut Conversation, route: Route) -> Result<bool> {
    let Some(workspace) = tx.gateway.catalog.get(conversation.workspace) else { return Ok(false) };
    let Some(plan) = workspace.live_plan(&route.channel.setup.responder).filter(|_| !workspace.setup.inbox.paused) else {
        thread::cancel_turn(tx, conversation)?;
        conversation.leave_to_people(
            if workspace.setup.inbox.paused { "Automated replies are paused." } else { "People answer this channel." },
            tx.now,
        );
        return Ok(true);
    };
    let claim = Claim::Turn { conversation: conversation.id, fence: conversation.fence + 1 };
    let Some(ticket) = tx.gateway.turns.take(workspace.id, claim) else { return Ok(false) };
    if route.channel.is_mail() && !conversation.turn_open && !count_mail(tx, conversation)? {
        conversation.leave_to_people("Too many mails came in too short a time.", tx.now);
        return Ok(true);
    }
    let responder = route.channel.setup.responder.clone();
    let claimed = begin(tx, workspace, conversation, Some(route), (&responder, plan))?;
    tx.after_commit(move |gateway| drop(gateway.spawn(turn::run_admitted(gateway.clone(), claimed, ticket))));
    Ok(true)
}

/// Returns whether a reply may go. A machine in a loop may open a new thread each time, so the count is the sender's.
fn count_mail(tx: &mut Tx<'_>, conversation: &mut Conversation) -> Result<bool> {
    let Some(identity) = conversation.identity else { return Ok(true) };
    let (count, until) = store::contact::count_mail_turn(tx.c, identity, tx.now, MAIL_PERIOD)?;
    let excess = count.saturating_sub(tx.gateway.limits.mails_per_contact);
    if excess > 0 {
        conversation.limited_until = Some(until);
    }
    // The first one past the limit gets the fallback.
    Ok(excess <= 1)
}

/// Opens a turn under `live_plan`, or resumes the open one under its own.
pub fn begin(
    tx: &mut Tx<'_>,
    workspace: Arc<Workspace>,
    conversation: &mut Conversation,
    route: Option<Route>,
    (responder, live_plan): (&Responder, PlanId),
) -> Result<Claimed> {
    conversation.claim(Some(tx.gateway.node));
    let (plan, crashes, steps) = if conversation.turn_open {
        let (plan, crashes) = store::turn::resume(tx.c, conversation)?;
        (plan, crashes, store::turn::steps(tx.c, conversation.id, conversation.turn)?)
    } else {
        (conversation.turn, conversation.turn_open) = (conversation.turn + 1, true);
        store::turn::start(tx.c, conversation, responder, live_plan, tx.now)?;
        (live_plan, 0, Vec::new())
    };
    let limited_until = conversation.rate_limited_until(tx.gateway.limits.replies_per_contact, tx.now);
    let is_past_cap = workspace.setup.budget.has_cap() && store::usage::percent(tx.c, workspace.id, Month::of(tx.now))? >= 100;
    let mut case = load_case(tx.c, conversation)?;
    case.vouched = route.as_ref().map(|route| route.channel.vouches(&route.address)).unwrap_or_default();
    case.challenged = conversation.care.challenge.clone().filter(|it| it.expires_at > tx.now).map(|it| it.email);
    // A test takes an address on trust, which would show a preview's guest any customer's data.
    case.can_mail = if conversation.is_test { conversation.care.preview.is_none() } else { tx.gateway.can_mail_from(&workspace) };
    if conversation.is_test
        || workspace.plans.get(responder).is_some_and(|(_, plan)| plan.members().any(|member| member.remembers))
    {
        load_memory(tx.c, conversation, &mut case)?;
    }
    Ok(Claimed {
        workspace,
        conversation: conversation.clone(),
        route,
        plan,
        case,
        next_position: if steps.is_empty() { 0 } else { store::turn::next_position(tx.c, conversation)? },
        steps,
        crashes,
        limited_until,
        is_past_cap,
        is_asked: false,
        errand: None,
    })
}

/// A turn whose reply goes to the person who asked for it. It takes up the contact's last messages, answered or not.
pub fn begin_draft(tx: &mut Tx<'_>, conversation: &mut Conversation, plan: (&Responder, PlanId)) -> Result<Claimed> {
    let (workspace, route) = (tx.workspace(conversation)?, Route::of(tx, conversation)?);
    let mut claimed = begin(tx, workspace, conversation, route, plan)?;
    let Case { history, unanswered, setting, .. } = &mut claimed.case;
    setting.push(FOR_A_COLLEAGUE.to_owned());
    if unanswered.is_empty() {
        let later = history.split_off(history.iter().rposition(|it| it.author == Author::Contact).map_or(0, |last| last + 1));
        let sent = later.iter().filter(|it| it.author == Author::Person);
        setting.extend(
            sent.map(|it| format!("After the customer's last message, that colleague wrote: {}", Value::from(it.text.as_str()))),
        );
        *unanswered = history.split_off(history.iter().rposition(|it| it.author != Author::Contact).map_or(0, |last| last + 1));
    }
    claimed.case.is_handed_off = false;
    Ok(Claimed { is_asked: true, limited_until: None, ..claimed })
}

fn load_case(c: &mut Conn, conversation: &Conversation) -> Result<Case> {
    let mut case = Case::new(store::message::public(c, conversation, 0, MOST_MESSAGES)?, conversation.covered_seq);
    case.is_handed_off = conversation.care.call.as_ref().is_some_and(|call| call.told_at.is_some());
    case.consultations_used = conversation.consultations;
    let Care { purpose, verified_email, has_reviews, told, .. } = &conversation.care;
    (case.purpose, case.verified_email) = (*purpose, verified_email.clone());
    case.is_test = conversation.is_test && *purpose == Purpose::Support;
    if *has_reviews {
        (case.news, case.reviews) =
            store::review::of_conversation(c, conversation.id)?.into_iter().partition(|it| it.news > *told);
    }
    if conversation.consultations > 0 {
        case.consultations =
            store::turn::earlier_consultations(c, conversation)?.iter().filter_map(Step::consultation).cloned().collect();
    }
    for previous in store::conversation::earlier(c, conversation, 1)? {
        // An old plea for a person would be handed off again.
        case.previous = store::message::public(c, &previous, previous.handed_off_seq, PREVIOUS_MESSAGES)?;
    }
    Ok(case)
}

fn load_memory(c: &mut Conn, conversation: &Conversation, case: &mut Case) -> Result<()> {
    case.workspace_facts = store::memory::about(c, conversation.workspace, None)?;
    if let Some(identity) = conversation.identity {
        let contact = store::contact::get(c, conversation.workspace, identity)?.contact;
        case.contact_facts = store::memory::about(c, conversation.workspace, Some(contact))?;
    }
    Ok(())
}
