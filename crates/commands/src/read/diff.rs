use pageglass_model::Failure;
use pageglass_model::text::counted;
use pageglass_model::tree::{self, Change};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inspect::whole_tree;

/// What changed in the tree since the last inspect, diff or goto
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Diff {
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Verb for Diff {
    const NAME: &'static str = "diff";
    const READ_ONLY: bool = true;

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let earlier = session.tab()?.inspected.clone();
        let tree = whole_tree(session).await?;
        let documents = session.page()?.watcher().mark().documents;
        let mut answer = Answer::default();
        let Some((_, before)) = earlier.as_ref().filter(|(document, _)| *document == documents) else {
            answer
                .set("document_changed", true)
                .set("diff", "")
                .say(Tone::Caution, "this is another document: `inspect` it");
            return Ok(answer);
        };
        let lines: Vec<String> =
            tree::Diff::between(before, &tree).changes.iter().map(Change::line).collect();
        // Until its last page has been read, the same diff must come back.
        if self.paging.has_more(&lines) {
            session.tab()?.inspected = earlier;
        }
        answer
            .set("document_changed", false)
            .set("count", lines.len())
            .say(Tone::Strong, counted(lines.len(), "change"));
        answer.list_lines("diff", lines, self.paging);
        Ok(answer)
    }
}
