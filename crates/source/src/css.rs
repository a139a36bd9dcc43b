//! Finds rules and declarations, with their offsets, in CSS and in the dialects that compile to it.
//! The browser has already judged what is valid, so this only has to keep its place in any text.

mod templates;

use std::ops::Range;

use pageglass_model::color::Rgb;
use pageglass_syntax::Dialect;
pub use templates::{scan_around, scan_template};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Declaration {
    pub property: String,
    /// Without `!important`.
    pub value: String,
    pub important: bool,
    pub start: usize,
    pub value_span: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Block {
    /// Its selector, or for an at-rule nested in a rule, that rule's.
    pub selector: String,
    /// The same with the selectors around it filled in, as Sass and CSS nesting would.
    pub resolved: String,
    /// The at-rules that it is in, or is.
    pub conditions: Vec<String>,
    pub declarations: Vec<Declaration>,
    /// From the start of its selector to just past its closing brace.
    pub span: Range<usize>,
}

const MAX_DEPTH: usize = 64;
const MAX_SELECTOR_BYTES: usize = 4096;

/// The rules of `text[within]`, in source order. Declarations outside any are one block.
pub fn scan(text: &str, within: Range<usize>, line_comments: bool) -> Vec<Block> {
    let bytes = &text.as_bytes()[..within.end];
    let (mut done, mut open) = (Vec::new(), vec![Block { span: within.clone(), ..Block::default() }]);
    // The statement being read: where it starts, and where its last word ends.
    let (mut statement, mut parentheses, mut at) = (None::<Range<usize>>, 0usize, within.start);
    while at < bytes.len() {
        let find = |needle: &str, from: usize| {
            bytes
                .get(from..)?
                .windows(needle.len())
                .position(|part| part == needle.as_bytes())
                .map(|index| from + index + needle.len())
        };
        let end = match (bytes[at], bytes.get(at + 1)) {
            (b'/', Some(b'*')) => {
                at = find("*/", at + 2).unwrap_or(bytes.len());
                continue;
            }
            (b'/', Some(b'/')) if line_comments && parentheses == 0 => {
                at = find("\n", at).unwrap_or(bytes.len());
                continue;
            }
            (byte, _) if byte.is_ascii_whitespace() => {
                at += 1;
                continue;
            }
            (b'{', _) if parentheses == 0 && open.len() < MAX_DEPTH => {
                let prelude = statement.take().unwrap_or(at..at);
                open.extend(open.last().map(|outer| {
                    nested(outer, text.get(prelude.clone()).unwrap_or_default(), prelude.start)
                }));
                at += 1;
                continue;
            }
            (byte @ (b';' | b'}'), _) if parentheses == 0 || byte == b'}' => {
                finish(statement.take(), text, open.last_mut());
                (at, parentheses) = (at + 1, 0);
                if byte == b'}' && open.len() > 1 {
                    done.extend(open.pop().map(|block| Block { span: block.span.start..at, ..block }));
                }
                continue;
            }
            (b'#', Some(b'{')) => find("}", at).unwrap_or(bytes.len()),
            (b'\\', Some(_)) => at + 2,
            (quote @ (b'"' | b'\''), _) => end_of_string(bytes, at, quote),
            (byte, _) => {
                parentheses =
                    (parentheses + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
                at + 1
            }
        };
        statement = Some(statement.map_or(at, |so_far| so_far.start)..end);
        at = end;
    }
    finish(statement, text, open.last_mut());
    done.extend(open.into_iter().map(|block| Block { span: block.span.start..within.end, ..block }));
    done.retain(|block| !block.declarations.is_empty() || !block.selector.is_empty());
    done.sort_by_key(|block| block.span.start);
    done
}

fn end_of_string(bytes: &[u8], start: usize, quote: u8) -> usize {
    let mut at = start + 1;
    while at < bytes.len() && bytes[at] != quote && bytes[at] != b'\n' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (at + 1).min(bytes.len())
}

fn nested(outer: &Block, prelude: &str, start: usize) -> Block {
    let mut block = Block {
        span: start..start,
        declarations: Vec::new(),
        selector: outer.selector.clone(),
        resolved: outer.resolved.clone(),
        conditions: outer.conditions.clone(),
    };
    if prelude.starts_with('@') {
        block.conditions.push(prelude.to_owned());
        return block;
    }
    block.selector = prelude.to_owned();
    block.resolved =
        if outer.resolved.is_empty() || outer.resolved.len() * prelude.len() > MAX_SELECTOR_BYTES * 16 {
            prelude.to_owned()
        } else {
            let join = |parent: &str, own: &str| {
                if own.contains('&') { own.replace('&', parent) } else { format!("{parent} {own}") }
            };
            let parts = outer
                .resolved
                .split(',')
                .flat_map(|parent| prelude.split(',').map(move |own| join(parent.trim(), own.trim())));
            parts.collect::<Vec<_>>().join(", ")
        };
    block
}

fn finish(statement: Option<Range<usize>>, text: &str, block: Option<&mut Block>) {
    let (Some(span), Some(block)) = (statement, block) else { return };
    let Some((property, rest)) = text.get(span.clone()).and_then(|statement| statement.split_once(':'))
    else {
        return;
    };
    let value = rest
        .rsplit_once('!')
        .filter(|(_, flag)| flag.trim().eq_ignore_ascii_case("important"))
        .map_or(rest, |(value, _)| value);
    let value_start = span.start + property.len() + 1 + (value.len() - value.trim_start().len());
    block.declarations.push(Declaration {
        property: property.trim().to_lowercase(),
        value: value.split_whitespace().collect::<Vec<_>>().join(" "),
        important: value.len() < rest.len(),
        start: span.start,
        value_span: value_start..value_start + value.trim().len(),
    });
}

/// The blocks of a whole file: all of a style sheet, the style elements of a document or component, or a script's CSS.
pub fn scan_file(path: &str, text: &str) -> Vec<Block> {
    let extension = path.rsplit('.').next().unwrap_or_default();
    if ["css", "pcss", "scss", "less"].contains(&extension) {
        return scan(text, 0..text.len(), extension != "css");
    }
    let is_script = Dialect::of(path).is_some_and(Dialect::is_script);
    let style_element = |(start, _): (usize, &str)| {
        let content = start + text[start..].find('>')? + 1;
        // In JSX its content is a template.
        (!text[content..].trim_start().starts_with('{')).then_some(())?;
        Some(scan(
            text,
            content..content + text[content..].find("</style")?,
            text[start..content].contains("lang="),
        ))
    };
    let templates = if is_script { templates::scan_script(text) } else { Vec::new() };
    text.match_indices("<style").filter_map(style_element).flatten().chain(templates).collect()
}

impl Block {
    /// The declaration that gives `property` its value here: its own, or a shorthand.
    pub fn setting(&self, property: &str) -> Option<&Declaration> {
        let last = |sets: &dyn Fn(&str) -> bool| {
            self.declarations
                .iter()
                .filter(|declaration| sets(&declaration.property))
                .max_by_key(|declaration| declaration.important)
        };
        last(&|written| written == property || is_shorthand_of(written, property))
            .or_else(|| last(&|written| is_shorthand_of(property, written)))
    }
}

pub fn is_shorthand_of(shorthand: &str, longhand: &str) -> bool {
    match (shorthand, longhand) {
        ("inset", "top" | "right" | "bottom" | "left")
        | ("gap" | "grid-gap", "row-gap" | "column-gap")
        | ("grid-column-gap", "column-gap")
        | ("font", "line-height")
        | ("flex-flow", "flex-wrap" | "flex-direction")
        | ("white-space", "text-wrap")
        | ("word-wrap", "overflow-wrap") => true,
        ("flex", "flex-wrap" | "flex-direction" | "flex-flow")
        | ("overflow", "overflow-wrap" | "overflow-anchor")
        | ("outline", "outline-offset")
        | ("grid", "grid-column" | "grid-row" | "grid-area")
        | ("color" | "transform" | "content" | "clip" | "fill" | "position", _) => false,
        ("border", _) if ["-radius", "-collapse", "-spacing"].iter().any(|end| longhand.ends_with(end)) => {
            false
        }
        ("border-radius" | "border-width" | "border-color" | "border-style", _) => {
            longhand != shorthand
                && longhand.starts_with("border-")
                && longhand.ends_with(&shorthand["border".len()..])
        }
        _ if shorthand.starts_with("--") => false,
        _ => longhand.strip_prefix(shorthand).is_some_and(|rest| rest.starts_with('-')),
    }
}

/// Whether a `background` is nothing but a colour. A variable is taken to be one.
pub fn is_one_color(value: &str) -> bool {
    let (name, rest) = value.split_once('(').unwrap_or((value, ""));
    let is_call = rest.find(')') == rest.len().checked_sub(1) && name != "url" && !name.contains("gradient");
    !name.contains(' ') && name != "none" && (rest.is_empty() || is_call)
}

/// What is left of a selector once the spellings that a browser or a minifier may change are gone.
pub fn skeleton(selector: &str) -> String {
    let mut text = selector.to_lowercase();
    while let Some((before, after)) =
        text.split_once("/*").and_then(|(before, rest)| Some((before, rest.split_once("*/")?.1)))
    {
        text = format!("{before}{after}");
    }
    text.retain(|letter| !letter.is_whitespace() && !"\"'*&\\".contains(letter));
    text.replace("::", ":").replace("(even)", "(2n)").replace("(odd)", "(2n+1)")
}

/// What `skeleton` is to a selector, for a value.
pub fn value_skeleton(value: &str) -> String {
    if let Some(color) = Rgb::parse(value) {
        return color.to_string();
    }
    let word = |word: &str| match Rgb::parse(word) {
        Some(color) => color.to_string(),
        None if word == "0px" => "0".to_owned(),
        None => word.replacen("0.", ".", usize::from(word.trim_start_matches('-').starts_with("0."))),
    };
    value
        .to_lowercase()
        .split([' ', ',', '(', ')', '"', '\''])
        .filter(|word| !word.is_empty())
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn summary(path: &str, text: &str) -> Vec<String> {
        let of_block = |block: Block| {
            let line = |found: &Declaration| {
                format!(
                    "{} {} | {}={}",
                    block.conditions.join(" "),
                    block.resolved,
                    found.property,
                    &text[found.value_span.clone()]
                )
            };
            block.declarations.iter().map(line).collect::<Vec<_>>()
        };
        scan_file(path, text).into_iter().flat_map(of_block).collect()
    }

    #[test]
    fn strings_comments_and_urls_do_not_end_a_declaration() {
        let css = "/* a{b:c} */ @media (min-width:1px){ .a:hover{content:\"};\"; background:url(data:x;y) ; WIDTH : 5px !important /* é */} }";
        let rule = "@media (min-width:1px) .a:hover";
        assert_eq!(
            summary("a.css", css),
            [
                format!("{rule} | content=\"}};\""),
                format!("{rule} | background=url(data:x;y)"),
                format!("{rule} | width=5px")
            ]
        );
    }

    #[test]
    fn sass_nesting_is_resolved() {
        let scss = ".card { // it's wide\n &__title { @media (x) { top: #{$a} } } p { left: 0 } }";
        assert_eq!(summary("a.scss", scss), ["@media (x) .card__title | top=#{$a}", " .card p | left=0"]);
    }

    #[test]
    fn only_the_style_elements_of_a_component_are_read() {
        assert_eq!(
            summary("A.vue", "<script>let a = {b: 1}</script><style scoped>.a{top:0}</style>"),
            [" .a | top=0"]
        );
    }

    #[test]
    fn a_longhand_is_traced_to_the_last_declaration_that_sets_it() {
        let block = &scan_file("a.css", ".a{margin-left:1px;margin:0 2px;flex:none;overflow-x:clip}")[0];
        let written = |property| block.setting(property).map(|declaration| declaration.property.as_str());
        assert_eq!(
            ["margin-left", "flex-shrink", "flex-wrap", "overflow"].map(written),
            [Some("margin"), Some("flex"), None, Some("overflow-x")]
        );
    }

    #[test]
    fn an_important_declaration_wins_over_a_later_one() {
        let block = &scan_file("a.css", ".a { color: #bbb !important; color: #000 }")[0];
        assert_eq!(block.setting("color").unwrap().value, "#bbb");
    }

    #[test]
    fn minified_spellings_agree_with_written_ones() {
        assert_eq!(skeleton("a[href=\"x\"] > *::before"), skeleton("a[href=x]>:before"));
        assert_eq!(value_skeleton("0px 0.5rem #FFF"), value_skeleton("0 .5rem #ffffff"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_scans_to_spans_within_it(text in r#"[a{}();:"'\\/*#&@é! \n]{0,60}"#) {
            for declaration in scan_file("a.scss", &text).iter().flat_map(|block| &block.declarations) {
                prop_assert!(text.get(declaration.value_span.clone()).is_some());
            }
        }
    }

    #[test]
    fn a_name_that_starts_another_is_not_always_its_shorthand() {
        for (whole, part) in [
            ("border", "border-top-width"),
            ("border-radius", "border-top-left-radius"),
            ("margin", "margin-top"),
        ] {
            assert!(is_shorthand_of(whole, part), "{whole} sets {part}");
        }
        for (whole, part) in [
            ("border", "border-radius"),
            ("--brand", "--brand-dark"),
            ("transform", "transform-origin"),
            ("color", "color-scheme"),
        ] {
            assert!(!is_shorthand_of(whole, part), "{whole} does not set {part}");
        }
    }
}
