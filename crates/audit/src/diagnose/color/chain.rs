//! Follows a colour from the declaration that uses it, through its tokens, to where it is written out.

use std::ops::Range;

use pageglass_model::color::Rgba;
use pageglass_source::notation::{call, evaluate, number, operand, parts, respell, share};

use super::model::{Model, Reader, variable_in};

const MAX_DEPTH: usize = 16;
/// How far a channel may be off for the sake of a shorter value.
const TOLERANCE: u8 = 2;

/// The part of one declaration's value that decides the colour.
#[derive(Debug, Clone, Default)]
pub struct Link {
    pub declaration: usize,
    pub value: String,
    pub span: Range<usize>,
    /// The span is a `var()` of this token. Otherwise it is the colour itself.
    pub token: Option<String>,
    /// The span has only channels, which are put in this function.
    pub function: Option<String>,
    /// Where this value gives the span an alpha.
    pub veil: Option<Range<usize>>,
    /// Of the span alone.
    pub color: Option<Rgba>,
    /// The browser respells a plain colour as `rgb()`, except in a custom property.
    is_respelt: bool,
}

impl Link {
    /// The whole value with something else in the span.
    pub fn with(&self, text: &str) -> String {
        format!("{}{text}{}", &self.value[..self.span.start], &self.value[self.span.end..])
    }

    /// The same with a colour, in the notation that the span has.
    pub fn with_color(&self, color: Rgba) -> String {
        let written = &self.value[self.span.clone()];
        self.with(&match &self.function {
            Some(name) => {
                let whole = respell(&format!("{name}({written})"), color, TOLERANCE);
                call(&whole, 0..whole.len()).map_or(written, |(_, inner)| &whole[inner]).to_owned()
            }
            None if self.is_respelt && written.starts_with("rgb") && color.alpha() == 1.0 => {
                respell("", color, 0)
            }
            None => respell(written, color, TOLERANCE),
        })
    }

    pub fn alpha(&self) -> Option<f64> {
        share(&self.value[self.veil.clone()?])
    }

    pub fn with_alpha(&self, alpha: f64) -> String {
        let mut value = self.value.clone();
        if let Some(veil) = self.veil.clone() {
            let is_percent = value[veil.clone()].ends_with('%');
            value.replace_range(
                veil,
                &if is_percent { number(alpha * 100.0, 0) + "%" } else { number(alpha, 2) },
            );
        }
        value
    }
}

/// From the use to the last definition that is known.
pub fn links(model: &Model, theme: usize, term: Option<usize>, is_dark: bool) -> Vec<Link> {
    let (reader, mut links) = (model.reader(theme), Vec::<Link>::new());
    let mut next = term;
    while let Some(term) = next.filter(|_| links.len() < MAX_DEPTH) {
        let declaration = model.terms[term].declaration;
        let written = &model.declarations[declaration];
        let mut link = Link {
            declaration,
            value: written.value.clone(),
            span: 0..written.value.len(),
            function: links.last().and_then(|outer| outer.function.clone()),
            is_respelt: !written.name.starts_with("--") && !written.value.contains("var("),
            ..Link::default()
        };
        let walk = Walk { reader: &reader, term, is_dark };
        for _ in 0..MAX_DEPTH {
            let Some(inner) = walk.narrow(&mut link) else { break };
            link.span = inner;
        }
        link.color = walk.color(&link, link.span.clone());
        next = link.token.as_ref().and_then(|name| reader.variable(term, name));
        links.push(link);
    }
    links
}

struct Walk<'a> {
    reader: &'a Reader<'a>,
    term: usize,
    is_dark: bool,
}

impl Walk<'_> {
    fn color(&self, link: &Link, span: Range<usize>) -> Option<Rgba> {
        let text = self.reader.expand(self.term, &link.value[span])?;
        evaluate(&link.function.as_ref().map_or(text.clone(), |name| format!("{name}({text})")), self.is_dark)
    }

    /// The part of the span that decides, unless that is all of it.
    fn narrow(&self, link: &mut Link) -> Option<Range<usize>> {
        let value = link.value.clone();
        let Some((name, arguments)) = call(&value, link.span.clone()) else {
            let words = parts(&value, link.span.clone(), " ");
            let is_list = words.len() > 1 && link.function.is_none();
            return words.into_iter().rfind(|word| is_list && self.color(link, word.clone()).is_some());
        };
        match (name.as_str(), &parts(&value, arguments.clone(), ",")[..]) {
            ("var", _) => {
                let (token, fallback) = variable_in(&value, link.span.clone())?;
                let is_defined = self.reader.variable(self.term, token).is_some();
                link.token = (is_defined || fallback.is_none()).then(|| token.to_owned());
                fallback.filter(|_| !is_defined)
            }
            ("light-dark", [light, dark]) => Some(if self.is_dark { dark } else { light }.clone()),
            ("color-mix", [_, one, other]) => {
                let (one, other) = (operand(&value, one.clone())?, operand(&value, other.clone())?);
                let is_clear = |span: &Range<usize>| &value[span.clone()] == "transparent";
                let is_plain = |span: &Range<usize>| !value[span.clone()].contains("var(");
                let weight = |span: &Option<Range<usize>>| share(&value[span.clone()?]);
                let first = weight(&one.1).or(weight(&other.1).map(|second| 1.0 - second)).unwrap_or(0.5);
                let is_second = is_clear(&one.0)
                    || (!is_clear(&other.0) && (is_plain(&one.0), first < 0.5) > (is_plain(&other.0), false));
                let (chosen, rest) = if is_second { (other, one) } else { (one, other) };
                link.veil = chosen.1.filter(|_| is_clear(&rest.0));
                Some(chosen.0)
            }
            _ => match &parts(&value, arguments, " ,/")[..] {
                [from, origin, ..] if &value[from.clone()] == "from" => Some(origin.clone()),
                [channels, alpha @ ..] if alpha.len() < 2 && value[channels.clone()].starts_with("var(") => {
                    (link.function, link.veil) = (Some(name), alpha.first().cloned());
                    Some(channels.clone())
                }
                _ => None,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use pageglass_page::experiment::{ColorDeclaration, Term};

    use super::*;
    use crate::diagnose::color::model::Theme;

    /// Each declaration reads those before it, and the last is the use.
    fn chain_of(declarations: &str, is_dark: bool) -> Vec<Link> {
        let (mut model, mut variables) = (Model::default(), Vec::new());
        model.themes.push(Theme::default());
        for (declaration, text) in declarations.split("; ").enumerate() {
            let (name, value) = text.split_once(": ").unwrap();
            model.declarations.push(ColorDeclaration {
                name: name.into(),
                value: value.into(),
                ..ColorDeclaration::default()
            });
            model.add_terms(vec![Term { declaration, variables: variables.clone() }]);
            variables.push((name.to_owned(), declaration));
        }
        links(&model, 0, Some(model.terms.len() - 1), is_dark)
    }

    fn reddened(declarations: &str, is_dark: bool) -> String {
        chain_of(declarations, is_dark).last().unwrap().with_color(Rgba([255.0, 0.0, 0.0, 1.0]))
    }

    #[test]
    fn only_the_part_that_decides_is_rewritten() {
        assert_eq!(reddened("--a: 0 0% 70%; --b: var(--a); color: hsl(var(--b) / .5)", false), "0 100% 50%");
        assert_eq!(
            reddened("color: var(--gone, var(--too, #AAA))", false),
            "var(--gone, var(--too, #FF0000))"
        );
        assert_eq!(
            reddened("--a: light-dark(#aaa, #333); color: var(--a)", true),
            "light-dark(#aaa, #ff0000)"
        );
        assert_eq!(reddened("--a: #aaa; color: color-mix(in srgb, white 60%, var(--a))", false), "#ff0000");
        assert_eq!(reddened("--a: #aaa; background: var(--a) url(a.png) no-repeat", false), "#ff0000");
        assert_eq!(reddened("color: rgb(1, 2, 3)", false), "#ff0000");
    }

    #[test]
    fn an_alpha_belongs_to_the_link_that_writes_it() {
        let chain = chain_of("--a: 1 2 3; color: rgb(var(--a) / 40%)", false);
        assert_eq!((chain[0].with_alpha(0.65).as_str(), chain[1].alpha()), ("rgb(var(--a) / 65%)", None));
    }

    #[test]
    fn broken_and_explosive_values_have_no_colour() {
        let doubling: String =
            (0..40).map(|at| format!("--v{}: var(--v{at}) var(--v{at}); ", at + 1)).collect();
        for declarations in [
            "color: var(--a",
            "color: var()",
            "color: rgb(é) )",
            &format!("--v0: red; {doubling}color: var(--v40)"),
        ] {
            assert_eq!(chain_of(declarations, false)[0].color, None);
        }
    }
}
