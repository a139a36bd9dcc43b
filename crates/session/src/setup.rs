//! Takes a config's steps in tabs of their own, to sign in or to reach a state.

use std::sync::Arc;

use pageglass_engine::engine::Emulation;
use pageglass_model::Failure;
use pageglass_model::config::Config;
use pageglass_page::Page;
use serde_json::Value;
use tempfile::TempDir;

use crate::command::{Context, Isolation};
use crate::vars::Vars;
use crate::{faults, steps, vars};

pub struct Setup {
    pub context: Context,
    pub page: Arc<Page>,
    _files: TempDir,
}

/// Gives a page that has not loaded yet the config's locale, time zone and preferences, unless it has its own.
pub async fn localize(page: &Page, config: &Config) -> Result<(), Failure> {
    page.loader().limit_loads(config.capturing.load_limit);
    let own = page.tab().emulation();
    let reduced_motion =
        config.reduced_motion.map(|is_on| if is_on { "reduce" } else { "no-preference" }.into());
    let emulation = Emulation {
        locale: own.locale.clone().or(config.locale.clone()),
        timezone: own.timezone.clone().or(config.timezone.clone()),
        color_scheme: own.color_scheme.clone().or(config.color_scheme.map(|scheme| scheme.name().to_owned())),
        reduced_motion: own.reduced_motion.clone().or(reduced_motion),
        ..own.clone()
    };
    if emulation == own {
        return Ok(());
    }
    page.tab().emulate(emulation).await.map_err(|error| {
        match error.ends_page() || matches!(error, pageglass_engine::Error::Unsupported(_)) {
            true => error.into(),
            false => Failure::new(
                error.to_string(),
                "Give the config a locale such as de-DE, and a timezone such as Europe/Berlin.",
            ),
        }
    })
}

impl Setup {
    pub async fn open(context: &Context, isolation: Isolation) -> Result<Self, Failure> {
        let files = tempfile::tempdir().map_err(|error| context.store().unwritable(&error))?;
        let context = context.isolated(Isolation { folder: Some(files.path().to_owned()), ..isolation });
        let page = context.open_page(&mut *context.session.lock().await).await?;
        localize(&page, &context.project.config).await?;
        Ok(Self { context, page, _files: files })
    }

    /// With what the server says, if it could not give the page.
    pub async fn explain(&self, failure: Failure) -> Failure {
        let session = self.context.session.lock().await;
        let Ok(page) = session.page() else { return failure };
        let failure = Box::pin(faults::explain(failure, &page, &self.context.tree())).await;
        Failure { error: session.redactor().text(&failure.error), ..failure }
    }

    /// A press that nothing came of has not led to the state, so it fails too.
    pub async fn run(
        &self,
        whose: &str,
        lines: &[Value],
        given: &Vars,
        defaults: &Vars,
    ) -> Result<(), Failure> {
        let (mut values, mut secrets) = (Vars::new(), Vars::new());
        for name in vars::names_in(lines) {
            let secret = given.get(&name).or(self.context.options.secrets.get(&name.to_lowercase()));
            secrets.extend(secret.map(|value| (name.clone(), value.clone())));
            let value = secret.or(defaults.get(&name)).ok_or_else(|| vars::missing(&name))?;
            values.insert(name, value.clone());
        }
        steps::keep_secret(&self.context, &secrets).await;
        for (number, line) in (1..).zip(lines) {
            let taken = steps::take(line, &values, &self.context).await;
            let is_press = ["click", "dblclick", "tap"].iter().any(|name| line["cmd"] == *name);
            let in_vain =
                || Failure::new("it had no effect", "Take the steps by hand to see where the page goes.");
            if let Some(Failure { error, hint, .. }) =
                taken.failure.clone().or((is_press && taken.was_in_vain()).then(in_vain))
            {
                let cmd = line["cmd"].as_str().unwrap_or_default();
                let failure = Failure::new(format!("step {number} of {whose} ({cmd}) failed: {error}"), hint);
                return Err(self.explain(failure).await);
            }
            // The next step would wait in vain for a form.
            if line["cmd"] == "goto"
                && self.page.loader().refused_status() >= Some(500)
                && self.page.loader().has_refused_document()
            {
                let failure =
                    Failure::new(format!("the page of {whose} failed"), "Look at the server's log.");
                return Err(self.explain(failure).await);
            }
            if is_press || line["cmd"] == "press" {
                // If the page has gone, the next step tells.
                let _ = self.page.development().await_compiling().await;
            }
        }
        Ok(())
    }
}
