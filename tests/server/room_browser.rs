//! Rooms, in Chromium.

use crate::support::browser::Tab;
use crate::support::prelude::*;
use crate::support::room::{LIMIT_REACHED, ROOM};
use crate::support::shop::use_tool;

async fn write(tab: &Tab, text: &str) {
    tab.until("all('#text')[0].value === '' && (all('#text')[0].focus(), true)").await;
    tab.enter(text).await;
}

async fn says(tab: &Tab, words: &str) {
    tab.until(&format!("all('main')[0].textContent.includes({words:?})")).await;
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn three_agents_hand_work_on_with_a_sign_off_in_the_middle() {
    let (app, shop) = TestApp::with_shop().await;
    app.set_chat(json!({ "members": { "billing": { "title": "Accounts", "avatar": "💶" } } })).await;
    let items = json!({ "items": [{ "text": "Find order 7", "done": true }, { "text": "Refund it" }] });
    app.model.script("front", [use_tool("update_board", items), say("@billing please refund order 7.")]);
    app.model.script(
        "billing",
        [use_tool("refund", json!({ "order": "7" })), say("I have asked."), say("Refunded. @shipping have it fetched.")],
    );
    let tab = Tab::signed_in(&app, "admin", "Colleague", &format!("chats/{ROOM}")).await;
    write(&tab, "@").await;
    tab.until("all('#text')[0].value === '@front '").await;
    tab.enter("order 7 came broken").await;
    says(&tab, "billing is waiting for a person").await;
    assert_eq!(tab.texts("#board bdi").await, ["Find order 7", "Refund it"]);
    tab.inspect("room").await;
    tab.eval("window.left = true; setTimeout(() => all('.links a[href*=work]').at(-1).click())").await;
    tab.until("!window.left").await;
    tab.inspect("work").await;
    tab.go("Approve").await;
    tab.page.goto(format!("{}/app/acme/chats/{ROOM}", app.url)).await.unwrap();
    says(&tab, "Words of shipping.").await;
    assert_eq!(tab.texts("strong.mention").await, ["@front", "@billing", "@shipping"]);
    assert_eq!(shop.all_calls().len(), 1);
    for path in ["teams/support/chat", "slack", "chats/assistant"] {
        tab.page.goto(format!("{}/app/acme/{path}", app.url)).await.unwrap();
        tab.inspect(&path.replace('/', "-")).await;
    }
    assert_eq!(*tab.complaints.lock(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn a_person_steers_stops_and_meets_the_limit() {
    let (app, gate) = (TestApp::usual().await, Gate::new());
    app.model.script("billing", [say("In euros.").after(&gate), say("In dollars."), Answer::never()]);
    let tab = Tab::signed_in(&app, "agent", "Colleague", &format!("chats/{ROOM}")).await;
    write(&tab, "@billing sum it up").await;
    app.model.called("billing", 1).await;
    says(&tab, "billing is working").await;
    write(&tab, "@billing use dollars").await;
    tab.shows("strong.mention", 2).await;
    tab.inspect("room-working").await;
    gate.cancel();
    assert_eq!(tab.shows(".customer .words", 1).await, ["In dollars."]);

    write(&tab, "@billing once more").await;
    app.model.called("billing", 3).await;
    tab.click("#stop button").await;
    says(&tab, "Colleague stopped billing.").await;

    app.model.usually(|call| say(if call.topic == "billing" { "@shipping yours" } else { "@billing yours" }));
    write(&tab, "Sort it out").await;
    says(&tab, LIMIT_REACHED).await;
    assert_eq!(*tab.complaints.lock(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn a_voice_note_is_recorded_and_posted() {
    let app = TestApp::usual().await;
    let tab = Tab::signed_in(&app, "agent", "Colleague", "chats/agent:billing").await;
    // A tone stands in for the microphone.
    let tone = "const sound = new AudioContext(), tone = sound.createOscillator(), out = sound.createMediaStreamDestination(); tone.connect(out); tone.start();";
    tab.eval(&format!("navigator.mediaDevices.getUserMedia = async () => {{ {tone} return out.stream; }}; 0")).await;
    tab.page.find_element("#record").await.unwrap().click().await.unwrap();
    says(&tab, "Stop recording").await;
    tab.eval("new Promise((done) => setTimeout(done, 700))").await;
    tab.click("#record").await;
    tab.until("all('[type=file]')[0].files.length").await;
    tab.click("#send").await;
    tab.shows(".post audio", 1).await;
    says(&tab, "Words of billing.").await;
    assert_eq!(app.model.calls(crate::support::model::TRANSCRIPTIONS).len(), 1);
}
