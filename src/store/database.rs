//! Where the database is, and how a connection to it is made.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use diesel_async::AsyncPgConnection;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::runtime::Handle;
use tokio_postgres::config::SslMode;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;
use url::Url;

use super::{Conn, Error, Result};
use crate::net::{cause, is_loopback, tls, tls_with_roots};

/// `synchronous = FULL` is what lets a 200 mean "on disk". `temp_store` keeps savepoints off it.
/// `secure_delete` leaves no erased text in free pages.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;";
/// A node that freezes in a transaction must let go of its locks before its claims lapse.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '5s'";
/// The one after the migrations' lock.
const STARTING_LOCK: i64 = 495_790_224_496;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A server that has vanished from the network sends no reset.
const SILENT_LINK: Duration = Duration::from_secs(10);

pub(super) type Link = tokio_postgres::Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    Postgres(Arc<Postgres>),
}

pub struct Postgres {
    /// Without its password and what it said of TLS.
    url: Url,
    roots: Option<String>,
    config: tokio_postgres::Config,
    tls: MakeRustlsConnect,
}

impl Database {
    /// Where TLS is used, the server's certificate and name are always verified.
    pub fn postgres(url: &str) -> anyhow::Result<Self> {
        let shape = "the database's address must look like postgres://USER:PASSWORD@HOST/DATABASE";
        let url = Url::parse(url).ok().filter(|url| url.scheme().starts_with("postgres")).context(shape)?;
        let option = |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        let (mode, roots) = (option("sslmode"), option("sslrootcert").filter(|path| path != "system"));
        let mut url = without(&url, &["sslmode", "sslrootcert"]);
        let mut config: tokio_postgres::Config = url.as_str().parse().context(shape)?;
        url.set_password(None).unwrap_or_default();
        config.ssl_mode(match mode.as_deref() {
            Some("disable") => SslMode::Disable,
            None if is_loopback(&url) && roots.is_none() => SslMode::Disable,
            Some("allow" | "prefer") if roots.is_none() => SslMode::Prefer,
            _ => SslMode::Require,
        });
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        config.tcp_user_timeout(SILENT_LINK).keepalives_idle(SILENT_LINK / 2).keepalives_interval(Duration::from_secs(1));
        let tls = match &roots {
            None => tls()?,
            Some(path) => {
                let roots = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
                let roots = roots.with_context(|| format!("sslrootcert: {path} can't be read"))?;
                ensure!(!roots.is_empty(), "sslrootcert: {path} holds no certificate");
                tls_with_roots(roots)?
            }
        };
        Ok(Self::Postgres(Arc::new(Postgres {
            url: without(&url, &["password"]),
            roots,
            config,
            tls: MakeRustlsConnect::new(tls),
        })))
    }

    /// Runs `work` on a connection of its own, outside any transaction. That is for tools that need the database to themselves.
    pub async fn alone<T: Send + 'static>(&self, work: impl FnOnce(&mut Conn) -> Result<T> + Send + 'static) -> Result<T> {
        let database = self.clone();
        tokio::task::spawn_blocking(move || work(&mut database.connect()?))
            .await
            .map_err(|error| Error::Unavailable(error.to_string()))?
    }

    /// PostgreSQL plans each read for its values. A plan for the average word or workspace is a hundred times slower on a large one.
    pub(super) fn connect_to_read(&self) -> Result<Conn> {
        let mut connection = self.connect()?;
        if matches!(self, Self::Postgres(_)) {
            connection.run_sql("SET plan_cache_mode = force_custom_plan")?;
        }
        Ok(connection)
    }

    /// Blocks, on a thread that has entered the runtime.
    pub(super) fn connect(&self) -> Result<Conn> {
        let unavailable = |error: diesel::ConnectionError| Error::Unavailable(error.to_string());
        match self {
            Self::Sqlite(path) => {
                let mut connection = SqliteConnection::establish(&path.to_string_lossy()).map_err(unavailable)?;
                connection.batch_execute(SQLITE_SETTINGS)?;
                Ok(Conn::Sqlite(connection))
            }
            Self::Postgres(postgres) => {
                let connection = Handle::current().block_on(async {
                    let (client, link) = postgres.connect().await?;
                    AsyncPgConnection::try_from_client_and_connection(client, link).await.map_err(unavailable)
                })?;
                let mut connection = Conn::Pg(connection.into());
                connection.run_sql(POSTGRES_SETTINGS)?;
                Ok(connection)
            }
        }
    }
}

impl Postgres {
    /// One of PostgreSQL's own programs, as strict about TLS as we are. Anyone can read its arguments, so they hold no password.
    pub(super) fn tool(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(["--no-password", "--dbname", self.url.as_str()]);
        command.envs(self.config.get_password().map(|password| ("PGPASSWORD", String::from_utf8_lossy(password).into_owned())));
        if self.config.get_ssl_mode() == SslMode::Require {
            let roots = self.roots.as_ref().map(PathBuf::from).or_else(|| openssl_probe::probe().cert_file);
            command.env("PGSSLMODE", "verify-full").env("PGSSLROOTCERT", roots.unwrap_or("system".into()));
        }
        command
    }

    /// Held for as long as it is kept. Nodes share it while they start, and a command that needs them gone has it alone.
    pub async fn try_lock(&self, is_shared: bool) -> Result<Option<Client>> {
        let (client, link) = self.connect().await?;
        tokio::spawn(link);
        let lock = if is_shared { "pg_try_advisory_lock_shared" } else { "pg_try_advisory_lock" };
        let answer =
            client.query_one(&format!("SELECT {lock}({STARTING_LOCK})"), &[]).await.and_then(|row| row.try_get::<_, bool>(0));
        Ok(answer.map_err(|error| Error::Unavailable(error.to_string()))?.then_some(client))
    }

    pub(super) async fn connect(&self) -> Result<(Client, Link)> {
        let connecting = tokio::time::timeout(2 * CONNECT_TIMEOUT, self.config.connect(self.tls.clone()));
        connecting.await.ok().ok_or_else(|| Error::Unavailable("it does not answer".to_owned()))?.map_err(|error| {
            let cause = cause(&error).to_string();
            let mend = if cause.contains("certificate") {
                "; name its authority's file as `sslrootcert` in the address"
            } else if cause.contains("does not support TLS") {
                "; on a network that you trust, add `sslmode=disable` to the address"
            } else {
                ""
            };
            Error::Unavailable(cause + mend)
        })
    }
}

fn without(url: &Url, options: &[&str]) -> Url {
    let kept = url
        .query()
        .unwrap_or_default()
        .split('&')
        .filter(|pair| pair.split_once('=').is_some_and(|(name, _)| !options.contains(&name)));
    let mut url = url.clone();
    url.set_query(Some(Vec::from_iter(kept).join("&")).filter(|query| !query.is_empty()).as_deref());
    url
}
