//! Reads an expression that gives styles into rules: objects, templates, and the arrays, functions and names around them.

use std::ops::Range;
use std::sync::Arc;

use pageglass_syntax::{Expr, Kind, Property};

use super::responsive::steps_of;
use super::{Body, COMPUTED, Entry, Notation, Rule, Setting, Token};
use crate::css::{self, Block, Declaration};
use crate::parsed::Parsed;
use crate::tree::Tree;

const MAX_DEPTH: usize = 12;
const MAX_RULES: usize = 400;

/// What a name or `table.key` stands for, if the project says.
pub fn followed(tree: &Tree, parsed: &Arc<Parsed>, expr: &Expr) -> Option<(Arc<Parsed>, Expr)> {
    let path = expr.path()?;
    let mut ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]).take(2);
    ends.find_map(|end| {
        let definition = tree.definition(parsed, &path[..end], expr.span.start)?;
        let value = path[end..].split('.').skip(1).try_fold(definition.value()?, Expr::get)?.clone();
        Some((definition.parsed, value))
    })
}

#[derive(Clone)]
pub struct Reader<'a> {
    pub tree: &'a Tree,
    pub parsed: Arc<Parsed>,
    pub notation: Notation,
    pub nesting: String,
    pub conditions: Vec<String>,
    pub is_certain: bool,
    pub is_shared: bool,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(tree: &'a Tree, parsed: &Arc<Parsed>, notation: Notation) -> Self {
        let (parsed, nesting, conditions) = (parsed.clone(), "&".into(), Vec::new());
        Self { tree, parsed, notation, nesting, conditions, is_certain: true, is_shared: false, depth: 0 }
    }

    pub fn certain_if(&self, holds: bool) -> Self {
        Self { is_certain: self.is_certain && holds, depth: self.depth + 1, ..self.clone() }
    }

    pub fn rule(&self, start: usize, settings: Vec<Setting>, body: Body) -> Rule {
        let Self { parsed, nesting, conditions, is_certain, is_shared, .. } = self.clone();
        Rule { parsed, start, nesting, conditions, settings, body, is_certain, is_shared }
    }

    /// `attribute` is the one that has `expr` as its whole value.
    pub fn read(&self, expr: &Expr, attribute: Option<Range<usize>>, rules: &mut Vec<Rule>) {
        if self.depth >= MAX_DEPTH || rules.len() >= MAX_RULES {
            return;
        }
        let mut each = |all: &[Expr], is_certain: bool| {
            all.iter().for_each(|one| self.certain_if(is_certain).read(one, None, rules));
        };
        match &expr.kind {
            Kind::Object(properties) => self.object(expr, properties, attribute, rules),
            Kind::Tagged(_, parts) => self.template(parts, rules),
            Kind::Array(all) => each(all, true),
            Kind::Function(all) => each(all, all.len() == 1),
            Kind::Choice(all) => each(all, false),
            Kind::Spread(inner) => each(std::slice::from_ref(inner), true),
            Kind::Call(callee, all)
                if callee.path().is_some_and(|name| ["css", "cx", "computed"].contains(&&*name)) =>
            {
                each(all, true);
            }
            // Such as `theme.applyStyles("dark", {…})`, or a function of the project.
            Kind::Call(callee, all) => {
                each(std::slice::from_ref(callee), false);
                each(all, false);
            }
            _ => {
                if let Some((parsed, value)) = followed(self.tree, &self.parsed, expr) {
                    Self { parsed, ..self.certain_if(true) }.read(&value, None, rules);
                }
            }
        }
    }

    pub fn template(&self, parts: &[Expr], rules: &mut Vec<Rule>) {
        let Some(first) = parts.first() else { return };
        // What it includes comes first, so that its own rule is the one to add to.
        let mut holes = parts.iter().skip(1).step_by(2);
        let blocks = css::scan_template(&self.parsed.file.text, first.span.start);
        let is_value = |hole: &Expr| {
            blocks
                .iter()
                .flat_map(|block| &block.declarations)
                .any(|one| one.value_span.contains(&hole.span.start))
        };
        holes
            .by_ref()
            .filter(|hole| !is_value(hole))
            .for_each(|hole| self.certain_if(false).read(hole, None, rules));
        self.blocks(blocks, parts, rules);
    }

    /// `parts` has their holes.
    pub fn blocks(&self, blocks: Vec<Block>, parts: &[Expr], rules: &mut Vec<Rule>) {
        for block in blocks {
            let setting = |one: &Declaration| Setting {
                property: one.property.clone(),
                value: (!one.value.contains(['{', '<', '$'])).then(|| one.value.clone()),
                written: one.value_span.clone(),
                start: one.start,
                from: None,
                is_certain: true,
                entry: None,
                token: parts
                    .iter()
                    .find(|part| {
                        part.span == (one.value_span.start + 2..one.value_span.end.saturating_sub(1))
                    })
                    .and_then(|hole| self.token(hole)),
            };
            let inner = self.within(&block.resolved);
            let inner = block.conditions.iter().fold(inner, |outer, condition| outer.within(condition));
            let settings = block.declarations.iter().map(setting).collect();
            rules.push(inner.rule(block.span.start, settings, Body::Css(block)));
        }
    }

    fn within(&self, key: &str) -> Self {
        let mut inner = self.certain_if(true);
        let nested = |part: &str| match part.trim() {
            part if part.contains('&') => part.replace('&', &self.nesting),
            part if part.starts_with(':') => format!("{}{part}", self.nesting),
            part => format!("{} {part}", self.nesting),
        };
        match key {
            "" => {}
            _ if key.starts_with('@') => inner.conditions.push(key.into()),
            _ => inner.nesting = key.split(',').map(nested).collect::<Vec<_>>().join(","),
        }
        inner
    }

    fn object(&self, whole: &Expr, all: &[Property], attribute: Option<Range<usize>>, rules: &mut Vec<Rule>) {
        let (mut settings, mut later) = (Vec::new(), Vec::new());
        for Property { span, key, value } in all {
            let name = key.as_ref().map(|key| key.text().unwrap_or(COMPUTED));
            let is_nested = |name: &str| {
                name == COMPUTED
                    || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '-')
                    || (matches!(value.kind, Kind::Object(_)) && steps_of(value, &self.notation).is_none())
            };
            match (name, &value.kind) {
                // One that comes first is what the object builds on.
                (None, _) if settings.is_empty() => self.certain_if(true).read(value, None, rules),
                (None, _) => self.certain_if(false).read(value, None, &mut later),
                (Some("variants"), Kind::Array(variants)) => {
                    let styles = variants.iter().filter_map(|variant| variant.get("style"));
                    styles.for_each(|style| self.certain_if(false).read(style, None, &mut later));
                }
                (Some(name), _) if is_nested(name) => self.within(name).read(value, None, &mut later),
                (Some(name), _) => {
                    let entry = Entry { key: name.into(), span: span.clone(), value: value.clone() };
                    settings.extend(self.settings(&self.notation.properties_of(name), &entry));
                }
            }
        }
        let body = Body::Object(whole.clone(), self.notation.clone(), attribute);
        rules.push(self.rule(whole.span.start, settings, body));
        rules.extend(later);
    }

    pub fn settings(&self, properties: &[String], entry: &Entry) -> Vec<Setting> {
        let steps = match steps_of(&entry.value, &self.notation) {
            Some(steps) => steps.into_iter().map(|(from, value)| (Some(from), value)).collect(),
            None => vec![(None, &entry.value)],
        };
        let mut settings = Vec::new();
        for (from, value) in steps {
            let choices = if let Kind::Choice(all) = &value.kind { all } else { std::slice::from_ref(value) };
            for (property, choice) in
                properties.iter().flat_map(|name| choices.iter().map(move |one| (name, one)))
            {
                let between =
                    self.parsed.file.text.get(entry.span.start..choice.span.start).unwrap_or_default();
                settings.push(Setting {
                    property: property.clone(),
                    value: self.css_of(property, choice),
                    written: choice.span.clone(),
                    start: if between.contains('\n') { choice.span.start } else { entry.span.start },
                    from,
                    is_certain: choice == value,
                    entry: Some(entry.clone()),
                    token: self.token(choice),
                });
            }
        }
        settings
    }

    fn token(&self, name: &Expr) -> Option<Token> {
        let (parsed, value) = followed(self.tree, &self.parsed, name)?;
        Token::of(&parsed.file, &name.path()?, &value)
    }

    fn css_of(&self, property: &str, value: &Expr) -> Option<String> {
        let constant = followed(self.tree, &self.parsed, value).map(|(_, value)| value);
        match &constant.as_ref().unwrap_or(value).kind {
            Kind::Number(number) => self.notation.css_of_number(property, *number),
            Kind::Text { value, .. } => self.notation.css_of_text(property, value),
            _ => None,
        }
    }
}
