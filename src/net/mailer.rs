//! The operator's SMTP server, for mail to staff. Customers' mail goes through their channel.

use anyhow::Context;
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use super::is_loopback;
use crate::domain::job::Letter;

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &str, from: &str) -> anyhow::Result<Self> {
        let from = from.parse().context("SOTTO_MAIL_FROM must be an address such as sotto@shop.example")?;
        let transport =
            url.parse().ok().and_then(|url| AsyncSmtpTransport::<Tokio1Executor>::from_url(with_tls(url).as_str()).ok());
        Ok(Self { transport: transport.context("SOTTO_SMTP_URL must look like smtps://USER:PASSWORD@HOST")?.build(), from })
    }

    pub async fn send(&self, Letter { to, subject, text }: Letter) -> anyhow::Result<()> {
        let mail = Message::builder().from(self.from.clone()).to(to.parse()?).subject(subject).message_id(None);
        self.transport.send(mail.header(ContentType::TEXT_PLAIN).body(text)?).await?;
        Ok(())
    }
}

/// These mails hold links that let people in, and a bare `smtp://` would send them in the clear.
fn with_tls(mut url: Url) -> Url {
    if url.scheme() == "smtp" && !is_loopback(&url) && url.query_pairs().all(|(name, _)| name != "tls") {
        // The library would take that for a wish for port 587.
        url.set_port(url.port().or(Some(25))).unwrap_or_default();
        url.query_pairs_mut().append_pair("tls", "required");
    }
    url
}

#[cfg(test)]
mod tests {
    #[test]
    fn mail_to_another_machine_needs_tls_unless_the_address_says_otherwise() {
        let query = |url: &str| super::with_tls(url.parse().unwrap()).query().map(str::to_owned).unwrap_or_default();
        let urls =
            ["smtp://u:p@mail.example", "smtp://mail.example?tls=opportunistic", "smtp://127.0.0.1:25", "smtps://mail.example"];
        assert_eq!(urls.map(query), ["tls=required", "tls=opportunistic", "", ""]);
    }
}
