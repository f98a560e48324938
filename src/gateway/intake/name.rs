//! A customer's name, from a platform whose messages have none. No reply waits for it.

use std::sync::Arc;

use super::label;
use crate::domain::id::ConversationId;
use crate::gateway::Gateway;
use crate::gateway::jobs::Finish;
use crate::store::{self, Conn, Result};

pub async fn look_up(gateway: &Arc<Gateway>, id: ConversationId) -> Result<Finish> {
    let load = move |c: &mut Conn| {
        let identity = store::conversation::get(c, id)?.and_then(|it| it.identity);
        Ok(store::directory::of_identity(c, identity)?.filter(|(_, contact)| contact.name.is_none()))
    };
    let Some((identity, contact)) = gateway.store.read(load).await? else { return Ok(Finish::Done) };
    let adapter = gateway.catalog.channel(contact.workspace_id, identity.channel).and_then(|channel| channel.adapter.clone());
    if let Some(adapter) = adapter
        && let Some(name) = adapter.name_of(&identity.address).await
    {
        let save = move |c: &mut Conn| {
            store::directory::offer_name(c, identity.contact, &label(&name)).and_then(|()| store::search::enqueue(c, id, 1, true))
        };
        gateway.store.write(save).await?;
    }
    Ok(Finish::Done)
}
