//! Audits the page that a session drives, as it stands, and gives it back as it was.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pageglass_engine::journal::Event;
use pageglass_model::redact::Redactor;
use pageglass_model::route::route_of;
use pageglass_model::run::{GapKind, NotChecked, PageResult, Run};
use pageglass_model::step::Replay;
use pageglass_model::tree::Node;
use pageglass_model::{Failure, Scope, Viewport};
use pageglass_page::{Loaded, Page};
use pageglass_session::command::Context;
use pageglass_session::progress::Progress;
use pageglass_session::steps::guards::{marks_of, missing_mark, nodes_of, outline_of};
use pageglass_session::tabs::Session;
use pageglass_source::Tree;
use tokio::sync::OwnedMutexGuard;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::known::Known;
use super::visit::{Approach, Subject, Visit};
use super::visited::Visited;
use super::{Plan, Unstored, too_slow};
use crate::state_names::name_after;

const RELEASE_DEADLINE: Duration = Duration::from_secs(30);
const MAX_MARKS: usize = 20;
const MAX_OUTLINE: usize = 100;
const LONGEST_LATENESS: Duration = Duration::from_secs(10);

/// The session's page, lent to an audit. However the audit ends, no verb runs until the page is put back.
struct Loan {
    session: Option<OwnedMutexGuard<Session>>,
    page: Arc<Page>,
    viewport: Viewport,
}

impl Loan {
    /// The task tells whether all of it was put back.
    fn give_back(&mut self) -> Option<JoinHandle<bool>> {
        let (session, page, viewport) = (self.session.take()?, self.page.clone(), self.viewport);
        Some(tokio::runtime::Handle::try_current().ok()?.spawn(async move {
            let released = timeout(RELEASE_DEADLINE, page.release(viewport)).await;
            // Last, since putting the focus and the viewport back may set off a write too.
            let unsealed = timeout(RELEASE_DEADLINE, page.unseal()).await;
            drop(session);
            matches!((released, unsealed), (Ok(Ok(())), Ok(Ok(()))))
        }))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.give_back();
    }
}

/// Audits the open page, and stores the run with the steps that led there.
pub async fn run(context: &Context, mut plan: Plan, state: Option<String>) -> Result<Run, Failure> {
    let mut session = context.session.lock().await;
    let page = session.page()?;
    let read = async {
        page.wait_for_document().await?;
        page.snapshot(&page.top_scope().frame).await
    };
    let tree = timeout(context.options.page_deadline, read).await;
    let tree = tree.map_err(|_| too_slow("reading the page", context.options.page_deadline))??;
    if let Some(failure) = page.unreachable() {
        return Err(failure);
    }
    if page.url() == "about:blank" {
        return Err(Failure::new("the open tab is blank", "Open a page with `goto URL`."));
    }
    let redactor = session.redactor();
    let (steps, secrets) = session.history.portable(&redactor);
    let steps = session.history.opening_step().into_iter().chain(steps).collect();
    let told = |(role, name): (String, String)| {
        (role, Some(name).filter(|name| redactor.text(name) == *name).unwrap_or_default())
    };
    let marks: Vec<_> = marks_of(&tree.nodes).map(told).take(MAX_MARKS).collect();
    let state = state.unwrap_or_else(|| state_name(&marks));
    let late = session.history.last_end.filter(|(_, incidents)| page.mark().incidents > *incidents);
    let replay = Replay {
        state,
        steps,
        secrets,
        is_cut: session.history.is_cut,
        marks,
        outline: outline_of(&tree.nodes).collect::<BTreeSet<_>>().into_iter().take(MAX_OUTLINE).collect(),
        late_ms: late.map_or(0, |(at, _)| at.elapsed().min(LONGEST_LATENESS).as_millis() as u64),
        storage_state: context.browser.launch.storage_state.as_ref().map(|file| file.display().to_string()),
    };
    // A replay keeps to the origins that the steps were kept to.
    if let Some(origins) = &session.limits.origins {
        plan.options.lockdown = true;
        plan.options.allow_origin = origins.iter().map(ToString::to_string).collect();
    }
    drop(session);
    let run = check(context, plan, &redactor.text(&page.url()), replay).await.conclude(context).await?;
    context.session.lock().await.history.runs.insert(run.run.clone());
    Ok(run)
}

/// After the topmost dialog or menu, so that a fault keeps its id whichever way led there.
fn state_name(marks: &[(String, String)]) -> String {
    let floats = |(role, _): &&(String, String)| role.ends_with("dialog") || role == "menu";
    let Some((role, name)) = marks.iter().rfind(floats) else { return "live".into() };
    name_after("live", if name.is_empty() { role } else { name })
}

/// `requested` is what the findings call the page.
pub(super) async fn check(context: &Context, plan: Plan, requested: &str, replay: Replay) -> Unstored {
    let mut done = Unstored::begin(&plan);
    let outcome = borrow_and_check(context, plan, requested, &replay, &mut done).await;
    done.add(outcome.unwrap_or_else(|failure| PageResult::failed(requested.to_owned(), failure).into()));
    done.run.replay = Some(replay);
    done
}

async fn borrow_and_check(
    context: &Context,
    plan: Plan,
    requested: &str,
    replay: &Replay,
    done: &mut Unstored,
) -> Result<Visited, Failure> {
    let (engine, draft) = (context.engine().await?, done.draft.insert(context.store().begin()?.into()));
    done.run.browser = engine.version().to_owned();
    done.run.notes.extend(super::lender::caveats(&*engine, false));
    let progress = |done: f64, step: &str| {
        context.progress.tell(Progress {
            done,
            total: 1.0,
            message: format!("{requested}: {step}"),
            is_news: false,
        });
    };
    let visit = Visit {
        engine: &*engine,
        plan: &plan,
        store: context.store(),
        draft,
        tree: &Tree::at(plan.options.source.clone().into()),
        number: 1,
        stop: None,
        known: &Known::default(),
        deadline: context.options.page_deadline,
        progress: &progress,
    };
    let _turn = context.browser.turn().await;
    check_open_page(
        context,
        &visit,
        Named { requested, route: None, state: &replay.state, marks: &replay.marks },
    )
    .await
}

/// What findings call the open page, and what shows that it is still in its state.
pub(super) struct Named<'a> {
    pub requested: &'a str,
    /// With none, that of its present address.
    pub route: Option<String>,
    pub state: &'a str,
    pub marks: &'a [(String, String)],
}

pub(super) async fn check_open_page(
    context: &Context,
    visit: &Visit<'_>,
    named: Named<'_>,
) -> Result<Visited, Failure> {
    let (Named { requested, route, state, marks }, mut plan) = (named, visit.plan.clone());
    let session = context.session.clone().lock_owned().await;
    let page = session.page()?;
    page.journal().record(Event::Secrets(session.secrets()));
    let mut brought = session.history.brought.clone();
    let nodes = nodes_of(&page).await.unwrap_or_default();
    brought.retain(|own| holds(&nodes, own));
    let mut loan = Loan { session: Some(session), viewport: page.hold(), page: page.clone() };
    // The state is seen at its own width first, since it may not outlive another.
    plan.viewports.sort_by_key(|viewport| viewport.width != loan.viewport.width);
    let (visit, deadline) = (Visit { plan: &plan, ..*visit }, visit.deadline);
    let (width, started) = (loan.viewport.width, Instant::now());
    let work = async {
        let loaded =
            Loaded { notes: page.come_to_rest().await?, final_url: page.url(), never_came: Vec::new() };
        let subject = Subject {
            page: &page,
            requested: requested.to_owned(),
            route: route.or(loaded.final_url.parse().ok().map(|url| route_of(&url))).unwrap_or_default(),
            state: state.to_owned(),
            loaded,
            approach: Approach::Driven { width },
        };
        visit.check(subject, started).await
    };
    let outcome = timeout(deadline, page.with_plain_metrics(work))
        .await
        .unwrap_or_else(|_| Err(too_slow(requested, deadline)));
    let is_restored = match loan.give_back() {
        Some(task) => task.await.unwrap_or_default(),
        None => false,
    };
    let redactor = Redactor::knowing(page.known_secrets());
    let mut visited =
        outcome.map_err(|failure| Failure { error: redactor.text(&failure.error), ..failure })?;
    if !is_restored {
        visited.page.notes.push("the page could not be put back as it was: `inspect` shows it".into());
    } else if let Some(nodes) = nodes_of(&page).await {
        let is_undone = !brought.is_empty() && !brought.iter().any(|own| holds(&nodes, own));
        let undone = is_undone.then(|| "what the last action brought up".to_owned());
        if let Some(lost) = missing_mark(marks, &nodes).or(undone) {
            note_lost_state(&lost, &plan, &mut visited.page);
        }
    }
    Ok(visited)
}

fn holds(nodes: &[Node], (role, name): &(String, String)) -> bool {
    nodes.iter().any(|node| node.role == *role && node.name == *name)
}

/// What was measured after the state ended is no all-clear for it.
fn note_lost_state(lost: &str, plan: &Plan, page: &mut PageResult) {
    let reason = format!("{lost} closed during the audit: audit it at one width only");
    let looks = plan.rules.rules().iter().filter(|rule| !matches!(rule.scope(), Scope::Load | Scope::Record));
    for rule in looks {
        if page.not_checked.iter().all(|gap| gap.rule != rule.name) {
            let (rule, reason) = (rule.name.to_owned(), reason.clone());
            page.not_checked.push(NotChecked { rule, reason, kind: GapKind::Truncated });
        }
    }
}
