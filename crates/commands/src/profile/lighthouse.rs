use std::path::PathBuf;
use std::sync::Arc;

use pageglass_model::artifact::LighthouseReport;
use pageglass_model::redact::Redactor;
use pageglass_model::route::path_of;
use pageglass_model::run::{PageResult, Run, RunOptions};
use pageglass_model::{Artifact, Capture, CaptureKey, Failure, Viewport};
use pageglass_report::answer::Answer;
use pageglass_report::digest::Digest;
use pageglass_report::{Output, publish};
use pageglass_rules::{Selection, Tier, findings_in};
use pageglass_services::lighthouse;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::browser::Browser;
use pageglass_session::command::{Command, Context, Isolation};
use pageglass_session::launch::Launch;
use pageglass_session::steps;
use pageglass_session::steps::replay::Replayer;
use pageglass_store::runs::empty_run;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Subject;
use crate::audit::FailOn;

const CATEGORIES: [&str; 4] = ["performance", "accessibility", "best-practices", "seo"];

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Navigation,
    Snapshot,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Device {
    #[default]
    Mobile,
    Desktop,
}

/// Run your own Lighthouse in our browser, and get its scores and failed audits as findings
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Lighthouse {
    /// A URL, a route, a file or a folder [default: the open page, with its login]
    url: Option<String>,

    /// navigation loads the page; snapshot judges it as it stands
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,

    /// Which of Lighthouse's presets
    #[arg(long, alias = "preset", value_enum, default_value_t)]
    device: Device,

    /// Report the times that were observed, and simulate no slow network or CPU
    #[arg(long, alias = "no-throttling")]
    unthrottled: bool,

    /// performance, accessibility, best-practices or seo [default: all]
    #[arg(long, alias = "categories", value_name = "NAMES")]
    #[serde(alias = "categories", deserialize_with = "one_or_many")]
    only: Vec<String>,

    /// Keep Lighthouse's own JSON report in this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Exit with 2 on a finding of this severity or worse
    #[arg(long, value_enum, default_value_t)]
    #[schemars(skip)]
    fail_on: FailOn,
}

impl Command for Lighthouse {
    const NAME: &'static str = "lighthouse";
    type Output = Box<dyn Output>;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.only = split_names(&self.only);
        match self.only.iter().find(|name| !CATEGORIES.contains(&name.as_str())) {
            Some(name) => Err(Failure::new(
                format!("Lighthouse has no category {name:?}"),
                format!("It has {}.", CATEGORIES.join(", ")),
            )),
            None => Ok(()),
        }
    }

    fn uses_session(&self) -> bool {
        self.url.is_none()
    }

    async fn run(self, context: &Context) -> Result<Box<dyn Output>, Failure> {
        // Ours talks through a pipe, so Lighthouse gets another like it, which has a port for as long as this takes.
        let launch = Launch {
            opens_port: true,
            profile: None,
            connect: None,
            reuse_session: false,
            ..context.browser.launch.clone()
        };
        let own = Arc::new(Browser::new(launch));
        let outcome = self.audit(context, &own).await;
        own.close().await;
        match outcome {
            Ok(digest) => Ok(digest.into()),
            Err(failure) if failure.error.starts_with("BLOCKED") => {
                let mut answer = Answer::from(failure).redacted(context.redactor());
                answer.set("status", "BLOCKED");
                Ok(answer.into())
            }
            Err(failure) => Err(failure),
        }
    }
}

impl Lighthouse {
    async fn audit(&self, context: &Context, own: &Arc<Browser>) -> Result<Digest, Failure> {
        let (folder, _turn) =
            (lighthouse::find(&context.workspace().root)?, context.browser.sole_turn().await);
        let subject = self.reach(context, own).await?;
        let (url, engine) = (subject.page().await?.url(), subject.context().engine().await?);
        let mut flags = json!({ "onlyCategories": if self.only.is_empty() { json!(CATEGORIES) } else { json!(self.only) } });
        if self.unthrottled {
            flags["throttlingMethod"] = "provided".into();
        }
        let order = json!({ "folder": folder, "browser": engine.debugging_url(), "url": url, "flags": flags,
            "snapshot": self.mode == Mode::Snapshot, "desktop": self.device == Device::Desktop });
        let raw = lighthouse::run(order, context.options.page_deadline).await?;
        let report = lighthouse::read(&raw)?;
        let redactor = subject.context().session.lock().await.redactor();
        let run = Run {
            browser: engine.version().into(),
            ..run_of(&report, self.url.as_ref().unwrap_or(&url), &redactor, context)
        };
        let mut digest = Digest {
            fail_on: self.fail_on.severity(),
            ..Digest::of(publish(run, &context.store().begin()?, context.store())?)
        };
        for (key, figures) in [("scores", &report.scores), ("metrics", &report.metrics)] {
            let listed: Vec<String> = figures.iter().map(|(name, value)| format!("{name} {value}")).collect();
            digest.remarks.extend((!listed.is_empty()).then(|| format!("{key}: {}", listed.join(", "))));
            digest.extra.insert(key.into(), json!(figures));
        }
        digest.remarks.extend(subject.caveat().await);
        digest.extra.insert("lighthouse".into(), report.version.into());
        if let Some(out) = &self.out {
            let path = context.outputs().save_file(Some(out), "lighthouse.json", &raw)?.display().to_string();
            digest.remarks.push(format!("Lighthouse's report: {path}"));
            digest.extra.insert("path".into(), path.into());
        }
        Ok(digest)
    }

    /// Brings the other browser to the page: with the open page's login, or for a snapshot by its steps.
    async fn reach<'a>(&self, context: &'a Context, own: &Arc<Browser>) -> Result<Subject<'a>, Failure> {
        let apart = Isolation { browser: Some(own.clone()), ..Isolation::default() };
        if let Some(url) = &self.url {
            let subject = Box::pin(Subject::fresh(url, context, Some(own.clone()))).await?;
            return subject.go_to(url).await.map(|()| subject);
        }
        let mut session = context.session.lock().await;
        let (open, redactor) = (session.page()?, session.redactor());
        let subject =
            Subject::Copied(context.isolated(Isolation { limits: session.limits.clone(), ..apart }));
        if self.mode == Mode::Navigation {
            let page = subject.context().open_page(&mut *subject.context().session.lock().await).await?;
            page.storage().add(&open.storage().state().await?).await?;
            page.secrets().add(session.secrets());
            return subject.go_to(&open.url()).await.map(|()| subject);
        }
        let history = &mut session.history;
        let (steps, secrets) = (history.portable(&redactor).0, history.variables());
        steps::keep_secret(subject.context(), &secrets).await;
        let steps = history.opening_step().into_iter().chain(steps).collect();
        let retaken =
            Replayer { steps, secrets: &secrets, repeats_writes: false }.run(subject.context()).await;
        retaken.map_err(|halt| Failure::new(halt.failure().error, "Use --mode navigation."))?;
        match path_of(&subject.page().await?.url(), context.redactor())
            == path_of(&open.url(), context.redactor())
        {
            true => Ok(subject),
            false => {
                Err(Failure::new("taking the steps again led to another page", "Use --mode navigation."))
            }
        }
    }
}

fn run_of(report: &LighthouseReport, requested: &str, redactor: &Redactor, context: &Context) -> Run {
    let config = &context.project.config;
    let is_on = |name, category| config.level_of(name, category) != Some(pageglass_model::config::Level::Off);
    let rules = Selection::of(|rule| rule.tier == Tier::Lighthouse && is_on(rule.name, rule.category.name()));
    let page = PageResult {
        final_url: Some(report.final_url.clone()),
        metrics: report.metrics.clone(),
        notes: report.warnings.clone(),
        ..PageResult::checked(requested.into())
    };
    let capture = Capture {
        lighthouse: Artifact::Present(report.clone()),
        ..Capture::new(CaptureKey::of(&page, Viewport::DESKTOP))
    };
    let findings =
        findings_in(&[capture], &rules, &path_of(&report.final_url, context.redactor()), config, false);
    let options = RunOptions { rules: rules.names(), ..RunOptions::default() };
    let mut run = Run { ok: true, pages: vec![page], findings, ..empty_run(options, context.redactor()) };

    redactor.all(&mut run);
    run
}
