//! Where remote browsers come from. Any part of the address but its origin may be a credential.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use pageglass_model::Failure;
use pageglass_model::policy::{Endpoint, Policy};
use pageglass_model::text::{plain, shorten};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// Shorter values, such as `true`, are settings.
const MIN_TOKEN_LENGTH: usize = 6;

#[derive(Clone, PartialEq)]
pub struct Address(Url);

impl Address {
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"));
        let Some((url, endpoint)) = url.and_then(|url| Endpoint::of(&url).map(|endpoint| (url, endpoint)))
        else {
            return Err(Failure::new(
                "the address of --remote is not an http:, https:, ws: or wss: URL",
                "Give a Grid's, such as http://grid:4444, or a CDP service's. Percent-encode a password.",
            ));
        };
        Policy::default().check(&endpoint).map_err(|refusal| refusal.explain(&endpoint))?;
        Ok(Self(url))
    }

    pub fn is_socket(&self) -> bool {
        self.0.scheme().starts_with("ws")
    }

    fn is_encrypted(&self) -> bool {
        matches!(self.0.scheme(), "https" | "wss")
    }

    pub(super) fn endpoint(&self) -> Option<Endpoint> {
        Endpoint::of(&self.0)
    }

    /// What a request goes to, with the credentials. A WebSocket begins as one.
    pub(super) fn for_request(&self) -> Url {
        let mut url = self.0.clone();
        let _ = url.set_scheme(if self.is_encrypted() { "https" } else { "http" });
        url
    }

    pub(super) fn below(&self, segments: &[&str]) -> Self {
        let mut url = self.0.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        Self(url)
    }

    /// Where to look for a WebSocket that the service has named, the likeliest first. A Grid often names its own
    /// inner host, so ours comes before it. Only ours gets the credentials.
    pub(super) fn ways_to(&self, named: &str) -> Vec<Self> {
        let Ok(Self(named)) = Self::parse(named) else { return Vec::new() };
        let at = |path: &str| {
            let mut url = self.0.clone();
            url.set_path(path);
            let own = self.0.query().into_iter().flat_map(|query| query.split('&'));
            let mut pairs: Vec<&str> = named.query().into_iter().flat_map(|query| query.split('&')).collect();
            pairs.extend(own.filter(|pair| !pairs.contains(pair)).collect::<Vec<_>>());
            url.set_query(Some(&*pairs.join("&")).filter(|query| !query.is_empty()));
            Self(url)
        };
        let prefix = self.0.path().trim_end_matches('/').trim_end_matches("/wd/hub");
        let mut ways = vec![at(named.path())];
        if !named.path().starts_with(&format!("{prefix}/")) {
            ways.push(at(&format!("{prefix}{}", named.path())));
        }
        let (named, is_loopback) =
            (Self(named), |address: &Self| address.endpoint().is_some_and(|own| own.is_loopback()));
        let is_safe =
            (named.is_encrypted() || !self.is_encrypted()) && (is_loopback(self) || !is_loopback(&named));
        ways.extend((is_safe && named.endpoint() != self.endpoint()).then_some(named));
        ways
    }

    /// What the service said, fit to be shown: it may quote the request.
    pub(super) fn quote(&self, said: &str) -> String {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (user, password) = (self.0.username(), self.0.password().unwrap_or_default());
        let values = self.0.query().into_iter().flat_map(|query| query.split('&'));
        let values = values.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let tokens = values.chain(self.0.path().split('/')).filter(|text| text.len() >= MIN_TOKEN_LENGTH);
        let mut secrets: Vec<String> = (tokens.chain([user, password]))
            .flat_map(|text| [text.to_owned(), decoded(text), decoded(&text.replace('+', " "))])
            .filter(|text| !text.is_empty())
            .collect();
        secrets.push(STANDARD.encode(format!("{}:{}", decoded(user), decoded(password))));
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let masked = secrets.iter().fold(said.to_owned(), |said, secret| said.replace(secret, "***"));
        shorten(&plain(masked.split("Host info:").next().unwrap_or_default()), 300)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}://{}", self.0.scheme(), &self.0[Position::BeforeHost..Position::AfterPort])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ways(own: &str, named: &str) -> Vec<String> {
        Address::parse(own).unwrap().ways_to(named).into_iter().map(|way| way.0.into()).collect()
    }

    #[test]
    fn credentials_go_to_our_host_alone() {
        assert_eq!(
            ways("http://ann:pw@grid.test/se/wd/hub?key=1", "ws://10.0.0.7:4444/session/1/se/cdp"),
            [
                "http://ann:pw@grid.test/session/1/se/cdp?key=1",
                "http://ann:pw@grid.test/se/session/1/se/cdp?key=1",
                "ws://10.0.0.7:4444/session/1/se/cdp"
            ]
        );
    }

    #[test]
    fn a_service_cannot_send_us_to_our_own_loopback_or_off_tls() {
        assert_eq!(ways("http://grid.test", "ws://localhost:22/a"), ["http://grid.test/a"]);
        assert_eq!(ways("https://grid.test", "ws://node.test/a"), ["https://grid.test/a"]);
    }

    #[test]
    fn only_the_origin_is_shown() {
        let address =
            Address::parse("wss://ann:p%40ss@cdp.test:8443/k/abcdef123?token=hunter22&fast=true").unwrap();
        assert_eq!(address.to_string(), "wss://cdp.test:8443");
        assert_eq!(
            address.quote("p@ss, hunter22 and abcdef123 are not true"),
            "***, *** and *** are not true"
        );
    }
}
