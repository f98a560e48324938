//! Sets up the sample shop, with the model that the environment offers.

use std::sync::Arc;

use anyhow::Context;
use channels::Secret;
use clap::Args;
use serde_json::{Map, Value};
use url::Url;

use super::settings::given;
use crate::actions::sample::{self, SampleModel};
use crate::domain::setup::{Dialect, Provider, Settings};
use crate::gateway::Gateway;
use crate::providers::list_models;

const OLLAMA_PORT: u16 = 11434;
const NOT_FOR_CHAT: [&str; 8] = ["embed", "whisper", "tts", "transcribe", "guard", "moderation", "rerank", "dall-e"];

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "The sample shop's model")]
pub struct ModelSettings {
    /// Use OpenAI
    #[arg(long, env = "OPENAI_API_KEY", hide_env_values = true, value_name = "KEY")]
    openai_api_key: Option<Secret>,
    /// Use a chat-completions server, with that key if there is one
    #[arg(long, env = "OPENAI_BASE_URL", value_name = "URL")]
    openai_base_url: Option<String>,
    /// Use Anthropic
    #[arg(long, env = "ANTHROPIC_API_KEY", hide_env_values = true, value_name = "KEY")]
    anthropic_api_key: Option<Secret>,
    /// Reach Anthropic through this origin
    #[arg(long, env = "ANTHROPIC_BASE_URL", value_name = "URL")]
    anthropic_base_url: Option<String>,
    /// Use Gemini
    #[arg(long, env = "GEMINI_API_KEY", hide_env_values = true, value_name = "KEY")]
    gemini_api_key: Option<Secret>,
    /// Reach Gemini through this origin
    #[arg(long, env = "GOOGLE_GEMINI_BASE_URL", value_name = "URL")]
    gemini_base_url: Option<String>,
    /// Use Ollama
    #[arg(long, env = "OLLAMA_HOST", value_name = "HOST")]
    ollama_host: Option<String>,
    /// The model's name [default: one from the provider's list]
    #[arg(long, env = "SOTTO_SAMPLE_MODEL", value_name = "NAME")]
    sample_model: Option<String>,
}

impl ModelSettings {
    /// The providers that the operator has named, and so may be at private addresses.
    pub(super) fn trusted(&self) -> Vec<Url> {
        self.offered().and_then(|(_, base, _)| base?.parse().ok()).into_iter().collect()
    }

    pub(super) fn names_one(&self) -> bool {
        self.offered().is_some()
    }

    /// The first that is set: its dialect, its address unless that is the usual one, and its key.
    fn offered(&self) -> Option<(Dialect, Option<String>, Option<&str>)> {
        let base = |url: &Option<String>, path: &str| {
            url.as_deref()
                .map(|url| url.trim().trim_end_matches('/'))
                .filter(|url| !url.is_empty())
                .map(|url| format!("{}{path}", url.trim_end_matches(path)))
        };
        let [openai, anthropic, gemini] =
            [&self.openai_api_key, &self.anthropic_api_key, &self.gemini_api_key].map(|key| given(key.as_ref()));
        let compatible = base(&self.openai_base_url, "").filter(|url| url != Dialect::Responses.usual_url());
        let offers = [
            compatible.map(|url| (Dialect::ChatCompletions, Some(url), openai)),
            openai.map(|_| (Dialect::Responses, None, openai)),
            anthropic.map(|_| (Dialect::Anthropic, base(&self.anthropic_base_url, "/v1"), anthropic)),
            gemini.map(|_| (Dialect::Gemini, base(&self.gemini_base_url, "/v1beta"), gemini)),
            self.ollama().map(|url| (Dialect::ChatCompletions, Some(url.into()), None)),
        ];
        offers.into_iter().flatten().next()
    }

    /// Returns whether the database holds the sample and nothing else.
    pub(super) async fn install_sample(&self, gateway: &Arc<Gateway>) -> anyhow::Result<bool> {
        let is_wanted = gateway.store.read(sample::is_wanted).await?;
        if is_wanted {
            let model = self.model(gateway).await.unwrap_or_else(|error| {
                tracing::warn!("the sample shop uses the built-in answerer: {error:#}");
                None
            });
            if model.is_some() && gateway.public_url.is_some() {
                tracing::warn!("anyone can reach the sample shop's chat, so it uses the built-in answerer");
            }
            sample::install(gateway, model).await?;
        }
        Ok(is_wanted)
    }

    /// Ollama takes `host`, `host:port`, `:port` or a URL.
    fn ollama(&self) -> Option<Url> {
        let host = self.ollama_host.as_deref().map(str::trim).filter(|host| !host.is_empty())?;
        let loopback = if host.starts_with(':') { "127.0.0.1" } else { "" };
        let mut url =
            Url::parse(&if host.contains("://") { host.to_owned() } else { format!("http://{loopback}{host}") }).ok()?;
        if !host.contains("://") && url.port().is_none() && !host.ends_with(":80") {
            url.set_port(Some(OLLAMA_PORT)).ok()?;
        }
        // It is often set to the address that Ollama listens on.
        if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
            url.set_host(Some("127.0.0.1")).ok()?;
        }
        url.set_path(&format!("{}/v1", url.path().trim_end_matches('/').trim_end_matches("/v1")));
        Some(url)
    }

    async fn model(&self, gateway: &Gateway) -> anyhow::Result<Option<SampleModel>> {
        let Some((dialect, base, key)) = self.offered() else { return Ok(None) };
        let base = base.unwrap_or_else(|| dialect.usual_url().to_owned());
        let mut provider =
            Map::from_iter([("kind".to_owned(), serde_json::to_value(dialect)?), ("base_url".to_owned(), base.clone().into())]);
        let secrets = key.map(|key| ("api_key".to_owned(), key.to_owned().into())).into_iter().collect();
        let settings = Provider::parse(&Settings { open: provider.clone(), secrets })?;
        let name = match self.sample_model.clone().filter(|name| !name.is_empty()) {
            Some(name) => name,
            None => {
                let names =
                    list_models(&settings, &gateway.net).await.with_context(|| format!("{base} did not list its models"))?;
                choose(names, dialect).with_context(|| format!("{base} lists no chat model; name one in SOTTO_SAMPLE_MODEL"))?
            }
        };
        provider.insert("api_key".to_owned(), Value::from(key.unwrap_or_default()));
        Ok(Some(SampleModel { provider, name }))
    }
}

/// Model names age fast, so none is fixed here. It is the maker's newest small model, or else its newest.
fn choose(names: Vec<String>, dialect: Dialect) -> Option<String> {
    let (family, small) = match dialect {
        Dialect::ChatCompletions => {
            return names.into_iter().find(|name| NOT_FOR_CHAT.iter().all(|word| !name.to_lowercase().contains(word)));
        }
        // Its list begins with the newest.
        Dialect::Anthropic => return names.iter().find(|name| name.contains("haiku")).or(names.first()).cloned(),
        Dialect::Responses => ("gpt-", "-mini"),
        Dialect::Gemini => ("gemini-", "-flash"),
    };
    let rank = |name: &str| {
        let version = name.strip_prefix(family)?.trim_end_matches(small).split('.').map(|number| number.parse().ok());
        Some((name.ends_with(small), version.collect::<Option<Vec<u32>>>()?))
    };
    names.into_iter().filter_map(|name| Some((rank(&name)?, name))).max().map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_small_openai_model_is_chosen() {
        let names = |list: &str| list.split(' ').map(str::to_owned).collect();
        assert_eq!(
            choose(names("whisper-1 gpt-4o-mini gpt-5.10-mini gpt-5.9-mini gpt-6 gpt-6-mini-tts"), Dialect::Responses).unwrap(),
            "gpt-5.10-mini"
        );
        assert_eq!(choose(names("gpt-5 gpt-5.6 gpt-6-pro"), Dialect::Responses).unwrap(), "gpt-5.6");
        assert_eq!(choose(names("nomic-embed-text llama3"), Dialect::ChatCompletions).unwrap(), "llama3");
    }

    #[test]
    fn ollama_host_is_read_in_each_of_its_forms() {
        for (host, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434/v1"),
            (":8089", "http://127.0.0.1:8089/v1"),
            ("box:80", "http://box/v1"),
            ("https://models.example/ollama/", "https://models.example/ollama/v1"),
            ("http://localhost:11434/v1", "http://localhost:11434/v1"),
        ] {
            let settings = ModelSettings { ollama_host: Some(host.to_owned()), ..ModelSettings::default() };
            assert_eq!(settings.ollama().unwrap().as_str(), url);
        }
    }
}
