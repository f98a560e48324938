//! Encrypted snapshots of the database and the attachments.

mod archive;
pub mod daily;
mod place;
mod restore;
mod retention;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use channels::Secret;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;
use object_store::path::Path;
use tokio::task::spawn_blocking;

use self::archive::{Lock, Manifest};
pub use self::place::{Cause, Place, Snapshot};
pub use self::retention::Retention;
use crate::domain::clock::Timestamp;
use crate::domain::vault::{Keys, Vault};
use crate::store::{self, Database, Files};

const FILES_AT_ONCE: usize = 4;
const NO_FILES: &str = "the backup lacks the attachments, which are not where the settings say; check SOTTO_ATTACHMENTS_URL";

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

struct Made<'a> {
    snapshot: Snapshot,
    /// Those that took it.
    places: Vec<&'a Place>,
    has_files: bool,
    trouble: Option<anyhow::Error>,
}

/// The workshop, empty and this process's alone. What a killed process left there is not encrypted, so it goes first.
struct Bench {
    folder: PathBuf,
    _lock: File,
}

impl Backups {
    /// Anything short of a whole snapshot in every place is an error. Where it was stored, older ones go all the same, or
    /// hourly tries would fill the disk.
    pub async fn make_and_prune(&self, cause: Cause, now: Timestamp) -> anyhow::Result<Snapshot> {
        let made = self.make_on(&Bench::take(self.workshop.clone()).await?, cause, now).await?;
        // One without the attachments replaces only the earlier tries of its day.
        let retention = if made.has_files { self.retention } else { Retention { keep_daily: usize::MAX, ..self.retention } };
        for place in made.places {
            place.prune(&retention, &made.snapshot).await.with_context(|| place.name.clone())?;
        }
        made.trouble.map_or(Ok(made.snapshot), Err)
    }

    /// One place is enough, or a bucket that is down would keep the gateway from starting.
    pub async fn make_before_upgrade(&self, now: Timestamp) -> anyhow::Result<Snapshot> {
        self.make_on(&Bench::take(self.workshop.clone()).await?, Cause::BeforeUpgrade, now).await.map(despite_trouble)
    }

    pub async fn keys(&self) -> anyhow::Result<Keys> {
        let secret = Vault::new(self.secret_key.expose())?;
        Ok(self.database.alone(move |c| store::installation::open_keys(c, &secret)).await?)
    }

    /// It fails only where no place took the snapshot. Any lesser trouble comes with it.
    async fn make_on(&self, bench: &Bench, cause: Cause, now: Timestamp) -> anyhow::Result<Made<'_>> {
        let schema = self.database.alone(store::migrate::version).await?;
        ensure!(schema > 0, "the database is empty");
        let (keys, has_files) = (self.keys().await?, self.has_files().await?);
        let lock = Lock::new(&keys.recovery, &self.secret_key)?;
        let snapshot = Snapshot { made_at: now, installation: keys.installation(), cause };
        let manifest = Manifest { is_postgres: matches!(self.database, Database::Postgres(_)), schema, has_files, keys };
        let (dump, sealed) = (bench.folder.join("present"), bench.folder.join("present.age"));
        let (database, sealing, target) = (self.database.clone(), lock.clone(), sealed.clone());
        spawn_blocking(move || store::dump::write(&database, &dump).and_then(|()| sealing.seal_dump(&manifest, &dump, &target)))
            .await??;
        // A file is stored before any row names it, so this list has all that the dump needs.
        let (files, mut places, mut failure) = (self.files.all().await?, Vec::new(), None);
        for place in &self.places {
            let stored =
                async { place.put_dump(&snapshot, &sealed, self.copy_files(place, &snapshot, &lock, &files).await?).await };
            match stored.await.with_context(|| place.name.clone()) {
                Ok(()) => places.push(place),
                Err(error) => failure = Some(error),
            }
        }
        match failure {
            Some(error) if places.is_empty() => Err(error),
            _ => Ok(Made { snapshot, places, has_files, trouble: failure.or_else(|| (!has_files).then(|| anyhow!(NO_FILES))) }),
        }
    }

    async fn has_files(&self) -> anyhow::Result<bool> {
        let named = self.database.alone(store::backup::some_files).await?;
        for (workspace, key) in &named {
            if self.files.0.head(&store::file_path(*workspace, key)).await.is_ok() {
                return Ok(true);
            }
        }
        Ok(named.is_empty())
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
        let copying = Vec::from_iter(files.iter().cloned().zip(copies).map(copy));
        let copied: Vec<_> = stream::iter(copying).buffer_unordered(FILES_AT_ONCE).try_collect().await?;
        Ok(copied.into_iter().flatten().collect())
    }
}

fn despite_trouble(Made { snapshot, trouble, .. }: Made<'_>) -> Snapshot {
    trouble.inspect(|error| tracing::warn!("{snapshot} is not whole everywhere: {error:#}"));
    snapshot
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
