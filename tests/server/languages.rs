//! Sotto's own sentences follow the customer's language.

use crate::support::prelude::*;

#[tokio::test]
async fn each_built_in_language_gets_its_own_hand_off_and_a_short_text_the_usual_one() {
    let app = TestApp::usual().await;
    app.model.usually(|_| hand_off("Unsure"));
    for (asked, starts) in [
        ("Hola, mi pedido no ha llegado y quiero hablar con alguien", "Paso tu"),
        ("Olá, minha encomenda não chegou e quero falar com alguém", "Vou passar"),
        ("Bonjour, ma commande n'est pas arrivée, que dois-je faire ?", "Je transmets"),
        ("Meine Bestellung ist noch nicht angekommen, was nun?", "Ich gebe"),
        ("لم يصل طلبي بعد", "سأحوّل"),
        ("Il mio ordine non è ancora arrivato, cosa devo fare?", "I'm passing"),
        ("ok", "I'm passing"),
        ("1042 👍", "I'm passing"),
    ] {
        let told = app.ask(asked).await.remove(0);
        assert!(told.starts_with(starts), "{asked}: {told}");
    }
    let visitor = app.visitor().await;
    visitor.post("messages", json!({ "id": "1", "text": "1042", "locale": "de-AT" })).await.ok();
    assert!(visitor.answered(1).await[0].starts_with("Ich gebe"));
    assert!(app.model.calls("front")[0].said_by("system").concat().contains("language"));
}

#[tokio::test]
async fn an_owner_words_a_sentence_for_a_language_and_the_others_keep_theirs() {
    let app = TestApp::start(&(team(&[], "") + "disclosure = \"I am a bot.\"")).await;
    let admin = app.person("admin").await;
    admin
        .fill("sentences?language=pol", &[("fallback", "Zaraz ktoś odpowie."), ("disclosure", "Jestem botem.")])
        .await
        .says("Saved");
    admin.fill("sentences?language=deu", &[("closed", "Geschlossen.")]).await.says("needs {time}");
    admin.fill("inbox-settings", &[]).await.says("Saved");
    app.apply(&app.home.export(), &[]).await;
    app.model.usually(|_| Answer::new(400, ""));
    assert_eq!(
        app.ask("Dzień dobry, moja przesyłka jeszcze nie dotarła, proszę o pomoc").await,
        ["Zaraz ktoś odpowie.\n\nJestem botem."]
    );
    assert_eq!(app.ask("My parcel has not arrived yet").await, [format!("{FALLBACK}\n\nI am a bot.")]);
}
