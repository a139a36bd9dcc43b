use pageglass_model::Failure;
use pageglass_model::text::counted;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::command::{Command, one_or_many};
use crate::commands::audit::FailOn;
use crate::context::Context;
use crate::merge;
use crate::output::digest::Digest;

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

    async fn run(self, context: &Context) -> Result<Digest, Failure> {
        let context = &FailOn::apply(self.fail_on, context);
        let joined = tokio::task::block_in_place(|| {
            let mut parts = if self.shards.is_empty() { merge::in_store(context)? } else { Vec::new() };
            for name in &self.shards {
                parts.extend(merge::named(name, context)?);
            }
            parts.sort_by_key(|part| part.shard.share.index);
            let ids: Vec<String> = parts.iter().map(|part| part.run.run.clone()).collect();
            Ok::<_, Failure>((merge::join(parts, context)?, ids))
        });
        let (joined, ids) = joined.inspect_err(|failure| context.store.note_failure(&failure.error))?;
        let mut digest = Digest::gated(context.store.note_outcome(joined.conclude(context).await)?, context);
        digest.remarks.push(format!("merged {}", counted(ids.len(), "shard")));
        digest.extra.insert("merged".into(), ids.into());
        Ok(Digest { is_for_new: self.fail_on_new, ..digest })
    }
}
