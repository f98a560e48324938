//! Times every page of the console, and the API's lists, over a large history. `docs/performance.md` has the method.

mod history;

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::{Args, Command, FromArgMatches};
use reqwest::header::{COOKIE, SET_COOKIE};
use sotto::actions::file::ChannelEntry;
use sotto::actions::provider::Slot;
use sotto::actions::{self, Actor};
use sotto::cli::serve::Server;
use sotto::cli::settings::Serve;
use sotto::domain::calendar::Month;
use sotto::domain::clock::Clock;
use sotto::domain::plan::Responder;
use sotto::domain::role::Role;

const REQUESTS: usize = 100;
const CHANNELS: usize = 6;
const QUERIES: [&str; 12] = [
    "inbox?view=resolved",
    "inbox?view=resolved&channel=web",
    "inbox?view=resolved&label=label1",
    "inbox?view=automated&label=label31&channel=web",
    "inbox?view=resolved&label=unused",
    "inbox?q=word1",
    "inbox?q=word60000",
    "inbox?q=word1+word2+word3",
    "inbox?q=word1+word60000",
    "inbox?q=word300+word400+word500",
    "inbox?q=word1&label=label31",
    "contacts?q=nobody",
];
const GOAL: Duration = Duration::from_millis(50);

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let messages = std::env::args().nth(1).map_or(Ok(1_000_000), |count| count.parse())?;
    let (folder, command) = (tempfile::tempdir()?, Serve::augment_args(Command::new("pages")));
    let flags = command.get_matches_from(["pages", "--listen=127.0.0.1:0", "--data", &folder.path().to_string_lossy()]);
    let server = Server::start(Serve::from_arg_matches(&flags)?, Clock::default()).await?;
    let (gateway, team) = (&server.gateway, Responder::Team("support".to_owned()));
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build()?;
    let form = [("name", "Owner"), ("email", "owner@shop.example"), ("password", "a long password"), ("company", "Other")];
    let entered = client.post(server.owner_link.as_ref().context("the database is not empty")?).form(&form).send().await?;
    let cookie = entered.headers().get(SET_COOKIE).context("nobody is signed in")?.to_str()?.to_owned();

    let actor = Actor::operator(gateway, "shop").await?;
    for _ in 1..CHANNELS {
        let (kind, responder, settings) = ("web".to_owned(), team.clone(), Default::default());
        let entry =
            ChannelEntry { kind, responder, active: None, drafts: None, sends_per_second: None, disclosure: None, settings };
        actions::channel::save(gateway, &actor, Slot::New(String::new()), entry).await?;
    }
    let provider = [("kind".to_owned(), "openai".into())].into_iter().collect();
    actions::provider::save(gateway, &actor, Slot::Key("main".to_owned()), provider).await?;
    let test = actions::test::start(gateway, &actor, team, None, "I was charged twice and my parcel is late".to_owned()).await?;
    let (run, (_, receipt)) = (test.conversation.id.to_string(), test.finish(gateway).await?);
    history::write(gateway, &actor.workspace(gateway, Role::Owner)?, messages, receipt.steps).await?;

    let token = actions::token::create(gateway, &actor, Role::Owner, "Benchmark").await?;
    let (mut results, last_month) = (Vec::new(), Month::of(gateway.clock.now()).plus(-1));
    let row = actions::inbox::list(gateway, &actor, Default::default(), 1).await?.pop().context("nobody waits")?;
    let contact = row.contact.context("it has no contact")?.id.to_string();
    let schedule = r#"{"name": "Report", "agent": "front", "instructions": "Sum up.", "rhythm": {"every": "day", "at": "09:00"}, "time_zone": "UTC"}"#;
    let schedule = actions::schedule::save(gateway, &actor, None, serde_json::from_str(schedule)?).await?.id.to_string();
    for path in paths(&row.conversation.id.to_string(), &contact, &schedule, &run) {
        let url =
            format!("http://{}{path}{}month={last_month}&run={run}", server.address, if path.contains('?') { '&' } else { '?' });
        let (url, mut times) =
            (if path.contains("/agents/") { format!("http://{}{path}", server.address) } else { url }, Vec::new());
        for _ in 0..REQUESTS {
            let start = Instant::now();
            let answer = client.get(&url).header(COOKIE, &cookie).bearer_auth(&token).send().await?;
            ensure!(answer.status() == 200, "{path} answered {}", answer.status());
            answer.bytes().await?;
            times.push(start.elapsed());
        }
        times.sort();
        results.push((times.get(REQUESTS * 95 / 100 - 1).copied().unwrap_or_default(), path));
    }
    results.sort();
    results.iter().for_each(|(time, path)| println!("{:7.2} ms  {path}", time.as_secs_f64() * 1_000.0));
    println!("That is the 95th percentile of {REQUESTS} requests, with {messages} messages stored.");
    server.stop().await;
    ensure!(results.iter().all(|(time, _)| *time < GOAL), "a page is slower than {GOAL:?}");
    Ok(())
}

/// All that can be read in a workspace, but for downloads, a provider's or an MCP server's own list and the player's events.
fn paths(conversation: &str, contact: &str, schedule: &str, test: &str) -> Vec<String> {
    let names = [
        ("workspace", "shop"),
        ("team", "support"),
        ("agent", "billing"),
        ("channel", "web"),
        ("provider", "main"),
        ("kind", "email"),
        ("key", "refund"),
        ("seq", "2"),
        ("id", conversation),
    ];
    let is_timed = |path: &&str| {
        (path.starts_with("/app/") || path.starts_with("/api/"))
            && !["{index}", "/original", "/models", "/events", "/export"].iter().any(|end| path.ends_with(end))
            && !path.contains("/mcp/")
    };
    let named = |path: &str| {
        let path = path
            .replace("contacts/{id}", &format!("contacts/{contact}"))
            .replace("schedules/{id}", &format!("schedules/{schedule}"));
        let path = if path.contains("{seq}") { path.replace("{id}", test) } else { path };
        names.iter().fold(path, |path, (name, value)| path.replace(&format!("{{{name}}}"), value))
    };
    let (routes, queries) = (sotto::web::every_route(), QUERIES.iter().map(|query| format!("/app/shop/{query}")));
    routes.iter().filter_map(|route| route.strip_prefix("GET ")).filter(is_timed).map(named).chain(queries).collect()
}
