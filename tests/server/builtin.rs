//! The answerer that needs no model.

use crate::support::prelude::*;

const MARKDOWN: &str =
    "# Delivery\n\n## Do you deliver abroad?\n\nWe deliver to 31 countries.\n\n## Opening hours\n\nThe depot opens at 08:00.\n";
const CSV: &str = "question,answer\nHow do I reset my password?,\"Press \"\"Forgot\"\", then check your mail.\"\n\
                   I can't log in,\"Press \"\"Forgot\"\", then check your mail.\"\nWhich SKU is the kettle?,00731\n";

async fn shop(csv: impl AsRef<[u8]>) -> TestApp {
    let app = TestApp::usual().await;
    app.home.write("delivery.md", MARKDOWN);
    app.home.write("account.csv", csv);
    app.apply(&file(), &["--approve"]).await;
    app
}

fn file() -> String {
    team(&["delivery", "account"], "")
        .replace("\"main/front\"", "\"builtin\"")
        .replace("\"main/delivery\"", "\"builtin\"\nknowledge = [\"delivery.md\"]")
        .replace("\"main/account\"", "\"builtin\"\nknowledge = [\"account.csv\"]")
}

#[tokio::test]
async fn it_consults_only_the_specialists_that_match_and_answers_with_their_passages() {
    let app = shop(CSV).await;
    assert_eq!(app.ask("can you deliver abroad").await, ["We deliver to 31 countries."]);
    assert_eq!(app.staff.conversations().await[0]["consultations"], 1);
    assert_eq!(app.ask("Kettle SKU?").await, ["00731"]);

    let reply = app.ask("I cannot log in, and do you deliver abroad?").await.remove(0);
    assert!(reply.contains("Press \"Forgot\", then") && reply.contains("31 countries") && !reply.contains("08:00"), "{reply}");
    assert!(app.model.all_calls().is_empty());
}

#[tokio::test]
async fn with_no_match_it_asks_once_for_detail_and_then_hands_off() {
    let app = shop(CSV).await;
    let visitor = app.visitor().await;
    assert!(app.converse(&visitor, "Zebra xylophone").await[0].starts_with("I couldn't find"));
    assert_eq!(app.converse(&visitor, "Quantum marmalade").await[1], HAND_OFF);
    assert_eq!(app.staff.status().await, "needs_person");
}

#[tokio::test]
async fn a_table_as_a_spreadsheet_saves_it_reads_the_same() {
    let app = shop("\u{feff}Question;Answer\r\nWhich SKU is the kettle?;00731\r\n;\r\n").await;
    assert_eq!(app.ask("Kettle SKU?").await, ["00731"]);
}

#[tokio::test]
async fn a_table_that_cannot_be_read_says_why() {
    let app = shop(CSV).await;
    let file = file().replace("$MODEL", &app.model.url);
    for (table, cause) in [
        (&b"Do you ship?,Yes\nIs it free?,No\n"[..], "header"),
        (b"question,answer\nGr\xfc\xdfe,b\n", "UTF-8"),
        (b"question,answer\nShip?,\"Yes\nPay?,\"Visa\"\nAge?,Two\n", "line 2"),
        (b"", "question"),
    ] {
        app.home.write("account.csv", table);
        let error = app.home.apply(&file, &[]).error();
        assert!(error.contains("account.csv") && error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn only_a_plea_for_a_person_hands_off_at_once() {
    let app = shop(CSV).await;
    for (text, is_plea) in [
        ("Can I speak to someone about this?", true),
        ("I want a human, please", true),
        ("agent", true),
        ("Why can't I talk to a person?", true),
        ("I live with someone, how do I pay?", false),
        ("I don't want to talk to a person, how do I pay?", false),
        ("I need a one person tent", false),
        ("Someone stole my kettle", false),
    ] {
        assert_eq!(app.ask(text).await == [HAND_OFF], is_plea, "{text}");
    }
    let visitor = app.visitor().await;
    for (text, start) in [("Hi", "Hello!"), ("Thanks, bye", "You're welcome!"), ("ok bye", "All right.")] {
        assert!(app.converse(&visitor, text).await.last().unwrap().starts_with(start), "{text}");
    }
}

#[tokio::test]
async fn markdown_keeps_the_headings_above_a_passage_and_drops_comments() {
    let app = shop(CSV).await;
    let countries = "## Germany\n### Delivery time\n2 days.\n## Australia\n### Delivery time\n20 days.<!-- Often 40. -->\n";
    app.home.write(
        "delivery.md",
        format!("# Delivery\n**Do you wrap gifts?**\nGladly.\n\n**Is there a depot?**\nIn town.\n{countries}"),
    );
    app.apply(&file(), &["--approve"]).await;
    assert_eq!(
        [app.ask("What is the delivery time to Australia?").await, app.ask("Do you wrap gifts?").await],
        [["20 days."], ["Gladly."]]
    );
}
