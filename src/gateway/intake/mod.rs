//! Stores what a platform delivered. Only when this returns may the platform be told so.

mod arrival;
mod content;
mod echo;
mod message;
pub(super) mod name;
pub mod threading;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use channels::Event;
use futures_util::{StreamExt, TryStreamExt, stream};

pub use self::arrival::label;
use self::arrival::{Arrival, File};
use self::message::Messages;
use super::channel::Channel;
use super::outbox::{reports, window};
use super::{Gateway, Tx};
use crate::store::{self, Error, Result};

const FILES_AT_ONCE: usize = 8;
/// The sender tries again, and a repeat is dropped.
const PATIENCE: Duration = Duration::from_secs(15);

/// `from` is the network address of an anonymous sender.
pub async fn receive(gateway: &Arc<Gateway>, channel: &Arc<Channel>, events: Vec<Event>, from: Option<IpAddr>) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    if gateway.store.is_backed_up() {
        return Err(Error::Unavailable("too many writes wait".to_owned()));
    }
    // Files come first, so that no row names one that is not on disk.
    let arrivals: Vec<_> = events.into_iter().map(|event| Arrival::prepare(gateway, channel, event)).collect();
    let mut arrivals: Vec<Arrival> = stream::iter(arrivals).buffered(FILES_AT_ONCE).try_collect().await?;
    // Each sender's messages start one turn. The order also keeps two batches from waiting for each other's locks.
    arrivals.sort_by(|one, other| one.address().cmp(&other.address()));
    let channel = channel.clone();
    let stored = tokio::time::timeout(PATIENCE, gateway.change(move |tx| store_all(tx, &channel, arrivals, from))).await;
    stored.unwrap_or_else(|_| Err(Error::Unavailable("it did not answer in time".to_owned())))
}

fn store_all(tx: &mut Tx<'_>, channel: &Arc<Channel>, arrivals: Vec<Arrival>, from: Option<IpAddr>) -> Result<()> {
    let mut messages = Messages::new(channel, from);
    for arrival in arrivals {
        match arrival {
            Arrival::Held(row, handles) => store::held::insert(tx.c, &row, &handles)?,
            Arrival::Event(Event::Message(message), files) => messages.add(tx, message, files)?,
            Arrival::Event(event, files) => messages.finish(tx).and_then(|()| apply(tx, channel, event, files))?,
        }
    }
    messages.finish(tx)
}

/// For an event that owes the contact no reply.
fn apply(tx: &mut Tx<'_>, channel: &Arc<Channel>, event: Event, files: Vec<File>) -> Result<()> {
    let identity = event.contact().map(|contact| store::contact::lock(tx.c, channel.id, contact)).transpose()?.flatten();
    match (event, identity) {
        (Event::Status(status), _) => reports::status(tx, channel, status),
        (Event::Echo { message, reference }, _) => echo::receive(tx, channel, message, reference.as_deref(), files),
        (Event::Watermark { until, progress, .. }, Some(identity)) => reports::watermark(tx, channel, &identity, until, progress),
        (Event::Activity { at, .. }, Some(mut identity)) => window::open(tx, channel, &mut identity, at),
        (Event::Unsent { platform_id, .. }, identity) => content::erase(tx, channel, identity.as_ref(), &platform_id),
        (Event::Renamed { to, .. }, Some(mut identity)) => {
            let holder = store::contact::find(tx.c, channel.workspace, channel.id, &to.address)?;
            if holder.is_none_or(|holder| holder == identity.id) {
                store::contact::move_to(tx.c, channel.id, &mut identity, &to)
            } else {
                Ok(())
            }
        }
        _ => Ok(()),
    }
}
