//! Attaches to a Chromium that someone else started.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::policy::{Endpoint, Policy};
use reqwest::{ClientBuilder, redirect};
use serde_json::Value;
use url::Url;

use super::Chromium;
use crate::engine::Options;
use crate::transport::Channel;
use crate::{http, proxy};

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
const MAX_ANSWER_BYTES: usize = 64 << 10;

/// A debugging port on this machine.
#[derive(PartialEq)]
pub struct DebuggingAddress {
    endpoint: Endpoint,
    /// Of the WebSocket, if that is what was named.
    path: Option<String>,
}

impl DebuggingAddress {
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let refuse = |cause| {
            Failure::new(
                format!("the address of --connect {cause}"),
                "Start Chrome with --remote-debugging-port=9222, and give http://127.0.0.1:9222.",
            )
        };
        let whole = match text.parse::<u16>() {
            Ok(port) => format!("http://127.0.0.1:{port}"),
            Err(_) if text.contains("://") => text.to_owned(),
            Err(_) => format!("http://{text}"),
        };
        let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "ws"));
        let url = url.ok_or_else(|| refuse("is not an http: or ws: URL"))?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(refuse("may hold no credentials and no query"));
        }
        let endpoint =
            Endpoint::of(&url).filter(Endpoint::is_loopback).ok_or_else(|| refuse("is not on loopback"))?;
        Ok(Self {
            endpoint,
            path: (url.scheme() == "ws" && url.path() != "/").then(|| url.path().to_owned()),
        })
    }
}

pub async fn connect(address: &DebuggingAddress, options: Options) -> Result<Chromium, Failure> {
    let attached =
        async { Chromium::attach(open_channel(address).await?, options).await.map_err(io::Error::other) };
    let outcome = tokio::time::timeout(CONNECT_DEADLINE, attached).await;
    outcome.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into())).map_err(|error| {
        Failure::new(
            format!("cannot connect to a browser at {}: {error}", address.endpoint),
            format!(
                "Start Chrome with --remote-debugging-port={} and a --user-data-dir.",
                address.endpoint.port
            ),
        )
    })
}

/// Only the path is taken from what the port says, so it cannot send us to another host.
async fn open_channel(address: &DebuggingAddress) -> io::Result<Channel> {
    let stream = proxy::connect(&Policy::default(), &address.endpoint).await;
    let peer = stream.map_err(|_| io::Error::other("nothing listens there"))?.peer_addr()?;
    let path = match &address.path {
        Some(path) => path.clone(),
        None => socket_path(peer)
            .await
            .ok_or_else(|| io::Error::other("what listens there is no debugging port"))?,
    };
    Channel::websocket(&format!("ws://{peer}{path}")).await
}

async fn socket_path(peer: SocketAddr) -> Option<String> {
    let direct = |builder: ClientBuilder| Ok(builder.no_proxy().redirect(redirect::Policy::none()));
    let mut response = http::client(crate::tls::Trust::Usual, direct)
        .ok()?
        .get(format!("http://{peer}/json/version"))
        .send()
        .await
        .ok()?;
    let about: Value =
        serde_json::from_slice(&http::read_body(&mut response, MAX_ANSWER_BYTES).await.ok()?).ok()?;
    let url = Url::parse(about["webSocketDebuggerUrl"].as_str()?).ok()?;
    url.path().starts_with('/').then(|| url.path().to_owned())
}
