//! Keeps of what hidden states show only what the loaded page did not, and each fault once.

use std::collections::{HashMap, HashSet};

use pageglass_engine::Result;
use pageglass_model::{Finding, Need, Severity, Widths};
use pageglass_page::Page;
use pageglass_rules::LiveFinding;

pub type Key = (&'static str, String);

pub fn key_of(live: &LiveFinding) -> Key {
    (live.hit.rule.name, live.hit.subject.clone())
}

pub struct StateFindings {
    of_page: HashSet<Key>,
    places: HashMap<Key, usize>,
    pub findings: Vec<Finding>,
}

impl StateFindings {
    pub fn beyond(of_page: HashSet<Key>) -> Self {
        Self { of_page, places: HashMap::new(), findings: Vec::new() }
    }

    pub fn first(&self, key: &Key) -> Option<&Finding> {
        self.places.get(key).map(|&place| &self.findings[place])
    }

    /// The first state that shows a fault has it.
    pub fn is_news(&self, live: &LiveFinding) -> bool {
        let key = key_of(live);
        !self.of_page.contains(&key) && self.first(&key).is_none_or(|first| first.state == live.finding.state)
    }

    /// It is no fault of the page, here or later.
    pub fn excuse(&mut self, live: &LiveFinding) {
        self.of_page.insert(key_of(live));
    }

    /// For a fault that is known.
    pub fn widen(&mut self, key: &Key, widths: &Widths) {
        if let Some(&place) = self.places.get(key) {
            self.findings[place].widths.extend(widths);
        }
    }

    pub fn add(&mut self, key: Key, finding: Finding) {
        let Some(first) = self.places.get(&key).map(|&place| &mut self.findings[place]) else {
            self.places.insert(key, self.findings.len());
            return self.findings.push(finding);
        };
        first.widths.extend(&finding.widths);
        first.boxes.extend(finding.boxes);
        let holds_here = |css: &str| finding.fix.as_ref().is_some_and(|fix| fix.css == css);
        if let Some(fix) = first.fix.take_if(|fix| !holds_here(&fix.css)) {
            first.no_fix = Some(format!("{} clears it, but not at {}", fix.change, finding.widths));
        }
    }
}

/// An open menu is meant to cover the page, and what it covers was judged before.
pub async fn keep_to_opened(live: &mut Vec<LiveFinding>, page: &Page) -> Result<()> {
    live.retain(|one| !one.hit.is_of_the_load);
    let handles: Vec<_> = live.iter().filter_map(|one| Some(one.hit.element.as_ref()?.handle)).collect();
    let mut are_opened = page.explorer().are_opened(&handles).await?.into_iter();
    let lies_over = page.explorer().lies_over().await?;
    let is_in_a_bar = !lies_over && page.explorer().is_afloat().await?;
    live.retain(|LiveFinding { hit, .. }| {
        let is_opened = hit.element.as_ref().is_none_or(|_| are_opened.next() == Some(true));
        // The page is locked or moved aside for as long as it is open.
        let is_held_back = lies_over && hit.rule.reads(Need::Cuts) && hit.gravity() < Severity::Critical;
        // A fixed header grows over the page as its menu unfolds.
        let is_under_it = is_in_a_bar && hit.rule.reads(Need::Collisions);
        is_opened || (hit.rule.counts_behind_states() && !is_held_back && !is_under_it)
    });
    Ok(())
}
