//! Where an installation keeps what it has, and how a command opens that.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use channels::Secret;
use clap::Args;
use url::Url;

use super::data::DataFolder;
use super::settings::{Ranges, given, ranges};
use crate::backup::{Backups, Place, Retention};
use crate::domain::clock::Clock;
use crate::domain::traffic::TrafficLimits;
use crate::domain::vault::Vault;
use crate::gateway::{Gateway, Parts};
use crate::knowledge::read::Reader;
use crate::net::Net;
use crate::store::{self, Database, Files, Store, migrate};

pub(super) const EMPTY: &str = "the database is empty; start the gateway once, or check SOTTO_DATA and SOTTO_DATABASE_URL";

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
    /// s3://BUCKET/PREFIX for attachments, which several nodes share [default: the data folder]
    #[arg(long, env = "SOTTO_ATTACHMENTS_URL", value_name = "URL")]
    pub attachments_url: Option<Secret>,
    /// s3://BUCKET/PREFIX for a copy of each backup
    #[arg(long, env = "SOTTO_BACKUP_URL", value_name = "URL")]
    pub backup_url: Option<Secret>,
    #[command(flatten)]
    pub retention: Retention,
    /// Private ranges that a workspace's URLs may reach
    #[arg(long, env = "SOTTO_ALLOW_NETWORKS", value_name = "CIDR,…", value_parser = ranges, default_value = "", hide_default_value = true)]
    pub allow_networks: Ranges,
    /// The `sotto` program, where the gateway runs inside another one
    #[arg(long, hide = true)]
    pub program: Option<PathBuf>,
}

impl Common {
    pub async fn open(&self) -> anyhow::Result<Arc<Gateway>> {
        Gateway::open(self.parts(&[]).await?).await
    }

    /// For a command that has nothing to do where there is no installation.
    pub(super) async fn open_existing(&self) -> anyhow::Result<Arc<Gateway>> {
        let gateway = self.existing().await?.open().await?;
        Ok(gateway.refresh().await.map(|()| gateway)?)
    }

    pub(super) fn is_sqlite(&self) -> bool {
        given(self.database_url.as_ref()).is_none()
    }

    pub(super) fn folder(&self) -> anyhow::Result<DataFolder> {
        DataFolder::open(self.data.clone())
    }

    pub(super) fn database(&self) -> anyhow::Result<Database> {
        match given(self.database_url.as_ref()) {
            Some(url) => Database::postgres(url).context("SOTTO_DATABASE_URL"),
            None => Ok(Database::Sqlite(self.folder()?.database()?)),
        }
    }

    pub(super) fn local_files(&self) -> anyhow::Result<Files> {
        Ok(Files::in_folder(&self.folder()?.folder("attachments")?)?)
    }

    pub(super) fn files(&self) -> anyhow::Result<Files> {
        given(self.attachments_url.as_ref()).map_or_else(|| self.local_files(), |url| Ok(Files(store::bucket(url)?)))
    }

    /// It finishes a rotation that was cut off after the database had taken the new key.
    pub(super) async fn secret_key(&self) -> anyhow::Result<Secret> {
        if let Some(key) = given(self.secret_key.as_ref()) {
            return Ok(key.to_owned().into());
        }
        let folder = self.folder()?;
        if let Some(next) = folder.next_key().and_then(|key| Vault::new(&key).ok())
            && self.database()?.alone(move |c| store::installation::open_keys(c, &next)).await.is_ok()
        {
            folder.adopt_next_key()?;
        }
        Ok(folder.key()?.into())
    }

    pub async fn backups(&self) -> anyhow::Result<Backups> {
        let (folder, bucket, mut places) = (self.folder()?, given(self.backup_url.as_ref()), Vec::new());
        // Attachments go to a bucket because they are too many for a node's disk.
        if bucket.is_none() || given(self.attachments_url.as_ref()).is_none() {
            let path = folder.folder("backups")?;
            places.push(Place { objects: Files::in_folder(&path)?.0, name: path.display().to_string() });
        }
        if let Some(url) = bucket {
            places.push(Place { name: url.to_owned(), objects: store::bucket(url)? });
        }
        let (database, files, secret_key) = (self.database()?, self.files()?, self.secret_key().await?);
        Ok(Backups { database, files, secret_key, places, workshop: folder.folder("workshop")?, retention: self.retention })
    }

    /// For a command that no gateway may run beside. None can start while the lock is kept.
    pub(super) async fn alone(&self) -> anyhow::Result<Box<dyn Send>> {
        const RUNNING: &str = "a gateway is running, or was a few seconds ago; stop every node first";
        let database @ Database::Postgres(postgres) = &self.database()? else {
            return Ok(Box::new(self.folder()?.lock_for_serving().ok().context("a gateway is running; stop it first")?));
        };
        let lock = postgres.try_lock(false).await?.context(RUNNING)?;
        ensure!(database.alone(|c| if migrate::version(c)? > 0 { store::node::living(c) } else { Ok(0) }).await? == 0, RUNNING);
        Ok(Box::new(lock))
    }

    /// For a node on PostgreSQL, until its heartbeat speaks for it.
    pub(super) async fn lock_for_starting(&self) -> anyhow::Result<Option<impl Send + use<>>> {
        let Database::Postgres(postgres) = self.database()? else { return Ok(None) };
        postgres.try_lock(true).await?.context("a restore or a change of key is under way; start when it has ended").map(Some)
    }

    /// For a command that must not make an installation where it finds none.
    pub(super) async fn existing(&self) -> anyhow::Result<&Self> {
        ensure!(self.database()?.alone(migrate::version).await? > 0, EMPTY);
        Ok(self)
    }

    async fn is_outdated(&self) -> anyhow::Result<bool> {
        Ok((1..migrate::known()).contains(&self.database()?.alone(migrate::version).await?))
    }

    /// For a command that may run beside a gateway, and so must not upgrade an older one's database.
    pub(super) async fn parts(&self, trusted: &[Url]) -> anyhow::Result<Parts> {
        let _alone = match self.is_outdated().await? {
            true => Some(self.alone().await.context("this version must first upgrade the database")?),
            false => None,
        };
        self.parts_under_lock(trusted).await
    }

    /// With the system's clock and the default limits. `trusted` are the providers that the environment names.
    pub(super) async fn parts_under_lock(&self, trusted: &[Url]) -> anyhow::Result<Parts> {
        let (database, secret, clock) = (self.database()?, Vault::new(self.secret_key().await?.expose())?, Clock::default());
        if self.is_outdated().await? {
            let made = self.backups().await?.make_before_upgrade(clock.now()).await;
            let snapshot = made.context("the database must be upgraded, and the backup before that failed")?;
            tracing::info!(%snapshot, "made a backup before upgrading the database");
        }
        let store = Store::open(database).await?;
        Ok(Parts {
            powers: Arc::new(crate::actions::powers::OwnTools),
            slack: Arc::new(crate::slack::Bridge),
            keys: store.write(move |c| store::installation::open_keys(c, &secret)).await?,
            files: self.files()?,
            net: Net::new(&self.allow_networks.0, trusted)?,
            limits: TrafficLimits::DEFAULT,
            public_url: None,
            mailer: None,
            reader: self.reader()?,
            store,
            clock,
        })
    }

    pub(super) fn reader(&self) -> std::io::Result<Reader> {
        self.program.clone().map_or_else(std::env::current_exe, Ok).map(Reader)
    }
}
