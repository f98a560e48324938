//! The manual against the program: its links, commands, settings, examples and requests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use toml::Table;

use crate::support::prelude::*;

/// These are no flags: the logger reads the first two, and the tests the others.
const READ_ELSEWHERE: [&str; 5] = ["SOTTO_LOG", "SOTTO_LOG_FORMAT", "SOTTO_BIN", "SOTTO_SCREENSHOTS", "SOTTO_TEST_SEEDS"];
const SECRET: &str = "123456789:a-secret-of-more-than-32-characters";

#[derive(Default)]
struct Page {
    path: PathBuf,
    text: String,
    anchors: Vec<String>,
    links: Vec<String>,
    /// Code within a sentence, and the lines of shell blocks.
    spans: Vec<String>,
    examples: Vec<String>,
}

fn pages() -> Vec<Page> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = files(&root.join("docs")).into_iter().chain(["README.md", "ARCHITECTURE.md"].map(|name| root.join(name)));
    paths.filter(|path| path.extension().unwrap() == "md").map(read).collect()
}

fn read(path: PathBuf) -> Page {
    let text = std::fs::read_to_string(&path).unwrap();
    let (mut page, mut block, mut is_heading) = (Page { path, text: text.clone(), ..Page::default() }, String::new(), false);
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => page.links.push(dest_url.to_string()),
            Event::Start(Tag::Heading { .. }) => is_heading = true,
            Event::End(TagEnd::Heading(_)) => is_heading = false,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                block = language.to_string();
                page.examples.extend((block == "toml").then(String::new));
            }
            Event::End(TagEnd::CodeBlock) => block.clear(),
            Event::Text(words) if is_heading => {
                page.anchors.push(words.to_lowercase().replace(' ', "-").replace([',', '\''], ""))
            }
            Event::Text(code) if block == "toml" => page.examples.last_mut().unwrap().push_str(&code),
            Event::Text(code) if block == "sh" => page.spans.extend(code.lines().map(str::to_owned)),
            Event::Code(code) => page.spans.push(code.to_string()),
            _ => {}
        }
    }
    page
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let pages = pages();
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            assert!(
                target.exists() && (anchor.is_empty() || read(target).anchors.contains(&anchor.into())),
                "{:?}: {link}",
                page.path
            );
        }
    }
    let readme = pages.iter().find(|page| page.path.ends_with("README.md")).unwrap();
    for page in pages.iter().filter(|page| page.path != readme.path) {
        assert!(readme.links.iter().any(|link| page.path.ends_with(link)), "{:?}", page.path);
    }
}

#[test]
fn every_command_exists_with_its_flags() {
    let (program, mut used) = (sotto::cli::Cli::command(), BTreeSet::new());
    for span in pages().iter().flat_map(|page| &page.spans) {
        let mut parts = span.split('#').next().unwrap().split([' ', '[', ']', ')']).filter(|it| !it.is_empty());
        let program_name = parts.find(|part| !part.contains('=') || part.contains("$("));
        if !program_name.is_some_and(|name| name.ends_with("sotto")) {
            continue;
        }
        let mut command = &program;
        for part in parts {
            if let Some(flag) = part.strip_prefix("--") {
                assert!(flag == "help" || command.get_arguments().any(|it| it.get_long() == Some(flag)), "{span}: {part}");
            } else if command.has_subcommands() && part.starts_with(char::is_lowercase) {
                let named = part.split('|').map(|name| command.find_subcommand(name).unwrap_or_else(|| panic!("{span}: {name}")));
                command = Vec::from_iter(named)[0];
                used.insert(command.get_name());
            }
        }
    }
    assert_eq!(
        Vec::from_iter(
            program.get_subcommands().filter(|it| !it.is_hide_set() && !used.contains(it.get_name())).map(Command::get_name)
        ),
        [""; 0]
    );
}

#[test]
fn the_settings_are_those_of_the_program() {
    fn variables(command: &Command) -> BTreeSet<String> {
        let own = command.get_arguments().filter_map(|it| Some(it.get_env()?.to_str()?.to_owned()));
        own.chain(command.get_subcommands().flat_map(variables)).collect()
    }
    let (pages, known) = (pages(), variables(&sotto::cli::Cli::command()));
    let written = BTreeSet::from_iter(pages.iter().flat_map(|page| words(&page.text)).map(str::to_owned));
    let is_ours = |name: &&String| name.starts_with("SOTTO_") && *name != "SOTTO_" && !READ_ELSEWHERE.contains(&name.as_str());
    assert_eq!(Vec::from_iter(known.difference(&written).chain(written.difference(&known).filter(is_ours))), [""; 0]);
}

fn merge(table: &mut Table, other: Table) {
    for (key, value) in other {
        match (table.get_mut(&key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(value)) => merge(inner, value),
            (_, value) => drop(table.insert(key, value)),
        }
    }
}

/// The workspace file's example with all of the others in it, and a home that has what they refer to.
async fn every_example() -> (Home, Table) {
    let (mut home, mut file) = (Home::new().await, Table::new());
    for example in pages().iter().flat_map(|page| &page.examples) {
        merge(&mut file, example.parse().unwrap());
        for (name, rest) in example.lines().filter_map(|line| line.split_once("env = \"")?.1.split_once('"')) {
            let shown = rest.split(' ').find(|word| word.contains("://"));
            home.variables.push((String::leak(name.to_owned()), shown.unwrap_or(SECRET).to_owned()));
        }
    }
    home.variables.extend([("SLACK_BOT_TOKEN", "xoxb-1".to_owned()), ("SLACK_APP_TOKEN", "xapp-1".to_owned())]);
    home.write("billing.md", "# Invoices\nThey come by mail.");
    home.write("margins.csv", "item,margin\nTent,20%");
    (home, file)
}

#[tokio::test]
async fn the_examples_make_a_workspace() {
    let (home, file) = every_example().await;
    home.apply(file.to_string(), &["--approve"]).ok();
    assert_eq!(home.export().parse::<Table>().unwrap()["channels"].as_table().unwrap().len(), 6);
}

/// The program lists a table's keys when it meets one that it does not know.
#[tokio::test]
async fn every_key_of_the_workspace_file_is_explained() {
    let ((home, file), pages) = (every_example().await, pages());
    let written =
        BTreeSet::from_iter(pages.iter().flat_map(|page| page.spans.iter().chain(&page.examples)).flat_map(|it| words(it)));
    let channels = file["channels"].as_table().unwrap().keys().map(|key| format!("channels.{key}."));
    let tables = "providers.main. agents.front. teams.support. teams.support.limits. teams.support.chat. teams.support.tickets. \
        teams.support.reviewer. mcp.crm. tools.order_status. slack. ";
    let mut missing = Vec::new();
    for table in tables.split(' ').map(str::to_owned).chain(channels) {
        let mut file = file.clone();
        merge(&mut file, format!("{table}zzz = 1").parse().unwrap());
        let error = home.apply(file.to_string(), &[]).error();
        let keys = Vec::from_iter(error.split("one of ").skip(1).flat_map(|list| list.lines().next().unwrap().split(", ")));
        assert!(keys.len() > 1, "{table}: {error}");
        missing.extend(keys.iter().filter(|key| !written.contains(*key)).map(|key| format!("{table}{key}")));
    }
    assert_eq!(missing, [""; 0]);
}

#[tokio::test]
async fn every_request_is_in_the_generated_reference() {
    let app = TestApp::usual().await;
    let reference: Value = reqwest::get(format!("{}/api/v1/openapi.json", app.url)).await.unwrap().json().await.unwrap();
    let shape =
        |path: &str| Vec::from_iter(path.split('/').map(|part| if part.starts_with('{') { "{}" } else { part })).join("/");
    let pages = Vec::from_iter(pages().into_iter().filter(|page| !page.path.ends_with("web.md")));
    let requests = Vec::from_iter(
        pages
            .iter()
            .flat_map(|page| &page.spans)
            .filter_map(|span| span.split_once(' '))
            .filter(|(method, _)| ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(method)),
    );
    assert!(requests.len() > 10);
    for (method, path) in requests {
        let end = shape(path.trim_start_matches('…').split('?').next().unwrap());
        let fits =
            |(known, methods): (&String, &Value)| shape(known).ends_with(&end) && methods.get(method.to_lowercase()).is_some();
        assert!(reference["paths"].as_object().unwrap().iter().any(fits), "{method} {path}");
    }
}
