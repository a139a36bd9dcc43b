//! What a Selenium Grid is asked, and what its status says.

use pageglass_model::EngineName;
use serde_json::{Value, json};

use crate::engine::Options;
use crate::{bidi, cdp};

/// Each with the key of its options.
const CHROMIUMS: [(&str, &str); 4] = [
    ("chrome", "goog:chromeOptions"),
    ("chromium", "goog:chromeOptions"),
    ("MicrosoftEdge", "ms:edgeOptions"),
    ("msedge", "ms:edgeOptions"),
];
const FIREFOXES: [(&str, &str); 1] = [("firefox", "moz:firefoxOptions")];

/// What the Grid has of one engine.
pub struct Offer {
    engine: EngineName,
    browser: (&'static str, &'static str),
    /// None if it does not tell, or has no node yet.
    pub free_slots: Option<usize>,
}

impl Offer {
    /// None if it has nodes, and none of them has such a browser.
    pub fn in_status(status: &Value, engine: EngineName) -> Option<Self> {
        let browsers = if engine == EngineName::Firefox { &FIREFOXES[..] } else { &CHROMIUMS[..] };
        let nodes = list(&status["value"]["nodes"]);
        if nodes.is_empty() {
            return Some(Self { engine, browser: *browsers.first()?, free_slots: None });
        }
        let has = |name: &str| nodes.iter().any(|node| slots_for(node, name).next().is_some());
        let browser = *browsers.iter().find(|(name, _)| has(name))?;
        let free_slots = nodes.iter().map(|node| free_slots(node, browser.0)).sum();
        Some(Self { engine, browser, free_slots: Some(free_slots) })
    }

    pub fn request(&self, options: &Options) -> Value {
        let (name, key) = self.browser;
        let mut wanted = if self.engine == EngineName::Firefox {
            let (mut wanted, flags) =
                (bidi::Firefox::capabilities(), (!options.headed).then_some("-headless"));
            wanted["webSocketUrl"] = true.into();
            wanted[key] = json!({ "args": flags.as_slice(), "prefs": bidi::preferences() });
            wanted
        } else {
            // The driver must leave dialogs to us.
            json!({ "unhandledPromptBehavior": "ignore", key: { "args": cdp::portable_flags(options) } })
        };
        (wanted["browserName"], wanted["se:name"]) = (name.into(), "pageglass".into());
        json!({ "capabilities": { "alwaysMatch": wanted } })
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn slots_for<'a>(node: &'a Value, browser: &'a str) -> impl Iterator<Item = &'a Value> {
    list(&node["slots"]).iter().filter(move |slot| slot["stereotype"]["browserName"] == browser)
}

/// A node has slots for each of its browsers, and one limit for them all.
fn free_slots(node: &Value, browser: &str) -> usize {
    let taken = list(&node["slots"]).iter().filter(|slot| !slot["session"].is_null()).count();
    let limit = node["maxSessions"].as_u64().map_or(usize::MAX, |limit| limit as usize);
    let free = slots_for(node, browser).filter(|slot| slot["session"].is_null()).count();
    if node["availability"] == "UP" { free.min(limit.saturating_sub(taken)) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_free_only_on_a_node_that_is_up_and_below_its_limit() {
        let slot = |name, session| json!({ "stereotype": { "browserName": name }, "session": session });
        let node = |state, other| json!({ "availability": state, "maxSessions": 1, "slots": [slot("chrome", json!(null)), slot("safari", other)] });
        let nodes = [node("UP", json!(null)), node("UP", json!({})), node("DOWN", json!(null))];
        let status = json!({ "value": { "nodes": nodes } });
        assert_eq!(Offer::in_status(&status, EngineName::Chromium).unwrap().free_slots, Some(1));
        assert!(Offer::in_status(&status, EngineName::Firefox).is_none());
    }
}
