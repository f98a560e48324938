//! What the console asks for each kind of channel, and where an owner finds it.

pub struct Guide {
    pub kind: &'static str,
    pub name: &'static str,
    pub pitch: &'static str,
    /// Before the form is filled in.
    pub before: &'static [&'static str],
    /// After it is saved.
    pub after: &'static [&'static str],
    pub settings: &'static [Setting],
    /// Folded away.
    pub more: &'static [Setting],
}

/// Its key, its label, its shape and its help. A dot in the key leads into a table.
pub struct Setting(pub &'static str, pub &'static str, pub Shape, pub &'static str);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Text,
    OptionalText,
    Secret,
    OptionalSecret,
    /// One on each line.
    List,
    /// A list whose items have spaces.
    Lines,
    Colour,
    Flag,
    Choice(&'static [(&'static str, &'static str)]),
}

use Shape::{Choice, Colour, Flag, Lines, List, OptionalSecret, OptionalText, Secret, Text};

const API_BASE: Setting = Setting("api_base", "API address", OptionalText, "Replaces the platform's own, for a proxy.");
const APP_SECRET: Setting = Setting("app_secret", "App secret", Secret, "Under App settings, Basic.");
const HUMAN_AGENT: Setting =
    Setting("human_agent", "Meta has approved the Human Agent tag", Flag, "People may then reply for 7 days.");
const META_HOOK: &str =
    "Under the app's webhooks, enter the address and the verify token from this page, and subscribe to `messages`.";
const CHECK: &str = "Press Check connection, which subscribes the app.";

#[rustfmt::skip]
pub const GUIDES: &[Guide] = &[
    Guide {
        kind: "web", name: "Web chat", pitch: "One script tag on your site.",
        before: &["Choose who answers, and save.", "Try the chat, and copy its tag into your site."],
        after: &[],
        settings: &[
            Setting("title", "Title", OptionalText, ""),
            Setting("colour", "Colour", Colour, ""),
            Setting("greeting", "Greeting", OptionalText, "Without one, it greets in the page's language."),
            Setting("questions", "Suggested questions", Lines, "One on each line, six at most."),
            Setting("feedback", "Feedback form", Flag, "Visitors can report a problem, which opens a ticket."),
            Setting("allowed_origins", "Sites that may show it", List, "One on each line, such as `https://shop.example`. Without any, every site may."),
        ],
        more: &[Setting("identity_secret", "Identity secret", OptionalSecret, "With it, your site signs who its user is. Use 32 random characters or more.")],
    },
    Guide {
        kind: "whatsapp", name: "WhatsApp", pitch: "A number on Meta's Cloud API.",
        before: &[
            "At `developers.facebook.com/apps`, create an app for WhatsApp.",
            "Under API Setup, copy the phone number ID and the business account ID.",
            "In Business settings, give a system user the app and the account, and generate a token that never expires.",
        ],
        after: &[META_HOOK, CHECK, "Write to the number."],
        settings: &[
            Setting("phone_number_id", "Phone number ID", Text, "It is not the number itself."),
            Setting("business_account_id", "Business account ID", OptionalText, "The check needs it to subscribe the app."),
            Setting("access_token", "Access token", Secret, "The dashboard's own token dies within hours."),
            APP_SECRET,
        ],
        more: &[
            Setting("template.name", "Template that reopens a chat", OptionalText, "An approved one without variables, for replies after 24 hours."),
            Setting("template.language", "Its language", OptionalText, "Such as `en_US`."),
            API_BASE,
        ],
    },
    Guide {
        kind: "email", name: "Email", pitch: "Any mailbox with IMAP and SMTP.",
        before: &[
            "Look up your mail provider's IMAP and SMTP servers.",
            "Gmail takes an app password. Microsoft 365 needs OAuth2, under More settings.",
            "Mail that is in the mailbox already is not answered.",
        ],
        after: &["Press Check connection, which signs in to each server.", "Write to the address."],
        settings: &[Setting("address", "Address", Text, "Such as `Acme Support <help@acme.example>`.")],
        more: &[
            Setting("oauth_token_url", "OAuth2 token address", OptionalText, ""),
            Setting("oauth_client_id", "OAuth2 client ID", OptionalText, ""),
            Setting("oauth_client_secret", "OAuth2 client secret", OptionalSecret, ""),
            Setting("oauth_refresh_token", "OAuth2 refresh token", OptionalSecret, ""),
            Setting("oauth_scope", "OAuth2 scope", OptionalText, ""),
            Setting("webhook_secret", "Webhook secret", OptionalSecret, "To receive by webhook in place of IMAP."),
            Setting("authserv_id", "Your server's name in Authentication-Results", OptionalText, "Only its pass verifies a sender."),
            Setting("form_senders", "Contact forms' addresses", List, "Their mail is answered at its Reply-To."),
            Setting("forwarded_by", "Groups that forward here", List, "Their mail is answered at its X-Original-From."),
        ],
    },
    Guide {
        kind: "telegram", name: "Telegram", pitch: "A bot. It needs no public address.",
        before: &["In Telegram, send `/newbot` to `@BotFather`.", "Copy the token that it gives you."],
        after: &["Press Check connection.", "Write to your bot."],
        settings: &[Setting("token", "Bot token", Secret, "It looks like `123456:ABC-def`.")],
        more: &[Setting("mode", "How messages arrive", Choice(&[("polling", "Polling"), ("webhook", "Webhook, at the public address")]), ""), API_BASE],
    },
    Guide {
        kind: "messenger", name: "Messenger", pitch: "A Facebook Page's messages.",
        before: &[
            "At `developers.facebook.com/apps`, create an app for Messenger.",
            "Connect your Page, and generate its token.",
            "Switch off the Page's instant reply and away message, which count as a person's reply.",
        ],
        after: &[CHECK, META_HOOK, "Write to the Page, and publish the app."],
        settings: &[Setting("page_id", "Page ID", Text, ""), Setting("access_token", "Page token", Secret, ""), APP_SECRET],
        more: &[HUMAN_AGENT, API_BASE],
    },
    Guide {
        kind: "instagram", name: "Instagram", pitch: "A professional account's messages.",
        before: &[
            "At `developers.facebook.com/apps`, create an app for Instagram.",
            "Under API setup with Instagram login, add the account and generate a token.",
        ],
        after: &[CHECK, META_HOOK, "Publish the app, and write to the account."],
        settings: &[
            Setting("account_id", "Account ID", Text, ""),
            Setting("access_token", "Access token", Secret, ""),
            Setting("app_secret", "Instagram app secret", Secret, "It is on the same page, and differs from the app's own."),
        ],
        more: &[Setting("login", "Login", Choice(&[("instagram", "Instagram login"), ("facebook", "Facebook login, through a Page")]), ""), HUMAN_AGENT, API_BASE],
    },
];

pub fn guide(kind: &str) -> Option<&'static Guide> {
    GUIDES.iter().find(|guide| guide.kind == kind)
}
