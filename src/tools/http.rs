//! An argument that the address names goes there. The others go into the query of a GET or DELETE, or else into a JSON body.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::HeaderMap;
use serde_json::Value;
use url::Url;

use super::{Answer, Arguments, TIMEOUT};
use crate::domain::tool::{Method, fill};
use crate::net::{Net, cause, charset_in, read_body};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// More than a model is given, since JSON shrinks when its white space goes.
const MOST_BODY_BYTES: usize = 256 << 10;

/// Takes the arguments that it uses.
pub(super) fn address(template: &str, arguments: &mut Arguments) -> Result<Url, String> {
    let mut used = Vec::new();
    let filled = fill(template, |name, is_path| {
        let text = arguments.get(name).map(plain).unwrap_or_default();
        // Escaping does not stop these: a parser or a proxy would lead the call to another path.
        if is_path && (text.split(['/', '\\']).any(|part| part.chars().all(|each| each == '.'))) {
            return Err(format!("`{name}` can't be empty, or lead to another path."));
        }
        used.push(name.to_owned());
        Ok(utf8_percent_encode(&text, ESCAPED).to_string())
    })?;
    arguments.retain(|name, _| !used.contains(name));
    Url::parse(&filled).map_err(|error| error.to_string())
}

pub(super) async fn call(net: &Net, method: Method, template: &str, headers: HeaderMap, mut arguments: Arguments) -> Answer {
    let mut prepare = || {
        let url = address(template, &mut arguments)?;
        let client = net.guarded_client(&url).map_err(|blocked| blocked.to_string())?;
        Ok(client.request(method.to_string().parse().unwrap_or_default(), url))
    };
    let request = match prepare() {
        Ok(request) if matches!(method, Method::Get | Method::Delete) => request.query(&pairs(&arguments)),
        Ok(request) => request.json(&arguments),
        Err(why) => return Answer::Failed(why),
    };
    let exchange = async {
        let mut response = request.headers(headers).timeout(TIMEOUT).send().await?;
        let kind = response.headers().get(reqwest::header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let charset = kind.and_then(|kind| charset_in(&kind.to_lowercase())).unwrap_or(encoding_rs::UTF_8);
        let (body, _) = read_body(&mut response, MOST_BODY_BYTES).await?;
        Ok::<_, reqwest::Error>((response.status(), compact(&charset.decode(&body).0)))
    };
    match exchange.await.map_err(reqwest::Error::without_url) {
        Ok((status, body)) if status.is_success() && body.is_empty() => Answer::Done(status.to_string()),
        Ok((status, body)) if status.is_success() => Answer::Done(body),
        Ok((status, body)) if status.is_client_error() => Answer::Failed(format!("{status}: {body}")),
        // After a redirect or a server's error, the work may have been done.
        Ok((status, body)) => Answer::Unknown(format!("{status}: {body}")),
        Err(error) if error.is_connect() => Answer::Failed(format!("No connection: {}", cause(&error))),
        Err(error) => Answer::Unknown(format!("No answer: {}", cause(&error))),
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A list repeats its name.
fn pairs(arguments: &Arguments) -> Vec<(&String, String)> {
    let values = |value: &Value| value.as_array().map_or_else(|| vec![plain(value)], |items| items.iter().map(plain).collect());
    arguments.iter().flat_map(|(name, value)| values(value).into_iter().map(move |value| (name, value))).collect()
}

/// JSON loses its indentation, and keeps its numbers as they were written.
fn compact(text: &str) -> String {
    if text.starts_with(['{', '[']) { text.lines().map(str::trim).collect::<Vec<_>>().join(" ") } else { text.to_owned() }
}
