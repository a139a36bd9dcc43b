use std::collections::BTreeMap;
use std::time::Duration;

use pageglass_audit::problems::{Problems, line_of, problems_of};
use pageglass_model::redact::Redactor;
use pageglass_model::route::path_of;
use pageglass_model::text::{counted, shorten};
use pageglass_model::{Failure, Finding};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::findings::brief_finding;
use pageglass_report::text::Tone;
use pageglass_session::command::{Command, Context};
use pageglass_session::progress::{Kind, Progress};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout};

/// Layout gives no event, so it is looked at this often. An error or a new document is looked at at once.
const INTERVAL: Duration = Duration::from_secs(1);
const LEAST_INTERVAL: Duration = Duration::from_millis(150);
const LOOK_DEADLINE: Duration = Duration::from_secs(15);
const LONGEST_SECONDS: f64 = 5.0 * 3600.0;
const MAX_EVENTS: usize = 1000;

/// Follow an open tab without navigating it, and tell each problem as it comes and goes
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Watch {
    /// For how long [default: until Ctrl-C; as JSON arguments, 10]
    #[arg(long, aliases = ["for", "duration"], value_name = "SECONDS")]
    #[serde(default = "brief_watch", alias = "for", alias = "duration")]
    seconds: Option<f64>,

    /// [default: the current one]
    #[arg(long, value_name = "ID")]
    #[serde(default, alias = "tab_id")]
    tab: Option<u32>,
}

fn brief_watch() -> Option<f64> {
    Some(10.0)
}

#[derive(Default)]
struct Log {
    url: String,
    open: BTreeMap<String, Finding>,
    events: Vec<(String, serde_json::Value)>,
}

impl Log {
    /// Returns the lines that are news.
    fn add(&mut self, now: Problems, redactor: &Redactor) -> Vec<String> {
        let (is_same_page, mut events) =
            (path_of(&self.url, redactor) == path_of(&now.url, redactor), Vec::new());
        if self.url != now.url {
            events.push((
                format!("at {}", shorten(&now.url, 160)),
                json!({ "event": "address", "url": now.url }),
            ));
        }
        let event = |kind: &str, finding: &Finding| {
            (
                format!("{kind}: {}", line_of(finding)),
                json!({ "event": kind, "finding": brief_finding(finding) }),
            )
        };
        let open: BTreeMap<String, Finding> =
            now.findings.iter().map(|finding| (finding.id.clone(), finding.clone())).collect();
        events.extend(
            self.open
                .values()
                .filter(|old| is_same_page && !open.contains_key(&old.id))
                .map(|old| event("gone", old)),
        );
        events.extend(
            now.findings.iter().filter(|new| !self.open.contains_key(&new.id)).map(|new| event("new", new)),
        );
        (self.url, self.open) = (now.url, open);
        self.events.extend(events.iter().take(MAX_EVENTS - self.events.len()).cloned());
        events.into_iter().map(|(line, _)| line).collect()
    }
}

impl Command for Watch {
    const NAME: &'static str = "watch";
    const READ_ONLY: bool = true;
    type Output = Answer;

    fn prepare(&mut self) -> Result<(), Failure> {
        match self.seconds.is_none_or(|seconds| (0.0..=LONGEST_SECONDS).contains(&seconds)) {
            true => Ok(()),
            false => Err(Failure::new("that is no time to watch for", "Give seconds, up to 18000.")),
        }
    }

    fn uses_session(&self) -> bool {
        true
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let page = context.page_to_follow(&mut *context.session.lock().await, self.tab).await?;
        let (started, total, mut log) =
            (Instant::now(), self.seconds.unwrap_or(LONGEST_SECONDS), Log::default());
        let end = started + Duration::from_secs_f64(total);
        let mut trouble;
        context.progress.leave_note("The tab is as it was.".into());
        loop {
            let (mark, is_last) = (page.watcher().mark(), Instant::now() >= end);
            // Other commands get their turn between two looks.
            let look = async {
                let session = context.session.lock().await;
                timeout(LOOK_DEADLINE, problems_of(&page, &session.redactor(), context)).await
            };
            match look.await.unwrap_or_else(|_| {
                Err(Failure::new("the page does not answer", "Look for an endless loop."))
            }) {
                Ok(now) => {
                    trouble = None;
                    for message in log.add(now, context.redactor()) {
                        context.progress.tell(Progress {
                            done: started.elapsed().as_secs_f64(),
                            total,
                            message,
                            kind: Kind::News,
                        });
                    }
                }
                // As while a document is on its way, or a dialog is open.
                Err(failure) => trouble = Some(failure),
            }
            if is_last || page.journal().read(|state| state.death.is_some()) {
                break;
            }
            tokio::time::sleep_until(end.min(Instant::now() + LEAST_INTERVAL)).await;
            let is_stirred = |state: &pageglass_engine::journal::State| {
                state.incidents.last_number() != mark.incidents || state.documents != mark.documents
            };
            let _ = page.journal().wait(end.min(Instant::now() + INTERVAL), is_stirred).await;
        }
        let mut answer = trouble.map_or_else(Answer::default, Answer::from).redacted(context.redactor());
        answer.say(
            Tone::Strong,
            format!(
                "watched {} for {} s: {} open",
                shorten(&log.url, 120),
                started.elapsed().as_secs(),
                counted(log.open.len(), "problem")
            ),
        );
        answer
            .set("url", &log.url)
            .set("findings", log.open.values().map(brief_finding).take(50).collect::<serde_json::Value>());
        answer.list_items("events", log.events, Paging { offset: None, limit: Some(usize::MAX) });
        Ok(answer)
    }
}
