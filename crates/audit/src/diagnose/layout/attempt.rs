//! A remedy with all that it was reasoned from. One that mends only a part of a fault can be built on.

use std::sync::{Arc, OnceLock};

use pageglass_engine::Result;
use pageglass_model::Widths;
use pageglass_page::experiment::{Edit, Experiment};

use super::Scene;
use super::remedies::{self, Chain, Remedy};
use super::zone::Zone;
use crate::diagnose::outcome::Blame;

/// Two changes are never cheaper than one, but a second that builds on a good first is a likely one.
const MIN_BASE_COST: f64 = 0.15;
const SCOPED_BASE_COST: f64 = 0.4;
const EDIT_COST: f64 = 0.3;
const BASE_SHARE: f64 = 0.5;

/// A remedy that clears a fault at some widths, or lays bare a second one behind it.
#[derive(Clone)]
pub struct Base {
    pub edits: Vec<Edit>,
    pub blame: Blame,
    pub cost: f64,
    pub cleared: Vec<usize>,
    /// Where something is left of the fault, once a second remedy has had to know.
    pub left_at: OnceLock<Widths>,
}

impl Base {
    pub fn head_start(&self) -> f64 {
        (self.cost * BASE_SHARE).max(MIN_BASE_COST)
    }
}

#[derive(Clone)]
pub struct Attempt {
    pub remedy: Remedy,
    pub chain: Arc<Chain>,
    pub base: Option<Arc<Base>>,
    /// The base too is only for the widths of the fault.
    pub scopes_base: bool,
}

impl Attempt {
    pub fn all_from(chain: Chain, base: Option<Base>) -> Vec<Self> {
        let (chain, base) = (Arc::new(chain), base.map(Arc::new));
        let mut remedies = remedies::propose(&chain);
        remedies.retain(|remedy| remedy.is_offered || base.is_none());
        remedies
            .into_iter()
            .map(|remedy| Self { remedy, chain: chain.clone(), base: base.clone(), scopes_base: false })
            .collect()
    }

    pub fn with(&self, remedy: Remedy) -> Self {
        Self { remedy, ..self.clone() }
    }

    /// Where it is tried first.
    pub fn width(&self) -> u32 {
        self.chain.page_width as u32
    }

    pub fn cost(&self) -> f64 {
        self.remedy.cost + self.base.as_ref().map_or(0.0, |base| base.head_start())
    }

    pub fn blame(&self) -> Blame {
        self.base.as_ref().map_or_else(|| self.remedy.blame(&self.chain), |base| base.blame.clone())
    }

    /// The same with one edit of its base fewer, which the remedy may have made needless.
    pub fn on_less(&self) -> Vec<Self> {
        let Some(base) = &self.base else { return Vec::new() };
        let without = |dropped: usize| {
            let mut less = Base::clone(base);
            less.edits.remove(dropped);
            Self { base: Some(less.into()), ..self.with(self.remedy.clone().dearer(-EDIT_COST)) }
        };
        (1..base.edits.len()).map(without).collect()
    }

    pub fn is_scoped(&self) -> bool {
        self.remedy.is_scoped() || self.scopes_base
    }

    /// Edits that are one under this finding's query come apart under that of all which they clear.
    pub fn parts(&self) -> usize {
        let all = self.remedy.step_count() + self.base.as_ref().map_or(0, |base| base.edits.len());
        if self.is_scoped() { all } else { 0 }
    }

    /// Once it has failed only where the page was sound: the same with its base under a media query.
    pub fn with_scoped_base(&self) -> Option<Self> {
        let remedy = self.remedy.clone().dearer(SCOPED_BASE_COST);
        (self.base.is_some() && !self.scopes_base).then(|| Self { scopes_base: true, ..self.with(remedy) })
    }

    /// With whether a media query of theirs is one that no author would write.
    pub async fn edits(
        &self,
        scene: &Scene<'_>,
        cleared: &[usize],
        experiment: &Experiment<'_>,
    ) -> Result<(Vec<Edit>, bool)> {
        let whole = Zone::of(scene, cleared);
        let own = self
            .base
            .as_ref()
            .and_then(|base| base.left_at.get())
            .map(|left| Zone::around(left.clone(), &scene.breakpoints));
        let scoped = |edit: &Edit| match self.scopes_base && edit.only_at.is_none() {
            true => Edit {
                only_at: whole.query.clone(),
                overrides: edit.overrides || edit.suspect.is_attribute,
                ..edit.clone()
            },
            false => edit.clone(),
        };
        let earlier = self.base.iter().flat_map(|base| &base.edits).map(scoped).collect();
        let own = own.as_ref().unwrap_or(&whole);
        let mut edits = self.remedy.edits(earlier, &self.chain, own, experiment).await?;
        let vocabulary = scene.vocabularies.of(&scene.live[cleared[0]]);
        edits.iter_mut().for_each(|edit| vocabulary.fit(edit));
        Ok((edits, self.remedy.is_scoped() && own.is_island || self.scopes_base && whole.is_island))
    }
}
