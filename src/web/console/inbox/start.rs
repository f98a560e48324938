//! Writing to a customer first.

use channels::Settings;
use maud::html;

use super::templates;
use crate::actions::compose::{self, Recipient, Writing};
use crate::gateway::channel::Channel;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, empty, heading, with_query};
use crate::web::console::visit::{Desk, redirect};
use crate::web::upload::Uploaded;

pub async fn show(desk: Desk) -> Page {
    page(&desk, &Form::of(["channel", "to"].map(|name| (name, desk.query(name).unwrap_or_default())))).await
}

pub async fn submit(desk: Desk, Uploaded { fields, files }: Uploaded) -> Page {
    let form = Form::typed(fields);
    let recipient = Recipient { channel: form.text("channel"), to: form.text("to"), subject: form.text("subject") };
    let writing = Writing { text: form.text("text"), files, template: templates::chosen(&form), seen: None };
    let started = compose::start(&desk.gateway, &desk.actor, recipient, writing).await;
    form.conclude(started.map(|it| redirect(&desk.url(format!("inbox/{}?view=mine", it.id)))), async |form| {
        page(&desk, form).await
    })
    .await
}

pub fn channels(desk: &Desk) -> impl Iterator<Item = &Channel> {
    let all = desk.workspace.channels.values().map(AsRef::as_ref);
    all.filter(|it: &&Channel| it.setup.active && matches!(it.settings, Settings::Email(_) | Settings::WhatsApp(_)))
}

pub fn address(desk: &Desk, channel: &Channel, to: Option<&str>) -> String {
    with_query(&desk.url("new-conversation"), [("channel", Some(channel.key.as_str())), ("to", to)])
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let chosen = channels(desk).find(|it| it.key == form.get("channel")).or(channels(desk).next());
    let content = html! {
        (back(&desk.url("inbox"), "Inbox"))
        (heading("New conversation", "", ""))
        @match chosen {
            None => (empty("email", "No channel lets you write first", "Email and WhatsApp do.", html! { a.button href=(desk.url("channels")) { "See the channels" } })),
            Some(chosen) => {
                nav.tabs aria-label="Channel" {
                    @for it in channels(desk) { a href=(address(desk, it, None)) aria-current=[(it.id == chosen.id).then_some("true")] { (it.key) } }
                }
                div.split {
                    form.card.stack method="post" enctype="multipart/form-data" {
                        input type="hidden" name="channel" value=(chosen.key);
                        @if chosen.is_mail() {
                            (form.field("to", "To").input("email", "off"))
                            (form.field("subject", "Subject"))
                            (form.field("text", "Message").lines(8))
                        } @else {
                            (form.field("to", "To").input("tel", "off").help("With its country, as `+49 151 2345678`. They must have agreed to hear from you."))
                            (templates::slot(desk, &chosen.key))
                            (form.field("text", "Message").lines(4).optional().help("It is held until they answer the template."))
                        }
                        input type="file" name="file" multiple aria-label="Attachments";
                        (form.submit("Send"))
                    }
                }
            }
        }
    };
    desk.page("New conversation", content)
}
