//! Finding tickets by the words of their titles and descriptions.

use std::collections::BTreeSet;

use crate::domain::ticket::Ticket;
use diesel::prelude::*;
use diesel::{delete, insert_into};

use super::Selection;
use crate::domain::id::{ConversationId, WorkspaceId};
use crate::domain::ticket::TicketStatus;
use crate::store::schema::{ticket_words as words, tickets};
use crate::store::{Conn, Result, big};

/// A search looks at this many of the newest tickets that have its rarest word.
pub const SEARCHED: usize = 2_000;
const MOST_WORDS: usize = 8;

pub(super) fn index(c: &mut Conn, it: &Ticket, old: &str, new: &str) -> Result<()> {
    let [old, new] = [old, new].map(|text| BTreeSet::from_iter(text.split_whitespace()));
    for word in old.difference(&new) {
        q!(c, delete(words::table.find((it.workspace, word, it.id))).execute(c))?;
    }
    for word in new.difference(&old) {
        let row = (words::workspace_id.eq(it.workspace), words::word.eq(word), words::ticket_id.eq(it.id));
        q!(c, insert_into(words::table).values(row), prepared)?;
    }
    Ok(())
}

/// The ids and statuses of those that have all of `wanted`, newest first, and whether older ones were left out.
pub fn find(
    c: &mut Conn,
    workspace: WorkspaceId,
    wanted: &str,
    among: &Selection,
) -> Result<(Vec<(ConversationId, TicketStatus)>, bool)> {
    let having =
        |word| words::table.filter(words::workspace_id.eq(workspace)).filter(words::word.eq(word)).select(words::ticket_id);
    let mut lists = Vec::new();
    for word in wanted.split_whitespace().take(MOST_WORDS) {
        let query = having(word).filter(words::ticket_id.lt(among.before.unwrap_or(ConversationId::LAST)));
        lists.push((q!(c, query.order(words::ticket_id.desc()).limit(big(SEARCHED)).load::<ConversationId>(c))?, word));
    }
    // Of two full lists, the one that reaches further back has the rarer word.
    lists.sort_by_key(|(ids, _)| std::cmp::Reverse((ids.len(), ids.last().copied())));
    let (mut ids, _) = lists.pop().unwrap_or_default();
    let is_cut = ids.len() == SEARCHED;
    for (_, word) in lists {
        // The bound keeps PostgreSQL from reading all who have a common word.
        let oldest = ids.iter().copied().min().unwrap_or(ConversationId::LAST);
        ids = q!(c, having(word).filter(words::ticket_id.ge(oldest)).filter(words::ticket_id.eq_any(&ids)).load(c))?;
    }
    let query = tickets::table.filter(tickets::id.eq_any(ids)).order(tickets::id.desc());
    let rows: Vec<(ConversationId, TicketStatus, String, String)> =
        q!(c, query.select((tickets::id, tickets::status, tickets::team, tickets::assignee)).load(c))?;
    let assignee = among.assignee.as_ref().map(ToString::to_string);
    let fits = |wanted: &Option<String>, has: &String| wanted.as_ref().is_none_or(|wanted| wanted == has);
    let rows = rows.into_iter().filter(|(_, _, team, who)| fits(&among.team, team) && fits(&assignee, who));
    Ok((rows.map(|(id, status, ..)| (id, status)).collect(), is_cut))
}

/// Newest first.
pub fn load(c: &mut Conn, ids: &[ConversationId]) -> Result<Vec<Ticket>> {
    Ok(q!(c, tickets::table.filter(tickets::id.eq_any(ids)).order(tickets::id.desc()).load(c))?)
}
