//! What a turn does beside replying, in a transaction that holds its conversation.

use super::{Tx, review, verification};
use crate::domain::care::Purpose;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ContactId, FactId, ReviewId};
use crate::domain::memory::Fact;
use crate::domain::receipt::ToolState;
use crate::domain::review::{Matter, Review, ReviewState, WAITS};
use crate::runtime::Act;
use crate::store::{self, Conn, Result};

pub(super) enum Acted {
    Said(ToolState, String),
    /// It needs no sign-off, and the turn is to run it now.
    Approved(ReviewId),
}

#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// The turn only drafts, so nothing happens without a person.
    pub is_draft: bool,
    /// It was cut off before, and may have done the same then.
    pub is_resumed: bool,
}

pub(super) fn act(tx: &mut Tx<'_>, conversation: &mut Conversation, agent: String, act: Act, manner: Manner) -> Result<Acted> {
    let done = |text: &str| Acted::Said(ToolState::Done, text.to_owned());
    let failed = |text: &str| Acted::Said(ToolState::Failed, text.to_owned());
    let (matter, is_trusted) = match act {
        Act::Change { tool: it, arguments, is_guess } => {
            let is_trusted = !it.tool.needs_sign_off() && !is_guess;
            (Matter::Call { tool: it.key.clone(), target: it.target.clone(), arguments }, is_trusted)
        }
        Act::Power(..) => return Ok(failed("That can be done only in a room.")),
        Act::AskStaff(question) => (Matter::Question { question }, false),
        Act::Remember(text) => {
            let author = tx.workspace(conversation)?.setup.agent_name(&agent).to_owned();
            let fact = Fact { id: FactId::generate(), contact: subject(tx.c, conversation)?, text, author, created_at: tx.now };
            let is_kept = store::memory::add(tx.c, conversation.workspace, &fact)?.is_some();
            return Ok(if is_kept { done("Remembered.") } else { failed("The memory is full. Forget something first.") });
        }
        Act::OpenTicket { .. } if manner.is_draft => {
            return Ok(failed("No ticket can be opened in a draft. Say that a person should open one."));
        }
        Act::OpenTicket { title, description } => {
            let workspace = tx.workspace(conversation)?;
            let by = super::ticket::Doer { name: workspace.setup.agent_name(&agent), id: &agent };
            let key = super::ticket::customer::report(tx, conversation, by, [title, description, String::new()])?;
            return Ok(key.map_or_else(
                || failed("No ticket can be opened. Hand it off."),
                |key| done(&format!("The ticket {key} is open.")),
            ));
        }
        Act::Forget(id) => return store::memory::remove(tx.c, conversation.workspace, id).map(|_| done("Forgotten.")),
        Act::SendCode(email) if conversation.is_test => {
            conversation.care.verified_email = Some(email);
            return Ok(Acted::Said(
                ToolState::Withheld,
                "This is a test, so no code was mailed. The address counts as verified from the next message on.".to_owned(),
            ));
        }
        Act::SendCode(email) => {
            let is_sent = !manner.is_draft && verification::send_code(tx, conversation, email)?;
            return Ok(if is_sent {
                done("The code is on its way. Ask the customer to type it here.")
            } else {
                failed("No code can be sent now.")
            });
        }
    };
    let earlier = store::review::related(tx.c, conversation)?;
    let is_of_turn = |it: &Review| (it.conversation, it.turn) == (conversation.id, conversation.turn);
    if let Some(same) = earlier.iter().find(|it| it.matter == matter && (!it.is_settled() || is_of_turn(it))) {
        return Ok(said(same));
    }
    if earlier.iter().filter(|it| it.conversation == conversation.id).count() >= review::MOST_PER_CONVERSATION {
        return Ok(failed("This conversation has made too many requests. Hand it off."));
    }
    // A model that tries again in other words must not do a thing twice.
    let is_in_doubt = |it: &Review| it.state == ReviewState::Unknown || (manner.is_resumed && is_of_turn(it));
    let may_run =
        is_trusted && !manner.is_draft && !earlier.iter().any(|it| it.matter.tool() == matter.tool() && is_in_doubt(it));
    let opened = review::open(tx, conversation, agent, matter, may_run)?;
    Ok(if may_run { Acted::Approved(opened.id) } else { said(&opened) })
}

/// What a model is told of it.
pub(super) fn words(review: &Review) -> (ToolState, String) {
    match review.state {
        ReviewState::Done | ReviewState::Answered => (ToolState::Done, review.result.clone()),
        _ if review.is_settled() => (ToolState::Failed, format!("It {}. {}", review.standing(), review.result)),
        _ => (ToolState::Waiting, WAITS.to_owned()),
    }
}

fn said(review: &Review) -> Acted {
    let (state, text) = words(review);
    Acted::Said(state, text)
}

/// Whom a new fact is about. Only where staff speak is it the workspace.
fn subject(c: &mut Conn, conversation: &Conversation) -> Result<Option<ContactId>> {
    if conversation.care.purpose == Purpose::Teaching {
        return Ok(None);
    }
    Ok(Some(store::contact::get(c, conversation.workspace, conversation.identity.ok_or(diesel::NotFound)?)?.contact))
}
