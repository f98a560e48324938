use anyhow::ensure;
use channels::Secret;
use clap::Args;
use object_store::ObjectStoreExt;

use super::print;
use super::settings::given;
use super::storage::Common;
use crate::store::{Database, erase, transfer};

#[derive(Args)]
pub(super) struct MigrateTo {
    /// postgres://USER:PASSWORD@HOST/DATABASE, which is empty
    url: Secret,
    #[command(flatten)]
    common: Common,
}

impl MigrateTo {
    pub async fn run(self) -> anyhow::Result<String> {
        let Self { url, common } = self;
        ensure!(common.is_sqlite(), "this moves a SQLite installation; run it without SOTTO_DATABASE_URL");
        let (target, _alone) = (Database::postgres(url.expose())?, common.alone().await?);
        let parts = common.existing().await?.parts_under_lock(&[]).await?;
        if given(common.attachments_url.as_ref()).is_some() {
            let local = common.local_files()?;
            let all = local.all().await?;
            for (done, file) in (1..).zip(&all) {
                parts.files.0.put(file, local.0.get(file).await?.bytes().await?.into()).await?;
                if done % 100 == 0 || done == all.len() {
                    print(&format!("attachments: {done} of {}\n", all.len()))?;
                }
            }
        }
        parts.store.read(erase::scrub).await?;
        let source = parts.store.database.clone();
        tokio::task::spawn_blocking(move || {
            transfer::copy(&source, &target, |table, rows| drop(print(&format!("{table}: {rows} rows\n"))))
        })
        .await??;
        common.folder()?.mark_moved()?;
        Ok("Moved. Start Sotto with SOTTO_DATABASE_URL set to that address, and give other nodes this one's secret key.\n"
            .to_owned())
    }
}
