//! The account's approved templates.

use serde_json::{Value, json};

use super::WhatsApp;
use crate::json::Fields;
use crate::{Offer, SendError, Template};

/// Together they hold the 6,000 that an account can have.
const PAGE: usize = 250;
const MOST_PAGES: usize = 24;

impl WhatsApp {
    pub(super) async fn approved_templates(&self) -> Result<Vec<Offer>, SendError> {
        let account = &self.settings.business_account_id;
        if account.is_empty() {
            return Err(SendError::Refused("the channel needs its business account ID to list templates".to_owned()));
        }
        let (mut offers, mut after) = (Vec::new(), String::new());
        for _ in 0..MOST_PAGES {
            let path = format!("{account}/message_templates?status=APPROVED&limit={PAGE}{after}");
            let page = self.graph.get(&self.settings.access_token, &path).await?;
            offers.extend(page.list("data").iter().filter_map(offer));
            let Some(cursor) = page.text("paging/cursors/after").filter(|_| page.has("paging/next")) else { break };
            after = format!("&after={}", String::from_iter(url::form_urlencoded::byte_serialize(cursor.as_bytes())));
        }
        Ok(offers)
    }
}

/// None for one that needs more than numbered text in its body.
fn offer(listed: &Value) -> Option<Offer> {
    let (bodies, others): (Vec<_>, Vec<_>) = listed.list("components").iter().partition(|it| it.word("type") == "BODY");
    let is_fixed = |it: &&Value| matches!(it.word("format"), "" | "TEXT") && !it.to_string().contains("{{");
    let offer = Offer { name: listed.text("name")?, language: listed.text("language")?, text: bodies.first()?.text("text")? };
    let is_numbered = offer.variables() > 0 || !offer.text.contains("{{");
    (listed.word("status") == "APPROVED" && is_numbered && others.iter().all(is_fixed)).then_some(offer)
}

pub(super) fn content(Template { name, language, values }: &Template) -> Value {
    let parameters: Vec<_> = values.iter().map(|text| json!({ "type": "text", "text": text })).collect();
    if parameters.is_empty() {
        json!({ "name": name, "language": { "code": language } })
    } else {
        json!({ "name": name, "language": { "code": language }, "components": [{ "type": "body", "parameters": parameters }] })
    }
}
