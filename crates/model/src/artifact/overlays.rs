use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overlay {
    pub element: Element,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HoverMenu {
    pub element: Element,
}
