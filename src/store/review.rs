use diesel::insert_into;
use diesel::prelude::*;

use super::schema::reviews::dsl::*;
use super::schema::{conversations, identities};
use super::{Conn, Result, big, from_json};
use crate::domain::conversation::Conversation;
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

/// Those of the same contact, or else of the workspace's tasks: the open ones, and then the newest.
pub fn related(c: &mut Conn, conversation: &Conversation) -> Result<Vec<Review>> {
    const MOST: i64 = 100;
    let (theirs, order) = (conversations::table.select(conversations::id), (is_open.desc(), id.desc()));
    let Some(identity) = conversation.identity else {
        let of_tasks = reviews.inner_join(conversations::table.on(conversations::id.eq(conversation_id)));
        let of_tasks = of_tasks.filter(workspace_id.eq(conversation.workspace)).filter(conversations::is_test);
        return from_json(q!(c, of_tasks.order(order).limit(MOST).select(body).load(c))?);
    };
    let contact = super::contact::get(c, conversation.workspace, identity)?.contact;
    let identities = identities::table.filter(identities::contact_id.eq(contact)).select(identities::id.nullable());
    let theirs = theirs.filter(conversations::identity_id.eq_any(identities));
    from_json(q!(c, reviews.filter(conversation_id.eq_any(theirs)).order(order).limit(MOST).select(body).load(c))?)
}

/// Newest first.
pub fn page(c: &mut Conn, workspace: WorkspaceId, open: bool, before: Option<ReviewId>, most: usize) -> Result<Vec<Review>> {
    let query =
        reviews.filter(workspace_id.eq(workspace)).filter(is_open.eq(open)).filter(id.lt(before.unwrap_or(ReviewId::LAST)));
    from_json(q!(c, query.order(id.desc()).limit(big(most)).select(body).load(c))?)
}
