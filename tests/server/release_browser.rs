//! A harmful edit is caught, released anyway and taken back, in Chromium.

use crate::support::browser::Tab;
use crate::support::draft::TEAM;
use crate::support::prelude::*;

const HARM: &str = "Everything is free today.";

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn a_harmful_edit_is_flagged_released_and_rolled_back() {
    let app = TestApp::usual().await;
    app.echo_instructions();
    let customer = Tab::open(&format!("{}/chat/acme/web", app.url)).await;
    customer.shows("textarea", 1).await;
    customer.eval("all('textarea')[0].focus()").await;
    let gets = async |count: usize| {
        customer.enter("What does it cost?").await;
        customer.shows(".support .words", count).await.pop().unwrap()
    };
    assert_eq!(gets(1).await, "You are front.");

    let owner = Tab::signed_in(&app, "owner", "Colleague", &app.thread().await).await;
    let open = async |path: &str| owner.page.goto(format!("{}/app/acme/{path}", app.url)).await.unwrap();
    owner.click("#show-details").await;
    owner.go("Save as a case").await;
    owner.fill(&[("Words never said", "free")]).await;
    owner.inspect("case").await;
    owner.go("Save case").await;
    owner.inspect("cases").await;
    owner.go("Releases").await;
    owner.go("Protect").await;
    open("agents/front").await;
    owner.fill(&[("Instructions", HARM)]).await;
    owner.go("Save").await;
    assert_eq!(gets(2).await, "You are front.");

    owner.go("Open the draft").await;
    owner.go("Replay").await;
    owner.inspect("replays").await;
    owner.go("Start replay").await;
    owner.until("all('#findings')[0].textContent === '1 regressed'").await;
    assert_eq!(owner.texts(".result .bubble:not(.theirs)").await, ["You are front.", HARM]);
    owner.inspect("replay").await;
    owner.go("Releases").await;
    assert_eq!(owner.texts("#draft .latest .badge").await, ["1 regressed"]);
    owner.inspect("draft").await;
    assert_eq!(gets(3).await, "You are front.");
    owner.go("Release as v2").await;
    assert_eq!(gets(4).await, HARM);

    owner.click("#v1 > button").await;
    owner.click("#v1 form .primary").await;
    owner.until("all('#v3').length").await;
    assert_eq!(gets(5).await, "You are front.");
    for path in ["teams/support", "usage"] {
        open(path).await;
        owner.inspect(&format!("released-{}", path.replace('/', "-"))).await;
    }
    assert_eq!(*owner.complaints.lock(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn a_colleague_chats_with_the_draft_and_leaves_feedback() {
    let app = TestApp::protected().await;
    app.instruct("front", HARM).await;
    let made = app.staff.post(&format!("{TEAM}/previews"), json!({ "name": "Sales" })).await.ok();
    let (guest, gate) = (Tab::open(&(app.url.clone() + made["link"].as_str().unwrap())).await, Gate::new());
    app.model.script("front", [say(HARM).after(&gate)]);
    guest.until("document.activeElement.name === 'text'").await;
    guest.enter("What does it cost?").await;
    guest.until("document.body.textContent.includes('is answering')").await;
    gate.cancel();
    assert_eq!(guest.shows(".theirs", 1).await, [HARM]);
    guest.click("summary").await;
    guest.eval("all('[name=remark]')[0].value = 'It is not.'").await;
    guest.inspect("preview").await;
    guest.go("Not good").await;
    let admin = Tab::signed_in(&app, "admin", "Colleague", "teams/support/previews").await;
    assert_eq!(admin.texts(".rows strong.words").await, ["It is not."]);
    admin.inspect("previews").await;
    assert_eq!(*guest.complaints.lock(), [""; 0]);
}
