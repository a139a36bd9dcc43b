//! The pictures of a report, and which of them show a fault.

use std::collections::HashSet;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use pageglass_model::group::Group;
use pageglass_model::run::{PageResult, Run, Screenshot};
use pageglass_model::visual::Comparison;
use pageglass_model::{Finding, Rect};
use pageglass_store::runs::MANY_PAGES;
use serde::Serialize;
use serde_json::Value;

/// Of one group, in one picture.
const MAX_BOXES: usize = 50;

pub struct Figure<'a> {
    pub id: String,
    pub shot: &'a Screenshot,
    pub source: String,
}

pub struct Slider<'a> {
    pub comparison: &'a Comparison,
    pub before: String,
    pub after: String,
    pub difference: String,
}

/// A figure that was taken where a fault holds. The report's script draws it.
#[derive(Serialize)]
pub struct Sighting {
    figure: String,
    pub page: usize,
    pub width: u32,
    /// From the figure's corner. A fault of the whole page has none.
    pub boxes: Vec<[i32; 4]>,
    /// How many of the group's findings it shows.
    count: usize,
    /// The figure with the fix applied, and where the first box is then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<(String, [i32; 4])>,
}

pub struct Pictures<'a> {
    folder: &'a Path,
    /// With many pages they would make a file too large to open, so they stay beside it.
    pub are_embedded: bool,
}

impl<'a> Pictures<'a> {
    pub fn of(run: &Run, folder: &'a Path) -> Self {
        Self { folder, are_embedded: run.pages.len() <= MANY_PAGES }
    }

    fn source(&self, file: &str) -> Option<String> {
        match self.are_embedded {
            true => Some(format!(
                "data:image/png;base64,{}",
                STANDARD.encode(std::fs::read(self.folder.join(file)).ok()?)
            )),
            false => Some(file.to_owned()),
        }
    }

    pub fn sliders<'p>(&self, page: &'p PageResult) -> Vec<Slider<'p>> {
        let slider = |comparison: &'p Comparison| {
            let [before, after, difference] =
                [&comparison.before, &comparison.after, &comparison.difference].map(|file| self.source(file));
            Some(Slider { comparison, before: before?, after: after?, difference: difference? })
        };
        page.comparisons.iter().filter_map(slider).collect()
    }

    /// The tops of the page and whatever else shows a fault, and each group's sightings in those.
    pub fn of_page<'p>(
        &self,
        page: &'p PageResult,
        number: usize,
        groups: &[(Group, usize)],
    ) -> (Vec<Figure<'p>>, Vec<Vec<Sighting>>) {
        let mut shots = Vec::from_iter(&page.screenshots);
        shots.retain(|shot| self.folder.join(&shot.file).is_file());
        shots.sort_by_key(|shot| (shot.width, &shot.condition, shot.area.y as u64));
        let shots = PageShots { page: number, shots };
        let sightings = Vec::from_iter(groups.iter().map(|(group, _)| shots.sightings(group)));
        let used: HashSet<&String> = (sightings.iter().flatten())
            .flat_map(|sighting| sighting.after.iter().map(|(figure, _)| figure).chain([&sighting.figure]))
            .collect();
        let figure = |(id, shot): (String, &'p Screenshot)| {
            let is_shown = used.contains(&id) || (shot.area.y == 0.0 && shot.after_fix.is_none());
            Some(Figure { id, shot, source: is_shown.then(|| self.source(&shot.file))?? })
        };
        (shots.named().filter_map(figure).collect(), sightings)
    }
}

struct PageShots<'a> {
    page: usize,
    shots: Vec<&'a Screenshot>,
}

impl<'a> PageShots<'a> {
    fn named(&self) -> impl Iterator<Item = (String, &'a Screenshot)> {
        self.shots.iter().zip(1..).map(|(shot, number)| (format!("shot-{}-{number}", self.page), *shot))
    }

    /// At each width, as many as add a finding to those before them.
    fn sightings(&self, group: &Group) -> Vec<Sighting> {
        let mut seen = HashSet::new();
        let sighting = |(figure, shot): (String, &Screenshot)| {
            let mut boxed = Vec::from_iter(group.0.iter().filter_map(|&one| Some((one, box_in(shot, one)?))));
            let count = boxed.len();
            let is_news = match count {
                0 => shows_whole(shot, group.lead()) && seen.insert((shot.width, &group.lead().id)),
                _ => boxed.iter().filter(|(one, _)| seen.insert((shot.width, &one.id))).count() > 0,
            };
            let fixed =
                boxed.iter().enumerate().find_map(|(at, (one, _))| Some((at, self.after(shot, one)?)));
            if let Some((at, _)) = fixed {
                boxed.swap(0, at);
            }
            let boxes = boxed.iter().take(MAX_BOXES).map(|(_, bounds)| *bounds).collect();
            let after = fixed.map(|(_, after)| after);
            is_news.then_some(Sighting { figure, page: self.page, width: shot.width, boxes, count, after })
        };
        self.named().filter(|(_, shot)| shot.after_fix.is_none()).filter_map(sighting).collect()
    }

    fn after(&self, before: &Screenshot, finding: &Finding) -> Option<(String, [i32; 4])> {
        let is_its = |shot: &&Screenshot| {
            (shot.width, &shot.condition) == (before.width, &before.condition)
                && shot.after_fix.as_ref().is_some_and(|fix| fix.finding == finding.id)
        };
        let at = self.shots.iter().position(is_its).filter(|_| finding.fix.is_some())?;
        let (figure, shot) = self.named().nth(at)?;
        Some((figure, within(shot, shot.after_fix.as_ref()?.bounds)?))
    }
}

fn holds_in(shot: &Screenshot, finding: &Finding) -> bool {
    finding.widths.is_empty() || finding.widths.contains(shot.width)
}

fn box_in(shot: &Screenshot, finding: &Finding) -> Option<[i32; 4]> {
    within(shot, shot.box_of(finding).filter(|_| holds_in(shot, finding))?)
}

fn within(shot: &Screenshot, bounds: Rect) -> Option<[i32; 4]> {
    let Rect { x, y, width, height } =
        bounds.grown(1.0).intersection(&shot.area)?.moved(-shot.area.x, -shot.area.y);
    Some([x, y, width, height].map(|length| length.round() as i32))
}

/// Whether the finding has no element, and this is the page as it was then. A flow's failure names its own picture.
fn shows_whole(shot: &Screenshot, finding: &Finding) -> bool {
    match finding.data.get("screenshot") {
        Some(file) => Value::as_str(file) == Some(&shot.file),
        None => {
            finding.bounds.is_none()
                && shot.area.y == 0.0
                && shot.condition.as_deref() == finding.shown_under()
                && holds_in(shot, finding)
        }
    }
}
