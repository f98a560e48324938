//! A mail server's URL. It holds a password, so no message here quotes it.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::{Peer, Secret};

#[derive(Debug, Clone)]
pub(super) struct Server {
    pub name: String,
    pub port: u16,
    pub security: Security,
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// A folder for IMAP, and our own name for SMTP.
    pub path: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Security {
    Tls,
    StartTls,
    StartTlsIfOffered,
    None,
}

impl Server {
    /// `ports` are the usual ones: with TLS from the start, with STARTTLS, and with neither.
    pub fn parse(url: &Secret, scheme: &str, ports: [u16; 3]) -> Result<Self, String> {
        let shape =
            format!("write it as {scheme}s://USER:PASSWORD@HOST, with %40 for `@`, %23 for `#`, %2F for `/` and %3F for `?`");
        let url =
            Url::parse(url.expose()).ok().filter(|url| url.fragment().is_none() && !url.path().contains('@')).ok_or(&shape)?;
        let [tls, start_tls, bare] = ports;
        let (security, port) = match (url.scheme().strip_prefix(scheme), url.query()) {
            (Some("s"), None | Some("tls=required")) => (Security::Tls, tls),
            (Some(""), Some("tls=required")) => (Security::StartTls, start_tls),
            (Some(""), Some("tls=opportunistic")) => (Security::StartTlsIfOffered, start_tls),
            (Some(""), None) => (Security::None, bare),
            _ => return Err(shape),
        };
        let decoded =
            |text: &str| Some(percent_decode_str(text).decode_utf8_lossy().into_owned()).filter(|text| !text.is_empty());
        Ok(Self {
            name: url.host_str().filter(|host| !host.is_empty()).ok_or(shape)?.trim_matches(['[', ']']).to_lowercase(),
            port: url.port().unwrap_or(port),
            security,
            user: decoded(url.username()),
            password: url.password().and_then(decoded).map(Secret::from),
            path: decoded(url.path().trim_matches('/')),
        })
    }

    /// Whatever the URL says, a credential never crosses the internet in the clear.
    pub fn security_for(&self, peer: &Peer, signs_in: bool) -> Security {
        if signs_in && peer.is_public && self.security != Security::Tls { Security::StartTls } else { self.security }
    }
}
