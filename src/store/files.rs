//! Attachments and originals, which are kept outside the database.

use std::sync::Arc;

use bytes::Bytes;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{Error, ObjectStore, ObjectStoreExt, PutMode};

use super::Result;
use crate::domain::attachment::FileKey;
use crate::domain::id::WorkspaceId;

#[derive(Clone)]
pub struct Files(Arc<dyn ObjectStore>);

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

fn path(workspace: WorkspaceId, key: &FileKey) -> Path {
    Path::from_iter([workspace.to_string().as_str(), &key.0])
}
