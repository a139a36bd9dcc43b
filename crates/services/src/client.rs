//! Calls to someone's JSON API, under the origin policy and within its rate limits.

use std::time::Duration;

use pageglass_engine::http;
use pageglass_engine::http::read_body;
use pageglass_model::Failure;
use pageglass_model::policy::Endpoint;
use pageglass_model::redact::MASK;
use pageglass_model::route::below;
use pageglass_model::text::{decode, plain, shorten};
use pageglass_project::fetch::{Fetcher, Network};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, redirect};
use serde_json::Value;
use url::Url;

const MAX_REPLY_BYTES: usize = 64 << 20;
const MAX_TRIES: u32 = 3;
const MAX_REDIRECTS: usize = 5;
/// Also what GitHub and Figma ask for when they name no time.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Service {
    name: &'static str,
    base: Url,
    fetcher: Fetcher,
    client: reqwest::Client,
    headers: HeaderMap,
    secret: Option<String>,
    deadline: Duration,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null unless it is JSON.
    pub json: Value,
    /// Set if it is a refusal for having asked too often.
    pub wait: Option<Duration>,
}

impl Service {
    pub async fn at(
        name: &'static str,
        base: &str,
        deadline: Duration,
        network: &Network,
    ) -> Result<Self, Failure> {
        let hint = "Give one that starts with https:// or http://.";
        let address = Url::parse(base).ok().and_then(|url| Some((Endpoint::of(&url)?, url)));
        let (endpoint, base) =
            address.ok_or_else(|| Failure::new(format!("{base:?} is no address for {name}"), hint))?;
        let policy = network.origins.policy([])?;
        policy.check(&endpoint).map_err(|refusal| refusal.explain(&endpoint))?;
        let (fetcher, origin) = (Fetcher::new(policy, network).await?, base.origin());
        // A key in a header of the service's own naming would follow a redirect anywhere.
        let at_home = move |attempt: redirect::Attempt| {
            let goes_on = attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS;
            if goes_on { attempt.follow() } else { attempt.stop() }
        };
        // --insecure is for the site, and not for where a token goes.
        let client = http::client(pageglass_engine::tls::Trust::Usual, |builder| {
            let builder = builder.proxy(http::exit_through(fetcher.proxy_address())?).timeout(deadline);
            Ok(builder.redirect(redirect::Policy::custom(at_home.clone())))
        });
        let client = client.map_err(|error| {
            Failure::new(format!("cannot call {name}: {error}"), "Run `pageglass doctor`.")
        })?;
        Ok(Self { name, base, fetcher, client, headers: HeaderMap::new(), secret: None, deadline })
    }

    pub fn with_header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    pub fn with_key(
        mut self,
        header: &'static str,
        scheme: &str,
        key: Option<String>,
    ) -> Result<Self, Failure> {
        let Some(key) = key else { return Ok(self) };
        let malformed = |_| {
            Failure::new(
                format!("the token for {} has a character that none can have", self.name),
                "Copy it again.",
            )
        };
        self.headers.insert(header, HeaderValue::from_str(&format!("{scheme}{key}")).map_err(malformed)?);
        Ok(Self { secret: Some(key), ..self })
    }

    /// Any status is a reply. It waits out a short rate limit, and repeats a read that the server failed.
    pub async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Reply, Failure> {
        self.persist(method == Method::GET, method, path, body).await
    }

    /// The same for a POST that does no harm if it arrives twice.
    pub async fn post_repeatable(&self, path: &str, body: &Value) -> Result<Reply, Failure> {
        self.persist(true, Method::POST, path, Some(body)).await
    }

    async fn persist(
        &self,
        is_repeatable: bool,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let (url, mut tries) = (below(&self.base, path)?, 1);
        loop {
            let reply = self.send(method.clone(), &url, body).await?;
            let is_passing_fault = is_repeatable && reply.is_passing_fault();
            let wait = reply.wait.or(is_passing_fault.then(|| Duration::from_secs(tries.into())));
            match wait.filter(|wait| *wait <= LONGEST_WAIT.min(self.deadline) && tries < MAX_TRIES) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Ok(reply),
            }
            tries += 1;
        }
    }

    async fn send(&self, method: Method, url: &Url, body: Option<&Value>) -> Result<Reply, Failure> {
        let mut request = self.client.request(method, url.clone()).headers(self.headers.clone());
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
        }
        let exchange = async {
            let mut response = request.send().await?;
            Ok((read_body(&mut response, MAX_REPLY_BYTES).await?, response))
        };
        let (bytes, response) = exchange.await.map_err(|error| {
            let unreached = |cause| {
                let error = format!(
                    "cannot reach {} at {}: {cause}",
                    self.name,
                    self.base.origin().ascii_serialization()
                );
                Failure::new(error, "Check the address and the network, or give --proxy.")
            };
            self.fetcher.cause_of(error, url, self.deadline).map_or_else(|refusal| refusal, unreached)
        })?;
        if bytes.len() > MAX_REPLY_BYTES {
            return Err(Failure::new(format!("the reply of {} is over 64 MiB", self.name), "Ask for less."));
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let json = serde_json::from_str(&decode(&bytes)).unwrap_or_default();
        let wait = wait_asked(status, &headers, &json, jiff::Timestamp::now().as_second());
        Ok(Reply { status, headers, json, wait })
    }

    /// What a reply that is no success says for itself.
    pub fn complaint(&self, reply: &Reply) -> String {
        let words = words_of(&reply.json).unwrap_or_default();
        let words = self.secret.as_ref().map_or(words.to_owned(), |secret| words.replace(secret, MASK));
        let reason = if words.is_empty() { words } else { format!(" ({})", shorten(&plain(&words), 200)) };
        let wait = reply.wait.map(|wait| format!(", and asks to wait {}", span(wait))).unwrap_or_default();
        format!("{} answered {}{reason}{wait}", self.name, reply.status)
    }
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// As OpenAI's and Anthropic's own clients judge it.
    fn is_passing_fault(&self) -> bool {
        match self.headers.get("x-should-retry") {
            Some(advice) if !self.is_success() => advice == "true",
            _ => matches!(self.status, 408 | 409 | 500..),
        }
    }
}

pub fn span(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} minutes", seconds.div_ceil(60)),
        seconds @ ..172_800 => format!("{} hours", seconds.div_ceil(3600)),
        seconds => format!("{} days", seconds.div_ceil(86_400)),
    }
}

fn words_of(json: &Value) -> Option<&str> {
    [&json["message"], &json["err"], &json["error"]["message"], &json["error"]]
        .into_iter()
        .find_map(Value::as_str)
}

/// GitHub says 403 both for a limit and for a missing permission, and only its headers or words tell which.
fn wait_asked(status: u16, headers: &HeaderMap, json: &Value, now: i64) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let until = |time: i64| Duration::from_secs(time.saturating_sub(now).max(1).unsigned_abs());
    let as_date = |text| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    let told = header("retry-after").and_then(|text| {
        text.parse().map(Duration::from_secs).ok().or_else(|| Some(until(as_date(text)?.as_second())))
    });
    let reset = header("x-ratelimit-reset").filter(|_| header("x-ratelimit-remaining") == Some("0"));
    let named = told.or_else(|| reset?.parse().ok().map(until));
    match status {
        429 => named.or(Some(LONGEST_WAIT)),
        403 => named.or_else(|| words_of(json)?.contains("rate limit").then_some(LONGEST_WAIT)),
        503 | 529 => told,
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_limit_is_told_from_a_missing_permission() {
        let wait = |status, headers: &[(&'static str, &str)], message: &str| {
            let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            wait_asked(status, &headers.collect(), &json!({ "message": message }), 100)
                .map(|wait| wait.as_secs())
        };
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "130")];
        assert_eq!(wait(403, &[("retry-after", "7")], ""), Some(7));
        assert_eq!(wait(429, &[("retry-after", "Thu, 01 Jan 1970 00:02:00 GMT")], ""), Some(20));
        assert_eq!(wait(403, &spent, ""), Some(30));
        assert_eq!(wait(403, &[], "You have exceeded a secondary rate limit"), Some(60));
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "9"), spent[1]], "Resource not accessible"), None);
        assert_eq!(wait(200, &spent, ""), None);
    }
}
