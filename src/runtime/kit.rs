//! An agent's tools, other than `consult` and `hand_off`, and which of them a case allows.

use std::sync::Arc;

use serde_json::json;
use serde_json::value::to_raw_value;

use super::case::Case;
use crate::domain::care::Purpose;
use crate::domain::plan::Member;
use crate::domain::tool::OPEN_TICKET;
use crate::domain::verified::{Handle, Verified};
use crate::providers::Tool;
use crate::tools::Prepared;

#[derive(Clone)]
pub(super) enum Ability {
    Own(Arc<Prepared>),
    Search,
    Remember,
    Forget,
    AskStaff,
    OpenTicket,
    SendCode,
    /// One of the case's own.
    Power,
}

#[derive(Clone, Default)]
pub(super) struct Kit(Vec<(Ability, Tool)>);

impl Kit {
    /// `language` is that of its knowledge.
    pub fn new(member: &Member, own: &[Arc<Prepared>], language: Option<&str>) -> serde_json::Result<Self> {
        let mut kit = Self::default();
        for prepared in own {
            let (name, description) = (prepared.key.clone(), prepared.tool.description.clone());
            kit.0.push((Ability::Own(prepared.clone()), Tool { name, description, parameters: to_raw_value(&prepared.schema)? }));
        }
        if let Some(language) = language {
            kit.add(Ability::Search, "search_knowledge", format!("Search your knowledge, in {language}."), ("query", "string"))?;
        }
        if member.remembers {
            let description = "Keep one short fact for later conversations. Never keep a password or a card number.";
            kit.add(Ability::Remember, "remember", description, ("fact", "string"))?;
            kit.add(Ability::Forget, "forget", "Forget a numbered fact that is outdated or unwanted.", ("number", "integer"))?;
        }
        if member.asks_staff {
            let description = "Ask a person on the staff what only they can know or decide. The answer comes later.";
            kit.add(Ability::AskStaff, "ask_staff", description, ("question", "string"))?;
        }
        if member.opens_tickets {
            let text = json!({ "type": "string" });
            let schema = json!({ "type": "object", "properties": { "title": text, "description": text }, "required": ["title", "description"] });
            let description =
                "Leave staff a ticket for work that outlasts this conversation: a bug, a claim, a callback.".to_owned();
            kit.0.push((
                Ability::OpenTicket,
                Tool { name: OPEN_TICKET.to_owned(), description, parameters: to_raw_value(&schema)? },
            ));
        }
        Ok(kit)
    }

    /// For a coordinator, who speaks with the customer for the whole team.
    pub fn add_send_code<'a>(&mut self, team: impl Iterator<Item = &'a Member>) -> serde_json::Result<()> {
        let tools = team.flat_map(|member| &member.tools).filter(|(_, tool)| tool.bind.values().any(|it| *it == Handle::Email));
        let names: std::collections::BTreeSet<_> = tools.map(|(name, _)| name.as_str()).collect();
        if names.is_empty() {
            return Ok(());
        }
        let description = format!(
            "Mail a one-time code to the address that the customer gives, for them to type here. Needed first for: {}.",
            Vec::from_iter(names).join(", ")
        );
        self.add(Ability::SendCode, "send_code", description, ("email", "string"))
    }

    /// The search is offered only where the first look-up found nothing close.
    pub fn offer(&self, case: &Case, is_lost: bool) -> Vec<Tool> {
        self.allowed(case)
            .filter(|(ability, _)| is_lost || !matches!(ability, Ability::Search))
            .map(|(_, tool)| tool.clone())
            .collect()
    }

    pub fn find(&self, name: &str, case: &Case) -> Option<&Ability> {
        self.allowed(case).find(|(_, tool)| tool.name == name).map(|(ability, _)| ability)
    }

    pub fn remembers(&self) -> bool {
        self.0.iter().any(|(ability, _)| matches!(ability, Ability::Remember))
    }

    /// Whether anything in it depends on who the customer is.
    pub fn needs_identity(&self) -> bool {
        self.0.iter().any(|(ability, _)| match ability {
            Ability::Own(prepared) => !prepared.tool.bind.is_empty(),
            other => matches!(other, Ability::SendCode),
        })
    }

    pub fn withheld(&self, verified: &Verified) -> Vec<&str> {
        let withheld = self.0.iter().filter(|(ability, _)| matches!(ability, Ability::Own(own) if !own.is_offered(verified)));
        withheld.map(|(_, tool)| tool.name.as_str()).collect()
    }

    fn allowed<'a, 'b>(&'a self, case: &'b Case) -> impl Iterator<Item = (&'a Ability, &'b Tool)>
    where
        'a: 'b,
    {
        let all = self.0.iter().map(|(ability, tool)| (ability, tool));
        all.chain(case.powers.iter().map(|tool| (&Ability::Power, tool))).filter(move |(ability, _)| {
            match (ability, case.purpose) {
                _ if case.is_only_news() => false,
                // A task reads what tools return, and a customer may have written that.
                (Ability::Remember | Ability::Forget, purpose) => matches!(purpose, Purpose::Support | Purpose::Teaching),
                (_, Purpose::Teaching) => false,
                (Ability::Own(prepared), _) => prepared.is_offered(&case.verified()),
                (Ability::Search | Ability::Power, _) => true,
                (Ability::AskStaff | Ability::OpenTicket, purpose) => purpose == Purpose::Support,
                (Ability::SendCode, purpose) => purpose == Purpose::Support && case.can_mail && case.verified().email.is_none(),
            }
        })
    }

    fn add(
        &mut self,
        ability: Ability,
        name: &str,
        description: impl Into<String>,
        (argument, kind): (&str, &str),
    ) -> serde_json::Result<()> {
        let parameters =
            to_raw_value(&json!({ "type": "object", "properties": { argument: { "type": kind } }, "required": [argument] }))?;
        self.0.push((ability, Tool { name: name.to_owned(), description: description.into(), parameters }));
        Ok(())
    }
}
