//! Images, suspicious text, and whether anything is painted at all.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Image {
    pub element: Element,
    pub src: String,
    pub alt: Option<String>,
    /// It has a title, an ARIA name or a role that makes it decorative.
    pub otherwise_described: bool,
    pub aria_hidden: bool,
    /// Why it shows nothing although it has a source.
    pub failure: Option<String>,
}

/// Visible text that holds a word which programs print by mistake.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Leak {
    pub element: Element,
    /// The text node or the field's value.
    pub text: String,
    /// The text of the line or cell around it.
    pub context: String,
    /// It is marked up or styled as code, a quotation or a term.
    pub quoted: bool,
    /// The page shows code samples or defines terms in code markup.
    pub technical_page: bool,
    /// It stands in a heading, a link or a table's header.
    pub titular: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Paint {
    pub has_content: bool,
    pub overlay: Option<ErrorOverlay>,
}

/// What a server says of a build error or an exception, in an overlay or on a debug page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ErrorOverlay {
    pub framework: String,
    pub text: String,
    /// Its places, code frame and stack, as they were printed. A debug page may have anything there, so it is not stored.
    #[serde(default, skip_serializing)]
    pub detail: String,
}

/// A raster image that is shown at another size than its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ImageSize {
    pub element: Element,
    pub src: String,
    pub natural: [f64; 2],
    pub shown: [f64; 2],
    /// Its `object-fit` is `fill`.
    pub is_stretched: bool,
}

/// Visible text that holds a word which drafts are filled with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Filler {
    pub element: Element,
    pub text: String,
}
