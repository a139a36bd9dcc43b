//! A WebDriver session.

use std::time::Duration;

use pageglass_log::{webdriver_received, webdriver_sent};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::browser::START_DEADLINE;
use super::text_of;
use crate::transport::parse;
use crate::{Error, Result};

const COMMAND_DEADLINE: Duration = Duration::from_secs(90);
pub const POLL_PAUSE: Duration = Duration::from_millis(5);

pub struct Driver {
    client: reqwest::Client,
    session_url: String,
    pub version: String,
    pub first_window: String,
    /// The window that commands go to, if that is certain.
    current: Mutex<Option<String>>,
}

impl Driver {
    pub async fn connect(port: u16, capabilities: Value) -> Result<Self> {
        let client = crate::http::client(crate::tls::Trust::Usual, |builder| Ok(builder.no_proxy()));
        let mut driver = Self {
            client: client.map_err(|error| Error::Protocol(error.to_string()))?,
            session_url: format!("http://127.0.0.1:{port}/session"),
            version: String::new(),
            first_window: String::new(),
            current: Mutex::default(),
        };
        let begun = async {
            let wanted = json!({ "capabilities": { "alwaysMatch": capabilities } });
            let session = driver.request(Method::POST, "", wanted).await?;
            driver.session_url = format!("{}/{}", driver.session_url, text_of(&session["sessionId"]));
            driver.version = format!("WebKit/{}", text_of(&session["capabilities"]["browserVersion"]));
            driver.request(Method::GET, "/window", Value::Null).await
        };
        let window = timeout(START_DEADLINE, begun).await;
        driver.first_window = text_of(&window.map_err(|_| Error::Unresponsive(START_DEADLINE.as_secs()))??);
        driver.current = Some(driver.first_window.clone()).into();
        Ok(driver)
    }

    /// For a command that is about no window.
    pub async fn request(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        webdriver_sent(method.as_str(), path, &body);
        let mut request = self.client.request(method, format!("{}{path}", self.session_url));
        if !body.is_null() {
            request =
                request.header("content-type", "application/json; charset=utf-8").body(body.to_string());
        }
        let answered = async {
            let response = request.timeout(COMMAND_DEADLINE).send().await?;
            reqwest::Result::Ok((response.status(), response.text().await?))
        };
        let (status, text) = answered.await.map_err(|error| match error.is_timeout() {
            true => Error::Unresponsive(COMMAND_DEADLINE.as_secs()),
            false => Error::BrowserGone,
        })?;
        let mut answer: Value = parse(&text)?;
        webdriver_received(status.as_u16(), path, &answer);
        let value = answer.get_mut("value").map(Value::take).unwrap_or_default();
        match value["error"].as_str().filter(|_| !status.is_success()) {
            None => Ok(value),
            Some("no such window") => Err(Error::Closed),
            Some("no such frame") => Err(Error::Navigated),
            Some("invalid session id") => Err(Error::BrowserGone),
            Some("unexpected alert open") => Err(Error::DialogOpen),
            Some("javascript error") => Err(Error::Script(text_of(&value["message"]))),
            Some(error) => {
                Err(Error::Protocol(format!("{error} {}", text_of(&value["message"])).trim().into()))
            }
        }
    }

    /// It waits out a dialog that is about to be answered.
    pub async fn command(&self, window: &str, method: Method, path: &str, body: Value) -> Result<Value> {
        let done = async {
            loop {
                match self.try_command(window, method.clone(), path, body.clone()).await {
                    Err(Error::DialogOpen) => sleep(POLL_PAUSE).await,
                    outcome => return outcome,
                }
            }
        };
        timeout(COMMAND_DEADLINE, done).await.map_err(|_| Error::Unresponsive(COMMAND_DEADLINE.as_secs()))?
    }

    pub async fn post(&self, window: &str, path: &str, body: Value) -> Result<Value> {
        self.command(window, Method::POST, path, body).await
    }

    async fn try_command(&self, window: &str, method: Method, path: &str, body: Value) -> Result<Value> {
        let mut current = self.current.lock().await;
        if current.as_deref() != Some(window) {
            *current = None;
            self.request(Method::POST, "/window", json!({ "handle": window })).await?;
            *current = Some(window.to_owned());
        }
        self.request(method, path, body).await
    }

    pub async fn end(&self) {
        let _ = timeout(START_DEADLINE, self.request(Method::DELETE, "", Value::Null)).await;
    }

    pub async fn windows(&self) -> Result<Vec<String>> {
        let handles = self.request(Method::GET, "/window/handles", Value::Null).await?;
        Ok(handles.as_array().into_iter().flatten().map(text_of).collect())
    }
}
