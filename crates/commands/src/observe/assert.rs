//! One claim about the page, which holds (exit 0), does not (2), or could not be checked (1).

mod arguments;
mod comparison;
mod elements;
mod events;
mod states;

use std::time::Duration;

pub use arguments::Assert;
use arguments::What;
use pageglass_model::Failure;
use pageglass_report::Exit;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::POLL;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

/// For the look that the last moment may begin, which may wait for requests.
const LAST_LOOK: Duration = Duration::from_secs(7);

/// What one look found.
struct Reading {
    subject: String,
    /// How the actual value is to relate to the expected one, such as "contains".
    comparator: &'static str,
    expected: Value,
    actual: Value,
    held: bool,
    /// The time that records cover.
    period: Option<&'static str>,
    /// The first few records that decided it, or that came near.
    found: Vec<String>,
}

/// The inner failure is one that waiting may cure, such as a target that is not there yet.
type Look = Result<Result<Reading, Failure>, Failure>;

impl Reading {
    fn new(
        subject: impl Into<String>,
        (comparator, expected): (&'static str, Value),
        actual: impl Into<Value>,
        held: bool,
    ) -> Self {
        let (subject, actual) = (subject.into(), actual.into());
        Self { subject, comparator, expected, actual, held, period: None, found: Vec::new() }
    }
}

impl Assert {
    fn patience(&self, session: &Session) -> Duration {
        self.timeout.map_or(session.limits.patience, Duration::from_secs_f64)
    }

    async fn look(&self, session: &mut Session) -> Look {
        let page = session.page()?;
        let documents = page.watcher().mark().documents;
        let loading = || Failure::new("the page is between two documents", "`wait` for the next one first.");
        if page.watcher().is_between_documents() {
            return Ok(Err(loading()));
        }
        let is_of_the_way =
            matches!(self.what(), What::Url | What::Request | What::NoNetworkErrors | What::NoErrors);
        // The browser's own error page lacks whatever is claimed to be absent.
        if let Some(failure) = page.navigator().unreachable().filter(|_| !is_of_the_way) {
            return Ok(Err(failure));
        }
        let look = match self.what() {
            What::Url => Ok(Ok(self.read_url(session)?)),
            What::Text => self.read_text(session).await,
            What::Value => self.read_value(session).await,
            What::State | What::Visible | What::Hidden => self.read_state(session).await,
            What::Exists => self.read_count(session).await,
            What::Console => self.read_console(&page),
            What::Request => self.read_requests(&page),
            _ => self.read_errors(&page).await,
        };
        // A document that went while it was read seems to hold nothing, which proves nothing.
        let has_left = page.watcher().mark().documents != documents || page.watcher().is_between_documents();
        if has_left { Ok(Err(loading())) } else { look }
    }

    fn answer(&self, reading: Reading) -> Answer {
        let Reading { subject, comparator, expected, actual, held, period, found } = reading;
        let during = period.map(|period| format!(" {period}")).unwrap_or_default();
        let not = if self.not { "not " } else { "" };
        let relation = match comparator {
            "equals" => "to equal",
            "contains" => "to contain",
            "matches" | "pattern" => "to match",
            other => other,
        };
        let story = format!("{subject}{during}: expected {not}{relation} {expected}, found {actual}");
        let mut answer = Answer::default();
        if held {
            answer.say(Tone::Good, format!("held: {story}"));
        } else {
            let hint = match self.what() {
                What::Console => "`console` lists the messages.",
                What::Request => "`network` lists the requests.",
                what if what.is_about_errors() => {
                    "`console` and `network` tell more, and their --clear starts a new period."
                }
                _ => "`inspect` shows what is there. If it comes late, give a timeout.",
            };
            answer = Answer::failed(Failure::new(story, hint), Exit::DidNotHold);
        }
        let mut assertion = json!({ "what": self.what, "subject": subject, "comparator": comparator,
            "expected": expected, "actual": actual, "held": held });
        if self.not {
            assertion["not"] = true.into();
        }
        if let Some(period) = period {
            assertion["period"] = period.into();
        }
        for line in &found {
            answer.say(Tone::Plain, format!("  {line}"));
        }
        if !found.is_empty() {
            assertion["found"] = found.into();
        }
        answer.set("assertion", assertion);
        answer
    }
}

impl Verb for Assert {
    const NAME: &'static str = "assert";
    const ALIASES: &'static [&'static str] = &["expect"];
    const READ_ONLY: bool = true;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.normalize()
    }

    fn is_step(&self) -> bool {
        true
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    fn deadline(&self, context: &Context) -> Duration {
        let waiting = self.timeout.map(Duration::from_secs_f64).or(context.options.timeout);
        waiting.map_or(Self::DEADLINE, |waiting| waiting + LAST_LOOK)
    }

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let deadline = Instant::now() + self.patience(session);
        session.page()?.watcher().wait_for_document().await?;
        loop {
            let look = self.look(session).await?;
            let look = look.map(|reading| Reading { held: reading.held != self.not, ..reading });
            // No wait takes an error back.
            let is_final = look.as_ref().is_ok_and(|reading| reading.held || self.what().is_about_errors());
            if is_final || Instant::now() >= deadline {
                return look.map(|reading| self.answer(reading));
            }
            sleep(POLL).await;
        }
    }
}
