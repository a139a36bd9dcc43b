//! The text of what a frame loaded, and of what it could load.

use base64::Engine as _;
use pageglass_model::text::decode;
use serde_json::{Value, json};

use super::tab::CdpTab;
use super::text_of;
use crate::engine::{Fetched, FrameId};
use crate::http::{BODY_DEADLINE, FETCH_DEADLINE, MAX_FETCHED_BYTES};
use crate::journal::Exchange;
use crate::{Error, Result};

fn bytes_of(reply: &Value, field: &str) -> Vec<u8> {
    let text = reply[field].as_str().unwrap_or_default();
    if reply["base64Encoded"] == true || field == "bufferedData" {
        base64::engine::general_purpose::STANDARD.decode(text).unwrap_or_default()
    } else {
        text.into()
    }
}

/// The browser refuses where it has no such resource, which is an answer and not a fault.
fn unless_refused<T>(outcome: Result<Option<T>>) -> Result<Option<T>> {
    outcome.or_else(|error| if matches!(error, Error::Protocol(_)) { Ok(None) } else { Err(error) })
}

/// What the browser keeps of bodies. An audit asks for none, unless they have contracts. Durable ones outlast their document.
pub fn buffers(keeps_bodies: bool) -> Value {
    match keeps_bodies {
        true => json!({ "maxTotalBufferSize": 64 << 20, "maxResourceBufferSize": 8 << 20,
            "maxPostDataSize": 32 << 10, "enableDurableMessages": true }),
        false => json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 32 << 10 }),
    }
}

pub async fn body(tab: &CdpTab, exchange: &Exchange, method: &str, field: &str) -> Result<Option<Vec<u8>>> {
    let holder = Some(&exchange.holder).filter(|holder| tab.sessions.all().contains(holder));
    let asked =
        tab.call(holder.unwrap_or(&tab.sessions.top_session), method, json!({ "requestId": exchange.id }));
    match tokio::time::timeout(BODY_DEADLINE, asked).await {
        Ok(reply) => unless_refused(reply.map(|reply| Some(bytes_of(&reply, field)))),
        Err(_) => Ok(None),
    }
}

pub async fn loaded_text(tab: &CdpTab, frame: &FrameId, url: &str) -> Result<Option<String>> {
    let params = json!({ "frameId": frame.0, "url": url });
    let reply = tab.call(&tab.sessions.session_of(frame), "Page.getResourceContent", params).await;
    let text = reply.map(|reply| decode(&bytes_of(&reply, "content")).into_owned());
    unless_refused(text.map(|text| Some(text).filter(|text| !text.is_empty())))
}

pub async fn fetch(tab: &CdpTab, frame: &FrameId, url: &str) -> Result<Option<Fetched>> {
    unless_refused(tokio::time::timeout(FETCH_DEADLINE, download(tab, frame, url)).await.unwrap_or(Ok(None)))
}

async fn download(tab: &CdpTab, frame: &FrameId, url: &str) -> Result<Option<Fetched>> {
    let session = tab.sessions.session_of(frame);
    let params = json!({ "frameId": frame.0, "url": url, "options": { "disableCache": false, "includeCredentials": true } });
    let resource = tab.call(&session, "Network.loadNetworkResource", params).await?["resource"].take();
    let Some(stream) = resource["stream"].as_str() else { return Ok(None) };
    let bytes = read_stream(tab, &session, stream, MAX_FETCHED_BYTES).await?;
    let text = bytes.map(|bytes| decode(&bytes).into_owned());
    let headers = resource["headers"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.to_lowercase(), text_of(value)));
    let fetched = Fetched { text, headers: headers.collect() };
    Ok((resource["success"] == true).then_some(fetched))
}

/// None if it is longer than the limit.
pub async fn read_stream(tab: &CdpTab, session: &str, stream: &str, limit: usize) -> Result<Option<Vec<u8>>> {
    let (mut bytes, mut is_whole) = (Vec::new(), false);
    while !is_whole && bytes.len() <= limit {
        let chunk = tab.call(session, "IO.read", json!({ "handle": stream, "size": 4 << 20 })).await?;
        bytes.extend(bytes_of(&chunk, "data"));
        is_whole = chunk["eof"] == true;
    }
    tab.call(session, "IO.close", json!({ "handle": stream })).await?;
    Ok(is_whole.then_some(bytes))
}
