use std::sync::Arc;

use channels::Finding;

use super::apply::merge_channel;
use super::file::ChannelEntry;
use super::provider::Slot;
use super::setup::edit;
use super::{Actor, Error, Result, missing};
use crate::domain::clock::Timestamp;
use crate::domain::health::{Side, Trouble};
use crate::domain::plan::Responder;
use crate::domain::role::Role;
use crate::domain::setup::{Channel, Setup, new_key};
use crate::domain::team::Team;
use crate::domain::text::storable;
use crate::gateway::Gateway;
use crate::store::{self, Conn};

pub struct Standing {
    pub key: String,
    pub channel: Channel,
    pub troubles: Vec<Trouble>,
    pub last_conversation: Option<Timestamp>,
}

pub async fn list(gateway: &Gateway, actor: &Actor) -> Result<Vec<Standing>> {
    let workspace = actor.workspace(gateway, Role::Agent)?;
    let load = move |c: &mut Conn| {
        let all = store::channel::troubles(c, workspace.id)?;
        let standing = |(key, channel): (String, Channel)| {
            let troubles = all.iter().filter(|(id, _)| *id == channel.id && channel.active).map(|(_, it)| it.clone()).collect();
            Ok(Standing { last_conversation: store::conversation::last_on(c, channel.id)?, key, channel, troubles })
        };
        workspace.setup.channels.clone().into_iter().map(standing).collect()
    };
    Ok(gateway.store.read(load).await?)
}

/// Returns the key.
pub async fn save(gateway: &Arc<Gateway>, actor: &Actor, slot: Slot, entry: ChannelEntry) -> Result<String> {
    let by = actor.clone();
    edit(gateway, actor, Role::Admin, move |_, setup| {
        let key = match slot {
            Slot::Key(key) => key,
            Slot::New(name) => new_key(&name, &entry.kind, |key| setup.channels.contains_key(key)),
        };
        let channel = merge_channel(entry, setup.channels.get(&key))?;
        if gets_around_protection(setup, setup.channels.get(&key).map(|old| &old.responder), &channel.responder) {
            by.acting_as(Role::Owner)?;
        }
        setup.channels.insert(key.clone(), channel);
        Ok(key)
    })
    .await
}

/// An agent alone has its newest edits, and no reviewer.
fn gets_around_protection(setup: &Setup, old: Option<&Responder>, new: &Responder) -> bool {
    let mut protected = setup.teams.iter().filter(|(_, team)| team.protected);
    let concerns = |(key, team): (&String, &Team)| {
        old == Some(&Responder::Team(key.clone())) || team.members().any(|it| *new == Responder::Agent(it.clone()))
    };
    old != Some(new) && *new != Responder::People && protected.any(concerns)
}

pub async fn remove(gateway: &Arc<Gateway>, actor: &Actor, key: String) -> Result<()> {
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        let channel = setup.channels.remove(&key).ok_or_else(|| missing("channel", &key))?;
        if store::channel::is_used(tx.c, channel.id)? {
            return Err(Error::Conflict("this channel has messages, which would be lost; switch it off instead".to_owned()));
        }
        Ok(())
    })
    .await
}

/// Tries a channel's credentials, and registers its webhook where the platform allows that.
pub async fn check(gateway: &Gateway, actor: &Actor, key: &str) -> Result<Vec<Finding>> {
    let channel = actor.workspace(gateway, Role::Admin)?.channels.get(key).cloned().ok_or_else(|| missing("channel", key))?;
    let findings = match &channel.adapter {
        _ if !channel.setup.active => vec![Finding::Advice("This channel is switched off.".to_owned())],
        Some(adapter) => adapter.check(gateway.hook_url(&channel).as_ref()).await,
        None => vec![Finding::Good("Web chat needs no credentials.".to_owned())],
    };
    let fault = findings.iter().find_map(|it| if let Finding::Fault(text) = it { Some(storable(text.clone())) } else { None });
    let trouble = fault.map(|reason| Trouble { side: Side::Check, reason, since: gateway.clock.now() });
    let record = move |c: &mut Conn| match trouble {
        Some(trouble) => store::channel::set_trouble(c, channel.workspace, channel.id, &trouble),
        None => store::channel::clear_trouble(c, channel.id, Side::Check).map(drop),
    };
    gateway.store.write(record).await?;
    Ok(findings)
}
