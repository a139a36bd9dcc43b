//! Requests of our own. They take a page's proxy, and so its policy.

use std::net::SocketAddr;
use std::time::Duration;

use pageglass_model::policy::Endpoint;
use pageglass_model::text::decode;
use url::Url;

use crate::engine::{Cookie, Fetched};
use crate::tls::Trust;

/// Above the source map of a large app.
pub const MAX_FETCHED_BYTES: usize = 64 << 20;
pub(crate) const FETCH_DEADLINE: Duration = Duration::from_secs(10);
/// For a body that the browser has kept.
pub(crate) const BODY_DEADLINE: Duration = Duration::from_secs(3);

/// A client as `configure` makes it.
pub fn client(
    trust: Trust,
    configure: impl FnOnce(reqwest::ClientBuilder) -> reqwest::Result<reqwest::ClientBuilder>,
) -> reqwest::Result<reqwest::Client> {
    let builder = reqwest::Client::builder().user_agent(concat!("pageglass/", env!("CARGO_PKG_VERSION")));
    configure(builder.tls_backend_preconfigured(trust.config()))?.build()
}

pub fn exit_through(proxy: SocketAddr) -> reqwest::Result<reqwest::Proxy> {
    reqwest::Proxy::all(format!("socks5h://{proxy}"))
}

/// It stops reading soon after `most_bytes`.
pub async fn read_body(response: &mut reqwest::Response, most_bytes: usize) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= most_bytes
        && let Some(chunk) = response.chunk().await?
    {
        body.extend(chunk);
    }
    Ok(body)
}

/// `Tab::fetch`, for an engine that cannot make the request itself. Its proxy checks certificates.
pub(crate) async fn fetch(proxy: SocketAddr, cookies: &[Cookie], url: &str) -> Option<Fetched> {
    let url = Url::parse(url).ok()?;
    let client =
        client(Trust::Anyone, |builder| Ok(builder.proxy(exit_through(proxy)?).timeout(FETCH_DEADLINE)))
            .ok()?;
    let sent = cookie_header(cookies, &url);
    let mut request = client.get(url);
    if !sent.is_empty() {
        request = request.header("cookie", sent);
    }
    let mut response = request.send().await.ok().filter(|response| response.status().is_success())?;
    let body = read_body(&mut response, MAX_FETCHED_BYTES).await.ok()?;
    let headers = response.headers().iter();
    let headers =
        headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    let text = (body.len() <= MAX_FETCHED_BYTES).then(|| decode(&body).into_owned());
    Some(Fetched { text, headers: headers.collect() })
}

pub fn cookie_header(cookies: &[Cookie], url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    let is_trusted =
        url.scheme() == "https" || Endpoint::of(url).is_some_and(|endpoint| endpoint.is_loopback());
    let is_for_it = |cookie: &&Cookie| {
        let domain = cookie.domain.as_deref().unwrap_or_default();
        let is_on_host = domain == host || (domain.starts_with('.') && format!(".{host}").ends_with(domain));
        let path = format!("{}/", cookie.path.as_deref().unwrap_or_default().trim_end_matches('/'));
        is_on_host && format!("{}/", url.path()).starts_with(&path) && (is_trusted || !cookie.secure)
    };
    let pairs = cookies.iter().filter(is_for_it).map(|cookie| format!("{}={}", cookie.name, cookie.value));
    pairs.collect::<Vec<_>>().join("; ")
}
