use pageglass_engine::Error;
use pageglass_model::Failure;
use pageglass_model::tree::{Tree, View};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Context, Tool, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
        let lines = tree.lines(&view).ok_or_else(|| {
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
        answer.list_lines("snapshot", lines, self.paging);
        Ok(answer)
    }
}
