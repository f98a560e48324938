//! What becomes of a turn's outcome: it is sent, or kept as a draft for a person.

use super::findings::Findings;
use super::thread::{self, Route};
use super::{Tx, hand_off};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::language::Sentence;
use crate::domain::message::{Author, Message};
use crate::domain::receipt::{Ending, Limit, Outcome};
use crate::domain::reply::Reply;
use crate::runtime::Draft;
use crate::store::{self, Result};

pub(super) struct Commit {
    pub draft: Draft,
    pub agent: String,
    pub may_redraft: bool,
    /// Set by a rate limit.
    pub quiet_until: Option<Timestamp>,
    /// A person asked for a draft.
    pub is_asked: bool,
    /// How much of the conversation's news the turn knew.
    pub told: i64,
}

/// Ends the open turn. Returns its message, if it has one.
pub(super) fn end(
    tx: &mut Tx<'_>,
    conversation: &mut Conversation,
    route: Option<&Route>,
    mut commit: Commit,
    findings: Findings,
) -> Result<Option<Message>> {
    let (workspace, asked) = (tx.workspace(conversation)?, (conversation.covered_seq, commit.draft.covered_seq));
    if !commit.is_asked {
        (conversation.quiet_until, conversation.care.tried) = (commit.quiet_until, commit.told);
        conversation.team_replied(commit.draft.covered_seq, tx.now);
    }
    let message = if commit.is_asked || route.is_some_and(|route| workspace.is_muted(route.channel.id)) {
        keep(tx, conversation, &mut commit)?
    } else if commit.draft.ending.outcome == Outcome::Fallback && asked.0 == asked.1 && conversation.has_untold_news() {
        // The customer asked nothing, so an apology would only puzzle them.
        None
    } else {
        send(tx, conversation, route, &commit)?
    };
    if let Some(text) = commit.draft.unapproved.take() {
        let draft = thread::private(tx, conversation, (Author::Agent, Some(commit.agent.clone())), &text, Vec::new())?;
        conversation.care.draft_seq = Some(draft.seq);
    }
    match commit.draft.ending.outcome {
        Outcome::Answered => conversation.care.told = commit.told,
        Outcome::Fallback | Outcome::HandedOff if !commit.is_asked && commit.told > conversation.care.told => {
            conversation.call_for_news(tx.now)
        }
        _ => {}
    }
    let reply = message.as_ref().map(|message| message.seq);
    store::turn::end(tx.c, conversation, &commit.draft.ending, reply, tx.now)?;
    findings.store(tx, conversation, &commit.agent, commit.draft.ending.outcome, reply, asked)?;
    conversation.care.is_checking = false;
    conversation.end_turn(tx.now);
    Ok(message)
}

fn send(tx: &mut Tx<'_>, conversation: &mut Conversation, route: Option<&Route>, commit: &Commit) -> Result<Option<Message>> {
    let Draft { reply, ending, .. } = &commit.draft;
    let reply = match ending.outcome {
        Outcome::HandedOff => hand_off::begin(tx, conversation, (&reason(ending), ending.urgent), Some(reply.text()))?,
        Outcome::Fallback => {
            conversation.call_person(&reason(ending), tx.now);
            Some(Reply::standing(tx.voice(conversation)?.say(Sentence::Fallback, Some(reply.text()))))
        }
        // No model is trusted to say so.
        _ if conversation.care.is_checking && route.is_some() => {
            Some(reply.clone().with_line(tx.voice(conversation)?.say(Sentence::Checking, None)))
        }
        _ => Some(reply.clone()),
    };
    let Some(mut reply) = reply else { return Ok(None) };
    if let Some(line) = route.and_then(|route| route.channel.setup.disclosure.as_deref()).filter(|_| !conversation.care.disclosed)
    {
        reply = reply.with_line(tx.voice(conversation)?.say(Sentence::Disclosure, Some(line)));
        conversation.care.disclosed = true;
    }
    thread::reply(tx, conversation, route, (Author::Agent, Some(commit.agent.clone())), &reply).map(Some)
}

fn keep(tx: &mut Tx<'_>, conversation: &mut Conversation, commit: &mut Commit) -> Result<Option<Message>> {
    let Draft { reply, ending, unapproved, .. } = &mut commit.draft;
    let is_answer = ending.outcome == Outcome::Answered;
    if !commit.is_asked {
        let why = if is_answer { "A draft waits to be sent.".to_owned() } else { reason(ending) };
        conversation.call_person(&why, tx.now);
        if ending.urgent {
            conversation.make_urgent(tx.now);
        }
    }
    if !is_answer {
        return thread::notice(
            tx,
            conversation,
            &format!("The team has no {}draft. {}", if unapproved.is_some() { "approved " } else { "" }, reason(ending)),
        )
        .map(Some);
    }
    let draft = thread::private(tx, conversation, (Author::Agent, Some(commit.agent.clone())), reply.text(), Vec::new())?;
    (ending.outcome, conversation.care.draft_seq) = (Outcome::Drafted, Some(draft.seq));
    Ok(Some(draft))
}

/// For all of the staff, so without a provider's own words.
fn reason(ending: &Ending) -> String {
    let is_own =
        ending.outcome == Outcome::HandedOff || matches!(ending.limit, Some(Limit::Rate | Limit::Crashes | Limit::MonthlyCap));
    ending.reason.clone().filter(|_| is_own).unwrap_or_else(|| "The team's turn failed. Its receipt says why.".to_owned())
}
