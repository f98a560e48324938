//! The whole database as one file, and back: by SQLite's own copy, or by PostgreSQL's own tools. All of this blocks.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Text;

use super::{Conn, Database, Result, migrate};
use crate::domain::clock::Timestamp;

/// It is consistent, while a gateway goes on writing.
pub fn write(database: &Database, to: &Path) -> anyhow::Result<()> {
    match database {
        Database::Sqlite(_) => {
            Ok(database.connect()?.run_sql(&format!("VACUUM INTO '{}'", to.to_string_lossy().replace('\'', "''")))?)
        }
        Database::Postgres(postgres) => {
            let tables = migrate::tables().into_iter().flat_map(|table| ["--table", table]);
            run(postgres.tool("pg_dump").args(tables).args(["--format=custom", "--file"]).arg(to))
        }
    }
}

/// All or nothing. `keys` are sealed with this machine's secret key.
pub fn restore(database: &Database, from: &Path, keys: &[u8], now: Timestamp) -> anyhow::Result<()> {
    // The nodes of that time are gone, however fresh their heartbeats look.
    let rest = format!("restored_at = {}, is_unsettled = TRUE; DELETE FROM subscriptions; DELETE FROM nodes", now.millis());
    let mark = |keys: String| format!("UPDATE installation SET keys = {keys}, {rest}");
    match database {
        Database::Sqlite(path) => {
            Database::Sqlite(from.to_owned()).connect()?.run_sql(&mark(format!("X'{}'", hex::encode(keys))))?;
            // Closing the last connection empties the log, which must never meet another file.
            drop(database.connect());
            for ending in ["db-wal", "db-shm"] {
                drop(fs::remove_file(path.with_extension(ending)));
            }
            fs::set_permissions(from, fs::metadata(path)?.permissions())?;
            fs::rename(from, path)?;
            path.parent().map_or(Ok(()), |folder| fs::File::open(folder)?.sync_all()).map_err(Into::into)
        }
        Database::Postgres(postgres) => {
            let script = from.with_extension("sql");
            run(Command::new("pg_restore").args(["--no-owner", "--no-privileges", "--file"]).args([&script, from]))?;
            let mut psql = postgres.tool("psql");
            psql.args(["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1"]);
            // Where Sotto has never been, a table with one of our names is someone else's.
            if !matches!(migrate::version(&mut database.connect()?), Ok(0)) {
                psql.args(["--command", &format!("DROP TABLE IF EXISTS {}", migrate::tables().join(", "))]);
            }
            let mark = mark(format!("decode('{}', 'hex')", hex::encode(keys)));
            run(psql.arg("--file").arg(script).args(["--command", "RESET search_path", "--command", &mark]))
        }
    }
}

/// Whether a dump could be made, without making one.
pub fn check_tools(database: &Database) -> anyhow::Result<()> {
    let Database::Postgres(postgres) = database else { return Ok(()) };
    run(postgres.tool("pg_dump").args(["--schema-only", "--table=migrations"]))
}

/// What SQLite finds wrong with its file.
pub fn damage(c: &mut Conn) -> Result<Option<String>> {
    let Conn::Sqlite(c) = c else { return Ok(None) };
    let verdict: String = diesel::select(sql::<Text>("(SELECT quick_check FROM pragma_quick_check)")).get_result(c)?;
    Ok((verdict != "ok").then_some(verdict))
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).output();
    let output = output
        .with_context(|| format!("`{program}` can't be run; install PostgreSQL's client programs, in the server's version"))?;
    ensure!(output.status.success(), "`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
