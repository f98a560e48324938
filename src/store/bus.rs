//! Short notes between nodes, by `LISTEN` and `NOTIFY`. They only make things prompt, so one may be lost.

use std::time::Duration;

use tokio::sync::mpsc::Receiver;
use tokio_postgres::AsyncMessage;

use super::database::Postgres;
use super::{Database, Error, Result};

const AT_ONCE: usize = 256;
const RECONNECT_AFTER: Duration = Duration::from_millis(500);

/// `heard` gets every node's notes, and None whenever some may have been missed.
pub async fn run(database: Database, mut outgoing: Receiver<String>, heard: impl Fn(Option<&str>)) {
    let Database::Postgres(postgres) = database else { return };
    while let Err(error) = exchange(&postgres, &mut outgoing, &heard).await {
        tracing::debug!(%error, "the link to the other nodes broke");
        tokio::time::sleep(RECONNECT_AFTER).await;
    }
}

/// Notes go outside any transaction of ours, since PostgreSQL commits those that notify one at a time.
async fn exchange(postgres: &Postgres, outgoing: &mut Receiver<String>, heard: &impl Fn(Option<&str>)) -> Result<()> {
    let (client, mut link) = postgres.connect().await?;
    let listen = async {
        while let Some(Ok(message)) = std::future::poll_fn(|context| link.poll_message(context)).await {
            if let AsyncMessage::Notification(note) = message {
                heard(Some(note.payload()));
            }
        }
    };
    let send = async {
        client.batch_execute("SET synchronous_commit = off; LISTEN sotto").await?;
        heard(None);
        let (statement, mut notes) =
            (client.prepare("SELECT pg_notify('sotto', note) FROM unnest($1::text[]) note").await?, Vec::new());
        while outgoing.recv_many(&mut notes, AT_ONCE).await > 0 {
            client.execute(&statement, &[&std::mem::take(&mut notes)]).await?;
        }
        Ok(())
    };
    tokio::select! {
        () = listen => Err(Error::Unavailable("the connection closed".to_owned())),
        sent = send => sent.map_err(|error: tokio_postgres::Error| Error::Unavailable(error.to_string())),
    }
}
