//! The data folder. What Sotto makes there is readable by its own user alone.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::domain::vault::Vault;

const NEXT_KEY: &str = "secret.key.next";
const MOVED: &str = "sotto.db.moved";

pub(super) struct DataFolder(pub PathBuf);

impl DataFolder {
    pub fn open(path: Option<PathBuf>) -> anyhow::Result<Self> {
        private_folder(Self::path(path).context("this user has no data directory; set SOTTO_DATA")?).map(Self)
    }

    pub fn path(given: Option<PathBuf>) -> Option<PathBuf> {
        given.or_else(|| Some(dirs::data_dir()?.join("sotto")))
    }

    pub fn folder(&self, name: &str) -> anyhow::Result<PathBuf> {
        private_folder(self.0.join(name))
    }

    /// SQLite gives its other files this one's permissions.
    pub fn database(&self) -> anyhow::Result<PathBuf> {
        let path = self.0.join("sotto.db");
        // Closing any handle to an open database would drop this process's locks on it.
        if !path.exists() {
            if self.0.join(MOVED).exists() {
                bail!("this installation has moved to PostgreSQL; set SOTTO_DATABASE_URL");
            }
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

    /// A new key is on disk before the database needs it.
    pub fn write_next_key(&self, key: &str) -> anyhow::Result<()> {
        self.write(NEXT_KEY, key)
    }

    pub fn next_key(&self) -> Option<String> {
        fs::read_to_string(self.0.join(NEXT_KEY)).ok()
    }

    pub fn adopt_next_key(&self) -> anyhow::Result<()> {
        self.rename(NEXT_KEY, "secret.key")
    }

    /// A gateway that started on the old file would answer its customers again.
    pub fn mark_moved(&self) -> anyhow::Result<()> {
        self.set_database_aside(MOVED)
    }

    pub fn set_database_aside(&self, name: &str) -> anyhow::Result<()> {
        // The log may be there, or vanish with the last connection.
        drop(self.rename("sotto.db-wal", &format!("{name}-wal")));
        self.rename("sotto.db", name)
    }

    /// All or nothing.
    pub fn write(&self, name: &str, text: &str) -> anyhow::Result<()> {
        let draft = format!("{name}.draft");
        let mut file = self.file(&draft)?;
        file.set_len(0)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        self.rename(&draft, name)
    }

    fn rename(&self, from: &str, to: &str) -> anyhow::Result<()> {
        fs::rename(self.0.join(from), self.0.join(to))?;
        Ok(File::open(&self.0)?.sync_all()?)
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
