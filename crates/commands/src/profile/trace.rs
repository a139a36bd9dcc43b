use std::path::PathBuf;
use std::time::Duration;

use pageglass_engine::engine::Emulation;
use pageglass_model::artifact::LongTask;
use pageglass_model::text::{abridge, counted};
use pageglass_model::{Capability, Failure};
use pageglass_page::Page;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Command, Context};
use pageglass_source::{Sources, Tree};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Steps, Subject};
use crate::observe::emulate::slowed;

/// How long a page that has fallen quiet is still watched for a late paint or shift.
const AFTERGLOW: Duration = Duration::from_millis(1500);
const MAX_AFTERGLOWS: usize = 4;
const MAX_LISTED: usize = 5;
const FREE_TASK_MS: f64 = 50.0;

/// Profile a load or some steps: vitals, the LCP's parts, blocking time and the scripts behind it
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Trace {
    /// Loaded in a fresh tab [default: the open page, which is reloaded unless there are steps]
    url: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    steps: Steps,

    /// slow-3g, fast-3g or 4g
    #[arg(long)]
    network: Option<String>,

    /// How many times slower the CPU is
    #[arg(long, value_name = "N")]
    cpu: Option<f64>,

    /// For a url: a device such as Pixel 7, or a size such as 390x844 [default: 1440x900]
    #[arg(long, alias = "viewport")]
    #[serde(alias = "viewport")]
    device: Option<String>,

    /// Keep the raw trace in this file, for Chrome's Performance panel. It holds whole addresses
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Command for Trace {
    const NAME: &'static str = "trace";
    type Output = Answer;

    fn prepare(&mut self) -> Result<(), Failure> {
        if self.device.is_some() && self.url.is_none() {
            return Err(Failure::new(
                "only a fresh tab takes a device",
                "Give a url, or `emulate` it first.",
            ));
        }
        slowed(Emulation::default(), self.network.as_deref(), self.cpu).map(drop)
    }

    fn uses_session(&self) -> bool {
        self.url.is_none()
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let (steps, _turn) = (self.steps.read(context)?, context.browser.sole_turn().await);
        let subject = Subject::of(self.url.as_deref(), context).await?;
        if let Some(device) = &self.device {
            subject.take(&json!({ "cmd": "emulate", "action": device })).await?;
        }
        let page = subject.page().await?;
        let usual = page.tab().emulation();
        page.tab().emulate(slowed(usual.clone(), self.network.as_deref(), self.cpu)?).await?;
        let recorded = async {
            if self.out.is_some() {
                page.profiler().engine(Capability::Trace)?.begin_trace().await?;
            }
            self.record(&subject, &steps).await
        };
        let since = recorded.await;
        let raw = if self.out.is_some() {
            Some(page.profiler().engine(Capability::Trace)?.end_trace().await)
        } else {
            None
        };
        page.tab().emulate(usual).await?;
        let (page, since) = (subject.page().await?, since?);
        let mut answer = summary(&page, since, context).await?;
        if let Some(raw) = raw.transpose()? {
            let path =
                context.outputs().save_file(self.out.as_deref(), "trace.json", &raw)?.display().to_string();
            answer.say(Tone::Plain, format!("raw trace: {path}")).set("path", path);
        }
        Ok(subject.redacted(answer).await)
    }
}

impl Trace {
    /// Returns the document's time from which on it was traced, unless its load was.
    async fn record(&self, subject: &Subject<'_>, steps: &[Value]) -> Result<Option<f64>, Failure> {
        match &self.url {
            Some(url) => subject.go_to(url).await?,
            None if steps.is_empty() => subject.take(&json!({ "cmd": "reload" })).await?,
            None => {}
        }
        let (page, has_loaded) = (subject.page().await?, self.url.is_some() || steps.is_empty());
        let (start, documents) = (page.profiler().watch_vitals().await?, page.watcher().mark().documents);
        for _ in 0..if has_loaded { MAX_AFTERGLOWS } else { 0 } {
            page.loader().wait_until_idle().await?;
            let requests = page.watcher().mark().requests;
            tokio::time::sleep(AFTERGLOW).await;
            if page.watcher().mark().requests == requests {
                break;
            }
        }
        for (number, step) in (1..).zip(steps) {
            subject.take_step(number, step).await?;
            subject.page().await?.profiler().watch_vitals().await?;
        }
        Ok(Some(start).filter(|_| !has_loaded && page.watcher().mark().documents == documents))
    }
}

async fn summary(page: &Page, since: Option<f64>, context: &Context) -> Result<Answer, Failure> {
    let mut profile = page.profiler().profile(since).await?;
    profile.retain(|_, value| !value.is_null());
    if let Some(Value::Array(blocking)) = profile.get_mut("render_blocking") {
        blocking.sort_by_key(|resource| std::cmp::Reverse(resource["duration_ms"].as_u64()));
        blocking.truncate(MAX_LISTED);
    }
    if let Some(mut tasks) = page.profiler().long_tasks().await? {
        tasks.retain(|task| Some(task.at_ms) >= since);
        let from = since.or(profile["vitals"]["fcp_ms"].as_f64());
        let blocked =
            |from: f64| tasks.iter().map(|task| blocked_after(task, from)).fold(0.0, |sum, time| sum + time);
        if let Some(time) = from.map(blocked) {
            profile["vitals"]["blocking_ms"] = (time.round() as u64).into();
        }
        profile.insert("long_task_count".into(), tasks.len().into());
        profile.insert("long_tasks".into(), described(&tasks, page, context).await?.into());
    }
    let mut answer = Answer::default();
    answer.set("url", page.url());
    for line in lines(&profile) {
        answer.say(Tone::Plain, line);
    }
    for (key, value) in profile {
        answer.set(&key, value);
    }
    Ok(answer)
}

fn blocked_after(task: &LongTask, from: f64) -> f64 {
    (task.at_ms + task.duration_ms - task.at_ms.max(from) - FREE_TASK_MS).max(0.0)
}

async fn described(tasks: &[LongTask], page: &Page, context: &Context) -> Result<Vec<Value>, Failure> {
    let tree = Tree::at(context.workspace().root.clone());
    let (mut sources, mut told) = (Sources::new(page, &tree, &page.url()), Vec::new());
    for task in tasks.iter().take(MAX_LISTED) {
        let place = sources.trace(task.place.as_slice()).await?.map(|traced| traced.cause.place());
        told.push(json!({ "duration_ms": task.duration_ms.round() as u64, "at_ms": task.at_ms.round() as u64,
            "source": abridge(place.as_ref().unwrap_or(&task.url), 120), "function": task.function, "invoker": task.invoker }));
    }
    Ok(told)
}

/// "lcp 1200 ms, cls 0.1", of the keys that are there.
fn figures(object: &Value) -> String {
    let figure = |(key, value): (&String, &Value)| match key.strip_suffix("_ms") {
        Some(name) => Some(format!("{} {value} ms", name.replace('_', " "))),
        None => value.is_number().then(|| format!("{key} {value}")),
    };
    object.as_object().into_iter().flatten().filter_map(figure).collect::<Vec<_>>().join(", ")
}

fn lines(profile: &Map<String, Value>) -> Vec<String> {
    let text = |value: &Value| abridge(value.as_str().unwrap_or_default(), 100);
    let mut lines = Vec::from_iter(profile.get("vitals").map(figures));
    for (key, label) in [
        ("lcp", "largest paint"),
        ("shift", "largest shift"),
        ("inp", "slowest input"),
        ("document", "document"),
    ] {
        let line = |part: &Value| {
            format!("{}: {}", format!("{label} {}", text(&part["element"])).trim_end(), figures(part))
        };
        lines.extend(profile.get(key).map(line));
    }
    let listed = |key: &str| profile.get(key).and_then(Value::as_array).into_iter().flatten();
    lines.extend(
        listed("render_blocking")
            .map(|file| format!("blocks rendering for {} ms: {}", file["duration_ms"], text(&file["url"]))),
    );
    lines.extend(
        profile
            .get("long_task_count")
            .and_then(Value::as_u64)
            .map(|count| counted(count as usize, "long task")),
    );
    let task = |task: &Value| {
        format!("  {} ms  {} {}", task["duration_ms"], text(&task["source"]), text(&task["function"]))
    };
    lines.extend(listed("long_tasks").map(|one| task(one).trim_end().to_owned()));
    lines
}
