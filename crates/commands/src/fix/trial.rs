//! Writes the changes, rechecks, and takes back those that fail, until what is left has passed together.

use std::collections::{BTreeMap, HashMap, HashSet};

use pageglass_audit::StepInputs;
use pageglass_model::text::shorten;
use pageglass_model::{Failure, Finding, Severity};
use pageglass_rules::has_css_cause;
use pageglass_rules::recheck::{Rechecked, Status};
use pageglass_session::command::Context;

use super::changes::{Change, edits_of};
use super::files::Files;
use super::rebuild::Rebuild;
use super::request::Request;
use crate::recheck::look::Look;

/// At one state of the files, while the build goes on.
const MAX_LOOKS: usize = 3;

/// Changes by their places in the list, in order.
type Set = Vec<usize>;

pub struct Trial<'a> {
    context: &'a Context,
    inputs: &'a StepInputs,
    request: &'a Request,
    changes: &'a [Change],
    files: Files<'a>,
    rebuild: Rebuild<'a>,
    written: Set,
    /// Their page's styles never showed them, so there is nothing to wait for.
    unseen: HashSet<usize>,
    /// One look for each audit.
    looks: HashMap<Set, Vec<Look>>,
    /// The keys of the objections that hold without any change too.
    excused: HashSet<String>,
    rejected: BTreeMap<usize, Rejection>,
}

pub struct Rejection {
    pub reason: String,
    /// Nothing is known against the change itself.
    pub is_unchecked: bool,
}

pub struct Outcome {
    pub rejected: BTreeMap<usize, Rejection>,
    /// At the files as they are left.
    pub looks: Vec<Look>,
}

impl<'a> Trial<'a> {
    pub fn new(
        context: &'a Context,
        inputs: &'a StepInputs,
        request: &'a Request,
        changes: &'a [Change],
        files: Files<'a>,
        rebuild: Rebuild<'a>,
    ) -> Self {
        let (written, unseen, looks, excused, rejected) = Default::default();
        Self { context, inputs, request, changes, files, rebuild, written, unseen, looks, excused, rejected }
    }

    pub async fn run(mut self) -> Result<Outcome, Failure> {
        match self.search().await {
            Ok(()) => {
                self.files.keep();
                Ok(Outcome {
                    looks: self.looks.remove(&self.written).unwrap_or_default(),
                    rejected: self.rejected,
                })
            }
            Err(failure) => {
                Err(Failure { hint: format!("{} {}", self.files.take_back(), failure.hint), ..failure })
            }
        }
    }

    async fn search(&mut self) -> Result<(), Failure> {
        let all: Set = (0..self.changes.len()).collect();
        let unseen = self.write(&all).await?;
        self.unseen.extend(unseen);
        loop {
            let kept: Set = all.iter().copied().filter(|index| !self.rejected.contains_key(index)).collect();
            self.look_at(&kept).await?;
            let idle: Vec<_> =
                kept.iter().filter_map(|&index| Some((index, self.idleness(&kept, index)?))).collect();
            // A doubt may be another change's doing.
            let (doubted, useless): (Vec<_>, Vec<_>) =
                idle.into_iter().partition(|(_, (_, is_doubt))| *is_doubt);
            let rejections = match () {
                () if !useless.is_empty() => useless,
                () if self.reject_a_harmful_one(&kept).await? => continue,
                () if !doubted.is_empty() => doubted,
                () => return self.write(&kept).await.map(drop),
            };
            self.rejected.extend(rejections.into_iter().map(|(index, (rejection, _))| (index, rejection)));
        }
    }

    /// Returns the changes that the pages did not follow.
    async fn write(&mut self, set: &Set) -> Result<Set, Failure> {
        let [old, new] =
            [&self.written, set].map(|set| edits_of(set.iter().map(|&index| &self.changes[index])));
        self.files.write(&new)?;
        self.written.clone_from(set);
        let is_awaited = |index: &usize| {
            let mut edits = self.changes[*index].edits.iter();
            !self.unseen.contains(index) && edits.any(|edit| old.contains(edit) != new.contains(edit))
        };
        let awaited: Set = (0..self.changes.len()).filter(is_awaited).collect();
        Ok(if awaited.is_empty() { awaited } else { self.rebuild.wait_for(&awaited).await })
    }

    async fn look_at(&mut self, set: &Set) -> Result<(), Failure> {
        if self.looks.contains_key(set) {
            return Ok(());
        }
        // What is still served would be blamed on the wrong changes, or excused.
        if self.write(set).await?.iter().any(|index| self.has_helped(*index)) {
            let error =
                format!("the page stopped following the files for {} s", self.rebuild.patience.as_secs());
            return Err(Failure::new(error, "Check the dev server, or raise --wait."));
        }
        for _ in 0..MAX_LOOKS {
            let mut looks = Vec::new();
            for audit in &self.request.audits {
                let rules = audit.options.rules.clone();
                looks.push(
                    Look::take(self.context, audit, &audit.findings, &audit.pages, rules, self.inputs)
                        .await?,
                );
            }
            self.looks.insert(set.clone(), looks);
            let has_passed = self.objections(set).is_empty()
                && set.iter().all(|&index| self.idleness(set, index).is_none());
            if has_passed || !self.rebuild.has_gone_on().await {
                break;
            }
        }
        Ok(())
    }

    /// The shortest run of them against which there is an objection ends with one that is to blame.
    async fn reject_a_harmful_one(&mut self, kept: &Set) -> Result<bool, Failure> {
        if self.objections(kept).is_empty() {
            return Ok(false);
        }
        self.look_at(&Set::new()).await?;
        self.excused.extend(self.objections(&Set::new()).into_iter().map(|(key, _)| key));
        let Some((_, mut reason)) = self.objections(kept).into_iter().next() else { return Ok(false) };
        let (mut holds, mut fails) = (0, kept.len());
        while fails - holds > 1 {
            let middle = holds.midpoint(fails);
            let set = kept[..middle].to_vec();
            self.look_at(&set).await?;
            match self.objections(&set).into_iter().next() {
                Some((_, earlier)) => (fails, reason) = (middle, earlier),
                None => holds = middle,
            }
        }
        self.rejected.insert(kept[fails - 1], Rejection { reason, is_unchecked: false });
        Ok(true)
    }

    fn results_of(&self, set: &Set, index: usize) -> Vec<&Rechecked> {
        let results = self.looks.get(set).into_iter().flatten().flat_map(|look| &look.results);
        results.filter(|result| self.changes[index].findings.iter().any(|own| own.id == result.id)).collect()
    }

    fn has_helped(&self, index: usize) -> bool {
        self.looks.keys().any(|set| set.contains(&index) && self.idleness(set, index).is_none())
    }

    /// Why a change is not seen to help, and whether that is only for a doubt about its findings.
    fn idleness(&self, set: &Set, index: usize) -> Option<(Rejection, bool)> {
        let results = self.results_of(set, index);
        if results.iter().any(|result| matches!(result.status, Status::Fixed | Status::Improved)) {
            return None;
        }
        let doubt = results.iter().find(|result| result.status == Status::NeedsReview);
        let (reason, is_unchecked) = match doubt.and_then(|result| result.reason.as_ref()) {
            Some(doubt) => (format!("the recheck could not tell: {doubt}"), true),
            None if self.unseen.contains(&index) => (
                format!(
                    "the page did not show it within {} s. A production build needs a rebuild: apply the diff of `fix`, build, and run `recheck`. For a slow dev server, raise --wait",
                    self.rebuild.patience.as_secs()
                ),
                true,
            ),
            None => ("it did not clear the finding in the served page".into(), false),
        };
        Some((Rejection { reason, is_unchecked }, doubt.is_some()))
    }

    /// What is worse than in the audit: each with a key that is the same in every look, and in words.
    fn objections(&self, set: &Set) -> Vec<(String, String)> {
        let mut objections = Vec::new();
        for (look, audit) in self.looks.get(set).into_iter().flatten().zip(&self.request.audits) {
            for page in look.pages() {
                objections.extend(page.error.iter().map(|error| (page.name(), format!("with it, {error}"))));
            }
            // A timing differs from one load to the next, whatever the styles.
            let is_grave = |new: &&Finding| new.severity >= Severity::Warning && new.timing().is_none();
            // What is left of a plain fault under a condition was there before, and untold.
            let is_remnant = |new: &Finding| {
                let is_its = |old: &Finding| {
                    old.condition.is_none() && old.url == new.url && old.selector == new.selector
                };
                new.condition.is_some() && audit.findings.iter().any(is_its)
            };
            for new in look.new_findings().filter(is_grave).filter(|new| !is_remnant(new)) {
                let (message, widths) = (shorten(&new.message, 160), &new.widths);
                let at = if widths.is_empty() { String::new() } else { format!(" at {widths}") };
                objections
                    .push((new.id.clone(), format!("it brought {} on {}: {message}{at}", new.rule, new.url)));
            }
            for (result, old) in
                look.results.iter().zip(&audit.findings).filter(|(_, old)| has_css_cause(old))
            {
                let objection = match (result.status, &result.reason) {
                    (Status::NeedsReview, Some(reason)) if old.severity >= Severity::Warning => {
                        reason.clone()
                    }
                    (Status::Regressed, _) if result.severity > old.severity => {
                        format!("it made {} {} {}", old.rule, old.id, result.severity)
                    }
                    _ => continue,
                };
                objections.push((format!("{} {}", old.id, result.status.name()), objection));
            }
        }
        objections.retain(|(key, _)| !self.excused.contains(key));
        objections
    }
}
