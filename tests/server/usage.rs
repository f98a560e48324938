//! What was used, what it cost, and the monthly cap.

use crate::support::meta;
use crate::support::prelude::*;
use crate::support::smtp::Smtp;

#[tokio::test]
async fn usage_adds_up_by_day_team_specialist_and_channel_at_the_owners_prices() {
    let app = TestApp::start(&team(&["billing", "shipping"], "limits = { consultations = 2 }")).await;
    app.model.script("front", [consult(&["billing", "shipping", "billing"]), say("One"), hand_off("Angry")]);
    app.ask("First").await;
    app.ask("Second").await;
    app.staff.post("/agents/billing/tests", json!({ "text": "Alone" })).await.ok();
    let owner = app.person("owner").await;
    let page = owner.get("usage").await.says("The cost leaves out main/billing, main/front, main/shipping");
    assert_eq!(page.texts("#team-activity dd")[..2], ["2", "600"]);
    assert_eq!(owner.fill("budget", &[("cap_money", "1,000")]).await.says("could mean two things").status, 422);
    let prices = [
        ("input main/front", "1000"),
        ("output main/front", "5000"),
        ("input main/billing", "0,5"),
        ("output main/billing", "0"),
    ];
    owner.fill("budget", &[&prices[..], &[("currency", "eur")]].concat()).await.says("0.60 EUR");

    let usage = app.staff.get("/usage").await.ok();
    let figures = |it: &Value| json!(["turns", "consultations", "hand_offs", "limits_met", "tokens", "cost"].map(|key| &it[key]));
    assert_eq!(figures(&usage), json!([3, 2, 1, 1, 720, "0.6001"]));
    assert_eq!(figures(&usage["by_team"]["team:support"]), json!([2, 2, 1, 1, 600, "0.60005"]));
    assert_eq!(figures(&usage["by_specialist"]["billing"]), json!([0, 1, 0, 0, 120, "0.00005"]));
    assert_eq!(figures(&usage["by_channel"][""]), json!([1, 0, 0, 0, 120, "0.00005"]));
    assert_eq!(column(&usage["by_day"].as_object().unwrap().values().cloned().collect(), "tokens"), ["720"]);
    let chart = owner.get("usage?metric=tokens").await;
    assert_eq!(chart.texts(".bar"), ["front600", "billing, alone120", "billing120", "shipping120", "web600", "Tests120"]);

    let csv = owner.get("usage.csv").await.html;
    assert!(
        csv.starts_with("by,name,turns,")
            && csv.contains("\nchannel,web,2,2,1,0,1,")
            && csv.ends_with(",600,0,0.60005,EUR,0,0,0,0,0\n"),
        "{csv}"
    );
    app.skip(32 * 24 * 3600);
    assert_eq!(app.staff.get("/usage").await.ok()["tokens"], 0);
    assert_eq!(app.staff.get(&format!("/usage?month={}", usage["month"].as_str().unwrap())).await.ok()["tokens"], 720);
}

#[tokio::test]
async fn a_turn_that_is_taken_over_still_costs_its_tokens() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"]), Answer::never()]);
    app.visitor().await.says("Hello").await;
    app.model.called("front", 2).await;
    app.staff.act("take-over").await;
    let usage = app.staff.get("/usage").await.ok();
    assert_eq!([&usage["turns"], &usage["tokens"]], [0, 240]);
}

#[tokio::test]
async fn whatsapp_costs_once_for_each_delivered_message_past_the_free_ones() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.staff.call("PUT", "/budget", json!({ "whatsapp_message": "0.007", "whatsapp_free": 1 })).await.ok();
    for (id, statuses) in
        [("a", &["delivered", "read", "delivered"][..]), ("b", &["read"]), ("c", &["sent"]), ("d", &["delivered"])]
    {
        app.graph.script(meta::SEND, [meta::sent(id)]);
        app.whatsapp_gets(&meta::text("Hello")).await;
        for status in statuses {
            app.whatsapp_delivers("messages", json!({ "statuses": [{ "id": id, "status": status }] })).await;
        }
    }
    let usage = app.staff.get("/usage").await.ok();
    assert_eq!((&usage["whatsapp_messages"], &usage["by_channel"]["whatsapp"]["cost"]), (&json!(3), &json!("0.014")));
}

#[tokio::test]
async fn owners_are_told_near_the_cap_and_past_it_people_answer_until_it_is_raised_or_the_month_ends() {
    let by_money = json!({ "cap_money": "0.14", "prices": { "main/front": { "input": "1000", "output": "1000" } } });
    for budget in [json!({ "cap_tokens": 140 }), by_money] {
        let smtp = Smtp::start();
        let flags = [
            &format!("--smtp-url=smtp://{}", smtp.address),
            "--mail-from=sotto@acme.example",
            "--public-url=http://acme.example",
        ];
        let app = TestApp::start_with(&team(&[], ""), &flags).await;
        let owner = app.person("owner").await;
        smtp.got(1).await;
        app.staff.call("PUT", "/budget", budget.clone()).await.ok();
        for (mails, percent) in [(2, 85), (3, 100)] {
            assert_eq!(app.ask("Hello").await, ["Words of front."]);
            assert_eq!(
                smtp.got(mails).await[mails - 1].subject().unwrap(),
                format!("Acme has used {percent}% of its monthly cap")
            );
        }
        assert_eq!((app.ask("Hello").await, app.model.all_calls().len()), (vec![FALLBACK.to_owned()], 2));
        assert_eq!(
            (app.staff.status().await.as_str(), &app.staff.receipt().await["limit"]),
            ("needs_person", &json!("monthly_cap"))
        );
        owner.get("/app/acme").await.says("The monthly cap is met");

        app.staff.call("PUT", "/budget", json!({ "cap_tokens": 9_000, "cap_money": null })).await.ok();
        assert_eq!(app.ask("Hello").await, ["Words of front."]);
        app.staff.call("PUT", "/budget", budget).await.ok();
        assert_eq!(app.ask("Hello").await, [FALLBACK]);
        app.skip(32 * 24 * 3600);
        assert_eq!(app.ask("Hello").await, ["Words of front."]);
    }
}

#[tokio::test]
async fn the_budget_changes_while_customers_write_and_usage_is_counted() {
    let app = TestApp::usual().await;
    for round in 1..=20 {
        app.ask("Hello").await;
        let budget = app.staff.call("PUT", "/budget", json!({ "cap_tokens": 1_000_000 + round }));
        let (changed, counted, _) = tokio::join!(budget, app.staff.get("/usage"), app.ask("Hello"));
        assert_eq!((changed.status, counted.status), (200, 200));
    }
    assert_eq!(app.staff.get("/usage").await.ok()["turns"], 40);
}
