//! How a verb names its target, and finding the one element that is meant.

use std::time::Duration;

use pageglass_engine::Error;
use pageglass_model::Failure;
use pageglass_model::text::shorten;
use pageglass_model::tree::Uid;
use pageglass_page::drive::{Located, Matches, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use tokio::time::Instant;

use super::{Session, roles};

/// Between two looks at a page that gives no event for what is awaited.
pub const POLL: Duration = Duration::from_millis(25);

// No doc comment: it would become the description of every verb that has a target.
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default, Clone, Debug, PartialEq)]
#[serde(default)]
pub struct Locator {
    /// A uid from inspect, such as n12
    #[arg(long)]
    pub uid: Option<String>,

    /// CSS; >>> enters a frame or shadow root
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,

    /// An ARIA role
    #[arg(long)]
    pub role: Option<String>,

    /// An accessible name or label
    #[arg(long)]
    #[serde(alias = "label")]
    pub name: Option<String>,

    /// Visible text
    #[arg(long)]
    pub text: Option<String>,

    /// A point of the viewport
    #[arg(long, value_name = "X,Y", value_parser = parse_point)]
    #[serde(deserialize_with = "point")]
    #[schemars(with = "Option<Vec<f64>>")]
    pub xy: Option<[f64; 2]>,

    /// The whole name or text must match, case too
    #[arg(long)]
    #[schemars(skip)]
    pub exact: bool,

    /// Which of several matches, from 0
    #[arg(long, value_name = "N")]
    #[schemars(skip)]
    pub nth: Option<usize>,
}

fn parse_point(text: &str) -> Result<[f64; 2], String> {
    let number = |part: &str| part.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let point = text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
    point.ok_or_else(|| "a point is two numbers, such as 120,48".to_owned())
}

fn point<'de, D: Deserializer<'de>>(input: D) -> Result<Option<[f64; 2]>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => parse_point(&text).map(Some),
        other => parse_point(other.to_string().trim_matches(['[', ']'])).map(Some),
    }
    .map_err(serde::de::Error::custom)
}

impl Locator {
    /// A uid or a point if it looks like one, and else a selector.
    pub fn of_word(word: &str) -> Self {
        match (word.parse::<Uid>(), parse_point(word)) {
            (Ok(_), _) => Self { uid: Some(word.into()), ..Self::default() },
            (_, Ok(point)) => Self { xy: Some(point), ..Self::default() },
            _ => Self { selector: Some(word.into()), ..Self::default() },
        }
    }

    /// Takes in the target that the command line gave as a bare word, and checks that there is at most one.
    pub fn absorb(&mut self, word: Option<String>) -> Result<(), Failure> {
        match word {
            Some(_) if self.is_given() => return Err(several_targets()),
            Some(word) => *self = Self { exact: self.exact, nth: self.nth, ..Self::of_word(&word) },
            None => {}
        }
        self.query().map(drop)
    }

    /// The same for a verb that needs one.
    pub fn require(&mut self, word: Option<String>) -> Result<(), Failure> {
        self.absorb(word)?;
        if self.is_given() { Ok(()) } else { Err(no_target()) }
    }

    pub fn is_given(&self) -> bool {
        !matches!(self.query(), Ok(None))
    }

    fn query(&self) -> Result<Option<Query>, Failure> {
        let words = [&self.selector, &self.role, &self.name, &self.text];
        if words.into_iter().flatten().any(|words| words.trim().is_empty()) {
            return Err(Failure::new("the target is empty", no_target().hint));
        }
        let role = self.role.as_ref().map(|role| role.to_lowercase().replace("image", "img"));
        let mut queries = [
            self.uid.as_deref().map(str::parse::<Uid>).transpose()?.map(|uid| Query::Uid(uid.0)),
            self.selector.clone().map(Query::Selector),
            (role.is_some() || self.name.is_some()).then(|| Query::Role { role, name: self.name.clone() }),
            self.text.clone().map(Query::Text),
            self.xy.map(Query::Point),
        ]
        .into_iter()
        .flatten();
        let first = queries.next();
        if queries.next().is_some() { Err(several_targets()) } else { Ok(first) }
    }
}

impl std::fmt::Display for Locator {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let quoted = |label: &str, words: &Option<String>| {
            Some(format!("{label} {:?}", shorten(words.as_ref()?, 100)))
        };
        let parts = [
            self.uid.clone(),
            quoted("selector", &self.selector),
            self.role.as_ref().map(|role| format!("role {role}")),
            quoted("name", &self.name),
            quoted("text", &self.text),
            self.xy.map(|[x, y]| format!("the point {x},{y}")),
        ];
        out.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" with "))
    }
}

fn no_target() -> Failure {
    Failure::new("there is no target", "Give a uid from `inspect`, a selector, a role and name, text, or xy.")
}

fn several_targets() -> Failure {
    Failure::new(
        "the target is named in more than one way",
        "Give just one of uid, selector, role and name, text, or xy.",
    )
}

/// Why no one element was found, with those that might have been meant.
pub struct Miss {
    pub failure: Failure,
    pub candidates: Vec<String>,
}

impl<E: Into<Failure>> From<E> for Miss {
    fn from(error: E) -> Self {
        Self { failure: error.into(), candidates: Vec::new() }
    }
}

impl Miss {
    /// With the candidates in its hint.
    pub fn into_failure(self) -> Failure {
        match self.candidates.is_empty() {
            true => self.failure,
            false => Failure {
                error: format!("{}: {}", self.failure.error, self.candidates.join("; ")),
                ..self.failure
            },
        }
    }
}

fn candidate_lines(found: &[Located]) -> Vec<String> {
    found
        .iter()
        .map(|one| format!("{} at {}", one.brief.node.label(40), shorten(&one.selector(), 60)))
        .collect()
}

impl Session {
    /// Every match, in the chosen frame and those below it. A uid or a point is of the whole page.
    pub async fn matches(&mut self, locator: &Locator) -> Result<Matches, Failure> {
        let (query, tab) = (locator.query()?.ok_or_else(no_target)?, self.tab()?);
        let is_global = matches!(query, Query::Uid(_) | Query::Point(_));
        let scope = if is_global { tab.page.locator().top_scope() } else { tab.scope.clone() };
        match tab.page.locator().find(&scope, &query, locator.exact, locator.nth.unwrap_or(0)).await {
            Err(Error::Navigated) => Ok(Matches::default()),
            Ok(found) if found.count == 0 => roles::check(&query).map(|()| found),
            found => Ok(found?),
        }
    }

    /// The one element that is meant. The step being recorded gets a locator that outlives a uid.
    pub async fn locate(&mut self, locator: &Locator) -> Result<Located, Failure> {
        self.locate_or_miss(locator).await.map_err(Miss::into_failure)
    }

    pub(crate) async fn locate_or_miss(&mut self, locator: &Locator) -> Result<Located, Miss> {
        let deadline = Instant::now() + self.limits.patience;
        let mut found = self.matches(locator).await?;
        while found.first.is_empty() && Instant::now() < deadline {
            tokio::time::sleep(POLL).await;
            found = self.matches(locator).await?;
        }
        if found.count > 1 && locator.nth.is_none() {
            let error = format!("{locator} matches {} elements", found.count);
            let failure = Failure::new(error, "Use the uid of the one that you mean, or add nth.");
            return Err(Miss { failure, candidates: candidate_lines(&found.first) });
        }
        let Some(element) = found.first.into_iter().next() else {
            return Err(self.miss(locator, found.count).await);
        };
        if locator.uid.is_some() && self.history.line.shift_remove("uid").is_some() {
            let lasting = serde_json::to_value(self.lasting_locator(&element)).unwrap_or_default();
            let given = lasting
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| value.is_string() || *value == true);
            self.history.line.extend(given.map(|(key, value)| (key.clone(), value.clone())));
        }
        Ok(element)
    }

    /// An id or a test id if it has one, else a role and name that nothing shares, else its path.
    fn lasting_locator(&mut self, element: &Located) -> Locator {
        let (node, selector) = (&element.brief.node, self.selector_from_scope(element));
        let tree = self.tab().ok().and_then(|tab| tab.seen.as_ref());
        let mut alike = tree
            .iter()
            .flat_map(|tree| &tree.nodes)
            .filter(|other| (&other.role, &other.name) == (&node.role, &node.name));
        let is_unique = alike.next().is_some_and(|only| only.uid == node.uid) && alike.next().is_none();
        let has_id = element.brief.selector.starts_with(['#', '[']) && !element.brief.selector.contains(" >");
        if has_id || !is_unique || node.name.is_empty() || node.name.ends_with('…') {
            return Locator { selector: Some(selector), ..Locator::default() };
        }
        Locator {
            role: Some(node.role.clone()),
            name: Some(node.name.clone()),
            exact: true,
            ..Locator::default()
        }
    }

    /// A selector as it reads from the chosen frame.
    pub fn selector_from_scope(&mut self, element: &Located) -> String {
        let (whole, outer) =
            (element.selector(), self.tab().map(|tab| tab.scope.selector()).unwrap_or_default());
        whole.strip_prefix(&format!("{outer} >>> ")).unwrap_or(&whole).to_owned()
    }

    async fn miss(&mut self, locator: &Locator, count: usize) -> Miss {
        let uid = locator.uid.as_ref().and_then(|uid| uid.parse().ok());
        let inspected = self.tab().ok().and_then(|tab| tab.inspected.as_ref());
        let was = uid.zip(inspected).and_then(|(uid, (_, tree))| tree.node(uid).cloned());
        let (error, near) = match (uid, was) {
            (Some(_), Some(node)) => {
                let successor = match node.role.as_str() {
                    "text" | "clickable" => Locator { text: Some(node.name.clone()), ..Locator::default() },
                    role => Locator {
                        role: Some(role.into()),
                        name: Some(node.name.clone()),
                        ..Locator::default()
                    },
                };
                (format!("{} is stale: it has left the page", node.label(40)), successor)
            }
            (Some(uid), None) => {
                (format!("{uid} is stale or unknown: no element of this tab has it"), Locator::default())
            }
            _ if count > 0 => {
                (format!("{locator} matches only {count}, and nth counts from 0"), Locator::default())
            }
            _ => (
                format!("nothing matches {locator}"),
                Locator { role: locator.role.clone(), ..Locator::default() },
            ),
        };
        let candidates =
            self.matches(&near).await.map(|found| candidate_lines(&found.first)).unwrap_or_default();
        Miss { failure: Failure::new(error, "`inspect` lists what is there now."), candidates }
    }
}
