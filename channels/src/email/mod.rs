//! Email: in by IMAP or by webhook, and out by SMTP.

mod compose;
mod imap;
mod login;
mod read;
mod server;
mod settings;
mod smtp;

use std::num::NonZeroU32;
use std::sync::Arc;

use async_trait::async_trait;
use url::Url;

pub use self::compose::new_thread;
use self::imap::{Folder, Mailbox};
use self::login::Logins;
pub use self::read::Rules;
pub(crate) use self::settings::KIND;
pub use self::settings::Settings;
use self::smtp::Smtp;
use crate::{
    Adapter, Batch, Capabilities, Event, Finding, Header, Hook, Host, Length, Markup, Outbound, RichText, SendError, Unverified,
};

const SENDS_PER_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();
const MEND_LOGIN: &str =
    "Check the user and the password or the `oauth_` keys. Gmail takes only app passwords, and Microsoft 365 only OAuth2.";
const UNVERIFIED: &str =
    "No sender counts as verified. Set `authserv_id` to the name that opens your provider's Authentication-Results header.";

pub(crate) struct Email {
    settings: Settings,
    smtp: Smtp,
    mailbox: Option<Mailbox>,
    sent: Option<Mailbox>,
}

impl Email {
    pub(crate) fn new(settings: Settings, host: Arc<dyn Host>) -> Self {
        let logins = Arc::new(Logins::new(host.clone(), settings.from.email.to_string(), settings.oauth.clone()));
        let open =
            |folder| Some(Mailbox::new(host.clone(), settings.imap.clone()?, folder, logins.clone(), settings.rules.clone()));
        let (mailbox, sent) = (open(Folder::Incoming), open(Folder::Sent));
        Self { smtp: Smtp::new(host, settings.smtp.clone(), logins, settings.from.email.domain()), mailbox, sent, settings }
    }
}

#[async_trait]
impl Adapter for Email {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            max_length: Length::Bytes(usize::MAX),
            markup: Markup::Rich,
            sends_per_second: SENDS_PER_SECOND,
            typing_every: None,
            window: None,
            polls: self.mailbox.is_some(),
            shares_hook: false,
            reports_sends: false,
            is_mail: true,
            hides_names: false,
        }
    }

    async fn subscribe(&self, _: Option<&Url>) -> Result<(), SendError> {
        Ok(())
    }

    async fn check(&self, hook: Option<&Url>) -> Vec<Finding> {
        let good = |(): &()| format!("The SMTP server {} lets us in.", self.settings.smtp.name);
        let mut findings = vec![Finding::of(&self.smtp.check().await, good, MEND_LOGIN)];
        if let Some(mailbox) = &self.mailbox {
            findings.push(Finding::of(
                &mailbox.check().await,
                |count| format!("The mailbox opens, and holds {count} mails."),
                MEND_LOGIN,
            ));
        }
        if self.settings.webhook_secret.is_some() {
            let advice = |hook| Finding::Advice(format!("Your mail service must post each raw mail to {hook}."));
            findings.push(hook.map_or_else(Finding::no_public_url, advice));
        }
        findings.extend(self.settings.rules.authserv_id.is_none().then(|| Finding::Advice(UNVERIFIED.to_owned())));
        findings
    }

    fn admit(&self, header: Header<'_>) -> Result<(), Unverified> {
        let (scheme, token) =
            header("authorization").and_then(|value| value.split_at_checked("Bearer ".len())).ok_or(Unverified)?;
        let is_ours = self.settings.webhook_secret.as_ref().is_some_and(|secret| secret.matches(token.trim_ascii()));
        (is_ours && scheme.eq_ignore_ascii_case(b"Bearer ")).then_some(()).ok_or(Unverified)
    }

    fn receive(&self, hook: &Hook<'_>) -> Result<Vec<Event>, Unverified> {
        self.admit(hook.header).map(|()| self.settings.rules.read(hook.body))
    }

    async fn poll(&self, cursor: Option<&str>) -> Result<Batch, SendError> {
        self.mailbox.as_ref().ok_or_else(|| SendError::Refused("this channel has no mailbox".to_owned()))?.poll(cursor).await
    }

    async fn poll_echoes(&self, cursor: Option<&str>) -> Result<Batch, SendError> {
        self.sent.as_ref().ok_or_else(|| SendError::Refused("this channel has no mailbox".to_owned()))?.poll(cursor).await
    }

    async fn send(&self, outbound: &Outbound<'_>, part: &RichText) -> Result<String, SendError> {
        let replaced = self.smtp.send(&compose::reply(&self.settings.from, outbound, part)?).await?;
        Ok(replaced.unwrap_or_else(|| compose::message_id(&self.settings.from, outbound)))
    }
}
