//! The console's files. Their addresses name their content, so browsers keep them for good.

use std::sync::OnceLock;

use actix_web::HttpResponse;
use actix_web::http::header;
use actix_web::web::Path;

use super::Page;
use crate::domain::vault::digest;
use crate::web::error::HttpError;

pub struct Asset {
    name: &'static str,
    kind: &'static str,
    text: &'static str,
    url: OnceLock<String>,
}

pub static STYLE: Asset = Asset::new(
    "console.css",
    "text/css",
    concat!(
        include_str!("assets/base.css"),
        include_str!("assets/layout.css"),
        include_str!("assets/parts.css"),
        include_str!("assets/watch.css"),
        include_str!("assets/usage.css"),
        include_str!("assets/inbox.css"),
        include_str!("assets/thread.css"),
        include_str!("assets/releases.css"),
        include_str!("assets/rooms.css"),
        include_str!("assets/tickets.css"),
    ),
);
pub static SCRIPT: Asset = Asset::new(
    "console.js",
    "text/javascript",
    concat!(
        include_str!("assets/commands.js"),
        include_str!("assets/forms.js"),
        include_str!("assets/player.js"),
        include_str!("assets/live.js"),
        include_str!("assets/rooms.js"),
        include_str!("assets/composer.js"),
        include_str!("assets/calls.js")
    ),
);
pub static ICONS: Asset = Asset::new("icons.svg", "image/svg+xml", include_str!("assets/icons.svg"));
pub static LOGO: Asset = Asset::new("logo.svg", "image/svg+xml", include_str!("assets/logo.svg"));

impl Asset {
    const fn new(name: &'static str, kind: &'static str, text: &'static str) -> Self {
        Self { name, kind, text, url: OnceLock::new() }
    }

    pub fn url(&self) -> &str {
        self.url.get_or_init(|| format!("/assets/{}?{:.12}", self.name, hex::encode(digest(self.text))))
    }
}

pub(super) async fn serve(name: Path<String>) -> Page {
    let asset =
        [&STYLE, &SCRIPT, &ICONS, &LOGO].into_iter().find(|asset| asset.name == *name).ok_or_else(HttpError::not_found)?;
    let (kind, for_good) = (format!("{}; charset=utf-8", asset.kind), (header::CACHE_CONTROL, "max-age=31536000, immutable"));
    Ok(HttpResponse::Ok().content_type(kind).insert_header(for_good).body(asset.text))
}
