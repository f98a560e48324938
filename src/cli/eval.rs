//! A replay for the owner's CI.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::Args;
use quick_junit::{NonSuccessKind, Report, TestCaseStatus, TestSuite};

use super::ask::Target;
use super::{only, print};
use crate::actions;
use crate::actions::replay::Options;
use crate::domain::replay::{CaseResult, Finding, Replay, ReplayState};
use crate::domain::role::Role;
use crate::domain::text::{duration, grouped};

#[derive(Args)]
pub(super) struct Eval {
    /// Play this CSV file, in place of the team's stored cases
    #[arg(long, value_name = "FILE", conflicts_with = "last")]
    cases: Option<PathBuf>,
    /// Write the results there, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    target: Target,
}

impl Eval {
    pub async fn run(self) -> anyhow::Result<()> {
        let (gateway, actor) = self.target.open().await?;
        let setup = &actor.workspace(&gateway, Role::Admin)?.setup;
        let team = self.target.team.map_or_else(|| only("team", setup.teams.keys().cloned().collect()), Ok)?;
        ensure!(setup.teams.contains_key(&team), "there is no team `{team}`");
        let mut cases = None;
        if let Some(path) = &self.cases {
            let name = || path.display().to_string();
            let (read, ignored) =
                actions::case::read_file(setup, &team, std::fs::read(path).with_context(name)?).await.with_context(name)?;
            // A misspelt column would drop its checks, and the run would pass.
            if let Some(column) = ignored.iter().find(|column| !column.to_lowercase().starts_with("note")) {
                bail!("{}: no check reads the column `{column}`; correct its name, or call it `notes`", name());
            }
            cases = Some(read);
        }
        let replay =
            actions::replay::run(&gateway, &actor, &team, self.options, cases, |result| drop(print(&describe(result)))).await?;
        let results = actions::replay::results(&gateway, &actor, &team, replay.id, 0, usize::MAX).await?;
        if let Some(path) = &self.junit {
            std::fs::write(path, junit(&team, &results).to_string()?).with_context(|| path.display().to_string())?;
        }
        print(&summary(&replay, &setup.budget.currency)?)?;
        ensure!(
            replay.state != ReplayState::OutOfTokens,
            "the tokens ran out after {} of {} cases; raise --tokens, or the monthly cap",
            replay.played(),
            replay.cases
        );
        ensure!(replay.state == ReplayState::Done, "the replay was stopped");
        match (replay.count(Finding::Regressed) + replay.count(Finding::Failing), replay.count(Finding::Unjudged)) {
            (0, 0) => Ok(()),
            (0, unjudged) => bail!("no model judged or played {unjudged} of the cases; name one that works with --judge"),
            (failed, _) => bail!("{failed} of {} cases failed", replay.cases),
        }
    }
}

fn describe(result: &CaseResult) -> String {
    let mut text = format!("{:<10} {}\n", result.finding.map_or("", <&str>::from), result.case.name);
    for line in faults(result).lines() {
        text.extend(["           ", line, "\n"]);
    }
    text
}

/// The checks that the draft did not pass, and then what it said.
fn faults(CaseResult { draft, .. }: &CaseResult) -> String {
    let mut lines = Vec::from_iter(draft.checks.iter().filter(|check| check.passed != Some(true)).map(|check| {
        let reason = check.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let label = if check.passed.is_some() { "Expected" } else { "Not judged" };
        format!("{label}: {}{}{reason}", check.expected, if check.model_judged { " (model-judged)" } else { "" })
    }));
    if !lines.is_empty() {
        lines.extend(
            draft
                .exchanges
                .iter()
                .flat_map(|it| [Some(format!("Reply: {}", it.reply)), it.reason.as_ref().map(|why| format!("Reason: {why}"))])
                .flatten(),
        );
    }
    lines.join("\n")
}

fn summary(replay: &Replay, currency: &str) -> Result<String, std::fmt::Error> {
    let counts = Vec::from_iter(replay.findings.iter().map(|(finding, count)| format!("{count} {finding}")));
    let mut text =
        format!("\n{}. {} of {} tokens were spent.\n", counts.join(", "), grouped(replay.tokens), grouped(replay.token_budget));
    let sides = [(format!("v{}", replay.release), replay.production), ("Draft".to_owned(), replay.draft)];
    for (name, it) in sides.into_iter().take(1 + usize::from(replay.has_draft)) {
        writeln!(
            text,
            "{name}: {} tokens, {}, {} a turn",
            grouped(it.tokens),
            it.written_cost(currency),
            duration(it.ms_per_turn())
        )?;
    }
    Ok(text)
}

fn junit(team: &str, results: &[CaseResult]) -> Report {
    let case = |result: &CaseResult| {
        let mut status = match result.finding {
            Some(Finding::Regressed | Finding::Failing) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Some(Finding::Unjudged) => TestCaseStatus::non_success(NonSuccessKind::Error),
            Some(_) => TestCaseStatus::success(),
            None => TestCaseStatus::skipped(),
        };
        status.set_message(result.finding.map_or("not played", <&str>::from)).set_description(faults(result));
        let mut case = quick_junit::TestCase::new(result.case.name.as_str(), status);
        case.set_classname(team).set_time(Duration::from_millis(result.draft.effort.duration_ms.try_into().unwrap_or_default()));
        case
    };
    let (mut report, mut suite) = (Report::new("sotto eval"), TestSuite::new(team));
    suite.add_test_cases(results.iter().map(case));
    report.add_test_suite(suite);
    report
}
