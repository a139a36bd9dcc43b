//! Says which routes a change chose, and why.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use pageglass_model::run::Run;
use pageglass_model::text::{counted, shorten};
use pageglass_project::change::Choice;
use pageglass_report::Output;
use pageglass_report::digest::Digest;
use pageglass_report::text::{Text, Tone};
use serde_json::{Value, json};

const MAX_TOLD_ROUTES: usize = 8;
const MAX_REASONS: usize = 20;

#[derive(Default)]
pub struct Told {
    pub files: Vec<String>,
    pub choices: Vec<Choice>,
    /// The app's routes that the change reaches, and that were no candidates.
    pub elsewhere: BTreeSet<String>,
    /// By such a route, a file that shows on no candidate.
    pub unseen: BTreeMap<String, String>,
    pub is_of_stories: bool,
}

/// It is not stored, so `recheck` and `fix` still mean the last run.
pub struct Unaudited(Digest);

impl Unaudited {
    pub fn new(told: Told, run: Run) -> Self {
        let files = shorten(&told.files.join(", "), 200);
        let note = match (files.is_empty(), told.is_of_stories) {
            (true, _) => "nothing has changed since the last commit".into(),
            (_, true) => format!("none of these stories is reached by what has changed ({files})"),
            _ => format!("none of these routes is reached by what has changed ({files})"),
        };
        let run = Run { ok: true, notes: vec![format!("{note}, so nothing was audited")], ..run };
        let extra = told.fields().into_iter().map(|(key, value)| (key.into(), value)).collect();
        Self(Digest { extra, ..Digest::of(run) })
    }
}

impl Output for Unaudited {
    fn json(&self) -> Value {
        self.0.json()
    }

    fn text(&self, _budget: usize) -> Text {
        let mut text = Text::default();
        text.line(Tone::Plain, self.0.run.notes.concat());
        text
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        (self.text(budget), self.0.brief(budget).1)
    }

    fn digest(&self) -> Option<Cow<'_, Digest>> {
        Some(Cow::Borrowed(&self.0))
    }
}

impl Told {
    fn fields(self) -> [(&'static str, Value); 4] {
        let (mut chosen, spared): (Vec<_>, Vec<_>) =
            self.choices.into_iter().partition(|choice| !choice.why.is_empty());
        chosen.iter_mut().for_each(|choice| choice.why.truncate(MAX_REASONS));
        [
            ("changed_files", json!(self.files)),
            ("routes", json!(chosen)),
            ("routes_left_out", spared.into_iter().map(|choice| choice.route).collect()),
            ("routes_not_listed", json!(self.elsewhere)),
        ]
    }
}

pub fn tell_choices(verdict: &str, told: Told, digest: &mut Digest) {
    let chosen: Vec<&Choice> = told.choices.iter().filter(|choice| !choice.why.is_empty()).collect();
    let (noun, all) = match (told.is_of_stories, told.choices.len()) {
        (true, 1) => ("story", "1 story".into()),
        (true, count) => ("story", format!("{count} stories")),
        (false, count) => ("route", counted(count, "route")),
    };
    let files = counted(told.files.len(), "changed file");
    digest.remarks.push(format!("{verdict}{} of {all} audited for {files}", chosen.len()));
    let alike: Vec<&[&Choice]> = chosen.chunk_by(|one, two| one.why == two.why).collect();
    for routes in alike.iter().take(MAX_TOLD_ROUTES) {
        let names: Vec<&str> = routes.iter().map(|choice| choice.route.as_str()).collect();
        let more = Some(routes[0].why.len() - 1).filter(|more| *more > 0);
        let more = more.map(|more| format!(", and {}", counted(more, "more file"))).unwrap_or_default();
        let (names, why) = (shorten(&names.join(", "), 100), shorten(&routes[0].why[0], 160));
        digest.remarks.push(format!("{noun} {names}: {why}{more}"));
    }
    if alike.len() > MAX_TOLD_ROUTES {
        digest.remarks.push(format!("--json says why each other {noun} was chosen"));
    }
    if !told.elsewhere.is_empty() {
        let routes = shorten(&Vec::from_iter(told.elsewhere.iter().map(String::as_str)).join(", "), 160);
        digest
            .remarks
            .push(format!("also reached, and not audited, since no listed route leads there: {routes}"));
    }
    digest.extra.extend(told.fields().map(|(key, value)| (key.into(), value)));
}
