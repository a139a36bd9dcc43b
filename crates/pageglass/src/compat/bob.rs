//! bob-in-browser's nine tools.

use std::path::{Path, PathBuf};

use pageglass_engine::locked;
use pageglass_model::text::{abridge, shorten};
use pageglass_model::{EngineName, Failure, Finding};
use pageglass_project::Project;
use pageglass_project::config::Choice;
use pageglass_project::environment::setting;
use pageglass_session::arguments::scalar_text;
use pageglass_session::command::Context;
use pageglass_session::launch::Launch;
use pageglass_store::json_file::{items, words};
use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Memory, PeerReply, PeerTool, Translation, ask, reply_to, run_of, tool};

pub const TOOLS: &[PeerTool] = &[
    tool::<OpenPage>(),
    tool::<Screenshot>(),
    tool::<CheckResponsive>(),
    tool::<AuditDesign>(),
    tool::<ReadConsole>(),
    tool::<ReadNetworkErrors>(),
    tool::<GetPageText>(),
    tool::<Interact>(),
    tool::<CloseBrowser>(),
];

const CHECKS: [(&str, &str); 6] = [
    ("OVERFLOW", "layout_overflow"),
    ("SMALL TAP TARGET", "tap_target_small"),
    ("LOW CONTRAST", "contrast_low"),
    ("MISSING ALT", "img_missing_alt"),
    ("TINY TEXT", "text_tiny"),
    ("CLIPPED", "layout_clipped"),
];
const TOLD_OF_A_CHECK: usize = 8;
const TARGET_PX: f64 = 44.0;
const TEXT_PX: f64 = 12.0;
const USUAL_WIDTHS: [u32; 3] = [390, 768, 1280];
const USUAL_LIMIT: usize = 50;
const ALL_RECORDS: usize = 100_000;

pub fn adjust(launch: &mut Launch) -> Result<(), Failure> {
    if let Some(name) = setting(&["BOB_BROWSER_ENGINE"]).filter(|_| launch.engine.is_empty()) {
        let unknown = |_| {
            Failure::new(format!("BOB_BROWSER_ENGINE is {name:?}"), "Set it to chromium, firefox or webkit.")
        };
        launch.engine.push(serde_json::from_value(name.to_lowercase().into()).map_err(unknown)?);
    }
    if let Some(address) = setting(&["BOB_BROWSER_CDP_URL"]).filter(|_| launch.connect.is_none()) {
        (launch.connect, launch.reuse_session) = (Some(address), true);
    }
    launch.headed |=
        launch.connect.is_none() && setting(&["BOB_BROWSER_HEADLESS"]).is_some_and(|value| value == "false");
    Ok(())
}

/// It has no config file, but what ours says is secret stays so.
fn own(context: &Context, memory: &Memory) -> Result<Context, Failure> {
    let mut project = Project::new(context.workspace().clone(), context.store().clone(), Choice::Settled);
    project.config.redact = context.configured()?.project.config.redact.clone();
    project.config.thresholds.min_target_px = Some(TARGET_PX);
    project.config.thresholds.min_text_px = Some(TEXT_PX);
    let (mut own, engine) = (context.for_project(project), *locked(&memory.engine));
    own.options.engines = vec![engine.unwrap_or(context.engine_name())];
    Ok(own)
}

/// Returns the viewport's width.
async fn resize(width: Option<u32>, context: &Context) -> Result<u32, Failure> {
    let page = context
        .session
        .lock()
        .await
        .page()
        .map_err(|failure| Failure { hint: "Call open_page first.".into(), ..failure })?;
    if let Some(width) = width {
        ask(json!({ "cmd": "emulate", "width": width, "height": page.viewport().height }), context).await?;
    }
    Ok(page.viewport().width)
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Readiness {
    Load,
    DomContentLoaded,
    NetworkIdle,
}

/// Open a page, with empty console and network logs. Call this first
#[derive(Deserialize, JsonSchema)]
struct OpenPage {
    /// An address, or a file in the workspace
    url: String,
    /// [default: 1280]
    width: Option<u32>,
    /// [default: 900]
    height: Option<u32>,
    /// [default: networkidle]
    wait_until: Option<Readiness>,
    /// Another one restarts the browser [default: chromium]
    engine: Option<EngineName>,
}

impl Translation for OpenPage {
    const NAME: &'static str = "open_page";

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let (engine, launch) = (self.engine.unwrap_or(context.engine_name()), &context.browser.launch);
        if engine != own(context, memory)?.engine_name() {
            context.browser.engine(engine).await?;
            context.session.lock().await.close();
        }
        *locked(&memory.engine) = Some(engine);
        let context = &own(context, memory)?;
        let (width, height) = (self.width.unwrap_or(1280), self.height.unwrap_or(900));
        ask(json!({ "cmd": "emulate", "width": width, "height": height }), context).await?;
        // These fail only where no page has been open, which leaves nothing to forget.
        for log in ["console", "network"] {
            let _ = ask(json!({ "cmd": log, "clear": true, "limit": 1 }), context).await;
        }
        let page = ask(json!({ "cmd": "goto", "url": self.url }), context).await?;
        if self.wait_until.is_none_or(|until| until == Readiness::NetworkIdle) {
            // A page that polls is open all the same.
            let _ = ask(json!({ "cmd": "wait", "what": "network-idle", "timeout": 5 }), context).await;
        }
        let [url, title, status] = ["url", "title", "status"].map(|key| words(&page[key]));
        let mode = if launch.connect.is_some() { "attached" } else { "launched" };
        Ok(format!("Opened {url}\nTitle: {title}\nStatus: {status}\nEngine: {engine}\nMode: {mode}\nViewport: {width}x{height}").into())
    }
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Format {
    Jpeg,
    Png,
}

/// A picture of the page. A PNG of it is saved too
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default)]
struct Screenshot {
    /// Resize the viewport first
    width: Option<u32>,
    /// The whole page
    full_page: bool,
    /// Only this element
    selector: Option<String>,
    /// Of the picture in the reply [default: jpeg]
    format: Option<Format>,
}

impl Translation for Screenshot {
    const NAME: &'static str = "screenshot";

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let context = &own(context, memory)?;
        let width = resize(self.width, context).await?;
        let line = json!({ "cmd": "screenshot", "selector": self.selector, "full_page": self.full_page && self.selector.is_none() });
        let taken = PathBuf::from(words(&ask(line, context).await?["path"]));
        let (saved, shown) = tokio::task::block_in_place(|| keep(&taken, self.format != Some(Format::Png)))
            .map_err(|error| {
            Failure::new(
                format!("cannot save the screenshot: {error}"),
                "Check BOB_BROWSER_OUT, and the room on the disk.",
            )
        })?;
        let text =
            format!("Screenshot at {width}px in {}, saved as {}", context.engine_name(), saved.display());
        Ok(PeerReply { pictures: vec![shown], ..text.into() })
    }
}

/// The PNG where it is kept, and the picture for the reply.
fn keep(taken: &Path, as_jpeg: bool) -> image::ImageResult<(PathBuf, PathBuf)> {
    let (mut saved, shown) = (taken.to_owned(), taken.with_extension(if as_jpeg { "jpg" } else { "png" }));
    if as_jpeg {
        image::open(taken)?.into_rgb8().save(&shown)?;
    }
    if let Some(folder) = setting(&["BOB_BROWSER_OUT"]) {
        std::fs::create_dir_all(&folder)?;
        saved = pageglass_store::outputs::unused_path(
            folder.as_ref(),
            &taken.file_name().unwrap_or_default().to_string_lossy(),
        );
        std::fs::copy(taken, &saved)?;
    }
    Ok((saved, shown))
}

/// Audit and picture the page at several widths
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default)]
struct CheckResponsive {
    /// [default: 390, 768 and 1280]
    widths: Vec<u32>,
    /// Picture the whole page
    full_page: bool,
    /// [default: true]
    include_images: Option<bool>,
}

impl Translation for CheckResponsive {
    const NAME: &'static str = "check_responsive";

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let mut said = PeerReply::default();
        for &width in if self.widths.is_empty() { &USUAL_WIDTHS[..] } else { &self.widths } {
            said.lines.extend(AuditDesign { width: Some(width) }.run(context, memory).await?.lines);
            if self.include_images != Some(false) {
                let shot = Screenshot { full_page: self.full_page, ..Screenshot::default() }
                    .run(context, memory)
                    .await?;
                said.lines.extend(shot.lines);
                said.pictures.extend(shot.pictures);
            }
            said.lines.push(String::new());
        }
        Ok(said)
    }
}

/// Check the page as it stands for overflow, small targets, low contrast, missing alt, tiny and clipped text
#[derive(Deserialize, JsonSchema)]
struct AuditDesign {
    /// [default: the viewport's]
    width: Option<u32>,
}

impl Translation for AuditDesign {
    const NAME: &'static str = "audit_design";

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let context = &own(context, memory)?;
        let width = resize(self.width, context).await?;
        let line =
            json!({ "cmd": "audit", "live": true, "width": width, "only": CHECKS.map(|(_, rule)| rule) });
        let (run, _) = run_of(line, context).await?;
        let mut lines =
            vec![format!("Viewport {width}px — {} issue(s) [{}]", run.findings.len(), context.engine_name())];
        let told = |finding: &&Finding| {
            let cause =
                finding.cause.as_ref().map(|cause| format!(" [{}]", cause.place())).unwrap_or_default();
            format!(
                "{} {}{cause}",
                shorten(finding.selector.as_deref().unwrap_or_default(), 80),
                shorten(&finding.message, 160)
            )
        };
        for (label, rule) in CHECKS {
            let own: Vec<&Finding> = run.findings.iter().filter(|finding| finding.rule == rule).collect();
            let listed: Vec<String> = own.iter().take(TOLD_OF_A_CHECK).map(told).collect();
            lines
                .extend((!own.is_empty()).then(|| format!("{label} ({}): {}", own.len(), listed.join("; "))));
        }
        let gaps = run.pages.iter().flat_map(|page| &page.not_checked);
        lines.extend(gaps.map(|gap| format!("NOT CHECKED: {} ({})", gap.rule, gap.reason)));
        Ok(PeerReply { lines, ..PeerReply::default() })
    }
}

/// Each as `[level] text`.
async fn messages(level: Option<&str>, context: &Context) -> Result<Vec<String>, Failure> {
    let log = ask(json!({ "cmd": "console", "level": level, "limit": ALL_RECORDS }), context).await?;
    let line = |entry: &Value| {
        let source = entry["source"].as_str().map(|source| format!(" ({source})")).unwrap_or_default();
        format!(
            "[{}] {}{source}",
            words(&entry["level"]).replace("exception", "pageerror"),
            shorten(&words(&entry["message"]), 500)
        )
    };
    Ok(items(&log["messages"]).iter().map(line).collect())
}

fn last_of(mut lines: Vec<String>, limit: Option<usize>, if_none: &str) -> PeerReply {
    lines.drain(..lines.len().saturating_sub(limit.unwrap_or(USUAL_LIMIT)));
    if lines.is_empty() { if_none.to_owned().into() } else { PeerReply { lines, ..PeerReply::default() } }
}

/// Console messages and uncaught errors since open_page
#[derive(Deserialize, JsonSchema)]
struct ReadConsole {
    /// A regular expression, in any case
    pattern: Option<String>,
    /// log, info, warning, error, debug or pageerror
    level: Option<String>,
    /// The last so many [default: 50]
    limit: Option<usize>,
}

impl Translation for ReadConsole {
    const NAME: &'static str = "read_console";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let pattern =
            RegexBuilder::new(self.pattern.as_deref().unwrap_or_default()).case_insensitive(true).build();
        let pattern = pattern.map_err(|error| {
            Failure::new(format!("the pattern is no regular expression: {error}"), "Correct it.")
        })?;
        let level = self.level.map(|level| level.replace("pageerror", "exception"));
        let mut lines = messages(level.as_deref(), &own(context, memory)?).await?;
        lines.retain(|line| line.split_once("] ").is_some_and(|(_, text)| pattern.is_match(text)));
        Ok(last_of(lines, self.limit, "No console messages."))
    }
}

/// Failed requests, and those answered with 4xx or 5xx, since open_page
#[derive(Deserialize, JsonSchema)]
struct ReadNetworkErrors {
    /// The last so many [default: 50]
    limit: Option<usize>,
}

impl Translation for ReadNetworkErrors {
    const NAME: &'static str = "read_network_errors";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let log =
            ask(json!({ "cmd": "network", "failed": true, "limit": ALL_RECORDS }), &own(context, memory)?)
                .await?;
        let line = |request: &Value| {
            let outcome =
                words(if request["status"].is_null() { &request["error"] } else { &request["status"] });
            format!("{outcome} {} {}", words(&request["method"]), words(&request["url"]))
        };
        Ok(last_of(items(&log["requests"]).iter().map(line).collect(), self.limit, "No network errors."))
    }
}

/// The page's visible text
#[derive(Deserialize, JsonSchema)]
struct GetPageText {
    /// Only this element's
    selector: Option<String>,
    /// [default: 4000]
    max_chars: Option<usize>,
}

impl Translation for GetPageText {
    const NAME: &'static str = "get_page_text";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let first = self.selector.as_ref().map(|_| 0);
        let text = words(
            &ask(json!({ "cmd": "text", "selector": self.selector, "nth": first }), &own(context, memory)?)
                .await?["text"],
        );
        let kept: String = text.chars().take(self.max_chars.unwrap_or(4000)).collect();
        Ok(if kept.len() < text.len() { format!("{kept}\n[cut: raise max_chars for more]") } else { kept }
            .into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Click,
    Fill,
    Hover,
    Press,
    Scroll,
    Wait,
}

/// Bring the page to a state, and say what happened and which errors came with it
#[derive(Deserialize, JsonSchema)]
struct Interact {
    /// What to do
    action: Action,
    /// For click, fill and hover
    selector: Option<String>,
    /// Text to fill, a key to press, px to scroll or ms to wait
    #[serde(default, deserialize_with = "scalar_text")]
    value: Option<String>,
}

impl Translation for Interact {
    const NAME: &'static str = "interact";

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let (context, Self { action, selector, value }) = (&own(context, memory)?, self);
        let on_first = |cmd: &str, value: Option<&str>| match selector
            .as_deref()
            .and_then(|own| own.strip_prefix("text="))
        {
            Some(text) => {
                json!({ "cmd": cmd, "text": text.trim_matches(['"', '\'']), "nth": 0, "value": value })
            }
            None => {
                json!({ "cmd": cmd, "nth": selector.as_ref().map(|_| 0), "selector": selector, "value": value })
            }
        };
        let distance: Option<i64> =
            value.as_deref().and_then(|value| value.trim_end_matches("px").parse().ok());
        let line = match action {
            Action::Click => on_first("click", None),
            Action::Hover => on_first("hover", None),
            Action::Fill => on_first("fill", Some(value.as_deref().unwrap_or_default())),
            Action::Press => json!({ "cmd": "press", "key": value, "selector": selector }),
            Action::Scroll if selector.is_some() && distance.is_none() => on_first("scroll", None),
            Action::Scroll => {
                json!({ "cmd": "scroll", "direction": if distance < Some(0) && distance.is_some() { "up" } else { "down" }, "px": distance.map(i64::unsigned_abs) })
            }
            Action::Wait if selector.is_some() => {
                json!({ "cmd": "wait", "what": "selector", "pattern": selector })
            }
            Action::Wait => {
                json!({ "cmd": "wait", "what": "time", "pattern": value.as_deref().unwrap_or("500") })
            }
        };
        let errors = || messages(Some("error,exception"), context);
        let known = errors().await?.len();
        let mut said = PeerReply::from(abridge(&reply_to(line, context).await?.text(1500).plain(), 2000));
        said.lines.extend(
            errors()
                .await?
                .into_iter()
                .skip(known)
                .take(USUAL_LIMIT)
                .map(|error| format!("New console error: {error}")),
        );
        Ok(said)
    }
}

/// Close the browser
#[derive(Deserialize, JsonSchema)]
struct CloseBrowser {}

impl Translation for CloseBrowser {
    const NAME: &'static str = "close_browser";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        Ok(reply_to(json!({ "cmd": "close" }), context).await?.text(500).plain().into())
    }
}
