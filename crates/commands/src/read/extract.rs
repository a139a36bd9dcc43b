use pageglass_model::Failure;
use pageglass_model::text::counted;
use pageglass_model::tree::{Node, Tree, Uid};
use pageglass_page::drive::Records;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The page's repeating records, such as products, results or table rows
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Extract {
    /// A uid or a CSS selector to look in
    #[arg(value_name = "TARGET")]
    #[serde(skip)]
    word: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    /// Scroll through the page first, to load what is lazy
    #[arg(long)]
    scroll: bool,

    /// Go by the roles article, listitem and row, not by lookalike markup
    #[arg(long)]
    a11y: bool,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

fn record_of(nodes: &[Node]) -> Map<String, Value> {
    let names: Vec<&str> =
        nodes.iter().map(|node| node.name.as_str()).filter(|name| !name.is_empty()).collect();
    let lead = ["heading", "link"].iter().find_map(|role| nodes.iter().find(|node| node.role == *role));
    let fields = [
        ("uid", nodes.first().map(|node| node.uid.to_string())),
        ("title", lead.map(|node| node.name.as_str()).or(names.first().copied()).map(str::to_owned)),
        ("url", nodes.iter().find_map(|node| node.url.clone())),
        ("text", Some(names.join(" | "))),
    ];
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))).collect()
}

/// The run of sibling items that holds the most text.
fn records_in(tree: &Tree, root: Option<Uid>) -> Records {
    let runs = tree.runs_of(&["article", "listitem", "row"], root);
    let size = |run: &Vec<&[Node]>| {
        run.iter().flat_map(|item| item.iter()).map(|node| node.name.len()).sum::<usize>()
    };
    let best = runs.into_iter().filter(|run| run.len() > 1).max_by_key(size).unwrap_or_default();
    Records { count: best.len(), records: best.into_iter().map(record_of).collect() }
}

impl Verb for Extract {
    const NAME: &'static str = "extract";
    const READ_ONLY: bool = true;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.target.absorb(self.word.take())
    }

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let (page, scope) = (session.page()?, session.tab()?.scope.clone());
        if self.scroll {
            page.reader().load_lazy_content().await?;
        }
        let within = if self.target.is_given() { Some(session.locate(&self.target).await?) } else { None };
        let Records { count, records } = match self.a11y {
            true => {
                records_in(&page.reader().snapshot(&scope.frame).await?, within.map(|element| element.uid()))
            }
            false => page.reader().records(&scope, within.as_ref()).await?,
        };
        if count == 0 {
            return Err(Failure::new(
                "nothing repeats here",
                "`read` gives an article, and `text` everything.",
            ));
        }
        let mut answer = Answer::default();
        answer.set("count", count).say(Tone::Strong, counted(count, "record"));
        let rows = records.into_iter().map(Value::from).map(|record| (record.to_string(), record));
        answer.list_items("items", rows.collect(), self.paging);
        Ok(answer)
    }
}
