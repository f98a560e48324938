//! A conversation's state, and the rules for who speaks next.

use std::time::Duration;

use diesel::Queryable;

use super::care::{Call, Care, Queue};
use super::clock::{DAY, Timestamp};
use super::column::named_enum;
use super::id::{ChannelId, ConversationId, IdentityId, NodeId, PersonId, WorkspaceId};

/// The shortest of the idle times.
pub const IDLE_WHILE_AUTOMATED: Duration = DAY;
const IDLE_AFTER_PERSON: Duration = DAY.saturating_mul(3);
const IDLE_MAIL: Duration = DAY.saturating_mul(7);
/// Puts every urgent call above every other.
const URGENT_RANK: i64 = 1 << 50;
const REPLY_WINDOW: Duration = Duration::from_mins(10);
const IN_DOUBT: &str = "A tool call may or may not have taken effect. Settle it in the review queue.";
const UNTOLD: &str = "The customer waits to hear the outcome of a review.";

named_enum! {
    pub enum Audience { Customer, Room }
}

named_enum! {
    pub enum Status { Automated, NeedsPerson, WithPerson, Resolved }
}

#[derive(Debug, Clone, Queryable)]
pub struct Conversation {
    pub id: ConversationId,
    pub workspace: WorkspaceId,
    pub audience: Audience,
    /// A test has neither a channel nor a contact. Nor have a scheduled task, a room and its work threads, which are stored as tests.
    pub channel: Option<ChannelId>,
    pub identity: Option<IdentityId>,
    /// Counts this identity's conversations, from 1.
    pub number: i64,
    /// For mail, the number of the conversation that began its thread. A chat has one thread, 0.
    pub thread: i64,
    pub is_test: bool,
    pub created_at: Timestamp,

    /// As last stored. [`Self::status`] knows about idle time.
    pub stored_status: Status,
    pub ends_at: Option<Timestamp>,
    /// The team does not answer before this time.
    pub quiet_until: Option<Timestamp>,
    /// Set by a rate limit that only intake can see. The next turn gives the fallback.
    pub limited_until: Option<Timestamp>,
    #[diesel(deserialize_as = i64)]
    pub consultations: usize,
    /// A reply may not have arrived, and staff have not acted since. It shows whatever the status.
    pub undelivered: bool,

    pub last_seq: i64,
    pub last_contact_seq: i64,
    /// The last of the contact's messages that a reply has dealt with.
    pub covered_seq: i64,
    /// The reply that last handed off.
    pub handed_off_seq: i64,

    pub window_ends_at: Timestamp,
    #[diesel(deserialize_as = i64)]
    pub window_replies: usize,

    /// Set for as long as the team owes an answer, also while a turn runs.
    pub due_at: Option<Timestamp>,
    pub node: Option<NodeId>,
    /// Raised whenever the claim changes hands. A write with an older number is refused.
    pub fence: i64,
    /// The number of the last turn, which may still be open.
    pub turn: i64,
    pub turn_open: bool,

    /// What the adapter needs in order to answer the contact's last message.
    pub context: Option<String>,

    pub assignee: Option<PersonId>,
    /// When staff are next told of its call, or its snooze ends.
    pub wake_at: Option<Timestamp>,
    #[diesel(deserialize_as = String)]
    pub care: Care,
    /// As last stored, for the inbox's index. [`Self::place`] works them out.
    pub stored_queue: Queue,
    pub stored_rank: i64,
}

impl Conversation {
    pub fn open(workspace: WorkspaceId, with: Option<(ChannelId, IdentityId)>, number: i64, now: Timestamp) -> Self {
        let (channel, identity) = with.unzip();
        Self {
            id: ConversationId::generate(),
            workspace,
            audience: Audience::Customer,
            channel,
            identity,
            number,
            thread: 0,
            is_test: with.is_none(),
            created_at: now,
            stored_status: Status::Automated,
            ends_at: None,
            quiet_until: None,
            limited_until: None,
            consultations: 0,
            undelivered: false,
            last_seq: 0,
            last_contact_seq: 0,
            covered_seq: 0,
            handed_off_seq: 0,
            window_ends_at: now,
            window_replies: 0,
            due_at: None,
            node: None,
            fence: 0,
            turn: 0,
            turn_open: false,
            context: None,
            assignee: None,
            wake_at: None,
            care: Care { updated_at: now.millis(), ..Care::default() },
            stored_queue: Queue::Automated,
            stored_rank: 0,
        }
    }

    pub fn status(&self, now: Timestamp) -> Status {
        if self.ends_at.is_some_and(|end| end <= now) { Status::Resolved } else { self.stored_status }
    }

    /// Its queue, and its rank there. The highest comes first: the most urgent, the next to wake, or the newest.
    pub fn place(&self) -> (Queue, i64) {
        match (self.care.snoozed_until, &self.care.call, self.stored_status) {
            _ if self.audience != Audience::Customer => (Queue::Staff, self.care.updated_at),
            _ if self.is_test => (Queue::Test, self.care.updated_at),
            (Some(until), ..) => (Queue::Snoozed, -until.millis()),
            (None, Some(call), _) => (Queue::NeedsPerson, i64::from(call.urgent) * URGENT_RANK - call.since.millis()),
            (.., Status::Resolved) => (Queue::Resolved, self.care.updated_at),
            (.., Status::WithPerson) => (Queue::WithPerson, self.care.updated_at),
            _ => (Queue::Automated, self.care.updated_at),
        }
    }

    pub fn is_unread(&self) -> bool {
        self.last_contact_seq > self.care.read_seq
    }

    /// Whether the team owes an answer and no node works on it.
    pub fn waits(&self) -> bool {
        self.due_at.is_some() && self.node.is_none()
    }

    pub fn is_owed_a_turn(&self) -> bool {
        self.last_contact_seq > self.covered_seq || self.care.news > self.care.told.max(self.care.tried)
    }

    pub fn next_seq(&mut self) -> i64 {
        self.last_seq += 1;
        self.last_seq
    }

    /// Returns the message's `seq`.
    pub fn contact_wrote(&mut self, now: Timestamp) -> i64 {
        if self.last_contact_seq == 0 && self.last_seq > 0 {
            self.care.first_asked_at = Some(now);
        }
        self.last_contact_seq = self.next_seq();
        (self.ends_at, self.care.updated_at) = (None, now.millis());
        if self.care.snoozed_until.is_some() {
            self.unsnooze(now);
        }
        self.update_due(now);
        self.last_contact_seq
    }

    /// A review has its outcome, which whoever answers is to pass on. Returns its number.
    pub fn news_came(&mut self, now: Timestamp) -> i64 {
        if self.status(now) == Status::Resolved {
            self.stored_status = Status::Automated;
        }
        (self.care.news, self.care.is_checking, self.care.updated_at) = (self.care.news + 1, false, now.millis());
        self.ends_at = None;
        self.update_due(now);
        if self.due_at.is_none() {
            self.call_for_news(now);
        }
        self.care.news
    }

    /// The team can't pass an outcome on, so a person must, whatever else they were called for.
    pub fn call_for_news(&mut self, now: Timestamp) {
        let call = self.call_person(UNTOLD, now);
        if !call.reason.contains(UNTOLD) {
            call.reason = format!("{UNTOLD} {}", call.reason);
        }
        self.ring_again(now);
    }

    pub fn has_untold_news(&self) -> bool {
        self.care.news > self.care.told
    }

    pub fn call_for_doubt(&mut self, now: Timestamp) {
        self.call_person(IN_DOUBT, now);
    }

    /// Takes back a call that had no other reason.
    pub fn doubt_settled(&mut self) {
        if self.care.call.as_ref().is_some_and(|call| call.reason == IN_DOUBT) {
            self.answer_call();
            if self.stored_status == Status::NeedsPerson {
                self.stored_status = Status::Automated;
            }
        }
    }

    /// The end of the rate limit that the next turn would break, if any.
    pub fn rate_limited_until(&self, replies_per_contact: usize, now: Timestamp) -> Option<Timestamp> {
        let window = (self.window_replies >= replies_per_contact).then_some(self.window_ends_at);
        window.max(self.limited_until).filter(|until| *until > now)
    }

    pub fn claim(&mut self, node: Option<NodeId>) {
        self.node = node;
        self.fence += 1;
    }

    /// The team has dealt with all up to `covered_seq`.
    pub fn team_replied(&mut self, covered_seq: i64, now: Timestamp) {
        self.covered_seq = covered_seq;
        if self.window_ends_at <= now {
            (self.window_ends_at, self.window_replies) = (now + REPLY_WINDOW, 0);
        }
        self.window_replies += 1;
    }

    pub fn end_turn(&mut self, now: Timestamp) {
        self.release();
        self.update_due(now);
    }

    /// For each reply, whoever wrote it.
    pub fn replied(&mut self, now: Timestamp) {
        self.care.updated_at = now.millis();
        if self.last_contact_seq > 0 {
            self.care.first_reply_ms.get_or_insert(now.millis() - self.care.first_asked_at.unwrap_or(self.created_at).millis());
        }
    }

    /// Calls staff, and does not silence the team. The first reason stands until a hand-off gives a better one.
    pub fn call_person(&mut self, reason: &str, now: Timestamp) -> &mut Call {
        if self.stored_status == Status::Automated {
            self.stored_status = Status::NeedsPerson;
        }
        if self.care.call.is_none() && !self.is_test {
            (self.wake_at, self.care.snoozed_until) = (Some(now), None);
        }
        (self.ends_at, self.care.had_person) = (None, true);
        if let Some(call) = self.care.call.as_mut().filter(|call| call.reason == IN_DOUBT && reason != IN_DOUBT) {
            call.reason = format!("{IN_DOUBT} {reason}");
        }
        self.care.call.get_or_insert_with(|| Call {
            since: now,
            reason: reason.to_owned(),
            urgent: false,
            told_at: None,
            rings: 0,
        })
    }

    pub fn reply_undelivered(&mut self, now: Timestamp) {
        self.undelivered = true;
        self.call_person("A reply may not have arrived.", now);
    }

    /// For a message that no team is to answer.
    pub fn leave_to_people(&mut self, reason: &str, now: Timestamp) {
        if self.stored_status != Status::WithPerson {
            self.call_person(reason, now);
        }
        self.release();
    }

    pub fn take_over(&mut self) {
        (self.stored_status, self.ends_at, self.care.had_person) = (Status::WithPerson, None, true);
        self.answer_call();
        self.release();
    }

    /// They had read up to `seen`. What the contact wrote after that is still owed an answer.
    pub fn person_replied(&mut self, seen: i64, now: Timestamp) {
        (self.covered_seq, self.undelivered, self.care.draft_seq) = (seen.min(self.last_contact_seq), false, None);
        (self.care.read_seq, self.care.told) = (self.care.read_seq.max(self.covered_seq), self.care.news);
        if self.covered_seq == self.last_contact_seq {
            (self.ends_at, self.wake_at) = (Some(now + self.idle_time(IDLE_AFTER_PERSON)), None);
        }
    }

    /// The team is silent, and the person who has the conversation owes a reply.
    pub fn waits_for_its_person(&self) -> bool {
        self.stored_status == Status::WithPerson && self.ends_at.is_none() && self.care.call.is_none()
    }

    /// Staff are called at `time` if it still waits then.
    pub fn expect_reply_by(&mut self, time: Timestamp) {
        if self.waits_for_its_person() {
            self.wake_at.get_or_insert(time);
        }
    }

    /// For news that staff must hear at once, however often they have been called.
    pub fn ring_again(&mut self, now: Timestamp) {
        if let Some(call) = self.care.call.as_mut().filter(|_| !self.is_test) {
            (call.rings, self.wake_at, self.care.snoozed_until) = (0, Some(now), None);
        }
    }

    pub fn make_urgent(&mut self, now: Timestamp) {
        if self.care.call.as_mut().is_some_and(|call| !std::mem::replace(&mut call.urgent, true)) {
            self.ring_again(now);
        }
    }

    pub fn hand_back(&mut self, last_reply_seq: i64, now: Timestamp) {
        self.covered_seq = self.covered_seq.min(last_reply_seq);
        (self.stored_status, self.undelivered) = (Status::Automated, false);
        (self.quiet_until, self.limited_until, self.ends_at, self.window_replies) = (None, None, None, 0);
        (self.assignee, self.care.draft_seq, self.care.tried) = (None, None, 0);
        self.answer_call();
        self.update_due(now);
    }

    pub fn resolve(&mut self, now: Timestamp) {
        (self.stored_status, self.undelivered) = (Status::Resolved, false);
        (self.care.updated_at, self.care.draft_seq) = (now.millis(), None);
        self.answer_call();
        self.release();
    }

    /// It does not end by idleness meanwhile.
    pub fn snooze(&mut self, until: Timestamp) {
        (self.care.snoozed_until, self.wake_at, self.ends_at) = (Some(until), Some(until), None);
    }

    pub fn unsnooze(&mut self, now: Timestamp) {
        (self.care.snoozed_until, self.wake_at) = (None, self.care.call.as_ref().map(|_| now));
    }

    pub fn answer_call(&mut self) {
        (self.care.call, self.care.snoozed_until, self.wake_at) = (None, None, None);
    }

    fn idle_time(&self, in_a_chat: Duration) -> Duration {
        if self.thread == 0 { in_a_chat } else { IDLE_MAIL }
    }

    fn release(&mut self) {
        self.claim(None);
        (self.due_at, self.turn_open) = (None, false);
    }

    fn update_due(&mut self, now: Timestamp) {
        let team_may_speak = matches!(self.stored_status, Status::Automated | Status::NeedsPerson)
            && self.quiet_until.is_none_or(|end| end <= now);
        if team_may_speak && self.is_owed_a_turn() {
            self.due_at.get_or_insert(now);
        } else if self.stored_status == Status::Automated {
            self.ends_at = Some(now + self.idle_time(IDLE_WHILE_AUTOMATED));
        }
    }
}
