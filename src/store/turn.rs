//! Turns and their steps. Each function takes the conversation, and means its current turn.

use std::collections::HashMap;

use diesel::prelude::*;
use diesel::{insert_into, update};

use super::schema::{conversations, messages, plans, steps, turns};
use super::{Conn, Result, big, from_json, prepared};
use crate::domain::clock::Timestamp;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, PlanId, WorkspaceId};
use crate::domain::plan::Responder;
use crate::domain::receipt::{Ending, Outcome, Receipt, Step, TurnRecord};

/// A turn, as a list of them shows it.
#[derive(Queryable, serde::Serialize, schemars::JsonSchema)]
pub struct Run {
    pub conversation: ConversationId,
    pub turn: i64,
    pub is_test: bool,
    pub started_at: Timestamp,
    pub duration_ms: Option<i64>,
    pub outcome: Option<Outcome>,
    /// The `seq` of its reply.
    pub reply: Option<i64>,
    #[serde(skip)]
    pub last_contact_seq: i64,
}

pub fn start(c: &mut Conn, conversation: &Conversation, responder: &Responder, plan: PlanId, now: Timestamp) -> Result<()> {
    let place = (
        turns::responder.eq(responder.to_string()),
        turns::conversation_id.eq(conversation.id),
        turns::number.eq(conversation.turn),
        turns::workspace_id.eq(conversation.workspace),
    );
    q!(
        c,
        insert_into(turns::table).values((place, turns::plan_id.eq(plan), turns::crashes.eq(0), turns::started_at.eq(now))),
        prepared
    )?;
    Ok(())
}

/// Counts one more crash. Returns the turn's plan and the count.
pub fn resume(c: &mut Conn, conversation: &Conversation) -> Result<(PlanId, usize)> {
    let change = update(turns::table.find((conversation.id, conversation.turn))).set(turns::crashes.eq(turns::crashes + 1));
    let (plan, crashes): (PlanId, i64) = q!(c, change.returning((turns::plan_id, turns::crashes)).get_result(c))?;
    Ok((plan, crashes.try_into().unwrap_or_default()))
}

pub fn end(c: &mut Conn, conversation: &Conversation, ending: &Ending, reply: Option<i64>, now: Timestamp) -> Result<()> {
    let result = (turns::outcome.eq(ending.outcome), turns::limit_met.eq(ending.limit), turns::reply_seq.eq(reply));
    let hand_off = (turns::reason.eq(&ending.reason), turns::urgent.eq(ending.urgent));
    let duration = turns::duration_ms.eq((now.into_sql::<diesel::sql_types::BigInt>() - turns::started_at).nullable());
    let key = turns::conversation_id.eq(conversation.id).and(turns::number.eq(conversation.turn));
    q!(c, prepared::update(turns::table, key, (result, hand_off, duration, turns::uncounted.eq(true))), prepared)?;
    Ok(())
}

pub fn add_step(c: &mut Conn, conversation: &Conversation, position: usize, step: &Step) -> Result<()> {
    let row = (
        steps::conversation_id.eq(conversation.id),
        steps::turn.eq(conversation.turn),
        steps::position.eq(big(position)),
        steps::workspace_id.eq(conversation.workspace),
        steps::kind.eq(<&str>::from(&step.work)),
        steps::tokens.eq(big(step.tokens)),
        steps::detail.eq(serde_json::to_string(step)?),
    );
    q!(c, insert_into(steps::table).values(row), prepared)?;
    Ok(())
}

/// Steps that run side by side are stored in any order, so a crash can leave a gap before the last.
pub fn next_position(c: &mut Conn, conversation: &Conversation) -> Result<usize> {
    let query = steps::table.filter(steps::conversation_id.eq(conversation.id)).filter(steps::turn.eq(conversation.turn));
    let last: Option<i64> = q!(c, query.select(diesel::dsl::max(steps::position)).get_result(c))?;
    Ok(last.map_or(0, |last| last + 1).try_into().unwrap_or_default())
}

pub fn steps(c: &mut Conn, conversation: ConversationId, turn: i64) -> Result<Vec<Step>> {
    let query = steps::table.filter(steps::conversation_id.eq(conversation)).filter(steps::turn.eq(turn));
    from_json(q!(c, query.order(steps::position).select(steps::detail).load(c))?)
}

/// The consultations of the turns before the current one.
pub fn earlier_consultations(c: &mut Conn, conversation: &Conversation) -> Result<Vec<Step>> {
    let query = steps::table.filter(steps::conversation_id.eq(conversation.id)).filter(steps::turn.lt(conversation.turn));
    let query = query.filter(steps::kind.eq("consultation")).order((steps::turn, steps::position));
    from_json(q!(c, query.limit(big(conversation.consultations)).select(steps::detail).load(c))?)
}

/// Newest first.
pub fn receipts(c: &mut Conn, conversation: &Conversation, before: Option<i64>, most: usize) -> Result<Vec<Receipt>> {
    use super::schema::turns::dsl::*;
    let query =
        turns.inner_join(plans::table).filter(conversation_id.eq(conversation.id)).filter(number.lt(before.unwrap_or(i64::MAX)));
    let columns = (
        number,
        plans::number,
        plans::responder.ne(responder),
        started_at,
        duration_ms,
        outcome,
        limit_met,
        reason,
        urgent,
        reply_seq,
    );
    let records: Vec<TurnRecord> = q!(c, query.order(number.desc()).limit(big(most)).select(columns).load(c))?;
    let Some((newest, oldest)) = records.first().zip(records.last()) else { return Ok(Vec::new()) };
    let theirs =
        steps::table.filter(steps::conversation_id.eq(conversation.id)).filter(steps::turn.between(oldest.number, newest.number));
    let mut by_turn = HashMap::<i64, Vec<String>>::new();
    for (turn, step) in
        q!(c, theirs.order((steps::turn, steps::position)).select((steps::turn, steps::detail)).load::<(i64, String)>(c))?
    {
        by_turn.entry(turn).or_default().push(step);
    }
    records
        .into_iter()
        .map(|turn| Ok(Receipt { steps: from_json(by_turn.remove(&turn.number).unwrap_or_default())?, turn }))
        .collect()
}

/// Of the turns that ended in the messages from `first` to `last`.
pub fn of_replies(c: &mut Conn, conversation: &Conversation, first: i64, last: i64) -> Result<Vec<Receipt>> {
    use super::schema::turns::dsl::*;
    let query = turns.filter(conversation_id.eq(conversation.id)).filter(reply_seq.between(first, last));
    let numbers: Vec<i64> = q!(c, query.order(number).select(number).load(c))?;
    let Some((oldest, newest)) = numbers.first().zip(numbers.last()) else { return Ok(Vec::new()) };
    receipts(c, conversation, Some(newest + 1), (newest - oldest + 1).try_into().unwrap_or_default())
}

/// A responder's last turns, newest first.
pub fn recent(c: &mut Conn, workspace: WorkspaceId, whose: &Responder, most: usize) -> Result<Vec<Run>> {
    use super::schema::turns::dsl::*;
    let query = turns.inner_join(conversations::table).filter(workspace_id.eq(workspace)).filter(responder.eq(whose.to_string()));
    let columns = (
        conversation_id,
        number,
        conversations::is_test,
        started_at,
        duration_ms,
        outcome,
        reply_seq,
        conversations::last_contact_seq,
    );
    Ok(q!(c, query.order(started_at.desc()).limit(big(most)).select(columns).load(c))?)
}

/// The newest conversations that began with one question, each with a call of the coordinator's and its position:
/// the turn's first step, or the one that asked for more after one consultation.
pub fn first_choices(c: &mut Conn, workspace: WorkspaceId, whose: &Responder, most: usize) -> Result<Vec<(String, i64, Step)>> {
    let step = steps::conversation_id.eq(turns::conversation_id).and(steps::turn.eq(1_i64));
    let question = messages::conversation_id.eq(turns::conversation_id).and(messages::seq.eq(1_i64));
    let query = turns::table.inner_join(steps::table.on(step)).inner_join(messages::table.on(question));
    let query = query.filter(turns::workspace_id.eq(workspace)).filter(turns::responder.eq(whose.to_string()));
    // Only a customer's message has an id from its platform, and a test's has none.
    let query =
        query.filter(turns::number.eq(1_i64)).filter(turns::reply_seq.eq(2_i64)).filter(messages::platform_id.is_not_null());
    let query = query.order(turns::started_at.desc()).limit(big(most));
    let is_first = steps::position.eq(0_i64).and(steps::kind.eq_any(["delegate", "compose"]));
    let query = query.filter(is_first.or(steps::position.eq(2_i64).and(steps::kind.eq("delegate"))));
    let rows: Vec<(String, i64, String)> = q!(c, query.select((messages::text, steps::position, steps::detail)).load(c))?;
    rows.into_iter().map(|(question, position, step)| Ok((question, position, serde_json::from_str(&step)?))).collect()
}

/// Who ran the turn `number`, under which plan, and when it began.
pub fn origin(c: &mut Conn, conversation: &Conversation, number: i64) -> Result<Option<(String, PlanId, Timestamp)>> {
    let columns = (turns::responder, turns::plan_id, turns::started_at);
    Ok(q!(c, turns::table.find((conversation.id, number)).select(columns).get_result(c)).optional()?)
}

/// The customers' conversations that it began to answer last, newest first.
pub fn last_conversations(c: &mut Conn, workspace: WorkspaceId, whose: &Responder, most: usize) -> Result<Vec<Conversation>> {
    let query = turns::table.inner_join(conversations::table).filter(turns::workspace_id.eq(workspace));
    let query = query
        .filter(turns::responder.eq(whose.to_string()))
        .filter(turns::number.eq(1_i64))
        .filter(conversations::is_test.eq(false));
    Ok(q!(c, query.order(turns::started_at.desc()).limit(big(most)).select(conversations::all_columns).load(c))?)
}
