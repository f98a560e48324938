//! Runs the gateway under systemd, as the user who installs it and with the settings of their environment.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};

use super::data::DataFolder;

const UNIT: &str = "sotto.service";
const ENVIRONMENT: &str = "service.env";
const KEPT_VARIABLES: [&str; 4] = ["SOTTO_", "AWS_", "OTEL_", "SSL_CERT_"];
/// These belong to one command, and must not lie beside the backups that they open.
const PASSING_VARIABLES: [&str; 3] = ["SOTTO_DATA", "SOTTO_RECOVERY_KEY", "SOTTO_NEW_SECRET_KEY"];

#[derive(Args)]
pub(super) struct Service {
    #[command(subcommand)]
    command: Deed,
    /// A unit of your own user, not of the system [default: unless you are root]
    #[arg(long, global = true)]
    user: bool,
    /// The gateway's data folder
    #[arg(long, env = "SOTTO_DATA", global = true, value_name = "FOLDER")]
    data: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Deed {
    /// Write the unit with this environment's settings, and start it now and at every boot
    Install,
    /// Say whether it runs
    Status,
    /// Print its log
    Logs {
        /// Go on printing
        #[arg(long, short)]
        follow: bool,
    },
    /// Stop it, and remove the unit. The data stays.
    Uninstall,
}

impl Service {
    pub fn run(mut self) -> anyhow::Result<String> {
        self.user |= !is_root();
        let folder = if self.user {
            dirs::config_dir().context("this user has no home")?.join("systemd/user")
        } else {
            "/etc/systemd/system".into()
        };
        let unit = folder.join(UNIT);
        match self.command {
            Deed::Status => self.call("systemctl", &["status", "--no-pager", UNIT]).map(|()| String::new()),
            Deed::Logs { follow } => {
                let manner = if follow { "--follow" } else { "--no-pager" };
                self.call("journalctl", &["--unit", UNIT, "--lines=200", manner]).map(|()| String::new())
            }
            Deed::Install => {
                let data = DataFolder::open(self.data.clone())?;
                data.write(ENVIRONMENT, &environment()?)?;
                fs::create_dir_all(&folder)?;
                fs::write(&unit, self.unit(&fs::canonicalize(&data.0)?)?)?;
                [&["daemon-reload"][..], &["enable", UNIT], &["restart", UNIT]]
                    .iter()
                    .try_for_each(|words| self.call("systemctl", words))?;
                let linger =
                    if self.user { "To keep it running while you are logged out, run `loginctl enable-linger`.\n" } else { "" };
                Ok(format!(
                    "Installed {}, with the settings in {}.\n{linger}",
                    unit.display(),
                    data.0.join(ENVIRONMENT).display()
                ))
            }
            Deed::Uninstall => {
                ensure!(unit.exists(), "{} is not there", unit.display());
                self.call("systemctl", &["disable", "--now", UNIT])?;
                fs::remove_file(&unit)?;
                self.call("systemctl", &["daemon-reload"]).map(|()| "Uninstalled. The data folder stays.\n".to_owned())
            }
        }
    }

    fn unit(&self, data: &Path) -> anyhow::Result<String> {
        let plain = |path: &Path| {
            let text = path.to_str().filter(|text| !text.contains(|each: char| each.is_control() || "\"\\$*?[".contains(each)));
            text.map(|text| text.replace('%', "%%")).with_context(|| format!("a unit can't name the path {}", path.display()))
        };
        let (program, data) = (plain(&std::env::current_exe()?)?, plain(data)?);
        let (confinement, target) = match self.user {
            true => (String::new(), "default"),
            false => (
                format!(
                    "CapabilityBoundingSet=CAP_NET_BIND_SERVICE\nProtectSystem=strict\nProtectHome=read-only\nReadWritePaths=\"{data}\"\n"
                ),
                "multi-user",
            ),
        };
        // A drain takes as long as the longest turn, and only the gateway itself must get the first signal.
        Ok(format!(
            "[Unit]\nDescription=Sotto\nWants=network-online.target\nAfter=network-online.target\n\n\
             [Service]\nExecStart=\"{program}\" serve --data \"{data}\"\nEnvironmentFile={data}/{ENVIRONMENT}\n\
             Restart=always\nRestartSec=2\nKillMode=mixed\nTimeoutStopSec=120\nNoNewPrivileges=yes\n{confinement}\n\
             [Install]\nWantedBy={target}.target\n"
        ))
    }

    fn call(&self, program: &str, arguments: &[&str]) -> anyhow::Result<()> {
        let status = Command::new(program).args(self.user.then_some("--user")).args(arguments).status();
        ensure!(
            status.with_context(|| format!("`{program}` can't be run; this needs systemd"))?.success(),
            "`{program} {}` failed",
            arguments.join(" ")
        );
        Ok(())
    }
}

/// What the environment leaves unset comes from the service's settings, so that every command means the same installation.
pub(super) fn load_settings(data: Option<PathBuf>) -> anyhow::Result<()> {
    let Some(file) = DataFolder::path(data).map(|folder| folder.join(ENVIRONMENT)).filter(|file| file.exists()) else {
        return Ok(());
    };
    // The library's error would quote a line, which may hold a secret.
    dotenvy::from_path(&file).ok().with_context(|| format!("{} can't be read; each line must be NAME=\"value\"", file.display()))
}

fn environment() -> anyhow::Result<String> {
    let mut text = String::new();
    for (name, value) in std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())) {
        if KEPT_VARIABLES.iter().any(|start| name.starts_with(start)) && !PASSING_VARIABLES.contains(&name.as_str()) {
            writeln!(text, "{name}=\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$"))?;
        }
    }
    Ok(text)
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}
