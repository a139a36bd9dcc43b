//! One sign-in for all the pages of a run.

use pageglass_model::{Failure, config};
use pageglass_page::Page;
use pageglass_page::storage_state::StorageState;
use pageglass_store::json_file::JsonFile;
use serde_json::{Value, json};
use url::Url;

use crate::command::{Context, Isolation};
use crate::flow::FlowFile;
use crate::setup::Setup;
use crate::vars::Vars;

pub struct Login {
    pub state: StorageState,
    /// What was typed to get it, which a page may repeat.
    pub secrets: Vec<String>,
}

fn stored(file: &str, context: &Context) -> Result<StorageState, Failure> {
    StorageState::read(&context.workspace().readable(&context.project.path(file))?)
}

fn flow(file: &str, context: &Context) -> Result<FlowFile, Failure> {
    FlowFile::of(&JsonFile::read(&context.workspace().readable(&context.project.path(file))?, file)?)
}

pub fn check_files(context: &Context) -> Result<(), Failure> {
    let Some(login) = &context.project.config.login else { return Ok(()) };
    login.storage_state.as_deref().map(|file| stored(file, context)).transpose()?;
    let steps = login.flow.as_deref().map(|file| flow(file, context)).transpose()?.map(|flow| flow.steps);
    steps.iter().flatten().try_for_each(|(place, line)| {
        context.commands().check_step(line).map(drop).map_err(|failure| Failure {
            error: format!("the login's {place}: {}", failure.error),
            ..failure
        })
    })
}

impl Login {
    pub async fn give_to(&self, page: &Page) -> Result<(), Failure> {
        page.storage().add(&self.state).await?;
        page.secrets().add(self.secrets.clone());
        Ok(())
    }

    /// `isolation` is awaited only if there are steps to take, since it may start a browser.
    pub async fn obtain(
        login: &config::Login,
        base: &Url,
        given: &Vars,
        context: &Context,
        isolation: impl Future<Output = Result<Isolation, Failure>>,
    ) -> Result<Self, Failure> {
        if let Some(file) = &login.storage_state {
            return Ok(Self { state: stored(file, context)?, secrets: Vec::new() });
        }
        let (mut lines, defaults): (Vec<Value>, Vars) = match &login.flow {
            Some(file) => {
                let FlowFile { steps, vars, .. } = flow(file, context)?;
                let defaults = vars.into_iter().filter_map(|(name, value)| Some((name, value?)));
                (steps.into_iter().map(|(_, line)| line).collect(), defaults.collect())
            }
            None => (login.steps.iter().cloned().map(Value::from).collect(), Vars::new()),
        };
        if lines.first().is_none_or(|first| first["cmd"] != "goto") {
            lines.insert(0, json!({ "cmd": "goto", "url": base.as_str() }));
        }
        for line in lines.iter_mut().filter(|line| line["cmd"] == "goto") {
            // Or it would never end.
            line["login"] = false.into();
            if let Some(path) = line["url"].as_str().filter(|url| url.starts_with('/')) {
                line["url"] = format!("{}{path}", base.as_str().trim_end_matches('/')).into();
            }
        }
        let setup = Setup::open(context, isolation.await?).await?;
        setup.run("the login", &lines, given, &defaults).await?;
        let state = setup.page.storage().state().await?;
        let has_items =
            state.origins.iter().any(|one| !one.local_storage.is_empty() || !one.databases.is_empty());
        if state.cookies.is_empty() && !has_items {
            if let Some(database) = state.unsaved().first() {
                let error = format!("the login is in IndexedDB that cannot be copied: {database}");
                return Err(Failure::new(
                    error,
                    "Sign in with `goto`, and check the page with `audit --live`.",
                ));
            }
            let hint = "Check the credentials, and end its steps with a wait for what shows that it worked.";
            return Err(setup
                .explain(Failure::new(
                    "the login left no cookie and nothing in localStorage or IndexedDB",
                    hint,
                ))
                .await);
        }
        Ok(Self { state, secrets: setup.context.session.lock().await.secrets() })
    }
}
