//! What paints each text of a document, and the document's other themes.

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;
use pageglass_model::color::Rgba;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Experiment, Suspect};

/// Declarations and terms are named by their index among those of all traces since the first.
#[derive(Deserialize)]
pub struct ColorTrace {
    pub declarations: Vec<ColorDeclaration>,
    pub terms: Vec<Term>,
    pub texts: Vec<TracedText>,
    /// The colours that are defined on the root, with their terms.
    pub tokens: Vec<(String, usize)>,
    /// The root's colour scheme.
    pub is_dark: bool,
}

/// Style attributes that say the same are one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct ColorDeclaration {
    /// The property that was asked about. The suspect may have a shorthand of it.
    pub name: String,
    pub value: String,
    pub suspect: Suspect,
    /// The value is the browser's own, and the suspect is the rule that could have another.
    pub is_missing: bool,
    /// For a missing one, that of the new rule that it needs. For an attribute, one for all that say the same.
    pub selector: Option<String>,
    /// For a missing one: its element, and those that look like it.
    pub lookalikes: String,
    /// The other attributes that say the same, unless there are too many.
    pub copies: Vec<Suspect>,
    pub has_more_copies: bool,
    /// For a custom property: how many rules read it, on this page or not.
    pub readers: usize,
    /// The property by which the same rule gives a border the same value.
    pub border: Option<String>,
}

/// A declaration, and the term of each custom property that it reads.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Term {
    pub declaration: usize,
    pub variables: Vec<(String, usize)>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Paint {
    pub color: Rgba,
    pub term: Option<usize>,
    /// The term that takes its place under the pointer.
    pub hover: Option<usize>,
    /// Whether `light-dark()` takes its second colour.
    #[serde(default)]
    pub is_dark: bool,
}

/// Where a box is, from the element that sets the text's colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Inside,
    Same,
    Outside,
    /// It is the root or the body, or does not hold the text.
    Page,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Layer {
    pub fill: Paint,
    pub opacity: f64,
    /// The declaration of that opacity.
    pub fade: Option<usize>,
    pub place: Place,
    #[serde(default)]
    pub is_large: bool,
}

/// An image or a gradient that may be behind a text.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Picture {
    /// Its `background-image`, or the `filter` that its element lacks.
    pub declaration: Option<usize>,
    /// How many layers are in front of it.
    pub depth: usize,
    pub place: Place,
    pub is_photo: bool,
}

/// What only an icon has.
#[derive(Debug, Clone, Deserialize)]
pub struct IconPaint {
    /// The colour that text has in its place.
    pub current: Paint,
    /// No styles tell its colour, so `ink` is a guess until it is measured.
    pub is_measured: bool,
    /// For an image: its `background-image`, or the `filter` that its element lacks.
    pub image: Option<usize>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Recipe {
    pub ink: Paint,
    /// The pseudo-element that the text is in, if any.
    pub pseudo: String,
    /// From the text outwards.
    pub layers: Vec<Layer>,
    pub is_canvas_dark: bool,
    pub picture: Option<Picture>,
    pub large: bool,
    pub haloed: bool,
    /// It is a part of a line in a code block.
    pub is_code: bool,
    pub icon: Option<IconPaint>,
}

/// All the text that is painted in one way.
#[derive(Debug, Clone, Deserialize)]
pub struct TracedText {
    pub recipe: Recipe,
    /// Equal for the same recipe in another trace.
    pub key: String,
    pub nodes: Vec<u32>,
}

/// A value of an attribute of the root or the body, which switches a theme on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mark {
    on_body: bool,
    attribute: String,
    value: Option<String>,
    /// They select that element in the theme, and out of it.
    pub selector: String,
    pub opposite: String,
}

#[derive(Deserialize)]
pub struct Themes {
    /// Those that the document is not in.
    pub marks: Vec<Mark>,
    /// For `prefers-color-scheme`.
    pub sheets_ask: bool,
    pub script_asks: bool,
}

impl Experiment<'_> {
    /// All the document's text, and not only that which is `failing`.
    pub async fn trace_colors(&self, failing: &[Handle], is_first: bool) -> Result<ColorTrace> {
        self.core.call(&self.frame, "traceColors", json!([self.nodes(failing), is_first])).await
    }

    pub async fn themes(&self) -> Result<Themes> {
        self.core.call(&self.frame, "pageThemes", json!([])).await
    }

    /// The document's own theme is back once `work` has ended, even if it failed.
    pub async fn in_theme<T>(&self, mark: &Mark, work: impl Future<Output = Result<T>>) -> Result<T> {
        let switch = async |mark: Option<&Mark>| {
            self.core.call::<()>(&self.frame, "switchTheme", json!([mark])).await?;
            self.settle().await
        };
        let outcome = match switch(Some(mark)).await {
            Ok(()) => work.await,
            Err(error) => Err(error),
        };
        switch(None).await.and(outcome)
    }
}
