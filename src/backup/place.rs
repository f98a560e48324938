//! A folder or a bucket that holds snapshots: `NAME.age`, its list `NAME.files`, and the attachments' copies under `files/`.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::Context;
use futures_util::TryStreamExt;
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::io::AsyncWriteExt;

use super::Retention;
use crate::domain::clock::{DAY, Timestamp};

const TIME: &str = "%Y-%m-%dT%H-%M-%S%.3f";
const COPIES: &str = "files";
const UPLOADS_AT_ONCE: usize = 2;

pub struct Place {
    pub name: String,
    pub objects: Arc<dyn ObjectStore>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    Daily,
    ByHand,
    BeforeUpgrade,
    BeforeRestore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshot {
    pub made_at: Timestamp,
    /// Two may share a place, as when a lost machine's successor is started before the restore.
    pub installation: u32,
    pub cause: Cause,
}

impl Snapshot {
    pub fn time(&self) -> jiff::civil::DateTime {
        jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::from_millisecond(self.made_at.millis()).unwrap_or_default())
    }

    fn path(&self, ending: &str) -> Path {
        format!("{self}.{ending}").into()
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}Z-{:08x}-{}", self.time().strftime(TIME), self.installation, self.cause)
    }
}

impl FromStr for Snapshot {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        let parts = name.trim_end_matches(".age").split_once("Z-").and_then(|(time, rest)| Some((time, rest.split_once('-')?)));
        let parts = parts.filter(|_| !name.contains('/'));
        let (time, (installation, cause)) = parts.context("give a name that `sotto backup list` prints, without a folder")?;
        let time = jiff::tz::TimeZone::UTC.to_timestamp(jiff::civil::DateTime::strptime(TIME, time)?)?;
        Ok(Self {
            made_at: Timestamp::from_millis(time.as_millisecond()),
            installation: u32::from_str_radix(installation, 16)?,
            cause: cause.parse()?,
        })
    }
}

impl Place {
    /// Those that are whole, oldest first.
    pub async fn snapshots(&self) -> anyhow::Result<Vec<Snapshot>> {
        self.named(".age").await
    }

    async fn named(&self, ending: &str) -> anyhow::Result<Vec<Snapshot>> {
        let objects = self.objects.list_with_delimiter(None).await?.objects;
        let mut all: Vec<Snapshot> =
            objects.iter().filter_map(|it| it.location.filename()?.strip_suffix(ending)?.parse().ok()).collect();
        all.sort();
        Ok(all)
    }

    pub(super) fn copy_of(file: &Path, lock: &str) -> Path {
        format!("{COPIES}/{lock}/{file}").into()
    }

    pub(super) fn original_of(copy: &Path) -> Path {
        copy.parts().skip(2).collect()
    }

    pub(super) async fn copies(&self) -> anyhow::Result<Vec<Path>> {
        let all: Vec<Path> = self.objects.list(Some(&COPIES.into())).map_ok(|it| it.location).try_collect().await?;
        // The attachments themselves may be in this bucket too, under a folder of that name.
        Ok(all.into_iter().filter(|path| path.parts().count() == 4).collect())
    }

    pub(super) async fn put_list(&self, snapshot: &Snapshot, copies: &[Path]) -> anyhow::Result<()> {
        self.objects
            .put(&snapshot.path("files"), copies.iter().map(|copy| format!("{copy}\n")).collect::<String>().into())
            .await?;
        Ok(())
    }

    pub(super) async fn list(&self, snapshot: &Snapshot) -> anyhow::Result<Vec<Path>> {
        let found = self.objects.get(&snapshot.path("files")).await;
        let bytes =
            found.with_context(|| format!("{snapshot}.files can't be read; a backup needs its whole folder"))?.bytes().await?;
        Ok(str::from_utf8(&bytes)?.lines().map(Path::from).collect())
    }

    /// The dump comes last, and makes the snapshot whole.
    pub(super) async fn put_dump(&self, snapshot: &Snapshot, sealed: &std::path::Path, copies: Vec<Path>) -> anyhow::Result<()> {
        self.put_list(snapshot, &copies).await?;
        let mut upload = BufWriter::new(self.objects.clone(), snapshot.path("age")).with_max_concurrency(UPLOADS_AT_ONCE);
        if let Err(error) = tokio::io::copy(&mut tokio::fs::File::open(sealed).await?, &mut upload).await {
            drop(upload.abort().await);
            return Err(error.into());
        }
        Ok(upload.shutdown().await?)
    }

    pub(super) async fn get_dump(&self, snapshot: &Snapshot, to: &std::path::Path) -> anyhow::Result<()> {
        let (found, mut file) = (self.objects.head(&snapshot.path("age")).await?, tokio::fs::File::create(to).await?);
        tokio::io::copy_buf(
            &mut object_store::buffered::BufReader::with_capacity(self.objects.clone(), &found, 8 << 20),
            &mut file,
        )
        .await?;
        Ok(file.flush().await?)
    }

    pub async fn try_writing(&self) -> anyhow::Result<()> {
        let path = Path::from("probe");
        self.objects.put(&path, "".into()).await?;
        Ok(self.objects.delete(&path).await?)
    }

    /// Only among those of `newest`'s installation.
    pub(super) async fn prune(&self, retention: &Retention, newest: &Snapshot) -> anyhow::Result<()> {
        let (mut whole, copies, mut needed) = (self.snapshots().await?, self.copies().await?, HashSet::new());
        whole.retain(|snapshot| snapshot.installation == newest.installation);
        let (now, kept) = (newest.made_at, retention.kept(&whole, newest));
        for snapshot in self.named(".files").await? {
            let may_be_under_way = !whole.contains(&snapshot) && now.since(snapshot.made_at) < DAY;
            if snapshot.installation != newest.installation || kept.contains(&snapshot) || may_be_under_way {
                needed.extend(self.list(&snapshot).await?);
                continue;
            }
            for ending in ["age", "files"].into_iter().skip((!whole.contains(&snapshot)).into()) {
                self.objects.delete(&snapshot.path(ending)).await?;
            }
        }
        for copy in copies.iter().filter(|copy| !needed.contains(*copy)) {
            self.objects.delete(copy).await?;
        }
        Ok(())
    }
}
