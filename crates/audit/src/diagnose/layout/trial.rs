//! One change, made at one width, measured and taken back.

use std::collections::HashSet;
use std::collections::hash_map::Entry;

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;
use pageglass_model::movement::Movement;
use pageglass_model::{Category, Scope, Severity};
use pageglass_page::experiment::{Compared, Edit, Experiment, Tag};
use pageglass_rules::{Diagnosis, Hit, LiveFinding, Selection, disturbance};

use super::Scene;
use super::case::Baselines;
use super::remedies::Licence;
use crate::diagnose::measure::{self, Key, key_of};

/// These change what is in front or what is cut, or move text inside its box, where no box need move.
const UNSEEN: [&str; 21] = [
    "contain",
    "will-change",
    "perspective",
    "backdrop-",
    "filter",
    "animation",
    "object-",
    "scroll-",
    "isolation",
    "top",
    "align-self",
    "background",
    "overflow",
    "z-index",
    "position",
    "pointer-events",
    "white-space",
    "text-",
    "word-",
    "letter-",
    "padding",
];

/// What a case experiments on.
pub struct Subject<'a> {
    pub lead: usize,
    pub experiment: Experiment<'a>,
    /// Text or a target that is too small. A page has many, and their fixes seldom fail.
    pub is_of_size: bool,
    /// The elements of the lead and of its lookalikes.
    involved: Vec<Handle>,
    /// A script may have to answer a change before the fault goes.
    awaits_scripts: bool,
}

impl<'a> Subject<'a> {
    pub async fn of(scene: &Scene<'a>, lead: usize) -> Result<Self> {
        let (page, one) = (scene.sampler.page, &scene.live[lead]);
        let element = one.hit.element.as_ref().map(|element| element.handle).unwrap_or_default();
        let lookalikes = scene.live.iter().filter(|other| other.finding.group == one.finding.group);
        let is_of_size = one.diagnosis().is_some_and(Diagnosis::is_of_size);
        Ok(Self {
            lead,
            experiment: page.experiment(element)?,
            is_of_size,
            involved: lookalikes.flat_map(|one| one.hit.elements()).map(|element| element.handle).collect(),
            awaits_scripts: !is_of_size && page.inspector().may_be_sized_by_script(element).await?,
        })
    }
}

pub enum Reason {
    /// It harms the page where that was broken.
    Here,
    /// It changes a width that was sound.
    Elsewhere,
    /// At this width the fault is still there, perhaps on another element.
    Remains(u32, Box<Hit>),
}

pub struct Objection {
    pub text: String,
    pub reason: Reason,
}

/// What the page was like with the change.
#[derive(Default)]
pub struct Seen {
    pub movement: Movement,
    pub scrollers: Vec<Tag>,
    /// None if nothing was measured.
    rules: Option<Selection>,
    hits: Vec<Hit>,
    /// A new finding, or harm to the design.
    pub objection: Option<Objection>,
}

impl Seen {
    pub fn hit_of(&self, one: &LiveFinding) -> Option<&Hit> {
        self.hits.iter().find(|hit| hit.key() == one.hit.key())
    }

    /// Of two rules that see one defect, only the first reports it. Without that finding, the other would.
    pub fn unmasked(&self, scene: &Scene<'_>, cleared: &[usize], width: u32) -> Option<Objection> {
        let gone = cleared.iter().map(|&index| &scene.live[index]).filter(|one| self.hit_of(one).is_none());
        let masked: Vec<_> = gone.flat_map(|one| &one.masked).map(|(hit, _)| hit.key()).collect();
        let left =
            self.hits.iter().find(|hit| hit.gravity() > Severity::Info && masked.contains(&hit.key()))?;
        Some(Objection {
            text: measure::brings(width, left),
            reason: Reason::Remains(width, left.clone().into()),
        })
    }

    /// Its rule ran, and did not find it.
    pub fn is_without(&self, one: &LiveFinding) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.has(one.hit.rule.name)) && self.hit_of(one).is_none()
    }
}

/// The rules whose findings a change at this width could clear.
fn rules_of_findings(scene: &Scene<'_>, width: u32) -> Selection {
    let is_viewport = scene.sampler.plan.viewports.iter().any(|viewport| viewport.width == width);
    let is_moved = |one: &LiveFinding| one.diagnosis().is_some_and(|kind| kind != Diagnosis::Contrast);
    let has_finding = |name| scene.live.iter().any(|one| one.hit.rule.name == name && is_moved(one));
    Selection::of(|rule| (is_viewport || rule.scope() == Scope::Sweep) && has_finding(rule.name))
}

/// Measured anew, since the page may have changed by itself, and a finding that it has lost is cleared by nothing.
pub async fn baseline<'a>(
    scene: &Scene<'_>,
    baselines: &'a mut Baselines,
    width: u32,
) -> Result<&'a HashSet<Key>> {
    Ok(match baselines.entry(width) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(place) => place.insert(measure::keys_of(
            &measure::hits(scene.sampler, &rules_of_findings(scene, width), width).await?,
        )),
    })
}

pub struct Trial<'a> {
    pub scene: &'a Scene<'a>,
    /// Several, for changes that are tried at once. They are in one document.
    pub subjects: Vec<&'a Subject<'a>>,
    pub edits: &'a [Edit],
    pub licence: Licence,
}

impl Trial<'_> {
    fn lead(&self) -> &LiveFinding {
        &self.scene.live[self.subjects[0].lead]
    }

    fn experiment(&self) -> &Experiment<'_> {
        &self.subjects[0].experiment
    }

    fn involved(&self) -> Vec<Handle> {
        self.subjects.iter().flat_map(|subject| &subject.involved).copied().collect()
    }

    /// Most remedies do not clear their finding, so its own rule is asked first. The other rules see a size later.
    pub async fn first(&self, width: u32) -> Result<Seen> {
        let (compared, lead) = (self.apply(width).await?, self.lead());
        let mut seen = Seen { hits: vec![lead.hit.clone()], ..Seen::default() };
        if !self.is_idle(&compared) {
            let own = Selection::of(|rule| rule.name == lead.hit.rule.name);
            (seen.hits, seen.rules) = (self.hits(&own, width).await?, Some(own));
        }
        if seen.hit_of(lead).is_none() && !self.subjects[0].is_of_size {
            return self.judge(width, compared).await;
        }
        self.undo().await?;
        Ok(Seen { objection: self.harm(width, &compared.movement), movement: compared.movement, ..seen })
    }

    /// Where the page was sound and nothing changes, nothing need be measured.
    pub async fn at(&self, width: u32, is_broken: bool) -> Result<Seen> {
        let compared = self.apply(width).await?;
        if !is_broken && self.is_idle(&compared) {
            return self.undo().await.map(|()| Seen::default());
        }
        self.judge(width, compared).await
    }

    fn is_idle(&self, compared: &Compared) -> bool {
        let is_unseen = |edit: &Edit| {
            edit.suspect.selector.contains("::")
                || edit
                    .declarations()
                    .any(|(property, _)| UNSEEN.iter().any(|stem| property.starts_with(stem)))
        };
        !compared.applies
            || (compared.movement.boxes.is_empty()
                && self.keeps_the_design()
                && !self.subjects[0].is_of_size
                // Boxes are compared without the room that a scrollbar takes.
                && !self.lead().hit.data.contains_key("scrollbar")
                && !self.edits.iter().any(is_unseen))
    }

    async fn apply(&self, width: u32) -> Result<Compared> {
        self.scene.sampler.go_to(width).await?;
        let compared = self.experiment().apply_and_compare(self.edits, &self.involved()).await?;
        self.let_scripts_answer().await.map(|()| compared)
    }

    async fn undo(&self) -> Result<()> {
        self.experiment().undo().await?;
        self.let_scripts_answer().await
    }

    async fn let_scripts_answer(&self) -> Result<()> {
        if self.subjects[0].awaits_scripts { self.experiment().settle().await } else { Ok(()) }
    }

    /// With the audit's own findings that the change has only made to look deliberate.
    async fn hits(&self, rules: &Selection, width: u32) -> Result<Vec<Hit>> {
        let Scene { sampler, live, .. } = self.scene;
        let capture = measure::capture(sampler, rules, width).await?;
        let mut hits = sampler.hits(rules, &capture);
        if self.licence != Licence::Clips {
            let held =
                live.iter().filter(|one| one.finding.widths.contains(width)).map(|one| key_of(&one.hit));
            let gone = &held.collect::<HashSet<Key>>() - &measure::keys_of(&hits);
            let all = measure::hits_whatever_the_intent(sampler, rules, &capture);
            // A box whose letters lose their tails may also end in an ellipsis, which is another matter.
            let is_same_side = |hit: &Hit| {
                let is_upright =
                    |hit: &Hit| hit.data.get("side").map(|side| side == "top" || side == "bottom");
                live.iter().any(|one| one.hit.key() == hit.key() && is_upright(&one.hit) == is_upright(hit))
            };
            hits.extend(all.into_iter().filter(|hit| gone.contains(&key_of(hit)) && is_same_side(hit)));
        }
        Ok(hits)
    }

    async fn judge(&self, width: u32, Compared { movement, scrollers, .. }: Compared) -> Result<Seen> {
        let sampler = self.scene.sampler;
        let own: Vec<_> = rules_of_findings(self.scene, width).rules().iter().map(|rule| rule.name).collect();
        let rules = measure::guards(sampler, width, &own);
        let selectors: Vec<&str> = self
            .edits
            .iter()
            .map(|edit| edit.selector.as_ref().unwrap_or(&edit.suspect.selector).as_str())
            .collect();
        // Larger text has no less contrast.
        let (selector, elements) = if self.subjects[0].is_of_size {
            (":not(*)".into(), Vec::new())
        } else {
            (selectors.join(","), self.involved())
        };
        self.experiment().focus_on_text(Some(&selector), &elements).await?;
        let judged = async {
            let hits = self.hits(&rules, width).await?;
            self.undo().await?;
            let suspected = measure::unrecorded(sampler, &rules, width, hits.clone());
            let objection = measure::first_new(sampler, width, &suspected).await?.map(|new| {
                let is_same_fault = new.rule.name == self.lead().hit.rule.name
                    && self.scene.ranges[self.subjects[0].lead].contains(width);
                let reason =
                    if is_same_fault { Reason::Remains(width, new.clone().into()) } else { Reason::Here };
                Objection { text: measure::brings(width, new), reason }
            });
            let objection = self.harm(width, &movement).or(objection);
            Ok(Seen { movement, scrollers, rules: Some(rules.clone()), hits, objection })
        };
        let seen = judged.await;
        self.experiment().focus_on_text(None, &[]).await.and(seen)
    }

    fn harm(&self, width: u32, movement: &Movement) -> Option<Objection> {
        let moved = disturbance::first_move(movement, disturbance::STILL_PX)
            .filter(|_| self.licence == Licence::Still);
        let harm = (moved.or_else(|| disturbance::harm(movement, self.lead().hit.excess())))
            .filter(|_| self.keeps_the_design() && self.licence != Licence::Restores)?;
        // Text that is let wrap takes the room that there is.
        let only_wraps =
            self.edits.iter().flat_map(Edit::declarations).all(|(property, _)| property == "white-space");
        if only_wraps && disturbance::squeezing(movement).as_ref() == Some(&harm) {
            return None;
        }
        Some(Objection { text: format!("at {width} px {harm}"), reason: Reason::Here })
    }

    /// A design asks for things to move, and in a sliver of widths there is no design to keep.
    fn keeps_the_design(&self) -> bool {
        self.lead().finding.category != Category::Design
            && self.lead().diagnosis() != Some(Diagnosis::Breakpoint)
    }
}
