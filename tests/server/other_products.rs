//! Files in the shapes that help desks export.

use crate::support::prelude::*;

async fn import(app: &TestApp, list: &str, file: &str) -> crate::support::http::Response {
    app.staff.upload(&format!("/imports/{list}"), file_form(&[], "export.csv", "text/csv", file.to_owned())).await
}

#[tokio::test]
async fn an_articles_title_tells_its_sections_from_anothers() {
    let app = TestApp::on_builtin().await;
    app.article("front", "a", "# Returning a tent\n## Cost\nIt is free.\n## Steps\nPack it.").await;
    app.article("front", "b", "# Express shipping\n## Cost\nIt is 12 euros.\n## Speed\nOne day.").await;
    app.article("front", "c", "---\ntitle: Gift wrapping\n---\nAsk at the checkout.").await;
    assert_eq!(app.ask("What does express shipping cost?").await, ["It is 12 euros."]);
    assert_eq!(app.ask("What does returning a tent cost?").await, ["It is free."]);
    assert_eq!(app.ask("Gift wrapping?").await, ["Ask at the checkout."]);
}

#[tokio::test]
async fn drafts_restricted_articles_and_visitors_comments_are_no_knowledge() {
    let app = TestApp::on_builtin().await;
    let table = "id,title,body,draft,user_segment_id\n1,Returning a tent,<p>Within <b>30</b> days.</p>,false,\n\
                 2,Winter prices,<p>Zebra.</p>,true,\n3,Staff discount,<p>Zebra.</p>,false,77\n";
    assert!(app.import("articles.csv", table).await["remark"].as_str().unwrap().starts_with("2 of its articles are not public"));
    let page =
        "<main><h1>Repairing a stove</h1><p>Send it in.</p><section id=comments><h2>Comments</h2><p>Zebra.</p></section></main>";
    app.import("stove.html", page).await;
    assert_eq!(app.ask("Returning a tent?").await, ["Within **30** days."]);
    assert_eq!(app.ask("Repairing a stove?").await, ["Send it in."]);
    assert!(!format!("{:?}", crate::support::rows::all(&app.home.database()).await["passages"]).contains("Zebra"));
}

#[tokio::test]
async fn many_questions_for_one_answer_hide_no_other_passage() {
    let app = TestApp::usual().await;
    let questions = String::from_iter((0..60).map(|number| format!("How do I return item{number}?,Use the form.\n")));
    app.article(
        "front",
        "Help.csv",
        &format!("question,answer\n{questions}Can sale goods from last season go back as a return?,They are final."),
    )
    .await;
    app.ask("How do I return it?").await;
    assert!(app.model.calls("front")[0].mentions("They are final."));
}

#[tokio::test]
async fn contacts_without_a_handle_are_counted_and_two_who_share_a_number_stay_two() {
    let app = TestApp::usual().await;
    let file = "id,name,email,phone_number\n1,Sam Lee,sam@mail.example,+14155550123\n2,wispy-sun-123,,\n3,Kim Lee,,+14155550123\n4,Ana,,14155550199.0\n";
    let imported = import(&app, "contacts", file).await.ok();
    let counts =
        Vec::from_iter(imported["remarks"].as_array().unwrap().iter().map(|it| it.as_str().unwrap().rsplit(' ').next().unwrap()));
    assert_eq!((&imported["count"], counts), (&json!(3), vec!["1", "1"]));
    import(&app, "contacts", file).await.ok();
    import(&app, "contacts", "Vorname;Name;Email\nJan;Jansen;jan@mail.example").await.ok();
    let contacts = app.staff.get("/contacts").await.ok()["items"].take();
    assert_eq!(column(&contacts, "name"), ["Jan Jansen", "Ana", "Kim Lee", "Sam Lee"]);
    assert_eq!(contacts[1]["phone"], "14155550199");
    import(&app, "contacts", "name,first name,last name,email\nMaria Ruiz Soto,Maria,Soto,m@mail.example").await.ok();
    assert_eq!(app.staff.get("/contacts").await.ok()["items"][0]["name"], "Maria Ruiz Soto");
}

#[tokio::test]
async fn a_file_that_cannot_be_taken_names_the_cause_and_the_line() {
    let app = TestApp::usual().await;
    for (list, file, words) in [
        ("contacts", "[{\"email\": \"sam@mail.example\"}]", "it is not CSV"),
        ("contacts", "email\nsam@mail.example\n\n\nnonsense\n", "line 5: email"),
        ("saved-replies", "title,text\nA,\"Hello\nB,\"Bye\n", "line 2 opens a quote"),
    ] {
        let answer = import(&app, list, file).await;
        assert!(answer.text.contains(words), "{words}: {}", answer.text);
    }
    assert!(
        import(&app, "saved-replies", "short_code,content\nhi,Hi {{contact.name}}").await.text.contains("does not fill in: 1")
    );
}

#[tokio::test]
async fn each_usual_marking_hides_a_row() {
    let app = TestApp::on_builtin().await;
    for (header, shown, hidden) in [
        ("title,body,user_segment_id,user_segment_ids", ",[]", ",[77]"),
        ("title,content,published", "TRUE", "false"),
        ("Title,Body (HTML),Status", "publish", "draft"),
        ("title,body,visibility", "", "internal"),
        ("question,answer,status", "Published", "draft"),
    ] {
        let import = app.import("a.csv", format!("{header}\nTents?,Dry it.,{shown}\nStaff?,Zebra.,{hidden}")).await;
        assert_eq!(import["remark"], "1 of its articles are not public, and were left out", "{header}");
        assert_eq!(app.ask("Tents?").await, ["Dry it."]);
    }
}

#[tokio::test]
async fn answers_to_one_question_are_told_apart_by_every_column_that_says_for_whom() {
    let app = TestApp::on_builtin().await;
    app.import("a.csv", "question,answer,country,product\nWarranty?,Two years,DE,Tent\nWarranty?,Five years,DE,Stove").await;
    assert_eq!(app.ask("Warranty for a stove?").await, ["Five years"]);
    let unclear = app.import("b.csv", "question,answer,country,size\nFee?,Two,DE,S\nFee?,Five,DE,L").await;
    assert!(unclear["state"] == "failed" && unclear.to_string().contains("line 3"));
}
