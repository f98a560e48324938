//! One specialist answers one question. This function has no plan and no `consult`, so there are no chains.

use futures_util::future::try_join_all;

use super::budget::Hold;
use super::call::{Caller, Miss};
use super::case::Case;
use super::tool_use::{self, Bench};
use super::{Sink, Suspended, prompt, tools};
use crate::domain::limits::SPECIALIST_CALLS;
use crate::domain::message::Message;
use crate::domain::receipt::{Consultation, Limit, Question, Step, ToolUse, Work};
use crate::domain::reply::{Note, Unusable};
use crate::providers::{Completion, Message as Said, Stop, ToolCall};

const NO_TOOLS: &str = "You have no tools. Answer in words.";

/// Returns the consultation as recorded, and what the contact wrote meanwhile.
pub(super) async fn consult(
    mut caller: Caller<'_>,
    question: Question,
    case: &Case,
    mut hold: Hold,
    sink: &dyn Sink,
) -> Result<(Consultation, Vec<Message>), Suspended> {
    let (seat, clock, deadline) = (caller.seat, caller.clock, caller.deadline);
    let (hits, least) =
        (seat.look_up(&question.text, clock, deadline).await, prompt::least_for_specialist(seat, &question.text, case));
    let open = |uses: &[ToolUse], has_tools: bool, spare| {
        let tools = if has_tools { seat.kit.offer(case, !hits.iter().any(|hit| hit.is_close)) } else { Vec::new() };
        prompt::specialist(seat, &question.text, case, tools, (&hits, uses), spare)
    };
    let mut spare = hold.tokens().saturating_sub(least + caller.output_limit);
    let (mut transcript, mut uses, mut calls) = (open(&[], true, spare), Vec::new(), 0);
    loop {
        let (mut step, result) = caller.call(&transcript, (&question.text, &[]), &mut hold).await;
        calls += 1;
        let mut retry_at = clock.instant();
        let (note, mut limit, mut again) = match result {
            Ok(completion)
                if completion.stop == Stop::Finished
                    && !transcript.tools.is_empty()
                    && calls < SPECIALIST_CALLS
                    && has_calls(&completion) =>
            {
                sink.record(step, case.seen_seq()).await?;
                let bench = Bench { seat, case, sink, clock, deadline };
                let used = try_join_all(completion.calls.iter().map(|call| bench.run(tools::invocation(call)))).await?;
                transcript.push_calls(completion.raw, completion.usage);
                for (used, _) in used {
                    transcript.push(tool_use::result(&used));
                    spare += used.result.len();
                    uses.push(used);
                }
                // Its last call has no tools, and the results as text, shortened to fit.
                if calls + 1 == SPECIALIST_CALLS || !hold.set(caller.cost(&transcript)) {
                    spare = spare.min(hold.reach().saturating_sub(least + caller.output_limit));
                    transcript = open(&uses, false, spare);
                }
                if hold.set(caller.cost(&transcript)) {
                    continue;
                }
                step = Step::free(seat.agent.clone(), Work::Attempt);
                (None, Some(Limit::Tokens), false)
            }
            Ok(completion) if transcript.tools.is_empty() && has_calls(&completion) => {
                step.error = Some("the specialist called a tool, and has none".to_owned());
                transcript.push_calls(completion.raw, completion.usage);
                for call in completion.calls {
                    transcript.push(Said::ToolResult { call_id: call.id, text: NO_TOOLS.to_owned(), is_error: true });
                }
                (None, None, true)
            }
            Ok(completion) => {
                let note = read_note(&completion).inspect_err(|why| step.error = Some(why.to_string())).ok();
                let again = note.is_none() && completion.stop == Stop::Finished && calls == 1;
                (note, (completion.stop == Stop::CutOff).then_some(Limit::Tokens), again)
            }
            Err(Miss::Retry(at)) => {
                retry_at = at;
                (None, None, true)
            }
            Err(miss @ (Miss::TooLong | Miss::Reopen)) => {
                if matches!(miss, Miss::TooLong) {
                    spare = spare.min(transcript.bytes().saturating_sub(least)) / 2;
                }
                transcript = open(&uses, uses.is_empty(), spare);
                (None, None, true)
            }
            Err(Miss::Final(limit)) => (None, limit, false),
        };
        if again && calls == SPECIALIST_CALLS {
            (limit, again) = (Some(Limit::Calls), false);
        } else if again && !hold.set(caller.cost(&transcript)) {
            (limit, again) = (Some(Limit::Tokens), false);
        }
        if !again {
            let consultation = Consultation { question, note, limit };
            step.work = Work::Consultation(consultation.clone());
            return Ok((consultation, sink.record(step, case.seen_seq()).await?));
        }
        sink.record(step, case.seen_seq()).await?;
        clock.sleep_until(retry_at).await;
    }
}

fn has_calls(completion: &Completion) -> bool {
    (1..=ToolCall::MOST_AT_ONCE).contains(&completion.calls.len())
}

/// A note that the output limit cut off is still of use to the coordinator.
fn read_note(completion: &Completion) -> Result<Note, Unusable> {
    match completion.stop {
        Stop::Refused => Err(Unusable::Refused),
        _ if !completion.calls.is_empty() => Err(Unusable::Calls),
        _ => Note::from_answer(&completion.text),
    }
}
