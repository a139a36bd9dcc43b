use std::path::Path;

use pageglass_model::config::Config;
use pageglass_model::text::counted;
use pageglass_model::visual::Layout;
use pageglass_model::{Failure, Settings};
use pageglass_report::answer::Answer;
use pageglass_report::digest::Digest;
use pageglass_report::text::Tone;
use pageglass_report::{Exit, Output};
use pageglass_session::arguments::one_or_many;
use pageglass_session::command::{Command, Context};
use pageglass_store::visual;
use pageglass_store::visual::Picture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::approve::{file_pictures, objection_to, share_sites};
use crate::audit::{Audit, FailOn};

const MAX_TOLD_REGIONS: usize = 20;

/// Compare whole pages with their baselines, and create those that are missing. Or compare two PNG files
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct VisualDiff {
    /// URLs, HTML files or folders [default: the config's routes]
    #[arg(value_name = "TARGET")]
    #[serde(deserialize_with = "one_or_many", alias = "url", alias = "target")]
    targets: Vec<String>,

    /// Just these viewport widths
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many", alias = "widths")]
    width: Vec<u32>,

    /// A selector of dynamic content (repeats)
    #[arg(long, value_name = "CSS")]
    #[serde(deserialize_with = "one_or_many")]
    mask: Vec<String>,

    /// Which site's baselines, where several have the same routes [default: by address and content]
    #[arg(long, value_name = "NAME")]
    site: Option<String>,

    /// Exit with 2 on a finding of this severity or worse [default: critical]
    #[arg(long, value_enum)]
    #[schemars(skip)]
    fail_on: Option<FailOn>,
}

impl Command for VisualDiff {
    const NAME: &'static str = "visual-diff";
    type Output = Box<dyn Output>;

    fn override_config(&self, config: &mut Config) {
        FailOn::apply(self.fail_on, config);
    }

    async fn run(self, context: &Context) -> Result<Box<dyn Output>, Failure> {
        if let [before, after] = &self.targets[..]
            && self.targets.iter().all(|target| target.to_lowercase().ends_with(".png"))
        {
            let files = [
                context.workspace().readable(before.as_ref())?,
                context.workspace().readable(after.as_ref())?,
            ];
            return Ok(Box::new(tokio::task::block_in_place(|| {
                compare_files(&files[0], &files[1], context)
            })?));
        }
        let mut audit = Audit::of_pictures(self.targets, self.width, self.mask, self.fail_on);
        audit.site = self.site;
        let mut digest: Digest = audit.run_whole(context).await?;
        let (run, mut created) = (&digest.run, Vec::new());
        for page in run.pages.iter().filter(|page| objection_to(page).is_none()) {
            let is_missing = |_, has_baseline: bool| !has_baseline && page.not_checked.is_empty();
            created.extend(tokio::task::block_in_place(|| {
                file_pictures(run, page, context.store(), is_missing)
            })?);
        }
        share_sites(run, &created, context.store())?;
        let is_compared = |page: &pageglass_model::run::PageResult| {
            page.error.is_none() && page.not_checked.is_empty() && page.compared.len() == page.views.len()
        };
        let (status, line) = match () {
            () if !run.findings.is_empty() => {
                ("regression", "it differs from the baseline. `approve` accepts that".into())
            }
            () if !created.is_empty() && !run.is_incomplete() => {
                ("baseline_created", format!("created {}", counted(created.len(), "baseline")))
            }
            () if run.ok && run.pages.iter().all(is_compared) => ("no_change", "no visual difference".into()),
            () => ("not_compared", "not all of it could be compared with a baseline".into()),
        };
        digest.extra.extend([("status".into(), json!(status)), ("created".into(), json!(created))]);
        digest.remarks.push(line);
        Ok(Box::new(digest))
    }
}

fn compare_files(before: &Path, after: &Path, context: &Context) -> Result<Answer, Failure> {
    let read = |path| {
        visual::decode(path).map(|bitmap| Picture { bitmap, layout: Layout::default(), is_cut: false })
    };
    let (before, after) = std::thread::scope(|threads| {
        let before = threads.spawn(|| read(before));
        let after = read(after);
        (before.join().unwrap_or_else(|_| Err("the first picture cannot be read".into())), after)
    });
    let unreadable = |cause| Failure::new(cause, "Give two PNG files.");
    let tolerance = Settings { thresholds: context.project.config.thresholds.clone(), ..Settings::default() }
        .color_tolerance();
    let (difference, marks) =
        visual::difference(&before.map_err(unreadable)?, &after.map_err(unreadable)?, tolerance);
    let regions: Vec<_> = marks.regions().into_iter().map(|(area, _)| area).collect();
    let mut answer = Answer::default();
    if difference.pixels == 0 {
        answer.say(Tone::Good, "no visual difference");
    } else {
        let error = format!(
            "{} pixels differ ({}%), in {}",
            difference.pixels,
            difference.percent,
            counted(regions.len(), "region")
        );
        answer = Answer::failed(Failure::new(error, "--json lists the regions."), Exit::DidNotHold);
    }
    answer.set("diff_pixels", difference.pixels).set("diff_percent", difference.percent);
    answer.set("regions", &regions[..regions.len().min(MAX_TOLD_REGIONS)]);
    Ok(answer)
}
