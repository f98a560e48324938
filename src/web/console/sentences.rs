//! What Sotto says by itself, in one language at a time.

use std::collections::BTreeMap;

use maud::html;

use super::Page;
use super::form::Form;
use super::parts::{back, heading};
use super::visit::Desk;
use crate::actions::inbox_settings as action;
use crate::domain::language::{self, Sentence};

const LABELS: [(Sentence, &str, &str); 10] = [
    (Sentence::Fallback, "When the team can't answer", ""),
    (Sentence::HandOff, "When it hands off", ""),
    (Sentence::Closed, "Added outside business hours", "`{time}` stands for the next opening."),
    (Sentence::Disclosure, "Disclosure", "On channels that have one."),
    (Sentence::RatingQuestion, "Asking for a rating", ""),
    (Sentence::RatingGood, "The good rating", ""),
    (Sentence::RatingBad, "The bad rating", ""),
    (Sentence::MailSubject, "Subject of a reply that is mailed to a visitor", ""),
    (Sentence::Checking, "Added while something waits in the review queue", ""),
    (Sentence::Code, "The mail with a one-time code", "`{code}` stands for the code."),
];

fn chosen(desk: &Desk) -> String {
    desk.query("language").unwrap_or_else(|| desk.setup().inbox.language.clone())
}

pub(super) async fn show(desk: Desk) -> Page {
    page(&desk, &Form::of(desk.setup().inbox.sentences.get(&chosen(&desk)).into_iter().flatten())).await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let typed = LABELS.iter().map(|(sentence, ..)| (*sentence, form.get(sentence.into()).trim().to_owned()));
    let (typed, language): (BTreeMap<_, _>, _) = (typed.filter(|(_, text)| !text.is_empty()).collect(), chosen(&desk));
    let saved = action::change(&desk.gateway, &desk.actor, |inbox| {
        inbox.sentences.insert(language, typed);
        inbox.sentences.retain(|_, own| !own.is_empty());
    });
    let done = saved.await.map(|()| desk.go(&desk.url(format!("sentences?language={}", chosen(&desk))), "Saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (language, inbox) = (chosen(desk), &desk.setup().inbox);
    let picker = html! {
        form.entry { select name="language" aria-label="Language" { (Form::of([("language", &language)]).options("language", language::all())) } button { "Show" } }
    };
    let content = html! {
        (back(&desk.url("inbox"), "Inbox"))
        (heading("Sotto's own sentences", "Each is said in the customer's language.", picker))
        div.split {
            form.card.stack method="post" {
                @for (sentence, label, help) in LABELS {
                    @let usual = language::built_in(sentence, &language).unwrap_or(inbox.sentence(sentence, &inbox.language, None));
                    (form.field(sentence.into(), label).optional().lines(2).placeholder(usual).help(help))
                }
                (form.submit("Save"))
            }
            aside.help {
                h2 { "Empty keeps the grey text" }
                p { "Six languages are built in. Write a sentence in another, and Sotto starts to recognise that language." }
                h2 { "A team's own wording" }
                p { "It stands, except in another language that has a sentence here." }
            }
        }
    };
    desk.page("Sotto's own sentences", content)
}
