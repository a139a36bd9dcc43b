use pageglass_model::Failure;
use pageglass_model::run::Summary;
use pageglass_rules::{Selection, Tier};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::command::{Command, Tool, one_or_many, split_names};
use crate::context::Context;
use crate::output::digest::Digest;

/// Show a stored run again, or the findings that an audit's reply left out
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// A run's id [default: the latest]
    #[arg(long)]
    run: Option<String>,

    /// Show only these rules or categories
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    only: Vec<String>,

    /// Skip this many groups of findings
    #[arg(long, value_name = "N", default_value_t)]
    offset: usize,
}

impl Command for Report {
    const NAME: &'static str = "report";
    const TOOL: Tool = Tool::Always;
    const READ_ONLY: bool = true;
    type Output = Digest;

    async fn run(self, context: &Context) -> Result<Digest, Failure> {
        let mut run = context.store.load(self.run.as_deref().unwrap_or("latest"))?;
        let mut again = self.run.map(|id| format!(" --run {id}")).unwrap_or_default();
        if !self.only.is_empty() {
            let names = split_names(&self.only);
            let rules = Selection::choose(&names, &[], Tier::Flow, false)?;
            run.findings.retain(|finding| rules.has(&finding.rule));
            run.summary = Summary::of(&run.findings);
            again += &format!(" --only {}", names.join(","));
        }
        Ok(Digest { run, offset: self.offset, flags: again, fail_on: None })
    }
}
