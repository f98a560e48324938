//! Contacts: merge, block, export, erase, and the retention period.

use crate::support::mail::mail;
use crate::support::prelude::*;

async fn newest(app: &TestApp) -> String {
    format!("contacts/{}", app.staff.conversations().await[0]["contact"].as_str().unwrap())
}

fn stored_files(app: &TestApp) -> usize {
    files(&app.home.path("data"))
        .iter()
        .filter(|file| file.parent().unwrap().file_name().unwrap().to_str().unwrap().contains('_'))
        .count()
}

#[tokio::test]
async fn merged_contacts_have_one_page_one_export_and_one_erasure() {
    let app = TestApp::on_mail("").await;
    app.ask("A bystander's zebra").await;
    let visitor = app.visitor().await;
    visitor.sends_file("passport.html", b"<script>").await.ok();
    app.converse(&visitor, "My zebra is late").await;
    app.staff.write("A zebra note", true).await;
    let chatter = newest(&app).await;
    app.gets_mail(mail(&[("From", "Sam Lee <sam@mail.example>")], "About the zebra")).await;
    app.gets_mail(mail(&[("Auto-Submitted", "auto-replied")], "Away")).await;
    let admin = app.person("admin").await;
    let page = admin.submit(&admin.get(&format!("{chatter}?merge=sam l")).await, ".card form.sheet", &[]).await.says("Merged");
    assert_eq!((page.texts("h1"), page.texts(".rows li").len()), (vec!["Sam Lee".to_owned()], 2));
    let export = admin.get(&format!("{chatter}/export")).await.html;
    assert!(
        ["My zebra", "A zebra note", "About the zebra", "passport.html"].iter().all(|it| export.contains(it))
            && !export.contains("bystander")
    );

    let mut events = visitor.events(None).await;
    assert_eq!((app.staff.listed("q=zebra", "id").await.len(), stored_files(&app)), (3, 3));
    admin.post(&format!("{chatter}/erase"), &[]).await.says("The contact is erased");
    events.next("reset").await;
    assert_eq!((app.staff.listed("q=zebra", "id").await.len(), app.staff.held().await), (1, json!([])));
    assert_eq!((visitor.history().await.ok()["items"].take(), admin.get(&chatter).await.status), (json!([]), 404));
    eventually("the files to go", async || stored_files(&app) == 0).await;
    let holds = |file: &std::path::PathBuf| String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("passport");
    assert_eq!(files(&app.home.path("data")).into_iter().find(holds), None);
    assert!(!admin.get("audit").await.says("Erased a contact").has("Sam"));
    assert_eq!(app.converse(&visitor, "Hello again").await.len(), 1);
    assert_eq!(events.next("message").await["text"], "Hello again");
}

#[tokio::test]
async fn a_blocked_contact_is_kept_and_disturbs_nobody() {
    let app = TestApp::usual().await;
    let visitor = app.visitor().await;
    visitor.asks_for_a_person().await;
    let (agent, contact) = (app.person("agent").await, newest(&app).await);
    agent.post(&format!("{contact}/block"), &[("blocked", "true")]).await.says("Blocked");
    visitor.asks_for_a_person().await;
    assert_eq!(app.converse(&visitor, "Spam").await, [HAND_OFF]);
    assert_eq!(
        (app.staff.listed("", "id").await.len(), app.staff.listed("q=spam", "status").await),
        (0, vec!["resolved".to_owned()])
    );
    agent.post(&format!("{contact}/block"), &[("blocked", "false")]).await;
    assert_eq!(app.converse(&visitor, "Sorry").await.len(), 2);
}

#[tokio::test]
async fn retention_erases_what_ended_long_ago_and_nothing_that_is_open() {
    let app = TestApp::usual().await;
    app.visitor().await.sends_file("old.txt", b"old").await.ok();
    app.settle().await;
    app.staff.act("resolve").await;
    app.visitor().await.asks_for_a_person().await;
    app.skip(20 * 86_400);
    app.ask("Recent").await;
    app.staff.act("resolve").await;
    app.staff.set_inbox(json!({ "retention_days": 30 })).await;
    app.skip(11 * 86_400);
    eventually("the erasure", async || stored_files(&app) == 0).await;
    assert_eq!(column(&app.staff.conversations().await, "status"), ["resolved", "needs_person"]);
    assert_eq!(column(&app.staff.get("/contacts").await.ok()["items"], "id").len(), 2);
    assert_eq!(app.staff.listed("q=old", "id").await.len(), 0);
}

#[tokio::test]
async fn a_name_that_staff_gave_is_found_and_outlasts_the_platforms() {
    let app = TestApp::on_mail("").await;
    app.gets_mail(mail(&[("From", "Sam <sam@mail.example>")], "Hello")).await;
    app.staff.call("PUT", &format!("/{}", newest(&app).await), json!({ "name": "Samantha Lee" })).await.ok();
    app.gets_mail(mail(&[("From", "Sam <sam@mail.example>")], "Another thread")).await;
    assert_eq!(app.staff.listed("q=samantha", "id").await.len(), 2);
}

#[tokio::test]
async fn a_contact_is_found_by_any_part_of_its_details_whatever_the_case_and_accents() {
    let app = TestApp::on_mail("").await;
    app.gets_mail(mail(&[("From", "sam@mail.example")], "Hello")).await;
    app.gets_mail(mail(&[("From", "Sam Lee <sam@mail.example>")], "Another thread")).await;
    app.gets_mail(mail(&[("From", "Old Name <e_n@post.example>")], "Hello")).await;
    let details = json!({ "name": "Élodie Nguyễn", "email": "e_n@post.example", "phone": "+49 151 2345678" });
    app.staff.call("PUT", &format!("/{}", newest(&app).await), details).await.ok();
    let found = async |query: &str| app.staff.get(&format!("/contacts?{query}")).await.ok();
    for text in ["élodie", "ELODIE nguyen", "guyễ", "E_N@", "_", "%2B49 151", "345 678"] {
        assert_eq!(column(&found(&format!("q={text}")).await["items"], "name"), ["Élodie Nguyễn"], "{text}");
    }
    for text in ["old name", "%25", "nguyen e_n", "%5C"] {
        assert_eq!(found(&format!("q={text}")).await["items"], json!([]), "{text}");
    }
    assert_eq!(column(&found("q=m LEE").await["items"], "name"), ["Sam Lee"]);
    let first = found("q=.example&limit=1").await;
    let second = found(&format!("q=.example&limit=1&cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!([column(&first["items"], "name"), column(&second["items"], "name")], [["Élodie Nguyễn"], ["Sam Lee"]]);
    assert!(second["next"].is_null());

    for (name, text) in [
        ("ΚΩΣΤΑΣ", "ΚΩΣ"),
        ("Γιώργος", "γιωργος"),
        ("E\u{301}lodie", "élodie"),
        ("Søren Groß", "soren GROSS"),
        ("İpek", "ipek"),
        ("김민준", "민준"),
        ("Flat 12 34", "12 34"),
    ] {
        app.staff.call("PUT", &format!("/{}", newest(&app).await), json!({ "name": name })).await.ok();
        assert_eq!(column(&found(&format!("q={text}")).await["items"], "name"), [name]);
    }
}
