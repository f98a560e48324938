//! A turn as a list of events. While the turn runs, the list only grows at its end.

use maud::{Html, ToHtml, html};

use crate::actions::playback::{Playback, Scene};
use crate::domain::care::Purpose;
use crate::domain::limits::Limits;
use crate::domain::receipt::{Outcome, Ruling, ToolState};
use crate::domain::setup::Setup;
use crate::domain::text::{clip, duration, grouped};
use crate::web::console::parts::markdown;

const RESULT_BYTES: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Message,
    Question,
    Note,
    Tool,
    Trouble,
    /// The turn's last event.
    Reply,
}

/// What the meters show after an event.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub consultations: usize,
    pub ms: usize,
    pub tokens: usize,
}

pub struct Event {
    pub kind: Kind,
    pub agent: String,
    pub title: String,
    pub text: String,
    pub caption: Option<String>,
    pub reading: Reading,
}

/// One list for each turn.
pub fn of(setup: &Setup, playback: &Playback) -> Vec<Vec<Event>> {
    playback.scenes.iter().map(|scene| events(setup, playback, scene)).collect()
}

fn events(setup: &Setup, playback: &Playback, Scene { asked, receipt, reply }: &Scene) -> Vec<Event> {
    let (plan, consultations) = (&playback.plan, playback.earlier_consultations);
    let asker = if playback.conversation.care.purpose == Purpose::Support { "Customer" } else { "Request" };
    let (lead, mut reading, mut round_began) = (&plan.coordinator.agent, Reading { consultations, ..Reading::default() }, 0);
    let event = |kind, agent: &str, title: String, text: &str, reading| Event {
        kind,
        agent: agent.to_owned(),
        title,
        text: text.to_owned(),
        caption: None,
        reading,
    };
    let mut events: Vec<_> = asked.iter().map(|text| event(Kind::Message, lead, asker.to_owned(), text, reading)).collect();
    for step in &receipt.steps {
        let name = setup.agent_name(&step.agent);
        reading.tokens += step.tokens;
        // Consultations run side by side.
        reading.ms = if step.is_coordinator_call() {
            reading.ms + step.duration_ms
        } else {
            reading.ms.max(round_began + step.duration_ms)
        };
        if step.is_coordinator_call() {
            round_began = reading.ms;
        }
        for ruling in step.rulings() {
            events.push(match ruling {
                Ruling::Granted { question, .. } => {
                    reading.consultations += 1;
                    let specialist = plan.specialists.iter().find(|specialist| specialist.alias == question.specialist);
                    let agent = specialist.map_or(&question.specialist, |specialist| &specialist.member.agent);
                    let name = if step.is_quick_routing() { "Quick routing" } else { name };
                    event(Kind::Question, agent, format!("{name} asks {}", setup.agent_name(agent)), &question.text, reading)
                }
                Ruling::Tool(_) => continue,
                Ruling::Refused { why, .. } => event(Kind::Trouble, "", "A consultation was refused".to_owned(), why, reading),
            });
        }
        if let Some(used) = step.tool_use() {
            let (kind, title) = (
                if used.state == ToolState::Failed { Kind::Trouble } else { Kind::Tool },
                format!("{name} {} {}", used.verb(), used.call.name),
            );
            events.push(Event {
                caption: Some(clip(&used.result, RESULT_BYTES).into_owned()),
                ..event(kind, &step.agent, title, &used.summary(), reading)
            });
        }
        if let Some(it) = step.inspection().filter(|_| step.error.is_none()) {
            let (kind, words) = it.objection.as_ref().map_or((Kind::Note, "The reply can go."), |why| (Kind::Trouble, why));
            events.push(Event {
                caption: (!it.approved).then(|| it.reply.clone()),
                ..event(kind, "", format!("The reviewer {}", it.verdict()), words, reading)
            });
        }
        match (step.consultation().and_then(|it| it.note.as_ref()), &step.error) {
            (Some(note), _) => {
                events.push(event(Kind::Note, &step.agent, format!("Private note from {name}"), note.text(), reading))
            }
            (None, Some(error)) => {
                events.push(event(Kind::Trouble, &step.agent, format!("{name} gave no answer"), error, reading))
            }
            (None, None) => {}
        }
    }
    if let Some(ended) = receipt.turn.outcome {
        reading.ms = receipt.turn.duration_ms.and_then(|ms| ms.try_into().ok()).unwrap_or(reading.ms);
        let titles = Vec::from_iter(receipt.passages().iter().map(|it| format!("“{}”", it.title)));
        let passages = (!titles.is_empty()).then(|| format!("from {}", titles.join(", ")));
        let caption = [Some(outcome(ended).to_owned()), Some(receipt.summary()), passages, receipt.turn.reason.clone()];
        let caption = Some(caption.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        let (title, text) = (format!("{} replies", setup.agent_name(lead)), reply.as_deref().unwrap_or("No reply was sent."));
        events.push(Event { caption, ..event(Kind::Reply, lead, title, text, reading) });
    }
    events
}

pub fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Answered => "Answered",
        Outcome::HandedOff => "Handed off",
        Outcome::Fallback => "Fallback reply",
        Outcome::Cancelled => "Cut off",
        Outcome::Drafted => "Drafted",
    }
}

impl ToHtml for Event {
    fn append_html_to(&self, output: &mut maud::Output) {
        let Reading { consultations, ms, tokens } = self.reading;
        output.push(html! {
            li data-kind=(self.kind) data-agent=(self.agent) data-consultations=(consultations) data-ms=(ms) data-tokens=(tokens) {
                span.title { (self.title) }
                p dir="auto" {
                    @if matches!(self.kind, Kind::Note | Kind::Reply) { (markdown(&self.text)) }
                    @else { (self.text) }
                }
                @if let Some(caption) = &self.caption { span.caption { (caption) } }
            }
        });
    }
}

pub fn meters(limits: Limits, last: Option<&Event>, can_consult: bool) -> Html {
    let Reading { consultations, ms, tokens } = last.map(|event| event.reading).unwrap_or_default();
    let meter = |key: &str, label: &str, value: usize, shown: String, most: u128, limit: String| {
        html! {
            label.meter data-meter=(key) {
                span.spread { span.muted { (label) } span { strong { (shown) } " of " (limit) } }
                progress value=(value) max=(most.max(1)) {}
            }
        }
    };
    let big = |count: usize| u128::try_from(count).unwrap_or_default();
    html! {
        div.meters {
            @if can_consult { (meter("consultations", "Consultations", consultations, grouped(consultations), big(limits.consultations), grouped(limits.consultations))) }
            (meter("ms", "Time", ms, duration(ms.try_into().unwrap_or_default()), limits.turn_time().as_millis(), format!("{} s", limits.seconds)))
            (meter("tokens", "Tokens", tokens, grouped(tokens), big(limits.tokens), grouped(limits.tokens)))
        }
    }
}
