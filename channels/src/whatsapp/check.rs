use serde_json::{Value, json};
use url::Url;

use super::WhatsApp;
use super::settings::{Settings, Template};
use crate::json::Fields;
use crate::meta::hook::dashboard_step;
use crate::{Finding, SendError};

const BAD_TOKEN: &str = "Check `phone_number_id`, which is not the phone number, and make `access_token` for a system user.";
const NO_ACCOUNT: &str = "Nothing arrives until the app is subscribed to the WhatsApp account. \
                          Set `business_account_id`, and this check does that.";
const NOT_SUBSCRIBED: &str = "Check `business_account_id`, that the token has whatsapp_business_management, \
                              and that the gateway is running at its public address.";

impl WhatsApp {
    pub(super) async fn findings(&self, hook: Option<&Url>) -> Vec<Finding> {
        let number = self.number().await;
        let good = |it: &Value| format!("The token opens {} {}.", it.word("verified_name"), it.word("display_phone_number"));
        let mut findings = vec![Finding::of(&number, good, BAD_TOKEN)];
        if number.is_err() {
            return findings;
        }
        let Settings { access_token, phone_number_id, app_secret, .. } = &self.settings;
        findings.extend(self.graph.check_secret(access_token, phone_number_id, app_secret).await);
        findings.push(dashboard_step(hook, "`messages`, `smb_message_echoes` and `standby`"));
        if self.settings.business_account_id.is_empty() {
            findings.push(Finding::Advice(NO_ACCOUNT.to_owned()));
            return findings;
        }
        findings.push(self.register(hook.filter(|hook| hook.scheme() == "https")).await);
        if let Some(template) = &self.settings.template {
            findings.extend(self.check_template(template).await);
        }
        findings
    }

    /// A subscription without an address would wipe the one that is set, so it is made only where none is.
    async fn register(&self, hook: Option<&Url>) -> Finding {
        let (token, path) = (&self.settings.access_token, format!("{}/subscribed_apps", self.settings.business_account_id));
        let subscribed = async {
            let apps = self.graph.get(token, &path).await?;
            let taken = Vec::from_iter(apps.list("data").iter().filter_map(|app| app.text("override_callback_uri")));
            if let Some(other) = taken.iter().find(|other| hook.is_some_and(|hook| is_of_another_workspace(other, hook))) {
                return Err(SendError::Refused(format!(
                    "The account delivers to {other}; keep all of its numbers in one workspace"
                )));
            }
            if taken.is_empty() {
                self.graph.post(token, &path, &json!({})).await?;
            }
            if let Some(hook) = hook {
                let body = json!({ "override_callback_uri": hook, "verify_token": self.settings.verify_token.expose() });
                self.graph.post(token, &path, &body).await?;
            }
            Ok(hook.map(|hook| format!(", and delivers to {hook}")).unwrap_or_default())
        };
        Finding::of(&subscribed.await, |to| format!("The app is subscribed to the account{to}."), NOT_SUBSCRIBED)
    }

    async fn check_template(&self, Template { name, language }: &Template) -> Option<Finding> {
        let query = url::form_urlencoded::Serializer::new(String::new()).append_pair("name", name).finish();
        let path = format!("{}/message_templates?{query}", self.settings.business_account_id);
        let found = self.graph.get(&self.settings.access_token, &path).await.ok()?;
        let is_meant =
            |it: &&Value| it.word("name") == name && it.word("language") == language && it.word("status") == "APPROVED";
        Some(match found.list("data").iter().find(is_meant) {
            Some(it) if it.to_string().contains("{{") => {
                Finding::Fault(format!("The template `{name}` has variables; choose one without any."))
            }
            Some(_) => Finding::Good(format!("The template `{name}` is approved.")),
            None => Finding::Fault(format!("The account has no approved template `{name}` in the language `{language}`.")),
        })
    }
}

/// An account has one address, and a workspace's hook takes only that workspace's numbers.
fn is_of_another_workspace(address: &str, hook: &Url) -> bool {
    let starts_at = |folder| hook.join(folder).is_ok_and(|start| address.starts_with(start.as_str()));
    starts_at("..") && !starts_at(".")
}
