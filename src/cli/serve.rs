use std::fs::File;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use actix_web::dev::ServerHandle;
use actix_web::web::Data;
use actix_web::{App, HttpServer};
use anyhow::Context;
use tokio_util::task::AbortOnDropHandle;

use super::settings::{Serve, given};
use crate::domain::clock::Clock;
use crate::gateway::{Gateway, Parts, Running};
use crate::web::{self, Site};
use crate::{actions, backup};

/// Each open widget holds one.
const WRITE_BUFFER_BYTES: usize = 4 << 10;
const BACKLOG: u32 = 4_096;
/// Longer than the idle time of common proxies, which would otherwise write to a connection that is closing.
const KEEP_ALIVE: std::time::Duration = std::time::Duration::from_secs(75);
const REQUEST_DRAIN_SECONDS: u64 = 2;

pub struct Server {
    pub gateway: Arc<Gateway>,
    pub address: SocketAddr,
    /// The whole address of the sample shop's page.
    pub sample_page: Option<String>,
    /// The link that makes the first owner, until there is one.
    pub owner_link: Option<String>,
    http: ServerHandle,
    running: Running,
    _renewal: Option<AbortOnDropHandle<()>>,
    _loops: [AbortOnDropHandle<()>; 2],
    _lock: Option<File>,
}

impl Server {
    pub async fn start(settings: Serve, clock: Clock) -> anyhow::Result<Self> {
        let public_url = settings.address.url()?;
        let lock = settings.common.is_sqlite().then(|| settings.common.folder()?.lock_for_serving()).transpose()?;
        let _starting = settings.common.lock_for_starting().await?;
        let parts = settings.common.parts_under_lock(&settings.model.trusted()).await?;
        let backups = settings.common.backups().await?;
        let (mailer, oidc) =
            (settings.sign_in.mailer(public_url.as_ref())?, settings.sign_in.oidc(public_url.as_ref(), &parts.net)?);
        let gateway = Gateway::open(Parts { clock, limits: settings.limits, public_url, mailer, ..parts }).await?;
        let metrics_token = given(settings.metrics_token.as_ref()).map(|token| token.to_owned().into());
        let site = Data::new(Site { gateway: gateway.clone(), trusted_proxies: settings.trusted_proxies.0, metrics_token, oidc });
        let mut http = HttpServer::new(move || App::new().configure(|config| web::routes(config, site.clone())))
            .backlog(BACKLOG)
            .keep_alive(KEEP_ALIVE)
            .tcp_nodelay(true)
            .h1_write_buffer_size(WRITE_BUFFER_BYTES)
            .shutdown_timeout(REQUEST_DRAIN_SECONDS)
            .disable_signals()
            .bind(&settings.listen)
            .with_context(|| {
                format!("can't listen on {}; choose another address with --listen or SOTTO_LISTEN", settings.listen)
            })?;
        let address = http.addrs().first().copied().context("the listening address names no host")?;
        let mut renewal = None;
        if let Some(domain) = settings.address.domain()? {
            let (folder, listen) = (settings.common.folder()?.folder("certificates")?, &settings.https.https_listen);
            let (tls, handle) = settings.https.start(domain, folder, gateway.net.tls.clone())?;
            let mend = "stop what else serves there, and give Sotto CAP_NET_BIND_SERVICE";
            http = http.bind_rustls_0_23(listen, tls).with_context(|| format!("can't serve HTTPS on {listen}; {mend}"))?;
            renewal = Some(handle);
        }

        let is_sample = settings.model.install_sample(&gateway).await?;
        let running = gateway.start().await?;
        let sample = gateway.catalog.all().pop().filter(|_| is_sample);
        let sample_page =
            sample.and_then(|sample| web::trial::address(&gateway, &sample)).map(|path| base_url(&gateway, address) + &path);
        let owner_link = actions::link::for_first_owner(&gateway).await?.map(|path| base_url(&gateway, address) + &path);
        let backups = AbortOnDropHandle::new(tokio::spawn(backup::daily::run(gateway.clone(), backups)));
        let slack = AbortOnDropHandle::new(tokio::spawn(crate::slack::socket::run(gateway.clone())));
        let http = http.run();
        let handle = http.handle();
        tokio::spawn(http);
        Ok(Self {
            gateway,
            address,
            sample_page,
            owner_link,
            http: handle,
            running,
            _renewal: renewal,
            _loops: [backups, slack],
            _lock: lock,
        })
    }

    /// Finishes the requests, turns and sends that are under way.
    pub async fn stop(self) {
        self.gateway.stopping.cancel();
        tokio::join!(self.http.stop(true), self.running.drain());
    }
}

fn base_url(gateway: &Gateway, mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    gateway.public_url.as_ref().map_or_else(|| format!("http://{address}/"), ToString::to_string)
}

pub(super) async fn run(settings: Serve) -> anyhow::Result<()> {
    let mut signals = StopSignals::new()?;
    // Each turn under way holds connections, and the usual soft limit is 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "the limit on open files could not be raised");
    }
    let server = Server::start(settings, Clock::default()).await?;
    let pages = [
        ("Chat with the sample shop, and watch its team work", &server.sample_page),
        ("Create your account, and build a team of your own", &server.owner_link),
    ];
    let pages: String = pages.iter().filter_map(|(what, page)| Some(format!("\n{what}:\n\n    {}\n", page.as_ref()?))).collect();
    // A gateway whose output is closed goes on serving.
    let _ = writeln!(std::io::stdout(), "Sotto is listening on http://{}\n{pages}", server.address);
    signals.next().await;
    tracing::info!("finishing the turns under way; signal again to stop at once");
    tokio::select! {
        () = server.stop() => {}
        () = signals.next() => {}
    }
    Ok(())
}

/// Ctrl-C, and SIGTERM where there is one.
struct StopSignals {
    #[cfg(unix)]
    terminate: tokio::signal::unix::Signal,
}

impl StopSignals {
    fn new() -> std::io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            terminate: tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?,
        })
    }

    async fn next(&mut self) {
        #[cfg(unix)]
        let terminate = self.terminate.recv();
        #[cfg(not(unix))]
        let terminate = std::future::pending::<()>();
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminate => {}
        }
    }
}
