//! Opens the menus, dialogs, tabs and popovers that a page declares, and checks what they show.

mod findings;
mod hover;
mod judging;
pub mod low_screens;
mod misses;
mod path;
mod steps;
mod widths;

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use findings::{Key, key_of};
use findings::{StateFindings, keep_to_opened};
use misses::Misses;
use pageglass_engine::Result;
use pageglass_model::acts::{label_commits, label_signs_out};
use pageglass_model::artifact::{Element, Handle, Outcome, ResourceKind};
use pageglass_model::run::GapKind;
use pageglass_model::text::{counted, listed};
use pageglass_model::{Artifact, Capability, Capture, Finding, Need, Scope, Viewport};
use pageglass_page::Page;
use pageglass_page::explorer::{Gesture, Opener};
use pageglass_rules::Rule;
use path::{Names, StatePath};

use crate::Plan;
use crate::sampler::Sampler;
use crate::visit::Approach;
use crate::visit::collector::Collector;
use crate::visit::result::VisitResult;

/// A longer `--timeout` gives more.
const USUAL_TIME: Duration = Duration::from_secs(60);
const MAX_STATES_AT_A_WIDTH: usize = 30;
const MAX_STEPS: usize = 2;
const MAX_TOOLTIPS: usize = 10;
/// Of plain buttons, and of things that may open a menu under the pointer, at each width.
const MAX_GUESSES: usize = 6;
/// The shares of the time that is left which the viewports, and then the widths between them, may take.
const VIEWPORTS_SHARE: f64 = 0.85;
const SWEEP_SHARE: f64 = 0.4;
const MAX_TOLD: usize = 5;

/// "Delete" may open a dialog that asks first, or may not, unless its markup shows which.
pub fn is_safe(opener: &Opener) -> bool {
    !opener.sends && !label_signs_out(&opener.words) && (opener.is_plain || !label_commits(&opener.words))
}

pub struct Explorer<'a, 'b> {
    /// As the audit left it.
    pub sampler: &'a Sampler<'a>,
    pub approach: &'a Approach<'a>,
    pub collector: &'a mut Collector<'b>,
}

struct Exploration<'a, 'b> {
    given: Explorer<'a, 'b>,
    /// Takes the first one's place once something would not close.
    fresh: Option<Arc<Page>>,
    /// Whether it has to be replaced before anything else is opened, and how often it has been.
    needs_load: bool,
    loads: usize,
    /// The viewport and the load at which the page's own faults were last noted.
    excused_at: Option<(Viewport, usize)>,
    /// The one that states are being opened on, once the viewports and the sweep are done.
    low_screen: Option<low_screens::LowScreen>,
    in_states: StateFindings,
    /// All that is in the overlays which the open state was faulted for.
    spoilt: HashSet<Handle>,
    names: Names,
    opened: Vec<Opened>,
    misses: Misses,
    /// The selectors of the guesses that opened nothing.
    duds: HashSet<String>,
    /// For lack of time.
    unopened: BTreeSet<String>,
    /// Whether one of those is like none that was opened at its width.
    has_missed_a_kind: bool,
}

/// A state that was checked at a viewport.
#[derive(Clone)]
struct Opened {
    path: StatePath,
    viewport: Viewport,
    is_afloat: bool,
}

impl Explorer<'_, '_> {
    /// `known` is what the loaded page has shown. If the page dies on the way, all that was found stands.
    pub async fn run(self, mut known: HashSet<Key>) {
        let (visit, plan) = (self.collector.visit, self.sampler.plan);
        if let Err(error) = Box::pin(low_screens::check_fixed(self.sampler, self.collector, &mut known)).await
        {
            let reason = format!("low screens were not checked: {error}");
            self.collector
                .visited
                .add_gaps(plan.rules.those(Rule::runs_on_low_screens).gaps(&reason, GapKind::Truncated));
        }
        let has_states = (plan.options.explore || !plan.revisits.is_empty())
            && plan.rules.rules().iter().any(|rule| rule.runs_in_states());
        if !has_states && plan.rules.needs(&[Scope::Exploration]).is_empty() {
            return;
        }
        if let Err(lack) = self.sampler.page.require(Capability::Interception) {
            return give_up(
                plan,
                &mut self.collector.visited,
                format!("nothing was opened: {lack}"),
                GapKind::Unsupported,
            );
        }
        // What is under way at the deadline gets a part of what is left of the page's time.
        let last_moment = self.collector.deadline + visit.deadline / 10;
        self.collector.deadline =
            self.collector.deadline.min(Instant::now() + USUAL_TIME.max(visit.deadline / 2));
        let mut exploration = Exploration {
            given: self,
            fresh: None,
            in_states: StateFindings::beyond(known),
            spoilt: HashSet::new(),
            names: Names::default(),
            needs_load: false,
            loads: 0,
            excused_at: None,
            low_screen: None,
            opened: Vec::new(),
            misses: Misses::default(),
            duds: HashSet::new(),
            unopened: BTreeSet::new(),
            has_missed_a_kind: false,
        };
        let outcome = tokio::time::timeout_at(last_moment.into(), Box::pin(exploration.go(has_states))).await;
        let Exploration { given, in_states, misses, unopened, has_missed_a_kind, .. } = exploration;
        let Collector { visited, screenshots, .. } = given.collector;
        screenshots.condition = None;
        visited.findings.extend(in_states.findings);
        visited.page.add_notes(misses.note().filter(|_| has_states));
        let is_whole = matches!(outcome, Ok(Ok(()))) && !has_missed_a_kind;
        let reason = match outcome {
            Err(_) => "exploring ran out of time: raise --timeout".into(),
            Ok(Err(error)) => format!("exploring ended early: {error}"),
            Ok(Ok(())) if unopened.is_empty() => return,
            Ok(Ok(())) => {
                let named = listed(&Vec::from_iter(unopened.iter().take(MAX_TOLD)));
                format!("{} stayed closed at some width ({named})", counted(unopened.len(), "hidden state"))
            }
        };
        if is_whole {
            return visited.page.notes.push(format!("{reason}: each is like one that was checked"));
        }
        if has_states && plan.options.explore {
            visited.add_gaps(plan.rules.those(Rule::runs_in_states).gaps(&reason, GapKind::Truncated));
        }
        give_up(plan, visited, reason, GapKind::Truncated);
    }
}

fn give_up(plan: &Plan, visited: &mut VisitResult, reason: String, kind: GapKind) {
    visited.add_gaps(plan.rules.those(|rule| rule.scope() == Scope::Exploration).gaps(&reason, kind));
    visited.page.notes.push(reason);
}

impl Exploration<'_, '_> {
    async fn go(&mut self, has_states: bool) -> Result<()> {
        let (sampler, approach, visit) =
            (self.given.sampler, self.given.approach, self.given.collector.visit);
        let (plan, page, is_driven) = (visit.plan, sampler.page, matches!(approach, Approach::Driven { .. }));
        page.write_guard().seal().await?;
        for &viewport in &plan.viewports {
            let got_out = sampler
                .capture_at(viewport.width)
                .and_then(|capture| capture.walk.value())
                .is_some_and(|walk| walk.got_out);
            if plan.rules.reads(Need::Traps) && !got_out {
                page.emulator().resize(viewport).await?;
                self.check(page, None, &[Need::Traps], |_| {}).await?;
            }
        }
        if is_driven {
            let reason = "nothing is hovered or opened on a driven page: audit its address";
            let decline = |capture: &mut Capture| {
                [Need::DeadPopups, Need::DeadTooltips, Need::HoverMenus]
                    .into_iter()
                    .for_each(|need| capture.decline(need, reason.into()))
            };
            return self.check(page, None, &[], decline).await;
        }
        if let Some(&widest) = plan.viewports.last().filter(|_| plan.rules.reads(Need::DeadTooltips)) {
            page.emulator().resize(widest).await?;
            self.try_tooltips(page).await?;
        }
        if let Some(&widest) = plan.viewports.last().filter(|_| plan.rules.reads(Need::HoverMenus)) {
            page.emulator().resize(widest).await?;
            Box::pin(self.try_hover_menus(page)).await?;
        }
        let deadline = self.given.collector.deadline;
        let by = |share| Instant::now() + deadline.saturating_duration_since(Instant::now()).mul_f64(share);
        let viewports_by = by(if plan.options.sweep { VIEWPORTS_SHARE } else { 1.0 });
        for (index, &viewport) in
            plan.viewports.iter().enumerate().filter(|_| has_states || plan.rules.reads(Need::DeadPopups))
        {
            (visit.progress)(0.9, &format!("opening hidden states at {} px", viewport.width));
            let share = viewports_by.saturating_duration_since(Instant::now())
                / (plan.viewports.len() - index) as u32;
            Box::pin(self.explore_at(viewport, has_states, Instant::now() + share)).await?;
        }
        if has_states {
            (visit.progress)(0.95, "sweeping the opened states");
            Box::pin(self.sweep_states(by(SWEEP_SHARE))).await?;
            Box::pin(self.open_on_low_screens()).await?;
        }
        Ok(())
    }

    /// The stored findings in this page's hidden states.
    fn revisits(&self) -> impl Iterator<Item = &Finding> {
        let sampler = self.given.sampler;
        sampler.plan.revisits.iter().filter(move |old| old.url == sampler.key.url)
    }

    async fn try_tooltips(&mut self, page: &Page) -> Result<()> {
        let (mut owners, mut shapes, mut dead) =
            (page.explorer().tooltip_owners().await?, HashSet::new(), Vec::new());
        owners.sort_by_cached_key(|owner| !shapes.insert(owner.shape.clone()));
        let missing = (owners.len() > MAX_TOOLTIPS)
            .then(|| format!("only {MAX_TOOLTIPS} of {} tooltips were tried", owners.len()));
        for owner in owners.into_iter().take(MAX_TOOLTIPS) {
            let shows = page.explorer().shows_tooltip(&owner.selector).await?;
            page.explorer().close_all(&[]).await?;
            dead.extend((shows == Some(false)).then_some(owner));
        }
        self.check(page, None, &[], |capture| capture.dead_tooltips = unless_starved(page, dead, missing))
            .await
    }

    /// The stored ones, those that the page declares, and last the guesses.
    async fn paths_at(&mut self, page: &Page, has_states: bool) -> Result<VecDeque<StatePath>> {
        let (plan, width) = (self.given.collector.visit.plan, page.viewport().width);
        let here = self.revisits().filter(|old| old.widths.is_empty() || old.widths.contains(width));
        let mut paths: VecDeque<StatePath> = here.filter_map(StatePath::of).collect();
        paths.iter().for_each(|path| self.names.keep(path));
        let opens_all = plan.options.explore && has_states;
        let mut openers = page.explorer().openers().await?;
        openers.retain(|opener| opens_all || (opener.has_popup && plan.rules.reads(Need::DeadPopups)));
        let left = openers.extract_if(.., |opener| !is_safe(opener));
        let note =
            |opener: Opener| format!("{:?} was not pressed, since it may change something", opener.words);
        let notes: Vec<String> = left.map(note).collect();
        self.given.collector.visited.page.add_notes(notes.into_iter().take(MAX_TOLD));
        paths.extend(self.names.paths_to(openers, &[]));
        if opens_all {
            let menus = page.explorer().hover_candidates().await?.into_iter();
            let hovered = menus.filter(|menu| menu.floats && !menu.is_declared).map(|menu| menu.trigger);
            for mut guesses in [hovered.collect(), page.explorer().likely_openers().await?] {
                guesses.retain(|one| {
                    (one.is_link || is_safe(one)) && !self.duds.contains(&one.element.selector)
                });
                paths.extend(self.names.paths_to(guesses, &[]).into_iter().take(MAX_GUESSES));
            }
        }
        Ok(paths)
    }

    async fn explore_at(&mut self, viewport: Viewport, has_states: bool, until: Instant) -> Result<()> {
        let (plan, first) = (self.given.collector.visit.plan, self.given.sampler.page);
        self.ready_at(viewport).await?;
        let fresh = self.fresh.clone();
        let mut paths = self.paths_at(fresh.as_deref().unwrap_or(first), has_states).await?;
        let (mut tried, mut kinds) = (HashSet::new(), HashSet::new());
        while let Some(mut path) = paths.pop_front() {
            if tried.contains(&path.selector) {
                continue;
            }
            let kind = path.kind();
            let is_known = kind.is_some() && kinds.contains(&kind);
            if (is_known && tried.len() >= MAX_STATES_AT_A_WIDTH) || Instant::now() >= until {
                if !path.is_guess() {
                    self.has_missed_a_kind |= !is_known;
                    self.unopened.insert(path.state);
                }
                continue;
            }
            tried.insert(path.selector.clone());
            kinds.insert(kind);
            self.ready_at(viewport).await?;
            let fresh = self.fresh.clone();
            let page = fresh.as_deref().unwrap_or(first);
            if has_states {
                self.excuse_layout(page).await?;
            }
            let (address, inner) = (page.url(), self.enter(page, &mut path, has_states).await?);
            if path.before.len() + 1 < MAX_STEPS && plan.options.explore {
                paths.extend(self.names.paths_to(inner, &path.steps()));
            }
            self.leave(page, &path).await?;
            self.needs_load |= page.url().split('#').next() != address.split('#').next();
        }
        Ok(())
    }

    /// Takes the path, and checks where it leads. Returns the controls that lead further.
    async fn enter(&mut self, page: &Page, path: &mut StatePath, has_states: bool) -> Result<Vec<Opener>> {
        let refusals = page.write_guard().refusals().await?;
        let outcome = self.follow(page, path).await?;
        path.opener.iter().for_each(|opener| self.misses.add(opener, outcome));
        let Some(has_opened) = outcome else { return Ok(Vec::new()) };
        if path.is_guess() && !has_opened {
            self.duds.insert(path.selector.clone());
            // It did something else, which the next state should not be seen with.
            self.needs_load |= path.gesture == Some(Gesture::Click) && page.explorer().has_changed().await?;
            self.excuse(page, &[Need::Console, Need::Exceptions, Need::Requests]).await?;
            return Ok(Vec::new());
        }
        let was_stopped = page.write_guard().refusals().await? > refusals;
        let found = self.in_states.findings.len();
        if was_stopped {
            // What a page does about a request that we stopped is our doing.
            self.excuse(page, &[Need::Console, Need::Exceptions, Need::Requests]).await?;
            let note = format!(
                "{} wanted to send something or to leave, and was stopped: its errors were not judged",
                path.state
            );
            self.given.collector.visited.page.add_notes([note]);
        }
        let mut inner = Vec::new();
        if has_states {
            let rules = self.given.sampler.plan.rules.those(Rule::runs_in_states);
            let scopes: &[Scope] =
                if has_opened { &[Scope::Sweep, Scope::Viewport, Scope::Record] } else { &[Scope::Record] };
            if has_opened {
                self.note_opened(page, path).await?;
            }
            self.check(page, Some(path), &rules.needs(scopes), |_| {}).await?;
            if has_opened {
                inner = page.explorer().openers().await?.into_iter().filter(is_safe).collect();
                self.check(page, Some(path), &rules.needs(&[Scope::Interaction, Scope::Exploration]), |_| {})
                    .await?;
            }
            // A stored path may have led to an exception, and open nothing once that is mended.
            if has_opened
                || (!was_stopped && (path.opener.is_none() || self.in_states.findings.len() > found))
            {
                self.note_explored(path, page.viewport().width);
            }
        }
        // An exception on the way says more than that nothing opened.
        let is_dead = |opener: &Opener| {
            opener.has_popup
                && !(opener.is_link || has_opened || was_stopped)
                && self.in_states.findings.len() == found
        };
        if path.before.is_empty() && path.opener.as_ref().is_some_and(is_dead) {
            let dead = unless_starved(
                page,
                page.explorer().element_at(&path.selector).await?.into_iter().collect(),
                None,
            );
            self.check(page, None, &[], |capture| capture.dead_popups = dead).await?;
        }
        Ok(inner)
    }
}

/// Without a script that the policy blocked, a page's widgets cannot be blamed for doing nothing.
fn unless_starved(page: &Page, dead: Vec<Element>, missing: Option<String>) -> Artifact<Vec<Element>> {
    let mut requests = page.journal().read(|state| state.requests.clone());
    requests.iter_mut().for_each(|request| page.proxy().explain(request));
    match requests
        .iter()
        .any(|request| request.kind == ResourceKind::Script && request.outcome == Outcome::Blocked)
    {
        true if !dead.is_empty() => Artifact::Unsupported("a script was blocked: allow its origin".into()),
        _ => Artifact::partial(dead, missing),
    }
}
