//! The tools with which agents change Sotto itself. Each calls an action, with the role of the person who asked.

mod assistant;
mod schedules;
mod ticket;

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub(super) use self::assistant::carry_out;
use super::{Actor, Error, Result};
use crate::domain::role::Role;
use crate::domain::room::RoomKey;
use crate::domain::room::floor::{BoardItem, Cue};
use crate::domain::room::venue::Venue;
use crate::domain::setup::Setup;
use crate::gateway::above::{Errand, Powers};
use crate::gateway::{Gateway, Tx, room};
use crate::providers::Tool;
use crate::store;
use crate::store::room::Room;

const BOARD_ITEMS: usize = 30;
const BOARD_ITEM_BYTES: usize = 300;

pub struct OwnTools;

#[derive(Deserialize, JsonSchema)]
struct Board {
    items: Vec<BoardItem>,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

/// One call to a tool.
struct Call<'a> {
    gateway: &'a Arc<Gateway>,
    errand: &'a Errand,
    venue: Venue,
    cue: Cue,
    arguments: Value,
}

#[async_trait]
impl Powers for OwnTools {
    fn offer(&self, setup: &Setup, venue: &Venue, cue: &Cue) -> Vec<Tool> {
        let leads = matches!(venue.key, RoomKey::Team(_)) && venue.lead().is_some_and(|lead| lead.agent == cue.agent);
        let board = leads.then(|| {
            tool::<Board>("update_board", "Replace the team's checklist, which staff watch. Use it for work of several steps.")
        });
        let others = match (&venue.key, &cue.asker) {
            (RoomKey::Ticket(_), _) => ticket::tools(setup, venue, cue),
            (_, None) => Vec::new(),
            (RoomKey::Assistant(_), _) => assistant::tools(),
            _ => schedules::tools(),
        };
        board.into_iter().chain(others).flatten().collect()
    }

    async fn call(
        &self,
        gateway: &Arc<Gateway>,
        errand: &Errand,
        name: &str,
        arguments: Map<String, Value>,
    ) -> std::result::Result<String, String> {
        let called = async {
            let Errand { workspace, room, work } = *errand;
            let room = gateway.store.read(move |c| store::room::find(c, workspace, room)).await?.ok_or_else(stopped)?;
            let (known, key) = (gateway.catalog.get(workspace).ok_or_else(stopped)?, room.key);
            let venue = gateway.store.read(move |c| room::venue(c, &known, key.as_ref())).await?.ok_or_else(stopped)?;
            let cue = room.floor.current.filter(|cue| cue.work == Some(work)).ok_or_else(stopped)?;
            let call = Call { gateway, errand, venue, cue, arguments: arguments.into() };
            match (name, &call.venue.key) {
                ("update_board", _) => call.update_board().await,
                (_, RoomKey::Assistant(_)) => assistant::call(&call, name).await,
                (_, RoomKey::Ticket(_)) => ticket::call(&call, name).await,
                _ => schedules::call(&call, name).await,
            }
        };
        called.await.map_err(|error| match error {
            Error::Store(_) => "That could not be done just now.".to_owned(),
            Error::Forbidden(role) => format!("The person who asked would need the role {role} for that."),
            other => other.to_string(),
        })
    }
}

impl Call<'_> {
    fn read<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(super::file::typed(self.arguments.clone())?)
    }

    async fn actor(&self) -> Result<Actor> {
        Actor::asking(self.gateway, self.errand.workspace, self.cue.asker.clone().ok_or(Error::Forbidden(Role::Agent))?).await
    }

    async fn in_room(&self, work: impl FnOnce(&mut Tx<'_>, &mut Room) -> store::Result<()> + Send + 'static) -> Result<()> {
        let Errand { workspace, room, .. } = *self.errand;
        let change = move |tx: &mut Tx<'_>| {
            let mut room = store::room::lock(tx.c, workspace, room)?.ok_or_else(stopped)?;
            work(tx, &mut room)?;
            Ok(room::save(tx, room)?)
        };
        self.gateway.change(change).await
    }

    async fn update_board(&self) -> Result<String> {
        let Board { items } = self.read()?;
        if items.len() > BOARD_ITEMS || items.iter().any(|item| item.text.len() > BOARD_ITEM_BYTES) {
            return Err(Error::Invalid(format!("use up to {BOARD_ITEMS} items of {BOARD_ITEM_BYTES} bytes")));
        }
        let replace = |_: &mut Tx<'_>, room: &mut Room| {
            room.floor.board = items;
            Ok(())
        };
        self.in_room(replace).await.map(|()| "The board is updated.".to_owned())
    }
}

fn tool<T: JsonSchema>(name: &str, description: &str) -> Option<Tool> {
    let settings = schemars::generate::SchemaSettings::draft07().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.as_object_mut()?.entry("properties").or_insert_with(|| json!({}));
    Some(Tool {
        name: name.to_owned(),
        description: description.to_owned(),
        parameters: serde_json::value::to_raw_value(&schema).ok()?,
    })
}

fn stopped() -> Error {
    Error::Conflict("this run has been stopped".to_owned())
}
