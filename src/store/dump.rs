//! The whole database as one file, and back: by SQLite's own copy, or by PostgreSQL's own tools. All of this blocks.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Text;
use percent_encoding::percent_decode_str;

use super::database::Postgres;
use super::{Conn, Database, Result};
use crate::domain::clock::Timestamp;

const DROP_ALL: &str = "DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() LOOP EXECUTE format('DROP TABLE %I CASCADE', name); END LOOP;
END $$";

/// It is consistent, while a gateway goes on writing.
pub fn write(database: &Database, to: &Path) -> anyhow::Result<()> {
    match database {
        Database::Sqlite(_) => {
            Ok(database.connect()?.run_sql(&format!("VACUUM INTO '{}'", to.to_string_lossy().replace('\'', "''")))?)
        }
        Database::Postgres(postgres) => {
            // The tables alone: a restore may have no right to make their schema.
            let c = &mut database.connect()?;
            let tables: String = q!(c, diesel::select(sql::<Text>("quote_ident(current_schema()) || '.*'")).get_result(c))?;
            run(tool("pg_dump", postgres).args(["--format=custom", "--table", &tables, "--file"]).arg(to))
        }
    }
}

/// All or nothing. `keys` are sealed with this machine's secret key.
pub fn restore(database: &Database, from: &Path, keys: &[u8], now: Timestamp) -> anyhow::Result<()> {
    let mark =
        |keys: String| format!("UPDATE installation SET keys = {keys}, restored_at = {}, is_unsettled = TRUE", now.millis());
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
            let mut psql = tool("psql", postgres);
            psql.args([
                "--no-psqlrc",
                "--quiet",
                "--single-transaction",
                "--set=ON_ERROR_STOP=1",
                "--command",
                DROP_ALL,
                "--file",
            ])
            .arg(script);
            run(psql.args([
                "--command",
                "RESET search_path",
                "--command",
                &mark(format!("decode('{}', 'hex')", hex::encode(keys))),
            ]))
        }
    }
}

/// Whether a dump could be made, without making one.
pub fn check_tools(database: &Database) -> anyhow::Result<()> {
    let Database::Postgres(postgres) = database else { return Ok(()) };
    run(tool("pg_dump", postgres).args(["--schema-only", "--table=migrations"]))
}

/// What SQLite finds wrong with its file.
pub fn damage(c: &mut Conn) -> Result<Option<String>> {
    let Conn::Sqlite(c) = c else { return Ok(None) };
    let verdict: String = diesel::select(sql::<Text>("(SELECT quick_check FROM pragma_quick_check)")).get_result(c)?;
    Ok((verdict != "ok").then_some(verdict))
}

/// Anyone on the machine can read a program's arguments, so the password goes in its environment.
fn tool(program: &str, Postgres { url, .. }: &Postgres) -> Command {
    let (mut command, mut open) = (Command::new(program), url.clone());
    if let Some(password) = url.password().filter(|_| open.set_password(None).is_ok()) {
        command.env("PGPASSWORD", &*percent_decode_str(password).decode_utf8_lossy());
    }
    command.args(["--no-password", "--dbname", open.as_str()]);
    command
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).output();
    let output = output
        .with_context(|| format!("`{program}` can't be run; install PostgreSQL's client programs, in the server's version"))?;
    ensure!(output.status.success(), "`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
