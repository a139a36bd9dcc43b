pub mod changed;

use std::path::PathBuf;
use std::time::Duration;

use pageglass_audit::{DEFAULT_CAUSE_SECONDS, Plan, Purpose};
use pageglass_model::config::{Config, Level as Setting};
use pageglass_model::device::DeviceRange;
use pageglass_model::run::{Run, RunOptions, Timing};
use pageglass_model::{Condition, EngineName, Failure, Need, Severity, Viewport, WcagLevel};
use pageglass_project::config::bounds::{MAX_JOBS, check_error_status, check_state_name, check_width};
use pageglass_project::site::{DEFAULT_MAX_PAGES, PageSelection};
use pageglass_report::Output;
use pageglass_report::digest::Digest;
use pageglass_rules::{Rule, Selection, Tier, conditions};
use pageglass_services::vision;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Command, Context, Tool};
use pageglass_session::vars::VarFlags;
use pageglass_store::runs::MANY_PAGES;
use pageglass_store::visual::{MAX_HEIGHT, TILE_HEIGHT};
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_CRAWL_DEPTH: u32 = 10;
const MOST_TOLD_TIMINGS: usize = 7;

/// Load pages and report what is wrong, at which widths, the source line that does it and a fix
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// URLs (localhost:3000 will do), HTML files or folders [default: the config's routes]
    #[arg(value_name = "TARGET")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(description = "URLs, HTML files or folders [default: the config's routes]")]
    pub targets: Vec<String>,

    /// Check the open page as it stands
    #[arg(long)]
    live: bool,

    /// With --live, the state's name in findings and their ids [default: from what is open]
    #[arg(long, value_name = "NAME")]
    #[schemars(skip)]
    state: Option<String>,

    /// Only the routes that uncommitted edits reach
    #[arg(long)]
    pub changed: bool,

    /// Each story of a Storybook: its URL or built folder
    #[arg(long, value_name = "URL|DIR")]
    pub storybook: Option<String>,

    /// Only these routes of the config, or stories by id or title (* is any text)
    #[arg(long, value_name = "PATH")]
    #[serde(deserialize_with = "one_or_many", alias = "routes")]
    #[schemars(skip)]
    route: Vec<String>,

    /// What the config's routes are below, in place of its own
    #[arg(long, value_name = "URL")]
    #[schemars(skip)]
    pub base_url: Option<String>,

    /// Which site's history and baselines, where several have the same routes [default: by address and content]
    #[arg(long, value_name = "NAME")]
    #[schemars(skip)]
    pub site: Option<String>,

    /// A file with one target a line, or a spreadsheet's export
    #[arg(long, aliases = ["urls-file", "url-list"], value_name = "FILE")]
    #[schemars(skip)]
    urls: Option<PathBuf>,

    /// A sitemap's address or file
    #[arg(long, value_name = "URL")]
    sitemap: Option<String>,

    /// Also linked pages of the same origin
    #[arg(long)]
    crawl: bool,

    /// How many links away a crawl goes [default: 10]
    #[arg(long, alias = "max-depth", value_name = "N")]
    #[serde(alias = "max_depth")]
    #[schemars(skip)]
    depth: Option<u32>,

    /// For a crawl or a sitemap [default: 200]
    #[arg(long, alias = "limit", value_name = "N")]
    max_pages: Option<usize>,

    /// How many pages, or loads of a large one, at once [default: the cores, up to 4]
    #[arg(long, short, value_name = "N")]
    #[schemars(skip)]
    jobs: Option<usize>,

    /// Only the I-th of N parts of the pages, from 1; `merge` joins them
    #[arg(long, value_name = "I/N")]
    #[schemars(skip)]
    shard: Option<String>,

    /// A selector of dynamic content, which screenshots show as a grey box (repeats)
    #[arg(long, value_name = "CSS")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(skip)]
    mask: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    #[schemars(skip)]
    given: VarFlags,

    #[command(flatten)]
    #[serde(flatten)]
    #[schemars(skip)]
    vision: vision::VisionFlags,

    /// Pages are pictured whole, and not swept.
    #[arg(skip)]
    #[serde(skip)]
    is_for_pictures: bool,

    /// Only these widths [default: 375, 768, 1440 and a sweep from 320 to 1920]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many", alias = "widths")]
    width: Vec<u32>,

    /// One viewport, and only the runtime, network, content, SEO and security rules
    #[arg(long)]
    #[schemars(description = "One viewport; runtime, network, content, SEO, security")]
    quick: bool,

    /// Also walk with Tab, zoom, check links and memory, and open menus and dialogs
    #[arg(long)]
    #[schemars(description = "Also Tab, zoom, links, memory, menus and dialogs")]
    full: bool,

    /// Also check under these: dark, rtl, long-text, text-spacing, forced-colors
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    vary: Vec<String>,

    /// Run only these rules or categories
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    only: Vec<String>,

    /// Leave out these rules or categories
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    skip: Vec<String>,

    /// The WCAG level; aaa asks for 7:1 contrast and 44 px targets [default: aa]
    #[arg(long, value_enum)]
    #[schemars(description = "aaa asks for 7:1 contrast and 44 px targets")]
    wcag: Option<Level>,

    /// Browsers [default: chromium]
    #[arg(skip)]
    #[serde(deserialize_with = "one_or_many", alias = "engines")]
    engine: Vec<EngineName>,

    /// The app's sources [default: the workspace]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,

    /// The longest to look for one page's causes and fixes; `evidence` finds the rest [default: 20]
    #[arg(long, value_name = "SECONDS")]
    #[schemars(description = "Seconds for one page's causes [default: 20]")]
    cause_time: Option<u64>,

    /// Audit whatever answers, even a sign-in page, a "not found" view or a skeleton
    #[arg(long)]
    #[schemars(skip)]
    as_is: bool,

    /// Audit an error page, which must answer with this status, such as 404
    #[arg(long, value_name = "CODE")]
    #[schemars(with = "Option<u32>", description = "An error page's, such as 404")]
    expect_status: Option<u16>,

    /// Say where each page's time went
    #[arg(long)]
    #[schemars(skip)]
    timings: bool,

    /// Keep what the rules were given for each page, masked, in the run's folder
    #[arg(long)]
    #[schemars(skip)]
    save_captures: bool,

    /// Exit with 2 on a finding of this severity or worse [default: critical]
    #[arg(long, value_enum)]
    #[schemars(skip)]
    pub fail_on: Option<FailOn>,

    /// Only a finding that `accept` has not recorded counts for that
    #[arg(long)]
    #[schemars(skip)]
    fail_on_new: bool,

    /// List info findings too, which are otherwise counted
    #[arg(long)]
    #[schemars(skip)]
    info: bool,

    /// Contact nothing but the targets' origins and allow_origin
    #[arg(skip)]
    lockdown: bool,

    /// Other origins that lockdown lets through
    #[arg(skip)]
    #[serde(deserialize_with = "one_or_many")]
    allow_origin: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Level {
    Aa,
    Aaa,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, Deserialize, JsonSchema)]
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
    type Output = Box<dyn Output>;

    fn prepare(&mut self) -> Result<(), Failure> {
        let names_pages = self.names_pages();
        let (error, hint) = match &self.state {
            _ if self.live && (names_pages || self.crawl || !self.route.is_empty()) => {
                ("a live audit takes no target", "`goto` the page first, or leave out --live.".into())
            }
            _ if self.live && self.expect_status.is_some() => (
                "a live audit takes no --expect-status",
                "It checks the open page, whatever its status.".into(),
            ),
            _ if self.live && self.site.is_some() => {
                ("a live audit takes no --site", "Audit its address once with it.".into())
            }
            _ if self.storybook.is_some()
                && (names_pages || self.live || self.crawl || self.base_url.is_some()) =>
            {
                (
                    "a Storybook's index names the pages",
                    "Leave the others out. --route chooses among its stories.".into(),
                )
            }
            _ if self.changed && !self.lists_its_pages() => (
                "--changed chooses among pages that are known beforehand",
                "Leave out --live, --crawl and --shard.".into(),
            ),
            Some(_) if !self.live => ("only a live audit has a state to name", "Add --live.".into()),
            _ if names_pages && !self.route.is_empty() => {
                ("--route chooses among the config's routes", "Leave the targets out.".into())
            }
            _ if self.depth.is_some() && !self.crawl => ("only a crawl has a depth", "Add --crawl.".into()),
            _ if self.shard.is_some() && (self.live || self.crawl) => (
                "--shard needs the list of pages beforehand, which a crawl and a live audit do not have",
                "Shard the config's routes, --urls or --sitemap.".into(),
            ),
            _ if self.max_pages == Some(0) => {
                ("no page would be audited", "Give --max-pages 1 or more.".into())
            }
            _ if self.jobs.is_some_and(|jobs| !(1..=MAX_JOBS).contains(&jobs)) => {
                ("that is no number of jobs", format!("Give 1 to {MAX_JOBS}."))
            }
            state => {
                state.as_deref().map(check_state_name).transpose()?;
                self.width.iter().try_for_each(|width| check_width(*width))?;
                self.expect_status.map(check_error_status).transpose()?;
                self.selection()?;
                return self.conditions(&Config::default()).map(drop);
            }
        };
        Err(Failure::new(error, hint))
    }

    fn uses_session(&self) -> bool {
        self.live
    }

    fn override_config(&self, config: &mut Config) {
        FailOn::apply(self.fail_on, config);
    }

    async fn run(self, context: &Context) -> Result<Box<dyn Output>, Failure> {
        match self.changed {
            true => Box::pin(changed::run(self, context)).await,
            false => self.run_whole(context).await.map(Into::into),
        }
    }
}

impl FailOn {
    /// Puts the flag, if it was given, in place of the config's `fail_on`.
    pub fn apply(given: Option<Self>, config: &mut Config) {
        if let Some(given) = given {
            config.fail_on = Setting::ALL.iter().copied().find(|level| level.severity() == given.severity());
        }
    }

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
    pub fn of_pictures(
        targets: Vec<String>,
        width: Vec<u32>,
        mask: Vec<String>,
        fail_on: Option<FailOn>,
    ) -> Self {
        let only = Selection::of(|rule| rule.reads(Need::Visual)).names();
        Self { targets, width, mask, fail_on, only, is_for_pictures: true, ..Self::default() }
    }

    pub fn of_design(target: String, width: u32, source: Option<PathBuf>, fail_on: Option<FailOn>) -> Self {
        Self {
            targets: vec![target],
            width: vec![width],
            source,
            fail_on,
            vary: vec!["none".into()],
            ..Self::default()
        }
    }

    pub async fn run_whole(self, context: &Context) -> Result<Digest, Failure> {
        let audit = async {
            let plan = self.plan(context)?;
            match self.live {
                true => pageglass_audit::live::run(context, plan, self.state.clone()).await,
                false => {
                    pageglass_audit::run(context, &self.selection()?, &plan).await?.conclude(context).await
                }
            }
        };
        let run = context.store().note_outcome(audit.await)?;
        Ok(self.digest(run, context))
    }

    pub fn names_pages(&self) -> bool {
        !self.targets.is_empty() || self.urls.is_some() || self.sitemap.is_some()
    }

    /// Whether all its pages are known before the first is opened.
    pub fn lists_its_pages(&self) -> bool {
        !self.live && !self.crawl && self.shard.is_none()
    }

    pub fn digest(&self, run: Run, context: &Context) -> Digest {
        let told = |list: &[Timing]| {
            let times =
                list.iter().take(MOST_TOLD_TIMINGS).map(|timing| format!("{} {}", timing.name, timing.ms));
            times.collect::<Vec<_>>().join(", ")
        };
        let timings = run.pages.iter().filter_map(|page| page.timings.as_ref()).take(MOST_TOLD_TIMINGS);
        let mut remarks: Vec<String> = timings
            .map(|own| format!("ms: {}. In the browser: {}", told(&own.phases), told(&own.calls)))
            .collect();
        if context.browser.launch.profile.is_some() && !self.live {
            remarks.push(
                "--profile is for the driven page, so its login was not used: give --storage-state".into(),
            );
        }
        let lists_info = self.info || !self.only.is_empty();
        Digest {
            is_for_new: self.fail_on_new,
            lists_info,
            remarks,
            ..Digest::gated(run, &context.project.config)
        }
    }

    pub fn selection(&self) -> Result<PageSelection, Failure> {
        let named = |name: &str| {
            pageglass_session::launch::name(name).map_err(|rule| {
                Failure::new(format!("{name:?} cannot name a site: {rule}"), "Give one such as shop.")
            })
        };
        Ok(PageSelection {
            site_name: self.site.as_deref().map(named).transpose()?,
            expect_status: self.expect_status,
            targets: self.targets.clone(),
            list: self.urls.clone(),
            sitemap: self.sitemap.clone(),
            routes: self.route.clone(),
            found_routes: Vec::new(),
            max_pages: self.max_pages,
            share: self.shard.as_deref().map(str::parse).transpose()?,
        })
    }

    pub fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let plan = Plan::new(self.options(context)?, Purpose::Audit, context);
        let is_open_ended = self.crawl || self.selection()?.has_sitemap();
        let max_pages = self.max_pages.unwrap_or(if is_open_ended { DEFAULT_MAX_PAGES } else { usize::MAX });
        Ok(Plan {
            vars: self.given.vars()?,
            tells_timings: self.timings,
            saves_captures: self.save_captures,
            review: self.vision.review(&context.project, context.network())?,
            cause_time: Duration::from_secs(self.cause_time.unwrap_or(DEFAULT_CAUSE_SECONDS).min(3600)),
            picture_height: match () {
                () if self.is_for_pictures || (self.targets.is_empty() && !self.live && !is_open_ended) => {
                    MAX_HEIGHT
                }
                () if is_open_ended && max_pages > MANY_PAGES => TILE_HEIGHT,
                () => plan.picture_height,
            },
            jobs: self.jobs.unwrap_or(plan.jobs),
            max_pages,
            crawl_depth: self.crawl.then_some(self.depth.unwrap_or(DEFAULT_CRAWL_DEPTH)),
            ..plan
        })
    }

    fn rules(&self) -> Result<Selection, Failure> {
        let tier = if self.full { Tier::Full } else { Tier::Default };
        let chosen = Selection::choose(&split_names(&self.only), &split_names(&self.skip), tier, self.quick)?;
        match chosen.those(|rule| self.storybook.is_none() || rule.runs_on_stories()) {
            left if left.rules().is_empty() => Err(Failure::new(
                "these rules are about whole pages, which stories are not",
                "Audit the app's pages for them.",
            )),
            left => Ok(left),
        }
    }

    /// The flag's take the place of the config's. Of those, one that bears on no chosen rule is left out.
    fn conditions(&self, config: &Config) -> Result<Vec<Condition>, Failure> {
        let (names, chosen) = (split_names(&self.vary), self.rules()?);
        let is_idle = |one: &Condition| conditions::rules_under(*one, &chosen, true).rules().is_empty();
        let mut all: Vec<Condition> = match &names[..] {
            [] => config.vary.iter().copied().filter(|one| !is_idle(one)).collect(),
            [only] if only == "none" => Vec::new(),
            names => names.iter().map(|name| name.parse()).collect::<Result<_, _>>()?,
        };
        if let Some(idle) = all.iter().find(|one| is_idle(one)) {
            let error = format!("{idle} bears on none of the rules that these options leave");
            return Err(Failure::new(error, "Leave --quick out, or add layout to --only."));
        }
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    /// With those that its conditions are there for.
    fn rules_with(&self, vary: &[Condition]) -> Result<Selection, Failure> {
        let (chosen, skipped) = (self.rules()?, split_names(&self.skip));
        let is_brought = |rule: &Rule| {
            vary.iter().any(|condition| conditions::brings(*condition, rule, &chosen))
                && !skipped.iter().any(|name| name == rule.name || name == rule.category.name())
        };
        Ok(Selection::of(|rule| chosen.has(rule.name) || is_brought(rule)))
    }

    fn widths(&self, context: &Context) -> Result<Vec<u32>, Failure> {
        self.width.iter().try_for_each(|width| check_width(*width))?;
        let mut usual: Vec<u32> =
            context.project.config.viewports.iter().map(|viewport| viewport.width).collect();
        if usual.is_empty() {
            usual = Viewport::STANDARD.map(|viewport| viewport.width).to_vec();
        }
        Ok(match (&self.width[..], self.quick) {
            ([], true) => usual.into_iter().max().into_iter().collect(),
            ([], false) => usual,
            (widths, _) => widths.to_vec(),
        })
    }

    /// Naming a rule turns it on, although the config has it off.
    fn rule_names(&self, context: &Context) -> Result<Vec<String>, Failure> {
        let (config, named) = (&context.project.config, split_names(&self.only));
        let is_on = |rule: &&&Rule| {
            named.iter().any(|name| name == rule.name)
                || config.level_of(rule.name, rule.category.name()) != Some(Setting::Off)
        };
        let chosen = self.rules_with(&self.conditions(config)?)?;
        let names: Vec<String> =
            chosen.rules().iter().filter(is_on).map(|rule| rule.name.to_owned()).collect();
        match names.is_empty() {
            true => {
                Err(Failure::new("the config turns off every rule that is left", "Name one with --only."))
            }
            false => Ok(names),
        }
    }

    fn engines(&self, context: &Context) -> Result<Vec<EngineName>, Failure> {
        let (mut seen, own) = (std::collections::HashSet::new(), context.engine_name());
        let asked = [&self.engine, &context.options.engines].into_iter().find(|engines| !engines.is_empty());
        let mut engines = asked.cloned().unwrap_or(vec![own]);
        engines.retain(|engine| seen.insert(*engine));
        if self.live && engines != [own] {
            let error = format!("the open page is in {own}, and a live audit has no other engine");
            return Err(Failure::new(error, "Audit its address, or start over with another --engine."));
        }
        Ok(engines)
    }

    pub fn options(&self, context: &Context) -> Result<RunOptions, Failure> {
        let config = &context.project.config;
        let source = self
            .source
            .as_ref()
            .map_or(Ok(context.workspace().root.clone()), |source| context.workspace().readable(source))?;
        Ok(RunOptions {
            rules: self.rule_names(context)?,
            widths: self.widths(context)?,
            sweep: self.width.is_empty()
                && !self.quick
                && !self.is_for_pictures
                && config.sweep != Some(false),
            // The open page is whatever device `emulate` has made it.
            devices: if self.live {
                Vec::new()
            } else {
                DeviceRange::all_of(config.viewports.iter().map(|own| (own.width, own.device())))
            },
            axe_tags: config.axe_tags.clone(),
            explore: self.full && !self.live,
            vary: self.conditions(config)?,
            wcag: match self.wcag {
                Some(Level::Aa) => WcagLevel::Aa,
                Some(Level::Aaa) => WcagLevel::Aaa,
                None => config.wcag.unwrap_or_default(),
            },
            config: context.project.file.as_ref().map(|file| file.display().to_string()),
            base_url: self.base_url.clone(),
            storybook: self.storybook.clone(),
            mask: self.mask.clone(),
            as_is: self.as_is,
            engines: RunOptions::stored_form(self.engines(context)?),
            lockdown: self.lockdown || context.options.origins.lockdown,
            allow_origin: split_names(&[&self.allow_origin[..], &context.options.origins.allowed].concat()),
            source: source.display().to_string(),
            directory: context.workspace().root.display().to_string(),
            ..RunOptions::default()
        })
    }
}
