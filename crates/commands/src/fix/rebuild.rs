//! Waits until the served pages show what was written, by loading them and reading their styles.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use pageglass_audit::{Purpose, StepInputs};
use pageglass_model::run::{PageResult, Run};
use pageglass_model::{Failure, Finding};
use pageglass_session::command::Context;

use super::changes::Change;

const POLL: Duration = Duration::from_millis(200);

pub struct Rebuild<'a> {
    context: &'a Context,
    inputs: &'a StepInputs,
    audits: &'a [Run],
    /// One for each change.
    leads: Vec<&'a Finding>,
    /// By a lead's id, a digest of the styles that its change touches, as they were last served.
    served: HashMap<String, u32>,
    pub patience: Duration,
}

impl<'a> Rebuild<'a> {
    /// Fails if a page cannot be loaded even before any change.
    pub async fn watch(
        context: &'a Context,
        inputs: &'a StepInputs,
        audits: &'a [Run],
        changes: &'a [Change],
        patience: Duration,
    ) -> Result<Self, Failure> {
        let leads = changes.iter().map(|change| &change.findings[0]).collect();
        let mut rebuild = Self { context, inputs, audits, leads, served: HashMap::new(), patience };
        match rebuild.load().await {
            Ok(()) => Ok(rebuild),
            Err(failure) => {
                Err(Failure { hint: format!("{} No file was changed.", failure.hint), ..failure })
            }
        }
    }

    /// Those of these changes whose page is still as it was when the time is up.
    pub async fn wait_for(&mut self, changes: &[usize]) -> Vec<usize> {
        let (before, deadline) = (self.served.clone(), Instant::now() + self.patience);
        loop {
            // A load of several pages may itself take all the time.
            let is_last = Instant::now() >= deadline;
            // A server may fail while it rebuilds. If it stays so, the recheck tells.
            let is_up = self.load().await.is_ok();
            let is_stale = |index: &usize| {
                let id = &self.leads[*index].id;
                self.served.get(id).is_some_and(|now| before.get(id) == Some(now))
            };
            let stale: Vec<usize> = changes.iter().copied().filter(is_stale).collect();
            if (is_up && stale.is_empty()) || is_last {
                return stale;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Whether the build was still under way when the pages were last loaded.
    pub async fn has_gone_on(&mut self) -> bool {
        let before = self.served.clone();
        self.load().await.is_ok() && self.served != before
    }

    async fn load(&mut self) -> Result<(), Failure> {
        let mut outcome = Ok(());
        self.served.clear();
        for audit in self.audits {
            let is_own = |lead: &&Finding| audit.findings.iter().any(|finding| finding.id == lead.id);
            let fixed: Vec<Finding> = self.leads.iter().copied().filter(is_own).cloned().collect();
            let has_one = |page: &&PageResult| fixed.iter().any(|finding| finding.is_on(page));
            let pages: Vec<PageResult> = audit.pages.iter().filter(has_one).cloned().collect();
            if pages.is_empty() {
                continue;
            }
            let purpose = Purpose::ReadStyles { fixed };
            let again =
                pageglass_audit::run_again(self.context, audit, &pages, Vec::new(), purpose, self.inputs)
                    .await?;
            self.served.extend(again.styles);
            let failure =
                again.run.pages.into_iter().find_map(|page| Some(Failure::new(page.error?, page.hint?)));
            outcome = outcome.and(failure.map_or(Ok(()), Err));
        }
        outcome
    }
}
