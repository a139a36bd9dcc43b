//! The boxes of a finding, and the questions that remedies ask of them.

use std::collections::BTreeSet;

use pageglass_engine::Result;
use pageglass_model::{Widths, media};
use pageglass_page::experiment::{Declared, Edit, Experiment, Link, Relation, Suspect};
use pageglass_rules::{Diagnosis, Hit};

use super::drawn;
use crate::diagnose::layout::Scene;
use crate::sweep::{NARROWEST, WIDEST};

const PROPERTIES: &str = "display position float direction box-sizing width min-width max-width height min-height \
    max-height inline-size min-inline-size block-size max-block-size aspect-ratio overflow-x overflow-y white-space text-wrap \
    text-overflow overflow-wrap word-break font-size line-height letter-spacing word-spacing text-indent flex-basis flex-grow \
    flex-shrink flex-wrap flex-direction justify-content align-items grid-template-columns grid-template-rows \
    grid-template-areas grid-auto-rows grid-auto-columns grid-auto-flow grid-column-start grid-column-end column-gap row-gap \
    column-count table-layout margin-top margin-right margin-bottom margin-left margin-inline-start margin-inline-end \
    margin-block-start margin-block-end padding-top padding-right padding-bottom padding-left padding-inline-start \
    padding-inline-end top right bottom left inset-inline-start inset-inline-end transform translate scale zoom z-index \
    pointer-events visibility opacity filter backdrop-filter perspective rotate will-change contain container-type \
    content-visibility isolation align-self hyphens line-break scroll-padding-top scroll-margin-top \
    align-content appearance background-clip background-color animation-fill-mode";
const SIZE_PROPERTIES: &str = "display box-sizing width height min-width min-height max-width max-height font-size transform scale zoom row-gap column-gap";
const MAX_TOKEN_DEPTH: usize = 3;
const MAX_STARVED_PAGE_PX: f64 = 800.0;
const MIN_PANE_PX: f64 = 260.0;
const STRANGLED_SHARE: f64 = 0.7;
const TALL_PX: f64 = 500.0;
const SYMPTOM_COST: f64 = 1.6;
const SPANNING_SHARE: f64 = 0.75;
const STARVED_SHARE: f64 = 0.6;
/// What a phone leaves free at its two edges.
pub const GUTTERS_PX: f64 = 32.0;
/// Less is rounding.
pub const SLACK_PX: f64 = 1.0;

pub struct Chain {
    /// The finding's own element is the first.
    pub links: Vec<Link>,
    pub kind: Diagnosis,
    pub hit: Hit,
    pub range: Widths,
    /// The width at which the boxes were measured.
    pub page_width: f64,
    /// Asked only where a remedy sets a colour.
    pub has_dark_mode: bool,
    /// A build makes any utility class that the markup asks for.
    pub makes_classes: bool,
    /// The widths that such classes have names for.
    pub screens: BTreeSet<u32>,
    /// For text: the definition of the custom property that gives its size.
    pub token: Option<Suspect>,
    /// For a sliver: the declarations that apply just outside it.
    pub beyond: Vec<Link>,
}

impl Chain {
    /// `hit` is the lead's, or what is left of it, at the page's present `width`.
    pub async fn trace(
        scene: &Scene<'_>,
        lead: usize,
        hit: &Hit,
        width: u32,
        experiment: &Experiment<'_>,
    ) -> Result<Self> {
        let one = &scene.live[lead];
        let kind = hit.diagnosis.or(one.diagnosis()).unwrap_or(Diagnosis::Misplaced);
        let involved: Vec<_> = hit.elements().map(|element| element.handle).collect();
        let is_size = kind.is_of_size();
        let listed = match kind {
            Diagnosis::NotAsDrawn => drawn::properties(hit).join(" "),
            _ => if is_size { SIZE_PROPERTIES } else { PROPERTIES }.to_owned(),
        };
        let properties: Vec<&str> = listed.split_whitespace().collect();
        let follows_content = !is_size && kind != Diagnosis::NotAsDrawn;
        let mut chain = Self {
            links: experiment.chain(&involved, &properties, follows_content).await?,
            kind,
            range: scene.ranges[lead].clone(),
            page_width: width.into(),
            has_dark_mode: false,
            makes_classes: scene.vocabularies.of(one).is_open(),
            screens: scene.vocabularies.of(one).screens().collect(),
            hit: hit.clone(),
            token: None,
            beyond: Vec::new(),
        };
        let mut size = chain.lineage(0).find_map(|link| chain.links[link].declaration("font-size")).cloned();
        for _ in (0..MAX_TOKEN_DEPTH).filter(|_| kind == Diagnosis::TextSize) {
            let Some(name) = size.as_ref().and_then(|size| token_in(&size.value)).map(str::to_owned) else {
                break;
            };
            let links = experiment.chain(&involved, &[&name], false).await?;
            size = links.iter().find_map(|link| link.declaration(&name)).cloned();
            chain.token = size.clone().or(chain.token);
        }
        if kind == Diagnosis::ClearBar {
            let themes = experiment.themes().await?;
            chain.has_dark_mode = themes.sheets_ask || !themes.marks.is_empty();
        }
        if let (Diagnosis::Breakpoint, Some(&[low, high])) = (kind, chain.range.ranges().first()) {
            for width in [high + 1, low.saturating_sub(1)] {
                scene.sampler.go_to(width).await?;
                chain.beyond.extend(experiment.chain(&involved, &properties, true).await?);
            }
        }
        Ok(chain)
    }

    /// Without the declarations that these edits made, which the source does not have.
    pub fn without(mut self, edits: &[Edit]) -> Self {
        let is_made = |Declared { suspect, name, .. }: &Declared| {
            let sets = |edit: &Edit| {
                edit.changes.iter().any(|(property, _)| [name, &suspect.property].contains(&property))
            };
            edits.iter().any(|edit| edit.suspect.order == suspect.order && sets(edit))
        };
        self.links.iter_mut().for_each(|link| link.declared.retain(|declared| !is_made(declared)));
        self
    }

    /// Those that are rendered, with their indexes.
    pub fn boxes(&self) -> impl Iterator<Item = (usize, &Link)> {
        self.links.iter().enumerate().filter(|(_, link)| link.bounds.width > 0.0 || link.bounds.height > 0.0)
    }

    /// It and its ancestors.
    pub fn lineage(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link).filter(|link| *link < self.links.len()), |&link| {
            self.links[link].parent
        })
    }

    /// The box that lays it out.
    pub fn holder(&self, link: usize) -> Option<usize> {
        self.lineage(link)
            .skip(1)
            .find(|&outer| !["contents", "inline"].contains(&self.links[outer].style("display")))
    }

    /// How far the fault reaches, in px.
    pub fn excess(&self) -> f64 {
        self.hit.metric.as_ref().filter(|metric| metric.unit == "px").map_or(0.0, |metric| metric.excess())
    }

    pub fn limit(&self) -> f64 {
        self.hit.metric.as_ref().map_or(0.0, |metric| metric.limit)
    }

    pub fn side(&self) -> &str {
        self.datum("side")
    }

    /// Empty if the finding's data has no such text.
    pub fn datum(&self, name: &str) -> &str {
        self.hit.data.get(name).and_then(|value| value.as_str()).unwrap_or_default()
    }

    /// The one of the finding's elements whose selector its data has under this name.
    pub fn link_named_by(&self, name: &str) -> Option<usize> {
        let named = self.hit.elements().find(|element| element.selector == self.datum(name))?;
        self.links.iter().position(|link| link.node == named.handle.node)
    }

    /// At how many ends of the finding's range the rule's own media query switches.
    pub fn shared_edges(&self, suspect: &Suspect) -> usize {
        let boundaries = boundaries_of(suspect);
        let switches_at = |edge: fn(&[u32; 2]) -> u32| {
            self.range.ranges().iter().any(|range| boundaries.contains(&edge(range)))
        };
        usize::from(switches_at(|range| range[0])) + usize::from(switches_at(|range| range[1] + 1))
    }

    /// Its media query holds only where the finding does, so no width is known to need the declaration.
    pub fn is_broken_wherever_it_applies(&self, suspect: &Suspect) -> bool {
        let (boundaries, width) = (boundaries_of(suspect), self.page_width as u32);
        let low = boundaries.range(..=width).next_back().map_or(NARROWEST, |first| *first);
        let high = boundaries.range(width + 1..).next().map_or(WIDEST, |next| next - 1);
        !boundaries.is_empty() && self.range.ranges().iter().any(|&[from, to]| from <= low && high <= to)
    }

    /// It spans a narrow page, and leaves only a part of that to the box that holds the finding.
    pub fn starves(&self, link: usize) -> bool {
        let inner =
            self.lineage(0).find(|&inner| self.holder(inner) == Some(link)).map(|inner| &self.links[inner]);
        self.strangler() == Some(link)
            || self.page_width < MAX_STARVED_PAGE_PX
                && self.links[link].bounds.width >= self.page_width * SPANNING_SHARE
                && inner.is_some_and(|inner| {
                    !inner.floats()
                        && inner.bounds.width < self.page_width * STARVED_SHARE
                        && inner.bounds.height > inner.bounds.width
                })
    }

    /// The outermost box that leaves a pane too little of a phone for anything in it to fit. A remedy further in
    /// would mend one symptom of many.
    pub fn strangler(&self) -> Option<usize> {
        let is_strangled = |inner: &usize| {
            let Link { bounds, room, .. } = &self.links[*inner];
            let spans = room.width >= self.page_width * SPANNING_SHARE;
            spans
                && !self.links[*inner].floats()
                && bounds.width < MIN_PANE_PX.min(room.width * STRANGLED_SHARE)
                && bounds.height > TALL_PX
        };
        self.lineage(0).filter(is_strangled).last().and_then(|pane| self.holder(pane))
    }

    /// What it costs for a box to be further from the finding.
    pub fn remoteness(&self, link: usize) -> f64 {
        let Link { relation, distance, need, .. } = &self.links[link];
        let is_symptom =
            self.strangler().is_some_and(|outer| self.lineage(link).skip(2).any(|above| above == outer));
        let by_relation = match relation {
            Relation::Own => 0.0,
            Relation::Content => 0.1,
            Relation::Ancestor if *need > 0.0 || self.starves(link) => 0.05,
            Relation::Ancestor => (0.08 * f64::from(*distance)).min(0.8),
            Relation::Neighbour => 0.8 + 0.1 * f64::from(*distance),
        };
        by_relation + SYMPTOM_COST * f64::from(is_symptom)
    }

    /// The nearest declaration of an inherited property, and the box that it is on.
    pub fn inherited(&self, link: usize, property: &str) -> Option<(usize, &Suspect)> {
        let declared = |outer: usize| {
            Some((outer, self.links[outer].declaration(property).filter(|one| one.value != "inherit")?))
        };
        self.lineage(link).find_map(declared)
    }
}

pub fn boundaries_of(suspect: &Suspect) -> BTreeSet<u32> {
    let queries = suspect.conditions.iter().filter(|condition| condition.starts_with("@media"));
    queries.flat_map(|query| media::boundaries(query)).collect()
}

/// `--size`, for a value that is `var(--size)` and nothing else.
fn token_in(value: &str) -> Option<&str> {
    Some(value.strip_prefix("var(")?.strip_suffix(')')?.split(',').next()?.trim())
}

/// What the chain tells of one box.
pub trait Shape {
    fn floats(&self) -> bool;
    fn is_flex_row(&self) -> bool;
    fn is_grid(&self) -> bool;
    fn is_replaced(&self) -> bool;
    fn scrolls(&self) -> bool;
    /// How far it is out of its room on either side.
    fn overhang(&self) -> f64;
}

impl Shape for Link {
    fn floats(&self) -> bool {
        ["absolute", "fixed"].contains(&self.style("position"))
    }

    fn is_flex_row(&self) -> bool {
        self.style("display").contains("flex") && self.style("flex-direction").starts_with("row")
    }

    fn is_grid(&self) -> bool {
        self.style("display").contains("grid")
    }

    fn is_replaced(&self) -> bool {
        "img svg video canvas iframe embed object input select textarea".split(' ').any(|tag| tag == self.tag)
    }

    fn scrolls(&self) -> bool {
        ["auto", "scroll"].contains(&self.style("overflow-x"))
    }

    fn overhang(&self) -> f64 {
        (self.bounds.right() - self.room.right()).max(self.room.x - self.bounds.x)
    }
}
