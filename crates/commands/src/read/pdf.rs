use std::path::PathBuf;
use std::time::Duration;

use pageglass_engine::engine::Paper;
use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Size {
    #[serde(alias = "A4")]
    A4,
    #[serde(alias = "Letter")]
    Letter,
}

/// Print the page to a PDF, with secrets covered
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Pdf {
    /// The file to write [default: a new one in the store]
    #[arg(value_name = "FILE")]
    #[serde(alias = "out", alias = "file", alias = "filename")]
    path: Option<PathBuf>,

    #[arg(long, hide = true, aliases = ["filename", "path"], conflicts_with = "path")]
    #[serde(skip)]
    out: Option<PathBuf>,

    /// Unless the page sets one [default: a4]
    #[arg(long, value_enum, ignore_case = true)]
    paper: Option<Size>,

    /// Turn the paper sideways
    #[arg(long)]
    landscape: bool,

    /// Print backgrounds too
    #[arg(long)]
    background: bool,
}

impl Verb for Pdf {
    const NAME: &'static str = "pdf";
    const READ_ONLY: bool = true;
    const DEADLINE: Duration = Duration::from_secs(90);

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let inches = match self.paper {
            None | Some(Size::A4) => (8.27, 11.69),
            Some(Size::Letter) => (8.5, 11.0),
        };
        let page = session.page()?;
        page.secrets().add(session.secrets());
        let bytes = page
            .exporter()
            .pdf(
                Paper { inches, is_landscape: self.landscape, has_backgrounds: self.background },
                context.redactor(),
            )
            .await?;
        let path =
            context.outputs().save_file(self.path.as_deref().or(self.out.as_deref()), "page.pdf", &bytes)?;
        let mut answer = Answer::default();
        answer.set("path", path.display().to_string()).set("bytes", bytes.len());
        answer.say(Tone::Plain, format!("{} ({} bytes)", path.display(), bytes.len()));
        Ok(answer)
    }
}
