use std::fmt::Write;
use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow};

use super::storage::Common;
use crate::actions::file::{Fault, File, Surroundings, describe};
use crate::actions::{self, Error};
use crate::domain::text::decode;
use crate::knowledge::read::{Document, MOST_FILE_BYTES, Reader};

/// Room for hundreds of agents.
const MOST_WORKSPACE_BYTES: u64 = 16 << 20;

/// The workspace file's folder, and this process's environment.
struct Folder<'a>(&'a Path, Reader);

impl Surroundings for Folder<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn document(&self, path: &str) -> Result<Document, String> {
        let bytes = read(&self.0.join(path), MOST_FILE_BYTES);
        let document = self.1.read_blocking(
            path,
            &bytes.map_err(|error| format!("{error}; paths start at the workspace file's folder"))?,
            None,
        )?;
        if !document.remark.is_empty() {
            tracing::warn!("{path}: {}", document.remark);
        }
        Ok(document)
    }
}

pub(super) async fn run(common: &Common, path: &Path, approve: bool) -> anyhow::Result<String> {
    let name = path.display().to_string();
    let bytes = read(path, MOST_WORKSPACE_BYTES).with_context(|| name.clone())?;
    let text = decode(&bytes).with_context(|| format!("{name}: it is not UTF-8 text; save it as UTF-8"))?;
    let refuse = |fault| anyhow!("{}\nNothing was changed.", describe(&name, &text, &fault));
    let file = File::read(&text, &Folder(path.parent().unwrap_or(path), common.reader()?)).map_err(refuse)?;
    let applied = actions::apply::apply(&common.open().await?, file, approve).await.map_err(|error| match error {
        Error::Setup(problem) => refuse(Fault::Content(problem)),
        other => other.into(),
    })?;
    let mut report = format!("Applied the workspace `{}`.\n", applied.workspace.slug);
    if applied.is_new {
        writeln!(
            report,
            "It is new, in {}.",
            if common.is_sqlite() { common.folder()?.0.display().to_string() } else { "PostgreSQL".to_owned() }
        )?;
    }
    for key in &applied.inactive {
        writeln!(report, "`{key}` is switched off, until it has `active = true`.")?;
    }
    for (team, alias) in &applied.pending {
        writeln!(report, "Pending: `{alias}` in the team `{team}`.")?;
    }
    if !applied.pending.is_empty() {
        report.push_str("A pending specialist is not consulted. To approve those in a file, apply it with --approve.\n");
    }
    for team in &applied.drafts {
        writeln!(report, "The team `{team}` is protected. Its customers get these edits once an owner releases its draft.")?;
    }
    Ok(report)
}

fn read(path: &Path, most: u64) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(path)?.take(most + 1), Vec::new());
    file.read_to_end(&mut bytes)?;
    if file.limit() == 0 {
        Err(std::io::Error::other(format!("it is larger than {} MB; split it", most >> 20)))
    } else {
        Ok(bytes)
    }
}
