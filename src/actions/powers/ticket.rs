//! What a ticket's leader, or the agent that has it, can do to it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, stopped, tool};
use crate::actions::Error;
use crate::actions::Result;
use crate::domain::room::floor::Cue;
use crate::domain::room::venue::Venue;
use crate::domain::setup::Setup;
use crate::domain::ticket::{RunDecision, Ticket, TicketStatus};
use crate::gateway::Tx;
use crate::gateway::ticket::{self, Doer};
use crate::providers::Tool;
use crate::store;
use crate::store::room::Room;

#[derive(Deserialize, JsonSchema)]
struct Decided {
    decision: RunDecision,
}

#[derive(Deserialize, JsonSchema)]
struct Moved {
    status: TicketStatus,
}

pub(super) fn tools(setup: &Setup, venue: &Venue, cue: &Cue) -> Vec<Option<Tool>> {
    let decide = setup
        .routed_by(&cue.agent)
        .filter(|_| !cue.is_delegated())
        .and(tool::<Decided>("record_decision", "Record how this run of yours ends."));
    let has_it = venue.on_call.as_ref() == Some(&cue.agent);
    vec![
        decide,
        tool::<Moved>("set_status", "Set the ticket's status. Done asks a person to tell the customer.").filter(|_| has_it),
    ]
}

pub(super) async fn call(call: &Call<'_>, name: &str) -> Result<String> {
    let work = call.cue.work;
    if name == "record_decision" {
        let Decided { decision } = call.read()?;
        let record = move |_: &mut Tx<'_>, room: &mut Room| {
            room.floor.current.iter_mut().filter(|cue| cue.work == work).for_each(|cue| cue.decision = Some(decision));
            Ok(())
        };
        return call.in_room(record).await.map(|()| "Recorded. Now write your comment.".to_owned());
    }
    let (Moved { status }, agent) = (call.read()?, call.cue.agent.clone());
    if call.venue.on_call.as_ref() != Some(&agent) {
        return Err(stopped());
    }
    if status == TicketStatus::Cancelled {
        return Err(Error::Invalid("only a person cancels a ticket".to_owned()));
    }
    let set = move |tx: &mut Tx<'_>, room: &mut Room| {
        let workspace = tx.workspace(&room.conversation)?;
        room.floor.current.iter_mut().filter(|cue| cue.work == work).for_each(|cue| cue.decision = Some(RunDecision::Acted));
        let old = store::ticket::lock(tx.c, workspace.id, room.conversation.id)?.ok_or(diesel::NotFound)?;
        let by = Doer { name: workspace.setup.agent_name(&agent), id: &agent };
        ticket::change(tx, &workspace.setup, room, &old, Ticket { status, ..old.clone() }, by).map(drop)
    };
    call.in_room(set).await.map(|()| format!("It is now {}.", status.label()))
}
