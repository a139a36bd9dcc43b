use pageglass_audit::problems::{Problems, line_of, problems_of};
use pageglass_model::redact::Redactor;
use pageglass_model::route::path_of;
use pageglass_model::run::Summary;
use pageglass_model::text::shorten;
use pageglass_model::{Failure, Finding};
use pageglass_page::Page;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::findings::brief_finding;
use pageglass_report::text::Tone;
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_store::history::snapshots;
use pageglass_store::history::snapshots::Snapshot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_TRIES: u32 = 3;
const MAX_LISTED: usize = 50;

/// The tab's problems now, the open tabs and a snapshot id. Given that id again: what is resolved, new and persisting
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct TabContext {
    /// From an earlier call
    #[arg(long, aliases = ["snapshot", "since"], value_name = "ID")]
    #[serde(alias = "snapshot", alias = "since")]
    snapshot_id: Option<String>,

    /// [default: the current one]
    #[arg(long, value_name = "ID")]
    #[serde(alias = "tab_id")]
    tab: Option<u32>,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Verb for TabContext {
    const NAME: &'static str = "context";
    const READ_ONLY: bool = true;

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let earlier = self.snapshot_id.as_ref().map(|id| snapshots::load(context.store(), id)).transpose()?;
        let page = context.page_to_follow(session, self.tab).await?;
        let now = problems_at_rest(&page, &session.redactor(), context).await?;
        let (mut answer, id, summary) = (
            Answer::default(),
            snapshots::save(context.store(), &now.url, &now.findings)?,
            Summary::of(&now.findings),
        );
        answer.say(Tone::Strong, format!("{}: {summary}. snapshot_id {id}", shorten(&now.url, 120)));
        answer
            .set("url", &now.url)
            .set("snapshot_id", id)
            .set("summary", summary)
            .set("not_checked", &now.not_checked);
        for gap in &now.not_checked {
            answer.say(Tone::Caution, format!("not checked: {} ({})", gap.rule, shorten(&gap.reason, 100)));
        }
        let tabs: Vec<(u32, String)> = session.tabs.iter().map(|tab| (tab.id, tab.page.url())).collect();
        let listed: Vec<String> =
            tabs.iter().take(8).map(|(id, url)| format!("{id} {}", shorten(url, 60))).collect();
        answer.say(Tone::Faint, format!("tabs: {}", listed.join(", ")));
        answer.set(
            "tabs",
            tabs.iter()
                .map(|(id, url)| json!({ "id": id, "url": url, "current": *id == session.current_tab() }))
                .collect::<Value>(),
        );
        if let Some(earlier) = &earlier {
            tell_changes(earlier, &now, &mut answer, context.redactor());
        }
        let row = |finding: &Finding| {
            let is_new = earlier.as_ref().is_some_and(|earlier| !has(&earlier.findings, finding));
            (format!("{}{}", if is_new { "new: " } else { "" }, line_of(finding)), brief_finding(finding))
        };
        answer.list_items("findings", now.findings.iter().map(row).collect(), self.paging);
        Ok(answer)
    }
}

/// A dev server reloads the tab after an edit, which is just when this is called.
async fn problems_at_rest(page: &Page, redactor: &Redactor, context: &Context) -> Result<Problems, Failure> {
    let (documents, mut tries_left) =
        (|| page.journal().read(|state| (state.documents, state.loading)), MAX_TRIES);
    loop {
        page.watcher().wait_for_document().await?;
        let (before, problems) = (documents(), problems_of(page, redactor, context).await);
        tries_left -= 1;
        if documents() == before || tries_left == 0 {
            return problems;
        }
    }
}

fn has(findings: &[Finding], finding: &Finding) -> bool {
    findings.iter().any(|other| other.id == finding.id)
}

fn tell_changes(earlier: &Snapshot, now: &Problems, answer: &mut Answer, redactor: &Redactor) {
    let (persisting, new): (Vec<&Finding>, Vec<&Finding>) =
        now.findings.iter().partition(|finding| has(&earlier.findings, finding));
    let is_same_page = path_of(&earlier.url, redactor) == path_of(&now.url, redactor);
    let was_looked_for = |finding: &&Finding| is_same_page && now.would_show(finding);
    let gone = earlier.findings.iter().filter(|finding| !has(&now.findings, finding));
    let (resolved, unknown): (Vec<&Finding>, Vec<&Finding>) = gone.partition(was_looked_for);
    answer.say(
        Tone::Strong,
        format!("{} resolved, {} new, {} persisting", resolved.len(), new.len(), persisting.len()),
    );
    if !unknown.is_empty() {
        let cause = if is_same_page {
            "their rules could not run, or the actions that caused them were not repeated".into()
        } else {
            format!("the tab has left {}", shorten(&earlier.url, 100))
        };
        answer.say(Tone::Caution, format!("{} could not be looked for: {cause}", unknown.len()));
    }
    for finding in resolved.iter().take(5) {
        answer.say(Tone::Good, format!("resolved: {}", line_of(finding)));
    }
    for (key, findings) in
        [("resolved", resolved), ("new", new), ("persisting", persisting), ("unknown", unknown)]
    {
        answer.set(key, findings.into_iter().take(MAX_LISTED).map(brief_finding).collect::<Value>());
    }
}
