use std::fmt::Write;
use std::sync::Arc;

use clap::Args;

use super::first_run::ModelSettings;
use super::only;
use super::storage::Common;
use crate::actions::{self, Actor};
use crate::domain::plan::Responder;
use crate::domain::receipt::{Receipt, Ruling, Step};
use crate::domain::role::Role;
use crate::gateway::Gateway;

#[derive(Args)]
pub(super) struct Ask {
    /// What the customer writes
    text: String,
    /// Ask this agent alone
    #[arg(long, conflicts_with = "team")]
    agent: Option<String>,
    #[command(flatten)]
    target: Target,
}

/// The team that a command tries. An empty database gets the sample shop.
#[derive(Args)]
pub(super) struct Target {
    /// Needed where there are several
    #[arg(long, value_name = "SLUG")]
    workspace: Option<String>,
    /// Needed where there are several
    #[arg(long)]
    pub team: Option<String>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    model: ModelSettings,
}

impl Target {
    pub async fn open(&self) -> anyhow::Result<(Arc<Gateway>, Actor)> {
        let gateway = Gateway::open(self.common.parts(&self.model.trusted()).await?).await?;
        gateway.refresh().await?;
        // A running gateway may be serving the sample with another model.
        let is_alone = self.common.is_sqlite() && self.common.folder()?.lock_for_serving().is_ok();
        let is_installed = (is_alone || gateway.catalog.all().is_empty()) && self.model.install_sample(&gateway).await?;
        if !is_installed && self.model.names_one() && gateway.store.read(actions::sample::is_wanted).await? {
            tracing::warn!("the sample shop keeps the model that `sotto serve` gave it, not the one in this environment");
        }
        let slugs = gateway.catalog.all().iter().map(|workspace| workspace.slug.clone()).collect();
        let actor = Actor::operator(&gateway, &self.workspace.clone().map_or_else(|| only("workspace", slugs), Ok)?).await?;
        Ok((gateway, actor))
    }
}

impl Ask {
    pub async fn run(self) -> anyhow::Result<String> {
        let (gateway, actor) = self.target.open().await?;
        let setup =
            gateway.catalog.get(actor.acting_as(Role::Admin)?).map(|workspace| workspace.setup.clone()).unwrap_or_default();
        let responder = match (self.target.team, self.agent) {
            (Some(team), _) => Responder::Team(team),
            (_, Some(agent)) => Responder::Agent(agent),
            _ if setup.teams.is_empty() => Responder::Agent(only("agent", setup.agents.into_keys().collect())?),
            _ => Responder::Team(only("team", setup.teams.into_keys().collect())?),
        };
        let (reply, receipt) = actions::test::start(&gateway, &actor, responder, None, self.text).await?.finish(&gateway).await?;
        Ok(format!("{}\n\n{}", reply.text, describe(&receipt)?))
    }
}

fn describe(receipt: &Receipt) -> Result<String, std::fmt::Error> {
    let outcome = receipt.turn.outcome.map_or("running", <&str>::from).replace('_', " ");
    let mut text = format!("Receipt: {outcome} · {} · {}\n", receipt.turn.plan_name(), receipt.summary());
    for (number, step) in (1..).zip(&receipt.steps) {
        writeln!(text, "{number:>3}. {} ({} tokens, {} ms)", step.agent, step.tokens, step.duration_ms)?;
        for (label, words) in details(step) {
            writeln!(text, "     {label}: {}", words.replace('\n', "\n       "))?;
        }
    }
    receipt.turn.reason.iter().try_for_each(|reason| writeln!(text, "Reason: {reason}")).map(|()| text)
}

fn details(step: &Step) -> Vec<(&'static str, String)> {
    let rulings = step.rulings().iter().filter_map(|ruling| match ruling {
        Ruling::Granted { question, .. } => {
            Some((if step.is_quick_routing() { "quick routing consults" } else { "consults" }, question.specialist.clone()))
        }
        Ruling::Refused { why, .. } => Some(("refused", why.clone())),
        Ruling::Tool(_) => None,
    });
    let mut details: Vec<_> = rulings.collect();
    if let Some(consultation) = step.consultation() {
        details.push(("asked", consultation.question.text.clone()));
        details.extend(consultation.note.iter().map(|note| ("note", note.text().to_owned())));
    }
    details.extend(step.tool_use().into_iter().flat_map(|used| [(used.verb(), used.summary()), ("result", used.result.clone())]));
    details.extend(step.inspection().map(|it| (it.verdict(), it.objection.clone().unwrap_or_else(|| it.reply.clone()))));
    details.extend(step.passages.iter().map(|citation| ("passage", format!("{} ({})", citation.title, citation.source))));
    details.extend(step.error.iter().map(|error| ("failed", error.clone())));
    details
}
