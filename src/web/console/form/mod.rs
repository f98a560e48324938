//! A form's values, as stored or as typed, and what was wrong with them.

mod field;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::str::FromStr;

use actix_web::dev::Payload;
use actix_web::http::header::RETRY_AFTER;
use actix_web::{FromRequest, HttpRequest, HttpResponse, web};
use futures_util::future::LocalBoxFuture;
use maud::{Html, html};

pub use self::field::Field;
use super::Page;
use super::parts::{alert, sentence};
use crate::actions::{self, Error};
use crate::domain::problem::Problem;
use crate::domain::text::storable;
use crate::web::error::{HttpError, HttpResult};

/// The words of the workspace file or of a number's parser, and a form's.
const FORM_WORDS: &[(&str, &str)] = &[
    (", or set it to \"\"", ""),
    ("`knowledge`", "its knowledge"),
    ("`limits.tokens`", "tokens"),
    ("number would be zero for non-zero type", "use 1 or more"),
    ("invalid digit found in string", "use a whole number"),
    ("number too large to fit in target type", "use a smaller number"),
];

#[derive(Default)]
pub struct Form {
    values: BTreeMap<String, String>,
    refusal: Option<Refusal>,
}

/// An error that the person can mend.
pub struct Refusal {
    pub message: String,
    key: String,
    answer: HttpError,
    is_shown: Cell<bool>,
}

impl Refusal {
    pub fn of(error: Error) -> HttpResult<Self> {
        let (key, message) = match &error {
            Error::Forbidden(_) | Error::NotInPlan | Error::NotFound(_) | Error::Store(_) => return Err(error.into()),
            Error::Setup(problem) => match problem.message.strip_prefix("missing field `") {
                Some(key) => (key.trim_end_matches('`'), "fill this in".to_owned()),
                None => {
                    (problem.key(), FORM_WORDS.iter().fold(problem.message.clone(), |text, (old, new)| text.replace(old, new)))
                }
            },
            other => ("", other.to_string()),
        };
        Ok(Self { key: key.to_owned(), message, answer: error.into(), is_shown: false.into() })
    }
}

impl Form {
    pub fn of<K: ToString, V: ToString>(values: impl IntoIterator<Item = (K, V)>) -> Self {
        Self { values: values.into_iter().map(|(key, value)| (key.to_string(), value.to_string())).collect(), refusal: None }
    }

    pub fn typed(pairs: Vec<(String, String)>) -> Self {
        Self::of(pairs.into_iter().map(|(name, value)| (name, storable(value.replace("\r\n", "\n")))))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.insert(name.to_owned(), value.to_string());
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).to_owned()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == "true"
    }

    /// None where it is empty.
    pub fn optional<T: FromStr<Err: ToString>>(&self, name: &str) -> actions::Result<Option<T>> {
        let text = Some(self.get(name).trim()).filter(|text| !text.is_empty());
        Ok(text.map(str::parse).transpose().map_err(|error: T::Err| Problem::at(name, error.to_string()))?)
    }

    pub fn parse<T: FromStr<Err: ToString>>(&self, name: &str) -> actions::Result<T> {
        Ok(self.optional(name)?.ok_or_else(|| Problem::at(name, "fill this in"))?)
    }

    /// The answer of an action that worked, or else the page `again`, with the error and all that was typed.
    pub async fn conclude(mut self, result: actions::Result<HttpResponse>, again: impl AsyncFnOnce(&Self) -> Page) -> Page {
        let refusal = match result {
            Ok(response) => return Ok(response),
            Err(error) => Refusal::of(error)?,
        };
        let HttpError { status, retry_after, .. } = refusal.answer;
        self.refusal = Some(refusal);
        let mut page = again(&self).await?;
        *page.status_mut() = status;
        if let Some(seconds) = retry_after {
            page.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        Ok(page)
    }

    pub fn field<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        Field::new(self, name, label)
    }

    pub fn has_error(&self) -> bool {
        self.refusal.is_some()
    }

    /// The error, if no field before it has shown it.
    pub fn alert(&self) -> Html {
        html! { @if let Some(refusal) = self.refusal.as_ref().filter(|it| !it.is_shown.replace(true)) { (alert("failed", sentence(&refusal.message))) } }
    }

    pub fn submit(&self, label: &str) -> Html {
        html! { (self.alert()) div.actions { button.primary { (label) } } }
    }

    pub fn error_at(&self, name: &str) -> Option<&str> {
        let refusal = self.refusal.as_ref().filter(|refusal| refusal.key == name)?;
        refusal.is_shown.set(true);
        Some(&refusal.message)
    }
}

impl FromRequest for Form {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let pairs = web::Form::<Vec<(String, String)>>::from_request(request, payload);
        Box::pin(async move { Ok(Self::typed(pairs.await?.0)) })
    }
}
