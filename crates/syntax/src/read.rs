//! Reads a whole file, in whichever dialect.

use crate::dialect::Dialect;
use crate::markup::Scanner;
use crate::outline::{Outline, Tag};
use crate::{markdown, script};

/// Brackets, or operators in one run, past which a script is generated or hostile.
const MAX_NESTING: usize = 1000;
/// Only what is used of it is ever mapped.
const STACK_BYTES: usize = 256 << 20;

/// A script that does not parse, or is nested too deeply, has an empty outline. Call it within `with_deep_stack`.
pub fn outline_of(text: &str, dialect: Dialect) -> Outline {
    let mut outline = Outline::default();
    if dialect == Dialect::Markdown {
        markdown::read(text, &mut outline);
        return outline;
    }
    if dialect != Dialect::Html && is_too_deep(text) {
        return outline;
    }
    if dialect.is_script() {
        script::read(text, 0..text.len(), dialect, &mut outline);
        return outline;
    }
    let start = text.len() - text.trim_start_matches(['\u{feff}', ' ', '\r', '\n']).len();
    let length = text[start..].strip_prefix("---").and_then(|rest| rest.find("\n---"));
    let front_matter =
        length.filter(|_| dialect == Dialect::Astro).map(|length| start + 3..start + 3 + length);
    let read_expr = &|span| script::read_expr(text, span);
    let mut scanner =
        Scanner { text, dialect, outline: &mut outline, holes: &[], read_expr, around: Tag::default() };
    let scripts = scanner.scan(front_matter.as_ref().map_or(0, |span| span.end));
    let scripts = scripts.into_iter().filter(|_| dialect != Dialect::Html);
    for span in front_matter.into_iter().chain(scripts) {
        script::read(text, span, Dialect::TypeScript, &mut outline);
    }
    outline
}

/// Parsers recurse as deeply as their input is nested. None if no thread could be started.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()?.join().ok()
    })
}

fn is_too_deep(text: &str) -> bool {
    let (mut depth, mut operators) = (0usize, 0usize);
    text.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b';' | b',' | b'/' => operators = 0,
            b'+' | b'-' | b'!' | b'~' | b'?' | b'&' | b'|' | b'.' | b'=' | b'<' | b'*' => operators += 1,
            _ => {}
        }
        depth.max(operators / 4) > MAX_NESTING
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::expr::{Expr, Kind};

    /// Each tag as `parent>name attribute=value "text"`, with `?` for a hole.
    fn tags(text: &str, dialect: Dialect) -> Vec<String> {
        fn shown(expr: &Expr) -> String {
            match &expr.kind {
                Kind::Join(parts) => parts.iter().map(shown).collect(),
                _ => expr
                    .text()
                    .map(Into::into)
                    .or(expr.path().map(|path| format!("${path}")))
                    .unwrap_or("?".into()),
            }
        }
        let outline = outline_of(text, dialect);
        let line = |tag: &Tag| {
            assert_eq!(text[tag.span.start..tag.name_end()], format!("<{}", tag.name));
            let parent = tag.parent.map_or(String::new(), |parent| format!("{}>", outline.tags[parent].name));
            let attributes = tag
                .attributes
                .iter()
                .map(|one| format!(" {}={}", one.name, one.value.as_ref().map(shown).unwrap_or_default()));
            let content = tag.content.iter().map(|one| format!(" \"{}\"", shown(one)));
            format!("{parent}{}{}", tag.name, attributes.chain(content).collect::<String>())
        };
        outline.tags.iter().map(line).collect()
    }

    #[test]
    fn html_may_leave_out_end_tags_and_hide_tags_in_text() {
        let text = "<!-- <b> --><ul id=a><li>Q &amp;\n A<li hidden><img alt='a > b'>{{ x }}</ul><script>'<i>'</script><p>";
        let expected = [
            "ul id=a",
            "ul>li \"Q & A\"",
            "ul>li hidden= \"{{ x }}\"",
            "li>img alt=a > b",
            "script \"?\"",
            "p",
        ];
        assert_eq!(tags(text, Dialect::Html), expected);
    }

    #[test]
    fn a_templates_holes_are_no_markup() {
        let text = r#"{# <b> #}<a href="/u/{{ id("a") }}" <?= $x > 1 ?>>Hi <%= a<b %></a>"#;
        assert_eq!(tags(text, Dialect::Template), ["a href=/u/? ...=? \"Hi\" \"?\""]);
    }

    #[test]
    fn components_bind_attributes_each_in_their_own_way() {
        let vue = r#"<template><Input :alt="a.b" v-bind="$attrs">{{ n }}</Input></template>"#;
        assert_eq!(tags(vue, Dialect::Vue)[1], "template>Input alt=$a.b ...=$$attrs \"$n\"");
        let svelte = r#"<p class="a {b}" {alt} onclick={() => a > b}>{#if a<b}it's{/if}</p>"#;
        assert_eq!(tags(svelte, Dialect::Svelte), ["p class=a $b alt=$alt onclick=? \"?\" \"it's\" \"?\""]);
        let astro =
            "---\nconst a = 1<b\n---\n<ul>{list.map((one) => <li class:list={c}>It's {one}</li>)} end</ul>";
        assert_eq!(tags(astro, Dialect::Astro), ["ul \"?\" \"end\"", "ul>li class=$c \"It's\" \"$one\""]);
    }

    #[test]
    fn a_script_has_jsx_and_markup_in_strings() {
        let jsx = "export const A = (p: P) => <D.Root className='a' {...p}>{p.on && <b>x</b>}</D.Root>";
        assert_eq!(tags(jsx, Dialect::Tsx), ["D.Root class=a ...=$p \"?\"", "D.Root>b \"x\""]);
        assert_eq!(outline_of(jsx, Dialect::Tsx).tags[1].component.as_deref(), Some("A"));
        let lit = "html`<ul class=\"a ${b}\">${all.map((one) => html`<li ?hidden=${one}></li>`)}</ul>`";
        assert_eq!(tags(lit, Dialect::TypeScript), ["ul class=a $b \"?\"", "ul>li hidden=$one"]);
    }

    #[test]
    fn a_name_means_its_nearest_binding() {
        let text = "import X, { a as b } from 'x'; const c = 'top'; function F() { const c = 'own'; return c } export default memo(F)";
        let outline = outline_of(text, Dialect::Script);
        let at = |word| outline.binding("c", text.find(word).unwrap()).unwrap().value.text().unwrap();
        assert_eq!([at("return"), at("memo")], ["own", "top"]);
        assert_eq!(outline.imports[0].names, [("X".into(), "default".into()), ("b".into(), "a".into())]);
        assert_eq!(outline.aliases, [("default".into(), "F".into())]);
    }

    #[test]
    fn no_nesting_overflows_the_stack() {
        for piece in ["(", "[", "a+", "<a>", "!", "a=>", "a.", "`${", "a?b:"] {
            for times in [900, 3900, 200_000] {
                assert!(
                    with_deep_stack(|| drop(outline_of(&(piece.repeat(times) + "a"), Dialect::Tsx)))
                        .is_some()
                );
            }
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_span_is_within_the_text(text in r#"(<a|</a|<script>|>|/|=|"|'|`|\$\{|\{|\}|\{\{|\}\}|<%|%>|:b|é|---\n| ){0,24}"#) {
            for dialect in [Dialect::Html, Dialect::Template, Dialect::Markdown, Dialect::Vue, Dialect::Svelte, Dialect::Astro, Dialect::Tsx] {
                for tag in outline_of(&text, dialect).tags {
                    let values = tag.attributes.iter().flat_map(|one| &one.value).chain(&tag.content);
                    prop_assert!(values.map(|one| &one.span).chain([&tag.span]).all(|span| text.get(span.clone()).is_some()));
                }
            }
        }
    }
}
