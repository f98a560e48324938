//! Runs one call to a tool of an agent's kit. Whatever changes something goes to the sink, and in a test nowhere.

use tokio::time::Instant;

use super::case::Case;
use super::crew::Seat;
use super::kit::Ability;
use super::{Act, Sink, Suspended, prompt, tools};
use crate::domain::clock::Clock;
use crate::domain::knowledge::Citation;
use crate::domain::memory::fact_text;
use crate::domain::message::Message;
use crate::domain::person;
use crate::domain::receipt::{Invocation, Step, ToolState, ToolUse, Work};
use crate::domain::review::WITHHELD;
use crate::knowledge::Hit;
use crate::providers::Message as Said;
use crate::tools::{Answer, Arguments, Prepared};

#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub seat: &'a Seat,
    pub case: &'a Case,
    pub sink: &'a dyn Sink,
    pub clock: &'a Clock,
    pub deadline: Instant,
}

enum Deed<'a> {
    Read(&'a Prepared, Arguments),
    Search(String),
    Act(Act),
}

impl<'a> Bench<'a> {
    /// Returns the use as recorded, and what the contact wrote meanwhile.
    #[tracing::instrument(level = "debug", name = "tool", skip_all, fields(agent = self.seat.agent, tool = call.name))]
    pub async fn run(self, mut call: Invocation) -> Result<(ToolUse, Vec<Message>), Suspended> {
        let (start, mut passages) = (self.clock.instant(), Vec::<Citation>::new());
        let (state, result) = match self.read(&mut call) {
            Err(why) => (ToolState::Failed, why),
            Ok(Deed::Read(tool, arguments)) => match self.clock.before(self.deadline, tool.call(arguments, None)).await {
                Some(Answer::Done(text)) => (ToolState::Done, text),
                Some(Answer::Failed(why) | Answer::Unknown(why)) => (ToolState::Failed, why),
                None => (ToolState::Failed, "The tool did not answer in time.".to_owned()),
            },
            Ok(Deed::Search(query)) => {
                let hits = self.seat.look_up(&query, self.clock, self.deadline).await;
                passages.extend(hits.iter().map(Hit::citation));
                (
                    ToolState::Done,
                    if hits.is_empty() { "Nothing was found.".to_owned() } else { hits.iter().map(prompt::passage).collect() },
                )
            }
            // In a test the sink mails no code, and takes the address on trust.
            Ok(Deed::Act(act)) if self.case.is_test && !matches!(act, Act::SendCode(_)) => {
                (ToolState::Withheld, WITHHELD.to_owned())
            }
            Ok(Deed::Act(act)) => self.sink.act(&self.seat.agent, act).await?,
        };
        let used = ToolUse { call, state, result };
        let step = Step {
            duration_ms: self.clock.millis_since(start),
            passages,
            ..Step::free(self.seat.agent.clone(), Work::Tool(used.clone()))
        };
        Ok((used, self.sink.record(step, self.case.seen_seq()).await?))
    }

    /// Leaves in `call` the arguments that are really used. The error is for the model.
    fn read(&self, call: &mut Invocation) -> Result<Deed<'a>, String> {
        let ability = self.seat.kit.find(&call.name, self.case).ok_or_else(|| tools::unknown(&call.name))?;
        if self.clock.instant() >= self.deadline {
            return Err("There is no time left for tools. Answer with what you have.".to_owned());
        }
        let text = |field| tools::text(call.arguments.as_ref(), field);
        Ok(match ability {
            Ability::Own(tool) => {
                let arguments = tool.arguments(call.arguments.clone().ok_or(tools::NO_OBJECT)?, &self.case.verified())?;
                call.arguments = Some(arguments.clone());
                let is_guess = [self.seat].into_iter().chain(self.seat.second.as_deref()).any(|seat| seat.model.is_empty());
                if tool.tool.changes() {
                    Deed::Act(Act::Change { tool: tool.clone(), arguments, is_guess })
                } else {
                    Deed::Read(tool, arguments)
                }
            }
            Ability::Power => Deed::Act(Act::Power(call.name.clone(), call.arguments.clone().ok_or(tools::NO_OBJECT)?)),
            Ability::Search => Deed::Search(text("query")?),
            Ability::Remember => Deed::Act(Act::Remember(fact_text(&text("fact")?)?)),
            Ability::AskStaff => Deed::Act(Act::AskStaff(text("question")?)),
            Ability::OpenTicket => Deed::Act(Act::OpenTicket {
                title: crate::domain::ticket::title_from(&text("title")?),
                description: text("description")?,
            }),
            Ability::SendCode => Deed::Act(Act::SendCode(person::email(&text("email")?).map_err(|problem| problem.message)?)),
            Ability::Forget => {
                let number = call.arguments.as_ref().and_then(|it| usize::try_from(it.get("number")?.as_u64()?).ok());
                let fact = number.and_then(|number| self.case.own_facts().get(number.checked_sub(1)?));
                Deed::Act(Act::Forget(fact.ok_or("`number` must be that of a fact in the numbered list.")?.id))
            }
        })
    }
}

pub(super) fn result(used: &ToolUse) -> Said {
    Said::ToolResult { call_id: used.call.call_id.clone(), text: used.result.clone(), is_error: used.state == ToolState::Failed }
}
