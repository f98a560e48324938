//! The operator's SMTP server, for mail to staff. Customers' mail goes through their channel.

use anyhow::Context;
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};

use crate::domain::job::Letter;

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &str, from: &str) -> anyhow::Result<Self> {
        let from = from.parse().context("SOTTO_MAIL_FROM must be an address such as sotto@shop.example")?;
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url).ok();
        Ok(Self { transport: transport.context("SOTTO_SMTP_URL must look like smtps://USER:PASSWORD@HOST")?.build(), from })
    }

    pub async fn send(&self, Letter { to, subject, text }: Letter) -> anyhow::Result<()> {
        let mail = Message::builder().from(self.from.clone()).to(to.parse()?).subject(subject).message_id(None);
        self.transport.send(mail.header(ContentType::TEXT_PLAIN).body(text)?).await?;
        Ok(())
    }
}
