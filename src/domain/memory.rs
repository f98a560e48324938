//! What agents remember, about a contact or about the workspace.

use diesel::Queryable;
use serde::Serialize;

use super::clock::Timestamp;
use super::id::{ContactId, FactId};
use super::text::one_line;

/// Of one contact, or of the workspace.
pub const MOST_FACTS: usize = 50;
const MOST_CHARACTERS: usize = 300;

#[derive(Debug, Clone, Queryable, Serialize, schemars::JsonSchema)]
pub struct Fact {
    pub id: FactId,
    /// None for one about the workspace.
    pub contact: Option<ContactId>,
    pub text: String,
    pub author: String,
    pub created_at: Timestamp,
}

/// On one line.
pub fn fact_text(text: &str) -> Result<String, String> {
    let text = one_line(text);
    let fits = (1..=MOST_CHARACTERS).contains(&text.chars().count());
    fits.then_some(text).ok_or_else(|| format!("a fact has 1 to {MOST_CHARACTERS} characters"))
}
