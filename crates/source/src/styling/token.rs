//! A colour with a name, which is compiled into each rule that uses it: a theme's, a constant, or a Sass variable.

use std::ops::Range;

use pageglass_model::finding::Via;
use pageglass_page::experiment::Edit;
use pageglass_syntax::{Expr, Kind};

use super::is_same_color;
use crate::file::File;
use crate::located::{Located, Writable};
use crate::notation::{evaluate, respell};
use crate::patch::Patch;
use crate::tree::components::squashed;

/// Text that reads one of these has the wrong token, and the token is right.
const NOT_FOR_TEXT: [&str; 6] = ["disabled", "divider", "border", "background", "action", "placeholder"];
const PLAIN: [&str; 2] = ["white", "black"];

#[derive(Clone)]
pub struct Token {
    file: File,
    name: String,
    /// Of its value, without quotes.
    span: Range<usize>,
    /// The library picks black or white for the text on it.
    pub picks_ink: bool,
}

impl Token {
    pub fn of(file: &File, name: &str, value: &Expr) -> Option<Self> {
        let Kind::Text { inner, .. } = &value.kind else { return None };
        Some(Self { file: file.clone(), name: name.into(), span: inner.clone(), picks_ink: false })
    }

    /// The one definition of a Sass or Less variable that has the served colour.
    pub fn of_variable(files: &[File], written: &str, served: &str) -> Option<Self> {
        let name = written.trim_start_matches("#{").trim_end_matches('}').rsplit('.').next()?;
        let is_name = name.len() > 1 && name.starts_with(['$', '@']) && !name.contains([' ', '(']);
        let start = format!("{name}:");
        let in_file = |file: &'_ File| {
            let of = |(at, _): (usize, &str)| {
                let rest = file.text[at + start.len()..].split([';', '!', '\n']).next()?;
                let first = at + start.len() + rest.len() - rest.trim_start().len();
                let is_first = file.text[..at].rsplit('\n').next()?.trim().is_empty();
                let span = first..first + rest.trim().len();
                (is_first && is_same_color(rest.trim(), served)?).then(|| Self {
                    file: file.clone(),
                    name: name.into(),
                    span,
                    picks_ink: false,
                })
            };
            file.text.match_indices(&start).filter_map(of).collect::<Vec<_>>()
        };
        let mut all = files.iter().filter(|_| is_name).flat_map(in_file);
        all.next().filter(|_| all.next().is_none())
    }

    fn value(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default()
    }

    fn value_after(&self, edit: &Edit) -> Option<String> {
        Some(respell(self.value(), evaluate(recolouring(edit)?, false)?, 0))
    }

    /// Whether it has this colour, and is the one to change. A step of a palette is not.
    pub fn answers_for(&self, property: &str, served: &str) -> bool {
        let (name, is_ink) = (squashed(&self.name), property == "color" || property.ends_with("Color"));
        let is_step =
            name.ends_with("00") || name.ends_with("50") || PLAIN.iter().any(|end| name.ends_with(end));
        let is_misused = is_ink && NOT_FOR_TEXT.iter().any(|word| name.contains(word));
        !is_step && !is_misused && is_same_color(self.value(), served) == Some(true)
    }

    pub fn is_at(&self, other: &Self) -> bool {
        (&self.file.path, &self.span) == (&other.file.path, &other.span)
    }

    /// `at_use` is where the element's styles read it.
    pub fn located(self, at_use: Option<Located>) -> Located {
        let mut located = Located::at(self.file.path.clone(), &self.file.text, self.span.start, Via::Search);
        (located.cause.property, located.cause.value) = (Some(self.name.clone()), Some(self.value().into()));
        located.cause.selector = at_use.as_ref().and_then(|at_use| at_use.cause.selector.clone());
        let (is_of_element, picks_ink) =
            (at_use.as_ref().is_none_or(|one| one.is_of_element), self.picks_ink);
        let at_use = at_use.map(Box::new);
        Located { spot: Some(Box::new(self)), is_of_element, is_token: true, picks_ink, at_use, ..located }
    }
}

/// The colour that an edit gives its suspect's declaration, if it does nothing else.
pub fn recolouring(edit: &Edit) -> Option<&str> {
    let (_, first) = edit.changes.first().filter(|_| !edit.is_new_rule() && edit.removed.is_empty())?;
    let is_all = edit.changes.iter().all(|(_, value)| value == first);
    (is_all && evaluate(first, false).is_some()).then_some(first)
}

impl Writable for Token {
    fn summary(&self, edit: &Edit) -> Option<String> {
        Some(format!("{}: {}", self.name, self.value_after(edit)?))
    }

    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        self.value_after(edit).is_some_and(|value| patch.add(&self.file, vec![(self.span.clone(), value)]))
    }
}
