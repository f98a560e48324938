//! Tries all that a gateway depends on, and says what to mend.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use channels::Finding::{self, Advice, Fault, Good};
use clap::Args;

use super::channel::report;
use super::first_run::ModelSettings;
use super::settings::{PublicAddress, given};
use super::storage::{Common, EMPTY};
use crate::actions::{self, Actor};
use crate::backup::{Backups, Place};
use crate::domain::attachment::FileKey;
use crate::domain::clock::DAY;
use crate::domain::id::WorkspaceId;
use crate::gateway::Gateway;
use crate::net::cause;
use crate::store::{self, migrate};

const LEAST_FREE_BYTES: u64 = 1 << 30;
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub(super) struct Doctor {
    #[command(flatten)]
    address: PublicAddress,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    model: ModelSettings,
}

impl Doctor {
    pub async fn run(self) -> anyhow::Result<()> {
        let mut faulty = Vec::new();
        let mut tell = |name: &str, findings: anyhow::Result<Vec<Finding>>| {
            let findings = findings.unwrap_or_else(|error| vec![Fault(format!("{error:#}"))]);
            faulty.extend(report(name, &findings)?.then(|| name.to_owned()));
            anyhow::Ok(())
        };
        tell("disk", self.disk())?;
        match self.open().await {
            Err(error) => tell("database", Err(error))?,
            Ok(gateway) => {
                tell("database", database(&gateway).await)?;
                tell("attachments", self.attachments(&gateway).await)?;
                tell("backups", self.backups(&gateway).await)?;
                tell("public address", public_address(&gateway, self.address.url()?).await)?;
                let mut workspaces = gateway.catalog.all();
                workspaces.sort_by(|one, other| one.slug.cmp(&other.slug));
                for workspace in workspaces {
                    let (slug, actor) = (&workspace.slug, Actor::operator(&gateway, &workspace.slug).await?);
                    for key in workspace.setup.providers.keys() {
                        let models = actions::provider::check(&gateway, &actor, key).await;
                        tell(
                            &format!("provider {slug}/{key}"),
                            models
                                .map(|all| vec![Good(format!("It answers. Models on its list: {}.", all.len()))])
                                .map_err(Into::into),
                        )?;
                    }
                    for (key, _) in workspace.channels.iter().filter(|(_, it)| it.setup.active && it.adapter.is_some()) {
                        tell(&format!("channel {slug}/{key}"), channel(&gateway, &actor, key).await)?;
                    }
                }
            }
        }
        ensure!(faulty.is_empty(), "these have faults: {}", faulty.join(", "));
        Ok(())
    }

    async fn open(&self) -> anyhow::Result<Arc<Gateway>> {
        let version = self.common.database()?.alone(migrate::version).await?;
        ensure!(version > 0, EMPTY);
        ensure!(version == migrate::known(), "it is of an earlier version; starting the gateway upgrades it");
        // It gets no public address, so that no check can point a platform's webhook at a mistyped one.
        let gateway = Gateway::open(self.common.parts(&self.model.trusted()).await?).await?;
        Ok(gateway.refresh().await.map(|()| gateway)?)
    }

    fn disk(&self) -> anyhow::Result<Vec<Finding>> {
        let folder = self.common.folder()?.0;
        let (free, database) = (fs4::available_space(&folder)?, folder.join("sotto.db").metadata().map_or(0, |file| file.len()));
        let words = format!("{} has {} MB free.", folder.display(), free >> 20);
        // A backup holds two copies of the database for a moment.
        Ok(vec![if free < LEAST_FREE_BYTES.max(2 * database) {
            Fault(format!("{words} Make room, or messages and backups will fail."))
        } else {
            Good(words)
        }])
    }

    async fn attachments(&self, gateway: &Gateway) -> anyhow::Result<Vec<Finding>> {
        let (nobody, key) = (WorkspaceId::LAST, FileKey::of(&[b"doctor"]));
        gateway.files.put(nobody, &key, "test".into()).await?;
        gateway.files.get(nobody, &key).await?.context("a file that was just stored is not there")?;
        gateway.files.erase(nobody, &key).await?;
        let is_per_node = gateway.store.is_shared() && given(self.common.attachments_url.as_ref()).is_none();
        let advice = is_per_node
            .then(|| Advice("With several nodes, set SOTTO_ATTACHMENTS_URL, or share the folder between them.".to_owned()));
        Ok([Good("They can be stored, read and erased.".to_owned())].into_iter().chain(advice).collect())
    }

    async fn backups(&self, gateway: &Gateway) -> anyhow::Result<Vec<Finding>> {
        let (backups, standing) = (self.common.backups().await?, gateway.store.read(store::backup::standing).await?);
        let mut findings = Vec::from_iter(standing.trouble.map(|why| Fault(format!("The last daily one failed: {why}"))));
        findings.extend(store::dump::check_tools(&backups.database).err().map(|error| Fault(format!("{error:#}"))));
        for place in &backups.places {
            let finding = newest_backup(gateway, &backups, place).await;
            findings.push(finding.unwrap_or_else(|error| Fault(format!("{}: {error:#}", place.name))));
        }
        let is_only_here = given(self.common.backup_url.as_ref()).is_none();
        findings.extend(is_only_here.then(|| Advice("They would be lost with this disk; set SOTTO_BACKUP_URL.".to_owned())));
        Ok(findings)
    }
}

async fn newest_backup(gateway: &Gateway, backups: &Backups, place: &Place) -> anyhow::Result<Finding> {
    place.try_writing().await?;
    let Some(newest) = place.snapshots().await?.pop() else {
        return Ok(Advice(format!("There is none in {} yet; `sotto backup` makes one.", place.name)));
    };
    let unfit = || format!("{newest} can't be restored here; `sotto backup` makes a new one");
    backups.open((newest, place), Some(gateway.recovery_key.expose())).await.with_context(unfit)?;
    ensure!(
        backups.retention.keep_daily == 0 || gateway.clock.now().since(newest.made_at) < 2 * DAY,
        "{newest} is the newest, and over two days old"
    );
    Ok(Good(format!("The newest in {} opens: {newest}.", place.name)))
}

async fn channel(gateway: &Gateway, actor: &Actor, key: &str) -> anyhow::Result<Vec<Finding>> {
    let mut findings = actions::channel::check(gateway, actor, key).await?;
    findings.retain(|finding| *finding != Finding::no_public_url());
    Ok(findings)
}

async fn database(gateway: &Gateway) -> anyhow::Result<Vec<Finding>> {
    if let Some(damage) = gateway.store.read(store::dump::damage).await? {
        return Ok(vec![Fault(format!("Its file is damaged; use `sotto restore`. {damage}"))]);
    }
    let kind = if gateway.store.is_shared() {
        format!("PostgreSQL (nodes running: {})", gateway.store.read(store::node::living).await?)
    } else {
        "SQLite".to_owned()
    };
    Ok(vec![Good(format!("{kind} answers, and the secret key fits."))])
}

async fn public_address(gateway: &Gateway, url: Option<url::Url>) -> anyhow::Result<Vec<Finding>> {
    let Some(url) = url else {
        return Ok(vec![Advice("There is none. Webhooks and links in mails need SOTTO_DOMAIN or SOTTO_PUBLIC_URL.".to_owned())]);
    };
    let answer = async {
        gateway.net.operators_client().get(format!("{url}readyz")).timeout(TIMEOUT).send().await?.error_for_status()?.text().await
    };
    Ok(vec![match answer.await {
        Ok(text) if text.trim() == "ok" && url.scheme() != "https" => {
            Advice(format!("A gateway is ready at {url}, but Meta and Telegram call only https:// addresses."))
        }
        Ok(text) if text.trim() == "ok" => Good(format!("A gateway is ready at {url}.")),
        Ok(_) => Fault(format!("Something other than Sotto answers at {url}.")),
        Err(error) => Fault(format!("No gateway is ready at {url}: {}", cause(&error))),
    }])
}
