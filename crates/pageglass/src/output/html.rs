//! The report: one HTML file that needs nothing else.

use std::collections::BTreeSet;
use std::path::Path;

use askama::Template;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use pageglass_model::run::{PageResult, Run, Screenshot, Summary};
use pageglass_model::step::describe_line;
use pageglass_model::{Failure, Finding, Rect};
use sha2::{Digest, Sha256};

use super::digest::{Group, grouped};

const SCRIPT: &str = include_str!("../../templates/report.js");
const STYLE: &str = include_str!("../../templates/report.css");
const MAX_LISTED_REPEATS: usize = 20;

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    run: &'a Run,
    /// Those that led to a live audit's state, or those of a flow.
    steps: Vec<String>,
    pages: Vec<Section<'a>>,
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
}

impl Section<'_> {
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

struct Figure<'a> {
    shot: &'a Screenshot,
    png: String,
    marks: Vec<Mark>,
}

struct Mark {
    number: usize,
    severity: &'static str,
    position: String,
    size: f64,
}

pub fn render(run: &Run, folder: &Path) -> Result<String, Failure> {
    let widths: BTreeSet<u32> =
        run.pages.iter().flat_map(|page| &page.screenshots).map(|shot| shot.width).collect();
    let mut numbers = 1..;
    let pages = run.pages.iter().map(|page| {
        let groups = grouped(run.findings.iter().filter(|finding| finding.url == page.url));
        let numbered: Vec<(Group, usize)> = groups.into_iter().zip(&mut numbers).collect();
        section(page, &numbered, &widths, folder)
    });
    let report = Report {
        run,
        steps: steps_of(run),
        pages: pages.collect(),
        rules: run.findings.iter().map(|finding| finding.rule.as_str()).collect(),
        widths,
        style: STYLE,
        script: SCRIPT,
        script_hash: STANDARD.encode(Sha256::digest(SCRIPT)),
    };
    report
        .render()
        .map_err(|error| Failure::new(format!("cannot write the report: {error}"), "Please report this."))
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
    folder: &Path,
) -> Section<'a> {
    let mut shots: Vec<_> = page.screenshots.iter().filter(|shot| shot.after_fix.is_none()).collect();
    shots.sort_by_key(|shot| (shot.width, shot.area.y as u64));
    let figure = |shot: &'a Screenshot| {
        let png = STANDARD.encode(std::fs::read(folder.join(&shot.file)).ok()?);
        let mut marks: Vec<Mark> =
            groups.iter().flat_map(|(group, number)| marks(shot, group, *number)).collect();
        // The smallest on top, where a click can reach it.
        marks.sort_by(|one, two| two.size.total_cmp(&one.size));
        Some(Figure { shot, png, marks })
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
    Section { page, summary, entries: groups.iter().map(entry).collect(), figures }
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
