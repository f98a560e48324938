use channels::BadSetting;

/// What is wrong with a workspace's set-up: the key at fault, and how to mend it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {message}", .path.join("."))]
pub struct Problem {
    /// As in the workspace file. A list's items are numbered from 0.
    pub path: Vec<String>,
    pub message: String,
}

impl Problem {
    pub fn at(key: impl ToString, message: impl Into<String>) -> Self {
        Self { path: vec![key.to_string()], message: message.into() }
    }

    /// A reference to something that does not exist, with the nearest name that does.
    pub fn unknown<'a>(key: &str, what: &str, name: &str, known: impl IntoIterator<Item = &'a String>) -> Self {
        let mend = match nearest(name, known.into_iter().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("add [{what}s.{name}], or name one that exists"),
        };
        Self::at(key, format!("there is no {what} `{name}`; {mend}"))
    }

    /// Without what leads to it.
    pub fn key(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn within(mut self, section: &str, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self.under(section)
    }

    pub fn under(mut self, key: &str) -> Self {
        self.path.insert(0, key.to_owned());
        self
    }
}

impl From<BadSetting> for Problem {
    fn from(BadSetting { key, problem }: BadSetting) -> Self {
        Self { path: Some(key).into_iter().filter(|key| !key.is_empty()).collect(), message: problem }
    }
}

/// The name that `typed` is probably a slip for.
pub fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distances = known.map(|name| (strsim::damerau_levenshtein(&typed.to_lowercase(), name), name));
    distances.min().filter(|(distance, name)| *distance <= name.len() / 3).map(|(_, name)| name)
}
