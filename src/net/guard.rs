use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use ipnet::IpNet;
use url::{Host, Url};

/// The ranges that IANA lists as not globally reachable, with multicast and the tunnels that embed IPv4.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16
     198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
     ::/3 2001::/32 2001:db8::/32 2002::/16 4000::/2 8000::/1"
        .split_whitespace()
        .filter_map(|range| range.parse().ok())
        .collect()
});

type Addresses = Box<dyn Iterator<Item = SocketAddr> + Send>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Blocked {
    #[error("{0} is a private address; the operator can allow it with SOTTO_ALLOW_NETWORKS")]
    Private(IpAddr),
    #[error("{0} is a public address, and http:// would show keys and messages to anyone on the way; use https://")]
    Unencrypted(IpAddr),
}

/// Checks addresses where they are dialled, so that a name can't change between check and connection.
#[derive(Clone)]
pub(super) struct Guard {
    allowed: Arc<[IpNet]>,
    admits_public: bool,
}

impl Guard {
    pub(super) fn new(allowed: &[IpNet]) -> Self {
        Self { allowed: allowed.into(), admits_public: true }
    }

    /// For requests without TLS.
    pub(super) fn only_private(&self) -> Self {
        Self { admits_public: false, ..self.clone() }
    }

    pub(super) fn allows_any_private(&self) -> bool {
        !self.allowed.is_empty()
    }

    /// An address written into a URL never reaches the resolver.
    pub(super) fn check_literal(&self, url: &Url) -> Result<(), Blocked> {
        match url.host() {
            Some(Host::Ipv4(address)) => self.check(address.into()),
            Some(Host::Ipv6(address)) => self.check(address.into()),
            _ => Ok(()),
        }
    }

    fn check(&self, address: IpAddr) -> Result<(), Blocked> {
        let address = match address {
            // NAT64 leads to the IPv4 address in its last four bytes.
            IpAddr::V6(address) => match address.octets() {
                [0, 0x64, 0xff, 0x9b, 0, 0, 0, 0, 0, 0, 0, 0, a, b, c, d] => Ipv4Addr::new(a, b, c, d).into(),
                _ => address.to_canonical(),
            },
            IpAddr::V4(_) => address,
        };
        let within = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address));
        match within(&NOT_PUBLIC) {
            _ if within(&self.allowed) => Ok(()),
            true => Err(Blocked::Private(address)),
            false if self.admits_public => Ok(()),
            false => Err(Blocked::Unencrypted(address)),
        }
    }

    pub(super) fn is_public(address: IpAddr) -> bool {
        Self::new(&[]).check(address).is_ok()
    }

    pub(super) async fn lookup(self, host: String, port: u16) -> Result<Addresses, Box<dyn Error + Send + Sync>> {
        let found = tokio::net::lookup_host((host, port)).await?;
        let (open, closed): (Vec<_>, Vec<_>) = found.partition(|socket| self.check(socket.ip()).is_ok());
        match closed.first() {
            Some(socket)
                if open.is_empty()
                    && let Err(blocked) = self.check(socket.ip()) =>
            {
                Err(blocked.into())
            }
            _ => Ok(Box::new(open.into_iter())),
        }
    }
}

impl reqwest::dns::Resolve for Guard {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        Box::pin(self.clone().lookup(name.as_str().to_owned(), 0))
    }
}

impl reqwest012::dns::Resolve for Guard {
    fn resolve(&self, name: reqwest012::dns::Name) -> reqwest012::dns::Resolving {
        Box::pin(self.clone().lookup(name.as_str().to_owned(), 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(allowed: &[IpNet], host: &str) -> bool {
        Guard::new(allowed).check_literal(&format!("http://{host}/").parse().unwrap()).is_ok()
    }

    #[test]
    fn private_addresses_are_refused_however_they_are_written() {
        let hosts = "127.0.0.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 100.64.0.1 255.255.255.255
                     [::1] [::] [::ffff:127.0.0.1] [64:ff9b::a00:1] [fd00::1] [fe80::1] [ff02::1] [2002:7f00:1::]";
        for host in hosts.split_whitespace() {
            assert!(!passes(&[], host), "{host}");
        }
    }

    #[test]
    fn without_tls_only_allowed_addresses_pass() {
        let guard = Guard::new(&["10.1.0.0/16".parse().unwrap()]).only_private();
        let passes = |host: &str| guard.check(host.parse().unwrap()).is_ok();
        assert_eq!(["10.1.2.3", "10.2.0.1", "93.184.215.14"].map(passes), [true, false, false]);
    }

    #[test]
    fn public_and_allowed_addresses_pass() {
        for host in ["93.184.215.14", "172.32.0.1", "[2606:4700::1]", "[64:ff9b::5db8:d70e]", "10.1.2.3", "[::ffff:10.1.0.1]"] {
            assert!(passes(&["10.1.0.0/16".parse().unwrap()], host), "{host}");
        }
    }
}
