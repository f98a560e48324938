//! `builtin` on Banking77 (PolyAI, CC BY 4.0), as eight specialists' knowledge. The grouping is model-labelled.

use crate::support::prelude::*;

#[tokio::test]
#[ignore = "needs the public samples"]
async fn builtin_answers_unseen_questions_from_the_right_specialist_and_declines_unrelated_ones() {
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
    let (mut file, mut connections) = ("workspace = \"acme\"\n[agents.front]\n".to_owned(), String::new());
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
    app.apply(&format!("{file}[teams.support]\ncoordinator = \"front\"\nspecialists = [{connections}]"), &["--approve"]).await;

    let ask = async |text: &str| app.staff.post("/teams/support/tests", json!({ "text": text })).await.ok();
    let (mut right, mut exact, mut declined) = (0, 0, 0);
    for (_, (text, intent)) in &unseen {
        let test = ask(text).await;
        right += usize::from(column(&test["consultations"], "specialist") == [alias(intent)]);
        exact += usize::from(test["reply"] == answer(intent));
    }
    let unrelated: Vec<_> = include_str!("data/unrelated.txt").lines().collect();
    for text in &unrelated {
        declined += usize::from(ask(text).await["consultations"] == json!([]));
    }
    let report = format!(
        "{right} of {} from the right specialist alone, {exact} with the right answer; {declined} of {} declined",
        unseen.len(),
        unrelated.len()
    );
    println!("{report}");
    assert!(right * 100 >= unseen.len() * 93 && declined * 100 >= unrelated.len() * 90, "{report}");
}
