//! `sotto ask` and `sotto token`.

use crate::support::prelude::*;

#[tokio::test]
async fn ask_prints_the_reply_and_its_receipt_and_lists_no_conversation() {
    let app = TestApp::usual().await;
    app.model.script("front", [consult(&["billing"]), say("It is \u{1b}[31mpaid.")]);
    let printed = app.home.run(&["ask", "Is it paid?", "--allow-networks=127.0.0.1"]).ok();
    for words in ["It is \u{fffd}[31mpaid.\n", "Receipt: answered", "360 tokens", "consults: billing", "note: Words of billing."]
    {
        assert!(printed.contains(words), "{words}: {printed}");
    }
    assert_eq!(app.staff.conversations().await, json!([]));
}

#[tokio::test]
async fn ask_works_on_a_fresh_machine() {
    let printed = Home::new().await.run(&["ask", "Which payment methods do you accept?"]).ok();
    assert!(printed.contains("PayPal") && printed.contains("consults: billing"), "{printed}");
}

#[tokio::test]
async fn a_token_for_an_unknown_workspace_names_those_that_exist() {
    let app = TestApp::usual().await;
    let error = app.home.run(&["token", "create", "--workspace=acne", "--role=agent"]).error();
    assert!(error.contains("use `acme`"), "{error}");
}

#[tokio::test]
async fn completions_name_the_commands_for_each_shell() {
    let home = Home::new().await;
    for shell in ["bash", "zsh", "fish"] {
        assert!(home.run(&["completions", shell]).ok().contains("slack-manifest"), "{shell}");
    }
}
