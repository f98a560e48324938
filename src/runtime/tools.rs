//! The coordinator's two tools: how they are offered, and how a call to them is read.

use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use crate::domain::plan::Specialist;
use crate::domain::text::{clip_middle, storable};
use crate::providers::{Tool, ToolCall};

const CONSULT: &str = "consult";
const HAND_OFF: &str = "hand_off";
const ARGUMENT_BYTES: usize = 4_000;

pub(super) fn define(specialists: &[&Specialist]) -> serde_json::Result<Vec<Tool>> {
    let mut tools = vec![Tool {
        name: HAND_OFF,
        description: "Pass the conversation to a person, if the customer asks for one or you can't help.".to_owned(),
        parameters: to_raw_value(&json!({
            "type": "object",
            "properties": { "reason": { "type": "string", "description": "The case, summed up for staff" }, "urgent": { "type": "boolean" } },
            "required": ["reason"],
        }))?,
    }];
    if !specialists.is_empty() {
        let hints: String = specialists.iter().map(|each| format!("\n{}: {}", each.alias, each.hint)).collect();
        let aliases: Vec<_> = specialists.iter().map(|each| &each.alias).collect();
        tools.push(Tool {
            name: CONSULT,
            description: format!("Ask a specialist privately. Ask all that you need at once.{hints}"),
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
    Some(HandOff { reason: text(call, "reason").unwrap_or_else(|_| "The coordinator gave no reason.".to_owned()), urgent })
}

/// The alias and the question, or what to tell the model.
pub(super) fn consult(call: &ToolCall) -> Result<(String, String), String> {
    if call.name != CONSULT {
        return Err(format!("There is no tool `{}`.", call.name));
    }
    Ok((text(call, "specialist")?, text(call, "question")?))
}

fn text(call: &ToolCall, field: &str) -> Result<String, String> {
    let arguments = call.arguments.as_ref().ok_or("The arguments must be a JSON object.")?;
    let text = arguments.get(field).and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty());
    let text = text.ok_or_else(|| format!("`{field}` must be a string that is not empty."))?;
    Ok(storable(clip_middle(text, ARGUMENT_BYTES).into_owned()))
}
