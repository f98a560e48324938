//! Fills an installation, and times every interface. `docs/performance.md` has the method.

mod history;
mod jobs;
mod knowledge;
mod pages;
mod platforms;
mod tickets;
mod traffic;

use std::time::{Duration, Instant};

use clap::{Args, Command, FromArgMatches};
use sotto::actions::Actor;
use sotto::cli::serve::Server;
use sotto::cli::settings::Serve;
use sotto::domain::clock::Clock;
use sotto::knowledge::read;

const REQUESTS: usize = 100;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    // The gateway reads files through a child of the program that it runs in.
    if let [_, command, _, name] = Vec::from_iter(std::env::args()).as_slice()
        && command == read::COMMAND
    {
        return read::serve(name, None);
    }
    let messages: usize = std::env::args().nth(1).map_or(Ok(1_000_000), |count| count.parse())?;
    let (folder, command) = (tempfile::tempdir()?, Serve::augment_args(Command::new("wide")));
    let data = folder.path().to_string_lossy();
    let flags = ["wide", "--listen=127.0.0.1:0", "--allow-networks=127.0.0.1", "--data", &data];
    let settings = Serve::from_arg_matches(&command.get_matches_from(flags))?;
    let server = Server::start(settings.clone(), Clock::default()).await?;
    let (gateway, actor) = (&server.gateway, Actor::operator(&server.gateway, "shop").await?);

    let visit = pages::Visit::prepare(&server, &actor).await?;
    let long = history::write(gateway, &actor, messages.try_into()?, visit.steps.clone()).await?;
    jobs::add_workspaces(gateway, messages / 1_000).await?;
    let ticket = timed("opening a ticket for every ten messages", tickets::open(gateway, &actor, messages / 10)).await?;
    let slow_pages = visit.time(&server, &actor, long.id, ticket).await?;
    traffic::time(&server, &actor).await?;
    jobs::time(gateway, &actor, &long, messages / 10).await?;
    knowledge::time(gateway, &actor, messages / 10).await?;
    jobs::time_restart(server, settings).await?;
    anyhow::ensure!(slow_pages.is_empty(), "these pages are too slow: {slow_pages:?}");
    Ok(())
}

fn report(time: Duration, what: &str) {
    println!("{:9.2} ms  {what}", time.as_secs_f64() * 1_000.0);
}

async fn timed<T>(what: &str, work: impl Future<Output = T>) -> T {
    let (start, value) = (Instant::now(), work.await);
    report(start.elapsed(), what);
    value
}

/// The 95th.
fn percentile(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.get(times.len() * 95 / 100 - 1).copied().unwrap_or_default()
}
