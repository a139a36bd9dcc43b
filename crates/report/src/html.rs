//! The report: one HTML file, which needs nothing else unless the run has many pages.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use askama::Template;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use pageglass_model::group::{Group, grouped};
use pageglass_model::run::{PageResult, Run, Screenshot, Summary};
use pageglass_model::step::describe_line;
use pageglass_model::visual::Comparison;
use pageglass_model::{Finding, Rect};
use pageglass_rules::words::to_add;
use pageglass_store::runs::MANY_PAGES;
use sha2::{Digest, Sha256};

use crate::findings::{other_source, whereabouts};
use crate::gaps::{Gap, gaps_of};

const SCRIPT: &str = include_str!("../templates/report.js");
const STYLE: &str = include_str!("../templates/report.css");
const MAX_LISTED_REPEATS: usize = 20;

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    run: &'a Run,
    /// Those that led to a live audit's state, or those of a flow.
    steps: Vec<String>,
    pages: Vec<Section<'a>>,
    /// Faults that several pages have.
    shared: Vec<Group<'a>>,
    are_embedded: bool,
    is_incomplete: bool,
    rules: BTreeSet<&'a str>,
    widths: BTreeSet<u32>,
    style: &'static str,
    script: &'static str,
    script_hash: String,
}

struct Section<'a> {
    page: &'a PageResult,
    summary: Summary,
    entries: Vec<Entry<'a>>,
    figures: Vec<Figure<'a>>,
    sliders: Vec<Slider<'a>>,
}

impl Section<'_> {
    fn gaps(&self) -> impl Iterator<Item = Gap<'_>> {
        gaps_of(self.page)
    }

    fn widths(&self) -> BTreeSet<u32> {
        self.figures.iter().map(|figure| figure.shot.width).collect()
    }
}

struct Entry<'a> {
    number: usize,
    lead: &'a Finding,
    repeats: Vec<&'a Finding>,
    unlisted: usize,
    /// The pictured widths at which any of the group holds, separated by spaces.
    widths: String,
    is_pictured: bool,
}

impl Entry<'_> {
    fn written_at(&self) -> Option<String> {
        other_source(self.lead).map(whereabouts)
    }

    fn addition(&self) -> Option<&str> {
        to_add(self.lead)
    }

    fn steps(&self) -> String {
        self.lead.steps.iter().map(describe_line).collect::<Vec<_>>().join(", then ")
    }
}

struct Figure<'a> {
    shot: &'a Screenshot,
    source: String,
    marks: Vec<Mark>,
}

struct Mark {
    number: usize,
    severity: &'static str,
    position: String,
    size: f64,
}

/// Each page's groups, with the numbers that they have in the report.
pub fn numbered_groups(run: &Run) -> Vec<Vec<(Group<'_>, usize)>> {
    let mut numbers = 1..;
    let of_page = |page| {
        grouped(run.findings.iter().filter(|finding| finding.is_on(page)))
            .into_iter()
            .zip(&mut numbers)
            .collect()
    };
    run.pages.iter().map(of_page).collect()
}

struct Pictures<'a> {
    folder: &'a Path,
    /// With many pages they would make a file too large to open, so they stay beside it.
    are_embedded: bool,
}

impl Pictures<'_> {
    fn source(&self, file: &str) -> Option<String> {
        match self.are_embedded {
            true => Some(format!(
                "data:image/png;base64,{}",
                STANDARD.encode(std::fs::read(self.folder.join(file)).ok()?)
            )),
            false => Some(file.to_owned()),
        }
    }
}

struct Slider<'a> {
    comparison: &'a Comparison,
    before: String,
    after: String,
    difference: String,
}

pub fn write(run: &Run, folder: &Path, file: &str) -> std::io::Result<()> {
    let widths: BTreeSet<u32> =
        run.pages.iter().flat_map(|page| &page.screenshots).map(|shot| shot.width).collect();
    let pictures = Pictures { folder, are_embedded: run.pages.len() <= MANY_PAGES };
    let pages = run.pages.iter().zip(numbered_groups(run));
    let pages = pages.map(|(page, groups)| section(page, &groups, &widths, &pictures));
    let report = Report {
        run,
        steps: steps_of(run),
        pages: pages.collect(),
        shared: grouped(&run.findings)
            .into_iter()
            .filter(|group| group.0.iter().any(|other| other.url != group.lead().url))
            .collect(),
        are_embedded: pictures.are_embedded,
        is_incomplete: run.is_incomplete(),
        rules: run.findings.iter().map(|finding| finding.rule.as_str()).collect(),
        widths,
        style: STYLE,
        script: SCRIPT,
        script_hash: STANDARD.encode(Sha256::digest(SCRIPT)),
    };
    let mut out = BufWriter::new(File::create(folder.join(file))?);
    report.write_into(&mut out).and_then(|()| out.flush())
}

fn steps_of(run: &Run) -> Vec<String> {
    let replayed = run.replay.iter().flat_map(|replay| &replay.steps).map(|step| describe_line(&step.line));
    let of_flow = run.flow.iter().flat_map(|flow| &flow.steps);
    replayed.chain(of_flow.map(|step| format!("{}: {}", step.status, step.description))).collect()
}

fn section<'a>(
    page: &'a PageResult,
    groups: &[(Group<'a>, usize)],
    widths: &BTreeSet<u32>,
    pictures: &Pictures,
) -> Section<'a> {
    let mut shots: Vec<_> = page.screenshots.iter().filter(|shot| shot.after_fix.is_none()).collect();
    shots.sort_by_key(|shot| (shot.width, &shot.condition, shot.area.y as u64));
    let figure = |shot: &'a Screenshot| {
        let mut marks: Vec<Mark> =
            groups.iter().flat_map(|(group, number)| marks(shot, group, *number)).collect();
        // The smallest on top, where a click can reach it.
        marks.sort_by(|one, two| two.size.total_cmp(&one.size));
        let is_worth_showing = shot.area.y == 0.0 || !marks.is_empty();
        Some(Figure { shot, source: is_worth_showing.then(|| pictures.source(&shot.file))??, marks })
    };
    let figures: Vec<Figure> = shots.into_iter().filter_map(figure).collect();
    let entry = |(group, number): &(Group<'a>, usize)| {
        let holds_at = |width: &&u32| {
            group.0.iter().any(|finding| finding.widths.is_empty() || finding.widths.contains(**width))
        };
        Entry {
            number: *number,
            lead: group.lead(),
            repeats: group.0.iter().skip(1).take(MAX_LISTED_REPEATS).copied().collect(),
            unlisted: group.0.len().saturating_sub(MAX_LISTED_REPEATS + 1),
            widths: widths.iter().filter(holds_at).map(u32::to_string).collect::<Vec<_>>().join(" "),
            is_pictured: figures.iter().flat_map(|figure| &figure.marks).any(|mark| mark.number == *number),
        }
    };
    let summary = Summary::of(groups.iter().flat_map(|(group, _)| group.0.iter().copied()));
    let slider = |comparison: &'a Comparison| {
        let [before, after, difference] =
            [&comparison.before, &comparison.after, &comparison.difference].map(|file| pictures.source(file));
        Some(Slider { comparison, before: before?, after: after?, difference: difference? })
    };
    let sliders = page.comparisons.iter().filter_map(slider).collect();
    Section { page, summary, entries: groups.iter().map(entry).collect(), figures, sliders }
}

fn marks(shot: &Screenshot, group: &Group, number: usize) -> Vec<Mark> {
    let area = shot.area;
    let mark = |finding: &&Finding| {
        let Rect { x, y, width, height } =
            shot.box_of(finding)?.grown(1.0).intersection(&area)?.moved(-area.x, -area.y);
        let [left, top, width, height] =
            [x / area.width, y / area.height, width / area.width, height / area.height]
                .map(|share| share * 100.0);
        let position = format!("left:{left:.3}%;top:{top:.3}%;width:{width:.3}%;height:{height:.3}%");
        Some(Mark { number, severity: finding.severity.name(), position, size: width * height })
    };
    group.0.iter().filter_map(mark).take(MAX_LISTED_REPEATS).collect()
}
