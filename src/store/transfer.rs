//! Copies a SQLite database into an empty PostgreSQL one, in one transaction. It reads the tables off the file, so it misses none.

use anyhow::{bail, ensure};
use diesel::connection::DefaultLoadingMode;
use diesel::prelude::*;
use diesel::sql_query;
use diesel::sql_types::Text;

use super::{Conn, Database, migrate};

const BATCH_BYTES: usize = 1 << 20;
/// In the order of their making, in which each comes after those that it refers to. The search index is built anew.
const TABLES: &str =
    "SELECT name AS text FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'search%' AND name NOT LIKE 'sqlite%'
    AND name NOT IN ('migrations', 'nodes', 'subscriptions', 'unindexed') ORDER BY rowid";
const INDEX_ALL: &str = "INSERT INTO unindexed SELECT conversation_id, seq, FALSE FROM messages
    JOIN conversations ON conversations.id = conversation_id WHERE NOT is_test";

#[derive(QueryableByName)]
struct Row {
    #[diesel(sql_type = Text)]
    text: String,
}

/// It blocks. `progress` gets a table's name and its rows so far.
pub fn copy(from: &Database, to: &Database, progress: impl Fn(&str, usize)) -> anyhow::Result<()> {
    let (Conn::Sqlite(mut source), mut target) = (from.connect()?, to.connect()?) else { bail!("the source is not SQLite") };
    target.begin()?;
    target.run_sql("SET LOCAL idle_in_transaction_session_timeout = 0")?;
    migrate::run(&mut target)?;
    let c = &mut target;
    let is_empty = q!(c, sql_query("SELECT slug AS text FROM workspaces LIMIT 1").load::<Row>(c))?.is_empty();
    ensure!(
        is_empty,
        "that database holds a workspace already. If an earlier move put it there, set SOTTO_DATABASE_URL; else name an empty one"
    );
    c.run_sql("DELETE FROM installation; DELETE FROM backups")?;
    for Row { text: table } in sql_query(TABLES).load::<Row>(&mut source)? {
        let pair = r#"'''' || name || ''', ' || CASE type WHEN 'BYTEA' THEN 'iif("' || name || '" IS NULL, NULL, ''\x'' || hex("' || name || '"))' ELSE '"' || name || '"' END"#;
        let pairs: Row = sql_query(format!("SELECT group_concat({pair}, ', ') AS text FROM pragma_table_info('{table}')"))
            .get_result(&mut source)?;
        let select = sql_query(format!("SELECT json_object({}) AS text FROM {table}", pairs.text));
        let (mut rows, mut batch, mut count) =
            (select.load_iter::<Row, DefaultLoadingMode>(&mut source)?.peekable(), String::new(), 0);
        while let Some(row) = rows.next() {
            batch.extend([if batch.is_empty() { "[" } else { "," }, &row?.text]);
            count += 1;
            if batch.len() >= BATCH_BYTES || rows.peek().is_none() {
                let insert = sql_query(format!(
                    "INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::text::json)"
                ));
                q!(c, insert.bind::<Text, _>(std::mem::take(&mut batch) + "]").execute(c))?;
                progress(&table, count);
            }
        }
    }
    c.run_sql(INDEX_ALL)?;
    // No backup so far fits this database.
    c.run_sql("UPDATE backups SET due_at = 0 WHERE due_at IS NOT NULL")?;
    Ok(c.end(true)?)
}
