//! A turn that reaches no customer.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;

use super::{Actor, Error, Result, check_text, missing, team, throttle};
use crate::domain::care::Purpose;
use crate::domain::clock::DAY;
use crate::domain::conversation::Conversation;
use crate::domain::id::{ConversationId, PreviewId, WorkspaceId};
use crate::domain::limits::MOST_SECONDS;
use crate::domain::message::{Author, Message};
use crate::domain::plan::Responder;
use crate::domain::receipt::Receipt;
use crate::domain::role::Role;
use crate::domain::room::ASSISTANT;
use crate::domain::text::storable;
use crate::gateway::catalog::Workspace;
use crate::gateway::{Gateway, Tx, thread, turn};
use crate::runtime::Suspended;
use crate::store;

const MINUTE: Duration = Duration::from_secs(60);
/// A test that has run for longer died with its node.
pub(super) const LONGEST: Duration = Duration::from_secs(MOST_SECONDS + 10);

pub struct Started {
    pub conversation: Conversation,
    reply: JoinHandle<Result<Option<Message>, Suspended>>,
}

#[derive(Clone, Copy)]
pub(super) enum Tester {
    Staff(Purpose),
    Operator(Purpose),
    /// With the link, and the messages that it may send in a day.
    Guest(PreviewId, usize),
}

/// With `earlier`, it goes on in that test's conversation. The turn runs whether or not anyone waits for it.
pub async fn start(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    responder: Responder,
    earlier: Option<ConversationId>,
    text: String,
) -> Result<Started> {
    start_for(Purpose::Support, gateway, actor, responder, earlier, text).await
}

pub(super) async fn start_for(
    purpose: Purpose,
    gateway: &Arc<Gateway>,
    actor: &Actor,
    responder: Responder,
    earlier: Option<ConversationId>,
    text: String,
) -> Result<Started> {
    if responder == Responder::Agent(ASSISTANT.to_owned()) {
        return Err(missing("agent", ASSISTANT));
    }
    let (workspace, tester) = (
        actor.workspace(gateway, Role::Admin)?,
        if actor.is_operator() { Tester::Operator(purpose) } else { Tester::Staff(purpose) },
    );
    if matches!(responder, Responder::Team(_)) && !actor.is_operator() {
        team::check_gates(&workspace.setup.gates)?;
        if workspace.newest_plan(&responder).is_some_and(|(_, plan)| plan.specialists.is_empty()) {
            return Err(Error::Conflict("approve a teammate before you test the team".to_owned()));
        }
    }
    begin(gateway, workspace, tester, responder, earlier, text).await
}

pub(super) async fn begin(
    gateway: &Arc<Gateway>,
    workspace: Arc<Workspace>,
    tester: Tester,
    responder: Responder,
    earlier: Option<ConversationId>,
    text: String,
) -> Result<Started> {
    check_text(gateway, &text)?;
    let plan = workspace.newest_plan(&responder).ok_or_else(|| Error::NotFound(format!("`{responder}`")))?.0;
    let open = move |tx: &mut Tx<'_>| {
        if !matches!(tester, Tester::Operator(_)) {
            throttle(tx, &format!("tests {}", workspace.id), tx.gateway.limits.tests_per_minute, MINUTE)?;
        }
        let (purpose, preview) = match tester {
            Tester::Staff(purpose) | Tester::Operator(purpose) => (purpose, None),
            Tester::Guest(link, most) => {
                throttle(tx, &format!("previews {link}"), most, DAY).map(|()| (Purpose::Support, Some(link)))?
            }
        };
        let mut conversation = conversation(tx, workspace.id, (&responder, preview), earlier)?;
        (conversation.care.purpose, conversation.care.preview) = (purpose, preview);
        let message = Message::new(conversation.contact_wrote(tx.now), Author::Contact, storable(text), tx.now);
        store::message::insert(tx.c, &conversation, &message, None)?;
        let claimed = turn::begin(tx, workspace, &mut conversation, None, (&responder, plan))?;
        store::conversation::save(tx.c, &conversation)?;
        Ok::<_, Error>((conversation, claimed))
    };
    let (conversation, claimed) = gateway.change(open).await?;
    Ok(Started { conversation, reply: turn::run_detached(gateway, claimed) })
}

fn conversation(
    tx: &mut Tx<'_>,
    workspace: WorkspaceId,
    (with, preview): (&Responder, Option<PreviewId>),
    id: Option<ConversationId>,
) -> Result<Conversation> {
    let Some(id) = id else {
        let conversation = Conversation::open(workspace, None, 1, tx.now);
        store::conversation::insert(tx.c, &conversation)?;
        return Ok(conversation);
    };
    let unknown = || Error::NotFound("such test".to_owned());
    let mut conversation = store::conversation::lock(tx.c, workspace, id)?
        .filter(|it| it.is_test && it.care.purpose == Purpose::Support && it.care.preview == preview)
        .ok_or_else(unknown)?;
    let last = store::turn::origin(tx.c, &conversation, conversation.turn)?;
    let (.., started_at) = last.filter(|(responder, ..)| *responder == with.to_string()).ok_or_else(unknown)?;
    if conversation.turn_open && tx.now.since(started_at) < LONGEST {
        return Err(Error::Conflict("the last message is still being answered".to_owned()));
    }
    thread::cancel_turn(tx, &conversation)?;
    conversation.turn_open = false;
    Ok(conversation)
}

impl Started {
    /// Returns the reply and its receipt.
    pub async fn finish(self, gateway: &Gateway) -> Result<(Message, Receipt)> {
        let Self { conversation, reply } = self;
        let (reply, before) = (reply.await.ok().and_then(Result::ok).flatten(), Some(conversation.turn + 1));
        let receipt = gateway.store.read(move |c| store::turn::receipts(c, &conversation, before, 1)).await?.pop();
        reply.zip(receipt).ok_or_else(|| Error::Conflict("the test was cut off; run it again".to_owned()))
    }
}
