//! Opens what a page keeps hidden, once it is sealed.

mod hover;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use hover::{HoverCandidate, ShownLinks};
use pageglass_engine::Result;
use pageglass_engine::engine::{Button, Modifiers, Pointer};
use pageglass_model::artifact::{Element, Handle};
use pageglass_model::{EngineName, Viewport};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use crate::core::Core;
use crate::frames::Frames;
use crate::keyboard::Chord;
use crate::screenshotter::Screenshotter;

/// The longest that a menu or a tooltip is given to answer a resting pointer.
const HOVER_PATIENCE: Duration = Duration::from_millis(1200);
const HOVER_POLL: Duration = Duration::from_millis(100);
/// How far from its owner a tooltip is looked for.
const TOOLTIP_REACH_PX: f64 = 120.0;
const MIN_TOOLTIP_PIXELS: u32 = 60;
/// Outside the viewport, where it hovers over nothing.
const AWAY: (f64, f64) = (-1.0, -1.0);

#[derive(Clone, Deserialize)]
pub struct Opener {
    pub element: Element,
    pub words: String,
    pub has_popup: bool,
    /// It leads to another page, so it is only hovered.
    pub is_link: bool,
    /// By its markup alone it shows a panel of the page.
    pub is_plain: bool,
    /// It asks for a confirmation, or names a method such as DELETE.
    pub sends: bool,
    /// For a tab: the selector of the one that was chosen before.
    pub closer: Option<String>,
    /// It declares nothing, and only looks as if it opened something.
    #[serde(default)]
    pub is_guess: bool,
}

/// What a resize has left of an opened state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Open,
    /// Its control does not show at this width.
    NotOffered,
    /// It has closed, or stays where its control was.
    Lost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gesture {
    Hover,
    Click,
}

pub struct Explorer {
    core: Arc<Core>,
    frames: Arc<Frames>,
    screenshotter: Arc<Screenshotter>,
    /// Something that it opened is still open.
    is_in_hidden_state: AtomicBool,
}

impl Explorer {
    pub(crate) fn new(core: Arc<Core>, frames: Arc<Frames>, screenshotter: Arc<Screenshotter>) -> Self {
        Self { core, frames, screenshotter, is_in_hidden_state: false.into() }
    }

    pub(crate) fn is_in_hidden_state(&self) -> bool {
        self.is_in_hidden_state.load(Ordering::Relaxed)
    }

    /// Only Chromium lets the pointer leave the viewport. Of its corners, the last is the least likely to have a menu.
    async fn resting_point(&self) -> Result<(f64, f64)> {
        if self.core.tab.engine() == EngineName::Chromium {
            return Ok(AWAY);
        }
        let Viewport { width, height } = self.core.call_top("viewportSize", json!([])).await?;
        Ok((f64::from(width) - 1.0, f64::from(height) - 1.0))
    }

    /// In the top document: in all of it, or in what is open.
    pub async fn openers(&self) -> Result<Vec<Opener>> {
        self.frames.scan().await?;
        self.core.call_top("openers", json!([self.is_in_hidden_state()])).await
    }

    /// Plain buttons that may open something, the likeliest first.
    pub async fn likely_openers(&self) -> Result<Vec<Opener>> {
        self.core.call_top("likelyOpeners", json!([])).await
    }

    pub async fn standing(&self) -> Result<Standing> {
        self.core.call_top("standing", json!([])).await
    }

    /// Whether the last step changed the DOM.
    pub async fn has_changed(&self) -> Result<bool> {
        self.core.call_top("hasChanged", json!([])).await
    }

    /// Whether what the last step brought up lies over the page, or locks it.
    pub async fn lies_over(&self) -> Result<bool> {
        self.core.call_top("liesOver", json!([])).await
    }

    /// The same, or whether it is in something fixed or sticky.
    pub async fn is_afloat(&self) -> Result<bool> {
        self.core.call_top("isAfloat", json!([])).await
    }

    pub async fn element_at(&self, selector: &str) -> Result<Option<Element>> {
        self.core.call_top("describeAt", json!([selector])).await
    }

    pub async fn tooltip_owners(&self) -> Result<Vec<Element>> {
        self.frames.scan().await?;
        self.core.call_top("tooltipOwners", json!([])).await
    }

    /// False if nothing can be aimed at. It leaves no trace of ours in the page.
    pub async fn perform(&self, selector: &str, gesture: Gesture) -> Result<bool> {
        let Some(point) = self.core.call_top::<Option<(f64, f64)>>("pointOn", json!([selector])).await?
        else {
            return Ok(false);
        };
        let press = [Pointer::Move, Pointer::Down(Button::Left, 1), Pointer::Up(Button::Left, 1)];
        let events = press.map(|event| (event, point));
        self.core
            .tab
            .point(&events[..if gesture == Gesture::Click { 3 } else { 1 }], Modifiers::default())
            .await?;
        self.core.wait_until_quiet(true).await.map(|_| true)
    }

    /// Whether that brought anything up. None if nothing can be aimed at.
    pub async fn open_by(&self, selector: &str, gesture: Gesture, is_patient: bool) -> Result<Option<bool>> {
        // What the scrolling brings up is not the control's doing.
        if self.core.call_top::<Option<(f64, f64)>>("pointOn", json!([selector])).await?.is_none() {
            return Ok(None);
        }
        self.core.settle(HOVER_PATIENCE, true).await?;
        self.core.call_top::<()>("noteShown", json!([selector])).await?;
        if !self.perform(selector, gesture).await? {
            return Ok(None);
        }
        let deadline = Instant::now() + if is_patient { HOVER_PATIENCE } else { Duration::ZERO };
        while !self.core.call_top::<bool>("hasOpened", json!([])).await? {
            if Instant::now() >= deadline {
                return Ok(Some(false));
            }
            tokio::time::sleep(HOVER_POLL).await;
            self.core.settle(HOVER_POLL, true).await?;
        }
        self.is_in_hidden_state.store(true, Ordering::Relaxed);
        Ok(Some(true))
    }

    /// For each element, whether the last step brought it up. One in a frame counts if any frame came with it.
    pub async fn are_opened(&self, elements: &[Handle]) -> Result<Vec<bool>> {
        self.ask_of_each("areOpened", elements).await
    }

    /// For each element, whether it is in something fixed or sticky.
    pub async fn are_floating(&self, elements: &[Handle]) -> Result<Vec<bool>> {
        self.ask_of_each("areFloating", elements).await
    }

    async fn ask_of_each(&self, question: &'static str, elements: &[Handle]) -> Result<Vec<bool>> {
        let scan = self.frames.scan().await?;
        let outermost = |mut handle: Handle| {
            let owner_of = |frame| scan.documents.iter().find(|own| own.frame == frame)?.owner.as_ref();
            while let Some(owner) = self.frames.frame_of(handle).ok().and_then(owner_of) {
                handle = owner.handle;
            }
            handle.node
        };
        self.core
            .call_top(question, json!([elements.iter().copied().map(outermost).collect::<Vec<_>>()]))
            .await
    }

    /// Tries the pointer, Escape, and then these controls. False if some of it stays open.
    pub async fn close_all(&self, toggles: &[&str]) -> Result<bool> {
        self.is_in_hidden_state.store(false, Ordering::Relaxed);
        let rest = self.resting_point().await?;
        let is_closed = async || {
            self.core.tab.point(&[(Pointer::Move, rest)], Modifiers::default()).await?;
            self.core.wait_until_quiet(true).await?;
            self.core.call_top::<bool>("isAllClosed", json!([])).await
        };
        for toggle in toggles.iter().map(Some).chain([None]) {
            self.core.press(&Chord::parse("Escape")?).await?;
            if is_closed().await? {
                return Ok(true);
            }
            if let Some(toggle) = toggle {
                self.perform(toggle, Gesture::Click).await?;
            }
        }
        Ok(false)
    }

    /// On hover or on focus. One that a pseudo-element draws shows only in the pixels around its owner.
    pub async fn shows_tooltip(&self, selector: &str) -> Result<Option<bool>> {
        let Some(area) = self.core.call_top("areaInView", json!([selector])).await? else { return Ok(None) };
        let before = self.screenshotter.picture().await?;
        let shows = async |area: pageglass_model::Rect| -> Result<bool> {
            let now = self.screenshotter.picture().await?;
            let changed = |reach| now.changed_pixels(&before, area.grown(reach));
            Ok(changed(TOOLTIP_REACH_PX) - changed(6.0) >= MIN_TOOLTIP_PIXELS)
        };
        for is_patient in [false, true] {
            match self.open_by(selector, Gesture::Hover, is_patient).await? {
                Some(false) if !shows(area).await? => {}
                outcome => return Ok(outcome.map(|_| true)),
            }
        }
        self.core.call_top::<()>("focusWorked", json!([])).await?;
        self.core.wait_until_quiet(true).await?;
        Ok(Some(self.core.call_top("hasOpened", json!([])).await? || shows(area).await?))
    }
}
