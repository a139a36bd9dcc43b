//! A remedy with all that it was reasoned from. One that mends only a part of a fault can be built on.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_page::experiment::{Edit, Experiment};

use super::remedies::{self, Chain, Remedy};
use super::zone::Zone;
use crate::diagnose::outcome::Blame;

/// Two changes are never cheaper than one.
const MIN_BASE_COST: f64 = 0.6;

/// A remedy that clears a fault at some widths, or lays bare a second one behind it.
pub struct Base {
    pub edits: Vec<Edit>,
    pub blame: Blame,
    pub cost: f64,
    pub cleared: Vec<usize>,
}

#[derive(Clone)]
pub struct Attempt {
    pub remedy: Remedy,
    pub chain: Arc<Chain>,
    pub base: Option<Arc<Base>>,
}

impl Attempt {
    pub fn all_from(chain: Chain, base: Option<Base>) -> Vec<Self> {
        let (chain, base) = (Arc::new(chain), base.map(Arc::new));
        let mut remedies = remedies::propose(&chain);
        remedies.retain(|remedy| remedy.is_offered || base.is_none());
        remedies.into_iter().map(|remedy| Self { remedy, chain: chain.clone(), base: base.clone() }).collect()
    }

    pub fn with(&self, remedy: Remedy) -> Self {
        Self { remedy, ..self.clone() }
    }

    /// Where it is tried first.
    pub fn width(&self) -> u32 {
        self.chain.page_width as u32
    }

    pub fn cost(&self) -> f64 {
        self.remedy.cost + self.base.as_ref().map_or(0.0, |base| base.cost.max(MIN_BASE_COST))
    }

    pub fn blame(&self) -> Blame {
        self.base.as_ref().map_or_else(|| self.remedy.blame(&self.chain), |base| base.blame.clone())
    }

    pub async fn edits(&self, zone: &Zone, experiment: &Experiment<'_>) -> Result<Vec<Edit>> {
        let earlier = self.base.iter().flat_map(|base| base.edits.clone()).collect();
        self.remedy.edits(earlier, &self.chain, zone, experiment).await
    }
}
