//! The facts that gatherers record. None of them is a verdict.

mod accessibility;
mod arrangement;
mod clipping;
mod comparison;
mod content;
mod controls;
mod document;
mod layering;
mod layout;
mod overlays;
mod performance;
mod runtime;
mod scrolling;
mod squeezing;
mod style;

pub use accessibility::*;
pub use arrangement::*;
pub use clipping::*;
pub use comparison::*;
pub use content::*;
pub use controls::*;
pub use document::*;
pub use layering::*;
pub use layout::*;
pub use overlays::*;
pub use performance::*;
pub use runtime::*;
pub use scrolling::*;
pub use squeezing::*;
pub use style::*;

pub use crate::element::{Element, Handle};
