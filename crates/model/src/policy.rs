//! Which hosts may be contacted, by the page or by us.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::Failure;

/// A host and a port: what a proxy can see of an origin.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Endpoint {
    pub host: Host,
    pub port: u16,
}

impl Endpoint {
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default()? })
    }

    pub fn of_url(url: &str) -> Option<Self> {
        Self::of(&Url::parse(url).ok()?)
    }

    /// From a name or an address as a proxy request spells it, IPv6 with or without brackets.
    pub fn named(host: &str, port: u16) -> Option<Self> {
        let host = host.parse().map(Host::Ipv6).or_else(|_| Host::parse(host)).ok()?;
        Some(Self { host, port })
    }

    pub fn is_loopback(&self) -> bool {
        match &self.host {
            Host::Domain(name) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// A link-local or cloud-metadata address. No setting allows it.
    Metadata,
    Lockdown,
}

impl Refusal {
    pub fn explain(self, endpoint: &Endpoint) -> Failure {
        match self {
            Self::Metadata => Failure::new(
                format!("{endpoint} is a link-local or cloud-metadata address, which is never contacted"),
                "Use the site's ordinary address.",
            ),
            Self::Lockdown => Failure::new(
                format!("{endpoint} is outside the origins that --lockdown allows"),
                format!("Add --allow-origin {endpoint} if it belongs to the site."),
            ),
        }
        .blocking()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// With a list, nothing else is contacted or looked up.
    allowed: Option<Vec<Endpoint>>,
}

const METADATA_NAMES: [&str; 4] = ["metadata", "metadata.google.internal", "metadata.goog", "instance-data"];

/// Alibaba's, Oracle's and Azure's, which lie outside the link-local block.
const METADATA_V4: [Ipv4Addr; 3] =
    [Ipv4Addr::new(100, 100, 100, 200), Ipv4Addr::new(192, 0, 0, 192), Ipv4Addr::new(168, 63, 129, 16)];

/// Amazon's and Google's.
const METADATA_V6: [Ipv6Addr; 2] =
    [Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254), Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)];

impl Policy {
    pub fn lockdown(allowed: Vec<Endpoint>) -> Self {
        Self { allowed: Some(allowed) }
    }

    pub fn is_lockdown(&self) -> bool {
        self.allowed.is_some()
    }

    /// Adds to the list, if there is one.
    pub fn allow(&mut self, endpoint: Endpoint) {
        if let Some(allowed) = self.allowed.as_mut().filter(|allowed| !allowed.contains(&endpoint)) {
            allowed.push(endpoint);
        }
    }

    /// Decides by name, before any lookup. What a name resolves to goes through `check_address`.
    pub fn check(&self, endpoint: &Endpoint) -> Result<(), Refusal> {
        match &endpoint.host {
            Host::Domain(name) if METADATA_NAMES.contains(&name.trim_end_matches('.')) => {
                Err(Refusal::Metadata)
            }
            Host::Domain(_) => Ok(()),
            Host::Ipv4(address) => Self::check_address((*address).into()),
            Host::Ipv6(address) => Self::check_address((*address).into()),
        }?;
        match &self.allowed {
            Some(allowed) if !allowed.contains(endpoint) => Err(Refusal::Lockdown),
            _ => Ok(()),
        }
    }

    pub fn check_address(address: IpAddr) -> Result<(), Refusal> {
        let refused_v4 = |address: Ipv4Addr| address.is_link_local() || METADATA_V4.contains(&address);
        let refused = match address {
            IpAddr::V4(address) => refused_v4(address),
            IpAddr::V6(address) => {
                let is_nat64 = address.segments()[..2] == [0x64, 0xff9b];
                let embedded =
                    address.to_ipv4().or(is_nat64.then(|| Ipv4Addr::from(address.to_bits() as u32)));
                address.is_unicast_link_local()
                    || METADATA_V6.contains(&address)
                    || embedded.is_some_and(refused_v4)
            }
        };
        if refused { Err(Refusal::Metadata) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(url: &str) -> Endpoint {
        Endpoint::of_url(url).unwrap()
    }

    #[test]
    fn metadata_addresses_are_refused_in_every_spelling_even_when_listed() {
        for url in [
            "http://169.254.169.254/",
            "http://2852039166/",
            "http://0xa9.0xfe.0xa9.0xfe/",
            "http://[::ffff:169.254.169.254]/",
            "http://[64:ff9b::a9fe:a9fe]/",
            "http://[fe80::1]/",
            "http://[fd00:ec2::254]/",
            "http://METADATA.google.internal./",
            "http://100.100.100.200/",
        ] {
            assert_eq!(Policy::default().check(&endpoint(url)), Err(Refusal::Metadata), "{url}");
            assert_eq!(Policy::lockdown(vec![endpoint(url)]).check(&endpoint(url)), Err(Refusal::Metadata));
        }
    }

    #[test]
    fn ordinary_addresses_pass_without_lockdown() {
        for url in
            ["http://localhost:3000", "http://[::1]/", "http://192.168.1.4/", "https://metadata.example.com"]
        {
            assert_eq!(Policy::default().check(&endpoint(url)), Ok(()), "{url}");
        }
    }

    #[test]
    fn lockdown_tells_ports_and_subdomains_apart() {
        let policy = Policy::lockdown(vec![endpoint("https://shop.example")]);
        assert_eq!(policy.check(&Endpoint::named("SHOP.example", 443).unwrap()), Ok(()));
        for url in ["http://shop.example", "https://cdn.shop.example", "https://shop.example.evil.test"] {
            assert_eq!(policy.check(&endpoint(url)), Err(Refusal::Lockdown), "{url}");
        }
    }
}
