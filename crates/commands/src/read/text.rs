use pageglass_model::Failure;
use pageglass_report::answer::{Answer, Paging};
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A listing is paged by lines, so none may be longer than a page.
const MAX_LINE_BYTES: usize = 1500;

/// The visible text of the page with its frames, or of one element
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Text {
    /// A uid or a CSS selector
    #[arg(value_name = "TARGET")]
    #[serde(skip)]
    word: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

/// Without empty lines, and with very long ones broken at a space.
pub fn lines_of(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for mut line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        while line.len() > MAX_LINE_BYTES {
            let most = line.floor_char_boundary(MAX_LINE_BYTES);
            let (head, rest) =
                line.split_at(line[..most].rfind(' ').filter(|space| *space > 0).unwrap_or(most));
            lines.push(head.to_owned());
            line = rest.trim_start();
        }
        lines.push(line.to_owned());
    }
    lines
}

impl Verb for Text {
    const NAME: &'static str = "text";
    const READ_ONLY: bool = true;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.target.absorb(self.word.take())?;
        self.target.selector = self
            .target
            .selector
            .take()
            .map(|css| if css == "main" { "main, [role=main]".into() } else { css });
        Ok(())
    }

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let page = session.page()?;
        let text = match self.target.is_given() {
            true => page.reader().text_of(&session.locate(&self.target).await?).await?,
            false => page.reader().text_in(&session.tab()?.scope).await?,
        };
        let mut answer = Answer::default();
        answer.list_lines("text", lines_of(&session.redactor().text(&text)), self.paging);
        Ok(answer)
    }
}
