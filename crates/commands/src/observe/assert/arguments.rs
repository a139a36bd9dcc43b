//! What `assert` takes, and the combinations that it refuses.

use pageglass_model::Failure;
use pageglass_session::arguments::scalar_text;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::states::{self, StateFlags};
use crate::observe::records;
use crate::observe::records::Since;

const MAX_SECONDS: f64 = 600.0;
const TARGET: &str = "uid selector role name text xy exact nth";
const COMPARATORS: &str = "equals contains matches";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    Text,
    Value,
    Url,
    State,
    Visible,
    Hidden,
    #[value(alias = "count")]
    #[serde(alias = "count")]
    Exists,
    Console,
    #[value(aliases = ["network", "network-request"])]
    #[serde(alias = "network", alias = "network-request", alias = "network_request")]
    Request,
    #[value(alias = "no_console_errors")]
    #[serde(alias = "no_console_errors")]
    NoConsoleErrors,
    #[value(aliases = ["no_network_errors", "no-failed-requests"])]
    #[serde(alias = "no_network_errors", alias = "no-failed-requests", alias = "no_failed_requests")]
    NoNetworkErrors,
    #[value(aliases = ["no_script_errors", "no-js-errors", "no_js_errors", "no-page-errors"])]
    #[serde(alias = "no_script_errors", alias = "no-js-errors", alias = "no_js_errors")]
    #[serde(alias = "no-page-errors", alias = "no_page_errors")]
    NoScriptErrors,
    #[value(alias = "no_errors")]
    #[serde(alias = "no_errors")]
    NoErrors,
}

impl What {
    pub fn is_about_errors(self) -> bool {
        matches!(self, Self::NoConsoleErrors | Self::NoNetworkErrors | Self::NoScriptErrors | Self::NoErrors)
    }

    /// The arguments that mean something to it. Any other would be ignored, and so check less than it seems to.
    fn arguments(self) -> String {
        match self {
            Self::Text | Self::Value => format!("{TARGET} {COMPARATORS} not"),
            Self::Url => format!("{COMPARATORS} pattern not"),
            Self::State | Self::Visible | Self::Hidden => format!("{TARGET} state not"),
            Self::Exists => format!("{TARGET} count min max not"),
            Self::Console => format!("{COMPARATORS} level count min max since not"),
            Self::Request => format!("{COMPARATORS} url path origin method status count min max since not"),
            _ => "since".into(),
        }
    }
}

/// Check a claim about the page. Exit 2 if it does not hold
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Assert {
    /// What the claim is about
    #[arg(value_enum, required = true)]
    #[serde(alias = "kind")]
    pub(super) what: Option<What>,

    /// A uid or a CSS selector, then what is expected, where no flag gives them
    #[arg(value_name = "[TARGET] [EXPECTED]", num_args = 0..=2, allow_negative_numbers = true)]
    #[serde(skip)]
    words: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    pub(super) target: Locator,

    /// It is exactly this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(deserialize_with = "scalar_text")]
    pub(super) equals: Option<String>,

    /// It holds this
    #[arg(long, alias = "includes", value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(alias = "includes", deserialize_with = "scalar_text")]
    pub(super) contains: Option<String>,

    /// A Rust regex finds a match in it
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    #[serde(alias = "regex")]
    pub(super) matches: Option<String>,

    // What a bare word gives on the command line.
    #[arg(long, hide = true, aliases = ["value", "expected"])]
    #[serde(alias = "value", alias = "expected", deserialize_with = "scalar_text")]
    #[schemars(skip)]
    pub(super) pattern: Option<String>,

    /// The opposite must hold
    #[arg(long)]
    pub(super) not: bool,

    /// visible, hidden, enabled, disabled, checked, unchecked, focused, expanded, selected…
    #[arg(long)]
    pub(super) state: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    #[schemars(skip)]
    flags: StateFlags,

    /// Exactly this many
    #[arg(long, value_name = "N", conflicts_with_all = ["min", "max"])]
    pub(super) count: Option<usize>,

    /// At least this many
    #[arg(long, value_name = "N")]
    pub(super) min: Option<usize>,

    /// At most this many
    #[arg(long, value_name = "N")]
    pub(super) max: Option<usize>,

    /// A console level
    #[arg(long, visible_alias = "type")]
    #[serde(alias = "type")]
    pub(super) level: Option<String>,

    /// Part of a request's URL (* is any text)
    #[arg(long, value_name = "PATTERN")]
    pub(super) url: Option<String>,

    /// A request's whole path
    #[arg(long)]
    pub(super) path: Option<String>,

    /// A request's origin [default with path: the page's]
    #[arg(long)]
    pub(super) origin: Option<String>,

    /// A request's method
    #[arg(long)]
    pub(super) method: Option<String>,

    /// A request's status, such as 200 or 2xx
    #[arg(long)]
    #[serde(deserialize_with = "scalar_text")]
    pub(super) status: Option<String>,

    /// Records count since the tab opened, or the page loaded [default: tab]
    #[arg(long, value_enum)]
    pub(super) since: Option<Since>,

    /// Keep trying for this many seconds
    #[arg(skip)]
    pub(super) timeout: Option<f64>,

    #[arg(from_global, id = "timeout")]
    #[serde(skip)]
    timeout_flag: Option<u64>,
}

impl Assert {
    pub(super) fn what(&self) -> What {
        self.what.unwrap_or(What::Text)
    }

    fn comparators(&self) -> usize {
        [&self.equals, &self.contains, &self.matches].into_iter().flatten().count()
    }

    /// Leaves one spelling of each claim, which is also what a step records.
    pub(super) fn normalize(&mut self) -> Result<(), Failure> {
        let hint = "Give text, value, url, state, exists, console, request or no-errors.";
        let what = self.what.ok_or_else(|| Failure::new("assert needs a what", hint))?;
        self.timeout = self.timeout.or(self.timeout_flag.map(|seconds| seconds as f64));
        self.gather_states(what);
        self.place_words(what)?;
        self.refuse_strangers(what)?;
        let refuse = |error: &str, hint: &str| Err(Failure::new(error, hint));
        let compares = matches!(what, What::Text | What::Value | What::Url);
        let comparators = self.comparators() + usize::from(self.pattern.is_some());
        let names_request = [&self.url, &self.path, &self.origin, &self.method, &self.status];
        match what {
            _ if self.timeout.is_some_and(|seconds| !(0.0..=MAX_SECONDS).contains(&seconds)) => {
                refuse("the timeout is out of range", "Give it in seconds, up to 600.")
            }
            _ if comparators > 1 || (compares && comparators == 0) => {
                refuse("assert needs exactly one comparator", "Give equals, contains or matches.")
            }
            _ if [&self.contains, &self.matches, &self.pattern, &self.url]
                .contains(&&Some(String::new())) =>
            {
                refuse("empty text is part of anything", "To check that it is empty, use equals.")
            }
            _ if self.count.is_some() && self.min.or(self.max).is_some() => {
                refuse("count cannot go with min or max", "Give one or the other.")
            }
            _ if self.min.zip(self.max).is_some_and(|(min, max)| min > max) => {
                refuse("min is above max", "Swap them.")
            }
            What::Console if comparators == 0 && self.level.is_none() => refuse(
                "assert console needs a message or a level",
                "Give equals, contains, matches or level.",
            ),
            What::Request if comparators == 0 && names_request.iter().all(|part| part.is_none()) => {
                refuse("assert request needs a path or a url", "Add a method and a status if they matter.")
            }
            _ if self.path.as_ref().is_some_and(|path| !path.starts_with('/')) => {
                refuse("a path starts with /", "To match part of a URL, use url.")
            }
            What::State | What::Visible | What::Hidden => states::parse(self.state.as_deref()).map(drop),
            _ => Ok(()),
        }?;
        records::levels(self.level.as_deref())?;
        self.status.as_deref().map(records::check_status).transpose()?;
        self.wanted_origin()?;
        self.comparison().map(drop)
    }

    fn gather_states(&mut self, what: What) {
        let implied = [(What::Visible, "visible"), (What::Hidden, "hidden")];
        let implied = implied.into_iter().filter(|(own, _)| *own == what).map(|(_, name)| name.to_owned());
        let mut names: Vec<_> = self.state.take().into_iter().chain(implied).collect();
        names.extend(std::mem::take(&mut self.flags).names());
        self.state = Some(names.join(",")).filter(|_| !names.is_empty());
        self.what = Some(if matches!(what, What::Visible | What::Hidden) { What::State } else { what });
    }

    fn place_words(&mut self, what: What) -> Result<(), Failure> {
        let mut words = std::mem::take(&mut self.words);
        let is_open = self.comparators() == 0 && self.pattern.is_none();
        match what {
            What::State if self.state.is_none() => self.state = words.pop().or(self.pattern.take()),
            What::Text | What::Value | What::Url | What::Console | What::Request if is_open => {
                let has_other_target = self.target.selector.is_some() || self.target.uid.is_some();
                let names_text = matches!(what, What::Text | What::Console)
                    && (has_other_target || !(self.target.exact || self.target.nth.is_some()));
                self.pattern = words.pop().or_else(|| self.target.text.take_if(|_| names_text));
            }
            _ => {}
        }
        let slot = match what {
            What::Text | What::Console => Some(&mut self.contains),
            What::Value => Some(&mut self.equals),
            What::Request => Some(&mut self.url),
            _ => None,
        };
        if let Some(slot) = slot.filter(|slot| slot.is_none()) {
            *slot = self.pattern.take();
        }
        if what == What::Url && self.pattern.is_none() {
            self.pattern = self.url.take().or(self.path.take());
        }
        if words.len() > 1 {
            return Err(Failure::new("assert was given a word too many", "Quote text that has spaces."));
        }
        match what {
            What::Value | What::State | What::Visible | What::Hidden | What::Exists => {
                self.target.require(words.pop())
            }
            _ => self.target.absorb(words.pop()),
        }
    }

    fn refuse_strangers(&self, what: What) -> Result<(), Failure> {
        let (taken, line) = (what.arguments(), serde_json::to_value(self).unwrap_or_default());
        let is_taken = |key: &str| taken.split(' ').chain(["what", "timeout"]).any(|own| own == key);
        let mut given = line.as_object().into_iter().flatten();
        match given.find(|(key, value)| !matches!(value, Value::Null | Value::Bool(false)) && !is_taken(key))
        {
            Some((key, _)) => Err(Failure::new(
                format!("assert {} does not take {key}", line["what"].as_str().unwrap_or_default()),
                format!("It takes: {}.", taken.replace(' ', ", ")),
            )),
            None => Ok(()),
        }
    }
}
