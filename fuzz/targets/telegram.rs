#![no_main]

use std::sync::{Arc, LazyLock};

static ADAPTER: LazyLock<Arc<dyn channels::Adapter>> = LazyLock::new(|| {
    sotto_fuzz::adapter("telegram", serde_json::json!({ "token": "42:a", "mode": "webhook", "webhook_secret": "secret" }))
});

libfuzzer_sys::fuzz_target!(|body: &[u8]| sotto_fuzz::deliver(&**ADAPTER, body));
