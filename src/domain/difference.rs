//! What differs between two plans, in an owner's words.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::knowledge::Shelf;
use super::plan::{Member, Plan};
use super::setup::Setup;
use super::text::grouped;
use super::tool::Tool;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Difference {
    /// Such as "Billing: instructions".
    pub subject: String,
    /// Empty for what is new, as `after` is for what is gone.
    pub before: String,
    pub after: String,
}

/// The part of the team that it belongs to, and its name there.
type Subject = (String, String);

/// `setup` gives the agents' names.
pub fn between(old: Option<&Plan>, new: &Plan, setup: &Setup) -> Vec<Difference> {
    let (before, after) = (old.map(|old| facts(old, new)).unwrap_or_default(), facts(new, old.unwrap_or(new)));
    let subjects: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let differing = subjects.into_iter().filter(|subject| before.get(*subject) != after.get(*subject));
    let difference = |subject @ (agent, what): &Subject| Difference {
        subject: if agent.is_empty() { what.clone() } else { format!("{}: {what}", setup.agent_name(agent)) },
        before: before.get(subject).cloned().unwrap_or_default(),
        after: after.get(subject).cloned().unwrap_or_default(),
    };
    differing.map(difference).collect()
}

/// In a line.
pub fn summary(differences: &[Difference]) -> String {
    const NAMED: usize = 3;
    let named = Vec::from_iter(differences.iter().take(NAMED).map(|it| it.subject.as_str())).join("; ");
    match differences.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named}; and {more} more"),
    }
}

/// Of the sources, only those that `other` does not have.
fn facts(plan: &Plan, other: &Plan) -> BTreeMap<Subject, String> {
    let mut facts = BTreeMap::new();
    let mut add = |agent: &str, what: &str, value: String| {
        facts.extend((!value.is_empty()).then(|| ((agent.to_owned(), what.to_owned()), value)));
    };
    add("", "Coordinator", plan.coordinator.agent.clone());
    add("", "Specialists", Vec::from_iter(plan.specialists.iter().map(|it| it.alias.as_str())).join(", "));
    add("", "Limit on consultations", plan.limits.consultations.to_string());
    add("", "Limit on seconds", plan.limits.seconds.to_string());
    add("", "Limit on tokens", grouped(plan.limits.tokens));
    add("", "Quick routing", if plan.quick_routing { "on" } else { "off" }.to_owned());
    add("", "Fallback reply", plan.fallback_reply.clone());
    add("", "Hand-off reply", plan.hand_off_reply.clone());
    if let Some(reviewer) = &plan.reviewer {
        add("", "Reviewer's model", reviewer.model.to_string());
        add("", "Reviewer's policy", reviewer.policy.clone());
    }
    for specialist in &plan.specialists {
        add(&specialist.member.agent, "hint", specialist.hint.clone());
    }
    for member @ Member { agent, model, second_model, instructions, knowledge, tools, .. } in plan.members() {
        add(agent, "instructions", instructions.clone());
        add(agent, "model", model.to_string());
        add(agent, "second model", second_model.as_ref().map(ToString::to_string).unwrap_or_default());
        add(agent, "tools", Vec::from_iter(member.tool_names()).join(", "));
        for (key, tool) in tools {
            add(agent, &format!("the tool {key}"), definition(tool));
        }
        let theirs: HashSet<_> = other.members().filter(|it| it.agent == *agent).flat_map(|it| &it.knowledge).collect();
        let changed = knowledge.iter().filter(|shelf| std::ptr::eq(plan, other) || !theirs.contains(shelf));
        add(agent, "knowledge", Vec::from_iter(changed.map(source)).join("\n"));
    }
    facts
}

fn source(Shelf { id, name, internal, .. }: &Shelf) -> String {
    let id = id.to_string();
    format!("{name} (version {}{})", id.split_at(id.len() - 6).1, if *internal { ", internal" } else { "" })
}

fn definition(tool: &Tool) -> String {
    let whole = serde_json::to_value(tool).unwrap_or_default();
    let given = whole.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    Vec::from_iter(
        given.map(|(key, value)| format!("{key}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))),
    )
    .join("\n")
}
