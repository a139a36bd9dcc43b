use pageglass_model::artifact::BrokenWords;
use pageglass_model::{Category, Need};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_word_broken",
    category: Category::Layout,
    needs: &[Need::BrokenWords],
    diagnosis: Some(Diagnosis::BrokenWords),
    docs: Docs {
        summary: "Ordinary words are broken in mid-word, or a column is a few letters wide.",
        why: "Text that may break anywhere needs no width, so a table or a row gives it almost none. It usually comes from a rule that was meant for long addresses.",
        silent: "Hyphenation, Chinese, Japanese and Korean, code, hashes, addresses, a compound that is longer than a full line, and letters that are stacked on purpose.",
        bad: "<table style=\"overflow-wrap: anywhere\">…</table>",
        good: "<table style=\"overflow-wrap: break-word\">…</table>",
    },
    check,
    ..Rule::USUAL
};

/// A longer word is a compound, which has to break somewhere unless its line is short.
const MAX_ORDINARY_LETTERS: usize = 13;
const MAX_SHORT_LINE_LETTERS: usize = 7;
/// Hyphenation leaves no syllable shorter.
const MIN_SYLLABLE_LETTERS: usize = 2;
/// A box that was given no more is meant to stack its letters.
const MAX_STACK_EM: f64 = 1.5;
/// A column is this many lines, in a width of so many letters' height. A table's cells are often narrow.
const MIN_COLUMN_LINES: u32 = 7;
const MAX_COLUMN_EM: f64 = 5.5;
const MAX_CELL_EM: f64 = 3.5;
const MAX_OTHERS: usize = 8;

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let mut faults: Vec<&BrokenWords> = capture.broken_words.items().iter().collect();
    faults.retain(|block| !is_meant(block) && (spoilt_words(block).next().is_some() || is_column(block)));
    faults.sort_by_key(|block| std::cmp::Reverse(needless_breaks(block)));
    // Which cells of a table break changes with the width; the table does not.
    let by_place = faults.iter().enumerate().filter_map(|(at, block)| {
        let is_beside = |other: &&&BrokenWords| block.table.is_some() && other.table == block.table;
        let others = faults[at + 1..].iter().filter(is_beside).take(MAX_OTHERS).map(|other| &other.element);
        (!faults[..at].iter().any(|other| is_beside(&other))).then(|| hit(block).related(others))
    });
    by_place.collect()
}

fn is_meant(block: &BrokenWords) -> bool {
    block.has_unspaced_script || block.given_width.is_some_and(|px| px <= block.font_px * MAX_STACK_EM)
}

fn spoilt_words(block: &BrokenWords) -> impl Iterator<Item = &Vec<String>> {
    block.broken.iter().filter(|parts| {
        let lengths = || parts.iter().map(|part| part.chars().count());
        let is_in_crumbs = parts.len() > 2 && lengths().all(|length| length <= MAX_SHORT_LINE_LETTERS);
        match () {
            () if block.is_hyphenated => {
                is_in_crumbs && lengths().any(|length| length < MIN_SYLLABLE_LETTERS)
            }
            () if block.is_code && block.measure > block.font_px * MAX_COLUMN_EM => is_in_crumbs,
            () => is_in_crumbs || lengths().sum::<usize>() <= MAX_ORDINARY_LETTERS,
        }
    })
}

fn is_column(block: &BrokenWords) -> bool {
    let widest = if block.table.is_some() { MAX_CELL_EM } else { MAX_COLUMN_EM };
    !block.is_code
        && block.lines.min(block.words) >= MIN_COLUMN_LINES
        && block.measure <= block.font_px * widest
}

fn needless_breaks(block: &BrokenWords) -> usize {
    spoilt_words(block).map(|parts| parts.len().saturating_sub(1)).sum()
}

fn hit(block: &BrokenWords) -> Hit {
    let BrokenWords { element, table, measure, lines, .. } = block;
    let place = table.as_ref().unwrap_or(element);
    let hit =
        match spoilt_words(block).max_by_key(|parts| parts.len()) {
            Some(parts) => {
                Hit::on(element, format!("has words that break in mid-word, such as \"{}\"", parts.join("|")))
                    .metric(needless_breaks(block) as f64, 0.0, "breaks")
                    .data("word", parts.concat())
            }
            None => Hit::on(element, format!("is a column of {lines} lines, only {measure:.0} px wide"))
                .metric(f64::from(*lines), 0.0, "lines"),
        };
    hit.subject(&place.subject)
        .group(&place.shape)
        .expected("lines hold whole words, and several of them")
        .related([place])
        .defect("spill", &element.subject)
}

#[cfg(test)]
mod tests {
    use pageglass_model::{Artifact, Capture};

    use super::*;
    use crate::testing::{capture_at, element, hits};

    fn block(word: &str) -> BrokenWords {
        let broken = vec![word.split('|').map(str::to_owned).collect()];
        BrokenWords { element: element("cell"), broken, font_px: 16.0, ..BrokenWords::default() }
    }

    fn count(blocks: Vec<BrokenWords>) -> usize {
        hits(&RULE, &Capture { broken_words: Artifact::Present(blocks), ..capture_at(375) }).len()
    }

    #[test]
    fn a_compound_may_break_once_and_a_hyphenated_word_at_its_syllables() {
        let words = ["spaci|ng", "Donaudampfschiff|fahrt", "Donau|dampf|schif|ffahr|t"];
        assert_eq!(words.map(|word| count(vec![block(word)])), [1, 0, 1]);
        let hyphenated = |word| count(vec![BrokenWords { is_hyphenated: true, ..block(word) }]);
        assert_eq!(["ro|ta|tion", "r|o|t|a"].map(hyphenated), [0, 1]);
    }

    #[test]
    fn the_cells_of_a_table_are_one_finding() {
        let cell = |table| BrokenWords { table: Some(element(table)), ..block("mul|ch") };
        assert_eq!(count(vec![cell("one"), cell("two"), cell("one")]), 2);
    }
}
