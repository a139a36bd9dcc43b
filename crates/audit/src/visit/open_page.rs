//! Visits the page that a session drives, as it stands, and gives it back as it was.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pageglass_engine::journal::Event;
use pageglass_model::route::route_of;
use pageglass_model::run::{GapKind, PageResult};
use pageglass_model::tree::Node;
use pageglass_model::{Failure, Scope, Viewport};
use pageglass_page::Page;
use pageglass_page::loader::Loaded;
use pageglass_rules::Rule;
use pageglass_session::command::Context;
use pageglass_session::steps::guards::{missing_mark, nodes_of};
use pageglass_session::tabs::Session;
use tokio::sync::OwnedMutexGuard;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::Plan;
use crate::visit::result::VisitResult;
use crate::visit::{Approach, Subject, Visit, too_slow};

const RELEASE_DEADLINE: Duration = Duration::from_secs(30);

/// The session's page, lent to an audit. However the audit ends, no verb runs until the page is put back.
struct BorrowedPage {
    session: Option<OwnedMutexGuard<Session>>,
    page: Arc<Page>,
    viewport: Viewport,
}

impl BorrowedPage {
    /// The task tells whether all of it was put back.
    fn give_back(&mut self) -> Option<JoinHandle<bool>> {
        let (session, page, viewport) = (self.session.take()?, self.page.clone(), self.viewport);
        Some(tokio::runtime::Handle::try_current().ok()?.spawn(async move {
            let released = timeout(RELEASE_DEADLINE, page.restore(viewport)).await;
            // Last, since putting the focus and the viewport back may set off a write too.
            let unsealed = timeout(RELEASE_DEADLINE, page.write_guard().unseal()).await;
            drop(session);
            matches!((released, unsealed), (Ok(Ok(())), Ok(Ok(()))))
        }))
    }
}

impl Drop for BorrowedPage {
    fn drop(&mut self) {
        self.give_back();
    }
}

/// What findings call the open page, and what shows that it is still in its state.
pub struct Named<'a> {
    pub requested: &'a str,
    /// With none, that of its present address.
    pub route: Option<String>,
    pub state: &'a str,
    pub marks: &'a [(String, String)],
}

pub async fn check_open_page(
    context: &Context,
    visit: &Visit<'_>,
    named: Named<'_>,
) -> Result<VisitResult, Failure> {
    let (Named { requested, route, state, marks }, mut plan) = (named, visit.plan.clone());
    let session = context.session.clone().lock_owned().await;
    let page = session.page()?;
    page.journal().record(Event::Secrets(session.secrets()));
    let mut brought = session.history.brought.clone();
    let nodes = nodes_of(&page).await.unwrap_or_default();
    brought.retain(|own| holds(&nodes, own));
    let mut loan = BorrowedPage { session: Some(session), viewport: page.checkpoint(), page: page.clone() };
    // The state is seen at its own width first, since it may not outlive another.
    plan.viewports.sort_by_key(|viewport| viewport.width != loan.viewport.width);
    let visit = Visit { plan: &plan, ..*visit };
    let deadline = visit.deadline.saturating_add(plan.time_for_conditions(visit.deadline));
    let (width, started) = (loan.viewport.width, Instant::now());
    let work = async {
        let loaded =
            Loaded { notes: page.loader().stabilize().await?, final_url: page.url(), never_came: Vec::new() };
        let subject = Subject {
            page: &page,
            requested: requested.to_owned(),
            route: route
                .or(loaded.final_url.parse().ok().map(|url| route_of(&url, context.redactor())))
                .unwrap_or_default(),
            state: state.to_owned(),
            loaded,
            approach: Approach::Driven { width },
        };
        visit.check(subject, started).await
    };
    let outcome = timeout(deadline, page.emulator().with_plain_metrics(work))
        .await
        .unwrap_or_else(|_| Err(too_slow(requested, deadline)));
    let is_restored = match loan.give_back() {
        Some(task) => task.await.unwrap_or_default(),
        None => false,
    };
    let redactor = context.redactor().knowing(page.secrets().known());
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
    let is_open = |rule: &Rule| page.not_checked.iter().all(|gap| gap.rule != rule.name);
    let looks =
        plan.rules.those(|rule| !matches!(rule.scope(), Scope::Load | Scope::Record) && is_open(rule));
    page.not_checked.extend(looks.gaps(&reason, GapKind::Truncated));
}
