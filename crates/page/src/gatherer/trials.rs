//! Measures contrast in dark mode, and puts the usual scheme back.

use std::collections::HashSet;

use pageglass_engine::Result;
use pageglass_model::artifact::TextColors;
use pageglass_model::{Artifact, Settings};

use super::{Gatherer, contrast};

/// The text that has too little contrast as the page is now.
pub async fn faint_text(gatherer: &Gatherer, settings: &Settings) -> Result<Artifact<Vec<TextColors>>> {
    let mut texts = contrast::gather(gatherer, &gatherer.frames.scan().await?, settings).await?;
    texts.retain(|text| text.pairs.iter().any(|pair| pair.contrast() < text.min_contrast(settings)));
    Ok(texts)
}

/// The text that has too little contrast in dark mode alone, as far as the media query brings that about.
pub async fn dark_text(gatherer: &Gatherer, settings: &Settings) -> Result<Artifact<Vec<TextColors>>> {
    let failing = || faint_text(gatherer, settings);
    if gatherer.emulator.color_scheme() == "dark" {
        return Ok(Artifact::Present(Vec::new()));
    }
    let mut dark = gatherer.emulator.in_dark_mode(failing()).await?;
    if !dark.items().is_empty() {
        let in_light: HashSet<_> = failing().await?.items().iter().map(|text| text.element.handle).collect();
        dark.retain(|text| !in_light.contains(&text.element.handle));
    }
    Ok(dark)
}
