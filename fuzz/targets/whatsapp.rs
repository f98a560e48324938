#![no_main]

use std::sync::{Arc, LazyLock};

static ADAPTER: LazyLock<Arc<dyn channels::Adapter>> = LazyLock::new(|| sotto_fuzz::meta("whatsapp", "phone_number_id"));

libfuzzer_sys::fuzz_target!(|body: &[u8]| sotto_fuzz::deliver(&**ADAPTER, body));
