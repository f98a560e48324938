//! How a team works with staff: its lead, its members' titles, and its link to Slack.

use std::collections::BTreeMap;

use maud::html;

use super::Named;
use crate::actions::team::{self as action, TeamChange};
use crate::domain::room::chat::{Position, TeamChat};
use crate::domain::team::Team;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::visit::Desk;

pub async fn show(desk: Desk) -> Page {
    let Team { chat, coordinator, .. } = Named::in_path(&desk)?.team.clone();
    let mut form = Form::of([
        ("coordinator", coordinator),
        ("handoffs", chat.handoffs.to_string()),
        ("slack_channel", chat.slack_channel.unwrap_or_default()),
    ]);
    for (agent, it) in chat.members {
        for (name, value) in [("title", it.title), ("avatar", it.avatar), ("above", it.reports_to)] {
            form.set(&format!("{name} {agent}"), value.unwrap_or_default());
        }
    }
    page(&desk, &form).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let named = Named::in_path(&desk)?;
    let saved = async {
        let mut chat = TeamChat {
            handoffs: form.parse("handoffs")?,
            slack_channel: form.optional("slack_channel")?,
            members: BTreeMap::new(),
        };
        for agent in named.team.members() {
            let [title, avatar, above] = ["title", "avatar", "above"].map(|name| form.optional(&format!("{name} {agent}")));
            let position = Position { title: title?, avatar: avatar?, reports_to: above? };
            chat.members.extend((position != Position::default()).then(|| (agent.clone(), position)));
        }
        let change = TeamChange { chat: Some(chat), coordinator: form.optional("coordinator")?, ..TeamChange::default() };
        action::change(&desk.gateway, &desk.actor, named.key, change).await
    };
    let done = saved.await.map(|()| desk.go(&format!("{}/chat", named.url), "Saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (named, setup) = (Named::in_path(desk)?, desk.setup());
    let members = || named.team.members().map(|agent| (agent.as_str(), setup.agent_name(agent)));
    let open = html! { a.button href=(desk.url(format!("chats/team:{}", named.key))) { "Open the chat" } };
    let content = html! {
        (named.head(desk, "chat", open))
        form.stack method="post" {
            div.card.pair {
                (form.field("coordinator", "Lead").choices(members()).help("A new lead makes every connection pending."))
                (form.field("handoffs", "Hand-offs between agents").number().help("After a person's last message. 0 allows none."))
                (form.field("slack_channel", "Slack channel").optional().placeholder("C0123ABCD").help("Its id. All in it can read this chat, and the team's hand-offs."))
            }
            @for (agent, name) in members() {
                fieldset.card.stack {
                    legend.unseen { (name) }
                    h2 aria-hidden="true" { (name) }
                    div.pair {
                        (form.field(&format!("title {agent}"), "Title").optional())
                        (form.field(&format!("avatar {agent}"), "Avatar").optional().placeholder("One emoji"))
                        @if agent != named.team.coordinator {
                            @let others = members().filter(|(other, _)| *other != agent && *other != named.team.coordinator);
                            (form.field(&format!("above {agent}"), "Reports to").choices([("", "The lead")].into_iter().chain(others)))
                        }
                    }
                }
            }
            (form.submit("Save"))
        }
    };
    desk.page(&format!("Chat settings of {}", named.name), content)
}
