use pageglass_model::Failure;
use pageglass_model::run::{PageResult, Run, Summary};
use pageglass_model::text::{abridge, counted, shorten};
use pageglass_report::Output;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::digest::Digest;
use pageglass_report::gaps::gaps_of;
use pageglass_report::text::Tone;
use pageglass_rules::{Selection, Tier, gate};
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Command, Context, Tool};
use pageglass_store::history::trend;
use pageglass_store::history::trend::Point;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

/// Show a stored run, or what a reply left out
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// A run's id [default: latest]
    #[arg(long)]
    run: Option<String>,

    /// Only these rules or categories
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    only: Vec<String>,

    /// Skip this many groups
    #[arg(long, value_name = "N", default_value_t)]
    offset: usize,

    /// List info too
    #[arg(long)]
    info: bool,

    /// List what is new before all else
    #[arg(long)]
    #[schemars(skip)]
    new_first: bool,

    /// List the pages and their gaps
    #[arg(long)]
    pages: bool,

    /// List earlier audits' totals
    #[arg(long)]
    trend: bool,
}

impl Command for Report {
    const NAME: &'static str = "report";
    const TOOL: Tool = Tool::Always;
    const READ_ONLY: bool = true;
    type Output = Box<dyn Output>;

    async fn run(self, context: &Context) -> Result<Box<dyn Output>, Failure> {
        if self.trend {
            return Ok(list_trend(trend::read(context.store()), self.offset).into());
        }
        let mut run = context.store().load(self.run.as_deref().unwrap_or("latest"))?;
        let failed_since = context.store().failure_since(&run).filter(|_| self.run.is_none());
        if run.pages.iter().all(|page| page.cut_short.is_empty()) {
            gate::weigh(&mut run, &context.project.config);
        }
        if self.pages {
            return Ok(list_pages(&run, failed_since, self.offset).into());
        }
        let mut again = self.run.map(|id| format!(" --run {id}")).unwrap_or_default();
        if !self.only.is_empty() {
            let names = split_names(&self.only);
            let rules = Selection::choose(&names, &[], Tier::Flow, false)?;
            run.findings.retain(|finding| rules.has(&finding.rule));
            // With findings left out, it must not pass for a shard.
            (run.summary, run.shard) = (Summary::of(&run.findings), None);
            again += &format!(" --only {}", names.join(","));
        }
        let mut digest = Digest {
            offset: self.offset,
            flags: again,
            is_for_new: self.new_first,
            lists_info: self.info || !self.only.is_empty(),
            failed_since,
            ..Digest::of(run)
        };
        let points = trend::leading_to(&digest.run.run, context.store());
        if points.len() > 1 {
            let series = |count: fn(&Point) -> usize| {
                points.iter().map(|point| count(point).to_string()).collect::<Vec<_>>().join(" ")
            };
            let (critical, warning) =
                (series(|point| point.summary.critical), series(|point| point.summary.warning));
            digest.remarks.push(format!("trend, oldest first: critical {critical}; warning {warning}"));
        }
        Ok(digest.into())
    }
}

/// The failed ones first.
fn list_pages(run: &Run, failed_since: Option<String>, offset: usize) -> Answer {
    let mut pages = Vec::from_iter(&run.pages);
    pages.sort_by_key(|page| !page.is_broken());
    let lines_of = |page: &PageResult| {
        let head = match (&page.error, &page.hint) {
            (Some(error), hint) => format!("failed: {error}. {}", hint.as_deref().unwrap_or_default()),
            (None, _) => "checked".into(),
        };
        let gaps = gaps_of(page).map(|gap| format!("  not checked: {} ({})", gap.rules, gap.reason));
        let notes = page.notes.iter().map(|note| format!("  note: {note}"));
        Vec::from_iter(
            [format!("{} {head}", abridge(&page.name(), 200))].into_iter().chain(gaps).chain(notes),
        )
    };
    let notes = run.notes.iter().map(|note| format!("note: {note}"));
    let skipped = run.skipped.iter().map(|link| format!("{} skipped: {}", link.url, link.reason));
    let lines = notes.chain(pages.into_iter().flat_map(lines_of)).chain(skipped);
    let mut answer = Answer::default();
    answer
        .set("run", &run.run)
        .say(Tone::Faint, format!("{} in {}", counted(run.pages.len(), "page"), run.run));
    if let Some(line) = failed_since {
        answer.say(Tone::Bad, &line).set("note", line);
    }
    answer.list_lines("pages", lines.collect(), Paging { offset: Some(offset), limit: None });
    answer
}

fn list_trend(points: Vec<Point>, offset: usize) -> Answer {
    let row = |point: &Point| {
        let changes = point
            .changes
            .map(|changes| format!("  +{} -{}", changes.new, changes.resolved))
            .unwrap_or_default();
        let what = if point.pages == 1 { shorten(&point.target, 50) } else { counted(point.pages, "page") };
        (format!("{}  {what}: {}{changes}", point.run, point.summary), json!(point))
    };
    let mut answer = Answer::default();
    answer.say(Tone::Faint, format!("{}, the newest first", counted(points.len(), "audit")));
    answer.list_items(
        "trend",
        points.iter().rev().map(row).collect(),
        Paging { offset: Some(offset), limit: None },
    );
    answer
}
