//! The widget's feedback form, which opens a ticket and asks no model.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use channels::{Contact, Settings};
use serde::Deserialize;

use super::visitor::{Visitor, sender};
use super::{Error, Result, check_text, throttle};
use crate::domain::clock::DAY;
use crate::domain::conversation::Conversation;
use crate::domain::text::clip;
use crate::domain::ticket::title_from;
use crate::gateway::intake::label;
use crate::gateway::ticket::{Doer, customer};
use crate::gateway::{Gateway, Tx};
use crate::store;

const PER_HOUR: usize = 10;
const PER_CHANNEL_AND_DAY: usize = 1_000;
const POINTED_BYTES: usize = 2_000;
const PAGE_BYTES: usize = 500;

#[derive(Deserialize)]
pub struct Feedback {
    text: String,
    #[serde(default)]
    pointed: String,
    #[serde(default)]
    page: String,
}

pub async fn give(
    gateway: &Arc<Gateway>,
    visitor: &Visitor,
    Feedback { text, pointed, page }: Feedback,
    from: IpAddr,
) -> Result<()> {
    let (sender, Visitor { channel, address, user }) = (sender(visitor, from), visitor.clone());
    if !matches!(&channel.settings, Settings::Web(it) if it.feedback) {
        return Err(Error::NotFound("feedback form on this channel".to_owned()));
    }
    check_text(gateway, &text)?;
    let pointed = format!("{}\n{}", clip(&pointed, POINTED_BYTES), clip(&page, PAGE_BYTES)).trim().to_owned();
    let open = move |tx: &mut Tx<'_>| {
        throttle(tx, &format!("feedback from {sender}"), PER_HOUR, Duration::from_hours(1))?;
        throttle(tx, &format!("feedback to {}", channel.id), PER_CHANNEL_AND_DAY, DAY)?;
        let contact = Contact { name: user.and_then(|it| it.name).as_deref().map(label), ..Contact::at(&address) };
        let identity = store::contact::lock_or_create(tx.c, channel.workspace, channel.id, &contact, None)?.id;
        if store::directory::of_identity(tx.c, Some(identity))?.is_some_and(|(_, profile)| profile.blocked) {
            return Ok(());
        }
        let mut conversation = match store::conversation::lock_latest(tx.c, channel.workspace, identity, 0)? {
            Some(latest) => latest,
            // It waits for nobody, and gives the follow-up a place.
            None => {
                let mut opened = Conversation::open(channel.workspace, Some((channel.id, identity)), 1, tx.now);
                opened.resolve(tx.now);
                store::conversation::insert(tx.c, &opened).map(|()| opened)?
            }
        };
        let key =
            customer::report(tx, &mut conversation, Doer { name: "A visitor", id: "" }, [title_from(&text), text, pointed])?;
        key.ok_or_else(|| Error::Conflict("no ticket can be opened just now".to_owned()))?;
        Ok(store::conversation::save(tx.c, &conversation)?)
    };
    gateway.change(open).await
}
