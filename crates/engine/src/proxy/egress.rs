//! Which way a connection takes once the policy has let it through, and whom it trusts.

use std::sync::Arc;

use hyper_util::client::proxy::matcher::Matcher;
use pageglass_model::Failure;
use pageglass_model::policy::Endpoint;

use super::Upstream;

#[derive(Clone, Default)]
pub struct Egress {
    /// `--proxy`, which beats the environment.
    named: Option<Upstream>,
    environment: Arc<Environment>,
    /// `--insecure`.
    pub is_insecure: bool,
}

/// One that cannot be read is an error only for a connection that would take it.
pub(super) type Route = Result<Option<Upstream>, String>;

#[derive(Default)]
struct Environment {
    plain: Option<Result<Upstream, String>>,
    secure: Option<Result<Upstream, String>>,
    exempt: String,
}

impl Egress {
    pub fn new(proxy: Option<&str>, is_insecure: bool) -> Result<Self, Failure> {
        let environment = Environment::read(|name| std::env::var(name).ok()).into();
        Ok(Self { named: proxy.map(Upstream::parse).transpose()?, environment, is_insecure })
    }

    /// Without its credentials.
    pub fn named_proxy(&self) -> Option<String> {
        self.named.as_ref().map(ToString::to_string)
    }

    pub(super) fn route(&self, endpoint: &Endpoint, is_tls: bool) -> Route {
        match &self.named {
            Some(named) => Ok(named.carries(endpoint).then(|| named.clone())),
            None => self.environment.route(endpoint, is_tls),
        }
    }
}

impl Environment {
    /// As curl does: the name in lower case first, and `ALL_PROXY` last.
    fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        let either = |name: &str| {
            let mut values =
                [name.to_lowercase(), name.to_owned()].into_iter().filter_map(|name| variable(&name));
            values.find(|value| !value.trim().is_empty())
        };
        let proxy = |own: &str| {
            let (name, value) =
                [own, "ALL_PROXY"].into_iter().find_map(|name| Some((name, either(name)?)))?;
            let bad = |_| format!("{name} is not the address of an http or socks5 proxy");
            Some(Upstream::parse(value.trim()).map_err(bad))
        };
        Self {
            plain: proxy("HTTP_PROXY"),
            secure: proxy("HTTPS_PROXY"),
            exempt: either("NO_PROXY").unwrap_or_default(),
        }
    }

    /// A dev server is never behind it, though few `NO_PROXY` lists say so.
    fn route(&self, endpoint: &Endpoint, is_tls: bool) -> Route {
        let proxy = if is_tls { &self.secure } else { &self.plain };
        proxy.as_ref().filter(|_| !endpoint.is_loopback() && !self.exempts(endpoint)).cloned().transpose()
    }

    fn exempts(&self, endpoint: &Endpoint) -> bool {
        let port = format!(":{}", endpoint.port);
        // People write a port or `*.` in it too, which the matcher does not know.
        let entries: Vec<&str> = (self.exempt.split([',', ' ', ';']).filter(|entry| !entry.is_empty()))
            .map(|entry| entry.strip_suffix(&port).unwrap_or(entry).trim_start_matches("*."))
            .collect();
        let matcher = Matcher::builder().all("http://proxy").no(entries.join(",")).build();
        let address = format!("http://{endpoint}").parse();
        entries.contains(&"*") || address.is_ok_and(|address| matcher.intercept(&address).is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(variables: &[(&str, &str)], url: &str) -> String {
        let variable =
            |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        match Environment::read(variable).route(&Endpoint::of_url(url).unwrap(), url.starts_with("https")) {
            Ok(upstream) => upstream.map_or("direct".into(), |upstream| upstream.to_string()),
            Err(cause) => cause,
        }
    }

    #[test]
    fn each_scheme_has_its_variable() {
        let both = [("https_proxy", "a:1"), ("HTTPS_PROXY", "b:2"), ("ALL_PROXY", "socks5://c")];
        assert_eq!(route(&both, "https://shop.test"), "http://a:1");
        assert_eq!(route(&both, "http://shop.test"), "socks5://c:1080");
        assert_eq!(route(&both[..2], "http://shop.test"), "direct");
        assert_eq!(route(&both, "https://localhost:3000"), "direct");
        assert!(route(&[("HTTPS_PROXY", "ftp://a")], "https://shop.test").starts_with("HTTPS_PROXY is not"));
    }

    #[test]
    fn no_proxy_takes_names_suffixes_ports_and_blocks() {
        let with = |list, url| route(&[("ALL_PROXY", "a:1"), ("NO_PROXY", list)], url) == "direct";
        for list in ["corp.test", ".corp.test", "*.corp.test", "x, WIKI.corp.test", "wiki.corp.test:443", "*"]
        {
            assert!(with(list, "https://wiki.corp.test"), "{list}");
        }
        for list in ["", "orp.test", "wiki.corp.test:8443", "a.wiki.corp.test"] {
            assert!(!with(list, "https://wiki.corp.test"), "{list}");
        }
        assert!(with("10.0.0.0/8", "http://10.1.2.3:8080") && with("*", "http://10.1.2.3"));
        assert!(!with("10.0.0.0/8", "http://11.1.2.3"));
    }
}
