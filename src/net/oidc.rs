//! OpenID Connect's code flow with PKCE. The provider's keys are fetched for each sign-in, so none is ever stale.

use std::time::Duration;

use anyhow::{Context, ensure};
use channels::Secret;
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use serde::{Deserialize, Serialize};
use url::Url;

const MOST_ANSWER_BYTES: usize = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(10);

type Client = CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct Oidc {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    pub callback: Url,
    pub http: reqwest::Client,
}

/// What the browser keeps between leaving and coming back.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

pub struct Identity {
    /// With its issuer.
    pub subject: String,
    pub email: Option<String>,
    pub is_verified: bool,
    pub name: Option<String>,
}

impl Oidc {
    /// Returns where to send the browser.
    pub async fn start(&self) -> anyhow::Result<(Url, Attempt)> {
        let (client, (challenge, verifier)) = (self.client().await?, PkceCodeChallenge::new_random_sha256());
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random);
        let scopes = ["email", "profile"].map(|scope| Scope::new(scope.to_owned()));
        let (url, state, nonce) = request.add_scopes(scopes).set_pkce_challenge(challenge).url();
        Ok((url, Attempt { state: state.into_secret(), nonce, verifier }))
    }

    pub async fn finish(&self, attempt: Attempt, state: &str, code: &str) -> anyhow::Result<Identity> {
        ensure!(attempt.state == state, "the answer is to another sign-in");
        let (client, http) = (self.client().await?, |request| self.call(request));
        let exchange = client.exchange_code(AuthorizationCode::new(code.to_owned()))?.set_pkce_verifier(attempt.verifier);
        let tokens = exchange.request_async(&http).await?;
        let claims = tokens.id_token().context("it gave no ID token")?.claims(&client.id_token_verifier(), &attempt.nonce)?;
        macro_rules! identity {
            ($from:expr) => {
                Identity {
                    subject: serde_json::to_string(&(claims.issuer(), claims.subject()))?,
                    email: $from.email().map(|email| email.to_string()),
                    is_verified: $from.email_verified() == Some(true),
                    name: $from.name().and_then(|names| names.get(None)).map(|name| name.to_string()),
                }
            };
        }
        if claims.email().is_some() {
            return Ok(identity!(claims));
        }
        // The standard keeps these claims out of the ID token. Many providers put them in.
        let request = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))?;
        let info: CoreUserInfoClaims = request.request_async(&http).await?;
        Ok(identity!(info))
    }

    async fn client(&self) -> anyhow::Result<Client> {
        let http = |request| self.call(request);
        let metadata = CoreProviderMetadata::discover_async(IssuerUrl::new(self.issuer.clone())?, &http).await?;
        let secret = self.client_secret.as_ref().map(|secret| ClientSecret::new(secret.expose().to_owned()));
        let client = CoreClient::from_provider_metadata(metadata, ClientId::new(self.client_id.clone()), secret);
        Ok(client.set_redirect_uri(RedirectUrl::from_url(self.callback.clone())))
    }

    async fn call(&self, request: HttpRequest) -> reqwest::Result<HttpResponse> {
        let mut request = reqwest::Request::try_from(request)?;
        *request.timeout_mut() = Some(TIMEOUT);
        let mut answer = self.http.execute(request).await?;
        let mut response = HttpResponse::default();
        (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
        *response.body_mut() = super::read_body(&mut answer, MOST_ANSWER_BYTES).await?.0;
        Ok(response)
    }
}
