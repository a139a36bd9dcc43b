//! An edit as changes to a style object, or to the props that stand for one.

mod layout;

use layout::{Item, Layout};
use pageglass_page::experiment::Edit;
use pageglass_syntax::{Dialect, Expr, Kind};

use super::notation::quoted;
use super::responsive::{Side, Steps, steps_of};
use super::site::Opening;
use super::{Body, Entry, Notation, Rule, Setting};
use crate::css::Block;
use crate::notation::{evaluate, respell};
use crate::parsed::Parsed;
use crate::patch::{Patch, Replacement};
use crate::spot::selectors::as_written;

/// What holds where nothing sets these.
const INITIAL: [(&str, &str); 2] = [("flex-wrap", "nowrap"), ("flex-direction", "row")];

pub struct Writer<'a> {
    /// With none, the tag gets a new attribute.
    pub rule: Option<&'a Rule>,
    pub opening: Option<&'a Opening>,
    pub edit: &'a Edit,
    /// The breakpoint whose rule was edited.
    pub from: Option<u32>,
    pub guilty: Option<&'a Setting>,
    /// That rule, and the one under no condition.
    pub served: [&'a Block; 2],
}

/// The changes so far.
#[derive(Default)]
struct Draft {
    replaced: Vec<Replacement>,
    deleted: Vec<Entry>,
    added: Vec<Item>,
}

impl Writer<'_> {
    fn parsed(&self) -> Option<&Parsed> {
        Some(self.rule.map(|rule| &rule.parsed).or(self.opening.map(|opening| &opening.tag.parsed))?)
    }

    fn notation(&self) -> Option<&Notation> {
        match self.rule.map(|rule| &rule.body) {
            Some(Body::Object(_, notation, _) | Body::Props(_, notation)) => Some(notation),
            Some(Body::Css(_)) => None,
            None => self.opening.map(|opening| &opening.notation),
        }
    }

    fn text_of(&self, expr: &Expr) -> Option<&str> {
        self.parsed()?.file.text.get(expr.span.clone())
    }

    /// The one that the file's script uses, and in a Vue template the one that its attributes do not.
    fn quote(&self) -> char {
        let Some(Parsed { file, dialect, outline, .. }) = self.parsed() else { return '"' };
        let start = self.rule.map_or(0, |rule| rule.start);
        let in_tag = outline.tag_at(start).filter(|_| *dialect == Dialect::Vue).is_some();
        let is_single = outline
            .imports
            .first()
            .map_or(file.text.matches('\'').count() > file.text.matches('"').count(), |import| {
                file.text.contains(&format!("'{}'", import.from))
            });
        if in_tag || is_single { '\'' } else { '"' }
    }

    /// The setting of just this property, in the rule that was edited or in one that it builds on.
    fn setting(&self, property: &str) -> Option<&Setting> {
        let is_fill = |one: &Setting| {
            (&*one.property, property) == ("background", "background-color")
                && one.value.as_ref().is_none_or(|value| evaluate(value, false).is_some())
        };
        let all = || {
            self.rule
                .iter()
                .flat_map(|rule| &rule.settings)
                .filter(|one| one.property == property || is_fill(one))
        };
        let is_guilty = |one: &&Setting| self.guilty.is_some_and(|guilty| guilty.written == one.written);
        all()
            .find(is_guilty)
            .or_else(|| all().rfind(|one| one.from == self.from))
            .or_else(|| all().next_back())
    }

    /// Whether the prop that sets this can take the edit.
    pub fn takes_prop(&self, property: &str) -> bool {
        let entry = self.setting(property).and_then(|one| one.entry.as_ref());
        let is_gone = self.edit.removed.iter().any(|(name, _)| name == property);
        // A prop that names a colour of the palette may take no other.
        let is_named =
            property.contains("color") && self.setting(property).is_some_and(|one| one.value.is_none());
        entry
            .is_some_and(|entry| self.is_only(entry, property) && !["size", "spacing"].contains(&&*entry.key))
            && !is_named
            && (self.edit.only_at.is_none() || self.side().is_some())
            && (!is_gone || self.edit.only_at.is_none())
    }

    fn is_only(&self, entry: &Entry, property: &str) -> bool {
        let mut kin =
            self.rule.iter().flat_map(|rule| &rule.settings).filter(|one| one.entry.as_ref() == Some(entry));
        kin.all(|one| one.property == property || one.property == "background")
    }

    fn side(&self) -> Option<Side> {
        Side::of(self.edit.only_at.as_ref()?, self.notation()?.theme()?)
    }

    /// With the author's own words for the old value, such as a constant.
    fn spell(&self, property: &str, value: &str) -> Option<String> {
        let (notation, served, text) =
            (self.notation()?, &self.edit.suspect.value, &self.parsed()?.file.text);
        let guilty = self
            .guilty
            .filter(|one| self.setting(&one.property).is_some_and(|own| own.written == one.written));
        let written = guilty.and_then(|one| text.get(one.written.clone())).unwrap_or_default();
        let is_named = written.starts_with(char::is_alphabetic) && !written.contains("=>");
        let is_size = |name: &str| ["width", "height"].iter().any(|end| name.ends_with(end));
        let color =
            evaluate(value, false).filter(|_| evaluate(written.trim_matches(['"', '\'']), false).is_some());
        Some(match color {
            _ if self.edit.important => quoted(&format!("{value} !important"), self.quote()),
            Some(color) => quoted(&respell(written.trim_matches(['"', '\'']), color, 0), self.quote()),
            _ if value == served
                && is_size(property)
                && is_size(&self.edit.suspect.property)
                && !written.is_empty() =>
            {
                written.into()
            }
            _ if is_named
                && served.ends_with("px")
                && value.contains(&format!("({served},"))
                && self.is_number(guilty?) =>
            {
                format!("`{}`", value.replacen(served, &format!("${{{written}}}px"), 1))
            }
            _ => notation.spell(property, value, self.quote()),
        })
    }

    /// Whether a name stands for a number of pixels, as far as its file says.
    fn is_number(&self, setting: &Setting) -> bool {
        let name =
            self.parsed().and_then(|parsed| Some((parsed, parsed.file.text.get(setting.written.clone())?)));
        let binding = name.and_then(|(parsed, name)| parsed.outline.binding(name, setting.written.start));
        binding.is_some_and(|binding| matches!(binding.value.kind, Kind::Number(_)))
    }

    /// A value that comes from a prop or from data is not ours to fix in place.
    fn is_fixed(&self, setting: &Setting) -> bool {
        let written = self.parsed().and_then(|parsed| parsed.file.text.get(setting.written.clone()));
        setting.value.is_some()
            || written.is_some_and(|text| {
                text.starts_with(['"', '\'']) && !text.contains('{')
                    || text.contains("theme")
                    || text.parse::<f64>().is_ok()
            })
    }

    fn steps(&self, entry: Option<&Entry>) -> Option<Steps> {
        let Some(Entry { value, .. }) = entry else { return Some(Steps(Vec::new())) };
        let steps = steps_of(value, self.notation()?).unwrap_or(vec![(0, value)]);
        steps
            .into_iter()
            .map(|(from, value)| Some((from, self.text_of(value)?.into())))
            .collect::<Option<_>>()
            .map(Steps)
    }

    fn entry_text(&self, key: &str, value: &str) -> String {
        let is_text = value.starts_with(['"', '\'']);
        match self.rule.map(|rule| &rule.body) {
            Some(Body::Props(..))
                if is_text || key.starts_with("style:") && !value.starts_with(char::is_alphabetic) =>
            {
                format!("{key}=\"{}\"", value.trim_matches(['"', '\'']))
            }
            Some(Body::Props(..)) => format!("{key}={{{value}}}"),
            _ => format!("{key}: {value}"),
        }
    }

    fn key_for(&self, properties: &[String]) -> Option<String> {
        match (self.rule.map(|rule| &rule.body), properties) {
            (Some(Body::Props(..)), [only]) => Some(format!("style:{only}")),
            _ => self.notation()?.key_for(properties, self.quote()),
        }
    }

    /// Two sides that get the same value have one key, where there is one.
    fn paired<'b>(&self, all: impl Iterator<Item = &'b (String, String)>) -> Vec<(Vec<String>, String)> {
        let mut paired = Vec::<(Vec<String>, String)>::new();
        for (property, value) in all {
            let joined = paired.iter_mut().filter(|(_, other)| other == value).find_map(|(own, _)| {
                let orders =
                    [[&own[0], property], [property, &own[0]]].map(|both| both.map(String::clone).to_vec());
                Some((orders.into_iter().find(|both| own.len() == 1 && self.key_for(both).is_some())?, own))
            });
            match joined {
                Some((both, own)) => *own = both,
                None => paired.push((vec![property.clone()], value.clone())),
            }
        }
        paired
    }

    fn set(&self, properties: &[String], value: &str, side: Option<Side>, draft: &mut Draft) -> Option<()> {
        let (property, notation, from) = (&properties[0], self.notation()?, self.from.unwrap_or(0));
        let is_just_these = |one: &&Setting| {
            one.entry.as_ref().is_some_and(|entry| {
                notation.properties_of(&entry.key) == properties
                    || (properties.len() == 1 && self.is_only(entry, property))
            })
        };
        let (setting, new) = (self.setting(property).filter(is_just_these), self.spell(property, value)?);
        let entry = setting.and_then(|one| one.entry.as_ref());
        let is_here = setting.filter(|one| side.is_none() && one.from.unwrap_or(0) == from);
        if let (Some(one), Some(entry)) = (is_here, entry) {
            self.is_fixed(one).then_some(())?;
            let is_prop = matches!(self.rule?.body, Body::Props(..)) && one.written == entry.value.span;
            draft.replaced.push(match is_prop || entry.span == one.written {
                true => (entry.span.clone(), self.entry_text(&entry.key, &new)),
                false => (one.written.clone(), new),
            });
            return Some(());
        }
        let mut steps = self.steps(entry)?;
        match side {
            Some(side) => {
                let served = self.served.iter().find_map(|block| block.setting(property));
                let initial = INITIAL.iter().find(|(name, _)| name == property).map(|(_, value)| *value);
                let old = served.map_or(initial, |one| (one.property == *property).then_some(&*one.value));
                let old = old.map(|old| notation.spell(property, old, self.quote()));
                steps.set_on(side, from, new.clone(), old).then_some(())?;
            }
            None => steps.set(from, new.clone()),
        }
        let value = notation.theme().map_or(Some(new), |theme| steps.spelt(theme))?;
        let key = entry.map(|entry| entry.key.clone()).or_else(|| self.key_for(properties))?;
        let text = self.entry_text(&key, &value);
        match entry.cloned().or_else(|| draft.deleted.pop()) {
            Some(entry) => draft.replaced.push((entry.span, text)),
            None => draft.added.push(Item::Entry(text)),
        }
        Some(())
    }

    /// False if this rule has no entry that is just this declaration.
    fn remove(&self, property: &str, draft: &mut Draft) -> Option<bool> {
        let own = self.setting(property).filter(|one| one.is_certain && one.from == self.from);
        let Some((one, entry)) = own.and_then(|one| Some((one, one.entry.as_ref()?))) else {
            return Some(false);
        };
        if !self.is_only(entry, property) {
            return Some(false);
        }
        let is_handed_on = self.edit.changes.iter().any(|(_, value)| *value == self.edit.suspect.value);
        (self.is_fixed(one) || is_handed_on).then_some(())?;
        let mut steps = self.steps(Some(entry))?;
        steps.0.retain(|(from, _)| *from != one.from.unwrap_or(0));
        match self.notation()?.theme().filter(|_| !steps.0.is_empty()) {
            Some(theme) => {
                draft.replaced.push((entry.span.clone(), self.entry_text(&entry.key, &steps.spelt(theme)?)))
            }
            None => draft.deleted.push(entry.clone()),
        }
        Some(true)
    }

    fn as_entries(&self, side: Option<Side>) -> Option<Draft> {
        let (mut draft, mut changes) = (Draft::default(), Vec::new());
        for gone in &self.edit.removed {
            if side.is_some() || !self.remove(&gone.0, &mut draft)? {
                changes.push(gone);
            }
        }
        for (properties, value) in self.paired(changes.into_iter().chain(&self.edit.changes)) {
            self.set(&properties, &value, side, &mut draft)?;
        }
        Some(draft)
    }

    fn as_nested(&self, around: &[String]) -> Option<Draft> {
        let entry = |(properties, value): (Vec<String>, String)| {
            Some(Item::Entry(format!(
                "{}: {}",
                self.key_for(&properties)?,
                self.spell(&properties[0], &value)?
            )))
        };
        let entries = self.paired(self.edit.declarations()).into_iter().map(entry).collect::<Option<_>>()?;
        let nest = |inner, key: &String| vec![Item::Nested(quoted(key, self.quote()), inner)];
        Some(Draft { added: around.iter().rev().fold(entries, nest), ..Draft::default() })
    }

    /// `around` are the conditions and the selector that the served rule has and this one has not.
    pub fn write(&self, mut around: Vec<String>, patch: &mut Patch) -> Option<()> {
        let (parsed, Edit { selector, only_at, suspect, .. }) = (self.parsed()?, self.edit);
        let step = self.from.filter(|_| around.is_empty()).map(|from| format!("@media (min-width:{from}px)"));
        if let Some(selector) = selector {
            selector.contains(&suspect.selector).then_some(())?;
            around.push(as_written(&selector.replacen(&suspect.selector, "&", 1), &parsed.file)?);
        }
        let is_direct = around.is_empty() && (only_at.is_none() || self.side().is_some());
        let direct = is_direct.then(|| self.as_entries(self.side())).flatten();
        around.splice(0..0, step.filter(|_| self.from != Some(0)));
        around.extend(only_at.iter().map(|query| format!("@media {query}")));
        let is_new_rule = !is_direct || only_at.is_some();
        let Draft { mut replaced, deleted, added } =
            direct.or_else(|| is_new_rule.then(|| self.as_nested(&around))?)?;
        // `maxWidth` goes beside `width`, unless a later entry would win over it there.
        let settings = || self.rule.iter().flat_map(|rule| &rule.settings);
        let is_unrivalled = self.edit.declarations().all(|(name, _)| settings().all(|one| !one.sets(name)));
        let is_akin =
            |one: &&Setting| self.edit.declarations().any(|(name, _)| name.ends_with(&one.property));
        let akin = settings().find(is_akin).filter(|_| is_unrivalled).and_then(|one| one.entry.as_ref());
        let layout = Layout {
            file: &parsed.file,
            deleted: &deleted,
            added: &added,
            akin: akin.map(|entry| &entry.span),
        };
        replaced.extend(match self.rule.map(|rule| &rule.body) {
            Some(Body::Object(object, _, attribute)) => layout.in_object(object, attribute.as_ref())?,
            Some(Body::Props(tag, _)) => layout.in_tag(tag)?,
            _ => return layout.as_attribute(self.opening?, patch),
        });
        patch.add(&parsed.file, replaced).then_some(())
    }
}
