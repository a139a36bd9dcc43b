//! Finds elements, across frames.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pageglass_engine::engine::FrameId;
use pageglass_engine::{Error, Result};
use pageglass_model::Failure;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::element::{Brief, Field, Located, Scope};
use crate::core::Core;

/// More than one call can give out.
const UIDS_PER_CALL: u64 = 200_000;

/// The last uid given out, in whichever tab or browser.
#[derive(Clone, Default)]
pub struct Uids(Arc<AtomicU64>);

const MAX_FRAMES: usize = 40;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    Uid(u64),
    Selector(String),
    /// In the top viewport.
    Point([f64; 2]),
    Role {
        role: Option<String>,
        name: Option<String>,
    },
    Text(String),
    Focus(bool),
}

/// The best kind of match there is: whole before partial, shown before hidden.
#[derive(Default)]
pub struct Matches {
    pub count: usize,
    pub with_hidden: usize,
    /// The first few.
    pub first: Vec<Located>,
    rank: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Found {
    is_malformed: bool,
    rank: u8,
    count: usize,
    with_hidden: usize,
    first: Vec<Brief>,
    field: Option<Field>,
}

/// A frame that is loading or has gone holds nothing.
pub(super) fn unless_gone<T: Default>(outcome: Result<T>) -> Result<T> {
    match outcome {
        Err(error) if matches!(error, Error::Navigated) || !error.ends_page() => Ok(T::default()),
        other => other,
    }
}

pub struct Locator {
    core: Arc<Core>,
    uids: Uids,
}

impl Locator {
    pub(crate) fn new(core: Arc<Core>, uids: Uids) -> Self {
        Self { core, uids }
    }

    pub(crate) fn uids(&self) -> Uids {
        self.uids.clone()
    }

    /// Calls a function of `js/drive/api.js`. One call at a time, since each may give out uids.
    pub(super) async fn drive<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        name: &str,
        arguments: Value,
    ) -> Result<T> {
        // A call that is given up on may still run, so its numbers are set aside first.
        let first = self.uids.0.fetch_add(UIDS_PER_CALL, Ordering::Relaxed) + 1;
        let (answer, next): (T, u64) =
            self.core.call(frame, "drive", json!([first, name, arguments])).await?;
        self.uids.0.store(next - 1, Ordering::Relaxed);
        Ok(answer)
    }

    pub fn top_scope(&self) -> Scope {
        Scope { frame: self.core.tab.top_frame(), owners: Vec::new() }
    }

    /// The document inside a frame element.
    pub async fn scope_in(&self, owner: &Located) -> Result<Option<Scope>> {
        let frame = unless_gone(self.core.tab.content_frame(&owner.scope.frame, &owner.expression()).await)?;
        let step = (owner.scope.frame.clone(), owner.brief.clone());
        Ok(frame.map(|frame| Scope { frame, owners: [owner.scope.owners.clone(), vec![step]].concat() }))
    }

    /// The documents on display below this one, outermost first.
    pub async fn scopes_below(&self, scope: &Scope) -> Result<Vec<Scope>> {
        let (mut scopes, mut next) = (vec![scope.clone()], 0);
        while let Some(outer) = scopes.get(next).cloned() {
            let owners: Vec<Brief> = unless_gone(self.drive(&outer.frame, "frameOwners", json!([])).await)?;
            for brief in owners.into_iter().take(MAX_FRAMES.saturating_sub(scopes.len())) {
                scopes.extend(self.scope_in(&Located { scope: outer.clone(), brief, field: None }).await?);
            }
            next += 1;
        }
        Ok(scopes.split_off(1))
    }

    /// `skip` passes over that many of the matches.
    pub async fn find(&self, scope: &Scope, query: &Query, exact: bool, skip: usize) -> Result<Matches> {
        let mut matches = self.find_in(scope, query, exact, skip).await?;
        match query {
            // One that means the page's own element is not made ambiguous by an advertisement's.
            Query::Uid(_) | Query::Selector(_) if matches.count > 0 => return Ok(matches),
            Query::Selector(selector) if selector.contains(">>>") => {
                return self.find_through(scope, selector, skip).await;
            }
            Query::Point(_) => return Ok(matches),
            Query::Focus(_) => return self.focus_within(matches).await,
            _ => {}
        }
        for inner in self.scopes_below(scope).await? {
            let more =
                unless_gone(self.find_in(&inner, query, exact, skip.saturating_sub(matches.count)).await)?;
            let with_hidden = matches.with_hidden + more.with_hidden;
            if more.rank > matches.rank || matches.count == 0 {
                matches = unless_gone(self.find_in(&inner, query, exact, skip).await)?;
            } else if more.rank == matches.rank {
                matches.count += more.count;
                matches.first.extend(more.first);
            }
            matches.with_hidden = with_hidden;
        }
        Ok(matches)
    }

    async fn find_in(&self, scope: &Scope, query: &Query, exact: bool, skip: usize) -> Result<Matches> {
        let mut found: Found = self.drive(&scope.frame, "findElements", json!([query, exact, skip])).await?;
        if let (true, Query::Selector(selector)) = (found.is_malformed, query) {
            let hint = "Give plain CSS. To find an element by its words, use text, or role and name.";
            return Err(Failure::new(format!("{selector:?} is not a valid CSS selector"), hint)
                .blocking()
                .into());
        }
        let first = found
            .first
            .into_iter()
            .map(|brief| Located { scope: scope.clone(), brief, field: found.field.take() })
            .collect();
        Ok(Matches { count: found.count, with_hidden: found.with_hidden, first, rank: found.rank })
    }

    /// Follows ` >>> ` into frames.
    async fn find_through(&self, scope: &Scope, selector: &str, skip: usize) -> Result<Matches> {
        let (mut scope, mut start) = (scope.clone(), 0);
        for (end, joint) in selector.match_indices(">>>") {
            let step = Query::Selector(selector[start..end].to_owned());
            if let [owner] = &self.find_in(&scope, &step, false, 0).await?.first[..]
                && let Some(inner) = self.scope_in(owner).await?
            {
                (scope, start) = (inner, end + joint.len());
            }
        }
        self.find_in(&scope, &Query::Selector(selector[start..].to_owned()), false, skip).await
    }

    async fn focus_within(&self, mut matches: Matches) -> Result<Matches> {
        while let Some(owner) = matches.first.first().filter(|focused| focused.is_frame()) {
            let Some(inner) = self.scope_in(owner).await? else { break };
            matches = self.find_in(&inner, &Query::Focus(true), false, 0).await?;
        }
        Ok(matches)
    }
}
