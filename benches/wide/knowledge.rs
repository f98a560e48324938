//! Importing and searching one agent's knowledge.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use sotto::actions::{self, Actor};
use sotto::domain::attachment::Upload;
use sotto::domain::knowledge::{ImportState, Passage, Source};
use sotto::domain::plan::Responder;
use sotto::gateway::Gateway;
use sotto::knowledge::{Index, Stock, Vector};

use crate::{percentile, report};

const QUESTIONS: usize = 1_000;
const DIMENSIONS: usize = 1_536;

pub async fn time(gateway: &Arc<Gateway>, actor: &Actor, count: usize) -> anyhow::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let passages = Vec::from_iter((0..count).map(|_| Passage::new(vec![words(&mut random, 6)], words(&mut random, 60))));
    let questions = Vec::from_iter((0..QUESTIONS).map(|number| words(&mut random, 2 + number % 12)));
    through_the_gateway(gateway, actor, &passages, &questions).await?;

    let shelf = Source::new(String::new(), &passages).shelf;
    let mut vector = || Vector::of(&Vec::from_iter((0..DIMENSIONS).map(|_| random.f32() - 0.5)));
    let index = Index::build(vec![Stock { owner: String::new(), hint: String::new(), shelf, passages }], &Default::default())?;
    let index = index.with_vectors(|_| Some(vector()));
    for (name, meaning) in [("by words", None), ("fused", Some(vector()))] {
        let time = |question: &String| {
            let start = Instant::now();
            std::hint::black_box(index.search_with(question, meaning.as_ref(), 3));
            start.elapsed()
        };
        report(percentile(questions.iter().map(time).collect()), &format!("knowledge: search {name}"));
    }
    Ok(())
}

async fn through_the_gateway(
    gateway: &Arc<Gateway>,
    actor: &Actor,
    passages: &[Passage],
    questions: &[String],
) -> anyhow::Result<()> {
    let text: String = passages.iter().map(|passage| format!("## {}\n{}\n", passage.title(), passage.text)).collect();
    let (megabytes, start) = (text.len() >> 20, Instant::now());
    let file = Upload { name: "all.md".to_owned(), mime: String::new(), bytes: text.into() };
    actions::knowledge::upload(gateway, actor, "billing".to_owned(), vec![file], false).await?;
    let import = loop {
        tokio::time::sleep(Duration::from_millis(5)).await;
        if let Some(import) = actions::knowledge::imports(gateway, actor).await?.pop().filter(|it| !it.is_under_way()) {
            break import;
        }
    };
    ensure!(import.state == ImportState::Ready, "{}", import.remark);
    report(start.elapsed(), &format!("knowledge: import of {} passages, {megabytes} MB", passages.len()));
    gateway.refresh().await?;
    let mut times = Vec::new();
    for question in questions {
        let (start, team) = (Instant::now(), Responder::Team("support".to_owned()));
        actions::test::start(gateway, actor, team, None, question.clone()).await?.finish(gateway).await?;
        times.push(start.elapsed());
    }
    report(*times.first().context("nothing was asked")?, "knowledge: the first turn, which waits for the index");
    report(percentile(times), "knowledge: a whole turn of `builtin`");
    Ok(())
}

/// Of 100,000, with frequencies that fall as a real text's do.
fn words(random: &mut fastrand::Rng, count: usize) -> String {
    Vec::from_iter((0..count).map(|_| format!("w{:.0}", 100_000_f64.powf(random.f64())))).join(" ")
}
