use actix_web::HttpResponse;
use maud::html;

use super::Page;
use super::form::{Form, Refusal};
use super::parts::{avatar, back, confirm, counted, empty, heading, post_button};
use super::visit::Desk;
use crate::actions::provider::{self as action, Slot};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::setup::{Dialect, Provider, Settings};
use crate::web::error::{HttpError, HttpResult};

const KINDS: [(&str, &str); 4] =
    [("openai-responses", "OpenAI"), ("anthropic", "Anthropic"), ("gemini", "Gemini"), ("openai", "A chat-completions server")];
/// Each has its name, its kind and its address.
const PRESETS: [(&str, &str, &str); 11] = [
    ("OpenAI", "openai-responses", ""),
    ("Anthropic", "anthropic", ""),
    ("Gemini", "gemini", ""),
    // It is no address until it is edited, so the key can't go to a stranger's resource.
    ("Azure", "openai-responses", "https://<resource>.openai.azure.com/openai/v1"),
    ("OpenRouter", "openai", "https://openrouter.ai/api/v1"),
    ("Groq", "openai", "https://api.groq.com/openai/v1"),
    ("DeepSeek", "openai", "https://api.deepseek.com/v1"),
    ("Mistral", "openai", "https://api.mistral.ai/v1"),
    ("Ollama", "openai", "http://127.0.0.1:11434/v1"),
    ("llama.cpp", "openai", "http://127.0.0.1:8080/v1"),
    ("vLLM", "openai", "http://127.0.0.1:8000/v1"),
];
const OTHER_KIND: &str = "Most servers other than OpenAI's need the kind “chat-completions server”, so try an agent in a chat";
const TEXTS: [&str; 3] = ["kind", "base_url", "reasoning_effort"];

pub(super) async fn list(desk: Desk) -> Page {
    let setup = desk.setup();
    let new = html! { a.button.primary href=(desk.url("new-provider")) { "Add provider" } };
    let users = |key: &str| setup.agents.values().filter(|it| it.uses(key)).count();
    let content = html! {
        (heading("Providers", "Where your agents' language models run.", html! { @if !setup.providers.is_empty() { (new) } }))
        @if setup.providers.is_empty() {
            (empty("provider", "Connect a language model", "Until then, agents use the built-in answerer, which quotes their knowledge as written.", new))
        } @else {
            ul.card.rows {
                @for (key, provider) in &setup.providers {
                    li {
                        (avatar(key))
                        div.grow {
                            a.title href=(desk.url(format!("providers/{key}"))) { (key) }
                            p.muted { @if let Ok(it) = Provider::parse(provider) { (it.base_url.map_or(it.kind.usual_url().to_owned(), String::from)) " · " } (counted(users(key), "agent")) }
                        }
                        (post_button(&desk.url(format!("providers/{key}/check")), "Test"))
                    }
                }
            }
        }
    };
    desk.page("Providers", content)
}

fn stored(desk: &Desk) -> HttpResult<Option<&Settings>> {
    desk.part("provider").map(|key| desk.setup().providers.get(key).ok_or_else(HttpError::not_found)).transpose()
}

pub(super) async fn show(desk: Desk) -> Page {
    let preset =
        PRESETS.iter().find(|(name, ..)| desk.part("provider").is_none() && desk.query("preset").as_deref() == Some(name));
    if let Some((name, kind, address)) = preset {
        return page(&desk, &Form::of([("name", name.to_lowercase().as_str()), ("kind", kind), ("base_url", address)])).await;
    }
    let values = stored(&desk)?.into_iter().flat_map(|settings| &settings.open);
    page(&desk, &Form::of(values.map(|(key, value)| (key, value.as_str().map_or_else(|| value.to_string(), str::to_owned)))))
        .await
}

pub(super) async fn save(desk: Desk, form: Form) -> Page {
    let mut settings = stored(&desk)?.map(|stored| stored.open.clone()).unwrap_or_default();
    settings.retain(|key, _| !TEXTS.contains(&key.as_str()) && key != "max_concurrent");
    let typed = TEXTS.into_iter().chain(["api_key"]).filter(|key| !form.get(key).trim().is_empty());
    settings.extend(typed.map(|key| (key.to_owned(), form.get(key).trim().into())));
    settings.extend(form.is_on("forget_key").then(|| ("api_key".to_owned(), "".into())));
    let slot = desk.part("provider").map_or_else(|| Slot::New(form.text("name")), |key| Slot::Key(key.to_owned()));
    let saved = async {
        // The default address is OpenAI's, which must not get another company's key by a slip.
        if form.get("kind") == "openai" && !settings.contains_key("base_url") {
            return Err(Problem::at("base_url", "give the server's address, such as https://openrouter.ai/api/v1").into());
        }
        settings.extend(
            form.optional::<std::num::NonZeroU32>("max_concurrent")?.map(|most| ("max_concurrent".to_owned(), most.get().into())),
        );
        action::save(&desk.gateway, &desk.actor, slot, settings).await
    };
    match saved.await {
        Ok(key) => test(&desk, &key).await,
        Err(error) => form.conclude(Err(error), async |form| page(&desk, form).await).await,
    }
}

pub(super) async fn check(desk: Desk) -> Page {
    test(&desk, &desk.key("provider")).await
}

async fn test(desk: &Desk, key: &str) -> Page {
    Ok(match action::check(&desk.gateway, &desk.actor, key).await {
        Ok(models) => {
            let saved = desk.actor.workspace(&desk.gateway, Role::Admin)?.setup.providers.get(key).map(Provider::parse);
            let is_doubtful = saved.and_then(Result::ok).is_some_and(|it| {
                it.kind == Dialect::Responses && it.base_url.is_some_and(|url| !url.as_str().contains(".azure.com/"))
            });
            let next = if is_doubtful { OTHER_KIND } else { "Pick one on an agent's page, and try it in a chat" };
            let notice = format!("`{key}` is reachable, and lists {}. {next}", counted(models.len(), "model"));
            desk.go(&desk.url("providers"), &notice)
        }
        Err(error) => {
            let fault = format!("`{key}` is saved, but its test failed: {}", Refusal::of(error)?.message);
            desk.go_with_fault(&desk.url(format!("providers/{key}")), &fault)
        }
    })
}

/// For the model picker, which still takes a typed name where the provider lists none.
pub(super) async fn models(desk: Desk) -> Page {
    let listed = action::check(&desk.gateway, &desk.actor, &desk.key("provider")).await;
    Ok(HttpResponse::Ok().json(listed.or_else(|error| Refusal::of(error).map(|_| Vec::new()))?))
}

pub(super) async fn remove(desk: Desk) -> Page {
    let removed = action::remove(&desk.gateway, &desk.actor, desk.key("provider")).await;
    desk.report(removed, &desk.url("providers"), "The provider is removed")
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (key, has_key) = (desk.part("provider"), stored(desk)?.is_some_and(|settings| !settings.secrets.is_empty()));
    let title = key.unwrap_or("Add provider");
    let remove = key.map(|key| {
        confirm(&desk.url(format!("providers/{key}/remove")), "Remove", &format!("Remove {key}?"), "Its key is forgotten.")
    });
    let content = html! {
        (back(&desk.url("providers"), "Providers"))
        (heading(title, "", remove.unwrap_or_default()))
        @if key.is_none() {
            nav.tabs aria-label="Presets" {
                @for (name, ..) in PRESETS { a href={ "?preset=" (name) } aria-current=[(desk.query("preset").as_deref() == Some(name)).then_some("true")] { (name) } }
            }
        }
        div.split {
            form.card.stack method="post" {
                @if key.is_none() { (form.field("name", "Name").help("Such as `openai`. It stands before the names of its models.")) }
                (form.field("kind", "Kind").choices(KINDS))
                (form.field("base_url", "Address").optional().help("Leave it empty for OpenAI, Anthropic or Gemini."))
                (form.field("api_key", "API key").optional().secret(has_key).help("A local server may need none."))
                details.stack open[form.has_error()] {
                    summary { "More settings" }
                    (form.field("max_concurrent", "Calls at once").number().optional().help("Calls past this number wait their turn."))
                    (form.field("reasoning_effort", "Reasoning effort").optional().help("Such as `low`, for models that take one."))
                    @if has_key { (form.field("forget_key", "Forget the stored key").switch()) }
                }
                (form.submit("Save and test"))
            }
            aside.help {
                h2 { "Keys stay secret" } p { "They are stored encrypted, and never shown again. The test lists models, and costs nothing." }
                h2 { "A server on your own network" } p { "The operator allows its address with " code { "SOTTO_ALLOW_NETWORKS" } "." }
            }
        }
    };
    desk.page(title, content)
}
