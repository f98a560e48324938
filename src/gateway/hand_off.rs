//! Passing a conversation to people.

use super::Tx;
use super::thread::{self, Route};
use crate::domain::clock::DAY;
use crate::domain::conversation::{Conversation, Status};
use crate::domain::hours::Door;
use crate::domain::language::{Sentence, TIME};
use crate::domain::message::Author;
use crate::domain::reply::Reply;
use crate::store::{self, Result};

/// Returns what to tell the customer, unless they were told within a day. `custom` is the team's own wording.
pub(super) fn begin(
    tx: &mut Tx<'_>,
    conversation: &mut Conversation,
    (reason, urgent): (&str, bool),
    custom: Option<&str>,
) -> Result<Option<Reply>> {
    let (voice, now, is_test) = (tx.voice(conversation)?, tx.now, conversation.is_test);
    let hours = &voice.inbox().hours;
    let mut reply = Reply::standing(voice.say(Sentence::HandOff, custom));
    // While nobody can come, the team goes on answering.
    conversation.quiet_until = match hours.door(now) {
        Door::OpenUntil(closing) => Some(closing.map_or(now + DAY, |closing| closing.min(now + DAY))),
        Door::ClosedUntil(opening) => {
            let time = format!("{} ({})", hours.local(opening), hours.time_zone);
            reply = reply.with_line(&voice.say(Sentence::Closed, None).replace(TIME, &time));
            None
        }
    };
    let call = conversation.call_person(reason, now);
    let is_news = is_test || call.told_at.is_none_or(|told| now.since(told) >= DAY);
    (call.reason, call.told_at) = (reason.to_owned(), if is_news { Some(now) } else { call.told_at });
    if urgent {
        conversation.make_urgent(now);
    }
    if !is_news {
        return Ok(None);
    }
    conversation.ring_again(now);
    conversation.handed_off_seq = conversation.last_seq + 1;
    Ok(Some(reply))
}

/// "Talk to a person" asks no model, so no model can refuse it.
pub(super) fn on_request(tx: &mut Tx<'_>, conversation: &mut Conversation, route: &Route) -> Result<()> {
    const REASON: &str = "The customer asked for a person.";
    if conversation.stored_status == Status::WithPerson {
        return Ok(());
    }
    thread::cancel_turn(tx, conversation)?;
    conversation.leave_to_people(REASON, tx.now);
    let workspace = tx.workspace(conversation)?;
    let custom = workspace.plans.get(&route.channel.setup.responder).map(|(_, plan)| plan.hand_off_reply.as_str());
    if !workspace.is_muted(route.channel.id)
        && let Some(reply) = begin(tx, conversation, (REASON, false), custom)?
    {
        let unanswered = store::message::from_contact(tx.c, conversation.id, conversation.covered_seq)?;
        // Outside business hours, the team still takes up what was asked before the click.
        if conversation.quiet_until.is_some() || unanswered.len() == 1 {
            conversation.covered_seq = conversation.last_contact_seq;
        }
        conversation.end_turn(tx.now);
        thread::reply(tx, conversation, Some(route), (Author::Gateway, None), &reply)?;
    }
    Ok(())
}
