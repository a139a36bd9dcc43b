//! One fault of the report: a group of findings, on however many pages.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use pageglass_model::group::Group;
use pageglass_model::run::Run;
use pageglass_model::step::describe_line;
use pageglass_model::{Finding, Origin, Widths};
use pageglass_rules::words::to_add;
use serde_json::json;

use super::listing::{Excerpts, Line, diff_lines};
use super::pictures::Sighting;
use super::strip::Scale;
use crate::findings::{other_source, whereabouts};

const MAX_LISTED_REPEATS: usize = 20;

pub struct Entry<'a> {
    pub number: usize,
    pub lead: &'a Finding,
    pub repeats: Vec<&'a Finding>,
    pub unlisted: usize,
    /// Its repeats, pages, engines and conditions, in a few words.
    pub extent: String,
    /// The name of the lead's page, if the run has others.
    pub page: Option<String>,
    /// Where any of the group holds.
    pub widths: Widths,
    /// The styles of its strip's bars, and of a dot for each pictured width.
    pub bars: Vec<String>,
    pub dots: Vec<(u32, String)>,
    pub cause_lines: Vec<Line>,
    pub element_lines: Vec<Line>,
    /// JSON for the report's script.
    pub facts: String,
}

impl<'a> Entry<'a> {
    /// `parts` has the number of each page that it is on, with its sightings there.
    pub fn new(
        run: &Run,
        number: usize,
        group: &Group<'a>,
        parts: Vec<(usize, Vec<Sighting>)>,
        page_names: &[String],
        excerpts: &Excerpts,
        scale: Scale,
    ) -> Self {
        let (lead, mut widths) = (group.lead(), Widths::default());
        group.0.iter().for_each(|finding| widths.extend(&finding.widths));
        let own_page = (1..).zip(&run.pages).find(|(_, page)| lead.is_on(page));
        let pages = Vec::from_iter(parts.iter().map(|(page, _)| *page));
        let sightings = Vec::from_iter(parts.into_iter().flat_map(|(_, sightings)| sightings));
        let first = (0..sightings.len()).min_by_key(|&at| {
            let Sighting { page, width, boxes, after, .. } = &sightings[at];
            let is_own = own_page.is_some_and(|(own, _)| own == *page);
            Reverse((!boxes.is_empty(), is_own, after.is_some(), lead.measured_at == Some(*width)))
        });
        let pictured = BTreeSet::from_iter(sightings.iter().map(|sighting| sighting.width));
        let extent = [
            Some(group.extent()).filter(|extent| !extent.is_empty()),
            own_page
                .filter(|_| pages.len() == 1 && run.pages.len() > 1)
                .map(|(own, _)| format!("on {}", page_names[own - 1])),
            lead.condition.map(|condition| format!("under {condition}")),
            group.other_conditions(),
            group.engines(&run.options.engines),
        ];
        let (cause, source) = (lead.cause.as_ref(), other_source(lead));
        Self {
            number,
            lead,
            repeats: group.0.iter().skip(1).take(MAX_LISTED_REPEATS).copied().collect(),
            unlisted: group.0.len().saturating_sub(MAX_LISTED_REPEATS + 1),
            extent: Vec::from_iter(extent.into_iter().flatten()).join(", "),
            page: own_page.filter(|_| run.pages.len() > 1).map(|(_, page)| page.name()),
            bars: scale.bars(&widths),
            dots: (pictured.into_iter().filter(|width| widths.contains(*width)))
                .map(|width| (width, scale.point(width)))
                .collect(),
            cause_lines: cause.map(|cause| excerpts.around(&cause.file, cause.line)).unwrap_or_default(),
            element_lines: source
                .map(|source| excerpts.around(&source.file, source.line))
                .unwrap_or_default(),
            facts: json!({
                "widths": widths,
                "pages": pages,
                "sightings": sightings,
                "first": first,
                "isChange": lead.origin == Origin::ScreenshotDiff,
            })
            .to_string(),
            widths,
        }
    }

    /// A rule that looks at a few widths knows nothing of those between them.
    pub fn holds_at(&self) -> String {
        match self.widths.ranges() {
            [] => "not tied to a width".into(),
            ranges if ranges.iter().all(|[from, to]| from == to) => format!("seen at {}", self.widths),
            _ => self.widths.to_string(),
        }
    }

    pub fn written_at(&self) -> Option<String> {
        other_source(self.lead).map(whereabouts)
    }

    pub fn addition(&self) -> Option<&str> {
        to_add(self.lead)
    }

    pub fn steps(&self) -> String {
        self.lead.steps.iter().map(describe_line).collect::<Vec<_>>().join(", then ")
    }

    pub fn patch(&self) -> Vec<(&'static str, &str)> {
        self.lead.fix.iter().flat_map(|fix| &fix.patch).flat_map(|patch| diff_lines(patch)).collect()
    }

    /// A fault that has an element is told by its picture, and any other by its source.
    pub fn is_seen(&self) -> bool {
        self.lead.bounds.is_some() || self.lead.origin == Origin::ScreenshotDiff
    }
}
