//! A PostgreSQL server of a test's own.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::home::{Output, is_root};
use super::{certificate, free_port};

pub struct Cluster {
    folder: TempDir,
    options: String,
    /// Without a database's name.
    pub url: String,
}

impl Cluster {
    /// It offers TLS, with [`Self::certificate`].
    pub fn new(more_options: &str) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        certificate::write(folder.path());
        let tls = "-c ssl=on -c ssl_cert_file=../cert.pem -c ssl_key_file=../key.pem";
        let options = format!("-p {port} -h 127.0.0.1 -c unix_socket_directories= -c max_connections=400 {tls} {more_options}");
        let cluster = Self { folder, options, url: format!("postgres://sotto@127.0.0.1:{port}") };
        if is_root() {
            Output::of(Command::new("chown").args(["-R", "postgres"]).arg(cluster.folder.path())).ok();
        }
        cluster.run("initdb", &["-U", "sotto", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]).ok();
        cluster.start();
        cluster
    }

    pub fn quick() -> Self {
        Self::new("-c fsync=off")
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("cert.pem")
    }

    pub fn start(&self) {
        self.run("pg_ctl", &["start", "-w", "-l", "log", "-o", &self.options]).ok();
    }

    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "-m", "immediate"]);
    }

    /// PostgreSQL refuses to run as root.
    fn run(&self, program: &str, arguments: &[&str]) -> Output {
        let program = PathBuf::from(Output::of(Command::new("pg_config").arg("--bindir")).ok().trim()).join(program);
        let mut command = Command::new("env");
        if is_root() {
            command.args(["runuser", "-u", "postgres", "--"]);
        }
        Output::of(command.arg(program).args(["-D", "data"]).args(arguments).current_dir(self.folder.path()))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.crash();
    }
}
