//! The screenshots of one page.

use std::collections::HashSet;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::redact::{MIN_SECRET_LENGTH, Redactor};
use pageglass_model::run::{AfterFix, Screenshot};
use pageglass_model::visual::{Layout, View};
use pageglass_model::{Finding, Rect};
use pageglass_page::Page;
use pageglass_page::screenshotter::PageSize;
use pageglass_store::runs::Draft;
use pageglass_store::visual::{TILE_HEIGHT, pack};

use crate::sampler::Sampler;

const STRIP_HEIGHT: f64 = 700.0;
const STRIP_LEAD: f64 = 200.0;
/// A taller page is scrolled to a strip, though its fixed bars are then in the picture.
const SLOW_TO_PAINT: f64 = 12_000.0;
const MAX_ATTEMPTS: u32 = 3;
const MAX_STRIPS: usize = 12;
/// How much of a page that scrolls sideways is shown beyond the viewport.
const MAX_OVERFLOW: f64 = 400.0;

pub struct Screenshots<'a> {
    draft: &'a Draft,
    page_number: usize,
    /// How many the page has from its visits as other devices.
    earlier: usize,
    /// Later, a picture for a finding could cost the page its result. `evidence` takes it then.
    pub strips_by: Instant,
    pub shots: Vec<Screenshot>,
    /// Whether scripts kept changing a part of the last view.
    pub saw_motion: bool,
    /// What the next screenshots are taken under, unless that is the page as it is audited.
    pub condition: Option<String>,
}

impl<'a> Screenshots<'a> {
    pub fn new(draft: &'a Draft, page_number: usize, earlier: usize, strips_by: Instant) -> Self {
        Self { draft, page_number, earlier, strips_by, shots: Vec::new(), saw_motion: false, condition: None }
    }

    /// The page from its top down to `limit` at most, in tiles, with the elements in them.
    pub async fn add_view(&mut self, page: &Page, limit: u32, redactor: &Redactor) -> Result<View> {
        let (viewport, size, first) =
            (page.viewport(), page.screenshotter().page_size().await?, self.shots.len());
        let height = limit.min(size.height as u32);
        let tile = if page.tab().takes_tall_pictures() { 3 * TILE_HEIGHT } else { TILE_HEIGHT };
        let mut layout = Layout::default();
        for attempt in 1..=MAX_ATTEMPTS {
            self.shots.truncate(first);
            layout = page.screenshotter().freeze(height.into()).await?;
            for top in (0..height).step_by(tile as usize) {
                self.add_of(page, size, top.into(), tile.min(height - top).into(), None).await?;
            }
            let motion = page.screenshotter().unfreeze().await?;
            self.saw_motion = !motion.moving.is_empty();
            layout.dynamic.extend(motion.moving);
            if !motion.is_disturbed || attempt == MAX_ATTEMPTS {
                break;
            }
            page.emulator().resize(viewport).await?;
        }
        let texts =
            layout.parts.iter_mut().map(|part| &mut part.text).chain(layout.styles.iter_mut().flatten());
        texts.filter(|text| text.len() >= MIN_SECRET_LENGTH).for_each(|text| *text = redactor.text(text));
        let file = format!("page{}-{}px-layout.json.gz", self.page_number, viewport.width);
        self.draft.write(&file, &pack(&layout))?;
        Ok(View {
            viewport,
            theme: page.emulator().color_scheme().into(),
            tiles: self.shots[first..].iter().map(|shot| shot.file.clone()).collect(),
            layout: file,
            height,
            is_cut: size.height as u32 > height,
        })
    }

    /// Pictures the surroundings of `bounds`, at the page's present width.
    pub async fn add_around(&mut self, page: &Page, bounds: Rect) -> Result<()> {
        self.add_strip(page, bounds, None).await
    }

    pub async fn add_after_fix(&mut self, page: &Page, finding: &str, bounds: Rect) -> Result<()> {
        self.add_strip(page, bounds, Some(AfterFix { finding: finding.to_owned(), bounds })).await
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
    pub async fn add_unpictured(&mut self, sampler: &Sampler<'_>, mut leads: Vec<&Finding>) -> Result<()> {
        let mut groups = HashSet::new();
        leads.retain(|finding| {
            finding.shown_under() == self.condition.as_deref() && groups.insert(&finding.group)
        });
        leads.retain(|finding| finding.bounds.is_some() && !self.shows(finding));
        leads.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        leads.truncate(MAX_STRIPS);
        leads.sort_by_key(|finding| finding.measured_at);
        for finding in leads {
            if Instant::now() >= self.strips_by {
                break;
            }
            if let (Some(width), Some(bounds), false) =
                (finding.measured_at, finding.bounds, self.shows(finding))
            {
                sampler.go_to(width).await?;
                self.add_around(sampler.page, bounds).await?;
            }
        }
        Ok(())
    }

    /// The same for those that show only in dark mode.
    pub async fn add_dark(&mut self, sampler: &Sampler<'_>, findings: &[Finding]) -> Result<()> {
        if findings.iter().any(|finding| finding.shown_under() == Some("dark")) {
            self.condition = Some("dark".into());
            sampler
                .page
                .emulator()
                .in_dark_mode(self.add_unpictured(sampler, findings.iter().collect()))
                .await?;
            self.condition = None;
        }
        Ok(())
    }

    /// What the viewport shows is far quicker to picture than any other area.
    async fn add_strip(&mut self, page: &Page, bounds: Rect, after_fix: Option<AfterFix>) -> Result<()> {
        let (size, screen) = (page.screenshotter().page_size().await?, page.emulator().screen());
        let top = (bounds.y - STRIP_LEAD).max(0.0).floor();
        if size.width <= screen.width && bounds.bottom() <= screen.height {
            return self.add_of(page, size, 0.0, screen.height, after_fix).await;
        }
        if size.width <= screen.width
            && size.height > SLOW_TO_PAINT
            && let Some((png, area)) = page.screenshotter().take_scrolled(top).await?
        {
            return self.keep(page, &png, area, size, after_fix);
        }
        self.add_of(page, size, top, STRIP_HEIGHT, after_fix).await
    }

    async fn add_of(
        &mut self,
        page: &Page,
        size: PageSize,
        top: f64,
        height: f64,
        after_fix: Option<AfterFix>,
    ) -> Result<()> {
        let whole =
            Rect::new(0.0, 0.0, size.width.min(page.emulator().screen().width + MAX_OVERFLOW), size.height);
        let Some(area) = whole.intersection(&Rect { y: top, height, ..whole }) else { return Ok(()) };
        let png = page.screenshotter().take(area).await?;
        page.emulator().end_transitions().await?;
        self.keep(page, &png, area, size, after_fix)
    }

    fn keep(
        &mut self,
        page: &Page,
        png: &[u8],
        area: Rect,
        size: PageSize,
        after_fix: Option<AfterFix>,
    ) -> Result<()> {
        let viewport = page.viewport();
        let file = format!(
            "page{}-{}px-{}.png",
            self.page_number,
            viewport.width,
            self.earlier + self.shots.len() + 1
        );
        self.draft.write(&file, png)?;
        self.shots.push(Screenshot {
            file,
            width: viewport.width,
            area,
            page_height: size.height,
            after_fix,
            condition: self.condition.clone(),
        });
        Ok(())
    }
}
