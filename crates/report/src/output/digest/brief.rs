//! A run as an MCP reply: the same groups as text and as JSON, each within the budget.

use pageglass_model::group::Group;
use pageglass_model::run::{DEFAULT_STATE, PageResult, Reference};
use pageglass_model::text::{abridge, shorten};
use pageglass_rules::development::NOT_APPLICABLE;
use serde_json::{Value, json};

use super::{Caveats, Digest, Listing};
use crate::Exit;
use crate::findings::{Detail, add_given, brief_finding_in, without_nulls};
use crate::text::{Text, brief_size, fit};

/// Fewer would have an agent page before it can tell what matters, so detail goes first.
const LEAST_GROUPS: usize = 10;
const MAX_PAGES: usize = 3;

pub fn of(digest: &Digest, budget: usize) -> (Text, Value) {
    let (listing, caveats) = (digest.listing(), Caveats::of(&digest.run, budget / 6));
    let text = |details: &[Detail]| digest.render(&listing, details, &caveats);
    let json = |details: &[Detail]| structured(digest, &listing, details, &caveats);
    let most_in = |detail: Detail, count: usize| {
        let size = |&shown: &usize| {
            let details = vec![detail; shown];
            brief_size(&(text(&details), json(&details)))
        };
        fit(count, budget, |shown| shown, size)
    };
    let count = listing.groups.len();
    let shown = most_in(Detail::Whole, count).max(most_in(Detail::Least, count.min(LEAST_GROUPS)));
    (fullest(shown, budget, text, Text::bytes), fullest(shown, budget, json, |json| json.to_string().len()))
}

/// Detail is taken from the last group first, a step at a time, until the whole fits.
fn fullest<T>(shown: usize, budget: usize, render: impl Fn(&[Detail]) -> T, size: impl Fn(&T) -> usize) -> T {
    let mut details = vec![Detail::Whole; shown];
    let mut cuts = [Detail::Short, Detail::Bare, Detail::Least]
        .into_iter()
        .flat_map(|less| (0..shown).rev().map(move |at| (at, less)));
    loop {
        let rendered = render(&details);
        match cuts.next().filter(|_| size(&rendered) > budget) {
            Some((at, less)) => details[at] = less,
            None => return rendered,
        }
    }
}

fn structured(digest: &Digest, listing: &Listing, details: &[Detail], caveats: &Caveats) -> Value {
    let (run, groups) = (&digest.run, &listing.groups);
    let mut pages: Vec<_> = run.pages.iter().collect();
    pages.sort_by_key(|page| !page.is_broken());
    // Their errors are listed apart, and a long address takes a finding's room.
    pages.truncate(if digest.has_many_pages() && groups.len() >= LEAST_GROUPS { 1 } else { MAX_PAGES });
    let left_out = (details.len() < groups.len()).then(|| {
        json!({ "groups": groups.len() - details.len(), "report_offset": digest.offset + details.len(),
            "report_info": digest.needs_info_flag().then_some(true), "report_new_first": digest.is_for_new.then_some(true) })
    });
    let lines = |lines: Vec<String>| Some(lines).filter(|lines| !lines.is_empty());
    let share = digest.share();
    let notes = digest.failed_since.iter().chain(&share).chain(&digest.remarks).chain(&caveats.notes);
    let next = [
        left_out.as_ref().map(|_| "`report` with that offset has the rest"),
        details.iter().any(|detail| *detail < Detail::Whole).then_some("`evidence` has a finding in full"),
        digest.has_fixes().then_some("`fix` with write applies the verified fixes"),
    ];
    let findings = groups.iter().zip(details).map(|(group, detail)| finding(digest, group, *detail));
    let mut brief = without_nulls(json!({
        "ok": run.ok, "schema": run.schema, "run": run.run, "report": run.report, "summary": run.summary,
        "incomplete": (run.ok && digest.outcome() == Exit::CouldNotCheck).then_some(true),
        "error": run.error.as_deref().map(|error| abridge(error, 300)), "hint": run.hint,
        "errors": lines(caveats.errors.clone()).filter(|errors| run.ok || errors.len() > 1),
        "not_checked": lines(caveats.not_checked.clone()),
        "notes": lines(notes.map(|note| abridge(note, 400)).collect()),
        "rules_left_for_a_build": Some(digest.moot_rules()).filter(|moot| *moot > 0),
        "changes": run.changes.filter(|changes| changes.against != Reference::Nothing),
        "pages": pages.iter().copied().map(page).collect::<Vec<_>>(),
        "more_pages": Some(run.pages.len() - pages.len()).filter(|more| *more > 0),
        "findings": findings.collect::<Vec<_>>(),
        "info": listing.counted_info.as_ref().map(|counts| counts.json()),
        "left_out": left_out,
        "advice": lines(next.into_iter().flatten().map(str::to_owned).collect()).map(|next| next.join("; ")),
    }));
    for (key, word) in digest.extra.iter().filter(|(_, value)| value.is_string() || value.is_boolean()) {
        brief[key] = word.clone();
    }
    brief
}

fn page(page: &PageResult) -> Value {
    let mut gaps = Vec::from_iter(page.not_checked.iter().filter(|gap| gap.reason != NOT_APPLICABLE));
    gaps.sort_by_key(|gap| !page.is_failed_by(gap));
    let gaps = gaps.iter().take(3).map(|gap| json!({ "rule": gap.rule, "reason": shorten(&gap.reason, 60) }));
    json!({ "url": abridge(&page.url, 120), "status": page.status, "not_checked": gaps.collect::<Vec<_>>() })
}

fn finding(digest: &Digest, group: &Group, detail: Detail) -> Value {
    let lead = group.lead();
    let mut brief = brief_finding_in(detail, lead);
    let has_many = digest.has_many_pages() && detail > Detail::Least;
    let extras = json!({
        "url": (has_many && lead.story().is_none()).then(|| abridge(&lead.url, 100)),
        "state": (has_many && lead.state != DEFAULT_STATE).then_some(&lead.state),
        "count": Some(group.0.len()).filter(|count| *count > 1),
        "also": group.other_conditions(),
        "new": digest.is_new(lead).then_some(true),
    });
    add_given(&mut brief, extras);
    brief
}
