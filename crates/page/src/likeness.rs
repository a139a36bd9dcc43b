//! What it takes for a second load of a page to do some of the first one's work.

use pageglass_engine::{Error, Result};
use pageglass_model::acts::may_write;
use pageglass_model::artifact::{Outcome, ResourceKind};
use serde_json::{Value, json};

use crate::core::Core;
use crate::experiment::Suspect;
use crate::write_guard::WriteGuard;

/// Counts of all that a page has done besides laying itself out.
#[derive(PartialEq)]
pub struct Effects(Vec<usize>);

pub struct Likeness<'a> {
    pub(crate) core: &'a Core,
    pub(crate) write_guard: &'a WriteGuard,
}

impl Likeness<'_> {
    /// Whether its load only read from servers, so that another would do no harm.
    pub fn has_only_read(&self) -> bool {
        let mut requests = self.core.journal.read(|state| {
            // The address itself may be a deed, as that of a link in a mail is.
            let own = state.requests.iter().filter(|request| !state.is_of_tool(request));
            own.filter(|request| may_write(&request.method, &request.url, None)).cloned().collect::<Vec<_>>()
        });
        requests.iter_mut().for_each(|request| self.core.proxy.explain(request));
        requests.iter().all(|request| request.outcome == Outcome::Blocked)
    }

    /// Gives the elements handles that any load with the same tree has too. Returns how much work the page is: its
    /// elements, and a share of its rules.
    pub async fn weigh(&self) -> Result<usize> {
        self.core.call_top("weigh", json!([])).await
    }

    /// One that it gives out by itself means nothing in another load.
    pub async fn handle_count(&self) -> Result<usize> {
        self.core.call_top("handleCount", json!([])).await
    }

    /// Equal for two loads only if they show the same, with the same handles.
    pub async fn digest(&self) -> Result<String> {
        let shown: String = self.core.call_top("likeness", json!([])).await?;
        // The page cannot read its scripts, nor the sheets of other origins.
        let mut lengths: Vec<u64> = self.core.journal.read(|state| {
            let own = state.requests.iter().filter(|request| !state.is_of_tool(request));
            own.filter(|request| matches!(request.kind, ResourceKind::Stylesheet | ResourceKind::Script))
                .map(|request| request.delivery.bytes)
                .collect()
        });
        lengths.sort();
        Ok(format!("{shown} {lengths:?}"))
    }

    pub async fn effects(&self) -> Result<Effects> {
        let of_scripts = self.core.call_top::<Vec<usize>>("scriptEffects", json!([]));
        let (mut counts, refusals) = tokio::try_join!(of_scripts, self.write_guard.refusals())?;
        counts.push(refusals as usize);
        counts.extend(self.core.journal.read(|state| {
            let requests = state.requests.iter().filter(|request| !state.is_of_tool(request)).count();
            [requests, state.console.len(), state.logged.len(), state.exceptions.len(), state.issues.len()]
        }));
        Ok(Effects(counts))
    }

    /// Makes suspects of the other load this one's.
    pub async fn take_over(&self, other: &Likeness<'_>, suspects: Vec<&mut Suspect>) -> Result<()> {
        let theirs: Vec<usize> = suspects.iter().map(|suspect| suspect.index).collect();
        let portable: Value = other.core.call_top("exportSuspects", json!([theirs])).await?;
        let own: Vec<usize> = self.core.call_top("importSuspects", json!([portable])).await?;
        if own.len() != suspects.len() {
            return Err(Error::Script("some suspects were lost".into()));
        }
        suspects.into_iter().zip(own).for_each(|(suspect, index)| suspect.index = index);
        Ok(())
    }
}
