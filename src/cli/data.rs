//! The data folder. What Sotto makes there is readable by its own user alone.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::domain::vault::Vault;

pub(super) struct DataFolder(PathBuf);

impl DataFolder {
    pub fn open(path: Option<PathBuf>) -> anyhow::Result<Self> {
        let path =
            path.or_else(|| Some(dirs::data_dir()?.join("sotto"))).context("this user has no data directory; set SOTTO_DATA")?;
        private_folder(path).map(Self)
    }

    pub fn folder(&self, name: &str) -> anyhow::Result<PathBuf> {
        private_folder(self.0.join(name))
    }

    /// SQLite gives its other files this one's permissions.
    pub fn database(&self) -> anyhow::Result<PathBuf> {
        let path = self.0.join("sotto.db");
        // Closing any handle to an open database would drop this process's locks on it.
        if !path.exists() {
            self.file("sotto.db")?;
        }
        Ok(path)
    }

    pub fn key(&self) -> anyhow::Result<String> {
        let (mut file, mut key) = (self.file("secret.key")?, String::new());
        file.lock()?;
        if file.read_to_string(&mut key)? == 0 {
            key = Vault::generate_key();
            file.write_all(key.as_bytes())?;
            file.sync_all()?;
        }
        Ok(key)
    }

    /// Held for as long as the file is open.
    pub fn lock_for_serving(&self) -> anyhow::Result<File> {
        let file = self.file("serve.lock")?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                bail!("another gateway serves {}; stop it, or use PostgreSQL for several", self.0.display())
            }
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    fn file(&self, name: &str) -> anyhow::Result<File> {
        let (path, mut options) = (self.0.join(name), OpenOptions::new());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.read(true).write(true).create(true).open(&path).with_context(|| format!("{} can't be opened", path.display()))
    }
}

fn private_folder(path: PathBuf) -> anyhow::Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path).with_context(|| format!("the data folder {} can't be made", path.display()))?;
    Ok(path)
}
