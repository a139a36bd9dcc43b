//! The totals of each audit, which outlast its run.

use std::path::Path;
use std::{fs, io};

use pageglass_model::run::{Changes, DEFAULT_SITE, PageResult, Run, Summary};
use serde::{Deserialize, Serialize};

use super::Locked;
use crate::Store;
use crate::runs::write_atomically;

const SCHEMA: u32 = 1;
const FILE: &str = "trend.json";
const SHOWN_POINTS: usize = 10;
const MAX_POINTS: usize = 500;

#[derive(Serialize, Deserialize)]
struct Trend {
    schema: u32,
    points: Vec<Point>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Point {
    pub run: String,
    pub started: String,
    /// Its first page.
    pub target: String,
    /// What that page is filed under. A point from before sites were told apart has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    pub pages: usize,
    pub summary: Summary,
    pub changes: Option<Changes>,
}

/// None for one that is damaged or from a newer version, which is left as it is.
fn load(path: &Path) -> Option<Vec<Point>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Vec::new()),
        bytes => serde_json::from_slice::<Trend>(&bytes.ok()?)
            .ok()
            .filter(|trend| trend.schema <= SCHEMA)
            .map(|trend| trend.points),
    }
}

/// The oldest first.
pub fn read(store: &Store) -> Vec<Point> {
    load(&store.root().join("history").join(FILE)).unwrap_or_default()
}

/// The last audits that began at the same page, up to this one.
pub fn leading_to(run: &str, store: &Store) -> Vec<Point> {
    let mut points = read(store);
    let Some(last) = points.iter().find(|point| point.run == run).cloned() else { return Vec::new() };
    let is_same = |point: &Point| match point.key.as_ref().zip(last.key.as_ref()) {
        Some((one, two)) => one == two,
        None => point.target == last.target,
    };
    points.retain(|point| is_same(point) && *point.run <= *run);
    points.split_off(points.len().saturating_sub(SHOWN_POINTS))
}

pub(super) fn add(locked: &Locked, run: &Run) -> io::Result<()> {
    let path = locked.folder.join(FILE);
    let Some(mut points) = load(&path) else { return Ok(()) };
    let first = run.pages.iter().find(|page| page.error.is_none());
    let target =
        |page: &PageResult| match (pageglass_model::route::without_port(&page.name()), page.site_name()) {
            (name, DEFAULT_SITE) => name,
            (name, site) => format!("{name} of {site}"),
        };
    points.push(Point {
        run: run.run.clone(),
        started: run.started.clone(),
        target: first.map(target).unwrap_or_default(),
        key: first
            .map(|page| format!("{} in {}", super::key_of(page), page.state.as_deref().unwrap_or_default())),
        pages: run.pages.len(),
        summary: Summary::of(&run.findings),
        changes: run.changes,
    });
    points.drain(..points.len().saturating_sub(MAX_POINTS));
    write_atomically(&path, &serde_json::to_vec(&Trend { schema: SCHEMA, points })?)
}
