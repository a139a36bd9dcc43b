//! Presses Tab, and follows the focus through frames.

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_model::artifact::Element;
use serde::Deserialize;
use serde_json::json;

use super::Gatherer;
use crate::frames::Scan;
use crate::keyboard::Chord;

/// The parts of a date field are several stops on one element. A player or a closed shadow root may have many.
const MAX_REPEATS: [u32; 2] = [10, 60];

#[derive(Clone, Deserialize)]
pub struct Stop {
    pub element: Element,
    is_frame: bool,
    has_parts: bool,
    pub has_caret: bool,
    pub is_container: bool,
    /// It is in what was just opened, or is what opened that.
    pub is_opened: bool,
    pub bar: Option<Element>,
    /// No scrolling gets it out from under that bar.
    pub is_buried: bool,
    /// Equal for stops that are styled alike.
    pub appearance: String,
    /// The frames that it is in, outermost first, and last its own.
    #[serde(skip)]
    pub frames: Vec<FrameId>,
}

#[derive(Deserialize)]
pub struct Landing {
    /// None once the focus has left the document, or was dropped.
    pub stop: Option<Stop>,
    pub dropped: Option<Element>,
}

impl Stop {
    pub fn most_repeats(&self) -> u32 {
        MAX_REPEATS[usize::from(self.is_opaque())]
    }

    /// Its inner stops cannot be told apart.
    pub fn is_opaque(&self) -> bool {
        self.has_parts || self.is_frame
    }
}

pub struct Tabbing<'a> {
    pub gatherer: &'a Gatherer,
    scan: &'a Scan,
    pub has_bars: bool,
    /// The walk keeps to what was just opened.
    pub is_in_opened: bool,
}

impl<'a> Tabbing<'a> {
    pub async fn begin(gatherer: &'a Gatherer, scan: &'a Scan) -> Result<Self> {
        // A field may save itself when it loses the focus.
        gatherer.write_guard.seal_known_frames().await?;
        let (mut has_bars, is_in_opened) = (false, gatherer.explorer.is_in_hidden_state());
        for document in &scan.documents {
            match gatherer.core.call::<bool>(&document.frame, "beginFocusWalk", json!([])).await {
                Ok(found) => has_bars |= found,
                Err(error) => drop(document.excuse(error)?),
            }
        }
        gatherer.core.call_top::<()>("rewindFocus", json!([is_in_opened])).await?;
        Ok(Self { gatherer, scan, has_bars, is_in_opened })
    }

    pub async fn press(&self, chord: &Chord) -> Result<Landing> {
        self.gatherer.core.press(chord).await?;
        let mut frames = vec![self.gatherer.core.tab.top_frame()];
        let mut landing: Landing = self.gatherer.core.call_top("landing", json!([])).await?;
        while let Some(outer) = landing.stop.as_ref().filter(|stop| stop.is_frame) {
            let is_inside = |owner: &Element| owner.handle == outer.element.handle;
            let inner =
                self.scan.documents.iter().find(|document| document.owner.as_ref().is_some_and(is_inside));
            let Some(inner) = inner else { break };
            match self.gatherer.core.call::<Landing>(&inner.frame, "landing", json!([])).await {
                Ok(Landing { stop: Some(stop), .. }) => {
                    landing.stop = Some(Stop { is_opened: outer.is_opened, ..stop });
                    frames.push(inner.frame.clone());
                }
                Ok(_) => break,
                Err(error) => {
                    inner.excuse(error)?;
                    break;
                }
            }
        }
        landing.stop.iter_mut().for_each(|stop| stop.frames.clone_from(&frames));
        Ok(landing)
    }

    pub async fn end(self) -> Result<()> {
        for document in &self.scan.documents {
            if let Err(error) = self
                .gatherer
                .core
                .call::<()>(&document.frame, "endFocusWalk", json!([self.is_in_opened]))
                .await
            {
                document.excuse(error)?;
            }
        }
        Ok(())
    }
}
