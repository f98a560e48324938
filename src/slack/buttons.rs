//! Anyone who sees a button can press it, at any time, and more than once.

use serde_json::{Value, json};

use super::cards::{self, APPROVE, DECLINE, TAKE_OVER};
use super::{Link, Result, field};
use crate::actions::conversation::{self, Change};
use crate::actions::review::{self, Decision, Verdict};
use crate::actions::{self, Actor};
use crate::domain::id::{ConversationId, ReviewId};
use crate::domain::review::ReviewState;
use crate::domain::text::clip;
use crate::store;

pub(super) async fn click(link: &Link<'_>, payload: &Value) -> Result<()> {
    let [action, id, channel, ts, user] =
        ["/actions/0/action_id", "/actions/0/value", "/container/channel_id", "/container/message_ts", "/user/id"]
            .map(|key| field(payload, key));
    if ![APPROVE, DECLINE, TAKE_OVER].contains(&action) {
        return Ok(());
    }
    let Some(actor) = link.linked(channel, user).await? else { return Ok(()) };
    let outcome = match (action, id.parse(), id.parse()) {
        (TAKE_OVER, Ok(id), _) => take_over(link, &actor, id).await,
        (_, _, Ok(id)) => decide(link, &actor, id, if action == APPROVE { Verdict::Approve } else { Verdict::Decline }).await,
        _ => return Ok(()),
    };
    let Ok(words) = outcome else { return link.settle(channel, user, outcome).await };
    let update = json!({ "channel": channel, "ts": ts, "text": super::text::escaped(&clip(&words, 1_000)), "blocks": [cards::section(&words)] });
    Ok(link.api.write("chat.update", &update).await.map(drop)?)
}

async fn take_over(link: &Link<'_>, actor: &Actor, id: ConversationId) -> actions::Result<String> {
    if actions::inbox::find(link.gateway, actor, id).await?.care.call.is_none() {
        return Ok("A customer needed a person, and that has been dealt with.".to_owned());
    }
    conversation::apply(link.gateway, actor, id, Change::TakeOver).await?;
    Ok(format!("{} took over. {}", actor.asker().called, link.page(&format!("inbox/{id}")).unwrap_or_default()))
}

/// A late press changes nothing, and shows how it stands.
async fn decide(link: &Link<'_>, actor: &Actor, id: ReviewId, verdict: Verdict) -> actions::Result<String> {
    match review::decide(link.gateway, actor, id, Decision { verdict, text: String::new(), state: Some(ReviewState::Waiting) })
        .await
    {
        Ok(()) | Err(actions::Error::Conflict(_)) => {}
        Err(error) => return Err(error),
    }
    let workspace = link.workspace.id;
    let found = link.gateway.store.read(move |c| store::review::find(c, workspace, id)).await?;
    let review = found.ok_or_else(|| actions::Error::NotFound("such review".to_owned()))?;
    let decision = match (&review.decided_by, review.state) {
        (Some(name), ReviewState::Declined) => format!("Declined by {name}"),
        (Some(name), _) => format!("Approved by {name}"),
        (None, _) => format!("It {}", review.standing()),
    };
    Ok(format!("{decision}: {}", cards::wish(link, &review)))
}
