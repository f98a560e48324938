//! Schedules, by asking an agent. One that an agent makes speaks only in the chat where it was asked for.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Nothing, tool};
use crate::actions::{Result, schedule as action};
use crate::domain::id::ScheduleId;
use crate::domain::role::Role;
use crate::domain::schedule::{Rhythm, Schedule};
use crate::gateway::room::{self, Posting};
use crate::providers::Tool;
use crate::store::schedule::Scheduled;

#[derive(Deserialize, JsonSchema)]
struct New {
    name: String,
    /// What you are to do each time.
    instructions: String,
    /// Five fields, in local time, such as `0 9 * * 1-5`.
    cron: String,
}

#[derive(Deserialize, JsonSchema)]
struct Named {
    id: ScheduleId,
}

pub(super) fn tools() -> Vec<Option<Tool>> {
    vec![
        tool::<New>("create_schedule", "Have yourself do a task in this chat at set times."),
        tool::<Nothing>("list_schedules", "List the schedules, with their ids."),
        tool::<Named>("cancel_schedule", "Stop a schedule."),
    ]
}

pub(super) async fn call(call: &Call<'_>, name: &str) -> Result<String> {
    let (gateway, actor) = (call.gateway, &call.actor().await?);
    let all = action::list(gateway, actor).await?;
    let (id, schedule) = match name {
        "create_schedule" => {
            let (New { name, instructions, cron }, room) = (call.read()?, Some(call.venue.key.clone()));
            let (agent, time_zone) =
                (call.cue.agent.clone(), actor.workspace(gateway, Role::Agent)?.setup.inbox.hours.time_zone.clone());
            let rhythm = Rhythm::Cron { cron };
            let schedule = Schedule {
                name,
                agent,
                instructions,
                rhythm,
                time_zone,
                email: None,
                webhook_url: None,
                room,
                as_message: true,
                paused: false,
            };
            // A turn that resumes may ask again.
            (all.iter().find(|it| it.schedule == schedule).map(|it| it.id), schedule)
        }
        "cancel_schedule" => {
            let it = action::find(gateway, actor, call.read::<Named>()?.id).await?;
            (Some(it.id), Schedule { paused: true, ..it.schedule })
        }
        _ => {
            let line = |it: &Scheduled| format!("{} {}: {}\n", it.id, it.schedule.name, standing(it));
            return Ok(if all.is_empty() { "There are none.".to_owned() } else { all.iter().map(line).collect() });
        }
    };
    let saved = action::save(gateway, actor, id, schedule).await?;
    // Staff hear of it whatever the model says.
    let text = format!("The schedule “{}” is {}", saved.schedule.name, standing(&saved));
    let notice = Posting::notice(text.clone(), call.cue.thread);
    call.in_room(|tx, room| room::post(tx, room, notice).map(drop)).await.map(|()| text)
}

fn standing(it: &Scheduled) -> String {
    it.next_at.map_or("stopped.".to_owned(), |next| {
        format!("set: {}, next on {}.", it.schedule.rhythm.describe().to_lowercase(), it.schedule.local(next))
    })
}
