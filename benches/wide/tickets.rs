//! Tickets and rooms to look at.

use std::sync::Arc;

use anyhow::Context;
use futures_util::{StreamExt, TryStreamExt, stream};
use sotto::actions::Actor;
use sotto::actions::room::{self, Saying};
use sotto::actions::ticket::{self, NewTicket};
use sotto::domain::ticket::{Assignee, TicketStatus};
use sotto::gateway::Gateway;

const AT_ONCE: usize = 64;

/// Most are done, and none starts an agent. Returns the last one's key.
pub async fn open(gateway: &Arc<Gateway>, actor: &Actor, count: usize) -> anyhow::Result<String> {
    let open = |number: usize| {
        let status = [TicketStatus::Backlog, TicketStatus::Todo, TicketStatus::InProgress].get(number % 10).copied();
        let description = String::from_iter([7, 31, 400, 5_000].map(|every| format!("word{} ", number % every)));
        let (title, status) = (format!("A problem with order {number}"), status.unwrap_or(TicketStatus::Done));
        ticket::open(
            gateway,
            actor,
            NewTicket { title, description, status, assignee: Some(Assignee::Nobody), ..NewTicket::default() },
        )
    };
    let last = stream::iter(0..count).map(open).buffered(AT_ONCE).try_fold(None, async |_, it| Ok(Some(it))).await?;
    Ok(last.context("there is no ticket")?.key(&ticket::workspace(gateway, actor)?.setup))
}

/// Fills a page of the team's chat, and returns the id of a work thread.
pub async fn chat(gateway: &Arc<Gateway>, actor: &Actor) -> anyhow::Result<String> {
    for _ in 0..30 {
        room::say(gateway, actor, "team:support", Saying { text: "Where is my parcel?".to_owned(), ..Saying::default() }).await?;
    }
    while !gateway.is_idle() {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    let posts = room::posts(gateway, &room::visit(gateway, actor, "team:support").await?, None, 60).await?;
    Ok(posts.iter().find_map(|it| it.extras.work).context("no agent has answered")?.to_string())
}
