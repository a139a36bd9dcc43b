//! An open page and all that has been measured of it.

use std::collections::{BTreeMap, BTreeSet};

use pageglass_engine::Result;
use pageglass_model::run::{GapKind, NotChecked};
use pageglass_model::{Capture, CaptureKey, Need, Scope};
use pageglass_page::Page;
use pageglass_rules::{
    Evaluation, Evidence, Hit, LiveFinding, Selection, development, evaluate, hits, not_checked,
};

use super::{Plan, slivers};

pub struct Sampler<'a> {
    pub page: &'a Page,
    pub plan: &'a Plan,
    pub key: CaptureKey,
    /// Each is the first width at which some media query has its new answer.
    pub boundaries: BTreeSet<u32>,
    /// One for each width that was looked at, in no order.
    pub captures: Vec<Capture>,
    /// By width, those that were taken ahead of the sweep.
    pub ahead: BTreeMap<u32, Capture>,
    /// Other loads of the page, which have its handles and may do some of its work.
    pub replicas: Vec<Page>,
}

impl<'a> Sampler<'a> {
    pub fn new(page: &'a Page, plan: &'a Plan, key: CaptureKey) -> Self {
        let (boundaries, ahead) = Default::default();
        Self { page, plan, key, boundaries, captures: Vec::new(), ahead, replicas: Vec::new() }
    }

    /// One that knows what this one does, and measures that page.
    pub fn on<'b>(&self, page: &'b Page) -> Sampler<'b>
    where
        'a: 'b,
    {
        let (boundaries, captures) = (self.boundaries.clone(), self.captures.clone());
        Sampler { boundaries, captures, ..Sampler::new(page, self.plan, self.key.clone()) }
    }

    /// What the plan's rules find at all these widths, and in `rest`, which is of no one width.
    pub fn findings(&self, route: &str, rest: &[Capture]) -> Vec<LiveFinding> {
        let Plan { rules, settings, viewports, options, device, .. } = self.plan;
        let evaluation =
            Evaluation { rules, settings, route, viewports, swept: options.sweep, within: *device };
        let mut live = evaluate(&evaluation, &self.captures, rest);
        if let Some(server) = self.page.development().server() {
            let runs_react = self.page.development().may_run_react();
            live.retain(|one| !development::is_its_doing(one, server, runs_react));
        }
        live
    }

    /// `unswept` is why the sweep did not end.
    pub fn gaps(&self, rest: &[Capture], unswept: Option<String>) -> Vec<NotChecked> {
        let mut gaps = not_checked(&self.plan.rules, self.captures.iter().chain(rest));
        let swept = self
            .plan
            .rules
            .those(|rule| rule.scope() == Scope::Sweep && gaps.iter().all(|gap| gap.rule != rule.name));
        gaps.extend(unswept.iter().flat_map(|reason| swept.gaps(reason, GapKind::Truncated)));
        if let Some(server) = self.page.development().server() {
            development::excuse(&mut gaps, &self.plan.rules, server);
        }
        gaps
    }

    pub async fn go_to(&self, width: u32) -> Result<()> {
        let viewport = self.plan.viewport_at(width);
        match self.plan.viewports.contains(&viewport) {
            _ if self.page.viewport().width == width => Ok(()),
            true => self.page.emulator().resize(viewport).await,
            false => self.page.emulator().resize_unpainted(viewport).await,
        }
    }

    /// Measures the page as it is now, at this width.
    pub async fn measure(&self, width: u32, needs: &[Need]) -> Result<Capture> {
        self.prepare(width, needs).await?;
        self.go_to(width).await?;
        let mut capture =
            Capture::new(CaptureKey { viewport: self.plan.viewport_at(width), ..self.key.clone() });
        self.page.gatherer().gather(needs, &self.plan.settings, &mut capture).await?;
        Ok(capture)
    }

    /// Between two boundaries that lie close together, the page is compared with what is outside them.
    async fn prepare(&self, width: u32, needs: &[Need]) -> Result<()> {
        match slivers::sides_of(width, &self.boundaries, &self.captures)
            .filter(|_| needs.contains(&Need::Oddities))
        {
            Some(sides) => self.page.gatherer().visit_range_edges(sides).await,
            None => Ok(()),
        }
    }

    pub fn capture_at(&self, width: u32) -> Option<&Capture> {
        self.captures.iter().find(|capture| capture.key.viewport.width == width)
    }

    pub fn hits(&self, rules: &Selection, capture: &Capture) -> Vec<Hit> {
        hits(rules, &Evidence { capture, others: &self.captures, settings: &self.plan.settings })
    }
}
