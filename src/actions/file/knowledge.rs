//! An entry of an agent's `knowledge`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Surroundings, typed};
use crate::domain::knowledge::{Passage, Site};

/// A path, or a table. It is typed by hand, so that an error can name its key.
#[derive(Serialize, Deserialize)]
pub struct SourceEntry(Value);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a path in quotes, or a table with `file` or `url`")]
struct Keys {
    file: Option<String>,
    url: Option<String>,
    internal: Option<bool>,
    refresh_hours: Option<u32>,
}

/// Without `internal`, a source stays as it is, and a new one is public.
pub enum Known {
    File { name: String, internal: Option<bool>, passages: Vec<Passage> },
    Site { site: Site, internal: Option<bool> },
}

impl SourceEntry {
    pub(super) fn read(&self, surroundings: &dyn Surroundings) -> Result<Known, String> {
        let keys = match &self.0 {
            Value::String(url) if url.contains("://") => Keys { url: Some(url.clone()), ..Keys::default() },
            Value::String(path) => Keys { file: Some(path.clone()), ..Keys::default() },
            table => typed(table.clone()).map_err(|problem| problem.to_string().trim_start_matches(": ").to_owned())?,
        };
        match keys {
            Keys { file: Some(name), url: None, internal, refresh_hours: None } => {
                let document = surroundings.document(&name).map_err(|why| format!("{name}: {why}"))?;
                Ok(Known::File { name, internal, passages: document.passages })
            }
            Keys { file: None, url: Some(url), internal, refresh_hours } => {
                Ok(Known::Site { site: Site::new(&url, refresh_hours).map_err(|problem| problem.to_string())?, internal })
            }
            _ => Err("give either a `file`, or a `url` with its `refresh_hours`".to_owned()),
        }
    }
}
