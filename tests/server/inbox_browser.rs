//! The inbox in one window of Chromium, and a visitor in another.

use crate::browser::shop_in;
use crate::support::browser::Tab;
use crate::support::mail::{self, mail};
use crate::support::meta;
use crate::support::prelude::*;

const HOSTILE: &str = "<img src=x onerror=alert(1)><script>alert(1)</script>";

async fn write(staff: &Tab, key: &str, text: &str) {
    staff.eval("document.activeElement.blur()").await;
    staff.press(key).await;
    staff.enter(text).await;
    staff.click("#send").await;
    staff.until("!all('#writer[aria-busy]').length").await;
    staff.eval("document.activeElement.blur()").await;
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn from_a_question_through_a_hand_off_and_back_to_the_rating_all_text_stays_text() {
    let app = TestApp::usual().await;
    app.staff.set_inbox(json!({ "ratings": true })).await;
    app.model.script("front", [consult(&["billing"]), say(&format!("Answer {HOSTILE}")), hand_off(HOSTILE)]);
    app.model.script("billing", [say(&format!("Note {HOSTILE}"))]);
    let shop = shop_in(&app, "en");
    let (staff, visitor) = (Tab::signed_in(&app, "agent", HOSTILE, "inbox").await, Tab::open(&shop.url).await);
    staff.eval("window.Notification = class extends EventTarget { static permission = 'granted'; constructor(title) { super(); window.told = title; } }").await;
    visitor.click(".launcher").await;
    visitor.eval(&format!("const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File(['a'], {HOSTILE:?})); all('section')[0].dispatchEvent(new DragEvent('drop', {{ dataTransfer }}))")).await;
    visitor.enter(HOSTILE).await;
    assert_eq!(visitor.shows(".support .words", 1).await, [format!("Answer {HOSTILE}")]);
    visitor.enter("That is not what I asked").await;
    visitor.shows(".email:not([hidden])", 1).await;
    let contact = format!("/contacts/{}", app.staff.conversations().await[0]["contact"].as_str().unwrap());
    app.staff.call("PUT", &contact, json!({ "name": HOSTILE })).await.ok();

    staff.until("window.told === 'A customer needs a person' && all('#rows li').length").await;
    staff.press("j").await;
    assert!(staff.shows(".call", 1).await[0].ends_with(HOSTILE));
    staff.page.find_element("[value=note]").await.unwrap().click().await.unwrap();
    staff.press("r").await;
    assert_eq!(staff.eval("[all('#writer')[0].kind.value, all('#text')[0].value]").await, json!(["note", "r"]));
    write(&staff, "n", "Only for us").await;
    write(&staff, "r", &format!("Reply {HOSTILE}")).await;
    assert_eq!(visitor.shows(".support .words", 3).await[1..], [HAND_OFF.to_owned(), format!("Reply {HOSTILE}")]);

    staff.eval("all('.receipt')[0].open = true; all('#text')[0].focus(); all('#text')[0].value = 'Half a thought'").await;
    visitor.enter("Thank you").await;
    staff.shows(".customer", 3).await;
    let kept = "[all('.receipt')[0].open, document.activeElement.value]";
    assert_eq!(staff.eval(kept).await, json!([true, "Half a thought"]));
    staff.press("Escape").await;
    staff.press("h").await;
    assert_eq!(visitor.shows(".support .words", 4).await[3], "Words of front.");
    staff.until("!all('[aria-busy]').length").await;
    for tab in [&staff, &visitor] {
        assert_eq!(tab.eval("all('#inbox img, #inbox script, .thread img, .thread script').length").await, 0);
        assert_eq!(tab.texts(".file bdi, a.file").await, [HOSTILE]);
    }
    staff.press("e").await;
    visitor.click(".message .chip").await;
    visitor.shows("[aria-pressed=true]", 1).await;
    visitor.inspect("widget").await;
    assert_eq!(app.staff.conversations().await[0]["rated_good"], true);
    assert_eq!([staff.complaints.lock().clone(), visitor.complaints.lock().clone()].concat(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn a_day_in_the_inbox_by_keyboard_with_drafts_saved_replies_and_templates() {
    let file = mail::hooked_workspace("") + &meta::channel("whatsapp", "business_account_id = \"2000\"");
    let app = TestApp::start(
        &file.replace("name = \"front\"", "name = \"Front desk\"").replace("name = \"billing\"", "name = \"Billing\""),
    )
    .await;
    let template = json!({ "name": "news", "language": "en", "status": "APPROVED", "components": [{ "type": "BODY", "text": "Hi {{1}}, we have news." }] });
    app.graph.script("message_templates", vec![Answer::json(200, json!({ "data": [template] })); 9]);
    app.staff.post("/saved-replies", json!({ "title": "Sign-off", "text": " Anything else?" })).await.ok();
    app.model.script("front", [hand_off("Asks for a spare part that the catalogue lacks.")]);
    app.whatsapp_gets(&meta::text("Do you still sell the lid for the 2019 kettle?")).await;
    app.skip(86_400);
    app.model.script("front", [hand_off("Wants the invoice in a company's name.")]);
    app.gets_mail(mail(
        &[("From", "Accounts <accounts@mail.example>"), ("Subject", "Invoice 2291")],
        "Could you reissue it to our company?",
    ))
    .await;
    app.skip(600);
    let question = json!({ "specialist": "billing", "question": "Was order 1042 charged twice?" }).to_string();
    let urgent = r#"{"reason": "Charged twice for order 1042, and needs the money back before Friday.", "urgent": true}"#;
    let answer = "I'm sorry about that. The second charge is a **hold**, and your bank releases it within 5 working days.";
    app.model.script(
        "front",
        [
            tool_calls(&[("consult", &question)]),
            say(answer),
            tool_calls(&[("hand_off", urgent)]),
            say("I have released the hold."),
        ],
    );
    app.model.script("billing", [say("One payment was captured. The other is a hold, which lapses in 5 working days.")]);
    let visitor = app.visitor().await;
    app.converse(&visitor, "I was charged twice for order 1042.").await;
    app.converse(&visitor, "That is too late, my rent is due on Friday.").await;
    app.staff.call("PUT", &format!("{}/labels", app.staff.newest().await), json!({ "labels": ["refund"] })).await.ok();

    let tab = Tab::signed_in(&app, "admin", "Support lead", "teams").await;
    tab.press("g").await;
    tab.press("i").await;
    tab.until("all('#rows li').length === 3").await;
    tab.press("j").await;
    tab.shows(".call", 1).await;
    write(&tab, "n", "The payment provider can release a hold at once.").await;
    tab.eval("all('.receipt')[0].open = true; all('[value=reply]')[0].click()").await;
    tab.inspect("inbox").await;
    tab.click("#ask-team").await;
    tab.until("all('#text')[0].value === 'I have released the hold.'").await;
    tab.eval("all('#saved')[0].focus()").await;
    tab.enter("sign").await;
    let thread = tab.eval("location.href").await;
    tab.page.reload().await.unwrap();
    tab.until("all('#text')[0].value.endsWith('else?')").await;
    tab.click("#send").await;
    assert_eq!(visitor.answered(3).await[2], "I have released the hold. Anything else?");
    tab.until("!all('[aria-busy]').length").await;
    tab.press("e").await;
    tab.until(&format!("location.href !== {thread}")).await;

    tab.shows("#templates option", 2).await;
    tab.eval("const [it] = all('#templates select'); it.value = 'news en'; it.dispatchEvent(new Event('change', { bubbles: true })); all('#templates input')[0].value = 'there'").await;
    tab.inspect("inbox-template").await;
    write(&tab, "r", "We found one.").await;
    tab.until("all('.delivery').some((it) => it.textContent.startsWith('Held'))").await;
    tab.press("/").await;
    tab.enter("reissue").await;
    tab.until("all('#rows li').length === 1 && location.search.includes('reissue')").await;
    let contact = format!("contacts/{}?merge=4", app.staff.conversations().await[1]["contact"].as_str().unwrap());
    for (name, path) in ["inbox", "contacts", "saved-replies", "inbox-settings", "sentences", "new-conversation", "held"]
        .map(|it| (it, it))
        .into_iter()
        .chain([("contact", &*contact)])
    {
        tab.page.goto(format!("{}/app/acme/{path}", app.url)).await.unwrap();
        tab.inspect(&format!("page-{name}")).await;
    }
    assert_eq!(*tab.complaints.lock(), [""; 0]);
}
