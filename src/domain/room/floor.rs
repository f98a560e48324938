//! Who speaks next in a room. Only a person's message gives the agents new hand-offs, so no pattern of mentions runs for ever.

use std::collections::{HashMap, VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::id::{ConversationId, PersonId};
use crate::domain::role::Role;
use crate::domain::ticket::RunDecision;

/// Past this many, a room takes no message that would start an agent.
pub const MOST_QUEUED: usize = 50;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Floor {
    pub current: Option<Cue>,
    pub queue: VecDeque<Cue>,
    /// Their reviews are open.
    pub waiting: Vec<Cue>,
    /// Since a person's last message.
    pub handoffs: usize,
    pub board: Vec<BoardItem>,
    /// Names the one job that may give agents the floor.
    pub runner: Option<u32>,
    /// Messages from Slack that have 👀, and no ✅ yet.
    pub unticked: Vec<i64>,
    /// For Slack, in order. A job is at work for as long as there is any.
    pub outgoing: VecDeque<Outgoing>,
    /// A ticket's work threads, which are erased with it.
    pub works: Vec<ConversationId>,
}

/// One agent's turn to speak.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cue {
    pub agent: String,
    /// The message that it answers.
    pub seq: i64,
    /// People's messages: the one that began it all, and those that steered.
    pub origins: Vec<i64>,
    pub thread: Option<i64>,
    /// None unless a person asked this agent directly.
    pub asker: Option<Asker>,
    /// Its work thread, once it has begun.
    pub work: Option<ConversationId>,
    /// The last turn there whose outcome the room has had.
    pub posted_turn: i64,
    /// In a ticket, the agent that its answer wakes.
    pub leader: Option<String>,
    /// What a ticket's leader has recorded in this turn.
    pub decision: Option<RunDecision>,
}

/// Someone whose role an agent acts with.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Asker {
    pub id: String,
    pub name: String,
    pub called: String,
    pub role: Role,
    pub person: Option<PersonId>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BoardItem {
    pub text: String,
    #[serde(default)]
    pub done: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outgoing {
    /// With the number of its parts that have left.
    Post(i64, usize),
    Seen(i64),
    Done(i64),
}

impl Cue {
    /// In a ticket, a team's leader may be working for another leader.
    pub fn is_delegated(&self) -> bool {
        self.leader.as_ref().is_some_and(|leader| *leader != self.agent)
    }
}

impl Floor {
    /// Queues those addressed. Returns the work thread that the message steers, if one of them has the floor in that thread.
    pub fn person_wrote(
        &mut self,
        addressed: &[&str],
        (seq, thread): (i64, Option<i64>),
        asker: Option<&Asker>,
    ) -> Option<ConversationId> {
        let mut steered = None;
        self.handoffs = 0;
        for agent in addressed {
            match (self.current.as_mut().filter(|current| current.agent == *agent && current.thread == thread), asker) {
                (Some(current), Some(asker)) => {
                    // Nobody gains a role by joining a colleague's run.
                    current.asker = current.asker.take().map(|first| if asker.role < first.role { asker.clone() } else { first });
                    current.origins.push(seq);
                    steered = current.work;
                }
                _ => self.queue.push_back(Cue {
                    agent: (*agent).to_owned(),
                    seq,
                    origins: vec![seq],
                    thread,
                    asker: asker.cloned(),
                    work: None,
                    posted_turn: 0,
                    leader: None,
                    decision: None,
                }),
            }
        }
        steered
    }

    /// `by` has addressed others in the message `seq`. Returns false if the limit kept any of them from being queued.
    pub fn agent_wrote(&mut self, by: &Cue, addressed: &[&str], seq: i64, limit: usize) -> bool {
        for agent in addressed.iter().filter(|agent| **agent != by.agent) {
            if self.handoffs >= limit {
                return false;
            }
            self.handoffs += 1;
            self.follow(by, agent, seq);
        }
        true
    }

    /// Queues `agent` to take up what `by` has said in the message `seq`.
    pub fn follow(&mut self, by: &Cue, agent: &str, seq: i64) {
        self.queue.push_back(Cue {
            agent: agent.to_owned(),
            seq,
            asker: None,
            work: None,
            posted_turn: 0,
            decision: None,
            ..by.clone()
        });
    }

    /// Leaves each agent one run to come: the last, which reads all that was said before it.
    pub fn merge_queue(&mut self) {
        let last: HashMap<_, _> =
            self.queue.iter().filter(|cue| cue.work.is_none()).map(|cue| (cue.agent.clone(), cue.seq)).collect();
        self.queue.retain(|cue| cue.work.is_some() || last.get(&cue.agent) == Some(&cue.seq));
    }

    pub fn cues(&self) -> impl Iterator<Item = &Cue> {
        self.current.iter().chain(&self.queue).chain(&self.waiting)
    }

    /// Takes out the cues that `is_meant` picks.
    pub fn withdraw(&mut self, is_meant: impl Fn(&Cue) -> bool) -> Vec<Cue> {
        let taken = self.cues().filter(|cue| is_meant(cue)).cloned().collect();
        self.queue.retain(|cue| !is_meant(cue));
        self.waiting.retain(|cue| !is_meant(cue));
        self.current.take_if(|cue| is_meant(cue));
        taken
    }

    /// For the member strip.
    pub fn activity(&self, agent: &str) -> Option<&'static str> {
        let is_own = |cue: &Cue| cue.agent == agent;
        let states = [
            (self.current.iter().any(is_own), "working"),
            (self.queue.iter().any(is_own), "waiting its turn"),
            (self.waiting.iter().any(is_own), "waiting for a person"),
        ];
        states.into_iter().find(|(holds, _)| *holds).map(|(_, words)| words)
    }
}
