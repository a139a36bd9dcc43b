//! The times, sizes and headers that every tab records of its requests.

use pageglass_model::finding::stable_id;
use serde_json::Value;

use super::details::headers_of;
use super::text_of;
use crate::engine::headers::for_rules;
use crate::journal::{Event, Measure};

pub fn time_of(params: &Value) -> f64 {
    params["timestamp"].as_f64().unwrap_or_default() * 1000.0
}

pub fn body_digest(request: &Value) -> Option<String> {
    match request["postData"].as_str() {
        None if request["hasPostData"] == true => None,
        body => Some(stable_id("body", &[body.unwrap_or_default()])),
    }
}

pub fn translate(method: &str, params: &Value) -> Option<Event> {
    let measure = match method {
        "Network.responseReceived" => {
            let (response, timing) = (&params["response"], &params["response"]["timing"]);
            let headers = for_rules(headers_of(&response["headers"]));
            let waited = timing["receiveHeadersEnd"].as_f64().zip(timing["sendStart"].as_f64());
            Measure::Answered { headers, waited_ms: waited.map(|(answered, sent)| answered - sent.max(0.0)) }
        }
        "Network.dataReceived" => Measure::Received(params["dataLength"].as_u64()?),
        "Network.loadingFinished" => Measure::Finished {
            at_ms: time_of(params),
            wire_bytes: params["encodedDataLength"].as_f64()? as u64,
        },
        _ => return None,
    };
    Some(Event::Measured { id: text_of(&params["requestId"]), measure })
}
