//! The coordinator's two tools: how they are offered, and how a call to them is read.

use serde_json::value::to_raw_value;
use serde_json::{Map, Value, json};

use crate::domain::plan::{Member, Specialist};
use crate::domain::receipt::Invocation;
use crate::domain::text::{clip_middle, storable};
use crate::providers::{Tool, ToolCall};

pub(super) const CONSULT: &str = "consult";
const HAND_OFF: &str = "hand_off";
pub(super) const NO_OBJECT: &str = "The arguments must be a JSON object.";
const ARGUMENT_BYTES: usize = 4_000;

/// `language` is that of a member's knowledge.
pub(super) fn define(
    specialists: &[&Specialist],
    language: impl Fn(&Member) -> Option<&'static str>,
) -> serde_json::Result<Vec<Tool>> {
    let mut tools = vec![Tool {
        name: HAND_OFF.to_owned(),
        description: "Call a person, if asked to or if you can't help. Sum up the case.".to_owned(),
        parameters: to_raw_value(&json!({
            "type": "object",
            "properties": { "reason": { "type": "string" }, "urgent": { "type": "boolean" } },
            "required": ["reason"],
        }))?,
    }];
    if !specialists.is_empty() {
        let ask_in = |member| language(member).map(|name| format!(" (ask in {name})")).unwrap_or_default();
        let hints: String =
            specialists.iter().map(|each| format!("\n{}: {}{}", each.alias, each.hint, ask_in(&each.member))).collect();
        let aliases: Vec<_> = specialists.iter().map(|each| &each.alias).collect();
        tools.push(Tool {
            name: CONSULT.to_owned(),
            description: format!("Ask specialists privately, all at once.{hints}"),
            parameters: to_raw_value(&json!({
                "type": "object",
                "properties": { "specialist": { "type": "string", "enum": aliases }, "question": { "type": "string" } },
                "required": ["specialist", "question"],
            }))?,
        });
    }
    Ok(tools)
}

pub(super) struct HandOff {
    pub reason: String,
    pub urgent: bool,
}

/// Faulty arguments don't stop it: the customer is to get a person all the same.
pub(super) fn hand_off(calls: &[ToolCall]) -> Option<HandOff> {
    let call = calls.iter().find(|call| call.name == HAND_OFF)?;
    let urgent = call.arguments.as_ref().and_then(|arguments| arguments.get("urgent")).is_some_and(|urgent| urgent == true);
    Some(HandOff {
        reason: text(call.arguments.as_ref(), "reason").unwrap_or_else(|_| "The coordinator gave no reason.".to_owned()),
        urgent,
    })
}

/// The alias and the question, or what to tell the model.
pub(super) fn consult(call: &ToolCall) -> Result<(String, String), String> {
    Ok((text(call.arguments.as_ref(), "specialist")?, text(call.arguments.as_ref(), "question")?))
}

pub(super) fn consulting(alias: &str, question: &str) -> ToolCall {
    let arguments = json!({ "specialist": alias, "question": question }).as_object().cloned();
    ToolCall { id: "quick".to_owned(), name: CONSULT.to_owned(), arguments }
}

pub(super) fn invocation(call: &ToolCall) -> Invocation {
    Invocation { call_id: call.id.clone(), name: call.name.clone(), arguments: call.arguments.clone() }
}

pub(super) fn unknown(name: &str) -> String {
    format!("There is no tool `{name}`.")
}

pub(super) fn text(arguments: Option<&Map<String, Value>>, field: &str) -> Result<String, String> {
    let arguments = arguments.ok_or(NO_OBJECT)?;
    let text = arguments.get(field).and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty());
    let text = text.ok_or_else(|| format!("`{field}` must be a string that is not empty."))?;
    Ok(storable(clip_middle(text, ARGUMENT_BYTES).into_owned()))
}
