//! The top document and the frames in it, as one page.

mod probes;

use std::sync::{Arc, Mutex};

use pageglass_engine::engine::FrameId;
use pageglass_engine::transport::parse;
use pageglass_engine::{Error, Result, locked};
use pageglass_model::artifact::{Element, Handle};
use pageglass_model::{Artifact, Rect};
pub(crate) use probes::Batch;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::core::{Call, Core};
use crate::modals::Modals;

const MAX_DOCUMENTS: usize = 40;

/// Where a document is in the top page. Its scripts describe elements from there.
#[derive(Debug, Clone, Default, Serialize)]
struct Place {
    frame: u32,
    selector: String,
    subject: String,
    x: f64,
    y: f64,
}

#[derive(Debug, Clone)]
pub struct Document {
    pub(crate) frame: FrameId,
    /// The element that holds it; none for the top document.
    pub(crate) owner: Option<Element>,
    /// The browser shows a page of its own in it.
    is_error_page: bool,
}

/// The documents in view at one moment, each with a fresh pass of measurements begun.
pub struct Scan {
    pub(crate) documents: Vec<Document>,
    /// The top document, if it is left out of those for being the browser's error page.
    top_error_page: Option<Document>,
    /// Why some of the page is not covered.
    pub(crate) missing: Option<String>,
    /// A modal is open in the top document. Probes leave out what is behind it.
    pub has_modal: bool,
}

#[derive(Deserialize)]
struct Survey {
    frames: Vec<Element>,
    truncated: bool,
    has_modal: bool,
    is_error_page: bool,
}

/// Where a document's viewport is in the top one, and what of it shows, in its own coordinates.
pub(crate) struct Window {
    pub x: f64,
    pub y: f64,
    pub shown: Rect,
}

#[derive(Default)]
struct Known {
    /// Every frame seen so far. A handle's frame number is an index into this.
    frames: Vec<FrameId>,
    /// Why some shadow roots cannot be entered.
    unentered: Option<String>,
    /// The time ran out before all lazy content had been scrolled to.
    is_partly_revealed: bool,
    /// How many checkpoints were made, and whether the last is still to be restored.
    checkpoints: u32,
    has_checkpoint: bool,
}

pub struct Frames {
    core: Arc<Core>,
    modals: Arc<Modals>,
    state: Mutex<Known>,
}

impl Frames {
    pub(crate) fn new(core: Arc<Core>, modals: Arc<Modals>) -> Self {
        let state = Known { frames: vec![core.tab.top_frame()], ..Known::default() }.into();
        Self { core, modals, state }
    }

    pub async fn scan(&self) -> Result<Scan> {
        self.scan_with(None).await
    }

    /// The batch's probes run in the call that scans each document.
    pub(crate) async fn scan_with(&self, mut batch: Option<&mut Batch>) -> Result<Scan> {
        let (missing, checkpoint) = {
            let state = locked(&self.state);
            let unrevealed =
                state.is_partly_revealed.then(|| "there was no time to scroll to all lazy content".into());
            (state.unentered.clone().or(unrevealed), state.has_checkpoint.then_some(state.checkpoints))
        };
        let mut scan = Scan { documents: Vec::new(), top_error_page: None, missing, has_modal: false };
        let top = Document { frame: self.core.tab.top_frame(), owner: None, is_error_page: false };
        let mut pending = vec![(top, Place::default())];
        while let Some((mut document, place)) = pending.pop() {
            if scan.documents.len() == MAX_DOCUMENTS {
                scan.missing = Some(format!("only the first {MAX_DOCUMENTS} frames were read"));
                break;
            }
            let args = json!([place, checkpoint, self.modals.hides_new() && document.owner.is_none()]);
            let survey = match self.survey(&mut document, args, batch.as_deref_mut()).await {
                Ok(survey) => survey,
                Err(error) => {
                    scan.missing = Some(document.excuse(error)?);
                    continue;
                }
            };
            scan.has_modal |= survey.has_modal && document.owner.is_none();
            if survey.truncated {
                scan.missing = Some("only the first 60,000 rendered elements were read".into());
            }
            for owner in survey.frames.into_iter().rev() {
                pending.extend(self.document_in(&document.frame, owner).await?);
            }
            if !document.is_error_page {
                scan.documents.push(document);
            } else if document.owner.is_none() {
                scan.top_error_page = Some(document);
            }
        }
        Ok(scan)
    }

    async fn survey(
        &self,
        document: &mut Document,
        args: Value,
        batch: Option<&mut Batch>,
    ) -> Result<Survey> {
        let mut calls = vec![Call { script: None, name: "scan", args: Some(args) }];
        calls.extend(batch.iter().flat_map(|batch| batch.calls_in(document)));
        let settings = batch.as_ref().map(|batch| &batch.args);
        let mut answers = self.core.call_each(&document.frame, &calls, settings).await?.into_iter();
        let survey: Survey = parse(&answers.next().ok_or(Error::Navigated)??)?;
        document.is_error_page = survey.is_error_page;
        if let Some(batch) = batch {
            batch.record(document, answers);
        }
        Ok(survey)
    }

    /// Whether a scan has found any frame in the top document.
    pub fn has_any(&self) -> bool {
        locked(&self.state).frames.len() > 1
    }

    pub(crate) fn known(&self) -> Vec<FrameId> {
        locked(&self.state).frames.clone()
    }

    pub(crate) fn set_partly_revealed(&self, is_partly: bool) {
        locked(&self.state).is_partly_revealed = is_partly;
    }

    /// Forgets all that earlier scans found. Each document notes its state when it is next scanned.
    pub(crate) fn begin_checkpoint(&self) {
        let (frames, state) = (vec![self.core.tab.top_frame()], &mut *locked(&self.state));
        *state =
            Known { frames, checkpoints: state.checkpoints + 1, has_checkpoint: true, ..Known::default() };
    }

    pub(crate) fn end_checkpoint(&self) {
        locked(&self.state).has_checkpoint = false;
    }

    /// Whether this is a driven page, which is to go back to its driver as it was.
    pub(crate) fn has_checkpoint(&self) -> bool {
        locked(&self.state).has_checkpoint
    }

    /// What a finished scan measured says nothing of a page that has been in use since.
    pub async fn forget_measurements(&self) -> Result<()> {
        self.core.call_top("forgetScenes", json!([])).await
    }

    /// A script's closed shadow roots are known from the start. Those that the markup declares, only the browser sees.
    pub async fn enter_declared_roots(&self) -> Result<()> {
        for Document { frame, .. } in self.scan().await?.documents {
            let entered = async {
                let url: String = self.core.call(&frame, "documentUrl", json!([])).await?;
                let markup =
                    self.core.tab.loaded_text(&frame, &url).await?.unwrap_or_default().to_ascii_lowercase();
                let mut modes = markup
                    .split("<template")
                    .skip(1)
                    .filter_map(|tag| tag.split('>').next()?.split_once("shadowrootmode"));
                let is_closed = |(_, rest): (&str, &str)| {
                    rest.trim_start_matches(['=', '"', '\'', ' ']).starts_with("closed")
                };
                Ok::<_, Error>(!modes.any(is_closed) || self.core.tab.enter_closed_roots(&frame).await?)
            };
            match entered.await {
                Ok(false) => {
                    let reason = format!(
                        "{} cannot enter the closed shadow roots that the markup declares",
                        self.core.tab.engine()
                    );
                    locked(&self.state).unentered = Some(reason);
                }
                Err(error) if frame == self.core.tab.top_frame() && error.ends_page() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    async fn document_in(&self, parent: &FrameId, owner: Element) -> Result<Option<(Document, Place)>> {
        let Some(frame) = self.core.tab.content_frame(parent, &element_expression(owner.handle)).await?
        else {
            return Ok(None);
        };
        let frames = &mut locked(&self.state).frames;
        let index = frames.iter().position(|known| *known == frame).unwrap_or_else(|| {
            frames.push(frame.clone());
            frames.len() - 1
        });
        let place = Place {
            frame: index as u32,
            selector: format!("{} >>> ", owner.selector),
            subject: format!("{} >>> ", owner.subject),
            x: owner.bounds.x,
            y: owner.bounds.y,
        };
        Ok(Some((Document { frame, owner: Some(owner), is_error_page: false }, place)))
    }

    pub(crate) fn frame_of(&self, handle: Handle) -> Result<FrameId> {
        locked(&self.state).frames.get(handle.frame as usize).cloned().ok_or(Error::Navigated)
    }

    /// Joins the lists that one function gives in each document.
    pub(crate) async fn in_each_document<T: DeserializeOwned>(
        &self,
        scan: &Scan,
        name: &str,
        arguments: Value,
    ) -> Result<Artifact<Vec<T>>> {
        let (mut items, mut missing) = (Vec::new(), scan.missing.clone());
        for document in &scan.documents {
            match self.core.call::<Vec<T>>(&document.frame, name, arguments.clone()).await {
                Ok(found) => items.extend(found),
                Err(error) => missing = Some(document.excuse(error)?),
            }
        }
        Ok(Artifact::partial(items, missing))
    }

    pub(crate) async fn in_known_frames<T: DeserializeOwned>(
        &self,
        name: &str,
        arguments: Value,
    ) -> Result<Vec<T>> {
        let (frames, mut answers) = (self.known(), Vec::new());
        for frame in frames {
            match self.core.call(&frame, name, arguments.clone()).await {
                Ok(answer) => answers.push(answer),
                Err(error) if frame == self.core.tab.top_frame() => return Err(error),
                // A frame that has gone shows nothing.
                Err(_) => {}
            }
        }
        Ok(answers)
    }

    /// Scrolls each enclosing document until `area`, of this document's viewport, is on screen.
    pub(crate) async fn scroll_to_document(
        &self,
        scan: &Scan,
        document: &Document,
        area: Rect,
    ) -> Result<Window> {
        #[derive(Deserialize)]
        struct Scrolled {
            content: Rect,
            shown: Rect,
        }
        let everywhere = Rect::new(0.0, 0.0, f64::from(u16::MAX), f64::from(u16::MAX));
        let mut window = Window { x: 0.0, y: 0.0, shown: everywhere };
        let mut owner = document.owner.as_ref();
        while let Some(Element { handle, .. }) = owner {
            let parent = self.frame_of(*handle)?;
            let arguments = json!([handle.node, area.moved(window.x, window.y)]);
            let Scrolled { content, shown } = self.core.call(&parent, "scrollToFrame", arguments).await?;
            (window.x, window.y) = (window.x + content.x, window.y + content.y);
            window.shown = window.shown.intersection(&shown.moved(-window.x, -window.y)).unwrap_or_default();
            owner = scan
                .documents
                .iter()
                .find(|outer| outer.frame == parent)
                .and_then(|outer| outer.owner.as_ref());
        }
        Ok(window)
    }

    /// Undoes our scrolling in every document.
    pub(crate) async fn restore_scroll(&self, scan: &Scan) -> Result<()> {
        for document in &scan.documents {
            if let Err(error) = self.core.call::<()>(&document.frame, "restoreScroll", json!([])).await {
                document.excuse(error)?;
            }
        }
        Ok(())
    }
}

impl Document {
    /// Frames come and go, and one that fails costs only its own results. Any other error is passed on.
    pub(crate) fn excuse(&self, error: Error) -> Result<String> {
        match &self.owner {
            Some(owner) if matches!(error, Error::Navigated) || !error.ends_page() => {
                Ok(format!("the frame {} could not be read: {error}", owner.selector))
            }
            _ => Err(error),
        }
    }
}

pub(crate) fn element_expression(handle: Handle) -> String {
    format!("pageglassApi.elementOf({})", handle.node)
}
