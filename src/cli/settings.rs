//! Every setting is a flag and an environment variable.

use std::net::IpAddr;

use anyhow::{Context, bail};
use channels::Secret;
use clap::Args;
use ipnet::IpNet;
use url::{Host, Url};

use super::first_run::ModelSettings;
use super::https::Https;
use super::sign_in::SignIn;
use super::storage::Common;
use crate::domain::traffic::TrafficLimits;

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

pub(super) fn ranges(list: &str) -> Result<Ranges, String> {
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
