//! A real IMAP server, with one mailbox. It runs without privileges.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use super::home::{Output, is_root};
use super::{certificate, eventually, files, free_port};

pub struct Dovecot {
    pub port: u16,
    pub tls_port: u16,
    folder: TempDir,
    /// The user's and the group's id.
    owner: [u32; 2],
    process: Option<Child>,
}

impl Dovecot {
    /// Its password is `secret`. With `introspection`, it takes only tokens, and asks there whether they hold.
    pub async fn start(introspection: Option<&str>) -> Self {
        let user = if is_root() { vec!["nobody"] } else { Vec::new() };
        let [uid, gid, name, group] =
            ["-u", "-g", "-un", "-gn"].map(|flag| Output::of(Command::new("id").arg(flag).args(&user)).ok().trim().to_owned());
        let (folder, port, tls_port) = (TempDir::new().unwrap(), free_port(), free_port());
        let home = folder.path().display().to_string();
        let login = match introspection {
            None => "passdb {\n driver = static\n args = password=secret\n}".to_owned(),
            Some(_) => format!("auth_mechanisms = xoauth2\npassdb {{\n driver = oauth2\n args = {home}/oauth2.conf\n}}"),
        };
        let settings = format!(
            "base_dir = {home}/run\nstate_dir = {home}/state\nlog_path = {home}/log\nlisten = 127.0.0.1\nprotocols = imap\n\
             default_internal_user = {name}\ndefault_login_user = {name}\ndefault_internal_group = {group}\n\
             ssl_cert = <{home}/cert.pem\nssl_key = <{home}/key.pem\nauth_failure_delay = 0\nfirst_valid_uid = 1\n\
             mail_location = maildir:{home}/mail\nmail_fsync = never\n{login}\n\
             userdb {{\n driver = static\n args = uid={uid} gid={gid} home={home} allow_all_users=yes\n}}\n\
             service anvil {{\n chroot =\n unix_listener anvil-auth-penalty {{\n mode = 0\n}}\n}}\n\
             service imap-login {{\n chroot =\n inet_listener imap {{\n port = {port}\n}}\n inet_listener imaps {{\n port = {tls_port}\n}}\n}}\n"
        );
        let oauth = "introspection_mode = post\nusername_attribute = email\nactive_attribute = active\nactive_value = true";
        fs::write(format!("{home}/dovecot.conf"), settings).unwrap();
        fs::write(format!("{home}/oauth2.conf"), format!("introspection_url = {}\n{oauth}\n", introspection.unwrap_or_default()))
            .unwrap();
        ["new", "cur", "tmp"].iter().for_each(|name| fs::create_dir_all(format!("{home}/mail/{name}")).unwrap());
        certificate::write(folder.path());
        Output::of(Command::new("chown").args(["-R", &format!("{uid}:{gid}"), &home])).ok();
        let mut server = Self { port, tls_port, folder, owner: [uid, gid].map(|id| id.parse().unwrap()), process: None };
        server.resume().await;
        server
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub async fn resume(&mut self) {
        let mut command = Command::new("/usr/sbin/dovecot");
        self.process = Some(
            command.args(["-F", "-c"]).arg(self.path("dovecot.conf")).uid(self.owner[0]).gid(self.owner[1]).spawn().unwrap(),
        );
        let greets = async || match TcpStream::connect(("127.0.0.1", self.port)).await {
            Ok(mut stream) => stream.read_u8().await.is_ok(),
            Err(_) => false,
        };
        eventually("Dovecot to start", greets).await;
    }

    /// Cuts every connection, as a crash does.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let id = process.id().to_string();
            let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap();
            Output::of(Command::new("sh").args(["-c", &format!("kill -9 {id} {children}")]));
            process.wait().unwrap();
            fs::remove_file(self.path("run/master.pid")).unwrap();
        }
    }

    /// `age` in seconds may be negative, for a mail that comes later by the test's clock.
    pub fn deliver(&self, raw: &str, age: i64) {
        let name = format!("{}.{}", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos(), fastrand::u32(..));
        let (path, shift) = (self.path("mail/tmp").join(&name), Duration::from_secs(age.unsigned_abs()));
        fs::write(&path, raw).unwrap();
        let arrival = if age < 0 { SystemTime::now() + shift } else { SystemTime::now() - shift };
        fs::File::open(&path).unwrap().set_modified(arrival).unwrap();
        fs::rename(path, self.path("mail/new").join(name)).unwrap();
    }

    pub fn make_sent_folder(&self) {
        for name in ["", "new", "cur", "tmp"] {
            fs::create_dir(self.path("mail/.Sent").join(name)).unwrap();
            std::os::unix::fs::chown(self.path("mail/.Sent").join(name), Some(self.owner[0]), Some(self.owner[1])).unwrap();
        }
    }

    pub fn file_as_sent(&self, raw: &str) {
        let name = format!("{}.{}", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos(), fastrand::u32(..));
        fs::write(self.path("mail/.Sent/tmp").join(&name), raw).unwrap();
        fs::rename(self.path("mail/.Sent/tmp").join(&name), self.path("mail/.Sent/new").join(name)).unwrap();
    }

    /// A stopped server then numbers its mail anew, under another UIDVALIDITY.
    pub fn lose_index(&self) {
        let is_index = |name: &str| name.starts_with("dovecot") && !name.contains("uidvalidity");
        for file in files(&self.path("mail")).iter().filter(|file| is_index(file.file_name().unwrap().to_str().unwrap())) {
            fs::remove_file(file).unwrap();
        }
    }

    pub fn logins(&self) -> usize {
        fs::read_to_string(self.path("log")).unwrap().matches("Login: user=").count()
    }
}

impl Drop for Dovecot {
    fn drop(&mut self) {
        self.stop();
    }
}
