//! The causes and fixes of low contrast.

#[allow(dead_code)]
mod recolor;

use std::time::Instant;

use pageglass_engine::Result;
use pageglass_rules::LiveFinding;

use super::outcome::Outcome;
use crate::sampler::Sampler;

/// `wanted` are indexes of contrast findings in `live`, the most urgent first. The page is left as it was found.
pub async fn diagnose(
    _sampler: &Sampler<'_>,
    _live: &[LiveFinding],
    _wanted: &[usize],
    _deadline: Instant,
) -> Result<Vec<Outcome>> {
    Ok(Vec::new())
}
