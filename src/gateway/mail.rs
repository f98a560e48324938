//! Mail outside any conversation. It goes out as a job, so that it outlasts a crash or an outage.

use channels::{Outbound, RichText, SendError};

use super::catalog::Workspace;
use super::jobs::{self, Finish};
use super::{Gateway, Tx, media};
use crate::domain::attachment::Attachment;
use crate::domain::id::{JobId, WorkspaceId};
use crate::domain::job::{Letter, Task};
use crate::store::Result;

impl Gateway {
    pub fn can_mail(&self) -> bool {
        self.mailer.is_some()
    }

    pub fn can_mail_from(&self, workspace: &Workspace) -> bool {
        self.can_mail() || workspace.channels.values().any(|channel| channel.is_mail() && channel.setup.active)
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
    jobs::enqueue(tx, workspace, &Task::Mail(seal(tx.gateway, letter)?))
}

pub(super) fn enqueue_from_workspace(tx: &mut Tx<'_>, workspace: WorkspaceId, letter: &Letter) -> Result<()> {
    jobs::enqueue(tx, workspace, &Task::Letter(seal(tx.gateway, letter)?))
}

pub(super) async fn send(gateway: &Gateway, sealed: &str) -> Result<Finish> {
    let Some(mailer) = &gateway.mailer else { return Ok(Finish::TryAgain) };
    let letter = unseal(gateway, sealed)?;
    let sent = mailer.send(letter).await.inspect_err(|error| tracing::warn!(%error, "a mail to staff could not be sent"));
    Ok(if sent.is_ok() { Finish::Done } else { Finish::TryAgain })
}

pub(super) async fn send_letter(gateway: &Gateway, workspace: WorkspaceId, job: JobId, sealed: &str) -> Result<Finish> {
    let Some(workspace) = gateway.catalog.get(workspace) else { return Ok(Finish::TryAgain) };
    Ok(match from_workspace(gateway, &workspace, unseal(gateway, sealed)?, Vec::new(), (&job.to_string(), true)).await {
        Ok(()) | Err(SendError::OutcomeUnknown(_) | SendError::Refused(_)) => Finish::Done,
        Err(_) => Finish::TryAgain,
    })
}

/// Through an email channel where there is one, so that an answer comes back to the inbox.
pub(super) async fn from_workspace(
    gateway: &Gateway,
    workspace: &Workspace,
    letter: Letter,
    files: Vec<Attachment>,
    (reference, automated): (&str, bool),
) -> Result<(), SendError> {
    let channel = workspace.channels.values().find(|channel| channel.is_mail() && channel.setup.active);
    match (channel.and_then(|channel| channel.adapter.as_ref()), &gateway.mailer) {
        (Some(adapter), _) => {
            let (context, files) =
                (channels::email::new_thread(&letter.subject), &media::load(gateway, workspace.id, files).await?);
            let outbound =
                Outbound { to: &letter.to, reference, attempt: 1, automated, is_late: false, context: context.as_deref(), files };
            adapter.send(&outbound, &RichText::from_markdown(&letter.text)).await.map(drop)
        }
        (None, Some(mailer)) => {
            let text = files
                .iter()
                .fold(letter.text, |text, file| text + "\n\n" + &gateway.link_to(&gateway.file_path(workspace.id, file)));
            mailer.send(Letter { text, ..letter }).await.map_err(SendError::retry)
        }
        (None, None) => Err(SendError::Refused("the workspace has no email channel".to_owned())),
    }
}

fn seal(gateway: &Gateway, letter: &Letter) -> Result<String> {
    Ok(hex::encode(gateway.vault.seal(&serde_json::to_vec(letter)?)?))
}

fn unseal(gateway: &Gateway, sealed: &str) -> Result<Letter> {
    Ok(serde_json::from_slice(&gateway.vault.open(&hex::decode(sealed).unwrap_or_default())?)?)
}
