use std::time::Duration;

use pageglass_engine::Error;
use pageglass_model::Failure;
use pageglass_model::text::{matches_pattern, plain};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::arguments::scalar_text;
use pageglass_session::command::{CatchUp, Context, Tool, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::landing::tell_pending;
use pageglass_session::tabs::locator::{Locator, POLL};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

const DEFAULT_PATIENCE: Duration = Duration::from_secs(10);
const MAX_SECONDS: f64 = 600.0;
/// How long no request must start for the network to count as idle.
const IDLE_WINDOW: Duration = Duration::from_millis(300);
/// For the look at the page that the last moment may begin.
const LAST_LOOK: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum What {
    Text,
    Selector,
    Url,
    #[serde(alias = "network_idle", alias = "networkidle")]
    NetworkIdle,
    Time,
}

/// Wait for something, and say what changed meanwhile
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Wait {
    /// What to wait for
    #[arg(value_enum, required = true)]
    what: Option<What>,

    /// Visible text, CSS, part of the URL (* is any text), or milliseconds for time
    #[serde(deserialize_with = "scalar_text")]
    pattern: Option<String>,

    /// Wait until it is no longer so
    #[arg(long)]
    gone: bool,

    /// Seconds [default: 10]
    #[arg(skip)]
    timeout: Option<f64>,
}

impl Wait {
    fn pattern(&self) -> &str {
        self.pattern.as_deref().unwrap_or_default()
    }

    fn pause(&self) -> Option<Duration> {
        let milliseconds = self.pattern().parse().ok().filter(|ms| *ms <= MAX_SECONDS as u64 * 1000);
        milliseconds.filter(|_| self.what == Some(What::Time)).map(Duration::from_millis)
    }

    fn patience(&self, context: &Context) -> Duration {
        self.pause()
            .or(self.timeout.map(Duration::from_secs_f64))
            .or(context.options.timeout)
            .unwrap_or(DEFAULT_PATIENCE)
    }

    /// None while the page is between two documents.
    async fn holds(&self, session: &mut Session) -> Result<Option<bool>, Failure> {
        let page = session.page()?;
        if page.watcher().is_between_documents() {
            return Ok(None);
        }
        Ok(match self.what {
            Some(What::Text) => match page.reader().text_in(&session.tab()?.scope).await {
                Err(Error::Navigated) => None,
                text => Some(plain(&text?).to_lowercase().contains(&plain(self.pattern()).to_lowercase())),
            },
            Some(What::Selector) => {
                let found = session.matches(&Locator::of_word(self.pattern())).await?;
                Some(found.first.iter().any(|element| element.brief.is_shown))
            }
            _ => Some(matches_pattern(&page.url(), self.pattern())),
        })
    }

    async fn until_it_holds(&self, session: &mut Session, deadline: Instant) -> Result<bool, Failure> {
        while self.holds(session).await? != Some(!self.gone) {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            sleep(POLL).await;
        }
        Ok(true)
    }
}

/// Streams never count, and nor does a request that has been open for 5 s.
async fn until_idle(session: &Session, deadline: Instant) -> Result<bool, Failure> {
    let page = session.page()?;
    while Instant::now() < deadline {
        page.watcher().wait_for_requests(0, deadline).await?;
        let count = page.watcher().mark().requests;
        let stirred =
            page.journal().wait(Instant::now() + IDLE_WINDOW, |state| state.request_count() != count).await?;
        if !stirred && page.journal().read(|state| state.busy_until().is_none()) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Verb for Wait {
    const NAME: &'static str = "wait";
    const TOOL: Tool = Tool::Always;
    const READ_ONLY: bool = true;

    fn prepare(&mut self) -> Result<(), Failure> {
        let refuse = |error: &str, hint: &str| Err(Failure::new(error, hint));
        match self.what {
            None => refuse("wait needs a what", "Give text, selector, url, network-idle or time."),
            _ if self.timeout.is_some_and(|seconds| !(0.0..=MAX_SECONDS).contains(&seconds)) => {
                refuse("the timeout is out of range", "Give it in seconds, up to 600.")
            }
            Some(What::Time) if self.pause().is_none() => {
                refuse("wait time needs a length", "Give milliseconds, up to 600000.")
            }
            Some(What::Text | What::Selector | What::Url) if self.pattern().trim().is_empty() => {
                refuse("wait needs a pattern", "Give the text, the selector or part of the URL.")
            }
            _ => Ok(()),
        }
    }

    fn is_step(&self) -> bool {
        true
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    fn deadline(&self, context: &Context) -> Duration {
        self.patience(context) + LAST_LOOK
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let (page, started, patience) = (session.page()?, Instant::now(), self.patience(context));
        let has_come = match self.what {
            Some(What::Time) => page.journal().wait(started + patience, |_| false).await.map(|_| true)?,
            Some(What::NetworkIdle) => until_idle(session, started + patience).await?,
            _ => self.until_it_holds(session, started + patience).await?,
        };
        let (waited, mut answer) = (started.elapsed().as_millis() as u64, Answer::default());
        if has_come {
            answer.say(Tone::Good, format!("waited {waited} ms"));
        } else {
            let awaited = match (self.what, self.gone) {
                (Some(What::NetworkIdle), _) => "the network to be idle".into(),
                (_, true) => format!("{:?} to go", self.pattern()),
                (_, false) => format!("{:?}", self.pattern()),
            };
            let error = format!(
                "timed out after {} s waiting for {awaited}, at {}",
                patience.as_secs_f64(),
                page.url()
            );
            answer = Failure::new(error, "`inspect` shows what is there. A longer timeout may help.").into();
        }
        answer.set("waited_ms", waited);
        let effects = session.effects(context.workspace(), true).await;
        if let Some(url) = &effects.url {
            answer.set("url", url).say(Tone::Strong, url);
        }
        effects.tell(&mut answer);
        if !has_come || self.what == Some(What::NetworkIdle) {
            tell_pending(&page.watcher().pending_requests(0), &mut answer);
        }
        Ok(answer)
    }
}
