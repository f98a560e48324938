//! What a database holds, in a form that is the same for both kinds.

use std::collections::BTreeMap;

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use diesel::sql_types::Text;
use serde_json::Value;
use sotto::store::{Conn, Database};

/// Rows of one machine or one moment, and the search index, which is built anew.
const PASSING: [&str; 6] = ["installation", "nodes", "subscriptions", "unindexed", "search", "sqlite"];

pub type Tables = BTreeMap<String, Vec<BTreeMap<String, Value>>>;

#[derive(QueryableByName)]
struct Row(#[diesel(sql_type = Text, column_name = text)] String);

pub async fn query(database: &Database, sql: &str) -> Vec<String> {
    let query = diesel::sql_query(sql);
    let load = |c: &mut Conn| match c {
        Conn::Sqlite(c) => Ok(query.load::<Row>(c)?),
        Conn::Pg(c) => Ok(query.load::<Row>(c)?),
    };
    database.alone(load).await.unwrap().into_iter().map(|row| row.0).collect()
}

pub async fn run(database: &Database, sql: &'static str) {
    let run = |c: &mut Conn| match c {
        Conn::Sqlite(c) => Ok(c.batch_execute(sql)?),
        Conn::Pg(c) => Ok(c.batch_execute(sql)?),
    };
    database.alone(run).await.unwrap();
}

/// By table, without the empty ones.
pub async fn all(database: &Database) -> Tables {
    let (is_sqlite, mut all) = (matches!(database, Database::Sqlite(_)), BTreeMap::new());
    let tables = if is_sqlite {
        "SELECT name AS text FROM sqlite_schema WHERE type = 'table'"
    } else {
        "SELECT tablename::text AS text FROM pg_tables WHERE schemaname = 'public'"
    };
    for table in query(database, tables).await.into_iter().filter(|table| !PASSING.iter().any(|start| table.starts_with(start))) {
        let mut row = "row_to_json(line)::text".to_owned();
        if is_sqlite {
            let columns = query(database, &format!("SELECT name || ' ' || type AS text FROM pragma_table_info('{table}')")).await;
            let pair = |(name, kind)| match kind {
                "BOOLEAN" => format!("'{name}', json(CASE \"{name}\" WHEN 1 THEN 'true' WHEN 0 THEN 'false' END)"),
                _ => format!("'{name}', iif(typeof(\"{name}\") = 'blob', '\\x' || lower(hex(\"{name}\")), \"{name}\")"),
            };
            row =
                format!("json_object({})", Vec::from_iter(columns.iter().map(|it| pair(it.split_once(' ').unwrap()))).join(", "));
        }
        let rows = query(database, &format!("SELECT {row} AS text FROM {table} AS line")).await;
        let mut rows = Vec::from_iter(rows.iter().map(|row| serde_json::from_str(row).unwrap()));
        rows.sort_by_cached_key(|row| format!("{row:?}"));
        all.extend((!rows.is_empty()).then_some((table, rows)));
    }
    all
}
