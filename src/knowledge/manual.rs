//! Sotto's own docs, for the assistant.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::read::read;
use super::{Index, Stock};
use crate::domain::knowledge::Source;

macro_rules! pages {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../docs/", $name, ".md")))),*] };
}

const PAGES: &[(&str, &str)] = pages!(
    "api" "backups" "console" "https" "inbox" "install" "knowledge" "moving" "people" "performance" "releases" "reliability" "rooms" "running"
    "schedules" "slack" "tickets" "tools" "turns" "upgrading" "usage" "workspace"
    "channels/email" "channels/instagram" "channels/messenger" "channels/telegram" "channels/web" "channels/whatsapp"
);

static INDEX: LazyLock<Option<Index>> = LazyLock::new(|| {
    let stock = |(name, text): &(&str, &str)| {
        let name = format!("docs/{name}.md");
        let passages = read(&name, text.as_bytes(), None).ok()?.passages;
        Some(Stock { owner: String::new(), hint: String::new(), shelf: Source::new(name, &passages).shelf, passages })
    };
    Index::build(PAGES.iter().filter_map(stock).collect(), &HashSet::new()).ok()
});

/// The passages that bear most on `question`, each under its title and page.
pub fn search(question: &str, most: usize) -> Vec<String> {
    let hits = INDEX.iter().flat_map(|index| index.search(question, None, most));
    hits.map(|hit| format!("**{}** ({})\n\n{}", hit.title, hit.shelf.name, hit.text())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_has_every_page() {
        let pages =
            ["docs", "docs/channels"].into_iter().flat_map(|folder| std::fs::read_dir(folder).into_iter().flatten().flatten());
        assert_eq!(pages.filter(|page| page.path().extension().is_some_and(|ending| ending == "md")).count(), super::PAGES.len());
    }
}
