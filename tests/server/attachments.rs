use futures_util::future::join_all;

use crate::support::meta::{self, message, png, text};
use crate::support::model::{TRANSCRIPTIONS, failure};
use crate::support::prelude::*;
use crate::support::telegram;

fn photo(caption: Option<&str>) -> Value {
    message("image", json!({ "id": "media1", "mime_type": "image/png", "caption": caption }))
}

fn voice_note() -> Value {
    message("audio", json!({ "id": "media1", "mime_type": "audio/ogg; codecs=opus" }))
}

#[tokio::test]
async fn an_album_gets_one_reply_from_a_model_that_sees_it_small() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.graph.script("file", [Answer::new(200, png(3_136, 200))]);
    let album = [None, Some("Arrived broken"), None, None, None].map(|caption| json!({ "messages": [photo(caption)] }));
    join_all(album.map(|value| app.whatsapp_delivers("messages", value))).await;
    app.settle().await;
    let calls = app.model.calls("front");
    assert_eq!((calls.len(), calls[0].pictures().len(), app.meta_texts().len()), (1, 4, 1));
    assert!(calls[0].pictures().iter().all(|it| it.width() <= 1_568 && it.to_rgb8().get_pixel(0, 0).0 == [255; 3]));
    assert!(app.heard().contains("Arrived broken") && app.heard().matches("can't see").count() == 1);
    for seq in 1..=5 {
        assert!(app.staff.attachment(seq, 0).await.bytes.starts_with(b"\x89PNG"));
    }
    assert_eq!(app.graph.calls("file")[0].headers["authorization"], "Bearer graph-token");
}

#[tokio::test]
async fn a_model_that_takes_no_images_is_told_what_arrived() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.model.script("front", [failure(400, "image input is not supported")]);
    app.whatsapp_gets(&photo(Some("Look"))).await;
    assert_eq!(app.model.calls("front").iter().map(|call| call.pictures().len()).collect::<Vec<_>>(), [1, 0]);
    assert_eq!(
        (app.heard().as_str(), app.meta_texts()),
        ("Look\n[Image, which you can't see]", vec!["Words of front.".to_owned()])
    );
}

#[tokio::test]
async fn a_photo_that_comes_in_mid_turn_joins_it_and_stays_for_the_next_question() {
    let (app, gate) = (TestApp::on_meta("whatsapp", "").await, Gate::new());
    app.model.script("front", [say("Outdated").after(&gate)]);
    app.whatsapp_delivers("messages", json!({ "messages": [text("It broke")] })).await;
    app.model.called("front", 1).await;
    app.whatsapp_delivers("messages", json!({ "messages": [photo(None)] })).await;
    gate.cancel();
    app.settle().await;
    assert_eq!((app.heard().as_str(), app.meta_texts().len()), ("It broke\n\n[Image]", 1));
    app.whatsapp_gets(&text("Is that covered?")).await;
    assert_eq!(app.model.calls("front").iter().map(|call| call.pictures().len()).collect::<Vec<_>>(), [0, 1, 1]);
}

#[tokio::test]
async fn a_voice_note_is_transcribed_or_else_named() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.graph.script("file", vec![Answer::new(200, "OggS sound"); 2]);
    app.model.script(TRANSCRIPTIONS, [Answer::json(200, json!({ "text": " Where is it? " })), failure(404, "no such route")]);
    app.whatsapp_gets(&voice_note()).await;
    assert_eq!(app.heard(), "[Voice note, transcribed:] Where is it?");
    let request = &app.model.calls(TRANSCRIPTIONS)[0];
    assert!(["whisper-1", "voice.ogg", "OggS sound"].iter().all(|words| request.mentions(words)));

    app.whatsapp_gets(&voice_note()).await;
    assert_eq!(app.heard(), "[Voice note, which you can't hear]");
    app.staff.act("take-over").await;
    app.graph.script("file", [Answer::new(200, "OggS sound")]);
    app.model.script(TRANSCRIPTIONS, [Answer::json(200, json!({ "text": "Hello?" }))]);
    app.whatsapp_gets(&voice_note()).await;
    app.staff.act("hand-back").await;
    app.settle().await;
    assert_eq!(app.heard(), "[Voice note, transcribed:] Hello?");
}

#[tokio::test]
async fn a_download_that_fails_holds_no_reply_back_and_is_tried_again_after_a_restart() {
    let mut app = TestApp::on_meta("whatsapp", "").await;
    app.graph.script("file", [Answer::new(503, ""), Answer::never()]);
    app.whatsapp_delivers("messages", json!({ "messages": [photo(None)] })).await;
    app.graph.called(meta::SEND, 1).await;
    assert_eq!(app.heard(), "[Image, which you can't see]");
    assert!(app.staff.messages().await[0]["attachments"][0]["problem"].as_str().unwrap().contains("503"));
    app.hurry("the second try", async || app.graph.calls("file").len() == 2).await;
    app.restart().await;
    eventually("the file", async || app.staff.attachment(1, 0).await.status == 200).await;

    app.graph.script("file", [Answer::never()]);
    app.whatsapp_delivers("messages", json!({ "messages": [photo(None)] })).await;
    app.hurry("the reply", async || app.meta_texts().len() == 2).await;
}

#[tokio::test]
async fn a_file_is_never_served_as_a_page_and_one_past_the_limit_is_not_kept() {
    let app = TestApp::start_with(&telegram::hooked_workspace(""), &["--attachment-bytes=100"]).await;
    let found = telegram::result(json!({ "file_id": "f", "file_unique_id": "u", "file_path": "content" }));
    app.telegram.script("getfile", [found.clone(), found]);
    app.telegram.script("content", [Answer::new(200, "<script>alert(1)</script>"), Answer::new(200, "x".repeat(101))]);
    let document = json!({ "file_id": "f", "file_unique_id": "u", "file_name": "a\"\r\nü.html", "mime_type": "text/html" });
    for id in [1, 2] {
        app.telegram_delivers(&telegram::update(id, json!({ "document": document }))).await;
        app.settle().await;
    }
    assert_eq!(app.heard(), "[File \"a\\\"\\r\\nü.html\", which you can't open]");
    let file = app.staff.attachment(1, 0).await;
    assert_eq!(
        (file.text.as_str(), file.headers["content-type"].to_str().unwrap()),
        ("<script>alert(1)</script>", "application/octet-stream")
    );
    assert_eq!(file.headers["content-disposition"], "attachment; filename*=UTF-8''a%22%0D%0A%C3%BC.html");
    assert_eq!(app.staff.attachment(3, 0).await.status, 404);
    assert!(app.staff.messages().await[2]["attachments"][0]["problem"].as_str().unwrap().contains("larger than 100 bytes"));
}

#[tokio::test]
async fn a_photo_that_the_customer_deletes_leaves_the_disk() {
    let (app, sent) = (TestApp::on_meta("whatsapp", "").await, photo(None));
    app.whatsapp_gets(&sent).await;
    assert_eq!(files(&app.home.path("data/attachments")).len(), 2);
    app.whatsapp_gets(&message("revoke", json!({ "original_message_id": sent["id"] }))).await;
    assert!(files(&app.home.path("data/attachments")).is_empty());
}

#[tokio::test]
async fn a_transcription_that_fails_in_passing_is_tried_again() {
    let app = TestApp::on_meta("whatsapp", "").await;
    app.graph.script("file", [Answer::new(200, "OggS sound")]);
    app.model.script(TRANSCRIPTIONS, [failure(503, "busy"), Answer::json(200, json!({ "text": "Hello?" }))]);
    app.whatsapp_gets(&voice_note()).await;
    assert_eq!(app.heard(), "[Voice note, transcribed:] Hello?");
}
