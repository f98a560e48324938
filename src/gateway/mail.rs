//! Mail to staff. It goes out as a job, so that it outlasts a crash or an outage.

use super::jobs::{self, Finish};
use super::{Gateway, Tx};
use crate::domain::id::WorkspaceId;
use crate::domain::job::{Letter, Task};
use crate::store::Result;

impl Gateway {
    pub fn can_mail(&self) -> bool {
        self.mailer.is_some()
    }

    /// The whole address of a page where that is known. A request's `Host` never goes into a link, since anyone can set it.
    pub fn link_to(&self, path: &str) -> String {
        self.public_url.as_ref().map_or_else(|| format!("/{path}"), |url| format!("{url}{path}"))
    }
}

/// Does nothing where the operator has named no SMTP server.
pub fn enqueue(tx: &mut Tx<'_>, workspace: WorkspaceId, letter: &Letter) -> Result<()> {
    if !tx.gateway.can_mail() {
        return Ok(());
    }
    let sealed = tx.gateway.vault.seal(&serde_json::to_vec(letter)?)?;
    jobs::enqueue(tx, workspace, &Task::Mail(hex::encode(sealed)))
}

pub(super) async fn send(gateway: &Gateway, sealed: &str) -> Result<Finish> {
    let Some(mailer) = &gateway.mailer else { return Ok(Finish::TryAgain) };
    let letter = serde_json::from_slice(&gateway.vault.open(&hex::decode(sealed).unwrap_or_default())?)?;
    let sent = mailer.send(letter).await.inspect_err(|error| tracing::warn!(%error, "a mail to staff could not be sent"));
    Ok(if sent.is_ok() { Finish::Done } else { Finish::TryAgain })
}
