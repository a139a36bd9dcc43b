//! Everything that was measured of one page in one condition.

use schemars::{Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::artifact::*;
use crate::design::{Counterparts, Opinion};
use crate::probe::{Answers, Probe, Reach};
use crate::run::{DEFAULT_STATE, GapKind, PageResult};
use crate::visual::Difference;
use crate::{EngineName, Viewport};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaptureKey {
    /// The target as it was requested.
    pub url: String,
    pub final_url: String,
    pub state: String,
    pub viewport: Viewport,
    pub theme: String,
    pub engine: EngineName,
}

impl CaptureKey {
    /// For a capture that is put together after the page was closed.
    pub fn of(page: &PageResult, viewport: Viewport) -> Self {
        Self {
            url: page.url.clone(),
            final_url: page.final_url.clone().unwrap_or_default(),
            state: page.state.clone().unwrap_or(DEFAULT_STATE.into()),
            viewport,
            theme: "light".into(),
            engine: page.engine(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Artifact<T> {
    /// No selected rule needs it in this capture.
    #[default]
    NotGathered,
    Present(T),
    /// Part of it, and why not the rest.
    Truncated(T, String),
    Unsupported(String),
    Failed(String),
}

impl<T> Artifact<T> {
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Present(value) | Self::Truncated(value, _) => Some(value),
            _ => None,
        }
    }

    /// Present, unless there is a reason why some of it is missing.
    pub fn partial(value: T, missing: Option<String>) -> Self {
        match missing {
            Some(reason) => Self::Truncated(value, reason),
            None => Self::Present(value),
        }
    }

    fn gap(&self) -> Option<(GapKind, &str)> {
        match self {
            Self::NotGathered | Self::Present(_) => None,
            Self::Truncated(_, reason) => Some((GapKind::Truncated, reason)),
            Self::Unsupported(reason) => Some((GapKind::Unsupported, reason)),
            Self::Failed(reason) => Some((GapKind::Failed, reason)),
        }
    }
}

impl<T> Artifact<Vec<T>> {
    pub fn items(&self) -> &[T] {
        self.value().map_or(&[], Vec::as_slice)
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&T) -> bool) {
        if let Self::Present(items) | Self::Truncated(items, _) = self {
            items.retain(is_kept);
        }
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        match self {
            Self::Present(items) | Self::Truncated(items, _) => items,
            _ => &mut [],
        }
    }
}

/// How often an artifact is gathered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Once, before anything disturbs the loaded page.
    Load,
    /// Once, with lazy content in and animations ended.
    Page,
    /// At each viewport.
    Viewport,
    /// At each viewport and each width of the sweep.
    Sweep,
    /// Once, under other conditions: zoomed, dark, or with reduced motion.
    Trial,
    /// At each viewport, after all the above: it works the page, which may leave it changed.
    Interaction,
    /// At each viewport, last of all and with nothing but GET let out: it presses and opens things.
    Exploration,
    /// Once, at the end: what the document declares, and records of what happened.
    Record,
}

macro_rules! reach {
    (top_frame) => {
        Reach::TopFrame
    };
    (each_frame) => {
        Reach::EachFrame
    };
}

macro_rules! artifacts {
    ($($field:ident: $type:ty, $need:ident, $scope:ident $(, $reach:ident($name:ident in $script:literal))?;)+) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        pub struct Capture {
            pub key: CaptureKey,
            $(#[serde(default)] pub $field: Artifact<$type>,)+
        }

        /// The name of an artifact. Needs sort in the order in which they are gathered.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Need { $($need),+ }

        impl Need {
            pub fn scope(self) -> Scope {
                match self { $(Self::$need => Scope::$scope),+ }
            }

            pub fn probe(self) -> Option<Probe> {
                match self {
                    $($(Self::$need => Some(Probe { script: $script, name: stringify!($name), reach: reach!($reach) }),)?)+
                    _ => None,
                }
            }
        }

        /// Each probe with what it must return. The page scripts' types are made from this.
        pub fn probe_schemas(generator: &mut SchemaGenerator) -> Vec<(Probe, Schema)> {
            vec![$($((
                Probe { script: $script, name: stringify!($name), reach: reach!($reach) },
                generator.subschema_for::<$type>(),
            ),)?)+]
        }

        impl Capture {
            pub fn new(key: CaptureKey) -> Self {
                Self { key, $($field: Artifact::NotGathered),+ }
            }

            pub fn has(&self, need: Need) -> bool {
                match need { $(Need::$need => self.$field.value().is_some()),+ }
            }

            /// Why the artifact is missing or incomplete, if it is.
            pub fn gap(&self, need: Need) -> Option<(GapKind, &str)> {
                match need { $(Need::$need => self.$field.gap()),+ }
            }

            /// Reads a probe's answers as its artifact. One that has no probe stays as it is.
            pub fn fill<A: Answers>(&mut self, need: Need, answers: A) -> Result<(), A::Error> {
                match need {
                    $($(Need::$need => {
                        let (value, missing) = answers.$reach()?;
                        self.$field = Artifact::partial(value, missing);
                    })?)+
                    _ => {}
                }
                Ok(())
            }

            pub fn decline(&mut self, need: Need, reason: String) {
                match need { $(Need::$need => self.$field = Artifact::Unsupported(reason)),+ }
            }

            pub fn fail(&mut self, need: Need, reason: String) {
                match need { $(Need::$need => self.$field = Artifact::Failed(reason)),+ }
            }
        }
    };
}

impl Capture {
    /// With every time that rules judge this much longer.
    pub fn slowed(&self, factor: f64) -> Self {
        let mut slowed = self.clone();
        let mut times: Vec<&mut f64> = Vec::new();
        if let Artifact::Present(Vitals { ttfb_ms, fcp_ms, interactive_ms, largest_paint, .. }) =
            &mut slowed.vitals
        {
            times.extend([fcp_ms, interactive_ms].into_iter().flatten().chain([ttfb_ms]));
            times.extend(largest_paint.as_mut().map(|paint| &mut paint.at_ms));
        }
        for Request { delivery, .. } in slowed.requests.items_mut() {
            let Delivery { waited_ms, took_ms, .. } = &mut **delivery;
            times.extend([waited_ms, took_ms].into_iter().flatten());
        }
        times.extend(slowed.long_tasks.items_mut().iter_mut().map(|task| &mut task.duration_ms));
        times.extend(slowed.inputs.items_mut().iter_mut().map(|input| &mut input.duration_ms));
        times.into_iter().for_each(|time| *time *= factor);
        slowed
    }
}

// A row is the field, its type, its `Need`, its `Scope` and its probe: a function in a file of `crates/page/js/probes`.
// What takes more than one call into the page has no probe, and a gatherer in Rust.
// Those that disturb the page (scrolling it, painting on it, moving focus) come last.
artifacts! {
    vitals: Vitals, Vitals, Load;
    long_tasks: Vec<LongTask>, LongTasks, Load;
    load_requests: Vec<Request>, LoadRequests, Load;
    inputs: Vec<SlowInput>, Inputs, Page, top_frame(slowInputs in "inputs");
    paint: Paint, Paint, Page;
    never_came: Vec<String>, NeverCame, Page;
    overflows: Vec<Overflow>, Overflows, Sweep, each_frame(overflows in "overflow");
    cuts: Vec<Cut>, Cuts, Sweep, each_frame(cuts in "cuts");
    collisions: Vec<Collision>, Collisions, Sweep, each_frame(collisions in "collisions");
    covers: Vec<Cover>, Covers, Sweep, each_frame(covers in "covers");
    squeezes: Vec<Squeeze>, Squeezes, Sweep, each_frame(squeezes in "squeezes");
    broken_words: Vec<BrokenWords>, BrokenWords, Sweep, each_frame(brokenWords in "broken-words");
    tight_text: Vec<TightText>, TightText, Sweep, each_frame(tightText in "tight-text");
    overlays: Vec<Overlay>, Overlays, Sweep, each_frame(overlays in "overlays");
    stickies: Vec<Sticky>, Stickies, Sweep, each_frame(stickies in "stickies");
    anchors: Vec<Anchor>, Anchors, Sweep, each_frame(anchors in "anchors");
    passes: Vec<Pass>, Passes, Sweep, each_frame(passes in "passes");
    clear_bars: Vec<ClearBar>, ClearBars, Sweep, each_frame(clearBars in "clear-bars");
    small_text: Vec<SmallText>, SmallText, Sweep, each_frame(smallText in "small-text");
    arrangements: Vec<Arrangement>, Arrangements, Sweep, each_frame(arrangement in "arrangement");
    oddities: Vec<Oddity>, Oddities, Sweep, each_frame(oddities in "oddities");
    shell_panes: Vec<ShellPane>, ShellPanes, Viewport, each_frame(shellPanes in "shell");
    targets: Vec<Target>, Targets, Viewport, each_frame(targets in "targets");
    images: Vec<Image>, Images, Viewport, each_frame(images in "content");
    leaks: Vec<Leak>, Leaks, Viewport, each_frame(leaks in "content");
    image_sizes: Vec<ImageSize>, ImageSizes, Viewport, each_frame(imageSizes in "unfinished");
    fillers: Vec<Filler>, Fillers, Viewport, each_frame(fillers in "unfinished");
    empty_lists: Vec<Element>, EmptyLists, Viewport, each_frame(emptyLists in "unfinished");
    fields: Vec<Field>, Fields, Viewport, each_frame(fields in "controls");
    link_texts: Vec<LinkText>, LinkTexts, Viewport, each_frame(linkTexts in "links");
    expanders: Vec<Expander>, Expanders, Viewport, each_frame(expanders in "controls");
    movers: Vec<Mover>, Movers, Viewport, each_frame(movers in "motion");
    axe: Vec<AxeViolation>, Axe, Viewport, each_frame(axeViolations in "axe");
    text_colors: Vec<TextColors>, TextColors, Viewport;
    visual: Difference, Visual, Viewport;
    renderings: Vec<Rendering>, Renderings, Viewport;
    counterparts: Counterparts, Counterparts, Viewport;
    opinions: Vec<Opinion>, Opinions, Viewport;
    calm_movers: Vec<Mover>, CalmMovers, Trial, each_frame(movers in "motion");
    dark_text: Vec<TextColors>, DarkText, Trial;
    zoom_cuts: Vec<Cut>, ZoomCuts, Trial, each_frame(cuts in "cuts");
    walk: Walk, Walk, Interaction;
    dead_popups: Vec<Element>, DeadPopups, Exploration;
    hover_menus: Vec<HoverMenu>, HoverMenus, Exploration;
    dead_tooltips: Vec<Element>, DeadTooltips, Exploration;
    traps: Vec<Trap>, Traps, Exploration;
    console: Vec<ConsoleMessage>, Console, Record;
    exceptions: Vec<Exception>, Exceptions, Record;
    requests: Vec<Request>, Requests, Record;
    blocked: Vec<String>, Blocked, Record;
    logged: Vec<ConsoleMessage>, Logged, Record;
    issues: Vec<Issue>, Issues, Record;
    habits: Vec<Habit>, Habits, Record, each_frame(habits in "habits");
    statements: Vec<Habit>, Statements, Record;
    source_maps: Vec<(String, String)>, SourceMaps, Record;
    head: Head, Head, Record, top_frame(head in "document");
    repeated_ids: Vec<RepeatedId>, RepeatedIds, Record, each_frame(repeatedIds in "document");
    prose: Vec<Prose>, Prose, Record, each_frame(prose in "document");
    embeds: Vec<Embed>, Embeds, Record, top_frame(embeds in "document");
    exposure: Exposure, Exposure, Record, top_frame(exposure in "exposure");
    outward_links: Vec<OutwardLink>, OutwardLinks, Record, top_frame(outwardLinks in "links");
    fonts: Fonts, Fonts, Record, top_frame(fonts in "fonts");
    theme: Theme, Theme, Record, top_frame(theme in "theme");
    cascade: Cascade, Cascade, Record, top_frame(cascade in "usage");
    breaches: Vec<Breach>, Breaches, Record;
    dead_links: Vec<DeadLink>, DeadLinks, Record;
    memory: Memory, Memory, Record;
    lighthouse: LighthouseReport, Lighthouse, Record;
    traffic: TrafficPair, Traffic, Record;
    deployments: Deployments, Deployments, Record;
}
