use channels::{Length, Markup, RichText, split};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn shown(markdown: &str) -> String {
    RichText::from_markdown(markdown).plain()
}

fn parts(markdown: &str, limit: Length) -> Vec<String> {
    split(&RichText::from_markdown(markdown), limit).iter().map(RichText::plain).collect()
}

#[test]
fn what_only_looks_like_markup_arrives_as_typed() {
    for text in [
        "Write to Returns <returns@acme.example> if 2 < 3 & it is unused",
        "See https://acme.example/_a_/*b*/~c~?x=1&copy;y=__2__",
        "2*3*4 is 24, and order_id_7 is in __init__",
        "Mail _sam_@mail.example or use SAVE-_10_",
        r"Open C:\Users\_sam\*.txt",
        "<script>alert(1)</script>",
        "Use <b>this</b> for ~5~ days",
        "***",
        "14. März\n21. März\n28. März",
        "- 20 voucher\n\n+ 5 shipping",
        "[Tracking]: 1Z999AA10123456784\n\n[Tracking]: 1Z999AA10123456785\n\nSee [1]\n\n[1]: https://acme.example",
    ] {
        assert_eq!(shown(text), text);
    }
}

#[test]
fn blocks_become_lines() {
    let markdown = "# Steps\n\n3. Pack it\n4. Send it\n   - by post\n\n> Soon\n\n```\na\n\n  b\n```\nDone";
    assert_eq!(shown(markdown), "Steps\n\n3. Pack it\n4. Send it\n  • by post\n\n> Soon\n\na\n\n  b\n\nDone");
}

#[test]
fn styles_and_web_links_become_runs_and_other_links_become_text() {
    let text = RichText::from_markdown("**Yes**: `a*b*` [here](https://acme.example/a_b) [no](javascript:x)");
    let expected = serde_json::json!([
        { "text": "Yes", "bold": true },
        { "text": ": " },
        { "text": "a*b*", "code": true },
        { "text": " " },
        { "text": "here", "link": "https://acme.example/a_b" },
        { "text": " no (javascript:x)" },
    ]);
    assert_eq!(serde_json::json!(text), expected);
}

#[test]
fn cuts_prefer_paragraphs_then_sentences_then_words_then_graphemes() {
    assert_eq!(parts("One two three.\n\nFour. Five six", Length::Utf16(24)), ["One two three.", "Four. Five six"]);
    assert_eq!(parts("One two three. Four five six", Length::Utf16(24)), ["One two three.", "Four five six"]);
    assert_eq!(parts("See https://a.example/?Q=1", Length::Utf16(24)), ["See", "https://a.example/?Q=1"]);
    assert_eq!(parts("ab👩‍👩‍👧", Length::Utf16(8)), ["ab", "👩‍👩‍👧"]);
    assert_eq!(parts(&format!("{}📦 sent", "a".repeat(4095)), Length::Utf16(4096)), ["a".repeat(4095), "📦 sent".to_owned()]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn splitting_loses_nothing_and_no_part_is_too_long(markdown in "([a-zé不📦*_`#>.?\\[\\]() \n-]|👩‍👩‍👧|\\*\\*){0,300}", most in 4_usize..80) {
        let solid = |text: &str| text.split_whitespace().collect::<String>();
        let (utf16, bytes) = (parts(&markdown, Length::Utf16(most)), parts(&markdown, Length::Bytes(most)));
        prop_assert!(utf16.iter().all(|part| part.encode_utf16().count() <= most));
        prop_assert!(bytes.iter().all(|part| part.len() <= most));
        for parts in [utf16, bytes] {
            prop_assert_eq!(parts.is_empty(), markdown.trim().is_empty());
            prop_assert!(parts.iter().all(|part| !part.trim().is_empty()));
            prop_assert_eq!(solid(&parts.concat()), solid(&shown(&markdown)));
        }
    }

    #[test]
    fn a_platforms_markup_keeps_every_word_in_order_and_fits(markdown in "([a-zé不📦. \n]{1,9}|\\*\\*|_|`|~~){0,80}", most in 20_usize..80) {
        let letters = |text: &str| text.chars().filter(|each| !each.is_whitespace() && !"*_`~".contains(*each)).collect::<String>();
        for markup in [Markup::WhatsApp, Markup::Plain] {
            let parts: Vec<_> = channels::parts(&markdown, markup, Length::Utf16(most)).iter().map(RichText::plain).collect();
            prop_assert!(parts.iter().all(|part| part.encode_utf16().count() <= most && !part.trim().is_empty()));
            prop_assert_eq!(letters(&parts.concat()), letters(&shown(&markdown)));
        }
    }

    #[test]
    fn rendering_keeps_every_letter_in_order(markdown in "[a-z*_`#>~ \n-]{0,200}") {
        prop_assume!(!markdown.contains("```") && !markdown.contains("~~~"));
        let letters = |text: &str| text.chars().filter(char::is_ascii_alphabetic).collect::<String>();
        prop_assert_eq!(letters(&shown(&markdown)), letters(&markdown));
    }
}
