//! One new look at an audit's pages. Nothing of it is stored until it is concluded.

use std::collections::HashSet;

use pageglass_audit::{PendingRun, Purpose, StepInputs};
use pageglass_model::run::{PageResult, Run};
use pageglass_model::{Failure, Finding};
use pageglass_report::recheck::RecheckReport;
use pageglass_rules::recheck::{CAME_BACK, Rechecked, Status, classify, is_jitter, successor};
use pageglass_rules::{Tier, gate};
use pageglass_session::command::Context;
use pageglass_store::{history, surroundings};

pub struct Look {
    pub results: Vec<Rechecked>,
    again: PendingRun,
    /// The ids under which it may have found what the audit had.
    known: HashSet<String>,
    rules: Vec<String>,
}

/// What sort of run it is, and what to do instead, if no look at its pages can tell of its findings.
pub fn why_not(audit: &Run, rules: &[String]) -> Option<(&'static str, String)> {
    let of_flow = audit.flow.as_ref().map(|flow| {
        ("a flow", format!("only its steps can tell: run the flow {} again with `flow run`", flow.name))
    });
    let has_tier =
        |tier| rules.iter().any(|name| pageglass_rules::find(name).is_ok_and(|rule| rule.tier == tier));
    let of_compare = has_tier(Tier::Compare)
        .then(|| ("a comparison", "only both sides can tell: run `compare` again".into()));
    let of_lighthouse = has_tier(Tier::Lighthouse)
        .then(|| ("Lighthouse", "only that can tell: run `lighthouse` again".into()));
    of_flow.or(of_compare).or(of_lighthouse)
}

impl Look {
    pub async fn take(
        context: &Context,
        audit: &Run,
        chosen: &[Finding],
        pages: &[PageResult],
        mut rules: Vec<String>,
        inputs: &StepInputs,
    ) -> Result<Self, Failure> {
        rules.retain(|name| pageglass_rules::find(name).is_ok());
        let mut known: HashSet<String> =
            audit.findings.iter().chain(chosen).map(|finding| finding.id.clone()).collect();
        let places =
            pages.iter().flat_map(|page| &page.identity).flat_map(|identity| identity.places.clone());
        let purpose = Purpose::Recheck {
            chosen: chosen.to_vec(),
            known: known.clone(),
            places: places.collect(),
            surroundings: surroundings::read(context.store(), audit, pages).into(),
        };
        let mut again =
            pageglass_audit::run_again(context, audit, pages, rules.clone(), purpose, inputs).await?;
        again.run.findings.retain(|new| known.contains(&new.id) || !is_jitter(new, audit));
        let result_of = |old: &Finding| classify(old, audit, &again.run, again.presences.get(&old.id));
        let results = chosen.iter().map(result_of).collect();
        let renamed = audit.findings.iter().filter_map(|old| successor(old, audit, &again.run));
        known.extend(renamed.map(|new| new.id.clone()));
        Ok(Self { results, again, known, rules })
    }

    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.again.run.findings.iter().filter(|finding| !self.known.contains(&finding.id))
    }

    pub fn pages(&self) -> &[PageResult] {
        &self.again.run.pages
    }

    /// Adds it to the report and to the history.
    pub fn conclude(self, report: &mut RecheckReport, context: &Context) -> Result<(), Failure> {
        let Self { mut results, mut again, known, rules } = self;
        let fixed: HashSet<&str> = results
            .iter()
            .filter(|result| result.status == Status::Fixed)
            .map(|result| result.id.as_str())
            .collect();
        let returned = history::record_recheck(context.store(), &again.run, &fixed)?;
        for result in results.iter_mut().filter(|result| returned.contains(&result.id)) {
            (result.status, result.reason) = (Status::Regressed, Some(CAME_BACK.into()));
        }
        let run = &mut again.run;
        run.findings.retain(|finding| !known.contains(&finding.id));
        let back = run.findings.iter().filter(|new| returned.contains(&new.id));
        results.extend(back.map(|new| Rechecked::of(new, &new.id)));
        report.errors.extend(
            run.pages
                .iter()
                .filter_map(|page| Some(format!("{}. {}", page.error.as_ref()?, page.hint.as_ref()?))),
        );
        // A rule that was cut short may have missed what the edit broke.
        gate::weigh_at(run, report.fail_on, &context.project.config);
        for page in &run.pages {
            let gap = page.not_checked.iter().find(|gap| page.is_failed_by(gap));
            report.errors.extend(
                gap.map(|gap| format!("{} was not checked on {}: {}", gap.rule, page.name(), gap.reason)),
            );
        }
        report.results.extend(results);
        report
            .rules
            .extend(rules.into_iter().filter(|rule| !report.rules.contains(rule)).collect::<Vec<_>>());
        if !run.findings.is_empty() {
            // Stored, so that `evidence` and `recheck` know their ids.
            report.new.extend(again.store(context)?.findings);
        }
        Ok(())
    }
}
