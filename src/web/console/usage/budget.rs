//! The owner's prices and monthly cap.

use std::collections::BTreeSet;

use maud::{Html, html};

use crate::actions;
use crate::actions::patch::Patch;
use crate::domain::budget::{Budget, Price, WARNING_PERCENT};
use crate::domain::plan::Model;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{back, heading};
use crate::web::console::visit::Desk;
use crate::web::error::HttpResult;

/// Stands for the model that is typed, in the names of its fields.
const ANOTHER: &str = "another";

/// Those that are in use, that have a price, or that this month has used.
async fn models(desk: &Desk) -> HttpResult<BTreeSet<String>> {
    let (setup, used) = (desk.setup(), actions::usage::report(&desk.gateway, &desk.actor, None).await?.unpriced);
    Ok(setup.hosted_models().chain(setup.budget.prices.keys().cloned()).chain(used).collect())
}

fn names(model: &str) -> [String; 4] {
    ["input", "output", "cached", "cache_write"].map(|side| format!("{side} {model}"))
}

pub async fn show(desk: Desk) -> Page {
    let budget = &desk.setup().budget;
    let prices = budget
        .prices
        .iter()
        .flat_map(|(model, it)| names(model).into_iter().zip([Some(it.input), Some(it.output), it.cached, it.cache_write]));
    let mut form = Form::of(prices.filter_map(|(name, price)| Some((name, price?))));
    form.set("currency", &budget.currency);
    form.set("whatsapp_message", budget.whatsapp_message);
    form.set("whatsapp_free", budget.whatsapp_free);
    budget.cap_tokens.into_iter().for_each(|cap| form.set("cap_tokens", cap));
    budget.cap_money.into_iter().for_each(|cap| form.set("cap_money", cap));
    page(&desk, &form).await
}

pub async fn save(desk: Desk, form: Form) -> Page {
    let models = models(&desk).await?;
    let saved = async { actions::usage::set_budget(&desk.gateway, &desk.actor, Patch::whole(&typed(&form, models)?)).await };
    let done = saved.await.map(|()| desk.go(&desk.url("usage"), "Saved"));
    form.conclude(done, async |form| page(&desk, form).await).await
}

fn typed(form: &Form, models: BTreeSet<String>) -> actions::Result<Budget> {
    let mut budget = Budget {
        currency: form.get("currency").trim().to_uppercase(),
        cap_tokens: form.optional("cap_tokens")?,
        cap_money: form.optional("cap_money")?,
        whatsapp_message: form.optional("whatsapp_message")?.unwrap_or_default(),
        whatsapp_free: form.parse("whatsapp_free")?,
        ..Budget::default()
    };
    for model in models.iter().map(String::as_str).chain([ANOTHER]) {
        if names(model).iter().any(|name| !form.get(name).trim().is_empty()) {
            let [input, output, cached, cache_write] = names(model);
            let (cached, cache_write) = (form.optional(&cached)?, form.optional(&cache_write)?);
            let model = if model == ANOTHER { form.parse::<Model>(ANOTHER)?.to_string() } else { model.to_owned() };
            budget.prices.insert(model, Price { input: form.parse(&input)?, output: form.parse(&output)?, cached, cache_write });
        }
    }
    Ok(budget)
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let models = models(desk).await?;
    let content = html! {
        (back(&desk.url("usage"), "Usage"))
        (heading("Prices and cap", "", ""))
        div.split {
            form.card.stack method="post" {
                h2 { "Monthly cap" }
                div.pair {
                    (form.field("cap_tokens", "In tokens").number().optional())
                    (form.field("cap_money", "In money").optional())
                    (form.field("currency", "Currency"))
                }
                h2 { "Price of a million tokens" }
                @if models.is_empty() { p.muted { "No agent uses a provider's model, and the built-in answerer is free." } }
                @for model in &models { fieldset { legend { code { (model) } } (price_fields(form, model)) } }
                details open[names(ANOTHER).iter().any(|name| !form.get(name).is_empty())] {
                    summary { "Another model" }
                    div.stack { (form.field(ANOTHER, "Model").optional().placeholder("PROVIDER/MODEL")) (price_fields(form, ANOTHER)) }
                }
                h2 { "WhatsApp" }
                div.pair {
                    (form.field("whatsapp_message", "Price of a delivered message").help("Your country's utility rate."))
                    (form.field("whatsapp_free", "Free messages").number().help("For each number, in a month."))
                }
                (form.submit("Save"))
            }
            aside.help {
                h2 { "At the cap" }
                p { "Customers get the fallback reply and wait for a person, until the month ends or you raise the cap. Owners are told at " (WARNING_PERCENT) "%." }
                h2 { "Costs follow today's prices" }
                p { "A new price applies to past usage too. A cap in money needs a price for every model in use." }
            }
        }
    };
    desk.page("Prices and cap", content)
}

fn price_fields(form: &Form, model: &str) -> Html {
    let [input, output, cached, cache_write] = names(model);
    html! {
        div.pair {
            (form.field(&input, "Input").optional().placeholder("Not set"))
            (form.field(&output, "Output").optional().placeholder("Not set"))
            (form.field(&cached, "Cached input").optional().placeholder("As input"))
            (form.field(&cache_write, "Cache writes").optional().placeholder("As input"))
        }
    }
}
