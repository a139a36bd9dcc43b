use std::path::PathBuf;
use std::time::Duration;

use pageglass_model::{Failure, Rect};
use pageglass_page::drive::Subject;
use pageglass_report::answer::Answer;
use pageglass_report::picture;
use pageglass_report::picture::MAX_SIDE;
use pageglass_report::text::Tone;
use pageglass_session::command::{Context, Tool, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const DEFAULT_SIDE: u32 = 2000;
const WHOLE_PAGE_SIDE: u32 = 8000;
const SIDES: std::ops::RangeInclusive<u32> = 16..=16_000;
/// Text is unreadable any smaller, so a taller subject is cut instead.
const SMALLEST_SCALE: f64 = 0.4;

/// A picture of the viewport, the whole page or one element, with secrets covered
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Screenshot {
    /// The file to write; .jpg makes a JPEG [default: a new one in the store]
    #[arg(value_name = "FILE")]
    #[serde(alias = "out", alias = "file", alias = "filename")]
    #[schemars(skip)]
    path: Option<PathBuf>,

    #[arg(long, hide = true, aliases = ["filename", "path"], conflicts_with = "path")]
    #[serde(skip)]
    out: Option<PathBuf>,

    /// Only this element
    #[arg(long)]
    uid: Option<String>,

    /// The same, by CSS
    #[arg(long, value_name = "CSS")]
    selector: Option<String>,

    /// The whole page
    #[arg(long, alias = "full")]
    #[serde(alias = "full", alias = "fullPage")]
    full_page: bool,

    /// Start this many px down
    #[arg(long, value_name = "PX")]
    offset: Option<u32>,

    /// The most pixels on either side [default: 2000, or 8000 for the whole page]
    #[arg(long, value_name = "PX", alias = "max-width")]
    #[serde(alias = "max_width")]
    #[schemars(skip)]
    max_size: Option<u32>,

    /// Write a JPEG
    #[arg(long)]
    #[schemars(skip)]
    jpeg: bool,

    /// The JPEG's quality, from 1 to 100 [default: 80]
    #[arg(long)]
    #[schemars(skip)]
    quality: Option<u8>,

    #[arg(skip)]
    #[schemars(skip)]
    format: Option<String>,
}

impl Screenshot {
    fn target(&self) -> Locator {
        Locator { uid: self.uid.clone(), selector: self.selector.clone(), ..Locator::default() }
    }

    fn longest_side(&self, context: &Context) -> u32 {
        let usual = if self.full_page { WHOLE_PAGE_SIDE } else { DEFAULT_SIDE };
        self.max_size.unwrap_or(usual).min(if context.workspace().is_confined { MAX_SIDE } else { u32::MAX })
    }
}

impl Verb for Screenshot {
    const NAME: &'static str = "screenshot";
    const ALIASES: &'static [&'static str] = &["capture"];
    const TOOL: Tool = Tool::Always;
    const READ_ONLY: bool = true;
    const DEADLINE: Duration = Duration::from_secs(60);

    fn prepare(&mut self) -> Result<(), Failure> {
        self.path = self.path.take().or(self.out.take());
        let ending =
            self.path.as_ref().and_then(|path| Some(path.extension()?.to_string_lossy().to_lowercase()));
        let kind = self.format.take().or(ending);
        let refuse = |error: &str, hint: &str| Err(Failure::new(error, hint));
        match kind.as_deref() {
            Some("jpg" | "jpeg") => self.jpeg = true,
            None => self.jpeg |= self.quality.is_some(),
            Some("png") if !self.jpeg && self.quality.is_none() => {}
            Some(_) => {
                return refuse(
                    "the picture cannot be of that kind",
                    "Name a .png file, or a .jpg one for a JPEG.",
                );
            }
        }
        match self.target().is_given() && self.full_page {
            true => refuse("the picture is of an element and of the whole page", "Ask for one of them."),
            _ if self.quality.is_some_and(|quality| !(1..=100).contains(&quality)) => {
                refuse("the quality is out of range", "Give 1 to 100.")
            }
            _ if self.max_size.is_some_and(|side| !SIDES.contains(&side)) => {
                refuse("the size is out of range", "Give 16 to 16000 px.")
            }
            _ => self.target().absorb(None),
        }
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let (page, side) = (session.page()?, self.longest_side(context));
        let element =
            if self.target().is_given() { Some(session.locate(&self.target()).await?) } else { None };
        let subject = match &element {
            Some(hidden) if !hidden.brief.is_shown => {
                return Err(Failure::new(
                    format!("{} is hidden", hidden.brief.node.label(40)),
                    "Open what reveals it.",
                ));
            }
            Some(element) => Subject::Element(element),
            None if self.full_page => Subject::WholePage,
            None => Subject::Viewport,
        };
        let (offset, is_viewport) =
            (f64::from(self.offset.unwrap_or(0)), matches!(subject, Subject::Viewport));
        let part = |whole: Rect| {
            let tallest =
                if is_viewport { whole.height } else { (f64::from(side) / SMALLEST_SCALE).max(whole.width) };
            let width = whole.width.min(f64::from(*SIDES.end()));
            Rect::new(whole.x, whole.y + offset, width, (whole.height - offset).min(tallest).floor())
        };
        page.secrets().add(session.secrets());
        let shot = page.exporter().screenshot(subject, part, context.redactor()).await?;
        let quality = self.jpeg.then(|| self.quality.unwrap_or(80));
        let (bytes, (width, height)) =
            tokio::task::block_in_place(|| picture::finished(&shot, side, quality)).map_err(|error| {
                Failure::new(format!("cannot make the picture: {error}"), "Ask for a smaller one.")
            })?;
        let name = if self.jpeg { "screenshot.jpg" } else { "screenshot.png" };
        let path = context.outputs().save_file(self.path.as_deref(), name, &bytes)?;

        let mut answer = Answer::default();
        answer
            .set("path", path.display().to_string())
            .set("width", width)
            .set("height", height)
            .set("bytes", bytes.len());
        answer.say(Tone::Plain, format!("{} ({width}x{height})", path.display()));
        let (scale, end) = (f64::from(width) / shot.wanted.width, offset + shot.wanted.height);
        if (scale - 1.0).abs() > 0.005 {
            answer
                .set("scale", (scale * 1000.0).round() / 1000.0)
                .say(Tone::Faint, format!("{scale:.2} pixels for each CSS px"));
        }
        if end + 1.0 < shot.whole_height {
            answer.set("truncated", true).set("next_offset", end as u64);
            answer.say(
                Tone::Caution,
                format!("cut at {end} of {} px: ask again with offset {end}", shot.whole_height),
            );
        }
        answer.show(path);
        Ok(answer)
    }
}
