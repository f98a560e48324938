//! Statements of every turn. diesel would build the text of an insert each time, and have an update parsed each time too.

use diesel::backend::Backend;
use diesel::query_builder::{AstPass, QueryFragment, QueryId};
use diesel::{QueryResult, RunQueryDsl};

/// `Place` is a type of the one place that wrote the statement, and is its key. So its text must never vary.
pub(super) struct Prepared<Statement, Place>(pub Statement, pub Place);

/// diesel's own update forbids being cached, whatever it holds.
pub(super) struct Update<Table, Changes, Filter> {
    table: Table,
    changes: Changes,
    filter: Filter,
}

impl<Statement, Place: 'static> QueryId for Prepared<Statement, Place> {
    type QueryId = Place;
}

impl<Statement: QueryFragment<DB>, Place, DB: Backend> QueryFragment<DB> for Prepared<Statement, Place> {
    fn walk_ast<'a>(&'a self, pass: AstPass<'_, 'a, DB>) -> QueryResult<()> {
        self.0.walk_ast(pass)
    }
}

impl<Statement, Place, C> RunQueryDsl<C> for Prepared<Statement, Place> {}

impl<Table: QueryFragment<DB>, Changes: QueryFragment<DB>, Filter: QueryFragment<DB>, DB: Backend> QueryFragment<DB>
    for Update<Table, Changes, Filter>
{
    fn walk_ast<'a>(&'a self, mut pass: AstPass<'_, 'a, DB>) -> QueryResult<()> {
        pass.push_sql("UPDATE ");
        self.table.walk_ast(pass.reborrow())?;
        pass.push_sql(" SET ");
        self.changes.walk_ast(pass.reborrow())?;
        pass.push_sql(" WHERE ");
        self.filter.walk_ast(pass)
    }
}

pub(super) fn update<Changes: diesel::AsChangeset, Filter>(
    table: Changes::Target,
    filter: Filter,
    changes: Changes,
) -> Update<Changes::Target, Changes::Changeset, Filter> {
    Update { table, changes: changes.as_changeset(), filter }
}
