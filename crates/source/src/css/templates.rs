//! CSS in a script's template or in an attribute, with holes in it.

use std::ops::Range;
use std::sync::LazyLock;

use pageglass_model::text::pattern;
use regex::Regex;

use super::{Block, scan};

/// Lit's `css`, Angular's `styles`, styled-jsx, global styles, and a sheet that a script fills.
pub fn scan_script(text: &str) -> Vec<Block> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:\bcss(?:\.global)?|GlobalStyle(?:<[^`>]*>)?|injectGlobal|\bstyles:\s*\[?\s*|<style[^<>`]*>\s*\{\s*|replaceSync\(\s*)`",
        )
    });
    OPENING.find_iter(text).flat_map(|opening| scan_template(text, opening.end())).collect()
}

/// `start` is just past its opening quote.
pub fn scan_template(text: &str, start: usize) -> Vec<Block> {
    let mut holes = Vec::new();
    let end = end_of_template(text.as_bytes(), start, &mut holes);
    end.map(|end| scan_around(text, start..end, &holes)).unwrap_or_default()
}

fn end_of_template(bytes: &[u8], mut at: usize, holes: &mut Vec<Range<usize>>) -> Option<usize> {
    // For each hole that is open, its open braces. 0 stands for a template within one.
    let (mut open, mut start) = (Vec::<usize>::new(), at);
    loop {
        match (*bytes.get(at)?, open.last().copied()) {
            (b'\\', _) => at += 1,
            (b'`', None) => return Some(at),
            (b'`', Some(0)) => drop(open.pop()),
            (b'`', Some(_)) => open.push(0),
            (b'$', None | Some(0)) if bytes.get(at + 1) == Some(&b'{') => {
                start = if open.is_empty() { at } else { start };
                open.push(1);
                at += 1;
            }
            (b'}', Some(1)) => {
                open.pop();
                holes.extend(open.is_empty().then_some(start..at + 1));
            }
            (b'}', Some(2..)) => *open.last_mut()? -= 1,
            (b'{', Some(1..)) => *open.last_mut()? += 1,
            _ => {}
        }
        at += 1;
    }
}

/// A hole in a selector or a query reads as `$$$`. One in a value is kept as it is written.
pub fn scan_around(text: &str, within: Range<usize>, holes: &[Range<usize>]) -> Vec<Block> {
    let (mut masked, shift) = (String::new(), within.start);
    for hole in holes {
        masked += text.get(shift + masked.len()..hole.start).unwrap_or_default();
        let (before, after) = (masked.trim_end(), text.get(hole.end..within.end).unwrap_or_default());
        // Such as a mixin, which needs no semicolon.
        let is_statement = (before.is_empty() || before.ends_with([';', '{', '}']))
            && after
                .trim_start_matches([' ', '\t'])
                .chars()
                .next()
                .is_none_or(|next| "\r\n;$".contains(next));
        masked += &if is_statement { " " } else { "$" }.repeat(hole.len());
    }
    masked += text.get(shift + masked.len()..within.end).unwrap_or_default();
    let mut blocks = scan(&masked, 0..masked.len(), true);
    for block in &mut blocks {
        block.span = block.span.start + shift..block.span.end + shift;
        for one in &mut block.declarations {
            one.start += shift;
            one.value_span = one.value_span.start + shift..one.value_span.end + shift;
            let written = text.get(one.value_span.clone()).unwrap_or_default();
            one.value = written.split_whitespace().collect::<Vec<_>>().join(" ");
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_are_no_css_and_may_hold_more() {
        let text = "let a = { top: 1 }; css`\n${mixin}\ncolor: ${({ t }) => t.é};\n${(p) => p.on && css`left: 0;`}\np { top: 2px }`";
        let said = |block: &Block| {
            let one =
                |one: &crate::css::Declaration| format!("{} {}={}", block.selector, one.property, one.value);
            block.declarations.iter().map(one).collect::<Vec<_>>()
        };
        assert_eq!(
            scan_script(text).iter().flat_map(said).collect::<Vec<_>>(),
            [" color=${({ t }) => t.é}", "p top=2px", " left=0"]
        );
    }
}
