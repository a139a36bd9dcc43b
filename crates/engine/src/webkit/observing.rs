//! Keeps emulation and interception in force in every window of a browser.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use pageglass_model::{Capability, EngineName, Failure, Lack, Viewport};
use serde_json::{Value, json};

use super::interception;
use super::storage::Place;
use super::tab::{WebkitTab, bytes_of, unless_refused};
use super::watcher::Watcher;
use crate::engine::{DownloadWatch, Emulation, Interception, Navigation, Observing};
use crate::journal::Exchange;
use crate::{Result, locked};

/// In base64, it must fit into one message to the inspector.
const MAX_MOCK_BYTES: usize = 80 << 10;
const BODY_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Conditions {
    pub emulation: Emulation,
    pub interception: Interception,
    pub tabs: Vec<Weak<Watcher>>,
    /// Where there may be cookies or stored items.
    pub places: BTreeSet<Place>,
}

pub type SharedConditions = Arc<Mutex<Conditions>>;

pub fn emulation_calls(emulation: &Emulation) -> Vec<(&'static str, Value)> {
    let preference = |name, value: &Option<String>| {
        let value = value.as_deref().map(|value| match value {
            "dark" => "Dark",
            "light" => "Light",
            "reduce" => "Reduce",
            _ => "NoPreference",
        });
        ("Page.overrideUserPreference", json!({ "name": name, "value": value }))
    };
    vec![
        preference("PrefersColorScheme", &emulation.color_scheme),
        preference("PrefersReducedMotion", &emulation.reduced_motion),
        ("Page.overrideUserAgent", json!({ "value": emulation.user_agent })),
    ]
}

impl WebkitTab {
    /// Only what differs is sent, and only this tab must agree.
    async fn tell_family(&self, old: Vec<(&str, Value)>, new: Vec<(&str, Value)>) -> Result<()> {
        let tabs = locked(&self.watcher.setup.conditions).tabs.clone();
        for (method, params) in new.into_iter().filter(|call| !old.contains(call)) {
            for other in tabs.iter().filter_map(Weak::upgrade).filter(|tab| !Arc::ptr_eq(tab, &self.watcher))
            {
                other.inspector.send(method, params.clone());
            }
            self.call(method, params).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Observing for WebkitTab {
    fn emulation(&self) -> Emulation {
        locked(&self.watcher.setup.conditions).emulation.clone()
    }

    async fn emulate(&self, new: Emulation) -> Result<()> {
        new.check_for(EngineName::Webkit)?;
        self.tell_family(emulation_calls(&self.emulation()), emulation_calls(&new)).await?;
        locked(&self.watcher.setup.conditions).emulation = new;
        Ok(())
    }

    /// Its metrics are never anything else.
    fn use_plain_metrics(&self, _is_on: bool, _viewport: Viewport) {}

    fn interception(&self) -> Interception {
        locked(&self.watcher.setup.conditions).interception.clone()
    }

    async fn intercept(&self, new: Interception) -> Result<()> {
        let mut mocks = new.rules.iter().filter_map(|rule| rule.mock.as_ref());
        if mocks.any(|mock| mock.body.len() > MAX_MOCK_BYTES) {
            let error = format!("webkit cannot mock a body of more than {} KB", MAX_MOCK_BYTES >> 10);
            return Err(Failure::new(error, "Shorten it, or use --engine chromium.").into());
        }
        let calls = interception::calls(&new);
        let old = std::mem::replace(&mut locked(&self.watcher.setup.conditions).interception, new);
        let outcome = self.tell_family(interception::calls(&old), calls).await;
        if outcome.is_err() {
            locked(&self.watcher.setup.conditions).interception = old;
        }
        outcome
    }

    async fn request_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>> {
        Ok(exchange.request_body.clone().map(String::into_bytes))
    }

    async fn response_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>> {
        let present = format!("{} ", self.watcher.inspector.target());
        let Some(id) = exchange.id.strip_prefix(&present) else { return Ok(None) };
        let asked = self.call("Network.getResponseBody", json!({ "requestId": id }));
        let Ok(reply) = tokio::time::timeout(BODY_DEADLINE, asked).await else { return Ok(None) };
        Ok(unless_refused(reply)?.map(|reply| bytes_of(&reply, "body")))
    }

    async fn watch_downloads(&self, _folder: &Path, _max_bytes: u64) -> Result<DownloadWatch> {
        Err(Lack(EngineName::Webkit, Capability::Downloads).into())
    }

    async fn navigate_to_save(&self, _url: &str) -> Result<Navigation> {
        Err(Lack(EngineName::Webkit, Capability::Downloads).into())
    }
}
