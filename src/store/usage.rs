//! Usage by day, and what waits to be counted into it.

use diesel::prelude::*;
use diesel::{delete, insert_into, update};
use uuid::Uuid;

use super::schema::{channels, conversations, plans, standings, tallies, turns, usage};
use super::{Conn, Result, big};
use crate::domain::calendar::{Month, day_of};
use crate::domain::clock::Timestamp;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::receipt::{Limit, Outcome};
use crate::domain::usage::{Counts, EndedTurn, Place};

#[derive(Queryable)]
struct TurnRow {
    key: (ConversationId, i64),
    started_at: Timestamp,
    responder: String,
    plan: i64,
    channel: Option<String>,
    outcome: Option<Outcome>,
    limit: Option<Limit>,
    duration_ms: Option<i64>,
}

pub fn waiting_workspaces(c: &mut Conn) -> Result<Vec<WorkspaceId>> {
    let with_turns = turns::table.filter(turns::uncounted.is_not_null()).select(turns::workspace_id);
    Ok(q!(c, with_turns.union(tallies::table.select(tallies::workspace_id)).load(c))?)
}

/// Marks them as counted. The caller holds the workspace's standing.
pub fn take_turns(c: &mut Conn, workspace: WorkspaceId, most: usize) -> Result<Vec<EndedTurn>> {
    let waiting = turns::table.filter(turns::workspace_id.eq(workspace)).filter(turns::uncounted.is_not_null());
    let place = (turns::conversation_id, turns::number);
    let columns = (
        place,
        turns::started_at,
        turns::responder,
        plans::number,
        channels::key.nullable(),
        turns::outcome,
        turns::limit_met,
        turns::duration_ms,
    );
    let query = waiting
        .inner_join(plans::table)
        .inner_join(conversations::table.left_join(channels::table))
        .limit(big(most))
        .select(columns);
    let rows: Vec<TurnRow> = q!(c, query.load(c))?;
    let take = |TurnRow { key, started_at, responder, plan, channel, outcome, limit, duration_ms }| {
        let turn = turns::conversation_id.eq(key.0).and(turns::number.eq(key.1));
        q!(c, super::prepared::update(turns::table, turn, turns::uncounted.eq(None::<bool>)), prepared)?;
        Ok(EndedTurn {
            place: Place {
                day: day_of(started_at),
                responder,
                plan: channel.as_ref().map_or(0, |_| plan),
                channel: channel.unwrap_or_default(),
                ..Place::default()
            },
            outcome: outcome.unwrap_or(Outcome::Cancelled),
            met_limit: limit.is_some(),
            duration_ms: duration_ms.unwrap_or_default(),
            steps: super::turn::steps(c, key.0, key.1)?,
        })
    };
    rows.into_iter().map(take).collect()
}

/// For what is no turn. Adding it to its day's row at once would make every webhook wait for that row.
pub fn tally(c: &mut Conn, workspace: WorkspaceId, channel: &str, now: Timestamp, counts: Counts) -> Result<()> {
    let (id, place) = (Uuid::now_v7(), (tallies::channel.eq(channel), tallies::day.eq(day_of(now))));
    let row = (tallies::id.eq(id.as_bytes().as_slice()), tallies::workspace_id.eq(workspace), place);
    q!(c, insert_into(tallies::table).values((row, tallies::counts.eq(serde_json::to_string(&counts)?))).execute(c))?;
    Ok(())
}

pub fn take_tallies(c: &mut Conn, workspace: WorkspaceId) -> Result<Vec<(Place, Counts)>> {
    let taking = delete(tallies::table.filter(tallies::workspace_id.eq(workspace)));
    let rows: Vec<(i64, String, String)> = q!(c, taking.returning((tallies::day, tallies::channel, tallies::counts)).load(c))?;
    rows.into_iter()
        .map(|(day, channel, counts)| Ok((Place { day, channel, ..Place::default() }, serde_json::from_str(&counts)?)))
        .collect()
}

pub fn add(c: &mut Conn, workspace: WorkspaceId, place: &Place, counts: &Counts) -> Result<()> {
    use super::schema::usage::dsl::*;
    macro_rules! add {
        ($($count:ident),*) => {{
            let at = (workspace_id.eq(workspace), day.eq(place.day), responder.eq(&place.responder), channel.eq(&place.channel));
            let by = (agent.eq(&place.agent), model.eq(&place.model), is_specialist.eq(place.is_specialist), plan.eq(place.plan));
            let adding = insert_into(usage).values((at, by, ($($count.eq(counts.$count)),*))).on_conflict(usage.primary_key());
            q!(c, adding.do_update().set(($($count.eq($count + counts.$count)),*)).execute(c))
        }};
    }
    add!(
        answers,
        hand_offs,
        fallbacks,
        limits_met,
        duration_ms,
        input_tokens,
        output_tokens,
        cached_tokens,
        cache_written_tokens,
        whatsapp_messages,
        resolved,
        resolved_alone,
        replied,
        first_reply_ms,
        ratings,
        good_ratings
    )?;
    Ok(())
}

/// In the order of their days.
pub fn of_month(c: &mut Conn, workspace: WorkspaceId, month: Month) -> Result<Vec<(Place, Counts)>> {
    use super::schema::usage::dsl::*;
    let place = (day, responder, channel, agent, model, is_specialist, plan);
    let counts = (
        answers,
        hand_offs,
        fallbacks,
        limits_met,
        duration_ms,
        input_tokens,
        output_tokens,
        cached_tokens,
        cache_written_tokens,
        whatsapp_messages,
        resolved,
        resolved_alone,
        replied,
        first_reply_ms,
        ratings,
        good_ratings,
    );
    let query = usage.filter(workspace_id.eq(workspace)).filter(day.between(month.days().start, month.days().end - 1));
    Ok(q!(c, query.order(place).select((place, counts)).load(c))?)
}

/// Whether a turn has ever ended in more than the fallback: as a test, and for a customer.
pub fn has_run(c: &mut Conn, workspace: WorkspaceId) -> Result<(bool, bool)> {
    let answered = usage::answers.gt(usage::fallbacks).and(usage::is_specialist.eq(false));
    let days = usage::table.filter(usage::workspace_id.eq(workspace)).filter(answered).select(usage::day);
    let test = q!(c, days.filter(usage::channel.eq("")).first::<i64>(c)).optional()?;
    Ok((test.is_some(), q!(c, days.filter(usage::channel.ne("")).first::<i64>(c)).optional()?.is_some()))
}

/// The share of its cap that the workspace has used in `month`.
pub fn percent(c: &mut Conn, workspace: WorkspaceId, month: Month) -> Result<i64> {
    let query = standings::table.find(workspace).filter(standings::month.eq(month.days().start));
    Ok(q!(c, query.select(standings::percent).get_result(c)).optional()?.unwrap_or(0))
}

pub fn lock_standing(c: &mut Conn, workspace: WorkspaceId) -> Result<()> {
    let id = standings::workspace_id.eq(workspace);
    let row = (id, standings::month.eq(0), standings::percent.eq(0));
    q!(c, insert_into(standings::table).values(row).on_conflict(standings::workspace_id).do_update().set(id).execute(c))?;
    Ok(())
}

pub fn set_percent(c: &mut Conn, workspace: WorkspaceId, month: Month, percent: i64) -> Result<()> {
    let values = (standings::month.eq(month.days().start), standings::percent.eq(percent));
    q!(c, update(standings::table.find(workspace)).set(values).execute(c))?;
    Ok(())
}
