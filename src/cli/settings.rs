//! Every setting is a flag and an environment variable.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail};
use channels::Secret;
use clap::Args;
use ipnet::IpNet;
use url::{Host, Url};

use super::data::DataFolder;
use super::first_run::ModelSettings;
use super::https::Https;
use super::sign_in::SignIn;
use crate::domain::clock::Clock;
use crate::domain::limits::TrafficLimits;
use crate::domain::vault::Vault;
use crate::gateway::{Gateway, Parts};
use crate::knowledge::read::Reader;
use crate::net::Net;
use crate::store::{Database, Files, Store};

#[derive(Args, Clone)]
pub struct Common {
    /// The folder for the SQLite file, the key and attachments [default: sotto, in the user's data directory]
    #[arg(long, env = "SOTTO_DATA", value_name = "FOLDER")]
    pub data: Option<PathBuf>,
    /// postgres://… for several nodes [default: SQLite in the data folder]
    #[arg(long, env = "SOTTO_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<Secret>,
    /// 32 bytes in base64 that encrypt stored credentials [default: made once, and kept in the data folder]
    #[arg(long, env = "SOTTO_SECRET_KEY", hide_env_values = true, value_name = "KEY")]
    pub secret_key: Option<Secret>,
    /// Private ranges that a workspace's URLs may reach
    #[arg(long, env = "SOTTO_ALLOW_NETWORKS", value_name = "CIDR,…", value_parser = ranges, default_value = "", hide_default_value = true)]
    pub allow_networks: Ranges,
    /// The `sotto` program, where the gateway runs inside another one
    #[arg(long, hide = true)]
    pub program: Option<PathBuf>,
}

#[derive(Args, Clone)]
pub struct Serve {
    /// The address to serve on
    #[arg(long, env = "SOTTO_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    pub listen: String,
    #[command(flatten)]
    pub address: PublicAddress,
    /// Ranges whose X-Forwarded-For is believed
    #[arg(long, env = "SOTTO_TRUSTED_PROXIES", value_name = "CIDR,…", value_parser = ranges, default_value = "127.0.0.0/8,::1")]
    pub trusted_proxies: Ranges,
    /// The bearer token for /metrics, which is closed without one
    #[arg(long, env = "SOTTO_METRICS_TOKEN", hide_env_values = true, value_name = "TOKEN")]
    pub metrics_token: Option<Secret>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub https: Https,
    #[command(flatten)]
    pub sign_in: SignIn,
    #[command(flatten)]
    pub model: ModelSettings,
    #[command(flatten)]
    pub limits: TrafficLimits,
}

#[derive(Args, Clone)]
pub struct PublicAddress {
    /// Where platforms and browsers reach the gateway [default: https://DOMAIN]
    #[arg(long, env = "SOTTO_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
    /// The name under which the gateway serves HTTPS, with a certificate that it gets and renews itself
    #[arg(long, env = "SOTTO_DOMAIN")]
    domain: Option<String>,
}

#[derive(Clone)]
pub struct Ranges(pub Vec<IpNet>);

fn ranges(list: &str) -> Result<Ranges, String> {
    let range = |text: &str| text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).ok();
    let texts = list.split(',').map(str::trim).filter(|text| !text.is_empty());
    texts
        .map(|text| range(text).ok_or_else(|| format!("`{text}` is not a range such as 10.0.0.0/8")))
        .collect::<Result<_, _>>()
        .map(Ranges)
}

/// An empty variable counts as not set, since that is what container files pass for one.
pub(super) fn given(secret: Option<&Secret>) -> Option<&str> {
    secret.map(|secret| secret.expose().trim()).filter(|text| !text.is_empty())
}

impl Common {
    pub async fn open(&self) -> anyhow::Result<Arc<Gateway>> {
        Gateway::open(self.parts(&[]).await?).await
    }

    pub(super) fn is_sqlite(&self) -> bool {
        given(self.database_url.as_ref()).is_none()
    }

    pub(super) fn folder(&self) -> anyhow::Result<DataFolder> {
        DataFolder::open(self.data.clone())
    }

    /// With the system's clock and the default limits. `trusted` are the providers that the environment names.
    pub(super) async fn parts(&self, trusted: &[Url]) -> anyhow::Result<Parts> {
        let vault = match given(self.secret_key.as_ref()) {
            Some(key) => Vault::new(key)?,
            None => Vault::new(&self.folder()?.key()?)?,
        };
        let database = match given(self.database_url.as_ref()) {
            Some(url) => {
                Database::postgres(url).context("SOTTO_DATABASE_URL must look like postgres://USER:PASSWORD@HOST/DATABASE")?
            }
            None => Database::Sqlite(self.folder()?.database()?),
        };
        let (store, net) = (Store::open(database).await?, Net::new(&self.allow_networks.0, trusted)?);
        let files = Files::in_folder(&self.folder()?.folder("attachments")?)?;
        Ok(Parts {
            store,
            files,
            vault,
            net,
            clock: Clock::default(),
            limits: TrafficLimits::DEFAULT,
            public_url: None,
            mailer: None,
            reader: self.reader()?,
        })
    }

    pub(super) fn reader(&self) -> std::io::Result<Reader> {
        self.program.clone().map_or_else(std::env::current_exe, Ok).map(Reader)
    }
}

impl PublicAddress {
    /// It ends in a slash, so that paths join it whole.
    pub(super) fn url(&self) -> anyhow::Result<Option<Url>> {
        let from_domain = self.domain()?.map(|domain| format!("https://{domain}"));
        let given = self.public_url.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let Some(text) = given.or(from_domain.as_deref()) else { return Ok(None) };
        let url =
            Url::parse(&format!("{}/", text.trim_end_matches('/'))).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Some).context("SOTTO_PUBLIC_URL must start with https:// or http://")
    }

    pub(super) fn domain(&self) -> anyhow::Result<Option<String>> {
        let Some(text) = self.domain.as_deref().map(str::trim).filter(|text| !text.is_empty()) else { return Ok(None) };
        match Host::parse(text.trim_start_matches("https://").trim_end_matches(['/', '.'])) {
            Ok(Host::Domain(domain)) => Ok(Some(domain)),
            _ => bail!("SOTTO_DOMAIN must be a name such as support.shop.example, with no port or path"),
        }
    }
}
