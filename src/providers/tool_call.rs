use serde_json::{Map, Value};

use super::{Completion, Message};

#[derive(Debug, Clone)]
pub struct ToolCall {
    /// Unique within the transcript.
    pub id: String,
    pub name: String,
    /// None if the model's arguments were not a JSON object.
    pub arguments: Option<Map<String, Value>>,
}

impl ToolCall {
    /// An answer with more is a model in a loop, and is not used.
    pub const MOST_AT_ONCE: usize = 32;
}

/// Reads the calls of one answer, and mends in place whatever a provider would refuse to be sent back.
pub(super) struct CallReader<'a> {
    history: &'a [Message],
    pub calls: Vec<ToolCall>,
    pub mended: bool,
}

impl<'a> CallReader<'a> {
    /// Enough to show that an answer has too many.
    pub const MOST_READ: usize = ToolCall::MOST_AT_ONCE + 1;

    pub fn new(history: &'a [Message]) -> Self {
        Self { history, calls: Vec::new(), mended: false }
    }

    pub fn id(&mut self, call: &mut Map<String, Value>, key: &str) -> String {
        let is_taken = |id: &str| {
            self.calls.iter().any(|call| call.id == id)
                || self.history.iter().any(|message| matches!(message, Message::ToolResult { call_id, .. } if call_id == id))
        };
        let given = call.get(key).and_then(Value::as_str).filter(|id| (1..=256).contains(&id.len()) && !is_taken(id));
        let id = given.map_or_else(Self::new_id, str::to_owned);
        self.set(call, key, &id);
        id
    }

    /// Nine letters or digits is the one form that every provider takes.
    pub fn new_id() -> String {
        std::iter::repeat_with(fastrand::alphanumeric).take(9).collect()
    }

    /// `raw` is the model's turn as it came, and `mended` gives it as it is now.
    pub fn finish(self, text: String, raw: &str, mended: impl FnOnce() -> Value) -> Completion {
        let raw = match (self.calls.is_empty(), self.mended) {
            (true, _) => String::new(),
            (false, true) => mended().to_string(),
            (false, false) => raw.to_owned(),
        };
        Completion { text, calls: self.calls, raw, ..Completion::default() }
    }

    /// Reads `name`, and arguments that are an object under `key`.
    pub fn with_object(&mut self, id: String, call: &mut Map<String, Value>, key: &str) {
        let (name, given) = (self.name(call), call.entry(key).or_insert(Value::Null));
        let arguments = if given.is_null() { Some(Map::new()) } else { given.as_object().cloned() };
        self.object(given);
        self.calls.push(ToolCall { id, name, arguments });
    }

    fn name(&mut self, function: &mut Map<String, Value>) -> String {
        let is_name = |name: &&str| {
            (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        };
        let name = function.get("name").and_then(Value::as_str).filter(is_name).unwrap_or("unknown").to_owned();
        self.set(function, "name", &name);
        name
    }

    /// Reads `name`, and `arguments` that are JSON in a string.
    pub fn function(&mut self, id: String, function: &mut Map<String, Value>) {
        let name = self.name(function);
        let (arguments, is_sound) = match function.get("arguments") {
            Some(Value::String(text)) if !text.trim().is_empty() => (serde_json::from_str(text).ok(), true),
            Some(Value::Object(object)) => (Some(object.clone()), false),
            None | Some(Value::Null | Value::String(_)) => (Some(Map::new()), false),
            Some(_) => (None, false),
        };
        if !is_sound || arguments.is_none() {
            self.set(function, "arguments", &Value::Object(arguments.clone().unwrap_or_default()).to_string());
        }
        self.calls.push(ToolCall { id, name, arguments });
    }

    pub fn set(&mut self, object: &mut Map<String, Value>, key: &str, text: &str) {
        if object.get(key).and_then(Value::as_str) != Some(text) {
            object.insert(key.to_owned(), text.into());
            self.mended = true;
        }
    }

    /// `value` as an object, made empty if it is anything else.
    pub fn object<'v>(&mut self, value: &'v mut Value) -> Option<&'v mut Map<String, Value>> {
        if !value.is_object() {
            (*value, self.mended) = (Map::new().into(), true);
        }
        value.as_object_mut()
    }
}
