use super::app::{TestApp, team};
use super::http::{CLIENT, Response, send};

pub const CUSTOMER: &str = "sam@mail.example";

/// The usual team, also on an email channel with these keys.
pub fn workspace(keys: &str) -> String {
    let channel = "kind = \"email\"\nresponder = \"team:support\"\naddress = \"Acme <help@acme.example>\"";
    format!("{}\n[channels.email]\n{channel}\n{keys}\n", team(&["billing"], ""))
}

pub fn hooked_workspace(keys: &str) -> String {
    workspace(&format!("smtp_url = \"smtp://help:pass%40word@$SMTP\"\nwebhook_secret = \"hook-secret\"\n{keys}"))
}

/// From [`CUSTOMER`], with a subject and a new id, unless `headers` has them. A header with no value is left out.
pub fn mail(headers: &[(&str, &str)], body: &str) -> String {
    let id = format!("<{}@mail.example>", fastrand::u64(..));
    let usual = [("From", CUSTOMER), ("To", "help@acme.example"), ("Subject", "My order"), ("Message-ID", &id)];
    let all = headers.iter().chain(usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name)));
    let head: String = all.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\n")).collect();
    format!("{head}\n{body}\n").replace('\n', "\r\n")
}

impl TestApp {
    pub async fn on_mail(keys: &str) -> Self {
        Self::start(&hooked_workspace(keys)).await
    }

    pub async fn mail_hook(&self, secret: &str, raw: impl Into<Vec<u8>>) -> Response {
        send(CLIENT.post(format!("{}/hooks/acme/email", self.url)).bearer_auth(secret).body(raw.into())).await
    }

    /// Returns once it is dealt with.
    pub async fn gets_mail(&self, raw: impl Into<Vec<u8>>) {
        self.mail_hook("hook-secret", raw).await.ok();
        self.settle().await;
    }

    /// That of the last reply, in angle brackets.
    pub fn last_mail_id(&self) -> String {
        format!("<{}>", self.smtp.mails().last().unwrap().message_id().unwrap())
    }
}
