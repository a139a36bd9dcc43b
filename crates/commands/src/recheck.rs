pub mod look;

use std::collections::BTreeMap;

use look::Look;
use pageglass_audit::StepInputs;
use pageglass_model::run::{PageResult, Run};
use pageglass_model::{Failure, Finding, Origin, Scope};
use pageglass_report::recheck::RecheckReport;
use pageglass_rules::recheck::Rechecked;
use pageglass_rules::{Tier, Trait};
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Command, Context, Tool};
use pageglass_session::vars::VarFlags;
use schemars::JsonSchema;
use serde::Deserialize;

use super::audit::FailOn;

/// After an edit, say whether findings are fixed, improved, unchanged or regressed, and list new ones
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Recheck {
    /// Finding ids [default: all of the last audit]
    #[arg(value_name = "ID")]
    #[serde(deserialize_with = "one_or_many", alias = "id")]
    ids: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    given: VarFlags,

    /// Take again the recorded steps that wrote to the server, such as placing an order
    #[arg(long)]
    #[schemars(skip)]
    repeat_writes: bool,

    /// Exit with 2 if a finding of this severity or worse is still open, or new
    #[arg(long, value_enum, default_value_t)]
    #[schemars(skip)]
    fail_on: FailOn,
}

impl Command for Recheck {
    const NAME: &'static str = "recheck";
    const TOOL: Tool = Tool::Always;
    type Output = RecheckReport;

    async fn run(self, context: &Context) -> Result<RecheckReport, Failure> {
        let ids = split_names(&self.ids);
        let mut report = RecheckReport {
            fail_on: self.fail_on.severity(),
            lists_unchanged: !ids.is_empty(),
            ..RecheckReport::default()
        };
        let inputs = StepInputs { vars: self.given.vars()?, repeats_writes: self.repeat_writes };
        if ids.is_empty() {
            let audit = context.store().load("latest")?;
            let (mut chosen, rules) = (audit.findings.clone(), audit.options.rules.clone());
            chosen.retain(|finding| finding.origin != Origin::VisionReview);
            add_to(&mut report, context, &audit, chosen, &audit.pages, rules, &inputs).await?;
        }
        for (audit, chosen) in by_audit(context, &ids)? {
            let mut pages = audit.pages.clone();
            pages.retain(|page| chosen.iter().any(|finding| finding.is_about(page)));
            let rules = rules_for(&chosen, &audit);
            add_to(&mut report, context, &audit, chosen, &pages, rules, &inputs).await?;
        }
        report.results.sort_by_key(|result| (result.status, std::cmp::Reverse(result.severity)));
        Ok(report)
    }
}

/// Each finding with the newest audit that had it, or that the recheck which found it followed.
pub fn by_audit(context: &Context, ids: &[String]) -> Result<Vec<(Run, Vec<Finding>)>, Failure> {
    let mut audits = BTreeMap::<String, (Run, Vec<Finding>)>::new();
    for id in ids.iter().collect::<std::collections::BTreeSet<_>>() {
        let (run, finding) = context.store().find(id)?;
        let audit = run.follows.as_ref().and_then(|audit| context.store().load(audit).ok()).unwrap_or(run);
        let finding = audit.findings.iter().find(|original| original.id == *id).cloned().unwrap_or(finding);
        audits.entry(audit.run.clone()).or_insert((audit, Vec::new())).1.push(finding);
    }
    Ok(audits.into_values().collect())
}

/// The findings' own rules, and those of the audit that cost nothing more to run with them.
fn rules_for(chosen: &[Finding], audit: &Run) -> Vec<String> {
    let usual = |name: &str| pageglass_rules::find(name).ok().filter(|rule| rule.tier == Tier::Default);
    let scope_of = |name: &str| usual(name).map(pageglass_rules::Rule::scope);
    let mut scopes = vec![Scope::Load, Scope::Page, Scope::Record];
    scopes.extend(
        chosen.iter().filter_map(|finding| scope_of(&finding.rule)).filter(|scope| *scope == Scope::Sweep),
    );

    let is_wanted = |name: &&String| {
        chosen.iter().any(|finding| finding.rule == **name)
            || usual(name).is_some_and(|rule| rule.has(Trait::AlwaysRechecked))
            || audit.options.design.is_some()
            || scope_of(name).is_some_and(|scope| scopes.contains(&scope))
    };
    audit.options.rules.iter().filter(is_wanted).cloned().collect()
}

async fn add_to(
    report: &mut RecheckReport,
    context: &Context,
    audit: &Run,
    chosen: Vec<Finding>,
    pages: &[PageResult],
    rules: Vec<String>,
    inputs: &StepInputs,
) -> Result<(), Failure> {
    if let Some((kind, reason)) = look::why_not(audit, &rules) {
        report.results.extend(chosen.iter().map(|finding| Rechecked::unchecked(finding, reason.clone())));
        report.errors.push(format!("{} is the run of {kind}, and {reason}", audit.run));
        return Ok(());
    }
    Look::take(context, audit, &chosen, pages, rules, inputs).await?.conclude(report, context)
}
