//! Secrets in a workspace file. No message here quotes one.

use serde_json::{Map, Value};
use url::Url;

use super::Surroundings;
use crate::domain::problem::Problem;
use crate::domain::setup::Settings;
use crate::domain::tool::Headers;

/// Replaces each `{ env = "NAME" }` with its value.
pub fn resolve_env(settings: &mut Map<String, Value>, secrets: &[&str], surroundings: &dyn Surroundings) -> Result<(), Problem> {
    for (key, value) in settings.iter_mut().filter(|(key, _)| secrets.contains(&key.as_str())) {
        match value.as_str() {
            Some(text) if is_shell_variable(text) => {
                return Err(Problem::at(key, "`$` is not expanded; write { env = \"NAME\" }"));
            }
            Some(_) => continue,
            None => {}
        }
        let name = value.as_object().filter(|table| table.len() == 1).and_then(|table| table.get("env")?.as_str());
        let name = name.ok_or_else(|| Problem::at(key, "write the secret in quotes, or as { env = \"NAME\" }"))?;
        let found = surroundings.variable(name).filter(|found| !found.trim().is_empty());
        *value = found
            .ok_or_else(|| Problem::at(key, "its environment variable is empty or not set; set it for this command"))?
            .into();
    }
    Ok(())
}

pub fn resolve_headers(headers: &mut Value, surroundings: &dyn Surroundings) -> Result<(), Problem> {
    let headers = headers.as_object_mut().ok_or_else(|| Problem::at("headers", "write a table, as { Authorization = \"…\" }"))?;
    let names = Vec::from_iter(headers.keys().cloned());
    resolve_env(headers, &Vec::from_iter(names.iter().map(String::as_str)), surroundings)
        .map_err(|problem| problem.under("headers"))
}

/// Headers that are left out stay, unless they would go to another host. Each side is an address and its headers.
pub fn merge_headers(
    given: (Option<&str>, Option<Headers>),
    stored: (Option<&str>, Option<&Headers>),
) -> Result<Option<Headers>, Problem> {
    let host = |address: Option<&str>| origin(address.map(Value::from).as_ref());
    match (given.1, stored.1) {
        (Some(headers), _) => Ok(Some(headers).filter(|headers| !headers.is_empty())),
        (None, Some(_)) if host(given.0) != host(stored.0) => {
            Err(Problem::at("url", "the stored `headers` are not sent to a new host; give them again, or remove them"))
        }
        (None, kept) => Ok(kept.cloned()),
    }
}

fn is_shell_variable(text: &str) -> bool {
    text.strip_prefix('$').is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_{}".contains(&byte)))
}

/// A secret that the file leaves out stays as `stored` has it, and an empty one is removed.
pub fn merge_settings(
    mut open: Map<String, Value>,
    stored: Option<&Settings>,
    secret_keys: &[&str],
    address_keys: &[&str],
) -> Result<Settings, Problem> {
    open.retain(|_, value| !value.is_null());
    let before = stored.map(Settings::whole).unwrap_or_default();
    let has_moved = |key: &&&str| match (open.get(**key), secret_keys.contains(key)) {
        // An address that is itself a secret stays when it is left out.
        (None, true) => false,
        (Some(given), true) if given == "" => false,
        (given, _) => origin(before.get(**key)) != origin(given),
    };
    // With no address, a provider's kind decides the host.
    let has_other_maker = open.get("kind") != before.get("kind") && address_keys.iter().all(|key| !open.contains_key(*key));
    let moved = address_keys.iter().find(has_moved).or(has_other_maker.then_some(&"kind"));
    let mut merged = Settings::default();
    for &key in secret_keys {
        let secret = match (open.remove(key), stored.and_then(|stored| stored.secrets.get(key)), moved) {
            (Some(Value::String(given)), ..) => Some(given.trim().to_owned()).filter(|it| !it.is_empty()).map(Into::into),
            (Some(_), ..) => return Err(Problem::at(key, "give the secret as text; only `sotto apply` reads the environment")),
            // Otherwise whoever may edit an address could have the secret sent to them.
            (None, Some(_), Some(address)) if !address_keys.contains(&key) => {
                return Err(Problem::at(
                    address,
                    format!("the stored `{key}` is not sent to a new host; give `{key}` again, or set it to \"\""),
                ));
            }
            (None, kept, _) => kept.cloned(),
        };
        merged.secrets.extend(secret.map(|secret| (key.to_owned(), secret)));
    }
    Ok(Settings { open, ..merged })
}

fn origin(address: Option<&Value>) -> Option<(String, String, Option<u16>)> {
    let url = Url::parse(address?.as_str()?).ok()?;
    Some((url.scheme().to_owned(), url.host_str()?.to_owned(), url.port()))
}
