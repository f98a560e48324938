//! Encrypted snapshots of the database and the attachments.

mod archive;
pub mod daily;
mod place;
mod restore;
mod retention;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use channels::Secret;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;
use object_store::path::Path;
use tokio::task::spawn_blocking;

use self::archive::{Lock, Manifest};
pub use self::place::{Cause, Place, Snapshot};
pub use self::retention::Retention;
use crate::domain::clock::Timestamp;
use crate::domain::vault::Vault;
use crate::store::{self, Database, Files};

const FILES_AT_ONCE: usize = 4;

pub struct Backups {
    pub database: Database,
    pub files: Files,
    pub secret_key: Secret,
    /// The nearest first.
    pub places: Vec<Place>,
    /// For work in progress, on the database's own disk.
    pub workshop: PathBuf,
    pub retention: Retention,
}

/// The workshop, empty and this process's alone. What a killed process left there is not encrypted, so it goes first.
struct Bench {
    folder: PathBuf,
    _lock: File,
}

impl Backups {
    /// A place that fails does not stop the others.
    pub async fn make(&self, cause: Cause, now: Timestamp) -> anyhow::Result<Snapshot> {
        self.make_on(&Bench::take(self.workshop.clone()).await?, cause, now).await
    }

    pub async fn prune(&self, now: Timestamp) -> anyhow::Result<()> {
        for place in &self.places {
            place.prune(&self.retention, now).await.with_context(|| place.name.clone())?;
        }
        Ok(())
    }

    async fn make_on(&self, bench: &Bench, cause: Cause, now: Timestamp) -> anyhow::Result<Snapshot> {
        let secret = Vault::new(self.secret_key.expose())?;
        let schema = self.database.alone(store::migrate::version).await?;
        ensure!(schema > 0, "the database is empty");
        let keys = self.database.alone(move |c| store::installation::open_keys(c, &secret)).await?;
        let (lock, snapshot) = (Lock::new(&keys.recovery, &self.secret_key)?, Snapshot { made_at: now, cause });
        let manifest = Manifest { is_postgres: matches!(self.database, Database::Postgres(_)), schema, keys };
        let (database, dump, sealed, sealing) =
            (self.database.clone(), bench.folder.join("present"), bench.folder.join("present.age"), lock.clone());
        let target = sealed.clone();
        spawn_blocking(move || store::dump::write(&database, &dump).and_then(|()| sealing.seal_dump(&manifest, &dump, &target)))
            .await??;
        // A file is stored before any row names it, so this list has all that the dump needs.
        let (files, mut result) = (self.files.all().await?, Ok(snapshot));
        for place in &self.places {
            let stored =
                async { place.put_dump(&snapshot, &sealed, self.copy_files(place, &snapshot, &lock, &files).await?).await };
            result = result.and(stored.await.with_context(|| place.name.clone()).map(|()| snapshot));
        }
        result
    }

    /// Snapshots share their attachments, so each is copied once. Returns where they are.
    async fn copy_files(&self, place: &Place, snapshot: &Snapshot, lock: &Lock, files: &[Path]) -> anyhow::Result<Vec<Path>> {
        let copies: Vec<_> = files.iter().map(|file| Place::copy_of(file, &lock.name)).collect();
        // The list comes first, so that pruning leaves them alone.
        place.put_list(snapshot, &copies).await?;
        let present: HashSet<_> = place.copies().await?.into_iter().collect();
        let copy = async |(file, copy): (Path, Path)| {
            if !present.contains(&copy) {
                let bytes = match self.files.0.get(&file).await {
                    Err(object_store::Error::NotFound { .. }) => return Ok(None),
                    found => found?.bytes().await?,
                };
                let lock = lock.clone();
                place.objects.put(&copy, spawn_blocking(move || lock.seal(&bytes)).await??.into()).await?;
            }
            anyhow::Ok(Some(copy))
        };
        let copying = Vec::from_iter(files.iter().cloned().zip(copies).map(|pair| copy(pair)));
        let copied: Vec<_> = stream::iter(copying).buffer_unordered(FILES_AT_ONCE).try_collect().await?;
        Ok(copied.into_iter().flatten().collect())
    }
}

impl Bench {
    async fn take(workshop: PathBuf) -> anyhow::Result<Self> {
        let take = move || {
            let (lock, folder) = (File::create(workshop.join("lock"))?, workshop.join("bench"));
            lock.lock()?;
            drop(fs::remove_dir_all(&folder));
            fs::create_dir(&folder).map(|()| Self { folder, _lock: lock })
        };
        Ok(spawn_blocking(take).await??)
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        drop(fs::remove_dir_all(&self.folder));
    }
}
