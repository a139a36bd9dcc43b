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

    /// Only a finding that is new, against the accepted set or else the previous run, counts for that
    #[arg(long)]
    fail_on_new: bool,
}

impl Command for Merge {
    const NAME: &'static str = "merge";
    type Output = Digest;

    async fn run(self, context: &Context) -> Result<Digest, Failure> {
        let (joined, ids) = tokio::task::block_in_place(|| {
            let mut parts = if self.shards.is_empty() { merge::in_store(context)? } else { Vec::new() };
            for name in &self.shards {
                parts.extend(merge::named(name, context)?);
            }
            parts.sort_by_key(|part| part.shard.share.index);
            let ids: Vec<String> = parts.iter().map(|part| part.run.run.clone()).collect();
            Ok::<_, Failure>((merge::join(parts, context)?, ids))
        })?;
        let mut digest = Digest::of(joined.conclude(context).await?);
        digest.remarks.push(format!("merged {}", counted(ids.len(), "shard")));
        digest.extra.insert("merged".into(), ids.into());
        Ok(Digest {
            fail_on: FailOn::or_configured(self.fail_on, context),
            is_for_new: self.fail_on_new,
            ..digest
        })
    }
}
