//! Nothing is touched until the whole snapshot has been read, and the database is replaced in one step.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;

use anyhow::{Context, anyhow, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;
use object_store::path::Path;
use tokio::task::spawn_blocking;

use super::archive::{Manifest, Opener};
use super::{Backups, Bench, Cause, FILES_AT_ONCE, Place, Snapshot, despite_trouble};
use crate::domain::clock::Timestamp;
use crate::domain::vault::Vault;
use crate::store::{self, Database};

const DUMP: &str = "restored.db";

/// A snapshot that has been opened, and found whole.
pub struct Opened<'a> {
    pub snapshot: Snapshot,
    pub place: &'a Place,
    pub copies: Vec<Path>,
    backups: &'a Backups,
    manifest: Manifest,
    opener: Opener,
    bench: Bench,
}

impl Backups {
    /// Without a name, the newest that no restore made.
    pub async fn find(&self, name: Option<Snapshot>) -> anyhow::Result<(Snapshot, &Place)> {
        let (mut found, mut failure) = (Vec::new(), None);
        for place in self.places.iter().rev() {
            match place.snapshots().await.with_context(|| place.name.clone()) {
                Ok(all) => found.extend(all.into_iter().map(|snapshot| (snapshot, place))),
                Err(error) => failure = Some(error),
            }
        }
        found.retain(|(snapshot, _)| name.map_or(snapshot.cause != Cause::BeforeRestore, |name| name == *snapshot));
        found.sort_by_key(|(snapshot, _)| *snapshot);
        let newest = BTreeMap::from_iter(found.iter().map(|(snapshot, _)| (snapshot.installation, snapshot.to_string())));
        ensure!(
            newest.len() < 2,
            "several installations have backups here, so name one. Their newest are {}",
            Vec::from_iter(newest.into_values()).join(" and ")
        );
        let Some(found) = found.pop() else {
            return Err(failure.unwrap_or(anyhow!(
                "there is no such backup here; copy the whole folder `backups` into the data folder, or set SOTTO_BACKUP_URL"
            )));
        };
        failure.inspect(|error| tracing::warn!("a newer backup may be out of reach: {error:#}"));
        Ok(found)
    }

    pub async fn open<'a>(
        &'a self,
        (snapshot, place): (Snapshot, &'a Place),
        recovery_key: Option<&str>,
    ) -> anyhow::Result<Opened<'a>> {
        let (bench, opener) = (Bench::take(self.workshop.clone()).await?, Opener::new(recovery_key, &self.secret_key)?);
        let (sealed, dump, opening) = (bench.folder.join("restored.age"), bench.folder.join(DUMP), opener.clone());
        place.get_dump(&snapshot, &sealed).await?;
        let manifest = spawn_blocking(move || opening.open_dump(&sealed, &dump)).await??;
        store::migrate::check(manifest.schema)?;
        let mend = if manifest.is_postgres {
            "PostgreSQL; set SOTTO_DATABASE_URL"
        } else {
            "SQLite; restore it into a new --data folder without SOTTO_DATABASE_URL, and then use `sotto migrate-to`"
        };
        ensure!(manifest.is_postgres == matches!(self.database, Database::Postgres(_)), "this is a backup of {mend}");
        Ok(Opened { copies: place.list(&snapshot).await?, snapshot, place, backups: self, manifest, opener, bench })
    }
}

impl Opened<'_> {
    pub async fn snapshot_the_present(&self, now: Timestamp) -> anyhow::Result<Snapshot> {
        self.backups.make_on(&self.bench, Cause::BeforeRestore, now).await.map(despite_trouble)
    }

    /// Returns how many attachments the backup has lost. With `tidies`, those that it does not know are deleted.
    pub async fn restore(&self, now: Timestamp, tidies: bool) -> anyhow::Result<usize> {
        let Backups { database, files, secret_key, .. } = self.backups;
        let mut present: HashSet<_> = files.all().await?.into_iter().collect();
        let wanted: Vec<_> = self
            .copies
            .iter()
            .filter(|copy| !present.remove(&Place::original_of(copy)))
            .map(|copy| self.restore_file(copy))
            .collect();
        let restored: Vec<bool> = stream::iter(wanted).buffer_unordered(FILES_AT_ONCE).try_collect().await?;
        let keys =
            self.backups.keys().await.map_or_else(|_| self.manifest.keys.clone(), |it| it.carried_into(&self.manifest.keys));
        let (database, dump, keys) =
            (database.clone(), self.bench.folder.join(DUMP), keys.seal(&Vault::new(secret_key.expose())?)?);
        spawn_blocking(move || store::dump::restore(&database, &dump, &keys, now)).await??;
        for file in present.iter().filter(|_| tidies && self.manifest.has_files) {
            files.0.delete(file).await?;
        }
        Ok(restored.into_iter().filter(|is_restored| !is_restored).count())
    }

    async fn restore_file(&self, copy: &Path) -> anyhow::Result<bool> {
        let sealed = match self.place.objects.get(copy).await {
            Err(object_store::Error::NotFound { .. }) => return Ok(false),
            found => found?.bytes().await?,
        };
        let mut plain = Vec::new();
        if self.opener.open(sealed.as_ref()).and_then(|mut opened| Ok(opened.read_to_end(&mut plain)?)).is_err() {
            return Ok(false);
        }
        self.backups.files.0.put(&Place::original_of(copy), plain.into()).await?;
        Ok(true)
    }
}
