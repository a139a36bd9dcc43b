//! What two visits to a page each saw.

use serde::{Deserialize, Serialize};

use super::ResourceKind;
use crate::EngineName;
use crate::visual::{Difference, Layout};

/// A request and its answer, as a HAR keeps them. The page's own origin is left out of `url`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub method: String,
    pub url: String,
    pub kind: ResourceKind,
    /// 0 for one that failed, and None where the outcome is not known.
    pub status: Option<u16>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TrafficPair {
    pub before: Vec<Exchange>,
    pub after: Vec<Exchange>,
}

/// One route of two deployments. Each pair has the reference first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Deployments {
    pub names: [String; 2],
    /// The document's, where one of them answered with an error.
    pub statuses: Option<[u16; 2]>,
    pub errors: [Vec<String>; 2],
    pub traffic: TrafficPair,
    /// How many of each kind of heading, landmark and control.
    pub structure: Vec<(String, [usize; 2])>,
    /// By width.
    pub pictures: Vec<(u32, Difference)>,
}

/// How one engine lays the page out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rendering {
    pub engine: EngineName,
    pub layout: Layout,
}
