//! The widget as one script, and a page that holds nothing else.

use std::sync::LazyLock;

use actix_web::http::header;
use actix_web::{HttpRequest, HttpResponse};
use channels::Settings;
use maud::{DOCTYPE, html};
use serde_json::json;

use super::visitor::web_channel;
use crate::domain::language;
use crate::web::error::{HttpError, HttpResult};
use crate::web::request;

const MODULES: [&str; 8] = [
    include_str!("widget/dom.js"),
    include_str!("widget/words.js"),
    include_str!("widget/line.js"),
    include_str!("widget/message.js"),
    include_str!("widget/pointer.js"),
    include_str!("widget/composer.js"),
    include_str!("widget/feedback.js"),
    include_str!("widget/chat.js"),
];
const POLICY: &str =
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

/// The modules, joined into one scope, without their lines of comment.
static CODE: LazyLock<String> = LazyLock::new(|| {
    let is_code = |line: &&str| *line != "/**" && !["import ", "// ", "* ", "*/"].iter().any(|start| line.starts_with(start));
    let lines = MODULES.iter().flat_map(|module| module.lines()).map(str::trim_start).filter(is_code);
    lines.map(|line| line.trim_start_matches("export ")).collect::<Vec<_>>().join("\n")
});

/// One request brings it all, and a page's content security policy needs no rule for its style.
pub(super) async fn script(request: HttpRequest) -> HttpResult<HttpResponse> {
    let (channel, workspace) = (web_channel(&request)?, request::workspace(&request)?);
    let Settings::Web(it) = &channel.settings else { return Err(HttpError::not_found()) };
    let setup = json!({
        "style": include_str!("widget/chat.css"),
        "mostBytes": request::site(&request)?.gateway.limits.attachment_bytes,
        "feedback": it.feedback,
        "language": language::tag(&workspace.setup.inbox.language),
        "look": { "title": it.title, "colour": it.colour, "greeting": it.greeting, "questions": it.questions },
    });
    let mut response = HttpResponse::Ok();
    response.content_type("text/javascript; charset=utf-8").insert_header((header::CACHE_CONTROL, "max-age=300"));
    Ok(response.body(format!("(() => {{\n{}\nstart({setup});\n}})();\n", *CODE)))
}

pub(super) async fn hosted_page(request: HttpRequest) -> HttpResult<HttpResponse> {
    let (channel, workspace) = (web_channel(&request)?, request::workspace(&request)?);
    let page = html! {
        (DOCTYPE)
        html lang=(language::tag(&workspace.setup.inbox.language)) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content";
                link rel="icon" href="data:,";
                title { (workspace.name) }
            }
            body { main { script src={ (channel.key) "/widget.js" } data-inline="page" data-title=(workspace.name) {} } }
        }
    };
    let mut response = HttpResponse::Ok();
    Ok(response
        .content_type("text/html; charset=utf-8")
        .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
        .body(page.into_string()))
}
