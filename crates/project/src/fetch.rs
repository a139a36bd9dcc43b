//! Our own requests. They leave through the same proxy as a page's, and so obey the same policy.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use pageglass_engine::http;
use pageglass_engine::http::read_body;
use pageglass_engine::proxy::{Denial, Egress, Proxy};
use pageglass_engine::tls::{self, Trust};
use pageglass_model::Failure;
use pageglass_model::acts::address_signs_in;
use pageglass_model::origins::Origins;
use pageglass_model::policy::Policy;
use pageglass_model::text::{decode, pattern};
use regex::Regex;
use url::Url;

const DEADLINE: Duration = Duration::from_secs(30);
const LINK_DEADLINE: Duration = Duration::from_secs(10);
const MAX_PROBED_BYTES: usize = 8 << 20;

static PASSWORD_FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)type\s*=\s*["']?password"#));

/// Where requests may go, and by which way.
#[derive(Clone)]
pub struct Network {
    pub origins: Origins,
    /// The caller's `--proxy`.
    pub proxy: Option<String>,
    pub is_insecure: bool,
}

pub struct Fetcher {
    client: reqwest::Client,
    proxy: Arc<Proxy>,
}

pub struct Fetched {
    pub status: u16,
    /// After redirects.
    pub url: Url,
    pub body: Vec<u8>,
}

/// What is at the end of a link.
pub enum Probed {
    /// With the whole text, if it is a page.
    Answered {
        status: u16,
        html: Option<String>,
    },
    /// It redirects to a page that asks for a password, or is named for that.
    SentToSignIn,
    Refused,
    Failed(String),
}

fn broken(cause: String) -> Failure {
    Failure::new(format!("cannot make requests: {cause}"), "Run `pageglass doctor`.")
}

impl Fetcher {
    pub async fn new(policy: Policy, network: &Network) -> Result<Self, Failure> {
        let egress = Egress::new(network.proxy.as_deref(), network.is_insecure)?;
        Self::through(
            Proxy::start(policy, egress, Trust::Usual)
                .await
                .map_err(|error| broken(error.to_string()))?
                .into(),
        )
    }

    pub fn through(proxy: Arc<Proxy>) -> Result<Self, Failure> {
        let client = http::client(proxy.trust, |builder| {
            Ok(builder.proxy(http::exit_through(proxy.address())?).timeout(DEADLINE))
        });
        Ok(Self { client: client.map_err(|error| broken(error.to_string()))?, proxy })
    }

    pub fn policy(&self) -> Policy {
        self.proxy.policy()
    }

    pub fn proxy_address(&self) -> std::net::SocketAddr {
        self.proxy.address()
    }

    pub async fn status_of(&self, url: &Url) -> Option<u16> {
        match self.client.get(url.clone()).header("Accept", "text/html").send().await {
            Ok(response) => Some(response.status().as_u16()),
            // It answered, by pointing to somewhere that did not.
            Err(error) => error.url().is_some_and(|last| last != url).then_some(302),
        }
    }

    /// The cookies do not follow a redirect to another origin.
    pub async fn probe(&self, url: &Url, cookies: &str) -> Probed {
        let mut request =
            self.client.get(url.clone()).timeout(LINK_DEADLINE).header("Accept", "text/html,*/*");
        if !cookies.is_empty() {
            request = request.header("Cookie", cookies);
        }
        match request.send().await {
            Ok(mut response) => {
                let kind = response.headers().get("Content-Type").and_then(|kind| kind.to_str().ok());
                let is_page = kind.is_some_and(|kind| kind.contains("html"));
                let body = if is_page { read_body(&mut response, MAX_PROBED_BYTES).await.ok() } else { None };
                let html =
                    body.filter(|body| body.len() <= MAX_PROBED_BYTES).map(|body| decode(&body).into_owned());
                let asks = html.as_ref().is_some_and(|html| PASSWORD_FIELD.is_match(html));
                let is_elsewhere =
                    response.url().path().trim_end_matches('/') != url.path().trim_end_matches('/');
                if is_elsewhere
                    && response.status().is_success()
                    && (asks || address_signs_in(response.url(), false))
                {
                    return Probed::SentToSignIn;
                }
                Probed::Answered { status: response.status().as_u16(), html }
            }
            Err(error) => match self.cause_of(error, url, LINK_DEADLINE) {
                Ok(cause) => Probed::Failed(cause),
                Err(_) => Probed::Refused,
            },
        }
    }

    /// An error if it was the policy's doing.
    pub fn cause_of(&self, error: reqwest::Error, url: &Url, deadline: Duration) -> Result<String, Failure> {
        Ok(match self.proxy.denial(error.url().unwrap_or(url).as_str()) {
            Some((endpoint, Denial::Refused(refusal))) => return Err(refusal.explain(&endpoint)),
            Some((_, Denial::Unreachable(cause) | Denial::Untrusted(cause))) => cause,
            None if error.is_timeout() => format!("no answer within {} s", deadline.as_secs()),
            None => tls::fault_in(&error).unwrap_or_else(|| error.without_url().to_string()),
        })
    }

    pub async fn get(&self, url: &Url, most_bytes: usize) -> Result<Fetched, Failure> {
        let fetch = async {
            let mut response = self.client.get(url.clone()).send().await?;
            let body = read_body(&mut response, most_bytes).await?;
            Ok(Fetched { status: response.status().as_u16(), url: response.url().clone(), body })
        };
        fetch.await.map_err(|error| match self.cause_of(error, url, DEADLINE) {
            Ok(cause) if cause.contains("certificate") => {
                Failure::new(format!("cannot fetch {url}: {cause}"), tls::HINT)
            }
            Ok(cause) => Failure::new(
                format!("cannot fetch {url}: {cause}"),
                "Check that the server is up, and the address.",
            ),
            Err(refusal) => refusal,
        })
    }
}
