//! The encryption, in the age format. A snapshot's file holds one line of JSON and then the dump.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use age::pq::{Identity, Recipient};
use age::{DecryptError, Decryptor, Encryptor};
use anyhow::{Context, anyhow};
use channels::Secret;
use serde::{Deserialize, Serialize};

use crate::domain::vault::{Keys, digest};

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub is_postgres: bool,
    pub schema: i64,
    /// The attachments were where the settings said.
    pub has_files: bool,
    pub keys: Keys,
}

/// Two keys open it: the recovery key, and the secret key of the time, so that a restore on the same machine needs no typing.
#[derive(Clone)]
pub(super) struct Lock {
    recipients: [Recipient; 2],
    /// Changes with either key.
    pub name: String,
}

#[derive(Clone)]
pub(super) struct Opener(Vec<Identity>);

impl Lock {
    pub fn new(recovery_key: &str, secret_key: &Secret) -> anyhow::Result<Self> {
        let recipients = [identity(recovery_key)?.to_public(), derived(secret_key)?.to_public()];
        Ok(Self {
            name: format!("{:.12}", hex::encode(digest(recipients.each_ref().map(ToString::to_string).concat()))),
            recipients,
        })
    }

    pub fn seal(&self, plain: &[u8]) -> anyhow::Result<Vec<u8>> {
        self.copy(plain, Vec::new())
    }

    pub fn seal_dump(&self, manifest: &Manifest, dump: &Path, to: &Path) -> anyhow::Result<()> {
        let line = serde_json::to_string(manifest)? + "\n";
        self.copy(line.as_bytes().chain(File::open(dump)?), BufWriter::new(File::create(to)?))?.flush()?;
        Ok(std::fs::remove_file(dump)?)
    }

    fn copy<W: Write>(&self, mut from: impl Read, to: W) -> anyhow::Result<W> {
        let mut sealing =
            Encryptor::with_recipients(self.recipients.iter().map(|it| -> &dyn age::Recipient { it }))?.wrap_output(to)?;
        io::copy(&mut from, &mut sealing)?;
        Ok(sealing.finish()?)
    }
}

impl Opener {
    pub fn new(recovery_key: Option<&str>, secret_key: &Secret) -> anyhow::Result<Self> {
        Ok(Self(recovery_key.map(identity).into_iter().chain([derived(secret_key)]).collect::<Result<_, _>>()?))
    }

    pub fn open<R: Read>(&self, sealed: R) -> anyhow::Result<impl Read + use<R>> {
        Decryptor::new(sealed)?.decrypt(self.0.iter().map(|it| -> &dyn age::Identity { it })).map_err(|error| match error {
            DecryptError::NoMatchingKeys => {
                anyhow!("no key here opens this backup; set SOTTO_RECOVERY_KEY to its installation's recovery key")
            }
            other => other.into(),
        })
    }

    /// It fails for a file that was cut short or changed.
    pub fn open_dump(&self, sealed: &Path, to: &Path) -> anyhow::Result<Manifest> {
        let (mut plain, mut line, mut dump) =
            (BufReader::new(self.open(BufReader::new(File::open(sealed)?))?), String::new(), File::create(to)?);
        plain
            .read_line(&mut line)
            .and_then(|_| io::copy(&mut plain, &mut dump))
            .context("the backup is damaged, or the disk is full")?;
        dump.sync_all()?;
        Ok(serde_json::from_str(&line)?)
    }
}

fn identity(key: &str) -> anyhow::Result<Identity> {
    key.trim().parse().ok().context("a recovery key starts with AGE-SECRET-KEY-PQ-1; copy it again")
}

fn derived(secret_key: &Secret) -> anyhow::Result<Identity> {
    let bytes = digest(format!("backup {}", secret_key.expose().trim()));
    identity(&bech32::encode_upper::<bech32::Bech32>(bech32::Hrp::parse("AGE-SECRET-KEY-PQ-")?, &bytes)?)
}
