//! The way into a hidden state, and out again.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::journal::Seal;
use pageglass_model::{Need, Viewport};
use pageglass_page::Page;
use pageglass_page::explorer::{Gesture, Opener};

use super::path::StatePath;
use super::{Exploration, Opened};
use crate::visit::Approach;

impl Exploration<'_, '_> {
    /// Has the page at this viewport, with nothing open.
    pub(super) async fn ready_at(&mut self, viewport: Viewport) -> Result<()> {
        if let (true, Approach::Loaded { url, loader, .. }) = (self.needs_load, self.given.approach) {
            let (page, _) = loader.load(url, viewport.width).await.map_err(|error| error.failure)?;
            self.given.collector.visit.conceal(&page).await?;
            page.loader().reveal().await?;
            page.resources().media_boundaries(&page.frames().scan().await?).await?;
            page.write_guard().seal().await?;
            (self.fresh, self.needs_load, self.loads) = (Some(Arc::new(page)), false, self.loads + 1);
        }
        self.fresh.as_deref().unwrap_or(self.given.sampler.page).emulator().resize(viewport).await
    }

    /// Whether that opened anything. None if its control cannot be aimed at.
    pub(super) async fn follow(&self, page: &Page, path: &mut StatePath) -> Result<Option<bool>> {
        if self.rests_on_a_guess(path) {
            page.write_guard().set_seal(Seal::Silent).await?;
        }
        for (gesture, selector) in &path.before {
            // At another width, what was in a drawer may lie open.
            if page.explorer().open_by(selector, *gesture, true).await? == Some(false) {
                return Ok(None);
            }
        }
        open(page, path).await
    }

    pub(super) async fn leave(&mut self, page: &Page, path: &StatePath) -> Result<()> {
        let own = path.opener.as_ref().and_then(|opener| opener.closer.as_deref()).unwrap_or(&path.selector);
        // What was only hovered may be a link, or a button that acts.
        let own = Some(own).filter(|_| path.gesture != Some(Gesture::Hover) || !path.is_guess());
        let toggles: Vec<&str> =
            own.into_iter().chain(path.before.iter().rev().map(|(_, selector)| &**selector)).collect();
        self.needs_load |= !page.explorer().close_all(&toggles).await?;
        if self.rests_on_a_guess(path) {
            page.write_guard().set_seal(Seal::Whole).await?;
        }
        Ok(())
    }

    /// A button that declares nothing may act, even by a GET.
    fn rests_on_a_guess(&self, path: &StatePath) -> bool {
        let is_on_the_way =
            |one: &Opened| path.before.iter().any(|(_, selector)| *selector == one.path.selector);
        path.is_guess() || self.opened.iter().any(|one| one.path.is_guess() && is_on_the_way(one))
    }

    /// Opens a state at a viewport that is not one of the audit's, and checks it. False if it does not open there.
    pub(super) async fn inspect(
        &mut self,
        path: &mut StatePath,
        viewport: Viewport,
        needs: &[Need],
    ) -> Result<bool> {
        self.ready_at(viewport).await?;
        let (fresh, first) = (self.fresh.clone(), self.given.sampler.page);
        let page = fresh.as_deref().unwrap_or(first);
        self.excuse_layout(page).await?;
        let has_opened = self.follow(page, path).await? == Some(true);
        if has_opened {
            self.note_opened(page, path).await?;
            self.note_explored(path, viewport.width);
            Box::pin(self.check(page, Some(path), needs, |_| {})).await?;
            page.emulator().resize(viewport).await?;
        }
        self.leave(page, path).await?;
        Ok(has_opened)
    }

    pub(super) async fn note_opened(&mut self, page: &Page, path: &StatePath) -> Result<()> {
        let is_afloat = page.explorer().is_afloat().await?;
        self.opened.push(Opened { path: path.clone(), viewport: page.viewport(), is_afloat });
        Ok(())
    }

    pub(super) fn note_explored(&mut self, path: &StatePath, width: u32) {
        let widths = self.given.collector.visited.page.explored.entry(path.state.clone()).or_default();
        if let Err(place) = widths.binary_search(&width) {
            widths.insert(place, width);
        }
    }
}

/// Notes in the path what opened it. None if the control cannot be aimed at.
async fn open(page: &Page, path: &mut StatePath) -> Result<Option<bool>> {
    let (hover, click) = (Gesture::Hover, Gesture::Click);
    let tries = match (path.gesture, &path.opener) {
        (Some(known), _) => vec![(known, true)],
        (_, Some(Opener { is_link: true, .. })) => vec![(hover, false)],
        // A click may close what its own hover has just opened.
        (_, Some(Opener { has_popup: true, .. })) => vec![(hover, false), (click, true)],
        _ => vec![(click, false)],
    };
    for (gesture, is_patient) in tries {
        path.gesture = Some(gesture);
        match page.explorer().open_by(&path.selector, gesture, is_patient).await? {
            Some(false) => {}
            outcome => return Ok(outcome),
        }
    }
    Ok(Some(false))
}
