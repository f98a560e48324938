use std::sync::Arc;

use strum::VariantArray;

use super::patch::Patch;
use super::setup::edit;
use super::{Actor, Error, Result};
use crate::domain::budget::Budget;
use crate::domain::calendar::Month;
use crate::domain::role::Role;
use crate::domain::usage::{Grouping, Report};
use crate::gateway::{Gateway, usage};
use crate::store;

/// Without a month, this one.
pub async fn report(gateway: &Arc<Gateway>, actor: &Actor, month: Option<Month>) -> Result<Report> {
    let (workspace, month) = (actor.workspace(gateway, Role::Admin)?, month.unwrap_or(Month::of(gateway.clock.now())));
    let id = workspace.id;
    usage::catch_up(gateway, Some(id)).await?;
    let rows = gateway.store.read(move |c| store::usage::of_month(c, id, month)).await?;
    Ok(Report::new(month, rows, &workspace.setup.budget))
}

pub async fn set_budget(gateway: &Arc<Gateway>, actor: &Actor, budget: Patch<Budget>) -> Result<()> {
    edit(gateway, actor, Role::Owner, move |_, setup| {
        setup.budget = budget.over(&setup.budget)?;
        Ok(())
    })
    .await
}

/// One row for each day, team, specialist and channel.
pub async fn csv(gateway: &Arc<Gateway>, actor: &Actor, month: Option<Month>) -> Result<(Month, Vec<u8>)> {
    let (report, workspace) = (report(gateway, actor, month).await?, actor.workspace(gateway, Role::Admin)?);
    let write = || {
        let mut file = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let heading = "by name turns consultations hand_offs fallbacks limits_met average_duration_ms tokens whatsapp_messages cost currency \
                resolved resolved_alone average_first_reply_ms ratings good_ratings";
        file.write_record(heading.split(' '))?;
        for grouping in Grouping::VARIANTS {
            for (name, it) in report.by(*grouping) {
                // A spreadsheet would take a key that begins with a minus for a formula.
                let name = if name.starts_with('-') { format!("'{name}") } else { name };
                let name = if name.is_empty() { "(tests)" } else { &name };
                let counts =
                    [it.turns, it.consultations, it.hand_offs, it.fallbacks, it.limits_met, it.average_duration_ms, it.tokens];
                let ends = [it.resolved, it.resolved_alone, it.average_first_reply_ms, it.ratings, it.good_ratings];
                file.serialize((grouping, name, counts, it.whatsapp_messages, it.cost, &workspace.setup.budget.currency, ends))?;
            }
        }
        anyhow::Ok(file.into_inner()?)
    };
    Ok((report.month, write().map_err(|error| Error::Invalid(error.to_string()))?))
}
