//! Times importing and searching a large knowledge base. `docs/performance.md` has the method.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::{Args, Command, FromArgMatches};
use sotto::actions::{self, Actor};
use sotto::cli::serve::Server;
use sotto::cli::settings::Serve;
use sotto::domain::attachment::Upload;
use sotto::domain::clock::Clock;
use sotto::domain::knowledge::{ImportState, Passage, Source};
use sotto::domain::plan::Responder;
use sotto::knowledge::{Index, Stock, Vector, read};

const QUESTIONS: usize = 1_000;
const DIMENSIONS: usize = 1_536;
const GOAL: Duration = Duration::from_millis(10);

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    // The gateway reads files through a child of the program that it runs in.
    if let [_, command, _, name] = Vec::from_iter(std::env::args()).as_slice()
        && command == read::COMMAND
    {
        return read::serve(name, None);
    }
    let mut random = fastrand::Rng::with_seed(1);
    for count in [1_000, 10_000, 100_000] {
        let passages = Vec::from_iter((0..count).map(|_| Passage::new(vec![words(&mut random, 6)], words(&mut random, 60))));
        let questions = Vec::from_iter((0..QUESTIONS).map(|number| words(&mut random, 2 + number % 12)));
        println!("{count} passages");
        through_the_gateway(&passages, &questions).await?;

        let shelf = Source::new(String::new(), &passages).shelf;
        let mut vector = || Vector::of(&Vec::from_iter((0..DIMENSIONS).map(|_| random.f32() - 0.5)));
        let index =
            Index::build(vec![Stock { owner: String::new(), hint: String::new(), shelf, passages }], &Default::default())?;
        let index = index.with_vectors(|_| Some(vector()));
        for (name, meaning) in [("by words", None), ("fused", Some(vector()))] {
            let time = |question: &String| {
                let start = Instant::now();
                std::hint::black_box(index.search_with(question, meaning.as_ref(), 3));
                start.elapsed()
            };
            let p95 = percentile(questions.iter().map(time).collect());
            println!("  search {name}: {p95:.2?}");
            ensure!(p95 < GOAL, "a search is slower than {GOAL:?}");
        }
    }
    Ok(())
}

async fn through_the_gateway(passages: &[Passage], questions: &[String]) -> anyhow::Result<()> {
    let (folder, command) = (tempfile::tempdir()?, Serve::augment_args(Command::new("knowledge")));
    let flags = command.get_matches_from(["knowledge", "--listen=127.0.0.1:0", "--data", &folder.path().to_string_lossy()]);
    let server = Server::start(Serve::from_arg_matches(&flags)?, Clock::default()).await?;
    let (gateway, actor) = (&server.gateway, Actor::operator(&server.gateway, "shop").await?);
    let text: String = passages.iter().map(|passage| format!("## {}\n{}\n", passage.title(), passage.text)).collect();
    let (megabytes, start) = (text.len() >> 20, Instant::now());
    let file = Upload { name: "all.md".to_owned(), mime: String::new(), bytes: text.into() };
    actions::knowledge::upload(gateway, &actor, "billing".to_owned(), vec![file], false).await?;
    let import = loop {
        tokio::time::sleep(Duration::from_millis(5)).await;
        if let Some(import) = actions::knowledge::imports(gateway, &actor).await?.pop().filter(|it| !it.is_under_way()) {
            break import;
        }
    };
    ensure!(import.state == ImportState::Ready, "{}", import.remark);
    println!("  import of {megabytes} MB: {:.2?}", start.elapsed());
    gateway.refresh().await?;
    let mut times = Vec::new();
    for question in questions {
        let (start, team) = (Instant::now(), Responder::Team("support".to_owned()));
        actions::test::start(gateway, &actor, team, None, question.clone()).await?.finish(gateway).await?;
        times.push(start.elapsed());
    }
    println!("  first turn, which waits for the index: {:.2?}", times.first().context("nothing was asked")?);
    println!("  whole turn of `builtin`: {:.2?}", percentile(times));
    server.stop().await;
    Ok(())
}

/// Of 100,000, with frequencies that fall as a real text's do.
fn words(random: &mut fastrand::Rng, count: usize) -> String {
    Vec::from_iter((0..count).map(|_| format!("w{:.0}", 100_000_f64.powf(random.f64())))).join(" ")
}

/// The 95th.
fn percentile(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.get(times.len() * 95 / 100).copied().unwrap_or_default()
}
