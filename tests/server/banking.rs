//! Banking77 (PolyAI, CC BY 4.0) as eight specialists' knowledge. The grouping is model-labelled.

use crate::support::prelude::*;

const UNRELATED: &str = include_str!("data/unrelated.txt");

struct Unseen {
    text: String,
    alias: String,
    answer: String,
}

/// Every tenth question is held back. `front` and `team_keys` go into the coordinator's table and the team's.
async fn bank(front: &str, team_keys: &str) -> (TestApp, Vec<Unseen>) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/banking77");
    let specialists: Vec<Value> = serde_json::from_slice(&std::fs::read(format!("{folder}/specialists.json")).unwrap()).unwrap();
    let rows = csv::Reader::from_path(format!("{folder}/train.csv")).unwrap().into_deserialize::<(String, String)>();
    let (unseen, known): (Vec<_>, Vec<_>) = rows.map(Result::unwrap).enumerate().partition(|(number, _)| number % 10 == 0);
    let alias = |intent: &str| {
        specialists.iter().find(|it| it["intents"].as_array().unwrap().contains(&intent.into())).unwrap()["alias"]
            .as_str()
            .unwrap()
    };
    // An answer's words give nothing away.
    let answer = |intent: &str| format!("{}x{}", hex::encode(alias(intent)), hex::encode(intent));

    let app = TestApp::start_with(&team(&[], ""), &["--tests-per-minute=9999"]).await;
    let (mut file, mut connections) = (format!("workspace = \"acme\"\n[agents.front]\n{front}\n"), String::new());
    for specialist in &specialists {
        let (own, mut table) = (specialist["alias"].as_str().unwrap(), csv::Writer::from_writer(b"question,answer\n".to_vec()));
        known
            .iter()
            .filter(|(_, (_, intent))| alias(intent) == own)
            .for_each(|(_, (text, intent))| table.write_record([text, &answer(intent)]).unwrap());
        app.home.write(&format!("{own}.csv"), table.into_inner().unwrap());
        file += &format!("[agents.{own}]\nknowledge = [\"{own}.csv\"]\n");
        connections += &format!("{{ agent = \"{own}\", hint = {} }},", specialist["hint"]);
    }
    app.apply(
        &format!("{file}[teams.support]\ncoordinator = \"front\"\nspecialists = [{connections}]\n{team_keys}"),
        &["--approve"],
    )
    .await;

    let unseen =
        unseen.into_iter().map(|(_, (text, intent))| Unseen { text, alias: alias(&intent).to_owned(), answer: answer(&intent) });
    (app, unseen.collect())
}

async fn ask(app: &TestApp, text: &str) -> Value {
    app.staff.post("/teams/support/tests", json!({ "text": text })).await.ok()
}

#[tokio::test]
#[ignore = "needs the public samples"]
async fn builtin_answers_unseen_questions_from_the_right_specialist_and_declines_unrelated_ones() {
    let ((app, unseen), mut right, mut exact, mut declined) = (bank("", "").await, 0, 0, 0);
    for Unseen { text, alias, answer } in &unseen {
        let test = ask(&app, text).await;
        right += usize::from(column(&test["consultations"], "specialist") == [alias.as_str()]);
        exact += usize::from(test["reply"] == *answer);
    }
    for text in UNRELATED.lines() {
        declined += usize::from(ask(&app, text).await["consultations"] == json!([]));
    }
    let (all, unrelated) = (unseen.len(), UNRELATED.lines().count());
    println!(
        "{right} of {all} from the right specialist alone, {exact} with the right answer; {declined} of {unrelated} declined"
    );
    assert!(right * 100 >= all * 93 && declined * 100 >= unrelated * 90);
}

/// The scripted coordinator never consults, so each consultation is quick routing's.
#[tokio::test]
#[ignore = "needs the public samples"]
async fn quick_routing_takes_most_unseen_questions_and_is_nearly_always_right() {
    let (app, unseen) = bank("model = \"main/front\"", "quick_routing = true").await;
    crate::quick_routing::has_learned(&app, "How do I activate my card?").await;
    let routed = async |text: &str| column(&ask(&app, text).await["consultations"], "specialist").pop();
    let (mut taken, mut right, mut unrelated, mut mixed) = (0, 0, 0, Vec::new());
    for Unseen { text, alias, .. } in &unseen {
        let asked = routed(text).await;
        (taken, right) = (taken + usize::from(asked.is_some()), right + usize::from(asked.as_ref() == Some(alias)));
    }
    for text in UNRELATED.lines() {
        unrelated += usize::from(routed(text).await.is_some());
    }
    for (one, other) in unseen.iter().zip(unseen.iter().rev()).step_by(5).filter(|(one, other)| one.alias != other.alias) {
        mixed.push(routed(&format!("{}. {}", one.text.trim_end_matches('.'), other.text)).await);
    }
    let (all, guessed) = (unseen.len(), mixed.iter().flatten().count());
    println!(
        "took {taken} of {all}, {right} rightly; took {unrelated} unrelated ones, and {guessed} of {} with two subjects",
        mixed.len()
    );
    assert!(taken * 100 >= all * 85 && right * 1_000 >= taken * 985 && guessed * 5 <= mixed.len());
}
