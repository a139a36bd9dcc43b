//! What only a driven tab records: all headers, and where the bodies are.

use pageglass_model::text::shorten;
use serde_json::Value;

use super::text_of;
use crate::engine::headers::MAX_HEADER_LENGTH;
use crate::journal::{Detail, Event, Headers};

/// The protocol joins the values of a repeated header with line breaks.
pub fn headers_of(headers: &Value) -> Headers {
    let lines = headers.as_object().into_iter().flatten().flat_map(|(name, values)| {
        let values = values.as_str().unwrap_or_default().split('\n');
        values.map(move |value| (name.clone(), shorten(value, MAX_HEADER_LENGTH)))
    });
    lines.collect()
}

fn answered(session: &str, response: &Value) -> Option<Detail> {
    Some(Detail::Answered {
        holder: session.to_owned(),
        status: response["status"].as_u64()?.try_into().ok()?,
        headers: headers_of(&response["headers"]),
        mime: text_of(&response["mimeType"]),
        protocol: text_of(&response["protocol"]),
    })
}

/// The response that a request's event brings for the hop before it. It is recorded first.
pub fn redirect(session: &str, params: &Value) -> Option<Event> {
    let detail = answered(session, params.get("redirectResponse")?)?;
    Some(Event::Detail { id: text_of(&params["requestId"]), detail })
}

pub fn translate(session: &str, method: &str, params: &Value) -> Option<Event> {
    let wire = |is_response| Detail::Wire { is_response, headers: headers_of(&params["headers"]) };
    let detail = match method {
        "Network.requestWillBeSent" | "Network.webSocketWillSendHandshakeRequest" => Detail::Asked {
            holder: session.to_owned(),
            headers: headers_of(&params["request"]["headers"]),
            has_body: params["request"]["hasPostData"] == true,
            body: params["request"]["postData"].as_str().map(str::to_owned),
        },
        "Network.responseReceived" | "Network.webSocketHandshakeResponseReceived" => {
            answered(session, &params["response"])?
        }
        "Network.requestWillBeSentExtraInfo" => wire(false),
        "Network.responseReceivedExtraInfo" => wire(true),
        "Network.dataReceived" => Detail::Received(params["dataLength"].as_u64()?),
        _ => return None,
    };
    Some(Event::Detail { id: text_of(&params["requestId"]), detail })
}
