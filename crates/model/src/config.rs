//! What `pageglass.json` holds. Its doc comments are the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::device::Device;
use crate::named::named;
use crate::settings::Thresholds;
use crate::text::matches_whole;
use crate::{Condition, Severity, WcagLevel};

pub const VERSION: u32 = 1;

/// A pageglass project: what to audit, and by which rules
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The JSON Schema, for editors
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The format's version, 1
    pub version: Option<u32>,
    /// The project's name, for its readers
    pub name: Option<String>,
    /// What routes are below: a URL, or a folder to serve
    pub base_url: Option<String>,
    /// A server to start for the run, in place of base_url
    pub preview: Option<Preview>,
    /// What `audit` checks when it is given no target
    #[schemars(with = "Vec<Short<String, Route>>")]
    pub routes: Vec<Route>,
    /// States that routes name, each as its steps
    pub states: BTreeMap<String, Vec<Step>>,
    /// One sign-in, shared by every page of the site
    pub login: Option<Login>,
    /// In place of 375x812, 768x1024 and 1440x900
    #[schemars(with = "Vec<Short<Size, NamedViewport>>")]
    pub viewports: Vec<NamedViewport>,
    /// False leaves out the layout sweep from 320 to 1920 px
    pub sweep: Option<bool>,
    /// Conditions that `audit` also checks each page under
    pub vary: Vec<Condition>,
    /// Such as de-DE
    pub locale: Option<String>,
    /// Such as Europe/Berlin
    pub timezone: Option<String>,
    /// What prefers-color-scheme answers
    pub color_scheme: Option<ColorScheme>,
    /// What prefers-reduced-motion answers
    pub reduced_motion: Option<bool>,
    /// Of axe-core's rules, only those with one of these tags, such as wcag2a or best-practice
    pub axe_tags: Vec<String>,
    /// The WCAG level
    pub wcag: Option<WcagLevel>,
    /// By rule or category: off, or the severity of its findings
    pub rules: BTreeMap<String, Level>,
    /// The limits that rules judge by
    pub thresholds: Thresholds,
    /// JSON Schemas that responses must keep to
    pub contracts: Vec<Contract>,
    /// Findings to leave out, each with its reason
    pub ignore: Vec<Ignore>,
    /// The least severity that makes the exit code 2, or off
    pub fail_on: Option<Level>,
    /// Contact nothing but the targets' origins and allow_origins
    pub lockdown: bool,
    /// Other origins that lockdown lets through
    pub allow_origins: Vec<String>,
    /// Check links with the page's cookies, although a link may then act as that user
    pub check_links_signed_in: bool,
    /// More secrets to mask
    pub redact: Redaction,
    /// Selectors of dynamic content, painted grey in screenshots and never compared
    pub mask: Vec<String>,
    /// Which runs are kept
    pub retention: Retention,
    /// How many pages are audited at once
    pub jobs: Option<usize>,
    /// The model that `audit --vision` asks
    pub vision: Vision,
    #[serde(skip)]
    pub capturing: Capturing,
}

/// How pages are captured for the tools that pageglass stands in for. No key of ours sets it.
#[derive(Debug, Clone, Default)]
pub struct Capturing {
    /// Pictures end with the viewport.
    pub first_screen_only: bool,
    /// The accessibility tree is stored at each viewport.
    pub keeps_trees: bool,
    /// A page's result has its `style_counts`.
    pub counts_styles: bool,
    /// For a page's answer and its load event together.
    pub load_limit: Option<Duration>,
    /// How many pictures may be taken until two are alike, and the pause between them.
    pub stability: Option<(u32, Duration)>,
    pub max_axe_violations: Option<usize>,
    pub max_overlap_texts: Option<usize>,
}

named!(Provider { OpenAi = "openai", Anthropic = "anthropic" });

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Vision {
    /// True lets an agent ask for a review over MCP, and false forbids any
    pub allow_screenshots: Option<bool>,
    /// The API that the model speaks [default: openai]
    pub provider: Option<Provider>,
    /// Such as http://localhost:11434/v1 [default: the provider's own]
    pub url: Option<String>,
    /// The model's name
    pub model: Option<String>,
    /// What the design is meant to be, or a file that says so
    pub brief: Option<String>,
    /// For the answer about one page [default: 120]
    pub timeout_seconds: Option<u64>,
}

/// A pipe line.
pub type Step = Map<String, Value>;

/// Only for the schema: a shorthand is spelt out before it is read.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Short<Brief, Whole> {
    Brief(Brief),
    Whole(Whole),
}

/// A width, or "375x812".
type Size = Short<u32, String>;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a command line, or a list of its words")]
pub enum CommandLine {
    ForShell(String),
    Words(Vec<String>),
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Preview {
    /// A line for the shell, or a program and its arguments
    pub command: CommandLine,
    /// Where it answers once it is ready [default: base_url]
    pub url: Option<String>,
    /// Its working directory [default: the config's folder]
    pub cwd: Option<String>,
    /// Variables to add to its environment
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// How long it may take to answer [default: 60000]
    pub ready_timeout_ms: Option<u64>,
    /// How long it may take to end before it is killed [default: 3000]
    pub terminate_timeout_ms: Option<u64>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Such as /pricing, or a whole URL
    pub path: String,
    /// For its readers
    pub name: Option<String>,
    /// Console errors, 401 and 403 are critical here
    #[serde(default)]
    pub critical: bool,
    /// A selector that must be visible before anything is checked
    pub wait_for: Option<String>,
    /// A further wait after that
    pub settle_ms: Option<u64>,
    /// It is an error page, and must answer with this status, such as 404
    pub expect_status: Option<u16>,
    /// Audited besides the page as it loads
    #[serde(default)]
    #[schemars(with = "Vec<Short<String, State>>")]
    pub states: Vec<State>,
    /// False visits it signed out
    pub login: Option<bool>,
    /// More selectors of dynamic content
    #[serde(default)]
    pub mask: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// Its name in findings and baselines
    pub name: String,
    /// Pipe lines, taken after the route has loaded [default: those of this name in states]
    #[serde(default)]
    pub steps: Vec<Step>,
    /// The only widths at which it exists, such as a phone's menu has
    #[serde(default)]
    pub widths: Vec<u32>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Login {
    /// Pipe lines that sign in. A {{name}} comes from PAGEGLASS_SECRET_NAME or --var
    pub steps: Vec<Step>,
    /// A flow file whose steps do
    pub flow: Option<String>,
    /// A login that `state save` or Playwright stored
    pub storage_state: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamedViewport {
    /// For `approve --viewport`
    pub name: Option<String>,
    /// In CSS pixels
    pub width: u32,
    /// [default: that of a device of this width]
    pub height: Option<u32>,
    /// The viewport meta tag decides how wide the page is laid out, as on a phone
    #[serde(default)]
    pub is_mobile: bool,
    /// A touch screen in place of a mouse
    #[serde(default)]
    pub has_touch: bool,
    /// Device pixels to a CSS pixel [default: 1]
    pub device_scale_factor: Option<f64>,
}

impl NamedViewport {
    pub fn device(&self) -> Device {
        let scale = self.device_scale_factor.filter(|scale| *scale != 1.0);
        Device { is_mobile: self.is_mobile, has_touch: self.has_touch, scale }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    /// A path or a whole URL, in which * is any text
    pub url: String,
    /// [default: any]
    pub method: Option<String>,
    /// The schema of a successful response's body, or the name of its file
    pub schema: Value,
}

impl Contract {
    pub fn covers(&self, method: &str, url: &url::Url) -> bool {
        let spellings =
            [url.path(), &url[url::Position::BeforePath..], &url[..url::Position::AfterPath], url.as_str()];
        self.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
            && spellings.iter().any(|address| matches_whole(address, &self.url))
    }
}

named!(ColorScheme { Light = "light", Dark = "dark" });

named!(Level { Off = "off", Info = "info", Warning = "warning", Critical = "critical" });

impl Level {
    pub fn severity(self) -> Option<Severity> {
        Severity::ALL.iter().copied().find(|severity| severity.name() == self.name())
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    /// A rule, a category or an axe-core id
    pub rule: Option<String>,
    /// The element, or one around it
    pub selector: Option<String>,
    /// A path, in which * is any text
    pub route: Option<String>,
    /// Why this is no fault
    pub reason: String,
}

impl Ignore {
    pub fn covers_route(&self, route: &str) -> bool {
        let path = route.split('?').next().unwrap_or(route);
        self.route
            .as_ref()
            .is_none_or(|pattern| matches_whole(route, pattern) || matches_whole(path, pattern))
    }
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Redaction {
    /// Elements whose text and picture are secret
    pub selectors: Vec<String>,
    /// Regular expressions that match secrets
    pub patterns: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// How many of the newest runs [default: 100]
    #[serde(alias = "keep_runs")]
    pub runs: Option<usize>,
    /// And none older than this
    pub days: Option<u32>,
}

impl Config {
    pub fn base(&self) -> Option<&str> {
        self.preview.as_ref().and_then(|preview| preview.url.as_deref()).or(self.base_url.as_deref())
    }

    /// A rule's own entry beats its category's.
    pub fn level_of(&self, rule: &str, category: &str) -> Option<Level> {
        self.rules.get(rule).or(self.rules.get(category)).copied()
    }
}
