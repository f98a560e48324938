//! Tells open web chats that something happened. They read the messages themselves, so a signal that
//! is merged with the next one loses nothing.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::domain::id::ChannelId;

type Visitor = (ChannelId, String);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Signal {
    /// Rises with each new message.
    pub messages: u64,
    /// The turns that are under way. The next may start just before the last one ends.
    turns: usize,
    is_typing_elsewhere: bool,
}

impl Signal {
    pub fn is_typing(&self) -> bool {
        self.turns > 0 || self.is_typing_elsewhere
    }
}

/// What one node tells the others.
#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Messages(Visitor),
    Typing(Visitor, bool),
    /// There is more than it has room for.
    Work,
}

type Relay = Box<dyn Fn(News) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Live(Arc<Shared>);

#[derive(Default)]
struct Shared {
    entries: Mutex<HashMap<Visitor, Entry>>,
    relay: OnceLock<Relay>,
}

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
        self.tell(|| News::Messages((channel, address.clone())));
        self.hear(News::Messages((channel, address)));
    }

    pub(super) fn announce_to_all(&self) {
        for entry in self.0.entries.lock().values() {
            entry.signal.send_modify(|signal| (signal.messages, signal.is_typing_elsewhere) = (signal.messages + 1, false));
        }
    }

    pub(super) fn relay(&self, relay: impl Fn(News) + Send + Sync + 'static) {
        self.0.relay.get_or_init(|| Box::new(relay));
    }

    pub(super) fn tell(&self, news: impl FnOnce() -> News) {
        self.0.relay.get().inspect(|relay| relay(news()));
    }

    pub(super) fn hear(&self, news: News) {
        let (News::Messages(visitor) | News::Typing(visitor, _)) = &news else { return };
        if let Some(entry) = self.0.entries.lock().get(visitor) {
            entry.signal.send_modify(|signal| match news {
                News::Typing(_, is_typing) => signal.is_typing_elsewhere = is_typing,
                _ => signal.messages += 1,
            });
        }
    }

    fn join(&self, visitor: Visitor, is_turn: bool) -> Watch {
        let mut entries = self.0.entries.lock();
        let entry = entries.entry(visitor.clone()).or_default();
        entry.users += 1;
        if is_turn {
            entry.signal.send_modify(|signal| (signal.turns, signal.is_typing_elsewhere) = (signal.turns + 1, false));
            self.tell(|| News::Typing(visitor.clone(), true));
        }
        Watch { live: self.clone(), visitor, is_turn, signal: entry.signal.subscribe() }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut entries = self.live.0.entries.lock();
        let Some(entry) = entries.get_mut(&self.visitor) else { return };
        entry.users -= 1;
        if self.is_turn {
            entry.signal.send_modify(|signal| signal.turns -= 1);
            self.live.tell(|| News::Typing(self.visitor.clone(), entry.signal.borrow().turns > 0));
        }
        if entry.users == 0 {
            entries.remove(&self.visitor);
        }
    }
}
