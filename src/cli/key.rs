use anyhow::{Context, ensure};
use channels::Secret;
use clap::Subcommand;

use super::settings::given;
use super::storage::Common;
use crate::domain::clock::Timestamp;
use crate::domain::vault::{Keys, Vault};
use crate::store::{backup, installation};

#[derive(Subcommand)]
pub(super) enum KeyCommand {
    /// Print the key that opens backups on any machine
    Recovery(Common),
    /// Change the secret key, while no gateway runs
    Rotate {
        /// Needed where SOTTO_SECRET_KEY is set [default: a new one, in the data folder]
        #[arg(long, env = "SOTTO_NEW_SECRET_KEY", hide_env_values = true, value_name = "KEY")]
        new_key: Option<Secret>,
        /// Change the recovery key too. Earlier backups still need the old one.
        #[arg(long)]
        recovery: bool,
        #[command(flatten)]
        common: Common,
    },
}

impl KeyCommand {
    pub async fn run(self) -> anyhow::Result<String> {
        match self {
            Self::Recovery(common) => Ok(common.existing().await?.parts(&[]).await?.keys.recovery + "\n"),
            Self::Rotate { new_key, recovery, common } => rotate(&common, given(new_key.as_ref()), recovery).await,
        }
    }
}

async fn rotate(common: &Common, new_key: Option<&str>, with_recovery: bool) -> anyhow::Result<String> {
    let (_alone, in_file) = (common.alone().await?, given(common.secret_key.as_ref()).is_none());
    let new_key = new_key.map(str::to_owned).or_else(|| in_file.then(Vault::generate_key));
    let new_key = new_key.context("set SOTTO_NEW_SECRET_KEY; `openssl rand -base64 32` makes one")?;
    ensure!(new_key.trim() != common.secret_key().await?.expose().trim(), "the new key is the same as the old one");
    let (new, trying) = (Vault::new(&new_key)?, Vault::new(&new_key)?);
    let changed = if in_file {
        "The secret key is changed.\n"
    } else {
        "The secret key is changed. Set SOTTO_SECRET_KEY to the new one on every node.\n"
    };
    let report = |keys: &Keys| match with_recovery {
        true => format!("{changed}Keep this recovery key elsewhere, beside the old one:\n{}\n", keys.recovery),
        false => changed.to_owned(),
    };
    // An earlier run may have died before it could say so.
    if !in_file && let Ok(keys) = common.database()?.alone(move |c| installation::open_keys(c, &trying)).await {
        return Ok(report(&keys));
    }
    let mut parts = common.existing().await?.parts_under_lock(&[]).await?;
    if in_file {
        common.folder()?.write_next_key(&new_key)?;
    }
    let earlier = format!("Earlier backups open with the old one:\n{}\n", parts.keys.recovery);
    parts.keys.renew(with_recovery);
    let report = report(&parts.keys) + if with_recovery { &earlier } else { "" };
    parts.store.write(move |c| installation::save_keys(c, &parts.keys, &new)).await?;
    parts.store.read(crate::store::erase::scrub).await?;
    // No backup so far opens with the new key alone, so the next one is due at once.
    parts.store.write(|c| backup::change(c, |it| it.due_at = it.due_at.map(|_| Timestamp::from_millis(0)))).await?;
    common.secret_key().await.map(|_| report)
}
