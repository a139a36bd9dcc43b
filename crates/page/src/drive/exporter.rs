//! Screenshots and PDFs of a driven page, with its secrets covered and its state left as it was.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::Paper;
use pageglass_model::redact::Redactor;
use pageglass_model::{Failure, Rect};
use serde::Deserialize;
use serde_json::json;

use super::element::{Located, Scope};
use super::locator::{Locator, unless_gone};
use super::reader::Reader;
use crate::core::Core;
use crate::emulator::Emulator;
use crate::frames::Frames;
use crate::screenshotter::Screenshotter;
use crate::secrets::Secrets;

pub enum Subject<'a> {
    Viewport,
    WholePage,
    Element(&'a Located),
}

pub struct Shot {
    pub png: Vec<u8>,
    /// What the PNG shows, and what of that was wanted, in CSS pixels.
    pub pictured: Rect,
    pub wanted: Rect,
    /// The height of the whole subject.
    pub whole_height: f64,
}

#[derive(Deserialize)]
struct Staged {
    area: Rect,
    scroll: (f64, f64),
}

pub struct Exporter {
    core: Arc<Core>,
    frames: Arc<Frames>,
    emulator: Arc<Emulator>,
    secrets: Arc<Secrets>,
    screenshotter: Arc<Screenshotter>,
    locator: Arc<Locator>,
    reader: Arc<Reader>,
}

impl Exporter {
    pub(crate) fn new(
        core: Arc<Core>,
        frames: Arc<Frames>,
        emulator: Arc<Emulator>,
        secrets: Arc<Secrets>,
        screenshotter: Arc<Screenshotter>,
        locator: Arc<Locator>,
        reader: Arc<Reader>,
    ) -> Self {
        Self { core, frames, emulator, secrets, screenshotter, locator, reader }
    }

    /// `part` picks the rows to capture out of the subject's area.
    pub async fn screenshot(
        &self,
        subject: Subject<'_>,
        part: impl Fn(Rect) -> Rect,
        redactor: &Redactor,
    ) -> Result<Shot> {
        if matches!(subject, Subject::WholePage) {
            self.reader.load_lazy_content().await?;
        }
        let is_whole = matches!(subject, Subject::WholePage);
        let shot = self.masked(redactor, async {
            let viewport = self.emulator.viewport().rect();
            let (whole, (left, top)) = match subject {
                Subject::Viewport => (viewport, (0.0, 0.0)),
                Subject::WholePage => (
                    self.core.ask(&self.core.tab.top_frame(), "stageWholePage", json!([])).await?,
                    (0.0, 0.0),
                ),
                Subject::Element(element) => self.stage(element).await?,
            };
            let wanted = part(whole);
            if wanted.width < 1.0 || wanted.height < 1.0 {
                return Err(Failure::new(
                    "there is nothing to picture",
                    "Name an element that has a size, or a smaller offset.",
                )
                .into());
            }
            self.core.next_frame().await?;
            let is_in_view = wanted.intersection(&viewport) == Some(wanted);
            let in_page = wanted.moved(left, top);
            let png = self.core.tab.screenshot(Some(in_page).filter(|_| !is_in_view)).await?;
            Ok(Shot {
                png,
                pictured: if is_in_view { viewport } else { wanted },
                wanted,
                whole_height: whole.height,
            })
        });
        if is_whole { self.screenshotter.with_panes_unfolded(shot).await } else { shot.await }
    }

    pub async fn pdf(&self, paper: Paper, redactor: &Redactor) -> Result<Vec<u8>> {
        self.masked(redactor, self.core.tab.print(paper)).await
    }

    /// The element's box in the top viewport, and how far that is scrolled.
    async fn stage(&self, element: &Located) -> Result<(Rect, (f64, f64))> {
        let Staged { mut area, mut scroll } =
            self.core.ask(&element.scope.frame, "stageShot", json!([element.uid(), false])).await?;
        for (parent, owner) in element.scope.owners.iter().rev() {
            let frame: Staged = self.core.ask(parent, "stageShot", json!([owner.node.uid, true])).await?;
            area = area.moved(frame.area.x, frame.area.y).intersection(&frame.area).unwrap_or_default();
            scroll = frame.scroll;
        }
        // As the browser snaps a box to pixels.
        let (x, y) = (area.x.round(), area.y.round());
        Ok((Rect::new(x, y, (area.x + area.width).round() - x, area.bottom().round() - y), scroll))
    }

    async fn masked<T>(&self, redactor: &Redactor, work: impl Future<Output = Result<T>>) -> Result<T> {
        let scopes: Vec<Scope> =
            [vec![self.locator.top_scope()], self.locator.scopes_below(&self.locator.top_scope()).await?]
                .concat();
        let secrets = self.secrets.collect(&self.frames.scan().await?, redactor).await?;
        for scope in &scopes {
            unless_gone(self.core.ask::<()>(&scope.frame, "maskSecretFields", json!([secrets])).await)?;
        }
        let outcome = self.secrets.while_covered(async { Ok(work.await) }).await;
        for scope in &scopes {
            unless_gone(self.core.ask::<()>(&scope.frame, "endShot", json!([])).await)?;
        }
        outcome?
    }
}
