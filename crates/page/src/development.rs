//! The dev server behind a page, if there is one, and what a server says of its own failure.

use std::time::Duration;

use pageglass_engine::Result;
use pageglass_engine::journal::State;
use pageglass_model::acts::may_write;
use pageglass_model::artifact::{ErrorOverlay, Outcome, Request, ResourceKind};
use pageglass_model::development::{DevServer, is_tool_request};
use serde_json::json;
use tokio::time::Instant;

use crate::core::Core;

pub(crate) const TOOLS: &str = include_str!("../js/preload/tools.js");
pub(crate) const UPDATES: &str =
    concat!(include_str!("../js/preload/updates.js"), "//# sourceURL=pageglass://updates.js");

const COMPILE_DEADLINE: Duration = Duration::from_secs(40);
const ONWARD_PATIENCE: Duration = Duration::from_secs(1);
/// A call that takes this long may have had to be compiled.
const SLOW_CALL_MS: f64 = 500.0;
/// Vite's answer for a dependency that it has bundled anew.
const OUTDATED: u16 = 504;

pub struct Development<'a> {
    pub(crate) core: &'a Core,
}

fn shown(state: &State) -> Option<&Request> {
    state.requests.get(state.shown.as_ref()?.index)
}

/// Those of the present document.
fn own_requests(state: &State) -> impl Iterator<Item = &Request> {
    let first = state.shown.as_ref().map_or(0, |document| document.index);
    state.requests.iter().skip(first).filter(|request| !is_tool_request(request))
}

fn is_module(request: &Request) -> bool {
    matches!(request.kind, ResourceKind::Script | ResourceKind::Stylesheet)
}

fn is_unanswered(request: &Request) -> bool {
    request.status.is_none() && request.outcome == Outcome::Pending && !request.delivery.is_of_worker
}

fn is_on_site(request: &Request, state: &State) -> bool {
    let origin = |url: &str| url::Url::parse(url).map(|url| url.origin()).ok();
    origin(&request.url) == origin(&state.url)
}

impl Development<'_> {
    pub fn server(&self) -> Option<&'static DevServer> {
        self.core.journal.read(|state| state.dev_server)
    }

    /// A bundle may hold it under any name.
    pub fn may_run_react(&self) -> bool {
        let is_react =
            |request: &Request| request.url.contains("react-dom") || request.url.contains("@react-refresh");
        self.server().is_some_and(|server| server.bundles)
            || self.core.journal.read(|state| own_requests(state).any(is_react))
    }

    /// Waits for the modules that a dev server still owes. Returns whether it reloaded the page or kept it waiting.
    pub async fn was_rebuilding(&self) -> Result<bool> {
        let is_owed = |state: &State| {
            own_requests(state).any(|one| is_module(one) && is_unanswered(one) && is_on_site(one, state))
        };
        let has_reloaded = |state: &State| {
            let is_same =
                |one: &&Request| one.delivery.is_top_document && one.status.is_some() && one.url == state.url;
            state.requests.iter().filter(is_same).count() > 1
                || state.requests.iter().any(|one| is_module(one) && one.status == Some(OUTDATED))
        };
        if self.server().is_none() || !self.core.journal.read(|state| is_owed(state) || has_reloaded(state)) {
            return Ok(false);
        }
        self.core.journal.wait(Instant::now() + COMPILE_DEADLINE, |state| !is_owed(state)).await
    }

    /// After a press: waits for the pages and the calls that a dev server may be compiling.
    pub async fn await_compiling(&self) -> Result<()> {
        let is_owed = |state: &State| {
            let leads_on = |one: &Request| {
                one.delivery.is_top_document
                    || one.method != "GET"
                    || one.url.contains("_rsc=")
                    || is_module(one)
            };
            state.dev_server.is_some()
                && own_requests(state)
                    .any(|one| leads_on(one) && is_unanswered(one) && is_on_site(one, state))
        };
        let deadline = Instant::now() + COMPILE_DEADLINE;
        while Instant::now() < deadline
            && self.core.journal.read(is_owed)
            && self.core.journal.wait(deadline, |state| !is_owed(state)).await?
        {
            // An answer may lead to the next page.
            self.core.journal.wait(Instant::now() + ONWARD_PATIENCE, is_owed).await?;
        }
        Ok(())
    }

    /// Only a second load tells a slow call from a first compile.
    pub fn had_slow_call(&self) -> bool {
        let is_slow = |one: &Request| is_unanswered(one) || one.delivery.waited_ms > Some(SLOW_CALL_MS);
        self.server().is_some()
            && self.core.journal.read(|state| {
                own_requests(state)
                    .any(|one| one.kind == ResourceKind::Fetch && is_slow(one) && is_on_site(one, state))
            })
    }

    /// The last request of the present document that the server failed at.
    pub fn failed_request(&self) -> Option<Request> {
        self.core
            .journal
            .read(|state| own_requests(state).filter(|one| one.status >= Some(500)).last().cloned())
    }

    /// A build error, or an exception on the server. A page that shows no sign of one is not asked.
    pub async fn fault(&self) -> Result<Option<ErrorOverlay>> {
        let has_failed =
            self.core.journal.read(|state| shown(state).is_some_and(|one| one.status >= Some(500)));
        // An error page may load its dev server's client late.
        if has_failed {
            self.core.wait_until_quiet(false).await?;
        }
        if has_failed || self.server().is_some() { self.read_fault().await } else { Ok(None) }
    }

    pub(crate) async fn read_fault(&self) -> Result<Option<ErrorOverlay>> {
        let signs = self.core.journal.read(|state| {
            let failed = own_requests(state).filter(|one| is_module(one) && one.status == Some(500));
            json!([{
                "server": state.dev_server.map(|server| server.name),
                "has_failed": shown(state).is_some_and(|one| one.status >= Some(500)),
                "can_repeat": shown(state).is_some_and(|one| one.method == "GET" && !may_write("GET", &one.url, None)),
                "modules": Vec::from_iter(failed.take(1).map(|one| &one.url)),
            }])
        });
        // Vite tells every open page of an error, so two that ask at once would hear each other's.
        static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let is_broadcast = self.server().is_some_and(|server| !server.bundles);
        let _turn = if is_broadcast { Some(TURN.lock().await) } else { None };
        self.core.call_top("serverFault", signs).await
    }
}
