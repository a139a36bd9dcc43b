//! Audits the jobs of a site, several at once. Results count in the order of the jobs, whichever ends first.

pub mod leases;
mod workers;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::try_join_all;
use futures_util::stream::FuturesUnordered;
use pageglass_log::InPhase;
use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::route::route_of;
use pageglass_model::run::Skipped;
use pageglass_model::text::counted;
use pageglass_project::fetch::Fetcher;
use pageglass_project::site::crawl::{Crawl, Lead, key_of};
use pageglass_project::site::{PageJob, PageSelection, Site, page_limit_note};
use pageglass_session::command::Context;
use pageglass_session::faults;
use pageglass_session::login::Login;
use pageglass_source::Tree;
use pageglass_store::backlog::Backlog;
use url::Url;
use workers::{EngineSlot, JobResult, PageCount, Workers};

use super::{PendingRun, Plan, Purpose};

const MAX_SKIPPED: usize = 500;

/// If it is dropped before the end, it stores the pages that were finished.
struct PartialRun<'a> {
    context: &'a Context,
    done: Option<PendingRun>,
    /// A part of a later look would pass for the latest audit.
    is_audit: bool,
    /// Those that have started, or will.
    unfinished: BTreeMap<usize, PageJob>,
    /// Finished, while an earlier one is not.
    early: BTreeMap<usize, JobResult>,
    waiting: VecDeque<PageJob>,
    backlog: Backlog,
}

impl PartialRun<'_> {
    fn take_done(&mut self) -> Option<PendingRun> {
        let mut done = self.done.take()?;
        self.backlog.return_to(&mut done.run.findings);
        Some(done)
    }
}

impl Drop for PartialRun<'_> {
    fn drop(&mut self) {
        let Some(mut done) = self.take_done().filter(|_| self.is_audit) else { return };
        let failure = Failure::new("the run was cut short before this page was checked", "Audit it again.");
        let (engines, redactor) = (done.run.options.engines().to_vec(), self.context.redactor());
        let cut_short = |job| JobResult::failed(job, &engines, &failure, redactor);
        for (index, job) in &self.unfinished {
            add(&mut done, self.early.remove(index).unwrap_or_else(|| cut_short(job)), redactor);
        }
        for job in self.waiting.iter().filter(|job| job.depth == 0) {
            add(&mut done, cut_short(job), redactor);
        }
        let checked = done.run.pages.iter().filter(|page| page.error.is_none()).count();
        done.run.notes.push("the run was cut short".into());
        if let Some(run) = done.store(self.context).ok().filter(|run| run.ok) {
            let note = format!(
                "What was finished, {}, is stored as {}: `report` shows it.",
                counted(checked, "page"),
                run.run
            );
            self.context.progress.leave_note(note);
        }
    }
}

fn add(done: &mut PendingRun, outcome: JobResult, redactor: &Redactor) {
    outcome.visits.into_iter().for_each(|visited| done.add(visited, redactor));
}

pub async fn run(context: &Context, selection: &PageSelection, plan: &Plan) -> Result<PendingRun, Failure> {
    run_site(context, &mut open_site(context, selection, plan).await?, plan).await
}

/// Only the jobs that `narrow` leaves. With none, it is still a run.
pub async fn run_narrowed(
    context: &Context,
    selection: &PageSelection,
    plan: &Plan,
    narrow: impl FnOnce(&mut Vec<PageJob>),
) -> Result<PendingRun, Failure> {
    let mut site = open_site(context, selection, plan).await?;
    narrow(&mut site.page_jobs);
    let mut done = run_site(context, &mut site, plan).await?;
    if done.run.pages.is_empty() {
        (done.run.ok, done.draft) = (true, Some(Arc::new(context.store().begin()?)));
    }
    done.run.is_of_a_change = true;
    Ok(done)
}

async fn open_site<'a>(
    context: &'a Context,
    selection: &PageSelection,
    plan: &'a Plan,
) -> Result<Site<'a>, Failure> {
    Site::open(selection, &plan.options, &context.project, plan.network(context)).await
}

pub async fn run_site(context: &Context, site: &mut Site<'_>, plan: &Plan) -> Result<PendingRun, Failure> {
    let (login, names) = (sign_in(context, site, plan).await?, plan.options.engines());
    let (mut done, redactor) = (PendingRun::begin(plan), context.redactor());
    done.run.shard = site.shard.clone();
    let unsaved = login.iter().flat_map(|login| login.state.unsaved());
    site.notes.extend(unsaved.map(|database| format!("the login's IndexedDB was not passed on: {database}")));
    let mut browsers = Vec::new();
    if site.page_jobs.iter().any(|job| job.url.is_ok()) {
        done.draft = Some(Arc::new(context.store().begin()?));
        let engines = try_join_all(names.iter().map(|name| context.browser.engine(*name))).await?;
        browsers.extend(engines.iter().map(|engine| engine.version().to_owned()));
        done.run.browser = browsers.join(", ");
    }
    let (_turn, policy) = (context.browser.turn().await, site.policy()?);
    let mut crawl = match plan.crawl_depth {
        Some(_) => Some((Crawl::default(), Fetcher::new(policy.clone(), site.network()).await?)),
        None => None,
    };
    if let Some((crawl, _)) = &mut crawl {
        for url in site.page_jobs.iter().flat_map(|job| &job.url) {
            crawl.meet(url);
        }
    }
    // Of two pages with one route, the second's ids depend on the first's, so it waits for that.
    let name_of =
        |job: &PageJob| Some((route_of(job.url.as_ref().ok()?, redactor), job.state_name().to_owned()));
    let plan = &match crawl {
        Some(_) => plan.for_many(plan.max_pages, plan.max_pages),
        None => plan
            .for_many(site.page_jobs.len(), site.page_jobs.iter().map(name_of).collect::<HashSet<_>>().len()),
    };
    let browser = |position: usize| browsers.get(position).filter(|_| browsers.len() > 1).cloned();
    let slots = names
        .iter()
        .enumerate()
        .map(|(position, name)| EngineSlot::new(context, *name, browser(position), plan));
    let workers = &Workers {
        plan,
        draft: done.draft.clone(),
        tree: Tree::at(plan.options.source.clone().into()),
        policy,
        login,
        context,
        slots: slots.collect::<Result<_, _>>()?,
        count: PageCount::default(),
    };
    let waiting = std::mem::take(&mut site.page_jobs).into();
    let mut partial = PartialRun {
        context,
        done: Some(done),
        is_audit: matches!(plan.purpose, Purpose::Audit),
        unfinished: BTreeMap::new(),
        early: BTreeMap::new(),
        waiting,
        backlog: Backlog::default(),
    };
    let (mut running, mut started, mut room) = (FuturesUnordered::new(), 0, plan.max_pages);
    let launch = &context.browser.launch;
    let has_login = launch.storage_state.is_some() || launch.profile.is_some() || launch.reuse_session;
    let mut too_deep = Vec::new();
    loop {
        let delay = Duration::from_secs_f32(crawl.as_ref().map_or(0.0, |(crawl, _)| crawl.delay_seconds()));
        while running.len() < if delay.is_zero() { plan.jobs } else { 1 }
            && room > 0
            && let Some(job) = partial.waiting.pop_front_if(|next| {
                name_of(next).is_none()
                    || partial.unfinished.values().all(|job| name_of(job) != name_of(next))
            })
        {
            partial.unfinished.insert(started, job.clone());
            running.push(async move {
                tokio::time::sleep(delay).await;
                (started, workers.visit(started, &job).await)
            });
            (started, room) = (started + 1, room - 1);
        }
        if let Some(done) = partial.done.as_mut().filter(|_| !running.is_empty()) {
            partial.backlog.take_from(&mut done.run.findings);
        }
        workers.count.total.store(started + partial.waiting.len().min(room), Ordering::Relaxed);
        let Some((index, mut outcome)) = running.next().await else { break };
        workers.count.finish_one(context);
        if outcome.visits.iter().any(|visited| visited.page.error.is_some())
            && let Some(death) = site.death_of_preview().await
            && let Some(job) = partial.unfinished.get(&index)
        {
            outcome = JobResult::failed(job, plan.options.engines(), &death, redactor);
        }
        let url = partial.unfinished.get(&index).and_then(|job| job.url.as_ref().ok());
        for page in outcome.visits.iter_mut().map(|visited| &mut visited.page) {
            faults::explain_page(page, || site.exception_at(url?), &workers.tree);
        }
        partial.early.insert(index, outcome);
        while let Some(next) = partial.unfinished.keys().next().copied()
            && let Some(mut outcome) = partial.early.remove(&next)
            && let Some(job) = partial.unfinished.remove(&next)
        {
            let reason = crawl.as_mut().and_then(|(crawl, _)| reason_to_skip(&job, &outcome, crawl, context));
            let found = outcome
                .visits
                .first_mut()
                .map(|visited| (visited.page.final_url.clone(), std::mem::take(&mut visited.links)));
            match (reason, &mut partial.done) {
                (Some(reason), _) => {
                    site.skipped.push(Skipped { url: job.name, reason });
                    room += 1;
                    continue;
                }
                (None, done) => {
                    done.iter_mut().zip([outcome]).for_each(|(done, outcome)| add(done, outcome, redactor))
                }
            }
            let Some(((crawl, fetcher), (Some(from), links))) = crawl.as_mut().zip(found) else { continue };
            let (Ok(from), Ok(asked)) = (Url::parse(&from), &job.url) else { continue };
            let has_credentials = has_login || job.signs_in || !asked.username().is_empty();
            for lead in crawl.leads(&from, links, has_credentials, fetcher).await? {
                match lead {
                    Lead::Follow(url) if Some(job.depth) >= plan.crawl_depth => too_deep.push(url),
                    Lead::Follow(url) => {
                        let mut next = PageJob { depth: job.depth + 1, ..site.job_for(url).await };
                        next.url.iter_mut().for_each(|url| pass_on_credentials(asked, url));
                        partial.waiting.push_back(next)
                    }
                    Lead::Avoid(url, reason) => {
                        site.skipped.push(Skipped { url: url.into(), reason: reason.into() })
                    }
                }
            }
        }
    }
    let mut done = partial.take_done().unwrap_or_else(|| PendingRun::begin(plan));
    if !partial.waiting.is_empty() {
        site.notes.push(page_limit_note(plan.max_pages));
    }
    site.notes.extend(workers.slots.iter().flat_map(|slot| slot.leases.notes(redactor)));
    let beyond = |url: Url| Skipped { url: url.into(), reason: "it is further away than --depth".into() };
    site.skipped.extend(too_deep.into_iter().map(beyond));
    site.skipped.truncate(MAX_SKIPPED);
    (done.run.notes, done.run.skipped) = (std::mem::take(&mut site.notes), std::mem::take(&mut site.skipped));
    redactor.all(&mut done.run.skipped);
    Ok(done)
}

/// A login is made once, in the run's first engine.
async fn sign_in(context: &Context, site: &Site<'_>, plan: &Plan) -> Result<Option<Login>, Failure> {
    let Some((login, base)) = context.project.config.login.as_ref().zip(site.login_base()) else {
        return Ok(None);
    };
    let isolation = async { Ok(plan.isolation(context.browser.engine(plan.options.engines()[0]).await?)) };
    Login::obtain(login, &base, &plan.vars, context, isolation).in_phase("sign in").await.map(Some)
}

/// Each page has a context of its own, which would not know the Basic login of the page that links to it.
fn pass_on_credentials(from: &Url, to: &mut Url) {
    if from.origin() == to.origin() && !from.username().is_empty() {
        let _ = (to.set_username(from.username()), to.set_password(from.password()));
    }
}

/// Why a link that was followed adds no page to the run.
fn reason_to_skip(
    job: &PageJob,
    outcome: &JobResult,
    crawl: &mut Crawl,
    context: &Context,
) -> Option<String> {
    let reason = outcome.why_no_page.clone().or_else(|| {
        let last = Url::parse(outcome.visits.first()?.page.final_url.as_deref()?).ok()?;
        let is_repeat = key_of(&last) != key_of(job.url.as_ref().ok()?) && !crawl.meet(&last);
        is_repeat.then(|| {
            format!("it redirects to {}, which is a page by itself", route_of(&last, context.redactor()))
        })
    });
    reason.filter(|_| job.depth > 0)
}
