//! Addresses as pages are told apart by them.

use url::Url;

use crate::Failure;
use crate::redact::Redactor;

/// The address without its origin or its secrets. A fragment counts only where apps route by it.
pub fn route_of(url: &Url, redactor: &Redactor) -> String {
    let routes_by_fragment = url.fragment().is_some_and(|fragment| fragment.starts_with(['/', '!']));
    let end = if routes_by_fragment { url::Position::AfterFragment } else { url::Position::AfterQuery };
    redactor.text(&url[url::Position::BeforePath..end])
}

/// A route without its query.
pub fn path_of(url: &str, redactor: &Redactor) -> String {
    let route = Url::parse(url).map(|url| route_of(&url, redactor)).unwrap_or_default();
    let (path, fragment) = route.split_at(route.find('#').unwrap_or(route.len()));
    [path, fragment].map(|part| part.split('?').next().unwrap_or_default()).concat()
}

/// A dev server comes back on whichever port is free.
pub fn without_port(target: &str) -> String {
    let address = target.split_once("://").map_or(target, |(_, rest)| rest);
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(authority, |(host, _)| host);
    format!("{host}/{path}")
}

/// `/cart` below `/shop` is `/shop/cart`, which is not how a browser would join them.
pub fn below(base: &Url, path: &str) -> Result<Url, Failure> {
    let folder = base[..url::Position::AfterPath].trim_end_matches('/');
    let joined = Url::parse(&format!("{folder}/{}", path.trim_start_matches('/')));
    joined.map_err(|error| {
        Failure::new(format!("{path:?} is not a path: {error}"), "Give one such as /pricing.")
    })
}
