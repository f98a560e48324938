use diesel::dsl::{max, sql};
use diesel::insert_into;
use diesel::prelude::*;
use diesel::sql_types::Bool;

use super::schema::migrations;
use super::{Conn, Error, Result, big};

/// Each has what both databases run, then what only SQLite does, and what only PostgreSQL does.
const MIGRATIONS: &[[&str; 3]] = &[
    [
        include_str!("../../migrations/0001_initial.sql"),
        include_str!("../../migrations/0001_search.sqlite.sql"),
        include_str!("../../migrations/0001_search.postgres.sql"),
    ],
    [include_str!("../../migrations/0002_operations.sql"), "", ""],
    [include_str!("../../migrations/0003_quick_routing.sql"), "", ""],
    [include_str!("../../migrations/0004_releases.sql"), "", ""],
    [include_str!("../../migrations/0005_rooms.sql"), "", ""],
    [include_str!("../../migrations/0006_tickets.sql"), "", ""],
    [include_str!("../../migrations/0007_mentions.sql"), "", ""],
    [include_str!("../../migrations/0008_findable_contacts.sql"), "", ""],
];
/// SQL can't fill this one's column.
const FINDABLE_CONTACTS: i64 = 8;

pub fn known() -> i64 {
    big(MIGRATIONS.len())
}

/// Every table that a migration makes on PostgreSQL. Any other is not Sotto's.
pub(super) fn tables() -> Vec<&'static str> {
    let statements =
        MIGRATIONS.iter().flat_map(|[both, _, postgres]| [both, postgres]).flat_map(|sql| sql.split("CREATE TABLE ").skip(1));
    statements.filter_map(|statement| statement.split(' ').next()).chain(["migrations"]).collect()
}

/// 0 for an empty database. It is an error if this program is too old for it.
pub fn version(c: &mut Conn) -> Result<i64> {
    let exists = match c {
        Conn::Sqlite(_) => "EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'migrations')",
        Conn::Pg(_) => "to_regclass('migrations') IS NOT NULL",
    };
    if !q!(c, diesel::select(sql::<Bool>(exists)).get_result::<bool>(c))? {
        return Ok(0);
    }
    check(q!(c, migrations::table.select(max(migrations::version)).get_result::<Option<i64>>(c))?.unwrap_or(0))
}

pub fn check(found: i64) -> Result<i64> {
    if found > known() { Err(Error::NewerSchema { found, known: known() }) } else { Ok(found) }
}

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
    let found = version(c)?;
    for (version, [sql, sqlite, postgres]) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        c.run_sql(&sql.replace(" CLUSTERED;", clustered))?;
        c.run_sql(if matches!(c, Conn::Sqlite(_)) { sqlite } else { postgres })?;
        q!(c, insert_into(migrations::table).values(migrations::version.eq(version)).execute(c))?;
    }
    if found < FINDABLE_CONTACTS { super::directory::make_all_findable(c) } else { Ok(()) }
}
