//! The top document and the frames in it, as one page.

use pageglass_engine::engine::FrameId;
use pageglass_engine::{Error, Result, locked};
use pageglass_model::artifact::{Element, Handle};
use pageglass_model::{Artifact, Rect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Page;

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
    pub(super) is_error_page: bool,
}

/// The documents in view at one moment, each with a fresh pass of measurements begun.
pub struct Look {
    pub(crate) documents: Vec<Document>,
    /// The top document, if it is left out of those for being the browser's error page.
    pub(super) top_error_page: Option<Document>,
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

impl Page {
    pub async fn look(&self) -> Result<Look> {
        let (missing, clears_modals) = {
            let state = locked(&self.state);
            let unrevealed =
                state.is_partly_revealed.then(|| "there was no time to scroll to all lazy content".into());
            (state.unentered.clone().or(unrevealed), state.clears_modals)
        };
        let mut look = Look { documents: Vec::new(), top_error_page: None, missing, has_modal: false };
        let mut pending = vec![(
            Document { frame: self.tab.top_frame(), owner: None, is_error_page: false },
            Place::default(),
        )];
        let hold = Some(locked(&self.state)).filter(|state| state.is_held).map(|state| state.holds);
        while let Some((document, place)) = pending.pop() {
            if look.documents.len() == MAX_DOCUMENTS {
                look.missing = Some(format!("only the first {MAX_DOCUMENTS} frames were read"));
                break;
            }
            let arguments = json!([place, hold, clears_modals && document.owner.is_none()]);
            let survey: Survey = match self.call(&document.frame, "look", arguments).await {
                Ok(survey) => survey,
                Err(error) => {
                    look.missing = Some(document.excuse(error)?);
                    continue;
                }
            };
            look.has_modal |= survey.has_modal && document.owner.is_none();
            if survey.truncated {
                look.missing = Some("only the first 60,000 rendered elements were read".into());
            }
            for owner in survey.frames.into_iter().rev() {
                pending.extend(self.document_in(&document.frame, owner).await?);
            }
            if !survey.is_error_page {
                look.documents.push(document);
            } else if document.owner.is_none() {
                look.top_error_page = Some(Document { is_error_page: true, ..document });
            }
        }
        Ok(look)
    }

    /// A script's closed shadow roots are known from the start. Those that the markup declares, only the browser sees.
    pub async fn enter_declared_roots(&self) -> Result<()> {
        for Document { frame, .. } in self.look().await?.documents {
            let entered = async {
                let url: String = self.call(&frame, "documentUrl", json!([])).await?;
                let markup =
                    self.tab.loaded_text(&frame, &url).await?.unwrap_or_default().to_ascii_lowercase();
                let mut modes = markup
                    .split("<template")
                    .skip(1)
                    .filter_map(|tag| tag.split('>').next()?.split_once("shadowrootmode"));
                let is_closed = |(_, rest): (&str, &str)| {
                    rest.trim_start_matches(['=', '"', '\'', ' ']).starts_with("closed")
                };
                Ok::<_, Error>(!modes.any(is_closed) || self.tab.enter_closed_roots(&frame).await?)
            };
            match entered.await {
                Ok(false) => {
                    let reason = format!(
                        "{} cannot enter the closed shadow roots that the markup declares",
                        self.tab.engine()
                    );
                    locked(&self.state).unentered = Some(reason);
                }
                Err(error) if frame == self.tab.top_frame() && error.ends_page() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    async fn document_in(&self, parent: &FrameId, owner: Element) -> Result<Option<(Document, Place)>> {
        let Some(frame) = self.tab.content_frame(parent, &element_expression(owner.handle)).await? else {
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
        look: &Look,
        name: &str,
        arguments: Value,
    ) -> Result<Artifact<Vec<T>>> {
        let (mut items, mut missing) = (Vec::new(), look.missing.clone());
        for document in &look.documents {
            match self.call::<Vec<T>>(&document.frame, name, arguments.clone()).await {
                Ok(found) => items.extend(found),
                Err(error) => missing = Some(document.excuse(error)?),
            }
        }
        Ok(Artifact::partial(items, missing))
    }

    /// Scrolls each enclosing document until `area`, of this document's viewport, is on screen.
    pub(crate) async fn scroll_to_document(
        &self,
        look: &Look,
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
            let Scrolled { content, shown } = self.call(&parent, "scrollToFrame", arguments).await?;
            (window.x, window.y) = (window.x + content.x, window.y + content.y);
            window.shown = window.shown.intersection(&shown.moved(-window.x, -window.y)).unwrap_or_default();
            owner = look
                .documents
                .iter()
                .find(|outer| outer.frame == parent)
                .and_then(|outer| outer.owner.as_ref());
        }
        Ok(window)
    }

    /// Undoes our scrolling in every document.
    pub(crate) async fn restore_scroll(&self, look: &Look) -> Result<()> {
        for document in &look.documents {
            if let Err(error) = self.call::<()>(&document.frame, "restoreScroll", json!([])).await {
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
