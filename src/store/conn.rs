use diesel::connection::{AnsiTransactionManager as Ansi, SimpleConnection, TransactionManager};
use diesel::{Connection, QueryResult, SqliteConnection};
use diesel_async::AsyncPgConnection;
use diesel_async::async_connection_wrapper::AsyncConnectionWrapper;

/// Expands one query for both databases. With `locked` or `claimed`, PostgreSQL locks the rows that
/// it selects; SQLite has one writer and needs no lock. `prepared` runs a statement of every turn whose text never varies.
macro_rules! q {
    ($c:ident, $statement:expr, prepared) => {
        q!($c, $crate::store::prepared::Prepared($statement, || ()).execute($c))
    };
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

#[expect(clippy::large_enum_variant, reason = "there is one for each thread")]
pub enum Conn {
    Sqlite(SqliteConnection),
    Pg(AsyncConnectionWrapper<AsyncPgConnection>),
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
