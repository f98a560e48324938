//! A visitor's stream of server-sent events. It ends on any trouble, and the client resumes it.

use std::sync::Arc;
use std::time::Duration;

use actix_sse::{Data as EventData, Event, Sse};
use actix_web::web::Data;
use actix_web::{HttpRequest, Responder};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::Visitor;
use super::feed::{self, Cursor, State};
use crate::gateway::Gateway;
use crate::gateway::live::Watch;
use crate::web::error::{HttpError, HttpResult};
use crate::web::{Site, request};

/// Below the idle limit of common proxies.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
/// A node may die between storing a reply and telling the others.
const LOOK_FOR_OTHER_NODES: Duration = Duration::from_secs(30);

struct Listener {
    gateway: Arc<Gateway>,
    visitor: Visitor,
    watch: Watch,
    cursor: Cursor,
    /// The signal's count at the last read.
    read_at: Option<u64>,
    typing: bool,
    state: State,
}

pub(super) async fn stream(request: HttpRequest, visitor: Visitor, site: Data<Site>) -> HttpResult<impl Responder> {
    let gateway = site.gateway.clone();
    let watch = gateway.live.watch(visitor.channel.id, &visitor.address);
    let cursor = match request::header(&request, "last-event-id").filter(|id| !id.is_empty()) {
        Some(id) => Cursor::parse(id).ok_or_else(|| HttpError::bad_request("Last-Event-ID is not the id of a message"))?,
        None => feed::after(&gateway, &visitor, Cursor::default(), 1).await?.end,
    };
    let listener = Listener { gateway, visitor, watch, cursor, read_at: None, typing: false, state: State::default() };
    let batches = stream::unfold(listener, async |mut listener| Some((stream::iter(listener.next().await?), listener)));
    // Some proxies and browsers report the stream as open only at its first byte.
    let events = stream::iter([Event::Comment("open".into())]).chain(batches.flatten());
    Ok(Sse::from_infallible_stream(events).with_keep_alive(KEEP_ALIVE).customize().insert_header(("x-accel-buffering", "no")))
}

impl Listener {
    async fn next(&mut self) -> Option<Vec<Event>> {
        loop {
            if self.visitor.user.as_ref().is_some_and(|user| user.until <= self.gateway.clock.now()) {
                return None;
            }
            // Boxed, so that an idle stream does not hold the room for a read.
            let events = Box::pin(self.news()).await?;
            if !events.is_empty() {
                return Some(events);
            }
            tokio::select! {
                () = self.gateway.stopping.cancelled() => return None,
                changed = self.watch.signal.changed() => changed.ok()?,
                () = tokio::time::sleep(LOOK_FOR_OTHER_NODES), if self.gateway.store.is_shared() => self.read_at = None,
            }
        }
    }

    async fn news(&mut self) -> Option<Vec<Event>> {
        let (signal, mut events) = (*self.watch.signal.borrow_and_update(), Vec::new());
        if self.read_at.replace(signal.messages) != Some(signal.messages) {
            let read = async |cursor| feed::after(&self.gateway, &self.visitor, cursor, usize::MAX).await.ok();
            let mut feed = read(self.cursor).await?;
            if feed.end < self.cursor {
                events.push(EventData::new("{}").id("0-0").event("reset").into());
                feed = read(Cursor::default()).await?;
                self.cursor = Cursor::default();
            }
            if std::mem::replace(&mut self.state, feed.state) != feed.state {
                events.push(EventData::new(serde_json::to_string(&feed.state).ok()?).event("state").into());
            }
            for item in feed.items {
                self.cursor = item.id;
                events.push(EventData::new(serde_json::to_string(&item).ok()?).id(item.id.to_string()).event("message").into());
            }
        }
        if self.typing != signal.is_typing() {
            self.typing = !self.typing;
            events.push(EventData::new(json!({ "typing": self.typing }).to_string()).event("typing").into());
        }
        Some(events)
    }
}
