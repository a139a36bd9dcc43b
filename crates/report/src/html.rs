//! The report: one HTML file, which needs nothing else unless the run has many pages.

mod entry;
mod listing;
mod pictures;
mod strip;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use askama::Template;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use entry::Entry;
use listing::Excerpts;
use pageglass_model::group::{Group, grouped};
use pageglass_model::run::{PageResult, Run, Summary};
use pageglass_model::step::describe_line;
use pageglass_model::text::{counted, listed};
use pictures::{Figure, Pictures, Slider};
use sha2::{Digest, Sha256};
use strip::Scale;

use crate::gaps::{Gap, gaps_of};

const SCRIPT: &str = include_str!("../templates/report.js");
const STYLE: &str = include_str!("../templates/report.css");

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    run: &'a Run,
    /// Those that led to a live audit's state, or those of a flow.
    steps: Vec<String>,
    entries: Vec<Entry<'a>>,
    /// The worst first.
    pages: Vec<Section<'a>>,
    scale: Scale,
    are_embedded: bool,
    rules: BTreeSet<&'a str>,
    widths: BTreeSet<u32>,
    style: &'static str,
    script: &'static str,
    script_hash: String,
}

impl Report<'_> {
    fn broken_pages(&self) -> Vec<&Section<'_>> {
        self.pages.iter().filter(|section| section.page.is_broken()).collect()
    }

    /// How many pages have a gap that does not fail the run.
    fn partly_checked(&self) -> Option<String> {
        let pages = self.run.pages.iter().filter(|page| !page.is_broken() && !page.not_checked.is_empty());
        Some(pages.count()).filter(|count| *count > 0).map(|count| counted(count, "page"))
    }

    /// Without the sweep, an empty stretch of a strip says nothing.
    fn only_widths(&self) -> Option<String> {
        let options = &self.run.options;
        (!options.sweep && !options.widths.is_empty()).then(|| listed(&options.widths))
    }
}

struct Section<'a> {
    /// Its place in the run, from 1.
    number: usize,
    page: &'a PageResult,
    /// For a narrow list, in which the starts of all addresses look alike.
    short_name: String,
    summary: Summary,
    figures: Vec<Figure<'a>>,
    sliders: Vec<Slider<'a>>,
}

impl Section<'_> {
    fn gaps(&self) -> impl Iterator<Item = Gap<'_>> {
        gaps_of(self.page)
    }
}

/// Each page's part of the run's groups, with the numbers that they have in the report.
pub fn numbered_groups(run: &Run) -> Vec<Vec<(Group<'_>, usize)>> {
    let groups = grouped(&run.findings);
    let of_page = |page| {
        let parts = groups.iter().map(|group| group.0.iter().copied().filter(|finding| finding.is_on(page)));
        parts.map(|part| Group(part.collect())).zip(1..).filter(|(part, _)| !part.0.is_empty()).collect()
    };
    run.pages.iter().map(of_page).collect()
}

pub fn write(run: &Run, folder: &Path, file: &str) -> std::io::Result<()> {
    let (pictures, excerpts, scale) = (Pictures::of(run, folder), Excerpts::of(run, folder), Scale::of(run));
    let (mut sections, mut parts) = (Vec::new(), HashMap::<usize, Vec<_>>::new());
    let names = short_names(run);
    for ((number, page), groups) in (1..).zip(&run.pages).zip(numbered_groups(run)) {
        let (figures, sightings) = pictures.of_page(page, number, &groups);
        for ((_, entry), sightings) in groups.iter().zip(sightings) {
            parts.entry(*entry).or_default().push((number, sightings));
        }
        let summary = Summary::of(groups.iter().flat_map(|(group, _)| group.0.iter().copied()));
        let (short_name, sliders) = (names[number - 1].clone(), pictures.sliders(page));
        sections.push(Section { number, page, short_name, summary, figures, sliders });
    }
    sections.sort_by_key(|Section { page, summary, .. }| {
        Reverse((page.is_broken(), summary.critical, summary.warning, summary.info))
    });
    let entry = |(number, group)| {
        Entry::new(run, number, &group, parts.remove(&number).unwrap_or_default(), &names, &excerpts, scale)
    };
    let report = Report {
        run,
        steps: steps_of(run),
        entries: (1..).zip(grouped(&run.findings)).map(entry).collect(),
        pages: sections,
        scale,
        are_embedded: pictures.are_embedded,
        rules: run.findings.iter().map(|finding| finding.rule.as_str()).collect(),
        widths: run.pages.iter().flat_map(|page| &page.screenshots).map(|shot| shot.width).collect(),
        style: STYLE,
        script: SCRIPT,
        script_hash: hash_of(SCRIPT),
    };
    let mut out = BufWriter::new(File::create(folder.join(file))?);
    report.write_into(&mut out).and_then(|()| out.flush())
}

/// Each page's name with its route for its address, unless two would then be alike.
fn short_names(run: &Run) -> Vec<String> {
    let short =
        |page: &PageResult| page.name().replacen(&page.url, page.route.as_ref().unwrap_or(&page.url), 1);
    let names = Vec::from_iter(run.pages.iter().map(short));
    match BTreeSet::from_iter(&names).len() == names.len() {
        true => names,
        false => run.pages.iter().map(PageResult::name).collect(),
    }
}

/// A browser hashes a script as it has parsed it, with a line feed for every line end.
fn hash_of(script: &str) -> String {
    STANDARD.encode(Sha256::digest(script.replace("\r\n", "\n").replace('\r', "\n")))
}

fn steps_of(run: &Run) -> Vec<String> {
    let replayed = run.replay.iter().flat_map(|replay| &replay.steps).map(|step| describe_line(&step.line));
    let of_flow = run.flow.iter().flat_map(|flow| &flow.steps);
    replayed.chain(of_flow.map(|step| format!("{}: {}", step.status, step.description))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_was_checked_out_with_other_line_ends_has_the_hash_that_a_browser_finds() {
        assert_eq!(hash_of("a();\r\nb();\r"), STANDARD.encode(Sha256::digest("a();\nb();\n")));
    }
}
