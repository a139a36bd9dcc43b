//! Our own requests. They leave through the same proxy as a page's, and so obey the same policy.

use std::time::Duration;

use pageglass_browser::proxy::{Denial, Proxy};
use pageglass_model::Failure;
use pageglass_model::policy::Policy;
use url::Url;

use crate::context::Context;

const DEADLINE: Duration = Duration::from_secs(30);

pub struct Fetcher {
    client: reqwest::Client,
    proxy: Proxy,
}

pub struct Fetched {
    pub status: u16,
    /// After redirects.
    pub url: Url,
    pub body: Vec<u8>,
}

impl Fetcher {
    pub async fn new(policy: Policy, context: &Context) -> Result<Self, Failure> {
        let broken =
            |cause: String| Failure::new(format!("cannot make requests: {cause}"), "Run `pageglass doctor`.");
        let upstream = context.browser.launch.options()?.pages.upstream;
        let proxy = Proxy::start(policy, upstream).await.map_err(|error| broken(error.to_string()))?;
        #[expect(deprecated, reason = "the other provider needs CMake, and no secret is sent from here")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = || {
            let exit = reqwest::Proxy::all(format!("socks5h://{}", proxy.address()))?;
            let agent = concat!("pageglass/", env!("CARGO_PKG_VERSION"));
            Ok(reqwest::Client::builder().proxy(exit).timeout(DEADLINE).user_agent(agent))
        };
        // A machine without certificates can still reach a site over http.
        let client = builder()
            .and_then(reqwest::ClientBuilder::build)
            .or_else(|_| builder()?.tls_certs_only([]).build());
        Ok(Self { client: client.map_err(|error| broken(error.to_string()))?, proxy })
    }

    pub fn policy(&self) -> Policy {
        self.proxy.policy()
    }

    pub async fn status_of(&self, url: &Url) -> Option<u16> {
        match self.client.get(url.clone()).header("Accept", "text/html").send().await {
            Ok(response) => Some(response.status().as_u16()),
            // It answered, by pointing to somewhere that did not.
            Err(error) => error.url().is_some_and(|last| last != url).then_some(302),
        }
    }

    /// It stops reading soon after `most_bytes`.
    pub async fn get(&self, url: &Url, most_bytes: usize) -> Result<Fetched, Failure> {
        let fetch = async {
            let (mut response, mut body) = (self.client.get(url.clone()).send().await?, Vec::new());
            while body.len() <= most_bytes
                && let Some(chunk) = response.chunk().await?
            {
                body.extend(chunk);
            }
            Ok(Fetched { status: response.status().as_u16(), url: response.url().clone(), body })
        };
        fetch.await.map_err(|error: reqwest::Error| {
            let cause = match self.proxy.denial(error.url().unwrap_or(url).as_str()) {
                Some((endpoint, Denial::Refused(refusal))) => return refusal.explain(&endpoint),
                Some((_, Denial::Unreachable(cause))) => cause,
                None if error.is_timeout() => format!("no answer within {} s", DEADLINE.as_secs()),
                None => error.without_url().to_string(),
            };
            Failure::new(
                format!("cannot fetch {url}: {cause}"),
                "Check that the server is up, and the address.",
            )
        })
    }
}
