use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pageglass_engine::engine::{DownloadWatch, Progress, Transfer};
use pageglass_engine::scratch::Scratch;
use pageglass_model::Failure;
use pageglass_model::text::{counted, plain, shorten};
use pageglass_model::tree::Uid;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::action::{Action, ActionOptions, Refusal, reply};
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use pageglass_store::outputs::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::act::click::{Press, press};

const DEFAULT_MAX_BYTES: u64 = 100 << 20;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(120);
const MAX_SECONDS: f64 = 3600.0;
/// For a page that has nothing under way to begin a download after all.
const BEGINNING_PATIENCE: Duration = Duration::from_secs(3);

/// Save a URL with the page's cookies, or the file that a click brings
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Download {
    /// A URL or a path on the open site; or a uid or #id to click
    #[arg(value_name = "URL|TARGET")]
    #[serde(skip)]
    word: Option<String>,

    /// A URL, or a path on the open site
    #[arg(long)]
    url: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    /// The file or folder to write [default: in the store]
    #[arg(long, short, aliases = ["path", "output", "filename"], value_name = "PATH")]
    #[serde(alias = "path", alias = "output", alias = "filename", alias = "file")]
    out: Option<PathBuf>,

    /// Give up on a larger file [default: 100 MiB]
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,

    /// Seconds [default: 120]
    #[arg(skip)]
    timeout: Option<f64>,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

fn not_downloaded(failure: Failure) -> Answer {
    let mut answer = Answer::from(failure);
    answer.set("downloaded", false);
    answer
}

fn address(given: &str, page_url: &str) -> Result<Url, Failure> {
    let after_colon = given.split('/').next().and_then(|start| start.rsplit_once(':'));
    let has_port = after_colon.is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let whole = if has_port { format!("http://{given}") } else { given.to_owned() };
    let url = Url::options().base_url(Url::parse(page_url).ok().as_ref()).parse(&whole).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https" | "blob" | "data")).ok_or_else(|| {
        let hint = "Give an http, https, blob or data URL, or a path on the open site.";
        Failure::new(format!("{:?} is not an address to download", shorten(given, 200)), hint)
    })
}

async fn has_begun(watch: &mut DownloadWatch, deadline: Instant) -> bool {
    timeout_at(deadline, watch.first.wait_for(Option::is_some)).await.is_ok_and(|begun| begun.is_ok())
}

/// Whole or not at all, and for its owner's eyes only.
fn copy_privately(from: &Path, to: &Path) -> io::Result<u64> {
    let mut copy = tempfile::NamedTempFile::new_in(to.parent().unwrap_or(to))?;
    let bytes = io::copy(&mut File::open(from)?, copy.as_file_mut())?;
    copy.persist(to).map(|_| bytes).map_err(|error| error.error)
}

/// A popup that opened for the download alone is closed, and not spoken of.
async fn tell_other_effects(answer: &mut Answer, reads_tree: bool, session: &mut Session, context: &Context) {
    let earlier: Vec<u32> = session.tabs.iter().map(|tab| tab.id).collect();
    let mut effects = session.effects(context.workspace(), reads_tree).await;
    let is_shown = |id: u32| session.tabs.iter().any(|tab| tab.id == id && tab.page.url() != "about:blank");
    let tab_of = |json: &Value| json["tab"].as_u64().and_then(|id| u32::try_from(id).ok());
    let mut empty = Vec::new();
    effects.events.retain(|(key, (_, json))| {
        let spare = tab_of(json).filter(|id| !earlier.contains(id) && !is_shown(*id));
        empty.extend(spare);
        *key != "downloads" && spare.is_none()
    });
    empty.into_iter().for_each(|id| drop(session.close_tab(id)));
    effects.tell(answer);
}

impl Download {
    fn given_patience(&self, context: &Context) -> Option<Duration> {
        self.timeout.map(Duration::from_secs_f64).or(context.options.timeout)
    }

    fn max_bytes(&self) -> u64 {
        self.max_bytes.unwrap_or(DEFAULT_MAX_BYTES)
    }

    async fn save(
        &self,
        watch: &mut DownloadWatch,
        deadline: Instant,
        context: &Context,
    ) -> Result<Answer, Failure> {
        let has_ended =
            |first: &Option<Transfer>| first.as_ref().is_some_and(|one| one.progress != Progress::UnderWay);
        let _ = timeout_at(deadline, watch.first.wait_for(has_ended)).await.map(drop);
        let first = watch.first.borrow().clone();
        let Transfer { name, url, file, progress, others } =
            first.ok_or_else(|| Failure::new("no download began", "Check the address."))?;
        let shown = shorten(&plain(&name), 200);
        let (cause, hint) = match progress {
            Progress::Complete => {
                let path = context.outputs().free_path(self.out.as_deref(), &name, Kind::Download)?;
                let bytes =
                    tokio::task::block_in_place(|| copy_privately(&file, &path)).map_err(|error| {
                        Failure::new(
                            format!("cannot write {}: {error}", path.display()),
                            "Name another path.",
                        )
                    })?;
                context.outputs().note_written(&path, Kind::Download);
                let mut answer = Answer::default();
                answer.set("downloaded", true).set("path", path.to_string_lossy()).set("bytes", bytes);
                answer.set("name", &shown).set("url", shorten(&url, 200));
                answer.say(Tone::Good, format!("saved {shown:?}, {bytes} bytes, to {}", path.display()));
                if others > 0 {
                    let line = format!("cancelled {} that began after it", counted(others, "download"));
                    answer.set("cancelled", others).say(Tone::Caution, line);
                }
                return Ok(answer);
            }
            Progress::TooLarge => (format!("is larger than {} bytes", self.max_bytes()), "Raise max_bytes."),
            Progress::UnderWay => ("did not arrive in time".into(), "Give a longer timeout."),
            Progress::Failed => ("broke off".into(), "Check the server, then try again."),
        };
        Err(Failure::new(format!("{shown:?} {cause}, so nothing was saved"), hint))
    }

    async fn by_url(
        &self,
        given: &str,
        watch: &mut DownloadWatch,
        deadline: Instant,
        session: &Session,
        context: &Context,
    ) -> Result<Answer, Failure> {
        let page = session.page()?;
        let url = address(given, &page.url())?;
        let silent = |_| Failure::new(format!("{url} did not answer in time"), "Give a longer timeout.");
        let _helper = match url.scheme() {
            "blob" | "data" => page.driver().download_from_page(url.as_str()).await.map(|()| None)?,
            _ => Some(timeout_at(deadline, page.request_download(url.as_str())).await.map_err(silent)??),
        };
        let has_begun = has_begun(watch, Instant::now() + BEGINNING_PATIENCE).await;
        self.save(watch, if has_begun { deadline } else { Instant::now() }, context).await
    }

    async fn by_click(
        &self,
        watch: &mut DownloadWatch,
        deadline: Instant,
        session: &mut Session,
        context: &Context,
    ) -> Result<Answer, Refusal> {
        let idle = self.given_patience(context).unwrap_or(session.limits.patience.max(BEGINNING_PATIENCE));
        let mut action = Action::begin(session, context, self.manner)?;
        let (element, requests) = (action.locate(&self.target).await?, action.page.watcher().mark().requests);
        let at = self.target.xy.map(|[x, y]| (x, y));
        if !press(&mut action, &element, Press { at, ..Press::default() }).await? {
            return action.finish().await;
        }
        // A server may take long to make the file, and a script may fetch it first.
        let mut was_busy = true;
        while was_busy && Instant::now() < deadline {
            let is_busy = || !action.page.watcher().pending_requests(requests).is_empty();
            if has_begun(watch, (Instant::now() + idle).min(deadline)).await {
                break;
            }
            was_busy = is_busy();
        }
        action.rest().await?;
        if watch.first.borrow().is_none() {
            let error = format!("no download began after the click on {}", element.brief.node.label(40));
            let mut answer = not_downloaded(Failure::new(
                error,
                "The click had its other effects. A longer timeout may help.",
            ));
            answer.merge(action.finish().await?);
            return Ok(answer);
        }
        let mut answer = self.save(watch, deadline, context).await.unwrap_or_else(not_downloaded);
        let _ = action.page.watcher().end(&element.scope.frame, false).await;
        let checks = action.checks();
        tell_other_effects(&mut answer, checks, session, context).await;
        Ok(answer)
    }
}

impl Verb for Download {
    const NAME: &'static str = "download";

    fn prepare(&mut self) -> Result<(), Failure> {
        let is_target = |word: &mut String| {
            let is_class = word.starts_with('.') && !word.contains('/');
            is_class
                || word.starts_with('#')
                || word.contains('[') && !word.contains("://")
                || word.parse::<Uid>().is_ok()
        };
        self.target.absorb(self.word.take_if(is_target))?;
        let ways = [self.word.is_some(), self.url.is_some(), self.target.is_given()];
        self.url = self.url.take().or(self.word.take()).filter(|url| !url.trim().is_empty());
        if ways.into_iter().filter(|is_given| *is_given).count() != 1 || (self.url.is_none() && !ways[2]) {
            return Err(Failure::new(
                "download needs exactly one of a url and a target",
                "Give a URL, or what to click.",
            ));
        }
        if self.timeout.is_some_and(|seconds| !(0.0..=MAX_SECONDS).contains(&seconds)) {
            return Err(Failure::new("the timeout is out of range", "Give it in seconds, up to 3600."));
        }
        Ok(())
    }

    fn deadline(&self, context: &Context) -> Duration {
        self.given_patience(context).unwrap_or(DEFAULT_PATIENCE) + Self::DEADLINE
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        // A path that may not be written is refused before anything is clicked.
        context.outputs().free_path(self.out.as_deref(), "", Kind::Download)?;
        let page = if self.url.is_some() { context.open_page(session).await? } else { session.page()? };
        page.require_shared_disk("save a download")?;
        let deadline = Instant::now() + self.given_patience(context).unwrap_or(DEFAULT_PATIENCE);
        let scratch = Scratch::create(&std::env::temp_dir(), "pageglass-download-").map_err(|error| {
            Failure::new(
                format!("cannot make a temporary folder: {error}"),
                "Set TMPDIR to a writable folder.",
            )
        })?;
        let mut watch = page.tab().watch_downloads(scratch.path(), self.max_bytes()).await?;
        let Some(url) = &self.url else {
            return reply(self.by_click(&mut watch, deadline, session, context)).await;
        };
        let mut answer =
            self.by_url(url, &mut watch, deadline, session, context).await.unwrap_or_else(not_downloaded);
        tell_other_effects(&mut answer, false, session, context).await;
        Ok(answer)
    }
}
