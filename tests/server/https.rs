//! Against Pebble, Let's Encrypt's test authority.

use std::process::{Command, Stdio};

use reqwest::tls::TlsInfo;
use reqwest::{Certificate, Client};

use crate::support::home::Process;
use crate::support::prelude::*;
use crate::support::{certificate, free_port};

fn trusting(root: &[u8]) -> Client {
    let builder = Client::builder().no_proxy().pool_max_idle_per_host(0).tls_info(true);
    builder.tls_certs_only([Certificate::from_pem(root).unwrap()]).build().unwrap()
}

#[tokio::test]
#[ignore = "needs Pebble"]
async fn a_domain_gets_its_certificate_renews_it_and_keeps_it_across_a_restart() {
    let (home, [api, management, https]) = (Home::new().await, [(); 3].map(|()| free_port()));
    certificate::write(&home.path(""));
    let settings = json!({ "pebble": {
        "listenAddress": format!("127.0.0.1:{api}"), "managementListenAddress": format!("127.0.0.1:{management}"),
        "certificate": "cert.pem", "privateKey": "key.pem", "tlsPort": https, "certificateValidityPeriod": 18,
    } });
    home.write("pebble.json", settings.to_string());
    let mut command = Command::new("pebble");
    command.args(["-config", "pebble.json"]).envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0")]);
    let child = command.current_dir(home.path("")).stdout(Stdio::null()).spawn().unwrap();
    let pebble = Process { child, url: format!("https://localhost:{api}/dir"), sample_page: None, owner_link: None };
    let to_pebble = trusting(&std::fs::read(home.path("cert.pem")).unwrap());
    let root = async || to_pebble.get(format!("https://localhost:{management}/roots/0")).send().await;
    eventually("Pebble to start", async || root().await.is_ok() && to_pebble.get(&pebble.url).send().await.is_ok()).await;

    let (roots, listen, directory) = (home.path("cert.pem"), format!("127.0.0.1:{https}"), pebble.url.clone());
    let variables = [
        ("SOTTO_DOMAIN", "localhost"),
        ("SOTTO_HTTPS_LISTEN", &listen),
        ("SOTTO_ACME_DIRECTORY", &directory),
        ("SSL_CERT_FILE", roots.to_str().unwrap()),
    ];
    let gateway = home.serve(&variables, true);
    assert!(gateway.sample_page.as_ref().unwrap().starts_with("https://localhost/"));
    let authority = root().await.unwrap().bytes().await.unwrap();
    let served = async || {
        // A client that resumes its session is shown no certificate.
        let browser = trusting(&authority);
        let answer = browser.get(format!("https://localhost:{https}/healthz")).send().await.ok()?.error_for_status().ok()?;
        Some(answer.extensions().get::<TlsInfo>()?.peer_certificate()?.to_vec())
    };
    eventually("a certificate", async || served().await.is_some()).await;
    let first = served().await;
    eventually("its renewal", async || served().await.is_some_and(|now| Some(now) != first)).await;

    drop((gateway, pebble));
    let _gateway = home.serve(&variables, true);
    eventually("the stored certificate", async || served().await.is_some()).await;
}
