//! Cases in a CSV file.

use crate::actions::Result;
use crate::actions::import::{at, read};
use crate::domain::case::{Expected, TestCase};
use crate::domain::problem::Problem;
use crate::domain::setup::Setup;
use crate::domain::table::{Columns, Row, Table};
use crate::domain::text::clip;
use crate::domain::verified::Verified;

const COLUMNS: Columns<11> = Columns {
    names: [
        &["name", "case", "title"],
        &["message", "question", "customer", "input", "text"],
        &["goal"],
        &["turn"],
        &["verifiedemail"],
        &["specialist"],
        &["present", "contain", "say"],
        &["absent", "neversay"],
        &["handoff"],
        &["tool"],
        &["criterion", "criteria"],
    ],
    suffice: |[_, message, goal, ..]| message || goal,
};

/// With the names of the columns that were not read.
pub async fn read_file(setup: &Setup, team: &str, file: Vec<u8>) -> Result<(Vec<TestCase>, Vec<String>)> {
    let (Table { rows, ignored, .. }, mut cases) =
        (read(&COLUMNS, file, "no header has a column `message` or `goal`").await?, Vec::<TestCase>::new());
    super::check_count(rows.len())?;
    for row @ (line, _) in rows {
        let is_named = row.1.first().is_some_and(|name| !name.is_empty());
        let mut case = case(row).and_then(|case| super::checked(setup, team, case)).map_err(|problem| at(line, problem))?;
        if !is_named && cases.iter().any(|other| other.name == case.name && *other != case) {
            case.name = format!("{} (line {line})", clip(&case.name, 80));
        }
        match cases.iter().find(|other| other.name == case.name) {
            Some(other) if *other != case => {
                return Err(at(line, "an earlier row has this name; give each case its own, in a column `name`"));
            }
            Some(_) => {}
            None => cases.push(case),
        }
    }
    Ok((cases, ignored))
}

fn case(
    (_, [name, messages, goal, turns, email, specialists, present, absent, hand_off, tool, criterion]): Row<11>,
) -> Result<TestCase, Problem> {
    let list = |cell: &str, separators: &[char]| cell.split(separators).map(str::to_owned).collect();
    let hand_off = match hand_off.to_lowercase().as_str() {
        "" => None,
        "yes" | "y" | "true" | "1" => Some(true),
        "no" | "n" | "false" | "0" | "none" => Some(false),
        _ => return Err(Problem::at("hand_off", "write yes or no, or leave it empty")),
    };
    let turns =
        (!turns.is_empty()).then(|| turns.parse().ok().ok_or_else(|| Problem::at("turns", "use a whole number"))).transpose()?;
    let [present, absent] = [present, absent].map(|cell| list(&cell, &['|', '\n']));
    let specialists = list(&specialists, &['|', '\n', ',', ';']);
    Ok(TestCase {
        name,
        messages: TestCase::split_messages(&messages),
        goal: Some(goal),
        turns,
        verified: Verified { email: Some(email).filter(|it| !it.is_empty()), ..Verified::default() },
        expect: Expected { specialists, present, absent, hand_off, tool: Some(tool), criterion: Some(criterion) },
    })
}
