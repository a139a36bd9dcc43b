//! The findings that `fix` is asked about.

use std::path::{Path, PathBuf};

use pageglass_model::run::Run;
use pageglass_model::{Failure, Finding, Origin, Severity};
use pageglass_rules::has_css_cause;
use pageglass_session::command::Context;
use pageglass_store::history::accepted::Accepted;

use crate::recheck::by_audit;

pub struct Request {
    /// One at least. Each also has the findings that were asked for and only a recheck of it has found.
    pub audits: Vec<Run>,
    pub findings: Vec<Finding>,
    pub is_named: bool,
    /// The audits' `--source`, as a real path.
    pub source: PathBuf,
    /// How many warnings and critical findings were passed over, and why.
    pub not_css: usize,
    pub accepted: usize,
    pub worst_other: Option<Severity>,
}

impl Request {
    pub fn read(context: &Context, ids: &[String]) -> Result<Self, Failure> {
        let is_named = !ids.is_empty();
        let mut named = by_audit(context, ids)?;
        if !is_named {
            named.push((context.store().load("latest")?, Vec::new()));
        }
        let source = &named[0].0.options.source;
        if named.iter().any(|(audit, _)| audit.options.source != *source) {
            let error = "the findings are from audits with different --source folders";
            return Err(Failure::new(error, "Ask for those of one folder at a time."));
        }
        let mut request = Self {
            source: context.workspace().readable(Path::new(source))?,
            audits: Vec::new(),
            findings: Vec::new(),
            is_named,
            not_css: 0,
            accepted: 0,
            worst_other: None,
        };
        for (mut audit, chosen) in named {
            audit.findings.retain(|finding| is_named || finding.origin != Origin::VisionReview);
            let later = chosen.iter().filter(|own| audit.findings.iter().all(|known| known.id != own.id));
            audit.findings.extend(later.cloned().collect::<Vec<_>>());
            add_later_fixes(context, &mut audit);
            if is_named {
                let groups = audit.findings.iter().filter(|one| chosen.iter().any(|own| own.id == one.id));
                let groups: Vec<&String> = groups.map(|finding| &finding.group).collect();
                request
                    .findings
                    .extend(audit.findings.iter().filter(|one| groups.contains(&&one.group)).cloned());
            } else {
                request.add_warnings(context, &audit)?;
            }
            request.audits.push(audit);
        }
        Ok(request)
    }

    fn add_warnings(&mut self, context: &Context, audit: &Run) -> Result<(), Failure> {
        let accepted = Accepted::read(context.store())?.map(|set| set.covered_in(audit)).unwrap_or_default();
        for finding in audit.findings.iter().filter(|finding| finding.severity >= Severity::Warning) {
            if accepted.contains(&finding.id) {
                self.accepted += 1;
            } else if has_css_cause(finding) || finding.fix.is_some() {
                self.findings.push(finding.clone());
            } else {
                self.not_css += 1;
                self.worst_other = self.worst_other.max(Some(finding.severity));
            }
        }
        Ok(())
    }
}

/// `evidence` looks into what the audit had no time for.
fn add_later_fixes(context: &Context, audit: &mut Run) {
    let ids = context.store().run_ids().into_iter().take_while(|id| *id > audit.run);
    let later =
        ids.flat_map(|id| context.store().load(&id)).filter(|run| run.follows.as_ref() == Some(&audit.run));
    for found in later.flat_map(|run| run.findings) {
        if let Some(own) = audit.findings.iter_mut().find(|own| own.id == found.id && own.fix.is_none()) {
            (own.cause, own.fix, own.no_fix) = (found.cause, found.fix, found.no_fix);
        }
    }
}
