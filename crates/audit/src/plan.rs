//! How to look at each page of a run, and what for.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pageglass_engine::cores;
use pageglass_engine::engine::Engine;
use pageglass_model::artifact::Exchange;
use pageglass_model::device::{Device, DeviceRange};
use pageglass_model::identity::Place;
use pageglass_model::run::{BrowserOptions, RunOptions};
use pageglass_model::surroundings::Surroundings;
use pageglass_model::{Failure, Finding, Settings, Viewport};
use pageglass_project::Project;
use pageglass_project::fetch::Network;
use pageglass_rules::Selection;
use pageglass_services::figma;
use pageglass_services::vision::Review;
use pageglass_session::command::{Context, Isolation};
use pageglass_session::vars::Vars;
use pageglass_store::runs::MANY_PAGES;
use pageglass_store::visual::TILE_HEIGHT;

pub const DEFAULT_CAUSE_SECONDS: u64 = 20;

const MOST_USUAL_JOBS: usize = 4;
/// A screenshot costs time by its area. What lies further down is pictured only where it has a finding.
const USUAL_PICTURE_HEIGHT: u32 = 3 * TILE_HEIGHT;

#[derive(Clone)]
pub enum Purpose {
    Audit,
    /// To see what became of `chosen`. Only findings that are not `known` get causes and pictures.
    Recheck {
        chosen: Vec<Finding>,
        known: HashSet<String>,
        /// By finding id.
        places: BTreeMap<String, Place>,
        surroundings: Arc<Surroundings>,
    },
    /// To get the cause and the pictures of one finding.
    Explain {
        id: String,
    },
    /// To learn whether the styles that the fixes of these findings touch have changed. No rule is run.
    ReadStyles {
        fixed: Vec<Finding>,
    },
}

impl Purpose {
    pub fn attends_to(&self, finding: &Finding) -> bool {
        match self {
            Self::Audit => true,
            Self::Recheck { known, .. } => !known.contains(&finding.id),
            Self::Explain { id } => *id == finding.id,
            Self::ReadStyles { .. } => false,
        }
    }
}

#[derive(Clone)]
pub struct Plan {
    pub rules: Selection,
    pub settings: Settings,
    /// Narrowest first: a page that sizes itself once, at load, then still fits the others.
    pub viewports: Vec<Viewport>,
    /// Set for a visit as one of the run's devices.
    pub device: Option<DeviceRange>,
    /// What the visits as the narrower devices have left.
    pub earlier: Arc<Carried>,
    /// A visit as a wider device follows.
    pub has_successor: bool,
    pub options: RunOptions,
    /// Stored with the options. They name files of this machine, so shards do not compare them.
    pub browser: BrowserOptions,
    pub purpose: Purpose,
    /// Findings in hidden states, whose steps are taken again.
    pub revisits: Vec<Finding>,
    pub project: Arc<Project>,
    /// For the steps of a login or a state.
    pub vars: Vars,
    /// Whether a recorded step that wrote to the server may be taken again.
    pub repeats_writes: bool,
    /// For the causes and fixes of one page.
    pub cause_time: Duration,
    /// How far down a page without a baseline is pictured.
    pub picture_height: u32,
    pub jobs: usize,
    /// How many more loads of each page may work beside it.
    pub replicas: usize,
    pub max_pages: usize,
    pub crawl_depth: Option<u32>,
    /// So many pages that a fault which they share is looked into only once.
    pub is_large: bool,
    /// The ids that an earlier engine has found on this page, and has given causes and pictures.
    pub explained: HashSet<String>,
    /// Whether source maps are fetched to learn which files each page is made of.
    pub reads_maps: bool,
    pub review: Option<Review>,
    pub tells_timings: bool,
    pub saves_captures: bool,
}

/// What a page's visit as one device leaves for that as the next, since their files are the page's.
#[derive(Clone, Default)]
pub struct Carried {
    pub screenshots: usize,
    pub surroundings: Surroundings,
    pub exchanges: Vec<Exchange>,
}

impl Plan {
    pub fn new(options: RunOptions, purpose: Purpose, context: &Context) -> Self {
        let (config, mut widths) = (&context.project.config, options.widths.clone());
        widths.sort_unstable();
        widths.dedup();
        let plan = Self {
            rules: Selection::of(|rule| options.rules.iter().any(|name| name == rule.name)),
            settings: Settings {
                wcag: options.wcag,
                thresholds: config.thresholds.clone(),
                is_story: options.storybook.is_some(),
                axe_tags: options.axe_tags.clone(),
                max_axe_violations: config.capturing.max_axe_violations,
                max_overlap_texts: config.capturing.max_overlap_texts,
                ..Settings::default()
            },
            viewports: Vec::new(),
            device: None,
            earlier: Arc::default(),
            has_successor: false,
            options,
            browser: browser_options(context),
            purpose,
            revisits: Vec::new(),
            project: context.project.clone(),
            vars: Vars::new(),
            repeats_writes: false,
            cause_time: Duration::from_secs(DEFAULT_CAUSE_SECONDS),
            picture_height: USUAL_PICTURE_HEIGHT,
            jobs: config.jobs.unwrap_or(cores().min(MOST_USUAL_JOBS)),
            replicas: 0,
            max_pages: usize::MAX,
            crawl_depth: None,
            is_large: false,
            explained: HashSet::new(),
            reads_maps: false,
            review: None,
            tells_timings: false,
            saves_captures: false,
        };
        Self { viewports: widths.into_iter().map(|width| plan.viewport_at(width)).collect(), ..plan }
    }

    /// With the frame that its options name, if they name one.
    pub fn with_design(mut self, context: &Context) -> Result<Self, Failure> {
        let design = self.options.design.as_ref().map(|source| figma::load(source, &context.project));
        self.settings.design = design.transpose()?.map(Arc::new);
        Ok(self)
    }

    /// The run's own origins hold for its steps and its requests too.
    pub(crate) fn network(&self, context: &Context) -> Network {
        Network { origins: (&self.options).into(), ..context.network() }
    }

    pub(crate) fn isolation(&self, engine: Arc<dyn Engine>) -> Isolation {
        let (origins, source) = (Some((&self.options).into()), Some(self.options.source.clone().into()));
        Isolation { origins, source, engine: Some(engine), ..Isolation::default() }
    }

    /// One of its own viewports, or else as tall as the config says, if it has one of this width.
    pub fn viewport_at(&self, width: u32) -> Viewport {
        if let Some(&own) = self.viewports.iter().find(|own| own.width == width) {
            return own;
        }
        let configured = self.project.config.viewports.iter().find(|viewport| viewport.width == width);
        configured
            .and_then(|own| own.height)
            .map_or(Viewport::of_width(width), |height| Viewport { width, height })
    }

    /// Whether this width is the visit's own, and not another device's.
    pub(crate) fn covers(&self, width: u32) -> bool {
        self.device.is_none_or(|range| range.contains(width))
    }

    pub(crate) fn emulated(&self) -> Device {
        self.device.map(|range| range.device).unwrap_or_default()
    }

    pub(crate) fn attends_to(&self, finding: &Finding) -> bool {
        self.purpose.attends_to(finding) && !self.explained.contains(&finding.id)
    }

    /// Each condition that is asked for gets as long as the page itself.
    pub(crate) fn time_for_conditions(&self, deadline: Duration) -> Duration {
        deadline.saturating_mul(self.options.vary.len() as u32)
    }

    pub fn first_viewport(&self) -> Viewport {
        self.viewports.first().copied().unwrap_or(Viewport::PHONE)
    }

    /// `at_once` of the pages can run side by side. The jobs that are left over go to replicas.
    pub(crate) fn for_many(&self, pages: usize, at_once: usize) -> Self {
        let jobs = self.jobs.min(at_once).max(1);
        let replicas = (self.jobs.min(cores()).min(MOST_USUAL_JOBS) / jobs).saturating_sub(1);
        Self { jobs, replicas, is_large: pages > MANY_PAGES, ..self.clone() }
    }

    /// The load of its route is measured by itself. With widths of its own, it has no others to sweep.
    pub(crate) fn for_state(&self, widths: &[u32]) -> Self {
        let mut plan = self.clone();
        plan.rules = self.rules.those(|rule| !rule.is_about_the_load());
        if !widths.is_empty() {
            plan.viewports = widths
                .iter()
                .filter(|width| self.covers(**width))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(|width| self.viewport_at(*width))
                .collect();
            (plan.options.widths, plan.options.sweep) = (widths.to_vec(), false);
        }
        plan
    }
}

fn browser_options(context: &Context) -> BrowserOptions {
    let launch = &context.browser.launch;
    let text = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    BrowserOptions {
        storage_state: text(&launch.storage_state),
        chrome_arg: launch.chrome_arg.clone(),
        proxy: launch.proxy.clone(),
        insecure: launch.insecure,
        stealth: launch.stealth,
        headed: launch.headed,
        chromium: text(&launch.chromium),
        firefox: text(&launch.firefox),
        webkit: text(&launch.webkit),
        timeout: context.options.timeout.map(|timeout| timeout.as_secs()),
    }
}
