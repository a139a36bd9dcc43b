//! What a run did not check, and its notes. They come before any finding, so that they are never the part that is cut.

use std::collections::{BTreeMap, HashSet};

use pageglass_model::run::{PageResult, Run, Skipped, WAS_ANSWERING};
use pageglass_model::text::{abridge, counted, shorten};
use pageglass_rules::development::NOT_APPLICABLE;

use crate::text::{Text, Tone};

const MAX_LINES: usize = 4;

pub struct Caveats {
    pub errors: Vec<String>,
    pub not_checked: Vec<String>,
    pub notes: Vec<String>,
}

impl Caveats {
    /// With as many lines of each kind as fit the room, and one at least.
    pub fn of(run: &Run, room: usize) -> Self {
        let whole = [errors(&run.pages), gaps(&run.pages), notes(run)];
        // A run in which no page was checked is not stored.
        let way = if run.ok { "`report --pages`" } else { "--json" };
        let capped = |most: usize| {
            let [errors, not_checked, notes] = whole.each_ref().map(|lines| {
                let rest = lines.len().checked_sub(most + 1);
                let rest = rest.map(|rest| format!("{} more, which {way} lists", rest + 1));
                lines.iter().take(most).map(|line| abridge(line, 500)).chain(rest).collect()
            });
            Self { errors, not_checked, notes }
        };
        let fits = |caveats: &Self| {
            let mut text = Text::default();
            caveats.write(&mut text);
            text.bytes() <= room
        };
        (2..=MAX_LINES).rev().map(capped).find(fits).unwrap_or_else(|| capped(1))
    }

    pub fn write(&self, text: &mut Text) {
        for (tone, label, lines) in [
            (Tone::Bad, "error", &self.errors),
            (Tone::Caution, "not checked", &self.not_checked),
            (Tone::Faint, "note", &self.notes),
        ] {
            lines.iter().for_each(|line| _ = text.add(tone, label).line(Tone::Plain, format!(": {line}")));
        }
    }
}

fn errors(pages: &[PageResult]) -> Vec<String> {
    let line = |page: &PageResult| {
        let (error, hint) = (page.error.as_ref()?, page.hint.as_ref()?);
        let place = if pages.len() > 1 && !error.contains(&page.name()) {
            format!("{}: ", abridge(&page.name(), 100))
        } else {
            String::new()
        };
        Some(format!("{place}{}. {hint}", abridge(error, 300)))
    };
    pages.iter().filter_map(line).collect()
}

fn gaps(pages: &[PageResult]) -> Vec<String> {
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    let mut failing = HashSet::new();
    for (page, gap) in pages.iter().flat_map(|page| page.not_checked.iter().map(move |gap| (page, gap))) {
        let rules = by_reason.entry(&gap.reason).or_default();
        let fails = page.is_failed_by(gap);
        if !rules.contains(&&*gap.rule) {
            rules.insert(if fails { 0 } else { rules.len() }, &gap.rule);
        }
        failing.extend(fails.then_some(&*gap.reason));
    }
    by_reason.remove(NOT_APPLICABLE);
    let mut gaps = Vec::from_iter(by_reason);
    gaps.sort_by_key(|(reason, _)| !failing.contains(reason));
    let line = |(reason, rules): &(&str, Vec<&str>)| {
        format!("{} ({})", shorten(&rules.join(", "), 100), shorten(reason, 200))
    };
    gaps.iter().map(line).collect()
}

fn notes(run: &Run) -> Vec<String> {
    let ignored: usize = run.pages.iter().map(|page| page.ignored.len()).sum();
    let skipped = run.skipped.first().map(|Skipped { url, reason }| {
        format!("skipped {}, such as {}: {reason}", counted(run.skipped.len(), "link"), abridge(url, 50))
    });
    let left_out: Vec<String> = skipped
        .into_iter()
        .chain((ignored > 0).then(|| format!("the config ignores {}", counted(ignored, "finding"))))
        .collect();
    let mut seen = HashSet::new();
    let notes = run.notes.iter().chain(&left_out).chain(run.pages.iter().flat_map(|page| &page.notes));
    let notes = notes.filter(|note| !note.ends_with(WAS_ANSWERING) && seen.insert(*note));
    notes.map(|note| shorten(note, 120)).collect()
}
