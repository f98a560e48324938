//! Sotto's own sentences, and the language that a customer writes in. A language is its ISO 639-3 code.

use whatlang::{Detector, Lang};

use super::column::named_enum;

named_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum Sentence { Fallback, HandOff, Closed, Disclosure, RatingQuestion, RatingGood, RatingBad, MailSubject, Checking, Code }
}

/// Stands in [`Sentence::Closed`] for the next opening.
pub const TIME: &str = "{time}";
/// Stands in [`Sentence::Code`] for the one-time code.
pub const CODE: &str = "{code}";

/// Each has its language tag, and its sentences in the order of [`Sentence`].
#[rustfmt::skip]
const BUILT_IN: [(Lang, &str, [&str; 10]); 6] = [
    (Lang::Eng, "en", [
        "Sorry, I can't answer that right now. A colleague will pick this up.",
        "I'm passing this on to a colleague, who will reply here.",
        "We're closed now, and open again on {time}. Until then I'll help where I can.",
        "I'm an AI assistant. You can ask for a person at any time.",
        "How did we do?", "Good", "Not good", "A reply to your chat",
        "A colleague is checking this, and you will hear back here.",
        "Your code is {code}. Type it into your conversation with us, and give it to nobody else.",
    ]),
    (Lang::Spa, "es", [
        "Lo siento, ahora no puedo responder a eso. Alguien del equipo se encargará.",
        "Paso tu consulta a una persona del equipo, que te responderá aquí.",
        "Ahora estamos cerrados y volvemos a abrir el {time}. Mientras tanto, te ayudaré en lo que pueda.",
        "Soy un asistente de IA. Puedes pedir hablar con una persona en cualquier momento.",
        "¿Qué tal te hemos atendido?", "Bien", "Mal", "Respuesta a tu chat",
        "Alguien del equipo lo está revisando y te responderemos aquí.",
        "Tu código es {code}. Escríbelo en tu conversación con nosotros y no se lo des a nadie más.",
    ]),
    (Lang::Por, "pt", [
        "Desculpe, não consigo responder a isso agora. Alguém da equipe vai cuidar do caso.",
        "Vou passar isso para uma pessoa da equipe, que responderá aqui.",
        "Estamos fechados agora e voltamos a abrir em {time}. Até lá, ajudo no que puder.",
        "Sou um assistente de IA. Você pode pedir para falar com uma pessoa a qualquer momento.",
        "Como foi o atendimento?", "Bom", "Ruim", "Resposta ao seu chat",
        "Alguém da equipe está verificando isso, e você terá a resposta aqui.",
        "Seu código é {code}. Digite-o na sua conversa conosco e não o passe a mais ninguém.",
    ]),
    (Lang::Fra, "fr", [
        "Désolé, je ne peux pas répondre pour le moment. Un membre de l'équipe va prendre le relais.",
        "Je transmets votre demande à un membre de l'équipe, qui vous répondra ici.",
        "Nous sommes fermés et rouvrons le {time}. D'ici là, je vous aide dans la mesure du possible.",
        "Je suis un assistant IA. Vous pouvez demander à parler à une personne à tout moment.",
        "Comment s'est passé notre échange ?", "Bien", "Mal", "Réponse à votre message",
        "Un membre de l'équipe vérifie votre demande, et vous aurez la réponse ici.",
        "Votre code est {code}. Saisissez-le dans votre conversation avec nous et ne le donnez à personne d'autre.",
    ]),
    (Lang::Deu, "de", [
        "Das kann ich gerade leider nicht beantworten. Jemand aus dem Team kümmert sich darum.",
        "Ich gebe das an jemanden aus dem Team weiter. Die Antwort erhalten Sie hier.",
        "Wir haben gerade geschlossen und sind ab {time} wieder da. Bis dahin helfe ich, so gut ich kann.",
        "Ich bin ein KI-Assistent. Sie können jederzeit nach einem Menschen fragen.",
        "Wie zufrieden waren Sie mit uns?", "Zufrieden", "Unzufrieden", "Antwort auf Ihren Chat",
        "Jemand aus dem Team prüft das. Die Antwort erhalten Sie hier.",
        "Ihr Code lautet {code}. Geben Sie ihn in Ihrer Unterhaltung mit uns ein und an niemanden weiter.",
    ]),
    (Lang::Ara, "ar", [
        "عذرًا، لا أستطيع الإجابة الآن. سيتابع أحد الزملاء طلبك.",
        "سأحوّل طلبك إلى أحد الزملاء، وسيرد عليك هنا.",
        "نحن خارج ساعات العمل الآن، ونعود في {time}. حتى ذلك الحين سأساعدك قدر المستطاع.",
        "أنا مساعد يعمل بالذكاء الاصطناعي. يمكنك طلب التحدث إلى شخص في أي وقت.",
        "كيف كانت خدمتنا؟", "جيدة", "غير جيدة", "رد على محادثتك",
        "يراجع أحد الزملاء طلبك، وسيصلك الرد هنا.",
        "رمزك هو {code}. اكتبه في محادثتك معنا ولا تشاركه مع أحد.",
    ]),
];

/// By how much another language must lead the expected one. Less than this is noise in a short text.
const LEAST_CONFIDENCE: f64 = 0.6;
const LEAST_LETTERS: usize = 12;

pub fn built_in(sentence: Sentence, language: &str) -> Option<&'static str> {
    let (.., texts) = BUILT_IN.iter().find(|(lang, ..)| lang.code() == language)?;
    <Sentence as strum::VariantArray>::VARIANTS.iter().zip(texts).find(|(each, _)| **each == sentence).map(|(_, text)| *text)
}

pub fn english(sentence: Sentence) -> &'static str {
    built_in(sentence, Lang::Eng.code()).unwrap_or_default()
}

pub fn of_tag(tag: &str) -> Option<&'static str> {
    let primary = tag.split(['-', '_']).next()?;
    BUILT_IN.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(primary)).map(|(lang, ..)| lang.code())
}

pub fn tag(language: &str) -> &str {
    BUILT_IN.iter().find(|(lang, ..)| lang.code() == language).map_or(language, |(_, tag, _)| tag)
}

/// Each code with its English name. Those with built-in sentences come first.
pub fn all() -> Vec<(&'static str, &'static str)> {
    let mut all = Lang::all().to_vec();
    all.sort_by_key(|lang| (BUILT_IN.iter().position(|(each, ..)| each == lang).unwrap_or(usize::MAX), lang.eng_name()));
    all.into_iter().map(|lang| (lang.code(), lang.eng_name())).collect()
}

/// Of a longer text in any language.
pub fn of_document(text: &str) -> Lang {
    let all: Vec<_> = Lang::all().iter().map(|lang| lang.code().to_owned()).collect();
    Lang::from_code(detect(text, Lang::Eng.code(), all.iter())).unwrap_or(Lang::Eng)
}

/// `expected`, unless the text is clearly in a language that is built in or among `own`.
///
/// `whichlang` guesses far better on a short text. `whatlang` knows more languages, and says how sure it is.
pub fn detect<'a>(text: &str, expected: &'a str, own: impl Iterator<Item = &'a String>) -> &'a str {
    let own: Vec<_> = own.filter_map(Lang::from_code).collect();
    let is_known = |lang: &Lang| own.contains(lang) || BUILT_IN.iter().any(|(each, ..)| each == lang);
    let is_rare = |lang: &Lang| own.contains(lang) && whichlang::LANGUAGES.iter().all(|it| it.three_letter_code() != lang.code());
    let rare = own.iter().any(is_rare).then(|| whatlang::detect_lang(text)).flatten().filter(is_rare);
    let best = rare.or_else(|| Lang::from_code(whichlang::detect_language(text).three_letter_code()));
    let has_letters = text.chars().filter(|each| each.is_alphabetic()).count() >= LEAST_LETTERS;
    let leads = |best: &Lang| {
        let duel = Detector::with_allowlist([*best].into_iter().chain(Lang::from_code(expected)).collect()).detect(text);
        duel.is_some_and(|it| {
            it.lang() == *best && it.confidence() >= LEAST_CONFIDENCE && (has_letters || it.script() != whatlang::Script::Latin)
        })
    };
    best.filter(is_known).filter(leads).map_or(expected, |best| best.code())
}
