//! Ratings, and what Usage says of conversations that ended.

use crate::support::prelude::*;
use crate::support::telegram;

#[tokio::test]
async fn usage_counts_who_resolved_the_first_reply_and_each_rating_once() {
    let app = TestApp::usual().await;
    app.staff.set_inbox(json!({ "ratings": true })).await;
    let (alone, helped) = (app.visitor().await, app.visitor().await);
    app.converse(&alone, "Hello").await;
    helped.asks_for_a_person().await;
    app.skip(120);
    app.staff.write("Here I am", false).await;
    app.staff.act("resolve").await;
    app.skip(86_400);
    for (visitor, verdicts) in [(&alone, [true, true]), (&helped, [true, false])] {
        eventually("the question", async || visitor.replies().await.last().unwrap() == "How did we do?").await;
        let token = visitor.history().await.ok()["items"].as_array().unwrap().last().unwrap()["rating"]["token"].clone();
        for good in verdicts {
            visitor.post("ratings", json!({ "token": token, "good": good })).await.ok();
        }
    }
    // The two ends may lie in two months.
    let months = [app.now() - 86_400_000, app.now()]
        .map(|time| jiff::Timestamp::from_millisecond(time).unwrap().strftime("%Y-%m").to_string());
    let mut sums = [0; 4];
    for month in std::collections::BTreeSet::from(months.clone()) {
        let usage = app.staff.get(&format!("/usage?month={month}")).await.ok();
        sums.iter_mut()
            .zip(["resolved", "resolved_alone", "ratings", "good_ratings"])
            .for_each(|(sum, key)| *sum += usage[key].as_i64().unwrap());
    }
    assert_eq!(sums, [2, 1, 2, 1]);
    let figures = app.person("admin").await.get(&format!("usage?month={}", months[0])).await.texts("#conversations dd");
    assert_eq!((figures[1].as_str(), figures[4].as_str()), if months[0] == months[1] { ("50%", "50%") } else { ("0%", "0%") });
    let usage = app.staff.get(&format!("/usage?month={}", months[0])).await.ok();
    assert!(usage["average_first_reply_ms"].as_i64().unwrap() >= 60_000, "{usage}");
}

#[tokio::test]
async fn elsewhere_a_link_rates_but_not_when_a_scanner_opens_it() {
    let app = TestApp::start_with(&telegram::hooked_workspace(""), &["--public-url=http://help.acme.example"]).await;
    app.telegram_says("Hello").await;
    app.settle().await;
    app.staff.act("resolve").await;
    app.staff.set_inbox(json!({ "ratings": true })).await;
    app.telegram_says("Hello again").await;
    app.settle().await;
    app.staff.act("resolve").await;
    let question = app.telegram.called(telegram::SEND, 3).await[2].body.to_string();
    let link = question.split("http://help.acme.example").nth(1).unwrap().split(['"', '\\']).next().unwrap();
    app.stranger().get(link).await.says("How did we do?");
    assert_eq!(app.staff.conversations().await[0]["rated_good"], Value::Null);
    app.stranger().post(link, &[]).await;
    assert_eq!(column(&app.staff.conversations().await, "rated_good"), ["true", "null"]);
    assert_eq!(app.stranger().post(&link.replace("/good", "x/bad"), &[]).await.status, 404);
}
