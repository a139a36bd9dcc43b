//! Requests and WebSockets to a service that lends browsers. No error holds its credentials.

use std::error::Error as _;
use std::time::Duration;

use pageglass_log::{webdriver_received, webdriver_sent};
use pageglass_model::Failure;
use pageglass_model::policy::Policy;
use pageglass_model::text::decode;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;

use super::Address;
use crate::transport::{Channel, Line};
use crate::{http, proxy};

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
/// Above the status of a Grid with a thousand nodes.
const MAX_ANSWER_BYTES: usize = 32 << 20;

pub struct Client {
    pub address: Address,
    http: reqwest::Client,
}

pub struct Answer {
    pub status: StatusCode,
    /// A string, if it is no JSON.
    pub body: Value,
}

impl Client {
    pub fn new(address: Address) -> Result<Self, Failure> {
        let http = http::client(crate::tls::Trust::Usual, |builder| {
            let direct = builder.no_proxy().redirect(reqwest::redirect::Policy::none());
            Ok(direct.http1_only().pool_max_idle_per_host(0).connect_timeout(CONNECT_DEADLINE))
        });
        let http = http
            .map_err(|error| Failure::new(format!("cannot make requests: {error}"), "Please report this."))?;
        Ok(Self { address, http })
    }

    pub async fn ask(
        &self,
        method: Method,
        path: &[&str],
        body: Option<&Value>,
        deadline: Duration,
    ) -> Result<Answer, Failure> {
        let (to, own_path) = (self.address.below(path), path.join("/"));
        webdriver_sent(method.as_str(), &own_path, body.unwrap_or_default());
        let mut request = self.http.request(method, to.for_request());
        if let Some(body) = body {
            // A Grid refuses the type without its charset.
            request =
                request.header("content-type", "application/json; charset=utf-8").body(body.to_string());
        }
        let answer = self.within(deadline, async { self.read(self.send(&to, request).await?).await }).await?;
        webdriver_received(answer.status.as_u16(), &own_path, &answer.body);
        Ok(answer)
    }

    /// Opens the first of these WebSockets that answers.
    pub async fn dial(
        &self,
        ways: &[Address],
        ping: &str,
        deadline: Duration,
    ) -> Result<(Line, Channel), Failure> {
        let mut first_failure = None;
        for way in ways {
            match self.within(deadline, self.upgrade(way)).await {
                Ok(upgraded) => return Ok(Line::over(upgraded, ping).await),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        Err(first_failure.unwrap_or_else(|| {
            self.failure(
                "names no WebSocket that may be used",
                "Check its --grid-url, and that CDP and BiDi are on.",
            )
        }))
    }

    async fn upgrade(&self, to: &Address) -> Result<reqwest::Upgraded, Failure> {
        let request = (self.http.get(to.for_request()))
            .header("connection", "Upgrade")
            .header("upgrade", "websocket")
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", generate_key());
        let response = self.send(to, request).await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(self.failure(
                &format!("opened no WebSocket: {}", self.complaint(&self.read(response).await?)),
                "Check the address's path, and that what lies in between passes WebSockets on.",
            ));
        }
        response.upgrade().await.map_err(|error| self.unreachable(&error))
    }

    async fn send(&self, to: &Address, request: RequestBuilder) -> Result<Response, Failure> {
        if let Some(endpoint) = to.endpoint() {
            let addresses = proxy::resolve(&endpoint).await;
            addresses
                .into_iter()
                .try_for_each(Policy::check_address)
                .map_err(|refusal| refusal.explain(&endpoint))?;
        }
        let response = request.send().await.map_err(|error| self.unreachable(&error))?;
        match response.status().as_u16() {
            status @ (401 | 403) => Err(self.failure(
                &format!("refused the credentials (HTTP {status})"),
                "Check the user, the password or the token in the address of --remote.",
            )),
            _ => Ok(response),
        }
    }

    async fn read(&self, mut response: Response) -> Result<Answer, Failure> {
        let bytes = http::read_body(&mut response, MAX_ANSWER_BYTES)
            .await
            .map_err(|error| self.unreachable(&error))?;
        let text = decode(&bytes);
        let body = serde_json::from_str(&text).unwrap_or_else(|_| text.into());
        Ok(Answer { status: response.status(), body })
    }

    async fn within<T>(
        &self,
        deadline: Duration,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        timeout(deadline, work).await.unwrap_or_else(|_| {
            let what = format!("did not answer within {} s", deadline.as_secs());
            Err(self.failure(&what, "Check that it is up, and has a free slot for this browser."))
        })
    }

    pub fn complaint(&self, Answer { status, body }: &Answer) -> String {
        let said = body["value"]["message"].as_str().or(body.as_str()).unwrap_or_default();
        format!("HTTP {} {}", status.as_u16(), self.address.quote(said)).trim_end().to_owned()
    }

    /// The error's own text holds the whole address, so only its innermost cause is told.
    fn unreachable(&self, error: &reqwest::Error) -> Failure {
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let cause = cause.map_or("the request failed".into(), |cause| self.address.quote(&cause.to_string()));
        let hint = match cause.contains("certificate") {
            true => "Have this machine trust its certificate, or name the authority's file in SSL_CERT_FILE.",
            false => "Check the address, and that the service is up.",
        };
        self.failure(&format!("cannot be reached: {cause}"), hint)
    }

    pub fn failure(&self, what: &str, hint: &str) -> Failure {
        Failure::new(format!("the remote {} {what}", self.address), hint).blocking()
    }
}
