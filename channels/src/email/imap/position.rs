//! How far a mailbox has been read.

use serde::{Deserialize, Serialize};

const DAY: i64 = 24 * 60 * 60;

/// Its times are in seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Position {
    validity: u32,
    pub last_uid: u32,
    /// When the mailbox was connected.
    began_at: i64,
    /// The newest arrival that has been read.
    read_until: i64,
    /// Mails up to this one were there when the server numbered them anew.
    renumbered_until: u32,
}

impl Position {
    /// Past all that the mailbox holds.
    pub fn start(validity: u32, newest_uid: u32, now: i64) -> Self {
        Self { validity, last_uid: newest_uid, began_at: now, read_until: now, renumbered_until: 0 }
    }

    /// A new UIDVALIDITY voids every UID, so all mails are looked at again. Intake knows the repeats.
    pub fn within(self, validity: u32, newest_uid: u32) -> Self {
        if validity == self.validity { self } else { Self { validity, last_uid: 0, renumbered_until: newest_uid, ..self } }
    }

    /// An old mail also gets a new UID when someone moves it here. The spare days allow for a wrong clock.
    pub fn is_old(&self, uid: u32, arrived_at: i64) -> bool {
        if uid <= self.renumbered_until {
            arrived_at <= self.began_at.max(self.read_until - 7 * DAY)
        } else {
            arrived_at < self.began_at - DAY
        }
    }

    pub fn pass(&mut self, uid: u32, arrived_at: Option<i64>) {
        self.last_uid = uid;
        // New numbers need not follow the order of arrival.
        if uid > self.renumbered_until {
            self.read_until = self.read_until.max(arrived_at.unwrap_or_default());
        }
    }
}
