//! Reads a mailbox's new mail, in batches. Its position moves only once a batch is stored.

mod connection;
mod position;

use std::collections::VecDeque;
use std::sync::Arc;

use async_imap::types::Fetch;
use tokio::sync::Mutex;

use self::connection::Connection;
use self::position::Position;
use super::login::Logins;
use super::read::Rules;
use super::server::Server;
use crate::{Batch, Event, Host, SendError};

const BATCH_MAILS: usize = 100;
const BATCH_BYTES: u64 = 8 << 20;
/// After this many failures, a mail is left to staff, so that it holds up no other.
const MOST_MISSES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Folder {
    /// The inbox, or the one that the URL names.
    Incoming,
    Sent,
}

pub(super) struct Mailbox {
    folder: Folder,
    host: Arc<dyn Host>,
    server: Server,
    logins: Arc<Logins>,
    rules: Arc<Rules>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Taken out while it is in use, so that an error or a cancelled poll drops it.
    reader: Option<Reader>,
    /// The mail that the server last failed to hand over, and how often.
    missed: (u32, usize),
}

struct Reader {
    connection: Connection,
    position: Position,
    waiting: VecDeque<u32>,
}

enum Content {
    Whole(Vec<u8>),
    /// Only its headers.
    TooLarge(Vec<u8>),
    Withheld(u32),
}

impl Mailbox {
    pub fn new(host: Arc<dyn Host>, server: Server, folder: Folder, logins: Arc<Logins>, rules: Rules) -> Self {
        Self { host, server, folder, logins, rules: Arc::new(rules), state: Mutex::default() }
    }

    /// Returns the number of mails.
    pub async fn check(&self) -> Result<u32, SendError> {
        Ok(self.connect().await?.folder.exists)
    }

    pub async fn poll(&self, cursor: Option<&str>) -> Result<Batch, SendError> {
        let mut state = self.state.lock().await;
        if let Some(cursor) = cursor {
            self.host.remember(&self.memory_key(), cursor).await?;
        }
        let stored: Option<Position> =
            self.host.recall(&self.memory_key()).await?.and_then(|json| serde_json::from_str(&json).ok());
        // A reader that is ahead of what is stored has read a batch that was lost.
        let mut reader = match state.reader.take().filter(|reader| Some(reader.position) == stored) {
            Some(reader) => reader.wait_for_mail().await?,
            None => self.start_reading(stored).await?,
        };
        let before = reader.position;
        let contents = self.next_mails(&mut reader, &mut state.missed).await?;
        let cursor = serde_json::to_string(&reader.position).ok().filter(|_| reader.position != before);
        let (rules, folder) = (self.rules.clone(), self.folder);
        let read = move || contents.into_iter().flat_map(|content| content.events(&rules, folder)).collect();
        let events = tokio::task::spawn_blocking(read).await.map_err(SendError::retry)?;
        state.reader = Some(reader);
        Ok(Batch { events, cursor })
    }

    /// Another mailbox has another position.
    fn memory_key(&self) -> String {
        let Server { name, user, path, .. } = &self.server;
        let folder = if self.folder == Folder::Sent { "\\Sent" } else { path.as_deref().unwrap_or("INBOX") };
        format!("position {name} {} {folder}", user.as_ref().unwrap_or(&self.rules.address))
    }

    async fn connect(&self) -> Result<Connection, SendError> {
        self.logins.sign_in(&self.server, |login| Connection::open(&self.host, &self.server, self.folder, login)).await
    }

    async fn start_reading(&self, stored: Option<Position>) -> Result<Reader, SendError> {
        let mut connection = self.connect().await?;
        let validity = connection.folder.uid_validity.ok_or_else(|| SendError::retry("IMAP: the folder has no UIDVALIDITY"))?;
        let newest = match connection.folder.uid_next {
            Some(next) => next.saturating_sub(1),
            None => connection.search("1:*").await?.pop().unwrap_or(0),
        };
        let position =
            stored.unwrap_or_else(|| Position::start(validity, newest, self.host.now() / 1_000)).within(validity, newest);
        self.host.remember(&self.memory_key(), &serde_json::to_string(&position).map_err(SendError::retry)?).await?;
        let mut reader = Reader { connection, position, waiting: VecDeque::new() };
        reader.look().await.map(|()| reader)
    }

    async fn next_mails(&self, reader: &mut Reader, missed: &mut (u32, usize)) -> Result<Vec<Content>, SendError> {
        let Some(&first) = reader.waiting.front() else { return Ok(Vec::new()) };
        let misses = if missed.0 == first { missed.1 } else { 0 };
        if misses >= MOST_MISSES && reader.gets_a_later_mail().await? {
            // The server may only just have recovered.
            return self.fetch(reader, 1).await.or_else(|_| {
                reader.position.pass(first, None);
                reader.waiting.pop_front();
                Ok(vec![Content::Withheld(first)])
            });
        }
        // After a failure they come one by one, so that it is clear which is at fault. A server may hang up over a damaged one.
        self.fetch(reader, if misses > 0 { 1 } else { BATCH_MAILS }).await.inspect_err(|_| *missed = (first, misses + 1))
    }

    async fn fetch(&self, reader: &mut Reader, most: usize) -> Result<Vec<Content>, SendError> {
        let Reader { connection, position, waiting } = reader;
        let mut uids: Vec<_> = waiting.iter().take(most).copied().collect();
        let facts = connection.fetch(&uids, "RFC822.SIZE INTERNALDATE", 0).await?;
        let arrival = |uid| facts.get(&uid).and_then(Fetch::internal_date).map(|date| date.timestamp());
        let is_old = |position: &Position, uid| arrival(uid).is_some_and(|at| position.is_old(uid, at));
        let (mut whole, mut large, mut bytes) = (Vec::new(), Vec::new(), 0);
        uids.retain(|&uid| {
            let (has_room, size) =
                (bytes < BATCH_BYTES, facts.get(&uid).and_then(|it| it.size).filter(|_| !is_old(position, uid)));
            match size.filter(|_| has_room) {
                Some(size) if usize::try_from(size).is_ok_and(|size| size <= self.host.most_mail_bytes()) => {
                    whole.push(uid);
                    bytes += u64::from(size);
                }
                Some(_) => large.push(uid),
                None => {}
            }
            has_room
        });
        let (mut bodies, heads) =
            (connection.fetch(&whole, "BODY.PEEK[]", bytes).await?, connection.fetch(&large, "BODY.PEEK[HEADER]", 0).await?);
        let mut contents = Vec::new();
        for (taken, uid) in uids.into_iter().enumerate() {
            let body = bodies.remove(&uid).and_then(|it| Some(Content::Whole(it.body()?.to_vec())));
            match body.or_else(|| Some(Content::TooLarge(heads.get(&uid)?.header()?.to_vec()))) {
                Some(content) => contents.push(content),
                None if is_old(position, uid) => {}
                None if taken > 0 => break,
                None if !connection.search(&uid.to_string()).await?.contains(&uid) => {}
                None => return Err(SendError::retry(format!("IMAP: the server does not hand over the mail with UID {uid}"))),
            }
            position.pass(uid, arrival(uid).map(|at| at.min(self.host.now() / 1_000)));
            waiting.pop_front();
        }
        Ok(contents)
    }
}

impl Reader {
    /// A range that ends in `*` always matches the newest mail, even an old one.
    async fn look(&mut self) -> Result<(), SendError> {
        let last = self.position.last_uid;
        self.waiting = self
            .connection
            .search(&format!("{}:*", last.saturating_add(1)))
            .await?
            .into_iter()
            .filter(|uid| *uid > last)
            .collect();
        Ok(())
    }

    /// A server that hands over none is out of order, and the first mail is not at fault.
    async fn gets_a_later_mail(&mut self) -> Result<bool, SendError> {
        let Some(&last) = self.waiting.back().filter(|_| self.waiting.len() > 1) else { return Ok(false) };
        Ok(self.connection.fetch(&[last], "BODY.PEEK[HEADER]", 0).await?.get(&last).is_some_and(|it| it.header().is_some()))
    }

    async fn wait_for_mail(mut self) -> Result<Self, SendError> {
        if self.waiting.is_empty() {
            self.look().await?;
        }
        if self.waiting.is_empty() {
            self.connection = self.connection.wait().await?;
            self.look().await?;
        }
        Ok(self)
    }
}

impl Content {
    fn events(self, rules: &Rules, folder: Folder) -> Vec<Event> {
        match self {
            Self::Whole(mail) | Self::TooLarge(mail) if folder == Folder::Sent => rules.read_sent(&mail),
            Self::Whole(mail) => rules.read(&mail),
            Self::TooLarge(headers) => {
                rules.read_headers(&headers, "The mail is too large to be fetched. It is still in the mailbox.")
            }
            Self::Withheld(uid) => {
                vec![Event::held("The server would not hand over a mail. It is still in the mailbox.", format!("UID {uid}"))]
            }
        }
    }
}
