//! Hand-offs and sign-offs, with buttons. A button carries only an id.

use serde_json::{Value, json};

use super::{Link, Result};
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, ReviewId};
use crate::domain::review::{Review, ReviewState};
use crate::domain::text::clip;
use crate::store::{self, Conn};

/// Slack takes 3,000 characters in a section.
const SECTION_BYTES: usize = 2_900;

pub(super) const APPROVE: &str = "approve";
pub(super) const DECLINE: &str = "decline";
pub(super) const TAKE_OVER: &str = "take_over";

pub(super) fn plain(text: &str) -> Value {
    json!({ "type": "plain_text", "text": text, "emoji": false })
}

pub(super) fn section(text: &str) -> Value {
    json!({ "type": "section", "text": plain(&clip(text, SECTION_BYTES)) })
}

fn card(text: &str, id: &str, buttons: &[(&str, &str)], page: Option<String>) -> Value {
    let button =
        |(action, label): &(&str, &str)| json!({ "type": "button", "action_id": action, "value": id, "text": plain(label) });
    let open = page.map(|url| json!({ "type": "button", "action_id": "open", "url": url, "text": plain("Open in Sotto") }));
    let elements = Vec::from_iter(buttons.iter().map(button).chain(open));
    Value::from_iter(
        [section(text)].into_iter().chain((!elements.is_empty()).then(|| json!({ "type": "actions", "elements": elements }))),
    )
}

pub(super) fn wish(link: &Link<'_>, review: &Review) -> String {
    format!("{} asks for {}", link.workspace.setup.agent_name(&review.agent), review.matter.summary())
}

/// What can't be shown whole can't be approved here.
pub(super) fn of_review(link: &Link<'_>, review: &Review, about: &str) -> Value {
    let text = wish(link, review) + about;
    let can_decide = review.state == ReviewState::Waiting && review.matter.tool().is_some() && text.len() <= SECTION_BYTES;
    card(
        &text,
        &review.id.to_string(),
        if can_decide { &[(APPROVE, "Approve"), (DECLINE, "Decline")] } else { &[] },
        link.page("reviews"),
    )
}

pub(super) async fn review(link: &Link<'_>, id: ReviewId) -> Result<()> {
    let workspace = link.workspace.id;
    let Some(review) = link.gateway.store.read(move |c| store::review::find(c, workspace, id)).await?.filter(Review::is_open)
    else {
        return Ok(());
    };
    post(link, review.conversation, "Something waits for a sign-off", |_, who| {
        Some(of_review(link, &review, &format!("\nFor {who}")))
    })
    .await
}

pub(super) async fn call(link: &Link<'_>, id: ConversationId) -> Result<()> {
    let blocks = |conversation: &Conversation, who: &str| {
        let call = conversation.care.call.as_ref()?;
        let text = format!("{}{who} needs a person: {}", if call.urgent { "Urgent: " } else { "" }, call.reason);
        Some(card(&text, &id.to_string(), &[(TAKE_OVER, "Take over")], link.page(&format!("inbox/{id}"))))
    };
    post(link, id, "A customer needs a person", blocks).await
}

/// In the channel of the team that answers this customer.
async fn post(
    link: &Link<'_>,
    id: ConversationId,
    title: &str,
    blocks: impl Fn(&Conversation, &str) -> Option<Value>,
) -> Result<()> {
    let workspace = link.workspace.id;
    let load = move |c: &mut Conn| {
        let Some(conversation) = store::conversation::find(c, workspace, id)? else { return Ok(None) };
        let is_verified = store::message::get(c, id, conversation.last_contact_seq)?.is_some_and(|it| it.verified)
            || conversation.care.verified_email.is_some();
        let contact = store::directory::of_identity(c, conversation.identity)?;
        Ok(contact.map(|(_, it)| (conversation, format!("{}{}", it.title(), if is_verified { "" } else { " (not verified)" }))))
    };
    let Some((conversation, who)) = link.gateway.store.read(load).await? else { return Ok(()) };
    let Some((channel, blocks)) = link.workspace.slack_channel(&conversation).zip(blocks(&conversation, &who)) else {
        return Ok(());
    };
    link.api.check_own(channel).await?;
    Ok(link.api.post(json!({ "channel": channel, "text": title, "blocks": blocks })).await.map(drop)?)
}
