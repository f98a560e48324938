//! A mailbox as owners know it: two servers, a user and a password. The settings hold those as two secret URLs.

use maud::{Html, html};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value};
use url::Url;

use crate::domain::problem::Problem;
use crate::domain::setup::Settings;
use crate::web::console::form::Form;

const SERVERS: [(&str, &str); 2] = [("smtp_url", "smtp"), ("imap_url", "imap")];
const STARTTLS_PORTS: [&str; 4] = [":25", ":587", ":2525", ":143"];

pub fn fields(form: &Form, stored: Option<&Settings>) -> Html {
    let is_set = SERVERS.iter().any(|(key, _)| has_password(stored, key));
    html! {
        div.pair {
            (form.field("imap_url", "IMAP server").optional().placeholder("imap.acme.example"))
            (form.field("smtp_url", "SMTP server").placeholder("smtp.acme.example").help("Add `:587` for STARTTLS, or write a whole `smtp://` address."))
        }
        div.pair {
            (form.field("user", "User name").optional().placeholder("help@acme.example"))
            (form.field("password", "Password").optional().secret(is_set))
        }
    }
}

fn stored_url(settings: &Settings, key: &str) -> Option<Url> {
    Url::parse(settings.secrets.get(key)?.expose()).ok()
}

fn has_password(stored: Option<&Settings>, key: &str) -> bool {
    stored.and_then(|stored| stored_url(stored, key)).is_some_and(|url| url.password().is_some())
}

pub fn to_form(settings: &Settings, form: &mut Form) {
    for (key, mut url) in SERVERS.into_iter().filter_map(|(key, _)| Some((key, stored_url(settings, key)?))) {
        form.set("user", percent_decode_str(url.username()).decode_utf8_lossy());
        if url.set_password(None).and_then(|()| url.set_username("")).is_ok() {
            form.set(key, url);
        }
    }
}

pub fn from_form(form: &Form, stored: Option<&Settings>, settings: &mut Map<String, Value>) -> Result<(), Problem> {
    let (mut before, password) = (Form::default(), form.get("password"));
    stored.into_iter().for_each(|stored| to_form(stored, &mut before));
    for (key, scheme) in SERVERS {
        let (server, user) = (form.get(key).trim(), form.get("user").trim());
        if password.is_empty() && (server, user) == (before.get(key), before.get("user")) {
            continue;
        }
        if has_password(stored, key) && password.is_empty() && !server.is_empty() && form.get("oauth_client_id").is_empty() {
            return Err(Problem::at("password", "a stored password is not sent to a new server or user; type it again"));
        }
        let url = url(scheme, server, user, password)
            .ok_or_else(|| Problem::at(key, "write the server's name, such as mail.acme.example"));
        settings.insert(key.to_owned(), if server.is_empty() { "".into() } else { url?.as_str().into() });
    }
    Ok(())
}

fn url(scheme: &str, server: &str, user: &str, password: &str) -> Option<Url> {
    let written = match server {
        whole if whole.contains("://") => whole.to_owned(),
        _ if STARTTLS_PORTS.iter().any(|port| server.ends_with(port)) => format!("{scheme}://{server}?tls=required"),
        _ => format!("{scheme}s://{server}"),
    };
    let (mut url, encoded) = (Url::parse(&written).ok()?, |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string());
    url.set_username(&encoded(user)).ok()?;
    url.set_password(Some(encoded(password).as_str()).filter(|password| !password.is_empty())).ok()?;
    Some(url)
}
