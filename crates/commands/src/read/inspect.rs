use std::path::PathBuf;
use std::time::Instant;

use pageglass_engine::Error;
use pageglass_model::Failure;
use pageglass_model::finding::Source;
use pageglass_model::tree::{Tree, View};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Context, Tool, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use pageglass_source::Sources;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::written;

const MAX_PLACED_LINES: usize = 200;

/// The page as an accessibility tree, frames included. A uid lasts as long as its element
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Inspect {
    /// Only these roles; interactive and input stand for several
    #[arg(long, value_name = "ROLES")]
    #[serde(deserialize_with = "one_or_many")]
    filter: Vec<String>,

    /// Only this many levels
    #[arg(long, value_name = "N", alias = "depth")]
    #[serde(alias = "depth")]
    max_depth: Option<usize>,

    /// Only this node and those below it
    #[arg(long)]
    uid: Option<String>,

    /// Add the address of each link
    #[arg(long)]
    urls: bool,

    /// Scroll through the page first, to load what is lazy
    #[arg(long)]
    #[schemars(skip)]
    scroll: bool,

    /// Say where each node is written, in these sources. With --uid, that node's place is always given
    #[arg(long, value_name = "DIR")]
    #[schemars(skip)]
    source: Option<PathBuf>,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

/// The whole tree as it is now. No change to it is news after this.
pub async fn whole_tree(session: &mut Session) -> Result<Tree, Failure> {
    let tree = match session.seen() {
        Some(tree) if !session.page()?.watcher().is_blocked() => tree.clone(),
        _ => session.page()?.reader().readable_snapshot().await?,
    };
    session.has_shown(&tree);
    Ok(tree)
}

impl Inspect {
    /// Says where the chosen node is written, and with `--source` each one that is shown.
    async fn place(
        &self,
        lines: &mut [String],
        answer: &mut Answer,
        session: &mut Session,
        context: &Context,
    ) -> Result<(), Failure> {
        let (page, files) = (session.page()?, written::project_files(self.source.as_deref(), context)?);
        let mut sources = Sources::new(&page, &files, &page.url());
        if let Some(uid) = &self.uid {
            written::tell(source_of_uid(uid, session, &mut sources).await, answer);
        }
        if self.source.is_none() {
            return Ok(());
        }
        let (mut all, deadline) = (Map::new(), Instant::now() + written::PATIENCE);
        let shown = lines
            .iter_mut()
            .skip(self.paging.offset.unwrap_or(0))
            .take(self.paging.limit.unwrap_or(usize::MAX));
        for (index, line) in shown.enumerate() {
            if index == MAX_PLACED_LINES || Instant::now() > deadline {
                answer
                    .say(Tone::Caution, format!("only {index} lines were placed: use --offset for the rest"));
                break;
            }
            let uid =
                line.split_whitespace().next().unwrap_or_default().trim_start_matches("uid=").to_owned();
            if let Some(source) = source_of_uid(&uid, session, &mut sources).await {
                line.push_str(&format!("  {}", source.place()));
                all.insert(uid, json!(source));
            }
        }
        answer.set("sources", all);
        Ok(())
    }
}

async fn source_of_uid(uid: &str, session: &mut Session, sources: &mut Sources<'_>) -> Option<Source> {
    let found = session.matches(&Locator { uid: Some(uid.into()), ..Locator::default() }).await.ok()?;
    written::source_of(found.first.first()?, &*session.page().ok()?, sources).await
}

impl Verb for Inspect {
    const NAME: &'static str = "inspect";
    const ALIASES: &'static [&'static str] = &["snap", "snapshot", "tree"];
    const TOOL: Tool = Tool::Always;
    const READ_ONLY: bool = true;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.uid.as_deref().map(str::parse::<pageglass_model::tree::Uid>).transpose().map(drop)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let page = session.page()?;
        if self.scroll {
            page.reader().load_lazy_content().await?;
            session.effects(context.workspace(), true).await;
        }
        let mut tree = whole_tree(session).await?;
        let scope = session.tab()?.scope.clone();
        if !scope.is_top() && self.uid.is_none() {
            tree = page.reader().snapshot(&scope.frame).await.map_err(|error| match error {
                Error::Navigated => Failure::new("the chosen frame is gone", "Go back with `frame main`."),
                other => other.into(),
            })?;
        }
        let view = View {
            roles: split_names(&self.filter).iter().map(|role| role.to_lowercase()).collect(),
            max_depth: self.max_depth,
            root: self.uid.as_deref().map(str::parse).transpose()?,
            urls: self.urls,
        };
        let mut lines = tree.lines(&view).ok_or_else(|| {
            Failure::new(
                format!("{} is not in the tree", self.uid.as_deref().unwrap_or_default()),
                "Inspect without a uid.",
            )
        })?;
        let mut answer = Answer::default();
        answer
            .set("url", page.url())
            .set("title", &tree.title)
            .say(Tone::Strong, format!("{} {:?}", page.url(), tree.title));
        if tree.truncated {
            answer
                .set("truncated", true)
                .say(Tone::Caution, "only the first 60,000 elements and 40 frames were read");
        }
        if (self.uid.is_some() || self.source.is_some()) && !page.watcher().is_blocked() {
            Box::pin(self.place(&mut lines, &mut answer, session, context)).await?;
        }
        answer.list_lines("snapshot", lines, self.paging);
        Ok(answer)
    }
}
