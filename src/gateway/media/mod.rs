//! Makes an attachment ready: downloads it, and shrinks an image or transcribes a voice note.

mod picture;
pub(super) mod wait;

use std::sync::Arc;

use bytes::Bytes;
use channels::{Download, File, SendError};
use url::Url;

use super::catalog::Workspace;
use super::channel::Channel;
use super::jobs::{self, Finish};
use super::{Gateway, Tx};
use crate::domain::attachment::{Attachment, MediaKind};
use crate::domain::id::WorkspaceId;
use crate::domain::job::{MediaTask, Task};
use crate::domain::message::Author;
use crate::domain::plan::Model;
use crate::domain::setup::Provider;
use crate::domain::text::storable;
use crate::providers;
use crate::store::{self, Conn, Result};

pub(super) async fn prepare(gateway: &Arc<Gateway>, workspace: WorkspaceId, task: MediaTask) -> Result<Finish> {
    let (id, seq) = (task.conversation, task.seq);
    let load = move |c: &mut Conn| Ok(store::conversation::find(c, workspace, id)?.zip(store::message::get(c, id, seq)?));
    let Some((conversation, message)) = gateway.store.read(load).await? else { return Ok(Finish::Done) };
    let Some(mut attachment) = message.attachments.0.into_iter().find(|it| it.file == task.file) else { return Ok(Finish::Done) };
    let Some(channel) = conversation.channel.and_then(|id| gateway.catalog.channel(workspace, id)) else {
        return Ok(Finish::TryAgain);
    };

    let is_limited = conversation.rate_limited_until(gateway.limits.replies_per_contact, gateway.clock.now()).is_some();
    let mut finish = Finish::Done;
    (attachment.is_pending, attachment.problem) = (false, None);
    match fetch(gateway, &channel, &task, &mut attachment).await? {
        Ok(bytes) if attachment.kind == MediaKind::Image => shrink(gateway, workspace, bytes, &mut attachment).await?,
        // Also during a take-over, since the team may get it back. A flood past a rate limit costs nothing.
        Ok(bytes) if attachment.kind == MediaKind::Audio && message.author == Author::Contact && !is_limited => {
            if let Some(workspace) = gateway.catalog.get(workspace) {
                let model = workspace.plans.get(&channel.setup.responder).map(|(_, plan)| &plan.coordinator.model);
                transcribe(gateway, &workspace, model, bytes, &mut attachment).await;
            }
        }
        Ok(_) => {}
        Err(error) => {
            attachment.problem = Some(format!("It could not be fetched: {error}"));
            finish = if matches!(error, SendError::Refused(_)) { Finish::Done } else { Finish::TryAgain };
        }
    }
    gateway.change(move |tx| record(tx, workspace, &task, attachment)).await.map(|()| finish)
}

async fn fetch(
    gateway: &Gateway,
    channel: &Channel,
    task: &MediaTask,
    attachment: &mut Attachment,
) -> Result<Result<Bytes, SendError>> {
    let Some((adapter, source)) = channel.adapter.as_ref().zip(task.source.as_ref()) else {
        return Ok(gateway
            .files
            .get(channel.workspace, &task.file)
            .await?
            .ok_or_else(|| SendError::retry("it is not on this node")));
    };
    let (bytes, mime) = match adapter.download(source).await {
        Ok(Download { bytes, mime }) => (Bytes::from(bytes), mime),
        Err(error) => return Ok(Err(error)),
    };
    gateway.files.put(channel.workspace, &task.file, bytes.clone()).await?;
    (attachment.bytes, attachment.mime) = (Some(bytes.len()), attachment.mime.take().or(mime));
    Ok(Ok(bytes))
}

/// For files that staff have just stored. `model` is that of whoever is to hear a voice note.
pub async fn make_ready(gateway: &Gateway, workspace: &Workspace, model: Option<&Model>, files: &mut [Attachment]) -> Result<()> {
    for file in files.iter_mut().filter(|file| matches!(file.kind, MediaKind::Image | MediaKind::Audio)) {
        match gateway.files.get(workspace.id, &file.file).await? {
            Some(bytes) if file.kind == MediaKind::Image => shrink(gateway, workspace.id, bytes, file).await?,
            Some(bytes) => transcribe(gateway, workspace, model, bytes, file).await,
            None => {}
        }
    }
    Ok(())
}

async fn shrink(gateway: &Gateway, workspace: WorkspaceId, image: Bytes, attachment: &mut Attachment) -> Result<()> {
    match picture::shrink(image).await {
        Ok(small) => {
            gateway.files.put(workspace, &attachment.file.picture(), small.into()).await?;
            attachment.has_picture = true;
        }
        Err(error) => attachment.problem = Some(format!("No model is shown it: {error}")),
    }
    Ok(())
}

async fn transcribe(gateway: &Gateway, workspace: &Workspace, model: Option<&Model>, audio: Bytes, attachment: &mut Attachment) {
    let Some(Model::Hosted { provider, name: model }) = model else { return };
    let Some(provider) = workspace.setup.providers.get(provider).and_then(|it| Provider::parse(it).ok()) else { return };
    match providers::transcribe(provider, model, &gateway.net, audio, attachment.mime.as_deref()).await {
        Ok(words) => attachment.transcript = words.map(storable),
        Err(failure) => {
            tracing::warn!(workspace = workspace.slug, %failure, "a voice note was not transcribed");
            // A provider's own words may tell of its account.
            attachment.problem = Some("The provider did not transcribe it. The gateway's log says why.".to_owned());
        }
    }
}

fn record(tx: &mut Tx<'_>, workspace: WorkspaceId, task: &MediaTask, attachment: Attachment) -> Result<()> {
    store::conversation::lock(tx.c, workspace, task.conversation)?;
    let Some(mut message) = store::message::get(tx.c, task.conversation, task.seq)? else {
        return jobs::enqueue(tx, workspace, &Task::Erase(vec![attachment.file]));
    };
    match message.attachments.0.iter_mut().find(|it| it.file == task.file) {
        Some(stored) => *stored = attachment,
        // The contact deleted the message meanwhile.
        None => return jobs::enqueue(tx, workspace, &Task::Erase(vec![attachment.file])),
    }
    store::message::save_content(tx.c, task.conversation, &message)
}

/// Stored attachments, ready to be sent.
pub(super) async fn load(gateway: &Gateway, workspace: WorkspaceId, all: Vec<Attachment>) -> Result<Vec<File>, SendError> {
    let mut files = Vec::new();
    for attachment in all {
        let bytes = gateway.files.get(workspace, &attachment.file).await.map_err(SendError::retry)?;
        let bytes = bytes.ok_or_else(|| SendError::retry("the file is not on this node"))?.into();
        let url = Url::parse(&gateway.link_to(&gateway.file_path(workspace, &attachment))).ok();
        files.push(File { name: attachment.name.unwrap_or_default(), mime: attachment.mime.unwrap_or_default(), bytes, url });
    }
    Ok(files)
}
