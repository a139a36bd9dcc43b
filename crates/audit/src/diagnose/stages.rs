//! The kinds of fault that are looked into apart: one after another, or each in a replica of the page.

use std::time::Instant;

use futures_util::future::join_all;
use pageglass_engine::Result;
use pageglass_model::Severity;
use pageglass_rules::{Diagnosis, LiveFinding};

use super::classes::Vocabularies;
use super::outcome::Outcome;
use super::{color, excused, layout, replicas};
use crate::sampler::Sampler;

/// In the order of their outcomes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Layout,
    Size,
    Info,
    Color,
}

/// What is looked into first, and its share of the time.
const STAGES: [(Stage, f64); 4] =
    [(Stage::Layout, 3.0), (Stage::Color, 2.0), (Stage::Size, 2.0), (Stage::Info, 0.5)];

impl Stage {
    pub fn of(one: &LiveFinding) -> Option<Self> {
        Some(match one.diagnosis()? {
            Diagnosis::Contrast => Self::Color,
            _ if one.finding.severity == Severity::Info => Self::Info,
            kind if kind.is_of_size() => Self::Size,
            _ => Self::Layout,
        })
    }
}

pub struct Investigation<'a> {
    pub live: &'a [LiveFinding],
    /// The most urgent first.
    pub wanted: &'a [usize],
    pub vocabularies: &'a Vocabularies,
    pub deadline: Instant,
}

impl Investigation<'_> {
    pub async fn run(&self, sampler: &Sampler<'_>) -> Result<Vec<Outcome>> {
        let stages: Vec<_> = STAGES.into_iter().filter(|(stage, _)| !self.of(*stage).is_empty()).collect();
        let replicas = replicas::alike(sampler, stages.len().saturating_sub(1)).await?;
        // Each goes to the load that has the least so far.
        let mut shares = vec![Vec::new(); replicas.len() + 1];
        for stage in stages {
            let least = shares.iter_mut().min_by(|one, other| weight_of(one).total_cmp(&weight_of(other)));
            least.into_iter().for_each(|share| share.push(stage));
        }
        let in_replicas = replicas.iter().zip(&shares[1..]).map(|(replica, stages)| {
            let investigate = async |sampler: &Sampler<'_>, _| self.in_turn(sampler, stages).await;
            Box::pin(replicas::work_in(replica, sampler, Vec::new(), investigate))
        });
        let (own, others) = tokio::join!(Box::pin(self.in_turn(sampler, &shares[0])), join_all(in_replicas));
        let mut outcomes = own?;
        for (found, stages) in others.into_iter().zip(&shares[1..]) {
            match found {
                Some(found) => outcomes.extend(found),
                None => outcomes.extend(Box::pin(self.in_turn(sampler, stages)).await?),
            }
        }
        outcomes.sort_by_key(|outcome| Stage::of(&self.live[outcome.findings[0]]));
        Ok(outcomes)
    }

    fn of(&self, stage: Stage) -> Vec<usize> {
        self.wanted.iter().copied().filter(|&index| Stage::of(&self.live[index]) == Some(stage)).collect()
    }

    async fn in_turn(&self, sampler: &Sampler<'_>, stages: &[(Stage, f64)]) -> Result<Vec<Outcome>> {
        let Self { live, vocabularies, deadline, .. } = *self;
        let (mut layout, mut colors) = (layout::Search::new(sampler, live, vocabularies), Vec::new());
        for (at, &(stage, weight)) in stages.iter().enumerate() {
            let share = weight / weight_of(&stages[at..]);
            let until = Instant::now() + deadline.saturating_duration_since(Instant::now()).mul_f64(share);
            match stage {
                Stage::Color => {
                    let found = color::diagnose(sampler, live, &self.of(stage), vocabularies, until).await;
                    colors = excused(found)?.unwrap_or_default();
                }
                _ => layout.run(&self.of(stage), until).await?,
            }
        }
        // With what the later stages left over.
        let again = stages.iter().filter(|(stage, _)| matches!(stage, Stage::Layout | Stage::Size));
        let again: Vec<Vec<usize>> = again.map(|(stage, _)| self.of(*stage)).collect();
        for wanted in &again {
            layout.run(wanted, deadline).await?;
        }
        let mut outcomes = layout.finish(&again.concat()).await?;
        outcomes.extend(colors);
        Ok(outcomes)
    }
}

fn weight_of(stages: &[(Stage, f64)]) -> f64 {
    stages.iter().map(|(_, weight)| weight).sum()
}
