use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use pageglass_model::run::RunOptions;
use pageglass_model::{Failure, Severity, Viewport, WcagLevel};
use pageglass_rules::{Selection, Tier};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::audit::{self, DEFAULT_CAUSE_SECONDS, DEFAULT_STATE, Plan, Purpose};
use crate::command::{Command, Tool, one_or_many, split_names};
use crate::context::Context;
use crate::history;
use crate::output::digest::Digest;

const WIDTHS: std::ops::RangeInclusive<u32> = 100..=7680;

/// Load pages and report what is wrong, at which widths, the source line that does it and a fix
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// URLs (localhost:3000 will do), HTML files or folders
    #[arg(value_name = "TARGET")]
    #[serde(deserialize_with = "one_or_many")]
    targets: Vec<String>,

    /// Check the open page as it stands
    #[arg(long)]
    live: bool,

    /// With --live, the state's name in findings and their ids [default: from what is open]
    #[arg(long, value_name = "NAME")]
    #[schemars(skip)]
    state: Option<String>,

    /// Check just these viewport widths, in place of 375, 768, 1440 and the sweep from 320 to 1920
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many", alias = "widths")]
    width: Vec<u32>,

    /// One viewport, and only the runtime, network, content, SEO and security rules
    #[arg(long)]
    quick: bool,

    /// Also run the rules that disturb the page, such as a walk with the Tab key
    #[arg(long)]
    full: bool,

    /// Run only these rules or categories
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    only: Vec<String>,

    /// Leave out these rules or categories
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    skip: Vec<String>,

    /// The WCAG level; aaa asks for 7:1 contrast and 44 px targets
    #[arg(long, value_enum, default_value_t)]
    wcag: Level,

    /// The browser engine
    #[arg(long, value_enum)]
    #[serde(deserialize_with = "one_or_many")]
    engine: Vec<EngineName>,

    /// The app's sources, for causes [default: the working directory]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,

    /// The longest to look for one page's causes and fixes; `evidence` finds the rest [default: 20]
    #[arg(long, value_name = "SECONDS")]
    cause_time: Option<u64>,

    /// Exit with 2 on a finding of this severity or worse
    #[arg(long, value_enum, default_value_t)]
    #[schemars(skip)]
    fail_on: FailOn,

    /// Contact nothing but the targets' origins and allow_origin
    #[arg(skip)]
    lockdown: bool,

    /// Other origins that lockdown lets through
    #[arg(skip)]
    #[serde(deserialize_with = "one_or_many")]
    allow_origin: Vec<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Level {
    #[default]
    Aa,
    Aaa,
}

#[derive(Clone, Copy, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum EngineName {
    Chromium,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailOn {
    #[default]
    Critical,
    Warning,
    Info,
    None,
}

impl Command for Audit {
    const NAME: &'static str = "audit";
    const TOOL: Tool = Tool::Always;
    type Output = Digest;

    fn prepare(&mut self) -> Result<(), Failure> {
        let is_name = |name: &str| {
            let is_plain = |letter: char| letter.is_alphanumeric() || " _-.:/".contains(letter);
            (1..=60).contains(&name.trim().len()) && name != DEFAULT_STATE && name.chars().all(is_plain)
        };
        let (error, hint) = match &self.state {
            _ if self.live && !self.targets.is_empty() => {
                ("a live audit takes no target", "`goto` the page first, or leave out --live.")
            }
            Some(_) if !self.live => ("only a live audit has a state to name", "Add --live."),
            Some(name) if !is_name(name) => (
                "that is no name for a state",
                "Give up to 60 letters, digits and dashes, other than \"default\".",
            ),
            _ => return self.rules().and(self.widths()).map(drop),
        };
        Err(Failure::new(error, hint))
    }

    fn uses_session(&self) -> bool {
        self.live
    }

    async fn run(mut self, context: &Context) -> Result<Digest, Failure> {
        let cause_time = Duration::from_secs(self.cause_time.unwrap_or(DEFAULT_CAUSE_SECONDS).min(3600));
        let plan = Plan { cause_time, ..Plan::new(self.options(context)?, Purpose::Audit) };
        let mut seen = HashSet::new();
        self.targets.retain(|target| seen.insert(target.clone()));
        let run = match self.live {
            true => audit::live::run(context, plan, self.state).await?,
            false => audit::run(context, &self.targets, &plan).await?.store(context)?,
        };
        if run.ok {
            history::record(&context.store, &run, None)?;
        }
        Ok(Digest { run, offset: 0, flags: String::new(), fail_on: self.fail_on.severity() })
    }
}

impl FailOn {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Critical => Some(Severity::Critical),
            Self::Warning => Some(Severity::Warning),
            Self::Info => Some(Severity::Info),
            Self::None => None,
        }
    }
}

impl Audit {
    fn rules(&self) -> Result<Selection, Failure> {
        let tier = if self.full { Tier::Full } else { Tier::Default };
        Selection::choose(&split_names(&self.only), &split_names(&self.skip), tier, self.quick)
    }

    fn widths(&self) -> Result<Vec<u32>, Failure> {
        if let Some(width) = self.width.iter().find(|width| !WIDTHS.contains(width)) {
            let hint = format!("Give a width from {} to {} px.", WIDTHS.start(), WIDTHS.end());
            return Err(Failure::new(format!("{width} px is not a viewport width"), hint));
        }
        Ok(match (&self.width[..], self.quick) {
            ([], true) => vec![Viewport::DESKTOP.width],
            ([], false) => Viewport::STANDARD.map(|viewport| viewport.width).to_vec(),
            (widths, _) => widths.to_vec(),
        })
    }

    fn options(&self, context: &Context) -> Result<RunOptions, Failure> {
        let (rules, widths) = (self.rules()?, self.widths()?);
        if self.targets.is_empty() && !self.live {
            return Err(Failure::new(
                "there is nothing to audit",
                "Name a URL, an HTML file or a folder: `pageglass audit localhost:3000`. --live checks the open page.",
            ));
        }
        let source =
            self.source.as_ref().map_or(Ok(context.workspace.clone()), |source| context.readable(source))?;
        Ok(RunOptions {
            rules: rules.rules().iter().map(|rule| rule.name.to_owned()).collect(),
            widths,
            sweep: self.width.is_empty() && !self.quick,
            wcag: match self.wcag {
                Level::Aa => WcagLevel::Aa,
                Level::Aaa => WcagLevel::Aaa,
            },
            lockdown: self.lockdown || context.lockdown,
            allow_origin: split_names(&[&self.allow_origin[..], &context.allow_origin].concat()),
            source: source.display().to_string(),
            directory: context.workspace.display().to_string(),
        })
    }
}
