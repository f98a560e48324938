//! A conversation's end: it is counted, and the customer may be asked for a rating.

use std::sync::Arc;

use super::thread::{self, Route};
use super::{Gateway, Tx};
use crate::domain::conversation::Conversation;
use crate::domain::id::ConversationId;
use crate::domain::language::Sentence;
use crate::domain::message::Author;
use crate::domain::reply::Reply;
use crate::domain::usage::Counts;
use crate::store::{self, Result};

const AT_ONCE: usize = 128;

/// The caller saves the conversation. After an idle end, only a web chat asks for a rating: elsewhere it would ring a phone.
pub fn close(tx: &mut Tx<'_>, conversation: &mut Conversation, is_idle: bool) -> Result<()> {
    thread::cancel_turn(tx, conversation)?;
    conversation.resolve(conversation.ends_at.filter(|_| is_idle).unwrap_or(tx.now));
    if std::mem::replace(&mut conversation.care.is_counted, true) {
        return Ok(());
    }
    let (reply_ms, alone) = (conversation.care.first_reply_ms, !conversation.care.had_person);
    let (replied, first_reply_ms) = (reply_ms.is_some().into(), reply_ms.unwrap_or(0));
    tally(
        tx,
        conversation,
        Counts { resolved: 1, resolved_alone: i64::from(alone) * replied, replied, first_reply_ms, ..Counts::default() },
    )?;
    let workspace = tx.workspace(conversation)?;
    let route = (workspace.setup.inbox.ratings && reply_ms.is_some()).then(|| Route::of(tx, conversation)).transpose()?.flatten();
    match route.filter(|route| !workspace.is_muted(route.channel.id) && (!is_idle || route.channel.adapter.is_none())) {
        Some(route) => ask_for_rating(tx, conversation, &route),
        None => Ok(()),
    }
}

fn ask_for_rating(tx: &mut Tx<'_>, conversation: &mut Conversation, route: &Route) -> Result<()> {
    let Some(identity) = conversation.identity else { return Ok(()) };
    let (voice, identity) = (tx.voice(conversation)?, store::contact::get(tx.c, conversation.workspace, identity)?);
    let mut reply = Reply::standing(voice.say(Sentence::RatingQuestion, None));
    if route.channel.adapter.is_some() {
        let is_open = route.channel.window().is_none_or(|it| identity.wrote_at.is_some_and(|at| tx.now.since(at) < it.for_team));
        if !is_open || tx.gateway.public_url.is_none() {
            return Ok(());
        }
        let page = tx.gateway.link_to(&format!("rate/{}", tx.gateway.rating_token(conversation.id)));
        for (sentence, end) in [(Sentence::RatingGood, "good"), (Sentence::RatingBad, "bad")] {
            reply = reply.with_line(&format!("[{}]({page}/{end})", voice.say(sentence, None)));
        }
    }
    if !identity.blocked {
        conversation.care.rating_seq = Some(thread::reply(tx, conversation, Some(route), (Author::Gateway, None), &reply)?.seq);
    }
    Ok(())
}

/// A second rating replaces the first. Returns None if none was asked for.
pub fn rate(tx: &mut Tx<'_>, id: ConversationId, is_good: bool) -> Result<Option<Conversation>> {
    let Some(found) = store::conversation::get(tx.c, id)? else { return Ok(None) };
    let locked = store::conversation::lock(tx.c, found.workspace, id)?;
    let Some(mut conversation) = locked.filter(|it| it.care.rating_seq.is_some()) else { return Ok(None) };
    let before = conversation.care.is_rated_good.replace(is_good);
    if before != Some(is_good) {
        let good_ratings = i64::from(is_good) - i64::from(before == Some(true));
        tally(tx, &conversation, Counts { ratings: before.is_none().into(), good_ratings, ..Counts::default() })?;
        store::conversation::save(tx.c, &conversation)?;
    }
    Ok(Some(conversation))
}

/// On the day of its end, so that a changed rating takes back the first.
fn tally(tx: &mut Tx<'_>, conversation: &Conversation, counts: Counts) -> Result<()> {
    let channel = conversation.channel.and_then(|id| tx.gateway.catalog.channel(conversation.workspace, id));
    let ended = crate::domain::clock::Timestamp::from_millis(conversation.care.updated_at);
    store::usage::tally(tx.c, conversation.workspace, channel.as_ref().map_or("", |it| &it.key), ended, counts)
}

pub(super) async fn close_idle(gateway: Arc<Gateway>) -> Result<()> {
    for workspace in gateway.catalog.all().iter().map(|workspace| workspace.id) {
        let close_some = move |tx: &mut Tx<'_>| {
            let mut closed = 0;
            for mut idle in store::inbox::lock_idle(tx.c, workspace, tx.now, AT_ONCE)? {
                // A reply that is still being tried may yet fail, and call a person.
                if store::outbox::head(tx.c, idle.id)?.is_none() {
                    close(tx, &mut idle, true)?;
                    store::conversation::save(tx.c, &idle)?;
                    closed += 1;
                }
            }
            Ok::<_, store::Error>(closed > AT_ONCE / 2)
        };
        while gateway.change(close_some).await? {}
    }
    Ok(())
}
