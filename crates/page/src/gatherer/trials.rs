//! Measures contrast in dark mode, and puts the usual scheme back.

use std::collections::HashSet;

use pageglass_engine::Result;
use pageglass_model::artifact::TextColors;
use pageglass_model::{Artifact, Settings};
use serde_json::json;

use super::{Gatherer, contrast};

/// The text that has too little contrast as the page is now.
pub async fn faint_text(gatherer: &Gatherer, settings: &Settings) -> Result<Artifact<Vec<TextColors>>> {
    let mut texts = contrast::gather(gatherer, &gatherer.frames.scan().await?, settings).await?;
    texts.retain(|text| text.pairs.iter().any(|pair| pair.contrast() < settings.min_contrast(text.large)));
    Ok(texts)
}

/// The text that has too little contrast in dark mode alone.
pub async fn dark_text(gatherer: &Gatherer, settings: &Settings) -> Result<Artifact<Vec<TextColors>>> {
    let failing = || faint_text(gatherer, settings);
    if gatherer.emulator.color_scheme() == "dark" {
        return Ok(Artifact::Present(Vec::new()));
    }
    let is_scripted: bool = gatherer.core.call_top("asksForScheme", json!([])).await?;
    let light = if is_scripted { Some(gatherer.screenshotter.picture().await?) } else { None };
    let in_dark = async {
        match &light {
            Some(light) if gatherer.screenshotter.picture().await?.changed_area(light).is_none() => Ok(Artifact::Unsupported(
                "a script asks for the colour scheme only as the page loads: set the config's color_scheme to dark".into(),
            )),
            _ => failing().await,
        }
    };
    let mut dark = gatherer.emulator.in_dark_mode(in_dark).await?;
    if !dark.items().is_empty() {
        let in_light: HashSet<_> = failing().await?.items().iter().map(|text| text.element.handle).collect();
        dark.retain(|text| !in_light.contains(&text.element.handle));
    }
    Ok(dark)
}
