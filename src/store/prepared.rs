//! diesel builds the text of an insert each time, and has an update parsed each time too. This keeps either prepared.

use diesel::backend::Backend;
use diesel::query_builder::{AstPass, QueryFragment, QueryId};
use diesel::{QueryResult, RunQueryDsl};

/// `Place` is a type of the one place that wrote the statement, and is its key. So its text must never vary.
pub(super) struct Prepared<Statement, Place>(pub Statement, pub Place);

impl<Statement, Place: 'static> QueryId for Prepared<Statement, Place> {
    type QueryId = Place;
}

impl<Statement: QueryFragment<DB>, Place, DB: Backend> QueryFragment<DB> for Prepared<Statement, Place> {
    fn walk_ast<'a>(&'a self, pass: AstPass<'_, 'a, DB>) -> QueryResult<()> {
        self.0.walk_ast(pass)
    }

    fn is_safe_to_cache_prepared(&self, _: &DB) -> QueryResult<bool> {
        Ok(true)
    }
}

impl<Statement, Place, C> RunQueryDsl<C> for Prepared<Statement, Place> {}
