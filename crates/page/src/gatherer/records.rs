//! The journal's records, as artifacts.

use pageglass_engine::journal::{MAX_MESSAGES, MAX_REQUESTS};
use pageglass_model::Artifact;
use pageglass_model::artifact::{ConsoleMessage, Exception, Issue, Request};

use crate::core::Core;

fn capped<T>(items: Vec<T>, limit: usize, what: &str) -> Artifact<Vec<T>> {
    let missing = (items.len() >= limit).then(|| format!("only the first {limit} {what} were kept"));
    Artifact::partial(items, missing)
}

pub fn console(core: &Core) -> Artifact<Vec<ConsoleMessage>> {
    capped(core.journal.read(|state| state.console.clone()), MAX_MESSAGES, "messages")
}

pub fn exceptions(core: &Core) -> Artifact<Vec<Exception>> {
    let thrown =
        core.journal.read(|state| state.exceptions.iter().map(|(_, exception)| exception.clone()).collect());
    capped(thrown, MAX_MESSAGES, "exceptions")
}

pub fn requests(core: &Core) -> Artifact<Vec<Request>> {
    load_requests(core, None)
}

/// Without those of timers that were run early, which would look like repeats.
pub fn load_requests(core: &Core, unhurried: Option<usize>) -> Artifact<Vec<Request>> {
    let mut requests = core.journal.read(|state| {
        let (mut all, mut left) =
            (capped(state.requests.clone(), MAX_REQUESTS, "requests"), 0..unhurried.unwrap_or(usize::MAX));
        all.retain(|request| left.next().is_some() && !state.is_of_tool(request));
        all
    });
    requests.items_mut().iter_mut().for_each(|request| core.proxy.explain(request));
    requests
}

pub fn logged(core: &Core) -> Artifact<Vec<ConsoleMessage>> {
    capped(core.journal.read(|state| state.logged.clone()), MAX_MESSAGES, "messages")
}

pub fn issues(core: &Core) -> Artifact<Vec<Issue>> {
    capped(core.journal.read(|state| state.issues.clone()), MAX_MESSAGES, "issues")
}
