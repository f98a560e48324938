use std::error::Error as _;
use std::path::PathBuf;
use std::time::Duration;

use diesel::connection::{AnsiTransactionManager as Ansi, SimpleConnection, TransactionManager};
use diesel::{Connection, QueryResult, SqliteConnection};
use diesel_async::AsyncPgConnection;
use diesel_async::async_connection_wrapper::AsyncConnectionWrapper;
use tokio::runtime::Handle;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Error, Result};

/// `synchronous = FULL` is what lets a 200 mean "on disk". `temp_store` keeps savepoints off it.
/// `secure_delete` leaves no erased text in free pages.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Expands one query for both databases. With `locked` or `claimed`, PostgreSQL locks the rows that
/// it selects; SQLite has one writer and needs no lock.
macro_rules! q {
    ($c:ident, $body:expr) => {
        match &mut *$c {
            $crate::store::Conn::Sqlite($c) => $body,
            $crate::store::Conn::Pg($c) => $body,
        }
    };
    ($c:ident, $select:expr, locked $($run:tt)+) => {
        match &mut *$c {
            $crate::store::Conn::Sqlite($c) => $select $($run)+,
            $crate::store::Conn::Pg($c) => $select.for_no_key_update() $($run)+,
        }
    };
    ($c:ident, $select:expr, claimed $($run:tt)+) => {
        match &mut *$c {
            $crate::store::Conn::Sqlite($c) => $select $($run)+,
            $crate::store::Conn::Pg($c) => $select.for_no_key_update().skip_locked() $($run)+,
        }
    };
}

#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    Postgres(Box<tokio_postgres::Config>, MakeRustlsConnect),
}

#[expect(clippy::large_enum_variant, reason = "there is one for each thread")]
pub enum Conn {
    Sqlite(SqliteConnection),
    Pg(AsyncConnectionWrapper<AsyncPgConnection>),
}

impl Database {
    pub fn postgres(url: &str) -> anyhow::Result<Self> {
        let mut config: tokio_postgres::Config = url.parse()?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        Ok(Self::Postgres(Box::new(config), MakeRustlsConnect::new(crate::net::tls()?)))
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
            Self::Postgres(config, tls) => {
                let connection = Handle::current().block_on(async {
                    let (client, link) = config.connect(tls.clone()).await.map_err(|error| {
                        Error::Unavailable(error.source().map_or_else(|| error.to_string(), ToString::to_string))
                    })?;
                    AsyncPgConnection::try_from_client_and_connection(client, link).await.map_err(unavailable)
                })?;
                Ok(Conn::Pg(connection.into()))
            }
        }
    }
}

impl Conn {
    /// Starts a transaction, or a savepoint inside one.
    pub(super) fn begin(&mut self) -> QueryResult<()> {
        fn begin<C: Connection>(c: &mut C) -> QueryResult<()> {
            C::TransactionManager::begin_transaction(c)
        }
        // A plain BEGIN fails at its first write if another process has written meanwhile.
        if let Self::Sqlite(sqlite) = self
            && matches!(Ansi::transaction_manager_status_mut(sqlite).transaction_depth(), Ok(None))
        {
            return Ansi::begin_transaction_sql(sqlite, "BEGIN IMMEDIATE");
        }
        let c = self;
        q!(c, begin(c))
    }

    pub(super) fn end(&mut self, keep: bool) -> QueryResult<()> {
        fn end<C: Connection>(c: &mut C, keep: bool) -> QueryResult<()> {
            if keep { C::TransactionManager::commit_transaction(c) } else { C::TransactionManager::rollback_transaction(c) }
        }
        let c = self;
        q!(c, end(c, keep))
    }

    pub(super) fn run_sql(&mut self, sql: &str) -> QueryResult<()> {
        let c = self;
        q!(c, c.batch_execute(sql))
    }
}
