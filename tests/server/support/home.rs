//! One installation: a data folder, a database, and the `sotto` program pointed at them.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use sotto::store::Database;
use tempfile::TempDir;

/// With a server's address in this variable, each test makes a database there and leaves SQLite alone.
pub const POSTGRES: &str = "SOTTO_TEST_POSTGRES";

pub struct Home {
    folder: TempDir,
    /// Empty for SQLite.
    pub database_url: String,
    /// For every command.
    pub variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Output {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

/// `sotto serve` in a process of its own.
pub struct Process {
    pub child: Child,
    pub url: String,
    pub sample_page: Option<String>,
    pub owner_link: Option<String>,
}

impl Home {
    pub async fn new() -> Self {
        Self::on(std::env::var(POSTGRES).ok().as_deref()).await
    }

    /// With a new database on this PostgreSQL server, or else on SQLite.
    pub async fn on(server: Option<&str>) -> Self {
        let mut database_url = String::new();
        if let Some(server) = server {
            let (client, link) = tokio_postgres::connect(&format!("{server}/postgres"), tokio_postgres::NoTls).await.unwrap();
            tokio::spawn(link);
            let name = format!("test_{}", fastrand::u64(..));
            client.batch_execute(&format!("CREATE DATABASE {name}")).await.unwrap();
            database_url = format!("{server}/{name}");
        }
        Self { folder: TempDir::new().unwrap(), database_url, variables: Vec::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn database(&self) -> Database {
        if self.database_url.is_empty() {
            std::fs::create_dir_all(self.path("data")).unwrap();
            Database::Sqlite(self.path("data/sotto.db"))
        } else {
            Database::postgres(&self.database_url).unwrap()
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(std::env::var("SOTTO_BIN").as_deref().unwrap_or(env!("CARGO_BIN_EXE_sotto")));
        for (name, _) in std::env::vars().filter(|(name, _)| {
            ["SOTTO_", "OPENAI_", "OLLAMA_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "AWS_", "OTEL_"]
                .iter()
                .any(|ours| name.starts_with(ours))
        }) {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(self.folder.path());
        command.env("SOTTO_DATA", self.path("data")).env("SOTTO_DATABASE_URL", &self.database_url);
        command.env("SOTTO_LISTEN", "127.0.0.1:0").envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }

    pub fn apply(&self, file: impl AsRef<[u8]>, flags: &[&str]) -> Output {
        self.write("workspace.toml", file);
        self.run(&[&["apply", "workspace.toml"], flags].concat())
    }

    pub fn export(&self) -> String {
        self.run(&["export", "--workspace", "acme"]).ok()
    }

    pub fn token(&self, workspace: &str, role: &str) -> String {
        self.run(&["token", "create", "--workspace", workspace, "--role", role]).ok().trim().to_owned()
    }

    /// Without `has_sample`, no page is waited for.
    pub fn serve(&self, variables: &[(&str, &str)], has_sample: bool) -> Process {
        Process::start(self.command(&[]).env("SOTTO_LOG", "warn").envs(variables.iter().copied()), has_sample)
    }

    /// Kills it at ever later moments, with `check` after each, until a run ends by itself.
    pub async fn run_with_kills(&self, arguments: &[&str], mut check: impl AsyncFnMut()) {
        for millis in std::iter::successors(Some(10), |millis| Some(millis * 5 / 4)) {
            let mut child = self.command(arguments).stdout(Stdio::null()).spawn().unwrap();
            tokio::time::sleep(std::time::Duration::from_millis(millis)).await;
            child.kill().unwrap();
            let has_ended = child.wait().unwrap().code().is_some();
            check().await;
            if has_ended {
                return;
            }
        }
    }
}

impl Process {
    pub fn start(command: &mut Command, has_sample: bool) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut addresses = lines.filter_map(|line| line.split(' ').find(|word| word.starts_with("http")).map(str::to_owned));
        let url = addresses.next().expect("the gateway did not start");
        let [sample_page, owner_link] = [(); 2].map(|()| has_sample.then(|| addresses.next().unwrap()));
        Self { child, url, sample_page, owner_link }
    }

    pub fn signal(&self, name: &str) {
        Output::of(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())])).ok();
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { success: output.status.success(), stdout, stderr }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.success, "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn error(self) -> String {
        assert!(!self.success, "{self:?}");
        self.stderr
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub fn is_root() -> bool {
    Output::of(Command::new("id").arg("-u")).ok().trim() == "0"
}
