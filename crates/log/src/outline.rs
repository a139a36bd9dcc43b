//! A message without its content. A secret may pass before anything has learnt it, so a value is shown only if its
//! field is known to hold the protocol's own ids, states and sizes.

use pageglass_model::text::shorten;
use serde_json::Value;
use url::Url;

const HIDDEN: &str = "***";
const MAX_LENGTH: usize = 1000;
const MAX_ITEMS: usize = 5;
const MAX_WORD_BYTES: usize = 80;
/// The size of anything shorter might be a password's.
const MIN_TOLD_BYTES: usize = 2000;

/// Records and lists whose keys are the protocol's. Those of headers, or of a script's value, are the page's.
const RECORDS: &str = "auxData clip context contexts frame frameTree childFrames redirectResponse request response \
    result target targetInfo targetInfos viewport";
/// No `x` or `y`, which on a keypad spell a PIN.
const WORDS: &str = "blockedReason browserContextId context contextId contexts errorReason errorText events \
    executionContextId format frameId handle height id intercept level loaderId mimeType navigation newTargetId \
    oldTargetId openerId parent parentFrameId parentId phases product protocolVersion realm reason request requestId \
    resourceType responseCode sandbox sessionId status subtype targetId type userContext wait width worldName";
const ADDRESSES: &str = "documentURL origin securityOrigin url";
const HTTP_METHODS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS";

fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Of a call's or an event's parameters, or of a result.
pub fn outline(method: Option<&str>, body: &Value) -> String {
    let mut shown = field("result", body);
    // Elsewhere a name is that of a cookie, a frame or a field.
    if method == Some("Page.lifecycleEvent") && body["name"].is_string() {
        shown["name"] = field("type", &body["name"]);
    }
    shorten(&shown.to_string(), MAX_LENGTH)
}

fn field(key: &str, value: &Value) -> Value {
    match value {
        Value::Null | Value::Bool(_) => value.clone(),
        Value::Object(fields) if is_among(RECORDS, key) => {
            fields.iter().map(|(key, value)| (key, field(key, value))).collect()
        }
        Value::Array(items) if is_among(RECORDS, key) || is_among(WORDS, key) => {
            let rest = (items.len() > MAX_ITEMS).then(|| format!("{} more", items.len() - MAX_ITEMS).into());
            items.iter().take(MAX_ITEMS).map(|item| field(key, item)).chain(rest).collect()
        }
        Value::Number(_) if is_among(WORDS, key) => value.clone(),
        Value::String(text) if is_among(ADDRESSES, key) => address(text).into(),
        Value::String(text) if is_among(WORDS, key) && is_word(text) => value.clone(),
        Value::String(text) if key == "method" && is_among(HTTP_METHODS, text) => value.clone(),
        Value::String(text) if text.len() >= MIN_TOLD_BYTES => {
            format!("{HIDDEN} {} kB", text.len() / 1000).into()
        }
        _ => HIDDEN.into(),
    }
}

fn is_word(text: &str) -> bool {
    text.len() <= MAX_WORD_BYTES
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-:/+".contains(letter))
}

/// Its origin and its kind of file. Any other part may be a token.
fn address(text: &str) -> String {
    let Ok(url) = Url::parse(text) else { return if text.is_empty() { "" } else { HIDDEN }.into() };
    let origin = match url.scheme() {
        "http" | "https" | "ws" | "wss" => url.origin().ascii_serialization(),
        _ if text == "about:blank" => return text.into(),
        scheme @ ("about" | "blob" | "data" | "file" | "javascript") => return format!("{scheme}:{HIDDEN}"),
        _ => return HIDDEN.into(),
    };
    let ending = url.path().rsplit_once('.').map(|(_, ending)| ending);
    let path = match ending.filter(|ending| ending.len() <= 5 && mime_guess::from_ext(ending).count() > 0) {
        _ if url.path() == "/" => String::new(),
        Some(ending) => format!("{HIDDEN}.{ending}"),
        None => HIDDEN.into(),
    };
    format!("{origin}/{path}{}", url.query().map(|_| format!("?{HIDDEN}")).unwrap_or_default())
}

/// A WebDriver path. Whoever has a session's id can drive it.
pub fn without_ids(path: &str) -> String {
    const STEPS: &str = "accept actions alert async back cookie dismiss execute forward frame handles json new rect \
        refresh screenshot session status sync text timeouts url version window";
    let steps = path.split('/').filter(|step| !step.is_empty());
    let shown: Vec<&str> = steps.map(|step| if is_among(STEPS, step) { step } else { HIDDEN }).collect();
    format!("/{}", shown.join("/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ids_and_states_are_shown_and_content_is_not() {
        let request = json!({ "url": "https://ann:pw@a.test/reset/abc/app.js?t=abc#abc", "method": "POST",
            "headers": { "abc": "abc" }, "postData": "abc" });
        assert_eq!(
            outline(None, &json!({ "requestId": "12.3", "request": request })),
            r#"{"requestId":"12.3","request":{"url":"https://a.test/***.js?***","method":"POST","headers":"***","postData":"***"}}"#
        );
    }

    #[test]
    fn one_key_looks_like_any_other() {
        let stroke = |key: &str, code: &str, number: u32, shift: u32| {
            let params = json!({ "type": "keyDown", "key": key, "code": code, "text": key,
                "windowsVirtualKeyCode": number, "modifiers": shift });
            outline(Some("Input.dispatchKeyEvent"), &params)
        };
        assert_eq!(stroke("H", "KeyH", 72, 8), stroke("2", "Digit2", 50, 0));
    }

    #[test]
    fn a_scripts_value_is_hidden_whatever_its_keys() {
        let reply = json!({ "result": { "type": "object", "value": { "id": "abc", "type": "abc" } } });
        assert_eq!(outline(None, &reply), r#"{"result":{"type":"object","value":"***"}}"#);
    }

    #[test]
    fn long_payloads_are_cut() {
        assert_eq!(outline(None, &json!({ "data": "A".repeat(90_000) })), r#"{"data":"*** 90 kB"}"#);
        assert!(outline(None, &json!({ "contexts": vec!["a"; 100] })).ends_with(r#""a","95 more"]}"#));
        let wide: Value = (0..1000).map(|number| (format!("field{number}"), true)).collect();
        assert_eq!(outline(None, &wide).chars().count(), MAX_LENGTH);
    }

    #[test]
    fn an_address_keeps_its_origin_alone() {
        for (whole, shown) in [
            ("http://localhost:3000/", "http://localhost:3000/"),
            ("http://a.test/in/ann.hunter2", "http://a.test/***"),
            ("data:text/plain,abc", "data:***"),
            ("hunter2:abc", "***"),
            ("about:blank", "about:blank"),
        ] {
            assert_eq!(address(whole), shown);
        }
        assert_eq!(without_ids("session/abcdef/window/rect"), "/session/***/window/rect");
    }
}
