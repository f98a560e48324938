//! One signed-in connection, on which every wait has a deadline.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use async_imap::error::Error;
use async_imap::types::{Fetch, NameAttribute, UnsolicitedResponse};
use async_imap::{Authenticator, Client, Session};
use futures_util::TryStreamExt;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::Folder;
use crate::email::login::Login;
use crate::email::server::{Security, Server};
use crate::{Host, SendError};

const COMMAND_TIME: Duration = Duration::from_secs(30);
/// The slowest download that is not taken for a stall.
const BYTES_PER_SECOND: u64 = 100_000;
/// Far more often than IDLE must be renewed, so that a dead connection is soon noticed.
const LOOK_EVERY: Duration = Duration::from_secs(45);

trait Stream: AsyncRead + AsyncWrite + Debug + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Debug + Unpin + Send> Stream for T {}

pub(super) struct Connection {
    host: Arc<dyn Host>,
    session: Session<Box<dyn Stream>>,
    can_idle: bool,
    pub folder: async_imap::types::Mailbox,
}

impl Connection {
    pub async fn open(host: &Arc<dyn Host>, server: &Server, which: Folder, login: Option<Login>) -> Result<Self, SendError> {
        let opening = async {
            let mut session = sign_in(greet(host.as_ref(), server).await?, login).await?;
            let can_idle = session.capabilities().await.map_err(failure)?.has_str("IDLE");
            let name = match which {
                Folder::Incoming => server.path.clone().unwrap_or_else(|| "INBOX".to_owned()),
                Folder::Sent => sent_folder(&mut session).await?,
            };
            // Read-only, so that nothing changes for people who use the mailbox too.
            let folder = session.examine(name).await.map_err(|error| match error {
                Error::No(_) => SendError::Refused("IMAP: the folder that `imap_url` names can't be opened".to_owned()),
                other => failure(other),
            })?;
            Ok(Self { host: host.clone(), session, can_idle, folder })
        };
        host.within(COMMAND_TIME, opening).await.ok_or_else(stalled)?
    }

    /// Those of `uids` that exist, in order.
    pub async fn search(&mut self, uids: &str) -> Result<Vec<u32>, SendError> {
        while self.session.unsolicited_responses.try_recv().is_ok() {}
        let search = async {
            let found = self.session.uid_search(format!("UID {uids}")).await?;
            // async-imap takes a closed connection for an empty result.
            self.session.run_command_and_check_ok("NOOP").await.map(|()| found)
        };
        let mut found = Vec::from_iter(self.host.within(COMMAND_TIME, search).await.ok_or_else(stalled)?.map_err(failure)?);
        found.sort_unstable();
        Ok(found)
    }

    /// A mail may be missing from the result for any reason, a closed connection among them.
    pub async fn fetch(&mut self, uids: &[u32], items: &str, bytes: u64) -> Result<BTreeMap<u32, Fetch>, SendError> {
        if uids.is_empty() {
            return Ok(BTreeMap::new());
        }
        let set = uids.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        let fetch = async { self.session.uid_fetch(set, format!("(UID {items})")).await?.try_collect::<Vec<_>>().await };
        let time = COMMAND_TIME + Duration::from_secs(bytes / BYTES_PER_SECOND);
        let found = self.host.within(time, fetch).await.ok_or_else(stalled)?.map_err(failure)?;
        // The others tell of flags that someone has changed.
        let answers = found.into_iter().filter(|it| it.size.is_some() || it.body().is_some() || it.header().is_some());
        Ok(answers.filter_map(|it| Some((it.uid?, it))).collect())
    }

    /// Returns when there may be new mail.
    pub async fn wait(mut self) -> Result<Self, SendError> {
        let (host, news) = (self.host.clone(), self.session.unsolicited_responses.clone());
        let has_news = || std::iter::from_fn(|| news.try_recv().ok()).any(|it| matches!(it, UnsolicitedResponse::Exists(_)));
        if !self.can_idle {
            if !has_news() {
                host.sleep(LOOK_EVERY).await;
            }
            return Ok(self);
        }
        let mut idle = self.session.idle();
        host.within(COMMAND_TIME, idle.init()).await.ok_or_else(stalled)?.map_err(failure)?;
        if !has_news() {
            let (change, _until_dropped) = idle.wait();
            host.within(LOOK_EVERY, change).await.transpose().map_err(failure)?;
        }
        self.session = host.within(COMMAND_TIME, idle.done()).await.ok_or_else(stalled)?.map_err(failure)?;
        Ok(self)
    }
}

/// The one that the server marks as such, or else one with a usual name.
async fn sent_folder(session: &mut Session<Box<dyn Stream>>) -> Result<String, SendError> {
    let all: Vec<_> = session.list(None, Some("*")).await.map_err(failure)?.try_collect().await.map_err(failure)?;
    let marked = all.iter().find(|it| it.attributes().contains(&NameAttribute::Sent));
    let named = all.iter().find(|it| ["Sent", "Sent Items", "Sent Messages", "INBOX.Sent"].contains(&it.name()));
    marked.or(named).map(|it| it.name().to_owned()).ok_or_else(|| SendError::Refused("IMAP: there is no Sent folder".to_owned()))
}

async fn greet(host: &dyn Host, server: &Server) -> Result<Client<Box<dyn Stream>>, SendError> {
    let peer = host.resolve(&server.name, server.port).await?;
    let security = server.security_for(&peer, true);
    let encrypt = async |stream: Box<dyn Stream>| {
        let name = ServerName::try_from(server.name.clone()).map_err(|error| SendError::Refused(error.to_string()))?;
        let stream = TlsConnector::from(host.tls()).connect(name, stream).await.map_err(failure)?;
        Ok::<Box<dyn Stream>, SendError>(Box::new(stream))
    };
    let stream = Box::new(TcpStream::connect(peer.addresses.as_slice()).await.map_err(failure)?);
    stream.set_nodelay(true).map_err(failure)?;
    let mut client = Client::new(if security == Security::Tls { encrypt(stream).await? } else { stream });
    client.read_response().await.map_err(failure)?.ok_or_else(|| failure(Error::ConnectionLost))?;
    if matches!(security, Security::Tls | Security::None) {
        return Ok(client);
    }
    match client.run_command_and_check_ok("STARTTLS", None).await {
        Ok(()) => Ok(Client::new(encrypt(client.into_inner()).await?)),
        Err(Error::No(_) | Error::Bad(_)) if security == Security::StartTlsIfOffered => Ok(client),
        Err(Error::No(_) | Error::Bad(_)) => Err(SendError::Refused("IMAP: the server offers no TLS; try imaps://".to_owned())),
        Err(other) => Err(failure(other)),
    }
}

async fn sign_in(client: Client<Box<dyn Stream>>, login: Option<Login>) -> Result<Session<Box<dyn Stream>>, SendError> {
    let Login { user, secret, is_token } =
        login.ok_or_else(|| SendError::CredentialsDead("IMAP: there is no password".to_owned()))?;
    let signed_in = if is_token {
        client.authenticate("XOAUTH2", Bearer(format!("user={user}\x01auth=Bearer {}\x01\x01", secret.expose()))).await
    } else {
        client.login(&user, secret.expose()).await
    };
    signed_in.map_err(|(error, _)| match error {
        Error::No(why) if why.to_uppercase().contains("UNAVAILABLE") => {
            SendError::retry("IMAP: the server can't check logins just now")
        }
        Error::No(_) | Error::Bad(_) | Error::Validate(_) => {
            SendError::CredentialsDead(format!("IMAP: the server refuses the login of {user}"))
        }
        other => failure(other),
    })
}

/// A second challenge tells why the token was refused, and must get an empty answer.
struct Bearer(String);

impl Authenticator for Bearer {
    type Response = String;

    fn process(&mut self, _: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

fn stalled() -> SendError {
    SendError::retry("IMAP: the server stopped answering")
}

fn failure(error: impl Into<Error>) -> SendError {
    match error.into() {
        // Its text would quote the mail.
        Error::Io(error) if error.to_string().contains("during parsing") => {
            SendError::retry("IMAP: the server's answer can't be read")
        }
        other => SendError::retry(format!("IMAP: {other}")),
    }
}
