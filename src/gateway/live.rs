//! Tells open web chats that something happened. They read the messages themselves, so a signal that
//! is merged with the next one loses nothing.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::domain::id::ChannelId;

type Visitor = (ChannelId, String);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Signal {
    /// Rises with each new message.
    pub messages: u64,
    /// The turns that are under way. The next may start just before the last one ends.
    pub turns: usize,
}

#[derive(Clone, Default)]
pub struct Live(Arc<Mutex<HashMap<Visitor, Entry>>>);

#[derive(Default)]
struct Entry {
    signal: watch::Sender<Signal>,
    users: usize,
}

/// Keeps a visitor's entry alive.
pub struct Watch {
    live: Live,
    visitor: Visitor,
    is_turn: bool,
    pub signal: watch::Receiver<Signal>,
}

impl Live {
    pub fn watch(&self, channel: ChannelId, address: &str) -> Watch {
        self.join((channel, address.to_owned()), false)
    }

    /// Shows that a reply is on its way, until it is dropped.
    pub(super) fn typing(&self, channel: ChannelId, address: &str) -> Watch {
        self.join((channel, address.to_owned()), true)
    }

    pub(super) fn announce(&self, channel: ChannelId, address: String) {
        if let Some(entry) = self.0.lock().get(&(channel, address)) {
            entry.signal.send_modify(|signal| signal.messages += 1);
        }
    }

    fn join(&self, visitor: Visitor, is_turn: bool) -> Watch {
        let mut entries = self.0.lock();
        let entry = entries.entry(visitor.clone()).or_default();
        entry.users += 1;
        if is_turn {
            entry.signal.send_modify(|signal| signal.turns += 1);
        }
        Watch { live: self.clone(), visitor, is_turn, signal: entry.signal.subscribe() }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut entries = self.live.0.lock();
        let Some(entry) = entries.get_mut(&self.visitor) else { return };
        entry.users -= 1;
        if entry.users == 0 {
            entries.remove(&self.visitor);
        } else if self.is_turn {
            entry.signal.send_modify(|signal| signal.turns -= 1);
        }
    }
}
