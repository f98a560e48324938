use diesel::insert_into;
use diesel::prelude::*;

use super::schema::reviews::dsl::*;
use super::{Conn, Result, big, from_json};
use crate::domain::id::{ConversationId, ReviewId, WorkspaceId};
use crate::domain::review::Review;

pub fn save(c: &mut Conn, workspace: WorkspaceId, review: &Review) -> Result<()> {
    let json = serde_json::to_string(review)?;
    let state = (conversation_id.eq(review.conversation), is_open.eq(review.is_open()), body.eq(&json));
    let row = (id.eq(review.id), workspace_id.eq(workspace), state);
    q!(c, insert_into(reviews).values(row).on_conflict(id).do_update().set(state).execute(c))?;
    Ok(())
}

pub fn find(c: &mut Conn, workspace: WorkspaceId, key: ReviewId) -> Result<Option<Review>> {
    Ok(from_json(q!(c, reviews.find(key).filter(workspace_id.eq(workspace)).select(body).load(c))?)?.pop())
}

/// Oldest first.
pub fn of_conversation(c: &mut Conn, conversation: ConversationId) -> Result<Vec<Review>> {
    from_json(q!(c, reviews.filter(conversation_id.eq(conversation)).order(id).select(body).load(c))?)
}

/// Newest first.
pub fn page(c: &mut Conn, workspace: WorkspaceId, open: bool, before: Option<ReviewId>, most: usize) -> Result<Vec<Review>> {
    let query =
        reviews.filter(workspace_id.eq(workspace)).filter(is_open.eq(open)).filter(id.lt(before.unwrap_or(ReviewId::LAST)));
    from_json(q!(c, query.order(id.desc()).limit(big(most)).select(body).load(c))?)
}
