//! One node makes a backup each day, and owners hear when that fails.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Backups, Cause};
use crate::domain::clock::DAY;
use crate::domain::job::Letter;
use crate::domain::role::Role;
use crate::domain::text::{clip, storable};
use crate::gateway::{Gateway, Tx, mail};
use crate::store::backup::Standing;
use crate::store::{self, Result};

const LOOK_EVERY: Duration = Duration::from_mins(1);
/// Also the wait before a new installation's first, which would hold nothing.
const TRY_AGAIN_AFTER: Duration = Duration::from_hours(1);
const SUBJECT: &str = "Sotto's daily backup failed";
const TEXT: &str = "It is tried again each hour. On the gateway's machine, `sotto doctor` says why it failed.\n";

pub async fn run(gateway: Arc<Gateway>, backups: Backups) {
    if backups.retention.keep_daily == 0 {
        return;
    }
    loop {
        let next = gateway.clock.instant() + LOOK_EVERY;
        if let Err(error) = make_if_due(&gateway, &backups).await {
            tracing::warn!(%error, "the daily backup could not be looked after");
        }
        gateway.clock.sleep_until(next).await;
    }
}

async fn make_if_due(gateway: &Arc<Gateway>, backups: &Backups) -> Result<()> {
    let now = gateway.clock.now();
    let claim = move |it: &mut Standing| match it.due_at {
        Some(due) if due > now => false,
        _ => it.due_at.replace(now + TRY_AGAIN_AFTER).is_some(),
    };
    if !gateway.store.write(move |c| store::backup::change(c, claim)).await? {
        return Ok(());
    }
    let made = backups.make_and_prune(Cause::Daily, now);
    let trouble = made.await.err().map(|error| storable(clip(&format!("{error:#}"), 1_000).into_owned()));
    if let Some(error) = &trouble {
        tracing::error!(error, "the daily backup failed");
    }
    let record = move |tx: &mut Tx<'_>| {
        let has_failed = trouble.is_some();
        store::backup::change(tx.c, |it| {
            if !has_failed {
                (it.made_at, it.due_at) = (Some(now), Some(now + DAY));
            }
            it.trouble = trouble;
        })?;
        if has_failed && store::throttle::attempt(tx.c, "backup failed", 1, DAY, now)?.is_none() {
            tell_owners(tx)
        } else {
            Ok(())
        }
    };
    gateway.change(record).await
}

/// The cause stays out of the mail: it tells of the operator's machines.
fn tell_owners(tx: &mut Tx<'_>) -> Result<()> {
    let mut owners = BTreeMap::new();
    for workspace in store::workspace::all(tx.c)? {
        let members = store::person::members(tx.c, workspace.id)?.into_iter();
        owners.extend(members.filter(|(_, role)| *role == Role::Owner).map(|(person, _)| (person.email, workspace.id)));
    }
    let letter = |to| Letter { to, subject: SUBJECT.to_owned(), text: TEXT.to_owned() };
    owners.into_iter().try_for_each(|(to, workspace)| mail::enqueue(tx, workspace, &letter(to)))
}
