//! Sends one mail. lettre's transport would resolve the server's name past the guard, and would not tell
//! a break before the mail left from one after, so its connection is driven from here.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use lettre::Message;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailParameter};
use tokio::sync::Semaphore;

use super::login::{Login, Logins};
use super::server::{Security, Server};
use crate::{Host, SendError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STEP_TIMEOUT: Duration = Duration::from_secs(60);
const QUIT_TIMEOUT: Duration = Duration::from_secs(2);
/// Microsoft 365 allows no more.
const MOST_CONNECTIONS: usize = 3;

pub(super) struct Smtp {
    host: Arc<dyn Host>,
    server: Server,
    logins: Arc<Logins>,
    hello: ClientId,
    tls: OnceLock<Result<TlsParameters, String>>,
    connections: Semaphore,
}

impl Smtp {
    pub fn new(host: Arc<dyn Host>, server: Server, logins: Arc<Logins>, domain: &str) -> Self {
        let hello = ClientId::Domain(server.path.clone().unwrap_or_else(|| domain.to_owned()));
        Self { host, server, logins, hello, tls: OnceLock::new(), connections: Semaphore::new(MOST_CONNECTIONS) }
    }

    pub async fn check(&self) -> Result<(), SendError> {
        self.close(self.open().await?).await;
        Ok(())
    }

    /// Returns the id that the server put in place of ours, if it did.
    pub async fn send(&self, mail: &Message) -> Result<Option<String>, SendError> {
        let _place = self.connections.acquire().await;
        let mut connection = self.open().await?;
        self.host.within(STEP_TIMEOUT, announce(&mut connection, mail)).await.ok_or_else(stalled)??;
        let answer = match self.host.within(STEP_TIMEOUT, connection.message(&mail.formatted())).await {
            Some(Ok(answer)) => answer,
            Some(Err(error)) if error.status().is_some() => return Err(about_mail(error)),
            _ => return Err(SendError::OutcomeUnknown("the SMTP server took the mail and gave no answer".to_owned())),
        };
        self.close(connection).await;
        let id = answer.first_line().and_then(|line| line.split_whitespace().last());
        Ok(id.filter(|_| self.server.name.ends_with(".amazonaws.com")).map(str::to_owned))
    }

    async fn open(&self) -> Result<AsyncSmtpConnection, SendError> {
        let attempt = async |login| self.host.within(STEP_TIMEOUT, self.connect(login)).await.ok_or_else(stalled)?;
        self.logins.sign_in(&self.server, attempt).await
    }

    async fn connect(&self, login: Option<Login>) -> Result<AsyncSmtpConnection, SendError> {
        let peer = self.host.resolve(&self.server.name, self.server.port).await?;
        let security = self.server.security_for(&peer, login.is_some());
        let wrapper = (security == Security::Tls).then(|| self.tls()).transpose()?;
        let connecting =
            AsyncSmtpConnection::connect_tokio1(peer.addresses.as_slice(), Some(CONNECT_TIMEOUT), &self.hello, wrapper, None);
        let mut connection = connecting.await.map_err(about_channel)?;
        if security == Security::StartTls || (security == Security::StartTlsIfOffered && connection.can_starttls()) {
            connection.starttls(self.tls()?, &self.hello).await.map_err(about_channel)?;
        }
        if let Some(Login { user, secret, is_token }) = login {
            let mechanisms: &[_] = if is_token { &[Mechanism::Xoauth2] } else { &[Mechanism::Plain, Mechanism::Login] };
            connection.auth(mechanisms, &Credentials::new(user, secret.expose().to_owned())).await.map_err(about_channel)?;
        }
        Ok(connection)
    }

    async fn close(&self, mut connection: AsyncSmtpConnection) {
        self.host.within(QUIT_TIMEOUT, connection.abort()).await;
    }

    fn tls(&self) -> Result<TlsParameters, SendError> {
        let made = self.tls.get_or_init(|| TlsParameters::new(self.server.name.clone()).map_err(|error| error.to_string()));
        made.clone().map_err(SendError::CredentialsDead)
    }
}

/// All that comes before the mail itself.
async fn announce(connection: &mut AsyncSmtpConnection, mail: &Message) -> Result<(), SendError> {
    let envelope = mail.envelope();
    let is_ascii = envelope.to().iter().chain(envelope.from()).all(|address| address.to_string().is_ascii());
    if !is_ascii && !connection.server_info().supports_feature(Extension::SmtpUtfEight) {
        return Err(SendError::Refused("the SMTP server takes no address with letters beyond ASCII".to_owned()));
    }
    let parameters = if is_ascii { Vec::new() } else { vec![MailParameter::SmtpUtfEight] };
    connection.command(Mail::new(envelope.from().cloned(), parameters)).await.map_err(about_channel)?;
    for to in envelope.to() {
        connection.command(Rcpt::new(to.clone(), Vec::new())).await.map_err(about_mail)?;
    }
    connection.command(Data).await.map(drop).map_err(about_mail)
}

fn stalled() -> SendError {
    SendError::retry("the SMTP server stopped answering")
}

/// Until a recipient is named, a refusal would meet every other mail too.
fn about_channel(error: Error) -> SendError {
    let reason = format!("SMTP: {error}");
    if error.is_permanent() || error.is_client() { SendError::CredentialsDead(reason) } else { SendError::retry(reason) }
}

fn about_mail(error: Error) -> SendError {
    match error.status().map(u16::from) {
        Some(530 | 534 | 535) | Some(..500) | None => about_channel(error),
        Some(_) => SendError::Refused(format!("SMTP: {error}")),
    }
}
