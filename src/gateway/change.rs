//! A transaction, and what follows once it is on disk.

use std::sync::Arc;

use super::Gateway;
use crate::domain::clock::Timestamp;
use crate::store::{Conn, Error};

type Effect = Box<dyn FnOnce(&Arc<Gateway>) + Send>;

pub struct Tx<'a> {
    pub c: &'a mut Conn,
    pub gateway: &'a Gateway,
    pub now: Timestamp,
    effects: Vec<Effect>,
}

impl Tx<'_> {
    /// Dropped unrun if the transaction fails.
    pub fn after_commit(&mut self, effect: impl FnOnce(&Arc<Gateway>) + Send + 'static) {
        self.effects.push(Box::new(effect));
    }
}

impl Gateway {
    /// Runs `work` atomically, and then its effects. Both go on if the caller goes away, as an HTTP client may.
    pub async fn change<T, E>(self: &Arc<Self>, work: impl FnOnce(&mut Tx<'_>) -> Result<T, E> + Send + 'static) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let (gateway, inner) = (self.clone(), self.clone());
        let job = move |c: &mut Conn| {
            let mut tx = Tx { c, gateway: &inner, now: inner.clock.now(), effects: Vec::new() };
            work(&mut tx).map(|value| (value, tx.effects))
        };
        let task = self.spawn(async move {
            let (value, effects) = gateway.store.try_write(job).await?;
            effects.into_iter().for_each(|effect| effect(&gateway));
            Ok(value)
        });
        task.await.unwrap_or_else(|error| Err(Error::Unavailable(error.to_string()).into()))
    }
}
