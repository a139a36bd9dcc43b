//! A run between its last page and the store.

use std::collections::HashMap;
use std::sync::Arc;

use pageglass_model::Failure;
use pageglass_model::identity::Presence;
use pageglass_model::redact::Redactor;
use pageglass_model::run::{PageResult, PageStatus, Run, RunOptions};
use pageglass_report::publish;
use pageglass_services::vision::Review;
use pageglass_session::command::Context;
use pageglass_store::history;
use pageglass_store::runs::{Draft, empty_run};

use crate::plan::Plan;
use crate::visit::result::VisitResult;

/// A run that is not in the store yet. Dropping it leaves no trace.
pub struct PendingRun {
    pub run: Run,
    /// By id, what became of the elements of the rechecked findings that are gone.
    pub presences: HashMap<String, Presence>,
    /// By finding id, a digest of the styles that its fix touches.
    pub styles: HashMap<String, u32>,
    pub draft: Option<Arc<Draft>>,
    pub review: Option<Review>,
}

impl From<(Run, Draft)> for PendingRun {
    fn from((run, draft): (Run, Draft)) -> Self {
        Self {
            run,
            presences: HashMap::new(),
            styles: HashMap::new(),
            draft: Some(draft.into()),
            review: None,
        }
    }
}

impl PendingRun {
    pub(crate) fn begin(plan: &Plan) -> Self {
        Self {
            run: empty_run(
                RunOptions { browser: plan.browser.clone(), ..plan.options.clone() },
                plan.project.redactor(),
            ),
            presences: HashMap::new(),
            styles: HashMap::new(),
            draft: None,
            review: plan.review.clone(),
        }
    }

    pub(crate) fn failed(plan: &Plan, pages: &[PageResult], failure: &Failure) -> Self {
        let mut failed = Self::begin(plan);
        for PageResult { url, state, engine, .. } in pages.iter().cloned() {
            failed.add(
                PageResult { state, engine, ..PageResult::failed(url, failure.clone()) }.into(),
                plan.project.redactor(),
            );
        }
        failed
    }

    pub(crate) fn add(
        &mut self,
        VisitResult { mut page, findings, presences, styles, .. }: VisitResult,
        redactor: &Redactor,
    ) {
        let run = &mut self.run;
        redactor.all(&mut page);
        run.ok |= page.status == PageStatus::Checked;
        run.pages.push(page);
        let first_failure = run.pages.first().filter(|_| !run.ok);
        (run.error, run.hint) =
            first_failure.map(|page| (page.error.clone(), page.hint.clone())).unwrap_or_default();
        run.findings.extend(findings);
        self.presences.extend(presences);
        self.styles.extend(styles);
    }

    /// Stores an audit, with what its history says of each finding, and prunes the store.
    pub async fn conclude(mut self, context: &Context) -> Result<Run, Failure> {
        if self.run.shard.is_some() {
            return self.conclude_shard(context).await;
        }
        let Some(draft) = self.draft.as_ref().filter(|_| self.run.ok) else { return Ok(self.run) };
        self.run.run.clone_from(&draft.id);
        history::place(&mut self.run, context.store(), &context.project.config).await?;
        // After the history, in which opinions would come and go.
        if let Some(review) = &self.review {
            review.add_to(&mut self.run, &draft.folder()).await;
        }
        let run = self.store(context)?;
        history::prune(context.store(), &context.project.config.retention);
        Ok(run)
    }

    /// `merge` needs every shard, so one is stored even if it is empty or all its pages failed, and prunes none.
    async fn conclude_shard(mut self, context: &Context) -> Result<Run, Failure> {
        let draft = self.draft.map_or_else(|| context.store().begin().map(Arc::new), Ok)?;
        self.run.ok |= self.run.pages.is_empty();
        history::place(&mut self.run, context.store(), &context.project.config).await?;
        if let Some(review) = &self.review {
            review.add_to(&mut self.run, &draft.folder()).await;
        }
        publish(self.run, &draft, context.store())
    }

    /// A run in which no page could be checked is returned as it is, and not stored.
    pub fn store(self, context: &Context) -> Result<Run, Failure> {
        let Some(draft) = self.draft.filter(|_| self.run.ok) else { return Ok(self.run) };
        publish(self.run, &draft, context.store())
    }
}
