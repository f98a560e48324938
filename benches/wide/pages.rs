//! Every page of the console, and all that the API reads.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::{from_value, json};
use sotto::actions::provider::Slot;
use sotto::actions::{self, Actor};
use sotto::cli::serve::Server;
use sotto::domain::calendar::Month;
use sotto::domain::case::MOST_CASES;
use sotto::domain::id::ConversationId;
use sotto::domain::plan::Responder;
use sotto::domain::receipt::Step;
use sotto::domain::role::Role;

use crate::{REQUESTS, percentile, report};

const CHANNELS: usize = 6;
const QUERIES: [&str; 20] = [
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
    "tickets?view=board",
    "tickets?view=board&q=problem",
    "tickets?view=board&team=support&assignee=nobody",
    "tickets?status=cancelled",
    "tickets?assignee=agent:billing",
    "tickets?q=problem+with+order",
    "tickets?q=word3+word300+word4000",
    "tickets?q=word1+word2&status=todo",
];
const GOAL: Duration = Duration::from_millis(50);

/// An owner who is signed in, with something of each kind to look at.
pub struct Visit {
    client: reqwest::Client,
    cookie: String,
    test: String,
    /// Those of the test.
    pub steps: Vec<Step>,
}

impl Visit {
    pub async fn prepare(server: &Server, actor: &Actor) -> anyhow::Result<Self> {
        let (gateway, team) = (&server.gateway, Responder::Team("support".to_owned()));
        let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build()?;
        let form = [("name", "Owner"), ("email", "owner@shop.example"), ("password", "a long password"), ("company", "Other")];
        let entered = client.post(server.owner_link.as_ref().context("the database is not empty")?).form(&form).send().await?;
        let cookie = entered.headers().get(SET_COOKIE).context("nobody is signed in")?.to_str()?.to_owned();
        for _ in 1..CHANNELS {
            actions::channel::save(
                gateway,
                actor,
                Slot::New(String::new()),
                from_value(json!({ "kind": "web", "responder": team }))?,
            )
            .await?;
        }
        actions::provider::save(gateway, actor, Slot::Key("main".to_owned()), from_value(json!({ "kind": "openai" }))?).await?;
        let run =
            actions::test::start(gateway, actor, team, None, "I was charged twice and my parcel is late".to_owned()).await?;
        let (test, (_, receipt)) = (run.conversation.id.to_string(), run.finish(gateway).await?);
        Ok(Self { client, cookie, test, steps: receipt.steps })
    }

    /// Returns those that miss the goal.
    pub async fn time(
        self,
        server: &Server,
        actor: &Actor,
        conversation: ConversationId,
        ticket: String,
    ) -> anyhow::Result<Vec<String>> {
        let (gateway, Self { client, cookie, test: run, .. }) = (&server.gateway, self);
        let token = actions::token::create(gateway, actor, Role::Owner, "Benchmark").await?;
        let (mut results, last_month) = (Vec::new(), Month::of(gateway.clock.now()).plus(-1));
        let row = actions::inbox::list(gateway, actor, Default::default(), 1).await?.pop().context("nobody waits")?;
        let contact = row.contact.context("it has no contact")?.id.to_string();
        let schedule = r#"{"name": "Report", "agent": "front", "instructions": "Sum up.", "rhythm": {"every": "day", "at": "09:00"}, "time_zone": "UTC"}"#;
        let schedule = actions::schedule::save(gateway, actor, None, serde_json::from_str(schedule)?).await?.id.to_string();
        let own = actions::case::list(gateway, actor, "support", None, MOST_CASES).await?.len();
        let cases = String::from_iter((own..MOST_CASES).map(|number| format!("Case {number},My parcel is late,tracking\n")));
        actions::case::import(gateway, actor, "support", format!("name,message,present\n{cases}").into()).await?;
        actions::release::protect(gateway, actor, "support", true).await?;
        actions::team::disconnect(gateway, actor, "support", "shipping".to_owned()).await?;
        let start = Instant::now();
        let replay = actions::replay::run(gateway, actor, "support", Default::default(), None, |_| {}).await?.id.to_string();
        report(start.elapsed(), "a replay of 1,000 cases");
        let owners = [
            ("contacts", contact),
            ("schedules", schedule),
            ("replays", replay),
            ("work", crate::tickets::chat(gateway, actor).await?),
        ];
        for path in paths(&conversation.to_string(), &owners, &run) {
            let path = path.replace("{ticket}", &ticket);
            let url = format!(
                "http://{}{path}{}month={last_month}&run={run}",
                server.address,
                if path.contains('?') { '&' } else { '?' }
            );
            let (url, mut times) =
                (if path.contains("/agents/") { format!("http://{}{path}", server.address) } else { url }, Vec::new());
            for _ in 0..REQUESTS {
                let start = Instant::now();
                let answer = client.get(&url).header(COOKIE, &cookie).bearer_auth(&token).send().await?;
                ensure!(answer.status() == 200, "{path} answered {}", answer.status());
                answer.bytes().await?;
                times.push(start.elapsed());
            }
            results.push((percentile(times), path));
        }
        results.sort();
        results.iter().for_each(|(time, path)| report(*time, path));
        Ok(results.into_iter().filter(|(time, _)| *time >= GOAL).map(|(_, path)| path).collect())
    }
}

/// All that can be read in a workspace, but for downloads, a provider's or an MCP server's own list and the player's events.
fn paths(conversation: &str, owners: &[(&str, String)], test: &str) -> Vec<String> {
    let names = [
        ("workspace", "shop"),
        ("team", "support"),
        ("agent", "billing"),
        ("channel", "web"),
        ("provider", "main"),
        ("kind", "email"),
        ("key", "refund"),
        ("seq", "2"),
        ("room", "team:support"),
        ("id", conversation),
    ];
    let is_timed = |path: &&str| {
        (path.starts_with("/app/") || path.starts_with("/api/"))
            && !["{index}", "/original", "/models", "/events", "/export"].iter().any(|end| path.ends_with(end))
            && !path.contains("/mcp/")
    };
    let named = |path: &str| {
        let path = owners
            .iter()
            .fold(path.to_owned(), |path, (kind, id)| path.replace(&format!("{kind}/{{id}}"), &format!("{kind}/{id}")));
        let path = if path.contains("{seq}") { path.replace("{id}", test) } else { path };
        names.iter().fold(path, |path, (name, value)| path.replace(&format!("{{{name}}}"), value))
    };
    let (routes, queries) = (sotto::web::every_route(), QUERIES.iter().map(|query| format!("/app/shop/{query}")));
    routes.iter().filter_map(|route| route.strip_prefix("GET ")).filter(is_timed).map(named).chain(queries).collect()
}
