//! Audits the page that a session drives, and keeps the steps that led there.

use std::collections::BTreeSet;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::run::{PageResult, Run};
use pageglass_model::step::Replay;
use pageglass_session::command::Context;
use pageglass_session::progress::{Kind, Progress};
use pageglass_session::steps::guards::{marks_of, outline_of};
use pageglass_source::Tree;
use tokio::time::timeout;

use super::visit::Visit;
use super::{PendingRun, Plan};
use crate::state_names::name_after;
use crate::visit::open_page::{Named, check_open_page};
use crate::visit::result::VisitResult;
use crate::visit::shared::SharedState;
use crate::visit::too_slow;

const MAX_MARKS: usize = 20;
const MAX_OUTLINE: usize = 100;
const LONGEST_LATENESS: Duration = Duration::from_secs(10);

/// Audits the open page, and stores the run with the steps that led there.
pub async fn run(context: &Context, mut plan: Plan, state: Option<String>) -> Result<Run, Failure> {
    let mut session = context.session.lock().await;
    let page = session.page()?;
    let read = async {
        page.watcher().wait_for_document().await?;
        page.reader().snapshot(&page.locator().top_scope().frame).await
    };
    let tree = timeout(context.options.page_deadline, read).await;
    let tree = tree.map_err(|_| too_slow("reading the page", context.options.page_deadline))??;
    if let Some(failure) = page.navigator().unreachable() {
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
    let late = session.history.last_end.filter(|(_, incidents)| page.watcher().mark().incidents > *incidents);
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
pub(crate) async fn check(context: &Context, plan: Plan, requested: &str, replay: Replay) -> PendingRun {
    let mut done = PendingRun::begin(&plan);
    let outcome = borrow_and_check(context, plan, requested, &replay, &mut done).await;
    done.add(
        outcome.unwrap_or_else(|failure| PageResult::failed(requested.to_owned(), failure).into()),
        context.redactor(),
    );
    done.run.replay = Some(replay);
    done
}

async fn borrow_and_check(
    context: &Context,
    plan: Plan,
    requested: &str,
    replay: &Replay,
    done: &mut PendingRun,
) -> Result<VisitResult, Failure> {
    let (engine, draft) = (context.engine().await?, done.draft.insert(context.store().begin()?.into()));
    done.run.browser = engine.version().to_owned();
    done.run.notes.extend(crate::scheduler::leases::caveats(&*engine, false));
    let progress = |done: f64, step: &str| {
        context.progress.tell(Progress {
            done,
            total: 1.0,
            message: format!("{requested}: {step}"),
            kind: Kind::Step,
        });
    };
    let visit = Visit {
        engine: &*engine,
        plan: &plan,
        store: context.store(),
        draft,
        tree: &Tree::at(plan.options.source.clone().into()),
        number: 1,
        job: None,
        shared: &SharedState::default(),
        deadline: context.options.page_deadline,
        progress: &progress,
        reporter: &context.progress,
    };
    let _turn = context.browser.turn().await;
    check_open_page(
        context,
        &visit,
        Named { requested, route: None, state: &replay.state, marks: &replay.marks },
    )
    .await
}
