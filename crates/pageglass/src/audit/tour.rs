//! Audits the stops of a site, several at once. Results count in the order of the stops, whichever ends first.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use pageglass_model::Failure;
use pageglass_model::policy::Policy;
use pageglass_model::redact::Redactor;
use pageglass_model::run::{PageResult, Skipped};
use pageglass_model::text::counted;
use url::Url;

use super::arrival::{Arrival, Unvisited};
use super::lender::Lender;
use super::target::route_of;
use super::visit::{Known, Visit, Visited};
use super::{Plan, Unstored, too_slow};
use crate::context::{Context, Progress};
use crate::site::crawl::{Crawl, Lead, key_of};
use crate::site::fetch::Fetcher;
use crate::site::login::Login;
use crate::site::{Site, Stop, page_limit_note};
use crate::source::Tree;
use crate::store::Draft;

const MAX_SKIPPED: usize = 500;

/// What the visits share.
struct Shared<'a> {
    context: &'a Context,
    plan: &'a Plan,
    draft: Option<Arc<Draft>>,
    tree: Tree,
    policy: Policy,
    login: Option<Login>,
    known: Known,
    lender: Lender<'a>,
    done: AtomicUsize,
    total: AtomicUsize,
    /// In thousandths of a page. Progress never goes back, whichever page tells of it.
    furthest: AtomicUsize,
}

/// If it is dropped before the end, it stores the pages that were finished.
struct Keeper<'a> {
    context: &'a Context,
    done: Option<Unstored>,
    /// Those that have started, or will.
    unfinished: BTreeMap<usize, Stop>,
    /// Finished, while an earlier one is not.
    early: BTreeMap<usize, Result<Visited, Unvisited>>,
    waiting: VecDeque<Stop>,
}

impl Drop for Keeper<'_> {
    fn drop(&mut self) {
        let Some(mut done) = self.done.take() else { return };
        let cut_short =
            || Failure::new("the run was cut short before this page was checked", "Audit it again.").into();
        for (index, stop) in &self.unfinished {
            add(&mut done, stop, self.early.remove(index).unwrap_or_else(|| Err(cut_short())));
        }
        for stop in self.waiting.iter().filter(|stop| stop.depth == 0) {
            add(&mut done, stop, Err(cut_short()));
        }
        let checked = done.run.pages.iter().filter(|page| page.error.is_none()).count();
        done.run.notes.push("the run was cut short".into());
        if let Some(run) = done.store(self.context).ok().filter(|run| run.ok) {
            let note = format!(
                "What was finished, {}, is stored as {}: `report` shows it.",
                counted(checked, "page"),
                run.run
            );
            let _ = self.context.parting_note.set(note);
        }
    }
}

fn add(done: &mut Unstored, stop: &Stop, outcome: Result<Visited, Unvisited>) {
    let mut visited = outcome.unwrap_or_else(|Unvisited { failure, http_status, .. }| {
        PageResult { http_status, ..PageResult::failed(stop.name.clone(), failure) }.into()
    });
    let page = &mut visited.page;
    (page.state, page.site, page.place) = (Some(stop.state_name().into()), stop.site.clone(), stop.place);
    page.route = stop.url.as_ref().ok().map(route_of);
    done.add(visited);
}

pub async fn run(context: &Context, site: &mut Site<'_>, plan: &Plan) -> Result<Unstored, Failure> {
    let mut done = Unstored::begin(plan);
    done.run.shard = site.shard.clone();
    if site.stops.iter().any(|stop| stop.url.is_ok()) {
        done.draft = Some(Arc::new(context.store.begin()?));
        done.run.browser = context.engine().await?.version().to_owned();
    }
    let (_turn, policy) = (context.browser.turn().await, site.policy()?);
    let mut crawl = match plan.crawl_depth {
        Some(_) => Some((Crawl::default(), Fetcher::new(policy.clone(), context).await?)),
        None => None,
    };
    if let Some((crawl, _)) = &mut crawl {
        for url in site.stops.iter().flat_map(|stop| &stop.url) {
            crawl.meet(url);
        }
    }
    // Of two pages with one route, the second's ids depend on the first's.
    let mut routes = HashSet::new();
    let has_twins = !site.stops.iter().all(|stop| {
        stop.url.as_ref().is_ok_and(|url| routes.insert((route_of(url), stop.state_name())))
            || stop.url.is_err()
    });
    let jobs = if has_twins { 1 } else { plan.jobs };
    let plan = &plan.for_many(if crawl.is_some() { plan.max_pages } else { site.stops.len() }, jobs);
    let shared = Shared {
        context,
        plan,
        draft: done.draft.clone(),
        tree: Tree::at(plan.options.source.clone().into()),
        policy,
        login: site.login.take(),
        known: Known::default(),
        lender: Lender::new(context, plan.jobs)?,
        done: 0.into(),
        total: 0.into(),
        furthest: 0.into(),
    };
    let waiting = std::mem::take(&mut site.stops).into();
    let mut keeper =
        Keeper { context, done: Some(done), unfinished: BTreeMap::new(), early: BTreeMap::new(), waiting };
    let (mut running, mut started, mut room) = (FuturesUnordered::new(), 0, plan.max_pages);
    loop {
        let delay = Duration::from_secs_f32(crawl.as_ref().map_or(0.0, |(crawl, _)| crawl.delay_seconds()));
        while running.len() < if delay.is_zero() { jobs } else { 1 }
            && room > 0
            && let Some(stop) = keeper.waiting.pop_front()
        {
            keeper.unfinished.insert(started, stop.clone());
            running.push(shared.visit(started, stop, delay));
            (started, room) = (started + 1, room - 1);
        }
        shared.total.store(started + keeper.waiting.len().min(room), Ordering::Relaxed);
        let Some((index, mut outcome)) = running.next().await else { break };
        shared.done.fetch_add(1, Ordering::Relaxed);
        if let Err(unvisited) = &mut outcome
            && let Some(death) = site.death_of_preview().await
        {
            *unvisited = death.into();
        }
        keeper.early.insert(index, outcome);
        while let Some(next) = keeper.unfinished.keys().next().copied()
            && let Some(mut outcome) = keeper.early.remove(&next)
            && let Some(stop) = keeper.unfinished.remove(&next)
        {
            let reason = crawl.as_mut().and_then(|(crawl, _)| reason_to_skip(&stop, &outcome, crawl));
            let found = outcome
                .as_mut()
                .ok()
                .map(|visited| (visited.page.final_url.clone(), std::mem::take(&mut visited.links)));
            match (reason, &mut keeper.done) {
                (Some(reason), _) => {
                    site.skipped.push(Skipped { url: stop.name, reason });
                    room += 1;
                    continue;
                }
                (None, done) => {
                    done.iter_mut().zip([outcome]).for_each(|(done, outcome)| add(done, &stop, outcome))
                }
            }
            let Some(((crawl, fetcher), (Some(from), links))) = crawl.as_mut().zip(found) else { continue };
            let Some(from) = Url::parse(&from).ok().filter(|_| Some(stop.depth) < plan.crawl_depth) else {
                continue;
            };
            for lead in crawl.leads(&from, links, fetcher).await? {
                match lead {
                    Lead::Follow(url) => {
                        keeper.waiting.push_back(Stop { depth: stop.depth + 1, ..site.stop_for(url).await })
                    }
                    Lead::Avoid(url, reason) => {
                        site.skipped.push(Skipped { url: url.into(), reason: reason.into() })
                    }
                }
            }
        }
    }
    let mut done = keeper.done.take().unwrap_or_else(|| Unstored::begin(plan));
    if !keeper.waiting.is_empty() {
        site.notes.push(page_limit_note(plan.max_pages));
    }
    site.notes.extend(shared.lender.notes());
    site.skipped.truncate(MAX_SKIPPED);
    (done.run.notes, done.run.skipped) = (std::mem::take(&mut site.notes), std::mem::take(&mut site.skipped));
    Redactor::default().all(&mut done.run.skipped);
    Ok(done)
}

/// Why a link that was followed adds no page to the run.
fn reason_to_skip(stop: &Stop, outcome: &Result<Visited, Unvisited>, crawl: &mut Crawl) -> Option<String> {
    let reason = match outcome {
        Err(unvisited) => unvisited.is_no_page.then(|| unvisited.failure.error.clone()),
        Ok(visited) => {
            let last = Url::parse(visited.page.final_url.as_deref()?).ok()?;
            let is_repeat = key_of(&last) != key_of(stop.url.as_ref().ok()?) && !crawl.meet(&last);
            is_repeat.then(|| format!("it redirects to {}, which is a page by itself", route_of(&last)))
        }
    };
    reason.filter(|_| stop.depth > 0)
}

impl Shared<'_> {
    async fn visit(&self, index: usize, stop: Stop, delay: Duration) -> (usize, Result<Visited, Unvisited>) {
        tokio::time::sleep(delay).await;
        if let Err(failure) = &stop.url {
            return (index, Err(failure.clone().into()));
        }
        (index, self.lender.lend(&stop, |context| self.attempt(index, &stop, context)).await)
    }

    async fn attempt(&self, index: usize, stop: &Stop, context: Context) -> Result<Visited, Unvisited> {
        self.known.forget(index + 1);
        let draft = self.draft.as_deref();
        let draft = draft.ok_or_else(|| Failure::new("the run has no folder", "Please report this."))?;
        let (engine, deadline) = (context.engine().await?, context.page_deadline);
        let progress = |share: f64, step: &str| self.tell(&stop.name, share, step);
        let visit = Visit {
            engine: &*engine,
            plan: self.plan,
            store: &context.store,
            draft,
            tree: &self.tree,
            number: index + 1,
            stop: Some(stop),
            known: &self.known,
            deadline,
            progress: &progress,
        };
        let arrival = Arrival { visit, stop, policy: &self.policy, login: self.login.as_ref() };
        let audited = tokio::time::timeout(deadline, Box::pin(arrival.audit(&context))).await;
        audited.unwrap_or_else(|_| Err(too_slow(&stop.name, deadline).into()))
    }

    fn tell(&self, name: &str, share: f64, step: &str) {
        let [done, total] = [&self.done, &self.total].map(|count| count.load(Ordering::Relaxed));
        let place = if total > 1 { format!("{}/{total} ", done + 1) } else { String::new() };
        let message = Redactor::default().text(&format!("{place}{name}: {step}"));
        let own = done * 1000 + (share * 1000.0) as usize;
        let done = self.furthest.fetch_max(own, Ordering::Relaxed).max(own) as f64 / 1000.0;
        (self.context.on_progress)(Progress { done, total: total as f64, message, is_news: false });
    }
}
