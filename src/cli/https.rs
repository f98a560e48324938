//! HTTPS, with a certificate that is got and renewed by ACME. The authority's challenge comes to the same port.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use futures_util::StreamExt;
use rustls::{ClientConfig, ServerConfig};
use rustls_acme::acme::{ACME_TLS_ALPN_NAME, LETS_ENCRYPT_PRODUCTION_DIRECTORY};
use rustls_acme::caches::DirCache;
use rustls_acme::{AcmeConfig, CertEventOk, EventOk};
use tokio_util::task::AbortOnDropHandle;

#[derive(Args, Clone)]
#[command(next_help_heading = "HTTPS, with --domain")]
pub struct Https {
    /// The address to serve HTTPS on; port 443 must lead to it
    #[arg(long, env = "SOTTO_HTTPS_LISTEN", default_value = "0.0.0.0:443", value_name = "ADDRESS")]
    pub https_listen: String,
    /// The certificate authority
    #[arg(long, env = "SOTTO_ACME_DIRECTORY", default_value = LETS_ENCRYPT_PRODUCTION_DIRECTORY, value_name = "URL")]
    acme_directory: String,
    /// Where the authority can reach you
    #[arg(long, env = "SOTTO_ACME_EMAIL", value_name = "ADDRESS")]
    acme_email: Option<String>,
}

impl Https {
    /// The certificate is kept fresh until the handle is dropped.
    pub(super) fn start(
        &self,
        domain: String,
        folder: PathBuf,
        tls: Arc<ClientConfig>,
    ) -> anyhow::Result<(ServerConfig, AbortOnDropHandle<()>)> {
        let server = ServerConfig::builder_with_provider(tls.crypto_provider().clone()).with_safe_default_protocol_versions()?;
        let contact = self.acme_email.iter().filter(|email| !email.is_empty()).map(|email| format!("mailto:{email}"));
        let acme = AcmeConfig::new_with_client_config([&domain], tls).directory(&self.acme_directory).contact(contact);
        let mut events = acme.cache(DirCache::new(folder)).state();
        let mut server = server.with_no_client_auth().with_cert_resolver(events.resolver());
        server.alpn_protocols.push(ACME_TLS_ALPN_NAME.to_vec());
        let renew = async move {
            while let Some(event) = events.next().await {
                match event {
                    Ok(EventOk::Cert(_, CertEventOk::DeployedNewCert)) => tracing::info!(domain, "a new certificate is in use"),
                    Ok(_) => {}
                    Err(error) => {
                        tracing::error!(domain, %error, "no certificate; the name must lead to this machine's port 443")
                    }
                }
            }
        };
        Ok((server, AbortOnDropHandle::new(tokio::spawn(renew))))
    }
}
