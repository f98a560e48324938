use std::fmt::Write;

use anyhow::bail;
use channels::Finding;
use clap::Args;

use super::settings::PublicAddress;
use super::storage::Common;
use super::{only, print};
use crate::actions::{self, Actor};
use crate::gateway::{Gateway, Parts};

#[derive(Args)]
pub(super) struct Check {
    /// [default: all of them]
    channel: Option<String>,
    /// Needed where there are several
    #[arg(long, value_name = "SLUG")]
    workspace: Option<String>,
    #[command(flatten)]
    address: PublicAddress,
    #[command(flatten)]
    common: Common,
}

impl Check {
    pub async fn run(self) -> anyhow::Result<()> {
        let gateway = Gateway::open(Parts { public_url: self.address.url()?, ..self.common.parts(&[]).await? }).await?;
        gateway.refresh().await?;
        let own = gateway.catalog.all().into_iter().filter(|workspace| !workspace.is_sample).map(|it| it.slug.clone());
        let slug = self.workspace.map_or_else(|| only("workspace", own.collect()), Ok)?;
        let actor = Actor::operator(&gateway, &slug).await?;
        let all =
            || gateway.catalog.find(&slug).map(|workspace| workspace.channels.keys().cloned().collect()).unwrap_or_default();
        let mut faulty = Vec::new();
        for key in self.channel.map_or_else(all, |key| vec![key]) {
            faulty.extend(report(&key, &actions::channel::check(&gateway, &actor, &key).await?)?.then_some(key));
        }
        if faulty.is_empty() { Ok(()) } else { bail!("these channels have faults: {}", faulty.join(", ")) }
    }
}

/// Prints them, and returns whether any is a fault.
pub(super) fn report(name: &str, findings: &[Finding]) -> anyhow::Result<bool> {
    let mut report = format!("{name}\n");
    for finding in findings {
        match finding {
            Finding::Good(text) => writeln!(report, "  ok     {text}")?,
            Finding::Advice(text) => writeln!(report, "  to do  {text}")?,
            Finding::Fault(text) => writeln!(report, "  FAULT  {text}")?,
        }
    }
    print(&report).map(|()| findings.iter().any(|finding| matches!(finding, Finding::Fault(_))))
}
