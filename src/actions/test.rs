//! A turn that reaches no customer.

use std::sync::Arc;

use super::{Actor, Error, Result, check_text};
use crate::domain::conversation::Conversation;
use crate::domain::message::{Author, Message};
use crate::domain::plan::Responder;
use crate::domain::receipt::Receipt;
use crate::domain::role::Role;
use crate::domain::text::storable;
use crate::gateway::{Gateway, Tx, turn};
use crate::store;

/// Returns the reply and its receipt.
pub async fn run(gateway: &Arc<Gateway>, actor: &Actor, responder: &Responder, text: String) -> Result<(Message, Receipt)> {
    let workspace =
        gateway.catalog.get(actor.acting_as(Role::Admin)?).ok_or_else(|| Error::NotFound("such workspace".to_owned()))?;
    check_text(gateway, &text)?;
    let (plan, _) = *workspace.plans.get(responder).ok_or_else(|| Error::NotFound(format!("`{responder}`")))?;
    let open = move |tx: &mut Tx<'_>| {
        let mut conversation = Conversation::open(workspace.id, None, 1, tx.now);
        store::conversation::insert(tx.c, &conversation)?;
        let message = Message::new(conversation.contact_wrote(tx.now), Author::Contact, storable(text), tx.now);
        store::message::insert(tx.c, &conversation, &message, None)?;
        let claimed = turn::begin(tx, workspace, &mut conversation, None, plan)?;
        store::conversation::save(tx.c, &conversation).map(|()| (conversation, claimed))
    };
    let (conversation, claimed) = gateway.change(open).await?;
    let reply = turn::run(gateway, claimed).await.ok();
    let receipt = gateway.store.read(move |c| store::turn::receipts(c, &conversation, None, 1)).await?.pop();
    reply.zip(receipt).ok_or(Error::Conflict("the test was cut off; run it again"))
}
