//! The fields in which a provider and its model are chosen.

use maud::{Html, html};

use super::form::Form;
use super::visit::Desk;
use crate::actions;
use crate::domain::plan::Model;

/// Without `model`, the one that another agent uses, or else the first provider.
pub fn fill_model(desk: &Desk, form: &mut Form, model: Option<&Model>) {
    let used = desk.setup().agents.values().map(|agent| &agent.model).find(|model| **model != Model::Builtin);
    match model.or(used) {
        Some(Model::Hosted { provider, name }) => {
            [("provider", provider), ("model", name)].into_iter().for_each(|(key, it)| form.set(key, it))
        }
        Some(Model::Builtin) => {}
        None => desk.setup().providers.keys().take(1).for_each(|key| form.set("provider", key)),
    }
}

pub fn chosen_model(form: &Form) -> actions::Result<Model> {
    Ok(match form.optional("provider")? {
        Some(provider) => Model::Hosted { provider, name: form.parse("model")? },
        None => Model::Builtin,
    })
}

pub fn model_fields(desk: &Desk, form: &Form) -> Html {
    let providers = desk.setup().providers.keys().map(|key| (key.as_str(), key.as_str()));
    let help = "The built-in answerer is no language model. It finds the knowledge that matches, and quotes it.";
    html! {
        div.pair data-models=(desk.url("providers")) {
            (form.field("provider", "Provider").choices([("", "Built-in answerer")].into_iter().chain(providers)).help(help))
            (form.field("model", "Model").optional().placeholder("Pick or type a model").suggesting("models"))
            datalist #models {}
        }
    }
}
