use std::path::PathBuf;

use pageglass_model::Failure;
use pageglass_model::config::{Config, Level};
use pageglass_model::design::Unmatched;
use pageglass_model::run::DesignSource;
use pageglass_model::text::{counted, shorten};
use pageglass_project::config::bounds::check_width;
use pageglass_report::digest::Digest;
use pageglass_rules::{RULES, Rule, Tier, gate};
use pageglass_services::figma;
use pageglass_services::figma::{Link, node_id};
use pageglass_session::command::{Command, Context};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::audit::{Audit, FailOn};

const MAX_TOLD_LAYERS: usize = 8;

/// Compare a page with a Figma frame, at the frame's width
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Design {
    /// A URL or an HTML file
    #[arg(required = true, value_name = "TARGET")]
    #[serde(alias = "target")]
    url: String,

    /// The frame's link, or a file with a reply of Figma's API, which needs no token
    #[arg(long, required = true, value_name = "FRAME_URL|FILE")]
    figma: String,

    /// The frame, such as 42-0 [default: the link's node-id, or the file's only frame]
    #[arg(long, value_name = "ID")]
    node: Option<String>,

    /// Ask Figma again, although the frame is saved
    #[arg(long)]
    refresh: bool,

    /// The viewport's width, for a frame that is a part of a page [default: the frame's]
    #[arg(long, value_name = "N")]
    width: Option<u32>,

    /// The app's sources, for causes [default: the working directory]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,

    /// Exit with 2 on a finding of this severity or worse [default: critical]
    #[arg(long, value_enum)]
    #[schemars(skip)]
    fail_on: Option<FailOn>,
}

impl Command for Design {
    const NAME: &'static str = "design";
    type Output = Digest;

    fn prepare(&mut self) -> Result<(), Failure> {
        match self.url.is_empty() || self.figma.is_empty() {
            true => Err(Failure::new(
                "design needs url and figma",
                "Give the page, and the frame's link or a saved export.",
            )),
            false => self.width.map_or(Ok(()), check_width),
        }
    }

    fn override_config(&self, config: &mut Config) {
        FailOn::apply(self.fail_on, config);
    }

    async fn run(self, context: &Context) -> Result<Digest, Failure> {
        let (source, remark) = self.find_frame(context).await?;
        let design = figma::load(&source, &context.project)?;
        let width = self
            .width
            .unwrap_or(design.layers.first().map_or(0.0, |frame| frame.bounds.width).round() as u32);
        check_width(width).map_err(|failure| Failure {
            hint: "That is the frame's. Give the page's with --width.".into(),
            ..failure
        })?;
        let audit = Audit::of_design(self.url, width, self.source, self.fail_on);
        let is_on = |rule: &&&Rule| {
            rule.tier == Tier::Design
                && context.project.config.level_of(rule.name, rule.category.name()) != Some(Level::Off)
        };
        let mut options = audit.options(context)?;
        (options.rules, options.design) =
            (RULES.iter().filter(is_on).map(|rule| rule.name.into()).collect(), Some(source));
        let plan = pageglass_audit::Plan::new(options, pageglass_audit::Purpose::Audit, context)
            .with_design(context)?;
        let mut done = pageglass_audit::run(context, &audit.selection()?, &plan).await?;
        gate::weigh(&mut done.run, &context.project.config);
        let run = done.store(context)?;
        let mut digest =
            Digest { remarks: Vec::from_iter(remark), ..Digest::gated(run, &context.project.config) };
        tell_unmatched(design.layers.len() - 1, &mut digest);
        Ok(digest)
    }
}

impl Design {
    async fn find_frame(&self, context: &Context) -> Result<(DesignSource, Option<String>), Failure> {
        let mut node = self.node.as_deref().map(node_id);
        let (file, remark) = match Link::parse(&self.figma).transpose()? {
            Some(mut link) => {
                link.node = node.or(link.node);
                node = link.node.clone();
                link.saved(self.refresh, context.store(), &context.network())
                    .await
                    .map(|(file, remark)| (file, Some(remark)))?
            }
            None => (context.workspace().readable(self.figma.as_ref())?, None),
        };
        Ok((DesignSource { file: file.display().to_string(), node }, remark))
    }
}

fn tell_unmatched(layers: usize, digest: &mut Digest) {
    let Some(page) = digest.run.pages.first().filter(|page| page.error.is_none()) else { return };
    let unmatched: Vec<&Unmatched> = page.unmatched.iter().filter(|layer| !layer.is_group).collect();
    let names: Vec<_> = unmatched
        .iter()
        .take(MAX_TOLD_LAYERS)
        .map(|layer| format!("{:?}", shorten(&layer.name, 30)))
        .collect();
    let matched = layers.saturating_sub(page.unmatched.len());
    digest.remarks.push(format!("compared {} of the frame", counted(matched, "layer")));
    if !unmatched.is_empty() {
        let more = if unmatched.len() > names.len() { " and more" } else { "" };
        digest.remarks.push(format!(
            "not compared, for want of an element: {}{more}. A data-testid with a layer's name ties the two",
            names.join(", ")
        ));
    }
    digest.extra.extend([("matched".into(), json!(matched)), ("unmatched".into(), json!(unmatched))]);
}
