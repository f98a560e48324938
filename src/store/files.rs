//! Attachments and originals, which are kept outside the database.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{Error, ObjectStore, ObjectStoreExt, PutMode, RetryConfig};

use super::Result;
use crate::domain::attachment::FileKey;
use crate::domain::id::WorkspaceId;

const RETRY_FOR: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Files(pub Arc<dyn ObjectStore>);

/// `s3://BUCKET/PREFIX`, with the server and the credentials that the `AWS_` variables name.
pub fn bucket(url: &str) -> anyhow::Result<Arc<dyn ObjectStore>> {
    let place = url.strip_prefix("s3://").context("a bucket's address must look like s3://BUCKET/PREFIX")?;
    let ((name, prefix), builder) = (place.split_once('/').unwrap_or((place, "")), AmazonS3Builder::from_env());
    let is_plain = builder.get_config_value(&AmazonS3ConfigKey::Endpoint).is_some_and(|address| address.starts_with("http://"));
    let retry = RetryConfig { retry_timeout: RETRY_FOR, ..RetryConfig::default() };
    Ok(Arc::new(PrefixStore::new(builder.with_bucket_name(name).with_allow_http(is_plain).with_retry(retry).build()?, prefix)))
}

impl Files {
    pub fn in_folder(folder: &std::path::Path) -> Result<Self> {
        Ok(Self(Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true))))
    }

    /// Returns once it is on disk. A file that is there already stays as it is.
    pub async fn put(&self, workspace: WorkspaceId, key: &FileKey, bytes: Bytes) -> Result<()> {
        match self.0.put_opts(&path(workspace, key), bytes.into(), PutMode::Create.into()).await {
            Ok(_) | Err(Error::AlreadyExists { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn get(&self, workspace: WorkspaceId, key: &FileKey) -> Result<Option<Bytes>> {
        match self.0.get(&path(workspace, key)).await {
            Err(Error::NotFound { .. }) => Ok(None),
            found => Ok(Some(found?.bytes().await?)),
        }
    }

    /// Of every workspace. A bucket may hold other things too.
    pub async fn all(&self) -> Result<Vec<Path>> {
        let mut all: Vec<Path> = self.0.list(None).map_ok(|file| file.location).try_collect().await?;
        all.retain(|path| path.as_ref().split_once('/').is_some_and(|(workspace, _)| workspace.parse::<WorkspaceId>().is_ok()));
        Ok(all)
    }

    /// With its picture.
    pub async fn erase(&self, workspace: WorkspaceId, key: &FileKey) -> Result<()> {
        for key in [key, &key.picture()] {
            match self.0.delete(&path(workspace, key)).await {
                Ok(()) | Err(Error::NotFound { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

pub fn path(workspace: WorkspaceId, key: &FileKey) -> Path {
    Path::from_iter([workspace.to_string().as_str(), &key.0])
}
