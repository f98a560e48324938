//! What a person writes, and what the team drafts for them.

use crate::support::meta::{self, PHONE, SEND, text};
use crate::support::prelude::*;
use crate::support::{mail, telegram};

async fn with_templates() -> TestApp {
    let app = TestApp::on_meta("whatsapp", "business_account_id = \"2000\"").await;
    let template = |name, status, text| json!({ "name": name, "language": "en", "status": status, "components": [{ "type": "BODY", "text": text }] });
    let listed =
        json!({ "data": [template("news", "APPROVED", "Hi {{1}}, we have news."), template("sale", "REJECTED", "Buy!")] });
    app.graph.script("message_templates", vec![Answer::json(200, listed); 9]);
    app
}

#[tokio::test]
async fn files_reach_each_kind_of_channel_and_those_of_a_note_reach_nobody() {
    let file = mail::hooked_workspace("") + &meta::channel("whatsapp", "") + &meta::channel("messenger", "");
    let app = TestApp::start(&file).await;
    let send = async |private| {
        let form = file_form(&[("text", "Your label"), ("private", private)], "étiquette.pdf", "application/pdf", "%PDF-label");
        app.staff.upload(&format!("{}/files", app.staff.newest().await), form).await.ok();
        app.settle().await;
    };
    let visitor = app.visitor().await;
    app.converse(&visitor, "Hello").await;
    send("true").await;
    assert!(!visitor.history().await.text.contains("label"));
    send("false").await;
    let path = visitor.history().await.ok()["items"][2]["files"][0]["path"].take();
    assert_eq!(app.stranger().get(&format!("/{}", path.as_str().unwrap())).await.html, "%PDF-label");

    app.gets_mail(mail::mail(&[], "Hello")).await;
    send("false").await;
    assert_eq!(app.smtp.mails()[1].attachments().next().unwrap().decoded().to_vec(), b"%PDF-label");

    app.graph.script("media", [Answer::json(200, json!({ "id": "uploaded" }))]);
    app.whatsapp_gets(&text("Hello")).await;
    send("false").await;
    assert!(app.graph.calls("media")[0].mentions("%PDF-label"));
    assert_eq!(app.graph.calls(SEND)[2].body["document"], json!({ "id": "uploaded", "filename": "étiquette.pdf" }));

    app.page_says("messenger", "Hello").await;
    app.settle().await;
    send("false").await;
    assert!(app.graph.calls(SEND).last().unwrap().mentions("%PDF-label"));
    app.skip(86_401);
    assert_eq!(app.stranger().get(&format!("/{}", path.as_str().unwrap())).await.status, 404);
}

#[tokio::test]
async fn a_picture_without_words_goes_to_telegram_and_one_too_large_is_refused() {
    let app = TestApp::start_with(&telegram::hooked_workspace(""), &["--attachment-bytes=2000"]).await;
    app.telegram.script("sendphoto", [telegram::sent()]);
    app.telegram_says("Hello").await;
    app.settle().await;
    let (agent, path) = (app.person("agent").await, app.thread().await + "/messages");
    let page = agent.upload(&path, file_form(&[("kind", "reply")], "a.png", "image/png", meta::png(4, 4))).await;
    app.settle().await;
    assert_eq!((page.texts(".file img").len(), column(&app.staff.parts().await, "delivery")), (1, vec!["sent".to_owned()]));
    assert_eq!(agent.upload(&path, file_form(&[("kind", "reply")], "b.png", "image/png", [0; 2_001])).await.status, 413);
    agent.write(&path, &[("kind", "reply"), ("text", " ")]).await.says("The text is empty");
}

#[tokio::test]
async fn a_closing_window_warns_and_a_closed_one_holds_the_reply_behind_a_template() {
    let app = with_templates().await;
    app.whatsapp_gets(&text("Hello")).await;
    app.staff.act("take-over").await;
    let (agent, thread) = (app.person("agent").await, app.thread().await);
    assert_eq!(agent.get(&thread).await.texts("#window"), [""]);
    app.skip(22 * 3_600);
    agent.get(&thread).await.says("closes in 2 h 0 min");
    app.skip(2 * 3_600);
    let slot = agent.get(&thread).await.says("Send a template").attributes("#templates", "data-load").remove(0);
    assert_eq!(agent.get(&slot).await.attributes("option", "value"), ["", "news en"]);

    let path = thread.clone() + "/messages";
    let reply = [("kind", "reply"), ("text", "It has shipped"), ("template", "news en"), ("value1", "Sam\n Lee")];
    assert_eq!(agent.write(&path, &reply[..3]).await.says("Fill in each").texts("#text"), ["It has shipped"]);
    agent.write(&path, &reply).await.says("Hi Sam Lee, we have news.").says("Held until the customer answers");
    agent.write(&path, &[("kind", "reply"), ("text", "By air")]).await;
    app.settle().await;
    assert_eq!(app.meta_texts(), ["Words of front.", "news"]);
    assert_eq!(app.graph.calls(SEND)[1].body["template"]["components"][0]["parameters"][0]["text"], "Sam Lee");
    app.whatsapp_gets(&text("Yes?")).await;
    assert_eq!(app.meta_texts()[2..], ["It has shipped", "By air"]);
}

#[tokio::test]
async fn a_template_starts_a_conversation_that_the_answer_joins() {
    let app = with_templates().await;
    let mut new = json!({ "channel": "whatsapp", "to": "+49 151 00000001", "text": "Your part is here" });
    assert_eq!(app.staff.post("/conversations", new.clone()).await.status, 422);
    new["template"] = json!({ "name": "news", "language": "en", "values": ["Sam"] });
    app.staff.post("/conversations", new).await.ok();
    assert_eq!(app.graph.called(SEND, 1).await[0].body["to"], format!("+{PHONE}"));
    app.whatsapp_gets(&text("Tell me")).await;
    assert_eq!(app.meta_texts(), ["news", "Your part is here"]);
    assert_eq!(column(&app.staff.conversations().await, "status"), ["with_person"]);
}

#[tokio::test]
async fn a_mail_starts_a_conversation_that_the_answer_joins() {
    let app = TestApp::on_mail("").await;
    let fields = [("channel", "email"), ("to", "Sam@Mail.example"), ("subject", "Your repair"), ("text", "It is ready")];
    app.person("agent").await.write("new-conversation", &fields).await.says("It is ready");
    assert_eq!(app.smtp.got(1).await[0].subject(), Some("Your repair"));
    app.gets_mail(mail::mail(&[("In-Reply-To", &app.last_mail_id())], "Thanks")).await;
    assert_eq!((column(&app.staff.conversations().await, "status"), app.smtp.mails().len()), (vec!["with_person".to_owned()], 1));
    app.staff.act("hand-back").await;
    assert_eq!(app.model.called("front", 1).await[0].said_by("assistant"), ["It is ready"]);
}

#[tokio::test]
async fn the_team_drafts_for_a_person_and_no_draft_is_taken_for_sent() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    app.model.script("front", [hand_off("Unsure"), consult(&["billing"]), say("A DRAFT")]);
    app.converse(&visitor, "Refund me").await;
    let (agent, thread) = (app.person("agent").await, app.thread().await);
    agent.post(&thread, &[("do", "draft")]).await;
    app.settle().await;
    assert_eq!(agent.get(&thread).await.says("Consulted billing").texts("#text"), ["A DRAFT"]);
    assert_eq!(visitor.replies().await, [HAND_OFF]);

    app.staff.write("Refunded today", false).await;
    app.staff.write("A SECRET", true).await;
    app.staff.act("hand-back").await;
    app.converse(&visitor, "When?").await;
    let call = app.model.calls("front").pop().unwrap();
    assert!(call.mentions("Refunded today") && !call.mentions("A DRAFT") && !call.mentions("A SECRET"));
}

#[tokio::test]
async fn a_draft_that_ends_after_a_hand_back_is_dropped() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    let visitor = app.visitor().await;
    app.converse(&visitor, "Hello").await;
    app.model.script("front", [say("A DRAFT").after(&gate)]);
    app.staff.act("draft").await;
    app.model.called("front", 2).await;
    app.staff.act("hand-back").await;
    gate.cancel();
    assert_eq!(app.converse(&visitor, "More").await, ["Words of front."; 2]);
}

#[tokio::test]
async fn a_channel_in_draft_mode_sends_only_what_a_person_clicks() {
    let app = TestApp::start(&telegram::hooked_workspace("drafts = true")).await;
    app.apply(&telegram::hooked_workspace(""), &[]).await;
    app.model.script("front", [say("First"), hand_off("Angry"), Answer::new(400, ""), say("Last")]);
    app.telegram_says("One").await;
    app.settle().await;
    assert_eq!(app.staff.listed("", "reason").await, ["A draft waits to be sent."]);
    app.staff.write("First, edited", false).await;
    for words in ["Two", "Three", "Four"] {
        app.telegram_says(words).await;
        app.settle().await;
    }
    assert_eq!(app.telegram_texts(), ["First, edited"]);
    assert_eq!(app.person("agent").await.get(&app.thread().await).await.texts("#text"), ["Last"]);
}

#[tokio::test]
async fn saved_replies_are_kept_renamed_and_offered() {
    let app = TestApp::usual().await;
    app.ask("Hello").await;
    let agent = app.person("agent").await;
    agent.fill("saved-replies", &[("title", "Thanks"), ("text", "Thank you!")]).await.says("Saved");
    agent.fill("saved-replies", &[("title", "Thanks"), ("text", "Other")]).await.says("Another saved reply has this title");
    agent.fill("saved-replies?title=Thanks", &[("title", "Bye & thanks")]).await.says("Saved");
    assert_eq!(agent.get(&app.thread().await).await.attributes("#saved-replies option", "data-text"), ["Thank you!"]);
    agent.submit(&agent.get("saved-replies").await, "form.sheet", &[]).await.says("No saved replies");
}

#[tokio::test]
async fn sending_a_draft_does_not_cover_what_the_customer_wrote_after_it() {
    let app = TestApp::start(&(team(&[], "") + "drafts = true")).await;
    let (agent, visitor) = (app.person("agent").await, app.visitor().await);
    app.converse(&visitor, "Where is my order?").await;
    app.converse(&visitor, "Also cancel my subscription").await;
    agent.write(&(app.thread().await + "/messages"), &[("kind", "reply"), ("text", "On its way"), ("seen", "2")]).await;
    app.settle().await;
    assert_eq!(app.heard(), "Also cancel my subscription");
    assert_eq!(app.staff.listed("", "reason").await, ["A draft waits to be sent."]);
}

#[tokio::test]
async fn a_draft_knows_what_the_person_has_just_replied() {
    let app = TestApp::usual().await;
    app.ask("Refund me").await;
    app.staff.write("We will refund 20 euros", false).await;
    app.staff.act("draft").await;
    assert!(app.model.called("front", 2).await[1].mentions("We will refund 20 euros"));
}
