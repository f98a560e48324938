//! The commands, and the wiring of the parts.

mod apply;
mod ask;
mod backup;
mod channel;
mod data;
mod doctor;
mod eval;
mod first_run;
mod https;
mod key;
mod manage;
mod migrate_to;
pub mod serve;
mod service;
pub mod settings;
mod sign_in;
pub mod storage;
mod telemetry;
mod ticket;

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;
use clap::{CommandFactory, Parser, Subcommand};

use self::settings::Serve;
use self::storage::Common;
use crate::actions::{self, Actor};
use crate::domain::role::Role;
use crate::knowledge::read;

/// A customer-support gateway in which a team of agents answers with one voice.
#[derive(Parser)]
#[command(name = "sotto", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Run the gateway (the default)
    Serve(Serve),
    /// Create or update a workspace from a file, all or nothing
    Apply {
        file: PathBuf,
        /// Approve the file's new and edited connections
        #[arg(long)]
        approve: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Print a workspace as a file, without its secrets
    Export {
        #[arg(long, value_name = "SLUG")]
        workspace: String,
        #[command(flatten)]
        common: Common,
    },
    /// Manage tokens for the admin API
    #[command(subcommand)]
    Token(TokenCommand),
    /// Let people in
    #[command(subcommand)]
    Person(manage::PersonCommand),
    /// Say what a workspace may use
    #[command(subcommand)]
    Workspace(manage::WorkspaceCommand),
    /// Look after channels
    #[command(subcommand)]
    Channel(ChannelCommand),
    /// List, open, change and comment on tickets
    Ticket(ticket::Tickets),
    /// Print the manifest of a Slack app, for Socket Mode
    SlackManifest {
        /// For the Events API at this address, which ends in /slack/WORKSPACE
        #[arg(long, value_name = "URL")]
        events_url: Option<url::Url>,
    },
    /// Run one test turn, and print the reply with its receipt
    Ask(ask::Ask),
    /// Replay a team's cases against its draft and production, and fail if any case does
    Eval(eval::Eval),
    /// Check the database, the disk, backups, the public address, providers and channels
    Doctor(doctor::Doctor),
    /// Make an encrypted backup, whether or not the gateway runs
    Backup(backup::Backup),
    /// Replace the database and the attachments with a backup's
    Restore(backup::Restore),
    /// Move a SQLite installation to PostgreSQL
    MigrateTo(migrate_to::MigrateTo),
    /// Look after the secret key and the recovery key
    #[command(subcommand)]
    Key(key::KeyCommand),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Run the gateway under systemd
    Service(service::Service),
    #[command(hide = true, name = read::COMMAND)]
    ReadDocument { name: String, address: Option<url::Url> },
}

#[derive(Subcommand)]
enum TokenCommand {
    /// Print a new token
    Create {
        #[arg(long, value_name = "SLUG")]
        workspace: String,
        #[arg(long)]
        role: Role,
        /// What the console and the audit log call it
        #[arg(long, default_value = "Command line")]
        name: String,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Subcommand)]
enum ChannelCommand {
    /// Test credentials and subscriptions, register webhooks, and say what is wrong
    Check(channel::Check),
}

impl Cli {
    /// It adds to the environment, so it must run before any other thread does.
    pub fn read() -> anyhow::Result<Self> {
        let first_look = Self::command().get_matches();
        let innermost = std::iter::successors(Some(&first_look), |matches| Some(matches.subcommand()?.1)).last();
        if let Some(Ok(data)) = innermost.map(|matches| matches.try_get_one::<PathBuf>("data"))
            && first_look.subcommand_name() != Some(read::COMMAND)
        {
            service::load_settings(data.cloned())?;
        }
        Ok(Self::parse())
    }

    #[tokio::main]
    pub async fn run(self) -> anyhow::Result<()> {
        let command = self.command.unwrap_or(Command::Serve(self.serve));
        let _telemetry = telemetry::start(matches!(command, Command::Serve(_)))?;
        let output = match command {
            Command::Doctor(doctor) => return doctor.run().await,
            Command::Eval(eval) => return eval.run().await,
            Command::SlackManifest { events_url } => crate::slack::setup::manifest(events_url.as_ref().map(url::Url::as_str)),
            Command::Backup(backup) => backup.run().await?,
            Command::Restore(restore) => restore.run().await?,
            Command::MigrateTo(migration) => migration.run().await?,
            Command::Key(command) => command.run().await?,
            Command::Service(service) => service.run()?,
            Command::Serve(settings) => return serve::run(settings).await,
            Command::Channel(ChannelCommand::Check(check)) => return check.run().await,
            Command::ReadDocument { name, address } => return read::serve(&name, address.as_ref()),
            Command::Apply { file, approve, common } => apply::run(&common, &file, approve).await?,
            Command::Ticket(tickets) => tickets.run().await?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "sotto", &mut script);
                String::from_utf8(script)?
            }
            Command::Ask(ask) => ask.run().await?,
            Command::Person(command) => command.run().await?,
            Command::Workspace(command) => command.run().await?,
            Command::Export { workspace, common } => {
                let gateway = common.open_existing().await?;
                let file = actions::export::export(&gateway, &Actor::operator(&gateway, &workspace).await?).await?;
                return Ok(std::io::stdout().write_all(file.as_bytes())?);
            }
            Command::Token(TokenCommand::Create { workspace, role, name, common }) => {
                let gateway = common.open_existing().await?;
                actions::token::create(&gateway, &Actor::operator(&gateway, &workspace).await?, role, &name).await? + "\n"
            }
        };
        print(&output)
    }
}

/// A model's or a platform's text must not steer the terminal.
fn print(text: &str) -> anyhow::Result<()> {
    let text = text.replace(|each: char| each.is_control() && !matches!(each, '\n' | '\t'), "\u{fffd}");
    let mut output = std::io::stdout();
    Ok(output.write_all(text.as_bytes()).and_then(|()| output.flush())?)
}

fn only(what: &str, mut names: Vec<String>) -> anyhow::Result<String> {
    names.sort();
    match names.as_slice() {
        [] => bail!("there is no {what}"),
        [only] => Ok(only.clone()),
        _ => bail!("say which with --{what}: {}", names.join(", ")),
    }
}
