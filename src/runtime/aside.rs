//! One question to a model outside any turn, as to a replay's judge.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::budget::Budget;
use super::call::{Caller, Miss};
use super::crew::Seat;
use super::transcript::Transcript;
use crate::domain::clock::Clock;
use crate::domain::limits::Limits;
use crate::domain::plan::Model;
use crate::domain::receipt::Step;
use crate::domain::reply::Note;
use crate::providers::{Message, Provider, Stop};

const OUTPUT_TOKENS: usize = 2_000;

pub struct Aside {
    seat: Seat,
    text: String,
}

impl Aside {
    /// `name` is for Usage.
    pub fn new(
        name: &str,
        model: &Model,
        providers: &BTreeMap<String, Arc<dyn Provider>>,
        instructions: String,
        text: String,
    ) -> Self {
        Self { seat: Seat::bare(name, model, instructions, providers), text }
    }

    /// The most that it can cost.
    pub fn cost(&self) -> usize {
        self.transcript().bound() + OUTPUT_TOKENS
    }

    pub async fn ask(&self, clock: &Clock) -> (Vec<Step>, Option<String>) {
        let mut caller = Caller::new(&self.seat, clock, clock.instant() + Limits::default().turn_time(), OUTPUT_TOKENS);
        let (transcript, mut hold, mut steps) = (self.transcript(), Budget::new(self.cost(), 0).hold(), Vec::new());
        while hold.set(self.cost()) {
            let (step, result) = caller.call(&transcript, ("", &[]), &mut hold).await;
            steps.push(step);
            match result {
                Ok(it) if it.stop == Stop::Finished => {
                    return (steps, Note::from_answer(&it.text).ok().map(|it| it.text().to_owned()));
                }
                Err(Miss::Retry(at)) => clock.sleep_until(at).await,
                _ => break,
            }
        }
        (steps, None)
    }

    fn transcript(&self) -> Transcript<'static> {
        let mut transcript = Transcript::new(self.seat.instructions.clone(), Vec::new().into(), Vec::new());
        transcript.push(Message::User(self.text.clone()));
        transcript
    }
}
