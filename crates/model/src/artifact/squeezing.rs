use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Squeeze {
    pub element: Element,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BrokenWords {
    pub element: Element,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TightText {
    pub element: Element,
}
