use pageglass_audit::PendingRun;
use pageglass_model::Failure;
use pageglass_model::config::Config;
use pageglass_model::text::counted;
use pageglass_report::digest::Digest;
use pageglass_session::arguments::one_or_many;
use pageglass_session::command::{Command, Context};
use pageglass_store::merge;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::audit::FailOn;

/// Join the shards of `audit --shard` into one run and one report
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Merge {
    /// Stores, run folders, --json replies, folders that hold those, or run ids [default: the store's latest shards]
    #[arg(value_name = "SHARD")]
    #[serde(deserialize_with = "one_or_many")]
    shards: Vec<String>,

    /// Exit with 2 on a finding of this severity or worse [default: critical]
    #[arg(long, value_enum)]
    fail_on: Option<FailOn>,

    /// Only a finding that `accept` has not recorded counts for that
    #[arg(long)]
    fail_on_new: bool,
}

impl Command for Merge {
    const NAME: &'static str = "merge";
    type Output = Digest;

    fn override_config(&self, config: &mut Config) {
        FailOn::apply(self.fail_on, config);
    }

    async fn run(self, context: &Context) -> Result<Digest, Failure> {
        let (workspace, store) = (context.workspace(), context.store());
        let joined = tokio::task::block_in_place(|| {
            let mut parts =
                if self.shards.is_empty() { merge::in_store(workspace, store)? } else { Vec::new() };
            for name in &self.shards {
                parts.extend(merge::named(name, workspace, store)?);
            }
            parts.sort_by_key(|part| part.shard.share.index);
            let ids: Vec<String> = parts.iter().map(|part| part.run.run.clone()).collect();
            Ok::<_, Failure>((PendingRun::from(merge::join(parts, workspace, store)?), ids))
        });
        let (joined, ids) = joined.inspect_err(|failure| context.store().note_failure(&failure.error))?;
        let mut digest = Digest::gated(
            context.store().note_outcome(joined.conclude(context).await)?,
            &context.project.config,
        );
        digest.remarks.push(format!("merged {}", counted(ids.len(), "shard")));
        digest.extra.insert("merged".into(), ids.into());
        Ok(Digest { is_for_new: self.fail_on_new, ..digest })
    }
}
