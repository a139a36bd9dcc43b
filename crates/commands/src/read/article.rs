use dom_smoothie::{Config, Readability, TextMode};
use pageglass_model::Failure;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::lines_of;

/// With less, the parser has only handed back whatever the page had.
const MIN_ARTICLE_CHARACTERS: usize = 140;

/// The page's article, without its menus and side matter
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Read {
    /// As HTML
    #[arg(long)]
    html: bool,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Verb for Read {
    const NAME: &'static str = "read";
    const READ_ONLY: bool = true;

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let page = session.page()?;
        let (markup, url) = (page.reader().rendered_html(&session.tab()?.scope).await?, page.url());
        let parsed = tokio::task::spawn_blocking(move || {
            let config = Config { text_mode: TextMode::Formatted, ..Config::default() };
            let base = Some(url.as_str()).filter(|url| url.starts_with("http"));
            let article = Readability::new(markup.html, base, Some(config)).ok()?.parse().ok()?;
            Some((
                article.title,
                article.byline,
                article.text_content.to_string(),
                article.content.to_string(),
            ))
        });
        let article = parsed
            .await
            .ok()
            .flatten()
            .filter(|(_, _, text, _)| text.chars().count() >= MIN_ARTICLE_CHARACTERS);
        let (title, byline, text, html) = article.ok_or_else(|| {
            Failure::new(
                "the page has no article",
                "`extract` reads lists and tables, and `text` everything.",
            )
        })?;
        let mut answer = Answer::default();
        answer.say(Tone::Strong, &title).set("title", title);
        if let Some(byline) = byline {
            answer.say(Tone::Faint, &byline).set("byline", byline);
        }
        if markup.truncated {
            answer
                .set("truncated", true)
                .say(Tone::Caution, "the page is too large or too deep to be read whole");
        }
        let (key, body) = if self.html { ("html", html) } else { ("text", text) };
        answer.list_lines(key, lines_of(&session.redactor().text(&body)), self.paging);
        Ok(answer)
    }
}
