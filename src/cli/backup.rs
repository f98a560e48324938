use std::fmt::Write;

use anyhow::{Context, bail};
use channels::Secret;
use clap::{Args, Subcommand};

use super::print;
use super::settings::given;
use super::storage::Common;
use crate::actions;
use crate::backup::{Cause, Snapshot};
use crate::domain::clock::Clock;
use crate::gateway::Gateway;
use crate::store::removals::{self, Access};
use crate::store::{self, migrate};

const COMES_BACK: &str = "Tokens, people and contacts that were removed since then come back.";
const STAYS_REMOVED: &str =
    "Tokens, people and contacts that were removed since then stay removed, unless you add --with-removed.";

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(super) struct Backup {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// List the backups, oldest first
    List(Common),
}

#[derive(Args)]
pub(super) struct Restore {
    /// As `sotto backup list` prints it [default: the newest]
    name: Option<Snapshot>,
    /// Needed where the database can't be read, and for a backup from before a change of this key
    #[arg(long, env = "SOTTO_RECOVERY_KEY", hide_env_values = true, value_name = "KEY")]
    recovery_key: Option<Secret>,
    /// Don't ask
    #[arg(long)]
    yes: bool,
    /// Go on although the present database is too damaged to be backed up
    #[arg(long)]
    without_snapshot: bool,
    /// Bring back the tokens, people, passwords and contacts that were removed since the backup
    #[arg(long)]
    with_removed: bool,
    #[command(flatten)]
    common: Common,
}

impl Backup {
    pub async fn run(self) -> anyhow::Result<String> {
        let (mut report, now) = (String::new(), Clock::default().now());
        if let Some(Command::List(common)) = self.command {
            for place in common.backups().await?.places {
                writeln!(report, "In {}:", place.name)?;
                place.snapshots().await?.iter().try_for_each(|snapshot| writeln!(report, "  {snapshot}"))?;
            }
            return Ok(report);
        }
        let backups = self.common.backups().await?;
        let snapshot = backups.make_and_prune(Cause::ByHand, now).await?;
        backups.places.iter().try_for_each(|place| writeln!(report, "Made {snapshot} in {}.", place.name))?;
        Ok(report)
    }
}

impl Restore {
    pub async fn run(self) -> anyhow::Result<String> {
        let Self { name, recovery_key, yes, without_snapshot, with_removed, common } = self;
        let (_alone, backups, clock) = (common.alone().await?, common.backups().await?, Clock::default());
        let own_key = backups.keys().await.ok().map(|keys| keys.recovery);
        let opened = backups.open(backups.find(name).await?, given(recovery_key.as_ref()).or(own_key.as_deref())).await?;
        let removed = backups.database.alone(removals::present).await.ok().filter(|_| !with_removed);
        let of_removed = if removed.is_some() { STAYS_REMOVED } else { COMES_BACK };
        let present = backups.database.alone(|c| (migrate::version(c)? > 0).then(|| store::workspace::all(c)).transpose()).await;
        let replaced = match &present {
            Ok(None) => "The database has no installation, so nothing is replaced.".to_owned(),
            Ok(Some(all)) => format!(
                "It replaces the whole database, with these workspaces: {}.",
                Vec::from_iter(all.iter().map(|it| it.slug.as_str())).join(", ")
            ),
            Err(error) => format!("It replaces the whole database, which can't be read: {error}."),
        };
        print(&format!(
            "This restores {} from {}, with {} attachments.\n{replaced}\n{of_removed}\n",
            opened.snapshot,
            opened.place.name,
            opened.copies.len()
        ))?;
        if !yes {
            print("Type yes to go on: ")?;
            if std::io::stdin().lines().next().transpose()?.is_none_or(|line| !line.trim().eq_ignore_ascii_case("yes")) {
                bail!("nothing was changed");
            }
        }
        let keeps_present = !without_snapshot && !matches!(present, Ok(None));
        if keeps_present {
            let mend =
                "nothing was changed, since the present could not be backed up first; --without-snapshot goes on regardless";
            print(&format!("The present is kept as {}.\n", opened.snapshot_the_present(clock.now()).await.context(mend)?))?;
        } else if without_snapshot && common.is_sqlite() {
            common.folder()?.set_database_aside(&format!("sotto.db.replaced-{}", clock.now().millis()))?;
            common.database()?;
        }
        let lost = opened.restore(clock.now(), keeps_present).await?;
        drop(opened);
        let gateway = Gateway::open(common.parts_under_lock(&[]).await?).await?;
        gateway.refresh().await?;
        gateway.settle_restore().await?;
        let access = match removed {
            Some(present) => actions::backup::remove_again(&gateway, present).await?,
            None => Access::default(),
        };
        let unsure = access.as_backed_up.iter().map(|slug| {
            format!("`{slug}` was restored to an earlier state before, so it has this backup's tokens and people. Check them.\n")
        });
        let ownerless = access.ownerless.iter().map(|slug| {
            format!("`{slug}` has no owner left; run `sotto person invite EMAIL --workspace {slug} --role owner`.\n")
        });
        let to_do = String::from_iter(unsure.chain(ownerless));
        let lost = if lost > 0 { format!(" {lost} attachments were missing or damaged.") } else { String::new() };
        Ok(format!("Restored.{lost} What was unanswered or unsent waits for people in the inbox.\n{to_do}"))
    }
}
