//! The operator's services for staff: mail, and single sign-on.

use anyhow::{Context, ensure};
use channels::Secret;
use clap::Args;
use url::Url;

use super::settings::given;
use crate::net::oidc::Oidc;
use crate::net::{Mailer, Net};

#[derive(Args, Clone)]
#[command(next_help_heading = "Staff's mail and sign-in, with a public address")]
pub struct SignIn {
    /// The server for invitations, password resets and warnings: smtps://USER:PASSWORD@HOST
    #[arg(long, env = "SOTTO_SMTP_URL", hide_env_values = true, value_name = "URL")]
    smtp_url: Option<Secret>,
    /// Their sender
    #[arg(long, env = "SOTTO_MAIL_FROM", value_name = "ADDRESS", default_value = "", hide_default_value = true)]
    mail_from: String,
    /// An OpenID Connect provider
    #[arg(long, env = "SOTTO_OIDC_ISSUER", value_name = "URL", default_value = "", hide_default_value = true)]
    oidc_issuer: String,
    /// Sotto's id there
    #[arg(long, env = "SOTTO_OIDC_CLIENT_ID", value_name = "ID", default_value = "", hide_default_value = true)]
    oidc_client_id: String,
    /// Its secret, if it has one
    #[arg(long, env = "SOTTO_OIDC_CLIENT_SECRET", hide_env_values = true, value_name = "SECRET")]
    oidc_client_secret: Option<Secret>,
}

impl SignIn {
    pub(super) fn mailer(&self, public_url: Option<&Url>) -> anyhow::Result<Option<Mailer>> {
        let Some(url) = given(self.smtp_url.as_ref()) else { return Ok(None) };
        ensure!(public_url.is_some(), "mails hold links, so SOTTO_SMTP_URL needs SOTTO_PUBLIC_URL or SOTTO_DOMAIN");
        Mailer::new(url, &self.mail_from).map(Some)
    }

    pub(super) fn oidc(&self, public_url: Option<&Url>, net: &Net) -> anyhow::Result<Option<Oidc>> {
        let (issuer, client_id) = (self.oidc_issuer.trim().to_owned(), self.oidc_client_id.trim().to_owned());
        if issuer.is_empty() {
            return Ok(None);
        }
        ensure!(Url::parse(&issuer).is_ok(), "SOTTO_OIDC_ISSUER must start with https://");
        ensure!(!client_id.is_empty(), "SOTTO_OIDC_ISSUER needs SOTTO_OIDC_CLIENT_ID");
        let callback = public_url.context("SOTTO_OIDC_ISSUER needs SOTTO_PUBLIC_URL or SOTTO_DOMAIN")?.join("oidc/callback")?;
        let client_secret = given(self.oidc_client_secret.as_ref()).map(|secret| secret.to_owned().into());
        Ok(Some(Oidc { issuer, client_id, client_secret, callback, http: net.operators_client() }))
    }
}
