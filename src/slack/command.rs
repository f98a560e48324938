//! `/team`: a form in which to pick members and write to them, or with words after it, those words.

use channels::SendError;
use serde_json::{Value, json};

use super::cards::plain;
use super::{Link, Result, field, text};
use crate::actions::room::{self, Saying};
use crate::actions::{self, Actor};
use crate::domain::room::post::SlackPlace;
use crate::domain::room::venue::{Speaker, Venue};
use crate::domain::text::clip;

const OPTION_BYTES: usize = 75;

pub(super) async fn run(link: &Link<'_>, payload: &Value) -> Result<()> {
    let [channel, user, words] = ["/channel_id", "/user_id", "/text"].map(|key| field(payload, key));
    let Some((venue, actor)) = place(link, channel, user).await? else { return Ok(()) };
    if !words.trim().is_empty() {
        let words = text::with_mentions(&text::typed(words, &link.api.identity().await?.bot_user), &venue.names());
        return say(link, (channel, user), &actor, &venue, words).await;
    }
    let option = |it: &Speaker| json!({ "text": plain(&clip(&super::mirror::signature(it), OPTION_BYTES)), "value": it.agent });
    let options = Vec::from_iter(venue.members.iter().filter(|it| it.absence.is_none()).map(option));
    let input = |id: &str, label: &str, element: Value| json!({ "type": "input", "block_id": id, "label": plain(label), "element": element });
    let blocks = [
        input(
            "members",
            "Who answers, in this order",
            json!({ "type": "multi_static_select", "action_id": "picked", "options": options }),
        ),
        input("message", "Message", json!({ "type": "plain_text_input", "action_id": "typed", "multiline": true })),
    ];
    let view = json!({ "type": "modal", "private_metadata": channel, "title": plain("Ask the team"), "submit": plain("Send"), "blocks": blocks });
    Ok(link.api.write("views.open", &json!({ "trigger_id": field(payload, "/trigger_id"), "view": view })).await.map(drop)?)
}

pub(super) async fn submit(link: &Link<'_>, payload: &Value) -> Result<()> {
    let [channel, user, words] =
        ["/view/private_metadata", "/user/id", "/view/state/values/message/typed/value"].map(|key| field(payload, key));
    let Some((venue, actor)) = place(link, channel, user).await? else { return Ok(()) };
    let picked =
        payload.pointer("/view/state/values/members/picked/selected_options").and_then(Value::as_array).into_iter().flatten();
    let mentions =
        String::from_iter(picked.filter_map(|option| venue.member(field(option, "/value"))).map(|it| format!("@{} ", it.name)));
    say(link, (channel, user), &actor, &venue, format!("{mentions}{words}")).await
}

async fn place(link: &Link<'_>, channel: &str, user: &str) -> Result<Option<(Venue, Actor)>> {
    let setup = &link.workspace.setup;
    let Some(venue) = setup.linked_to(channel).and_then(|team| setup.team_venue(team)) else {
        return Ok(None);
    };
    Ok(link.linked(channel, user).await?.map(|actor| (venue, actor)))
}

/// A command leaves no message in Slack, so one is posted for the answers to stand under.
async fn say(link: &Link<'_>, (channel, user): (&str, &str), actor: &Actor, venue: &Venue, text: String) -> Result<()> {
    if let Err(why) = actions::check_text(link.gateway, &text) {
        return link.settle::<()>(channel, user, Err(why)).await;
    }
    let words =
        json!({ "channel": channel, "text": text::escaped(&text), "username": format!("{} (with /team)", actor.asker().called) });
    let ts = match async {
        link.api.check_own(channel).await?;
        link.api.post(words).await
    }
    .await
    {
        // Nothing can be whispered in a channel that the app is not in.
        Err(SendError::Refused(why)) => {
            let text = text::escaped(&format!("Your /team message could not be posted ({why}). Is the app in that channel?"));
            return Ok(link.api.post(json!({ "channel": user, "text": text })).await.map(drop)?);
        }
        posted => posted?,
    };
    let saying = Saying { text, slack: Some(SlackPlace { channel: channel.to_owned(), ts }), ..Saying::default() };
    link.settle(channel, user, room::say(link.gateway, actor, &venue.key.to_string(), saying).await).await
}
