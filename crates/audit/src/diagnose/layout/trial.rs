//! One change, made at one width, measured and taken back.

use std::collections::HashSet;

use pageglass_engine::Result;
use pageglass_model::movement::Movement;
use pageglass_model::{Capture, Category, Scope};
use pageglass_page::experiment::Edit;
use pageglass_rules::{Diagnosis, Hit, LiveFinding, Selection, disturbance};

use super::Scene;
use super::case::Case;
use crate::diagnose::measure::{self, Key, key_of};

/// These change what is in front, or what is cut, and may move nothing.
const PAINTS: [&str; 4] = ["overflow", "z-index", "position", "pointer-events"];

pub struct Trial<'a> {
    pub scene: &'a Scene<'a>,
    pub case: &'a Case<'a>,
    pub edits: &'a [Edit],
    /// It cuts off what nobody is meant to see.
    pub clips: bool,
}

/// What the page was like with the change.
#[derive(Default)]
pub struct Seen {
    pub movement: Movement,
    pub keys: HashSet<Key>,
    /// A new finding, or harm to the design.
    pub objection: Option<String>,
    /// The new finding is of the same rule, so the fault may only have moved to another element.
    pub has_only_moved: bool,
}

/// The rules whose findings a change at this width could clear.
pub fn rules_of_findings(scene: &Scene<'_>, width: u32) -> Selection {
    let is_viewport = scene.sampler.plan.viewports.iter().any(|viewport| viewport.width == width);
    let has_finding = |name| {
        let is_moved = |one: &LiveFinding| one.diagnosis().is_some_and(|kind| kind != Diagnosis::Contrast);
        scene.live.iter().any(|one| one.hit.rule.name == name && is_moved(one))
    };
    Selection::of(|rule| (is_viewport || rule.scope() == Scope::Sweep) && has_finding(rule.name))
}

impl Trial<'_> {
    fn lead(&self) -> &LiveFinding {
        &self.scene.live[self.case.lead]
    }

    /// If the finding stays, how far it then reaches.
    pub async fn at_worst(&self, width: u32, own: &Selection) -> Result<std::result::Result<Seen, f64>> {
        let movement = self.apply(width).await?;
        let left = match movement.boxes.is_empty() && !self.paints() {
            true => Some(f64::INFINITY),
            false => {
                let hits = self.hits(own, &measure::capture(self.scene.sampler, own, width).await?);
                hits.iter().find(|hit| hit.key() == self.lead().hit.key()).map(Hit::excess)
            }
        };
        match left {
            Some(left) => self.undo().await.map(|()| Err(left)),
            None => self.judge(width, movement).await.map(Ok),
        }
    }

    /// Where the page was sound and nothing moves, nothing need be measured.
    pub async fn at(&self, width: u32, is_broken: bool) -> Result<Seen> {
        let movement = self.apply(width).await?;
        if !is_broken && movement.boxes.is_empty() && !self.paints() {
            return self.undo().await.map(|()| Seen::default());
        }
        self.judge(width, movement).await
    }

    /// Text can move in its box, and a pseudo-element has no box to compare.
    fn paints(&self) -> bool {
        let unseen = |property: &str| {
            PAINTS
                .iter()
                .chain(&["white-space", "text-", "word-", "letter-", "line-"])
                .any(|stem| property.starts_with(stem))
        };
        let is_geometric =
            matches!(self.lead().diagnosis(), Some(Diagnosis::TextSize | Diagnosis::TargetSize));
        !is_geometric
            && (self.lead().finding.category == Category::Design
                || self.edits.iter().any(|edit| {
                    edit.suspect.selector.contains("::")
                        || edit.declarations().any(|(property, _)| unseen(property))
                }))
    }

    async fn apply(&self, width: u32) -> Result<Movement> {
        self.scene.sampler.go_to(width).await?;
        let movement = self.case.experiment.apply_and_compare(self.edits, &self.case.involved).await?;
        self.let_scripts_answer().await.map(|()| movement)
    }

    async fn undo(&self) -> Result<()> {
        self.case.experiment.undo().await?;
        self.let_scripts_answer().await
    }

    async fn let_scripts_answer(&self) -> Result<()> {
        if self.case.awaits_scripts { self.case.experiment.settle().await } else { Ok(()) }
    }

    /// With the audit's own findings that the change has only made to look deliberate.
    fn hits(&self, rules: &Selection, capture: &Capture) -> Vec<Hit> {
        let mut hits = self.scene.sampler.hits(rules, capture);
        if !self.clips {
            let (width, found) = (capture.key.viewport.width, measure::keys_of(&hits));
            let holds = |hit: &Hit| {
                self.scene
                    .live
                    .iter()
                    .any(|one| one.hit.key() == hit.key() && one.finding.widths.contains(width))
            };
            let all = measure::hits_whatever_the_intent(self.scene.sampler, rules, capture);
            hits.extend(all.into_iter().filter(|hit| !found.contains(&key_of(hit)) && holds(hit)));
        }
        hits
    }

    async fn judge(&self, width: u32, movement: Movement) -> Result<Seen> {
        let (sampler, lead, experiment) = (self.scene.sampler, self.lead(), &self.case.experiment);
        let rules = measure::guards(
            sampler,
            width,
            &Vec::from_iter(rules_of_findings(self.scene, width).rules().iter().map(|rule| rule.name)),
        );
        let selectors: Vec<&str> = self
            .edits
            .iter()
            .map(|edit| edit.selector.as_ref().unwrap_or(&edit.suspect.selector).as_str())
            .collect();
        experiment.focus_on_text(Some(&selectors.join(",")), &self.case.involved).await?;
        let judged = async {
            let hits = self.hits(&rules, &measure::capture(sampler, &rules, width).await?);
            self.undo().await?;
            let keys = measure::keys_of(&hits);
            let suspected = measure::unrecorded(sampler, &rules, width, hits);
            let new = measure::first_new(sampler, width, &suspected).await?;
            let has_only_moved = new.as_ref().is_some_and(|new| new.contains(lead.hit.rule.name));
            // A design asks for things to move.
            let harm = disturbance::harm(&movement, lead.hit.excess()).filter(|_| self.keeps_the_design());
            let objection = new.or(harm.map(|harm| format!("at {width} px {harm}")));
            Ok(Seen { movement, keys, objection, has_only_moved })
        };
        let seen = judged.await;
        experiment.focus_on_text(None, &[]).await.and(seen)
    }

    /// In a sliver of widths there is no design to keep.
    pub fn keeps_the_design(&self) -> bool {
        self.lead().finding.category != Category::Design
            && self.lead().diagnosis() != Some(Diagnosis::Breakpoint)
    }
}
