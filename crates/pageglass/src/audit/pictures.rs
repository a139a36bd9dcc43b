//! The screenshots of one page.

use std::collections::HashSet;

use pageglass_browser::{Page, Result};
use pageglass_model::run::{AfterFix, Screenshot};
use pageglass_model::{Finding, Rect, Viewport};

use crate::store::Draft;

/// A screenshot costs time by its area. What lies further down is pictured only where it has a finding.
const TOP_HEIGHT: f64 = 4000.0;
const STRIP_HEIGHT: f64 = 700.0;
const STRIP_LEAD: f64 = 200.0;
const MAX_STRIPS: usize = 12;
/// How much of a page that scrolls sideways is shown beyond the viewport.
const MAX_OVERFLOW: f64 = 400.0;

pub struct Album<'a> {
    draft: &'a Draft,
    page_number: usize,
    pub shots: Vec<Screenshot>,
}

impl<'a> Album<'a> {
    pub fn new(draft: &'a Draft, page_number: usize) -> Self {
        Self { draft, page_number, shots: Vec::new() }
    }

    pub async fn add_top(&mut self, page: &Page) -> Result<()> {
        self.add(page, 0.0, TOP_HEIGHT, None).await
    }

    /// Pictures the surroundings of `bounds`, at the page's present width.
    pub async fn add_around(&mut self, page: &Page, bounds: Rect) -> Result<()> {
        self.add(page, strip_top(bounds), STRIP_HEIGHT, None).await
    }

    pub async fn add_after_fix(&mut self, page: &Page, finding: &str, bounds: Rect) -> Result<()> {
        self.add(
            page,
            strip_top(bounds),
            STRIP_HEIGHT,
            Some(AfterFix { finding: finding.to_owned(), bounds }),
        )
        .await
    }

    fn shows(&self, finding: &Finding) -> bool {
        self.shots.iter().any(|shot| self.shows_at(finding, shot.width))
    }

    pub fn shows_at(&self, finding: &Finding, width: u32) -> bool {
        self.shots
            .iter()
            .any(|shot| shot.width == width && shot.after_fix.is_none() && shot.box_of(finding).is_some())
    }

    /// Gives each group of findings a picture, the gravest first.
    pub async fn add_unpictured(&mut self, page: &Page, mut leads: Vec<&Finding>) -> Result<()> {
        let mut groups = HashSet::new();
        leads.retain(|finding| groups.insert(&finding.group));
        leads.retain(|finding| finding.bounds.is_some() && !self.shows(finding));
        leads.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        leads.truncate(MAX_STRIPS);
        leads.sort_by_key(|finding| finding.measured_at);
        for finding in leads {
            if let (Some(width), Some(bounds), false) =
                (finding.measured_at, finding.bounds, self.shows(finding))
            {
                page.resize(Viewport::of_width(width)).await?;
                self.add_around(page, bounds).await?;
            }
        }
        Ok(())
    }

    async fn add(&mut self, page: &Page, top: f64, height: f64, after_fix: Option<AfterFix>) -> Result<()> {
        let (viewport, size) = (page.viewport(), page.size().await?);
        let whole =
            Rect::new(0.0, 0.0, size.width.min(f64::from(viewport.width) + MAX_OVERFLOW), size.height);
        let Some(area) = whole.intersection(&Rect { y: top, height, ..whole }) else { return Ok(()) };
        let file = format!("page{}-{}px-{}.png", self.page_number, viewport.width, self.shots.len() + 1);
        self.draft.write(&file, &page.screenshot(area).await?)?;
        self.shots.push(Screenshot {
            file,
            width: viewport.width,
            area,
            page_height: size.height,
            after_fix,
        });
        Ok(())
    }
}

fn strip_top(bounds: Rect) -> f64 {
    (bounds.y - STRIP_LEAD).max(0.0).floor()
}
