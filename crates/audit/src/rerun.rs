//! Looks at the pages of a stored run again, for `recheck` and `evidence`.

mod conditions;
mod replay;

use std::path::Path;
use std::sync::Arc;

use pageglass_model::run::{BrowserOptions, PageResult, Run, RunOptions};
use pageglass_model::{Condition, Failure, Finding};
use pageglass_project::site::Site;
use pageglass_session::browser::Browser;
use pageglass_session::command::Context;
use pageglass_session::vars::Vars;

use crate::pending::PendingRun;
use crate::plan::{Plan, Purpose};
use crate::scheduler;

/// What the caller gives for the steps of a stored run.
pub struct StepInputs {
    pub vars: Vars,
    pub repeats_writes: bool,
}

/// Looks at pages of a stored run as that run did. The present caller's limits still hold.
pub async fn run_again(
    context: &Context,
    earlier: &Run,
    pages: &[PageResult],
    rules: Vec<String>,
    purpose: Purpose,
    StepInputs { vars, repeats_writes }: &StepInputs,
) -> Result<PendingRun, Failure> {
    let stored = &earlier.options;
    let mut context = conditions::context_of(stored, context)?;
    let mut revisits: Vec<Finding> = match &purpose {
        Purpose::Recheck { chosen, .. } => chosen.clone(),
        _ => earlier.findings.iter().filter(|old| purpose.attends_to(old)).cloned().collect(),
    };
    let is_whole = rules == stored.rules && matches!(purpose, Purpose::Recheck { .. });
    let is_needed = |one: &Condition| match is_whole {
        true => stored.vary.contains(one),
        false => revisits.iter().any(|old| old.condition == Some(*one)),
    };
    let vary = Condition::ALL.iter().copied().filter(is_needed).collect();
    revisits.retain(|old| !old.steps.is_empty());
    let options = RunOptions {
        vary,
        explore: stored.explore && is_whole,
        rules,
        lockdown: stored.lockdown || context.options.origins.lockdown,
        allow_origin: [stored.allow_origin.clone(), context.options.origins.allowed.clone()].concat(),
        source: context
            .workspace()
            .readable(Path::new(&stored.source))
            .unwrap_or_else(|_| context.workspace().root.clone())
            .display()
            .to_string(),
        ..stored.clone()
    };
    let plan = Plan {
        vars: vars.clone(),
        repeats_writes: *repeats_writes,
        revisits,
        ..Plan::new(options, purpose, &context).with_design(&context)?
    };
    // The steps of a live audit bring their own login, and its open tab is in the caller's browser.
    let wanted = BrowserOptions {
        storage_state: stored.browser.storage_state.clone().filter(|_| earlier.replay.is_none()),
        ..stored.browser.clone()
    };
    let is_its_browser = earlier.replay.is_some() && context.browser.is_in_background();
    let own_browser = match conditions::launch_for(&wanted, &context) {
        _ if is_its_browser => None,
        Ok(launch) => launch.map(|launch| Arc::new(Browser::new(launch))),
        Err(failure) => return Ok(PendingRun::failed(&plan, pages, &failure)),
    };
    context.browser = own_browser.clone().unwrap_or(context.browser.clone());
    let again = async {
        match &earlier.replay {
            Some(replay) => Ok(replay::run(&context, earlier, replay, plan, vars).await),
            None => {
                scheduler::run_site(
                    &context,
                    &mut Site::reopen(pages, &plan.options, &context.project, plan.network(&context)).await?,
                    &plan,
                )
                .await
            }
        }
    };
    let again = Box::pin(again).await;
    if let Some(browser) = own_browser {
        browser.close().await;
    }
    let mut again = again?;
    again.run.options.browser = stored.browser.clone();
    again.run.follows = Some(earlier.follows.clone().unwrap_or_else(|| earlier.run.clone()));
    Ok(again)
}
