//! Calls that outlast a client's patience. They go on, and a later call takes their result.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use pageglass_engine::locked;
use pageglass_model::Failure;
use pageglass_model::text::abridge;
use pageglass_report::text::{Text, Tone, brief_size, fit};
use pageglass_session::progress::{Kind, Listener, Progress};
use serde_json::{Value, json};
use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;

/// Of those that have ended.
const MAX_KEPT: usize = 16;
const MAX_EARLY_FINDINGS: usize = 100;
/// For this long after its end, the same call again is taken to ask for its result, and not for a new one.
const REPEAT_WINDOW: Duration = Duration::from_secs(120);

/// How a call came by its job.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    First,
    /// Through `report`.
    Asked,
    Repeated,
}

pub type Found<T> = (Arc<Job<T>>, Look);

pub struct Job<T> {
    /// Given once it has outlasted a call.
    id: OnceLock<String>,
    tool: &'static str,
    arguments: Value,
    began: Instant,
    ended: OnceLock<Instant>,
    is_collected: AtomicBool,
    done: Arc<Mutex<Done>>,
    steps: broadcast::Sender<Step>,
    result: watch::Sender<Option<T>>,
    pub cancel: CancellationToken,
}

#[derive(Default)]
struct Done {
    /// None while it waits for its turn.
    step: Option<Step>,
    findings: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Step {
    pub done: f64,
    pub total: f64,
    pub message: String,
}

pub struct Steps {
    from: broadcast::Receiver<Step>,
    last: f64,
}

impl Steps {
    /// The protocol wants each figure larger than the one before, and a finding has none of its own.
    pub async fn next(&mut self) -> Option<Step> {
        loop {
            match self.from.recv().await {
                Ok(step) => {
                    self.last = step.done.max(self.last + 1e-6);
                    return Some(Step { done: self.last, ..step });
                }
                Err(broadcast::error::RecvError::Lagged(_)) => {}
                Err(broadcast::error::RecvError::Closed) => return None,
            }
        }
    }
}

impl<T: Clone> Job<T> {
    pub fn new(tool: &'static str, arguments: Value, cancel: CancellationToken) -> Arc<Self> {
        Arc::new(Self {
            id: OnceLock::new(),
            tool,
            arguments,
            began: Instant::now(),
            ended: OnceLock::new(),
            is_collected: false.into(),
            done: Arc::default(),
            steps: broadcast::Sender::new(64),
            result: watch::Sender::new(None),
            cancel,
        })
    }

    /// For when its turn has come.
    pub fn begin(&self) -> Listener {
        locked(&self.done).step = Some(Step::default());
        let (done, steps) = (self.done.clone(), self.steps.clone());
        Arc::new(move |Progress { done: count, total, message, kind }| {
            let mut done = locked(&done);
            let step = match kind {
                Kind::Preview => Step { message, ..done.step.clone().unwrap_or_default() },
                Kind::Step | Kind::News => Step { done: count, total, message },
            };
            if kind == Kind::Step {
                done.step = Some(step.clone());
            } else if done.findings.len() < MAX_EARLY_FINDINGS {
                done.findings.push(abridge(&step.message, 240));
            }
            let _ = steps.send(step);
        })
    }

    pub fn steps(&self) -> Steps {
        Steps { from: self.steps.subscribe(), last: -1.0 }
    }

    pub fn finish(&self, result: T) {
        let _ = self.ended.set(Instant::now());
        self.result.send_replace(Some(result));
    }

    pub async fn result(&self) -> T {
        let mut results = self.result.subscribe();
        loop {
            if let Some(result) = results.borrow_and_update().clone() {
                return result;
            }
            let _ = results.changed().await;
        }
    }

    pub fn collect(&self) {
        self.is_collected.store(true, Ordering::Relaxed);
    }

    pub fn is_late(&self) -> bool {
        self.id.get().is_some()
    }

    fn is_awaited(&self) -> bool {
        !self.is_collected.load(Ordering::Relaxed) && !self.cancel.is_cancelled()
    }

    pub fn late_note(&self) -> String {
        let age = self.began.elapsed().as_secs();
        format!(
            "This is the result of the same call from {age} s ago. If you have edited since, call it again."
        )
    }

    /// It has neither `summary` nor `findings`, so that no program can take it for a page without faults.
    pub fn status(&self, has_report: bool, budget: usize) -> (Text, Value) {
        let (done, id) = (locked(&self.done), self.id.get().map_or("", String::as_str));
        let step = match &done.step {
            None => "it waits for an earlier call".into(),
            Some(step) if step.message.is_empty() => "it is at work".into(),
            Some(step) => abridge(&step.message, 200),
        };
        let hint = match has_report {
            true => format!(
                r#"It goes on. Call `report` with {{"job":"{id}"}} to wait for its result, and add "stop":true to end it."#
            ),
            false => "It goes on. Make the same call again to wait for its result.".into(),
        };
        let (tool, seconds) = (self.tool, self.began.elapsed().as_secs());
        let Step { done: count, total, .. } = done.step.clone().unwrap_or_default();
        let render = |shown: usize| {
            let (found, mut text) = (&done.findings[..shown], Text::default());
            text.line(Tone::Strong, format!("{tool} is still running after {seconds} s: {step}"));
            found.iter().for_each(|line| _ = text.line(Tone::Plain, format!("so far: {line}")));
            text.line(Tone::Plain, &hint);
            let json = json!({ "ok": has_report, "running": true, "incomplete": true, "job": id, "tool": tool,
                "seconds": seconds, "done": count.floor(), "total": total, "step": step, "found_so_far": found, "hint": hint });
            (text, json)
        };
        fit(done.findings.len(), budget, render, brief_size)
    }
}

/// Those that have outlasted a call, the oldest first.
pub struct Jobs<T> {
    kept: Mutex<VecDeque<Arc<Job<T>>>>,
    count: AtomicU64,
}

impl<T> Default for Jobs<T> {
    fn default() -> Self {
        Self { kept: Mutex::default(), count: 0.into() }
    }
}

impl<T: Clone> Jobs<T> {
    pub fn keep(&self, job: &Arc<Job<T>>) {
        let mut kept = locked(&self.kept);
        job.id.get_or_init(|| {
            kept.push_back(job.clone());
            format!("job_{}", self.count.fetch_add(1, Ordering::Relaxed) + 1)
        });
        if kept.len() > MAX_KEPT
            && let Some(oldest) = kept.iter().position(|job| job.ended.get().is_some())
        {
            kept.remove(oldest);
        }
    }

    /// The job that a call asks after. The same call again does so too, or a client that retries would never
    /// get to the end, and would place its order twice.
    pub fn meant_by(&self, tool: &str, arguments: &Value) -> Result<Option<Found<T>>, Failure> {
        let kept = locked(&self.kept);
        let mut awaited = kept.iter().rev().filter(|job| job.is_awaited());
        let means_latest = matches!(tool, "recheck" | "fix" | "accept" | "approve")
            && ["ids", "id", "run"].iter().all(|key| arguments[key].is_null() || arguments[key] == json!([]));
        let is_auditing = |job: &&Arc<Job<T>>| job.tool == "audit" && job.ended.get().is_none();
        if let Some(id) =
            awaited.clone().find(is_auditing).and_then(|job| job.id.get()).filter(|_| means_latest)
        {
            return Err(Failure::new(
                format!("an audit is still running, and {tool} would take the one before it"),
                format!(r#"Wait for it with `report` and {{"job":"{id}"}}, or name findings by their ids."#),
            ));
        }
        if tool != "report" {
            let is_recent = |job: &Job<T>| job.ended.get().is_none_or(|end| end.elapsed() < REPEAT_WINDOW);
            let same = awaited.find(|job| job.tool == tool && job.arguments == *arguments && is_recent(job));
            return Ok(same.map(|job| (job.clone(), Look::Repeated)));
        }
        let found = match &arguments["job"] {
            // The store's latest run would pass for the result of the one that is under way.
            Value::Null if *arguments == json!({}) => awaited.find(|job| job.ended.get().is_none()),
            Value::Null => None,
            id => {
                Some(kept.iter().find(|job| job.id.get().is_some_and(|own| id == own)).ok_or_else(|| {
                    Failure::new(
                        format!("this server has no job {id}"),
                        "A job ends with its server. `report` without one shows the latest stored run.",
                    )
                })?)
            }
        };
        found.filter(|_| arguments["stop"] == true).inspect(|job| job.cancel.cancel());
        Ok(found.map(|job| (job.clone(), Look::Asked)))
    }
}
