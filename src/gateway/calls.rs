//! Tells staff that a person is needed, and again while nobody comes. It also ends snoozes.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::catalog::Workspace;
use super::{Gateway, Tx, jobs, mail};
use crate::domain::care::Call;
use crate::domain::conversation::Conversation;
use crate::domain::hours::Door;
use crate::domain::id::{ConversationId, PersonId, WorkspaceId};
use crate::domain::job::{Letter, Task};
use crate::domain::role::Role;
use crate::domain::slack::SlackTask;
use crate::store::{self, Result};

const AT_ONCE: usize = 256;
/// The first call, and three reminders.
const MOST_RINGS: u32 = 4;
/// An outage calls a person to every conversation, and must not bury their mail.
const MAILED_CALLS_PER_HOUR: usize = 30;

pub(super) async fn wake_due(gateway: Arc<Gateway>) -> Result<()> {
    let now = gateway.clock.now();
    let due = gateway.store.read(move |c| store::inbox::waking(c, now, AT_ONCE)).await?;
    join_all(due.into_iter().map(|(workspace, id)| gateway.change(move |tx| wake(tx, workspace, id)))).await.into_iter().collect()
}

fn wake(tx: &mut Tx<'_>, workspace: WorkspaceId, id: ConversationId) -> Result<()> {
    let found = store::conversation::lock(tx.c, workspace, id)?;
    let Some(mut conversation) = found.filter(|it| it.wake_at.is_some_and(|time| time <= tx.now)) else { return Ok(()) };
    if conversation.care.snoozed_until.take().is_some() {
        conversation.call_person("Its snooze has ended.", tx.now).rings = 0;
    } else if conversation.waits_for_its_person() {
        conversation.call_person("The customer waits for whoever took over.", tx.now);
    }
    conversation.wake_at = None;
    let workspace = tx.workspace(&conversation)?;
    if let Some(mut call) = conversation.care.call.clone() {
        let inbox = &workspace.setup.inbox;
        match inbox.hours.door(tx.now) {
            Door::ClosedUntil(opening) if call.rings > 0 => conversation.wake_at = Some(opening),
            _ => {
                ring(tx, &workspace, &conversation, &call)?;
                call.rings += 1;
                conversation.wake_at = (call.rings < MOST_RINGS).then(|| tx.now + inbox.patience());
            }
        }
        conversation.care.call = Some(call);
    }
    store::conversation::save(tx.c, &conversation)
}

fn ring(tx: &mut Tx<'_>, workspace: &Workspace, conversation: &Conversation, call: &Call) -> Result<()> {
    let (inbox, is_reminder) = (&workspace.setup.inbox, call.rings > 0);
    if inbox.webhook_url.is_some() {
        jobs::enqueue(tx, workspace.id, &Task::Hook { conversation: conversation.id, is_reminder })?;
    }
    if !is_reminder {
        tell_slack(tx, conversation, SlackTask::Call(conversation.id))?;
    }
    // Urgent calls and reminders have counts of their own, so that none crowds another out.
    if !may_mail(tx, workspace, &format!("{} {is_reminder}", call.urgent))? {
        return Ok(());
    }
    let (urgent, verb) =
        (if call.urgent { "Urgent: " } else { "" }, if is_reminder { "is still waiting" } else { "needs a person" });
    let page = tx.gateway.link_to(&format!("app/{}/inbox/{}", workspace.slug, conversation.id));
    let (subject, text) = (format!("{urgent}A customer of {} {verb}", workspace.name), format!("{}\n\n{page}\n", call.reason));
    let members = store::person::members(tx.c, workspace.id)?;
    // The assignee hears first, and everyone if they don't come.
    let only = conversation.assignee.filter(|id| !is_reminder && members.iter().any(|(person, _)| person.id == *id));
    for (person, _) in members.into_iter().filter(|(person, _)| only.is_none_or(|only| only == person.id)) {
        mail::enqueue(tx, workspace.id, &Letter { to: person.email, subject: subject.clone(), text: text.clone() })?;
    }
    Ok(())
}

/// Does nothing unless the team that answers this customer is linked to a channel.
pub(super) fn tell_slack(tx: &mut Tx<'_>, conversation: &Conversation, task: SlackTask) -> Result<()> {
    let is_linked = tx.workspace(conversation)?.slack_channel(conversation).is_some();
    if is_linked { jobs::enqueue(tx, conversation.workspace, &Task::Slack(task)) } else { Ok(()) }
}

/// Every member of staff may decide, so all are told.
pub(super) fn mail_review(tx: &mut Tx<'_>, conversation: &Conversation) -> Result<()> {
    let workspace = tx.workspace(conversation)?;
    let subject = format!("Something waits in the review queue of {}", workspace.name);
    mail_staff(tx, &workspace, ("reviews", Role::Agent), subject, "", "reviews")
}

/// To everyone with the role `least` or a higher one, with a link to the workspace's `page`. Each `kind` has its own hourly limit.
pub fn mail_staff(
    tx: &mut Tx<'_>,
    workspace: &Workspace,
    (kind, least): (&str, Role),
    subject: String,
    text: &str,
    page: &str,
) -> Result<()> {
    if !may_mail(tx, workspace, kind)? {
        return Ok(());
    }
    let text = format!("{text}\n\n{}\n", tx.gateway.link_to(&format!("app/{}/{page}", workspace.slug))).trim_start().to_owned();
    for (person, _) in store::person::members(tx.c, workspace.id)?.into_iter().filter(|(_, role)| *role >= least) {
        mail::enqueue(tx, workspace.id, &Letter { to: person.email, subject: subject.clone(), text: text.clone() })?;
    }
    Ok(())
}

/// It holds none of the ticket's words, so that erasing leaves none in a queue.
pub(super) fn mail_about_ticket(tx: &mut Tx<'_>, room: &Conversation, to: PersonId, subject: &str) -> Result<()> {
    let workspace = tx.workspace(room)?;
    let person = store::person::members(tx.c, workspace.id)?.into_iter().find(|(it, _)| it.id == to);
    let Some(((person, _), ticket)) = person.zip(store::ticket::find(tx.c, workspace.id, room.id)?) else { return Ok(()) };
    if !may_mail(tx, &workspace, &format!("tickets {to}"))? {
        return Ok(());
    }
    let key = ticket.key(&workspace.setup);
    let text = tx.gateway.link_to(&format!("app/{}/tickets/{key}", workspace.slug)) + "\n";
    mail::enqueue(tx, workspace.id, &Letter { to: person.email, subject: format!("{subject}: {key}"), text })
}

fn may_mail(tx: &mut Tx<'_>, workspace: &Workspace, kind: &str) -> Result<bool> {
    let (limit, hour) = (format!("calls {} {kind}", workspace.id), Duration::from_hours(1));
    Ok(workspace.setup.inbox.mail_staff
        && tx.gateway.can_mail()
        && store::throttle::attempt(tx.c, &limit, MAILED_CALLS_PER_HOUR, hour, tx.now)?.is_none())
}
