#![no_main]

use std::sync::{Arc, LazyLock};

static ADAPTER: LazyLock<Arc<dyn channels::Adapter>> = LazyLock::new(|| {
    let settings =
        serde_json::json!({ "address": "help@acme.example", "smtp_url": "smtp://localhost", "webhook_secret": "secret" });
    sotto_fuzz::adapter("email", settings)
});

libfuzzer_sys::fuzz_target!(|body: &[u8]| sotto_fuzz::deliver(&**ADAPTER, body));
