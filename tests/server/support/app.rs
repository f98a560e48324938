//! The real server, in this process, on a clock that tests move.

use std::time::Duration;

use clap::{Args, Command, FromArgMatches};
use sotto::cli::serve::Server;
use sotto::cli::settings::Serve;
use sotto::domain::clock::Clock;

use super::fake::Fake;
use super::home::{Home, Process};
use super::smtp::Smtp;
use super::staff::Staff;
use super::visitor::Visitor;
use super::{eventually, meta, model, telegram};

pub const FALLBACK: &str = "Sorry, I can't answer that right now. A colleague will pick this up.";
pub const HAND_OFF: &str = "I'm passing this on to a colleague, who will reply here.";

/// A workspace file whose team answers web chat. `team_keys` are added to the team's table.
pub fn team(specialists: &[&str], team_keys: &str) -> String {
    let agent =
        |key: &&str| format!("[agents.{key}]\nname = \"{key}\"\nmodel = \"main/{key}\"\ninstructions = \"You are {key}.\"\n\n");
    let agents: String = ["front"].iter().chain(specialists).map(agent).collect();
    let connections: String = specialists
        .iter()
        .map(|key| format!("{{ agent = \"{key}\", alias = \"{key}\", hint = \"All about {key}\" }}, "))
        .collect();
    format!(
        "workspace = \"acme\"\nname = \"Acme\"\n\n\
         [providers.main]\nkind = \"openai\"\nbase_url = \"$MODEL/v1\"\napi_key = \"model-key\"\n\n\
         {agents}\
         [teams.support]\ncoordinator = \"front\"\nspecialists = [{connections}]\n{team_keys}\n\n\
         [channels.web]\nkind = \"web\"\nresponder = \"team:support\"\n"
    )
}

pub struct TestApp {
    pub url: String,
    pub model: Fake,
    pub telegram: Fake,
    pub graph: Fake,
    pub smtp: Smtp,
    pub staff: Staff,
    clock: Clock,
    settings: Serve,
    server: Option<Server>,
    pub home: Home,
}

impl TestApp {
    /// With the specialists `billing` and `shipping`.
    pub async fn usual() -> Self {
        Self::start(&team(&["billing", "shipping"], "")).await
    }

    pub async fn start(file: &str) -> Self {
        Self::start_with(file, &[]).await
    }

    /// `flags` are those of `sotto serve`.
    pub async fn start_with(file: &str, flags: &[&str]) -> Self {
        Self::start_in(Home::new().await, file, flags).await
    }

    pub async fn start_in(home: Home, file: &str, flags: &[&str]) -> Self {
        let data = home.path("data");
        let usual = [
            "--listen=127.0.0.1:0",
            "--allow-networks=127.0.0.1",
            "--keep-daily=0",
            "--database-url",
            &home.database_url,
            "--program",
            env!("CARGO_BIN_EXE_sotto"),
        ];
        let command = Serve::augment_args(Command::new("sotto")).mut_args(|flag| flag.env(None)).args_override_self(true);
        let matches = command.get_matches_from([&["sotto", "--data", data.to_str().unwrap()], &usual[..], flags].concat());
        let mut app = Self {
            url: String::new(),
            model: model::start(),
            telegram: telegram::start(),
            graph: meta::start(),
            smtp: Smtp::start(),
            staff: Staff::default(),
            clock: Clock::adjustable(),
            settings: Serve::from_arg_matches(&matches).unwrap(),
            server: None,
            home,
        };
        app.apply(file, &["--approve"]).await;
        app.staff.token = app.home.token("acme", "owner");
        app.restart().await;
        app
    }

    /// `$MODEL`, `$TELEGRAM`, `$GRAPH` and `$SMTP` in the file become the stand-ins' addresses.
    pub async fn apply(&self, file: &str, flags: &[&str]) -> String {
        let addresses = [
            ("$MODEL", &self.model.url),
            ("$TELEGRAM", &self.telegram.url),
            ("$GRAPH", &self.graph.url),
            ("$SMTP", &self.smtp.address),
        ];
        let report =
            self.home.apply(addresses.iter().fold(file.to_owned(), |file, (name, url)| file.replace(name, url)), flags).ok();
        if let Some(server) = &self.server {
            server.gateway.refresh().await.unwrap();
        }
        report
    }

    pub async fn stop(&mut self) {
        if let Some(server) = self.server.take() {
            server.stop().await;
        }
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        let server = Server::start(self.settings.clone(), self.clock.clone()).await.unwrap();
        self.turn_to(&format!("http://{}", server.address));
        self.server = Some(server);
    }

    /// In a process of its own, which takes the place of the server in this one.
    pub async fn as_process(&mut self, variables: &[(&str, &str)]) -> Process {
        self.stop().await;
        let process = self.home.serve(&[&[("SOTTO_ALLOW_NETWORKS", "127.0.0.1")], variables].concat(), false);
        self.turn_to(&process.url);
        process
    }

    pub fn turn_to(&mut self, url: &str) {
        self.url = url.trim_end_matches('/').to_owned();
        self.staff.url = format!("{}/api/v1/acme", self.url);
    }

    /// On the same database and clock.
    pub async fn second_node(&self) -> Server {
        Server::start(self.settings.clone(), self.clock.clone()).await.unwrap()
    }

    pub async fn visitor(&self) -> Visitor {
        Visitor::arrive(&format!("{}/chat/acme/web", self.url)).await
    }

    /// A new visitor writes, and this is all that they get.
    pub async fn ask(&self, text: &str) -> Vec<String> {
        self.converse(&self.visitor().await, text).await
    }

    /// Every reply that the visitor has had so far.
    pub async fn converse(&self, visitor: &Visitor, text: &str) -> Vec<String> {
        visitor.says(text).await;
        self.settle().await;
        visitor.replies().await
    }

    /// Waits until no turn or send is under way.
    pub async fn settle(&self) {
        eventually("the gateway to be idle", async || self.is_idle()).await;
    }

    pub fn is_idle(&self) -> bool {
        self.server.as_ref().unwrap().gateway.is_idle()
    }

    /// In milliseconds.
    pub fn now(&self) -> i64 {
        self.clock.now().millis()
    }

    /// Moves the clock on, a few seconds at a time, until something has happened.
    pub async fn hurry(&self, what: &str, mut holds: impl AsyncFnMut() -> bool) {
        let happened = async || {
            let has_happened = holds().await;
            if !has_happened {
                self.skip(3);
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
            has_happened
        };
        eventually(what, happened).await;
    }

    /// What the customer said, in the coordinator's last call.
    pub fn heard(&self) -> String {
        self.model.calls("front").last().unwrap().said_by("user").pop().unwrap()
    }

    pub async fn troubles(&self, channel: &str) -> serde_json::Value {
        let channels = self.staff.get("/channels").await.ok();
        channels["items"].as_array().unwrap().iter().find(|each| each["key"] == channel).unwrap()["troubles"].clone()
    }

    pub fn owner_link(&self) -> String {
        self.server.as_ref().unwrap().owner_link.clone().unwrap()
    }

    pub fn skip(&self, seconds: u64) {
        self.clock.advance(Duration::from_secs(seconds));
    }
}
