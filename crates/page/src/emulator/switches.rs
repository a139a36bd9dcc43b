//! What the page's scripts switch by its width, which a resize may leave otherwise than a load does.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;
use pageglass_model::text::pattern;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Emulator;

/// One class, attribute or inline property of an element, under a name that holds in every load.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Switch {
    selector: String,
    name: String,
}

/// A value is none while the element lacks it.
#[derive(Debug, Clone, Deserialize)]
pub struct Reading {
    pub now: Option<String>,
    pub at_load: Option<String>,
    /// Back at the width of the load, it was not as the load had left it.
    pub has_strayed: bool,
}

/// The values that switches are held to, each from a width upwards.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Pins {
    pub switches: Vec<Switch>,
    /// Narrowest first. The first also holds below its width.
    pub bands: Vec<(u32, Vec<Option<String>>)>,
}

impl Emulator {
    /// For a page that has just loaded. From now on, what a resize sets off is noted, and the pins hold.
    pub async fn follow_resizes(&self, pins: Option<&Pins>) -> Result<()> {
        self.core.call_top("followResizes", json!([pins])).await
    }

    /// Those that a script set just after it had asked for the width, or in answer to a resize.
    pub async fn switches(&self) -> Result<Vec<Switch>> {
        self.core.call_top("listSwitches", json!([])).await
    }

    /// None for one whose element is not there, or that changes by itself.
    pub async fn read_switches(&self, switches: &[Switch]) -> Result<Vec<Option<Reading>>> {
        self.core.call_top("readSwitches", json!([switches])).await
    }

    /// The numbers that the page's scripts compare some width with, in their text or in a media query.
    pub async fn widths_in_scripts(&self) -> Result<BTreeSet<u32>> {
        static COMPARED: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?:(?:inner|client)Width|\.width\(\))\s*[<>]=?\s*([0-9]{3,4})|\((?:min|max)-width:\s*([0-9]{3,4})",
            )
        });
        let (mut texts, urls): (Vec<String>, Vec<String>) =
            self.core.call_top("scriptSources", json!([])).await?;
        for url in urls {
            texts.extend(self.core.tab.loaded_text(&self.core.tab.top_frame(), &url).await?);
        }
        let found = texts.iter().flat_map(|text| COMPARED.captures_iter(text));
        Ok(found.filter_map(|found| found.get(1).or(found.get(2))?.as_str().parse().ok()).collect())
    }

    /// Whether a script answered a resize by rebuilding or sizing it, or something in or around it.
    pub async fn was_reshaped(&self, handle: Handle) -> Result<bool> {
        Ok(handle.frame == 0 && self.core.call_top("wasReshaped", json!([handle.node])).await?)
    }
}
