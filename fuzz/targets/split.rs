#![no_main]

use channels::{Length, Markup, parts};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [size, rest @ ..] = bytes else { return };
    let (text, most) = (String::from_utf8_lossy(rest), 40 + usize::from(*size));
    for markup in [Markup::Rich, Markup::WhatsApp, Markup::Plain] {
        assert!(parts(&text, markup, Length::Bytes(most)).iter().all(|part| part.plain().len() <= most));
        assert!(parts(&text, markup, Length::Utf16(most)).iter().all(|part| part.plain().encode_utf16().count() <= most));
    }
});
