//! The one way out. It refuses private addresses unless the operator has allowed them.

mod guard;
mod mailer;
pub mod oidc;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use channels::{Peer, SendError};
use encoding_rs::Encoding;
use ipnet::IpNet;
use reqwest::header::HeaderMap;
use rustls::ClientConfig;
use rustls_platform_verifier::BuilderVerifierExt;
use url::{Origin, Url};

pub use self::guard::Blocked;
use self::guard::Guard;
pub use self::mailer::Mailer;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than a long poll. Model calls have the turn's deadline instead.
const PLATFORM_TIMEOUT: Duration = Duration::from_secs(40);
/// Below the idle limit of most servers, since a send on a connection that is closing has an unknown outcome.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// A model call can be repeated, so its connection may stay open between customers.
const PROVIDER_IDLE_TIMEOUT: Duration = Duration::from_mins(10);
const PING_EVERY: Duration = Duration::from_secs(45);
const USER_AGENT: &str = concat!("sotto/", env!("CARGO_PKG_VERSION"));

#[derive(Clone)]
pub struct Net {
    guard: Guard,
    pub tls: Arc<ClientConfig>,
    guarded: reqwest::Client,
    for_providers: reqwest::Client,
    for_teloxide: reqwest012::Client,
    /// For `http://`, which reaches no public address.
    plain: (reqwest::Client, reqwest012::Client),
    /// Providers that the operator named in the environment, and the client that may reach them anywhere.
    trusted: (Vec<Origin>, reqwest::Client),
}

/// Both versions of reqwest get the same settings. A redirect or a proxy would get around the guard.
macro_rules! client {
    ($reqwest:ident, $tls:expr) => {
        $reqwest::Client::builder()
            .use_preconfigured_tls($tls)
            .redirect($reqwest::redirect::Policy::none())
            .no_proxy()
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT)
            .user_agent(USER_AGENT)
    };
}

impl Net {
    pub fn new(allowed: &[IpNet], trusted: &[Url]) -> anyhow::Result<Self> {
        let (guard, tls) = (Guard::new(allowed), tls()?);
        let mut with_http2 = tls.clone();
        with_http2.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let warm = || {
            let client = client!(reqwest, with_http2.clone()).pool_idle_timeout(PROVIDER_IDLE_TIMEOUT);
            client.http2_keep_alive_interval(PING_EVERY).http2_keep_alive_while_idle(true)
        };
        Ok(Self {
            plain: (
                client!(reqwest, tls.clone()).dns_resolver(guard.only_private()).build()?,
                client!(reqwest012, tls.clone()).dns_resolver2(guard.only_private()).timeout(PLATFORM_TIMEOUT).build()?,
            ),
            for_providers: warm().dns_resolver(guard.clone()).build()?,
            guarded: client!(reqwest, with_http2.clone()).dns_resolver(guard.clone()).build()?,
            for_teloxide: client!(reqwest012, tls.clone()).dns_resolver2(guard.clone()).timeout(PLATFORM_TIMEOUT).build()?,
            trusted: (trusted.iter().map(Url::origin).collect(), warm().build()?),
            tls: Arc::new(tls),
            guard,
        })
    }

    /// A client that may call a provider at `url`, and other paths on its host.
    pub fn provider_client(&self, url: &Url) -> Result<reqwest::Client, Blocked> {
        let (origins, trusted) = &self.trusted;
        if origins.contains(&url.origin()) {
            return Ok(trusted.clone());
        }
        self.choose(url, &self.for_providers, &self.plain.0)
    }

    /// For addresses that come from the operator alone.
    pub fn operators_client(&self) -> reqwest::Client {
        self.trusted.1.clone()
    }

    pub fn guarded_client(&self, url: &Url) -> Result<reqwest::Client, Blocked> {
        self.choose(url, &self.guarded, &self.plain.0)
    }

    /// For reading what anyone may read, also without TLS.
    pub fn crawling_client(&self, url: &Url) -> Result<reqwest::Client, Blocked> {
        self.guard.check_literal(url).map(|()| self.guarded.clone())
    }

    pub fn teloxide_client(&self, url: &Url) -> Result<reqwest012::Client, Blocked> {
        self.choose(url, &self.for_teloxide, &self.plain.1)
    }

    fn choose<C: Clone>(&self, url: &Url, secure: &C, plain: &C) -> Result<C, Blocked> {
        let (guard, client) = if url.scheme() == "https" { (&self.guard, secure) } else { (&self.guard.only_private(), plain) };
        guard.check_literal(url).map(|()| client.clone())
    }

    /// For an address that is called later, with nobody watching. It finds what is sure to be refused then.
    pub fn check_ahead(&self, address: &str) -> Result<(), String> {
        let Ok(url) = Url::parse(address) else { return Ok(()) };
        if url.scheme() == "http" && !self.guard.allows_any_private() {
            return Err("use https://; http:// reaches only private addresses that the operator has allowed".to_owned());
        }
        self.guarded_client(&url).map(drop).map_err(|blocked| blocked.to_string())
    }

    /// For mail servers and Slack's socket, which are dialled by address.
    pub async fn resolve(&self, name: &str, port: u16) -> Result<Peer, SendError> {
        let addresses: Vec<_> = match self.guard.clone().lookup(name.to_owned(), port).await {
            Ok(addresses) => addresses.collect(),
            Err(error) if error.is::<Blocked>() => return Err(SendError::CredentialsDead(error.to_string())),
            Err(error) => return Err(SendError::retry(format!("{name} is not found: {error}"))),
        };
        Ok(Peer { is_public: addresses.iter().any(|address| Guard::is_public(address.ip())), addresses })
    }
}

/// An answer's body, up to `most` bytes, and whether that is all of it.
pub async fn read_body(response: &mut reqwest::Response, most: usize) -> reqwest::Result<(Vec<u8>, bool)> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > most {
            body.truncate(most);
            return Ok((body, false));
        }
    }
    Ok((body, true))
}

/// The character set that a `Content-Type` in lower case names.
pub fn charset_in(content_type: &str) -> Option<&'static Encoding> {
    Encoding::for_label(content_type.split_once("charset=")?.1.trim_matches('"').as_bytes())
}

/// What lies at the bottom of an error. Unlike the error's own words, it does not quote the address.
pub fn cause<'a>(error: &'a (dyn std::error::Error + 'static)) -> &'a (dyn std::error::Error + 'static) {
    std::iter::successors(error.source(), |error| error.source()).last().unwrap_or(error)
}

/// Verifies servers against the system's roots.
pub fn tls() -> Result<ClientConfig, rustls::Error> {
    Ok(tls_builder()?.with_platform_verifier()?.with_no_client_auth())
}

pub fn tls_with_roots(roots: Vec<rustls::pki_types::CertificateDer<'static>>) -> Result<ClientConfig, rustls::Error> {
    let mut store = rustls::RootCertStore::empty();
    store.add_parsable_certificates(roots);
    Ok(tls_builder()?.with_root_certificates(store).with_no_client_auth())
}

fn tls_builder() -> Result<rustls::ConfigBuilder<ClientConfig, rustls::WantsVerifier>, rustls::Error> {
    ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
}

/// Whether it names this machine, so that nobody can listen on the way.
pub fn is_loopback(url: &Url) -> bool {
    let is_own =
        |host: &str| host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    url.host_str().is_none_or(is_own)
}

/// How long a server asks us to wait.
pub fn named_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name, per_second: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok();
    let date =
        || Some(httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(date)
}
