//! What only the operator can do for people and workspaces.

use clap::builder::BoolishValueParser;
use clap::{Args, Subcommand};

use super::settings::PublicAddress;
use super::storage::Common;
use crate::actions::{self, Actor};
use crate::domain::role::Role;
use crate::domain::setup::Gates;

#[derive(Subcommand)]
pub(super) enum PersonCommand {
    /// Print a link with which someone joins a workspace
    Invite {
        email: String,
        #[arg(long, value_name = "SLUG")]
        workspace: String,
        #[arg(long)]
        role: Role,
        /// The team that they join, if not the default one
        #[arg(long)]
        team: Option<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Print a link with which someone chooses a new password
    Reset {
        email: String,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(Args)]
pub(super) struct Place {
    /// Where the gateway listens, for a link where it has no public address
    #[arg(long, env = "SOTTO_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,
    #[command(flatten)]
    address: PublicAddress,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
pub(super) enum WorkspaceCommand {
    /// Switch a workspace's gates, and print them
    Set {
        slug: String,
        /// Without it the Teams page is hidden
        #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        early_access: Option<bool>,
        /// Whether Teams is in its plan
        #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        teams: Option<bool>,
        /// Where its staff can upgrade; empty for none
        #[arg(long, value_name = "URL")]
        upgrade_url: Option<String>,
        #[command(flatten)]
        common: Common,
    },
}

impl PersonCommand {
    pub async fn run(self) -> anyhow::Result<String> {
        let (Self::Invite { email, place, .. } | Self::Reset { email, place }) = &self;
        let (base, gateway) = (place.address.url()?, place.common.open_existing().await?);
        let path = match &self {
            Self::Invite { workspace, role, team, .. } => {
                actions::people::invite(&gateway, &Actor::operator(&gateway, workspace).await?, email, *role, team.as_deref())
                    .await?
            }
            Self::Reset { .. } => actions::link::for_reset(&gateway, email).await?,
        };
        Ok(format!("{}{path}\n", base.map_or_else(|| format!("http://{}/", place.listen), String::from)))
    }
}

impl WorkspaceCommand {
    pub async fn run(self) -> anyhow::Result<String> {
        let Self::Set { slug, early_access, teams, upgrade_url, common } = self;
        let change = move |gates: &mut Gates| {
            gates.early_access = early_access.unwrap_or(gates.early_access);
            gates.teams_in_plan = teams.unwrap_or(gates.teams_in_plan);
            gates.upgrade_url = upgrade_url.or(gates.upgrade_url.take()).filter(|url| !url.is_empty());
        };
        let gateway = common.open_existing().await?;
        let gates = actions::workspace::set_gates(&gateway, &Actor::operator(&gateway, &slug).await?, change).await?;
        let [early_access, teams] = [gates.early_access, gates.teams_in_plan].map(|is_on| if is_on { "on" } else { "off" });
        Ok(format!(
            "early access: {early_access}\nteams: {teams}\nupgrade URL: {}\n",
            gates.upgrade_url.as_deref().unwrap_or("none")
        ))
    }
}
