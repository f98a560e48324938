//! Sends a room's posts and reactions to Slack, in order. One that left and got no answer is not sent again.

use std::time::Duration;

use channels::{Length, RichText, SendError};
use serde_json::json;

use super::{Fault, Link, Result, cards, text};
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::message::{Author, Message};
use crate::domain::review::Review;
use crate::domain::room::RoomKey;
use crate::domain::room::floor::Outgoing;
use crate::domain::room::post::{Extras, Post, SlackPlace};
use crate::domain::room::venue::{Speaker, Venue};
use crate::domain::text::clip;
use crate::gateway::Gateway;
use crate::gateway::above::Finish;
use crate::gateway::catalog::Workspace;
use crate::gateway::room;
use crate::store::room::Room;
use crate::store::{self, Conn};

const PART: Length = Length::Utf16(3_500);
/// Well before its job would be dropped.
const STALE_AFTER: Duration = Duration::from_hours(12);
const NAME_BYTES: usize = 80;

struct Next {
    venue: Option<Venue>,
    item: Outgoing,
    key: Option<RoomKey>,
    post: Post,
    /// Where its thread begins in Slack.
    first: Option<SlackPlace>,
    review: Option<Review>,
}

pub(super) async fn run(link: &Link<'_>, room: ConversationId) -> Result<()> {
    let workspace = link.workspace.id;
    while let Some(next) = next(link, room).await? {
        let is_stale = link.gateway.clock.now().since(next.post.message.created_at) > STALE_AFTER;
        let (rest, place, fault) = match if is_stale {
            Err(SendError::Refused("it was tried for 12 hours".to_owned()))
        } else {
            send(link, &next).await
        } {
            Ok((rest, place)) => (rest, place, None),
            Err(error @ (SendError::Retry { .. } | SendError::CredentialsDead(_))) => return Err(Fault::Slack(error)),
            Err(error) => {
                tracing::warn!(workspace = link.workspace.slug, %error, "a room's message did not reach Slack");
                (None, None, Some(error.to_string()))
            }
        };
        let Next { item, post: Post { message: Message { seq, .. }, thread, extras, .. }, .. } = next;
        let advance = move |c: &mut Conn| {
            let Some(mut room) = store::room::lock(c, workspace, room)?.filter(|it| it.floor.outgoing.front() == Some(&item))
            else {
                return Ok(false);
            };
            place.map_or(Ok(()), |place| store::room::set_slack(c, room.conversation.id, seq, &place))?;
            room.floor.outgoing.pop_front();
            if let (Outgoing::Post(..), Some(_)) = (item, &fault) {
                store::room::set_extras(c, room.conversation.id, seq, &Extras { slack_fault: fault, ..extras })?;
                // A question whose answer is lost is not ticked off.
                room.floor.unticked.retain(|asked| Some(*asked) != thread);
                room.floor.outgoing.retain(|it| Some(*it) != thread.map(Outgoing::Done));
            }
            rest.into_iter().for_each(|rest| room.floor.outgoing.push_front(rest));
            store::room::save(c, &room).map(|()| !room.floor.outgoing.is_empty())
        };
        // Whatever comes after the last one starts a job of its own.
        if !link.gateway.store.write(advance).await? {
            break;
        }
    }
    Ok(())
}

/// For when Slack has been disconnected.
pub(super) async fn give_up(gateway: &Gateway, workspace: WorkspaceId, id: ConversationId) -> store::Result<Finish> {
    let clear = move |c: &mut Conn| {
        let Some(mut room) = store::room::lock(c, workspace, id)? else { return Ok(()) };
        room.floor.outgoing.clear();
        store::room::save(c, &room)
    };
    gateway.store.write(clear).await.map(|()| Finish::Done)
}

async fn next(link: &Link<'_>, room: ConversationId) -> store::Result<Option<Next>> {
    let workspace = link.workspace.clone();
    link.gateway.store.read(move |c| load(c, &workspace, room)).await
}

fn load(c: &mut Conn, known: &Workspace, id: ConversationId) -> store::Result<Option<Next>> {
    let workspace = known.id;
    let Some(Room { key, floor, .. }) = store::room::find(c, workspace, id)? else { return Ok(None) };
    let Some(item @ (Outgoing::Post(seq, _) | Outgoing::Seen(seq) | Outgoing::Done(seq))) = floor.outgoing.front().copied()
    else {
        return Ok(None);
    };
    let Some(post) = store::room::post(c, id, seq)? else { return Ok(None) };
    let first = post.thread.map(|first| store::room::post(c, id, first)).transpose()?.flatten().and_then(|first| first.slack);
    let review = post.extras.review.map(|review| store::review::find(c, workspace, review)).transpose()?.flatten();
    Ok(Some(Next { venue: room::venue(c, known, key.as_ref())?, item, key, post, first, review }))
}

/// Returns what is left of it, and where it now stands.
async fn send(link: &Link<'_>, next: &Next) -> Result<(Option<Outgoing>, Option<SlackPlace>), SendError> {
    let react = async |method: &str, name: &str| match &next.post.slack {
        Some(SlackPlace { channel, ts }) => {
            match link.api.write(method, &json!({ "channel": channel, "timestamp": ts, "name": name })).await {
                Err(error @ SendError::Retry { .. }) => Err(error),
                _ => Ok((None, None)),
            }
        }
        None => Ok((None, None)),
    };
    match next.item {
        Outgoing::Post(seq, part) => {
            post(link, next, part).await.map(|(has_more, place)| (has_more.then_some(Outgoing::Post(seq, part + 1)), place))
        }
        Outgoing::Seen(_) => react("reactions.add", "eyes").await,
        Outgoing::Done(_) => {
            react("reactions.remove", "eyes").await?;
            react("reactions.add", "white_check_mark").await
        }
    }
}

/// Returns whether more parts follow.
async fn post(
    link: &Link<'_>,
    Next { key, venue, post, first, review, .. }: &Next,
    part: usize,
) -> Result<(bool, Option<SlackPlace>), SendError> {
    let Post { message, extras, .. } = post;
    let linked = venue.as_ref().and_then(|venue| venue.slack_channel.clone());
    let channel = if post.thread.is_some() { first.as_ref().map(|first| first.channel.clone()) } else { linked.clone() };
    // A thread in a channel that is no longer linked gets nothing more.
    let Some(channel) = channel.filter(|channel| linked.as_ref() == Some(channel) || matches!(key, Some(RoomKey::Agent(_))))
    else {
        return Ok((false, None));
    };
    if linked.is_some() {
        link.api.check_own(&channel).await?;
    }
    let files = message
        .attachments
        .0
        .iter()
        .map(|it| format!("\n\n(With the file {}, in Sotto)", it.name.as_deref().unwrap_or_default()));
    let parts = channels::split(&RichText::from_markdown(&files.fold(message.text.clone(), |text, line| text + &line)), PART);
    let speaker =
        venue.as_ref().and_then(|venue| venue.member(message.author_id.as_deref()?)).filter(|_| message.author == Author::Agent);
    let name = match message.author {
        Author::Gateway => None,
        Author::Agent => Some(speaker.map_or(extras.name.clone(), signature)),
        _ => Some(format!("{} (in Sotto)", extras.name)),
    };
    let icon = speaker.map(|it| it.avatar.as_deref().and_then(emojis::get).and_then(|it| it.shortcode()).unwrap_or("robot_face"));
    let Some(words) = parts.get(part) else { return Ok((false, None)) };
    let message = json!({
        "channel": channel,
        "thread_ts": first.as_ref().map(|first| &first.ts),
        "text": text::mrkdwn(words),
        "blocks": review.as_ref().map(|review| cards::of_review(link, review, "")),
        "username": name.map(|name| clip(&name, NAME_BYTES).into_owned()),
        "icon_emoji": icon.map(|name| format!(":{name}:")),
    });
    Ok((part + 1 < parts.len(), Some(SlackPlace { ts: link.api.post(message).await?, channel })))
}

pub(super) fn signature(speaker: &Speaker) -> String {
    speaker.title.as_ref().map_or(speaker.name.clone(), |title| format!("{} · {title}", speaker.name))
}
