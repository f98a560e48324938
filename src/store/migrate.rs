use diesel::dsl::max;
use diesel::insert_into;
use diesel::prelude::*;

use super::schema::migrations;
use super::{Conn, Error, Result, big};

/// Each has what both databases run, then what only SQLite does, and what only PostgreSQL does.
const MIGRATIONS: &[[&str; 3]] = &[[
    include_str!("../../migrations/0001_initial.sql"),
    include_str!("../../migrations/0001_search.sqlite.sql"),
    include_str!("../../migrations/0001_search.postgres.sql"),
]];

/// Runs inside one transaction, so a failed upgrade leaves the old schema whole.
pub(super) fn run(c: &mut Conn) -> Result<()> {
    let clustered = match c {
        Conn::Sqlite(_) => " WITHOUT ROWID;",
        Conn::Pg(_) => {
            // Nodes that start together take turns. The number is "sotto" in ASCII.
            c.run_sql("SET LOCAL client_min_messages = warning; SELECT pg_advisory_xact_lock(495790224495)")?;
            ";"
        }
    };
    c.run_sql("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")?;
    let found = q!(c, migrations::table.select(max(migrations::version)).get_result::<Option<i64>>(c))?.unwrap_or(0);
    let known = big(MIGRATIONS.len());
    if found > known {
        return Err(Error::NewerSchema { found, known });
    }
    for (version, [sql, sqlite, postgres]) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        c.run_sql(&sql.replace(" CLUSTERED;", clustered))?;
        c.run_sql(if matches!(c, Conn::Sqlite(_)) { sqlite } else { postgres })?;
        q!(c, insert_into(migrations::table).values(migrations::version.eq(version)).execute(c))?;
    }
    Ok(())
}
