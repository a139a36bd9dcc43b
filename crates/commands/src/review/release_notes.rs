use pageglass_model::group::grouped;
use pageglass_model::route::without_port;
use pageglass_model::run::{Likeness, PageResult, Run};
use pageglass_model::{Failure, Finding, Origin};
use pageglass_report::Output;
use pageglass_report::export::markdown::{item, literal};
use pageglass_report::text::{Text, Tone};
use pageglass_rules::conditions::was_applied;
use pageglass_session::command::{Command, Context};
use pageglass_store::history::was_looked_for;
use pageglass_store::repository::Repository;
use pageglass_store::runs;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// Say in Markdown what was fixed, what is new and what remains between two runs
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct ReleaseNotes {
    /// The earlier run: its id, or a file from `audit --json` [default: the audit before the later one]
    from: Option<String>,

    /// The later run [default: the latest]
    to: Option<String>,

    /// What to call the earlier one, such as v1.2
    #[arg(long, value_name = "NAME")]
    from_tag: Option<String>,

    /// And the later one
    #[arg(long, value_name = "NAME")]
    to_tag: Option<String>,
}

pub struct Notes {
    title: String,
    from: Run,
    to: Run,
}

fn run_named(name: &str, context: &Context) -> Result<Run, Failure> {
    let is_id = name == "latest" || (name.starts_with("run_") && !name.contains(['/', '.']));
    if is_id {
        context.store().load(name)
    } else {
        runs::read_run(&context.workspace().readable(name.as_ref())?)
    }
}

impl Command for ReleaseNotes {
    const NAME: &'static str = "release-notes";
    const READ_ONLY: bool = true;
    type Output = Notes;

    async fn run(self, context: &Context) -> Result<Notes, Failure> {
        let (store, to) = (context.store(), run_named(self.to.as_deref().unwrap_or("latest"), context)?);
        let from = match &self.from {
            Some(name) => run_named(name, context)?,
            None => (store.run_ids().iter().filter(|id| **id < to.run))
                .filter_map(|id| store.load(id).ok())
                .find(|run| run.follows.is_none() && run.flow.is_none() && shares_a_page(run, &to))
                .ok_or_else(|| {
                    Failure::new(
                        format!("there is no audit of its pages before {}", to.run),
                        "Name two runs.",
                    )
                })?,
        };
        let [old, new] = [self.from_tag.unwrap_or(from.run.clone()), self.to_tag.unwrap_or(to.run.clone())];
        Ok(Notes { title: format!("From {} to {}", literal(&old), literal(&new)), from, to })
    }
}

/// A model's opinions differ from run to run by themselves.
fn measured(run: &Run) -> impl Iterator<Item = &Finding> {
    run.findings.iter().filter(|finding| finding.origin != Origin::VisionReview)
}

/// Runs of two stores may call one site by two names, and its pages then show what it is.
fn is_of_same_site(one: &PageResult, two: &PageResult) -> bool {
    let Some((own, other)) = one.provenance.as_ref().zip(two.provenance.as_ref()) else { return true };
    let marks = own.marks.as_ref().zip(other.marks.as_ref());
    own.key() == other.key() || marks.is_some_and(|(own, other)| own.likeness_to(other) == Likeness::Same)
}

fn shares_a_page(one: &Run, two: &Run) -> bool {
    one.pages
        .iter()
        .any(|page| two.pages.iter().any(|other| page.route == other.route && is_of_same_site(page, other)))
}

fn has(run: &Run, finding: &Finding, own: &Run) -> bool {
    let page_of = |run: &Run, finding: &Finding| run.pages.iter().position(|page| finding.is_about(page));
    let is_same = |other: &Finding| match page_of(run, other).zip(page_of(own, finding)) {
        Some((there, here)) => is_of_same_site(&run.pages[there], &own.pages[here]),
        None => true,
    };
    run.findings.iter().filter(|other| other.id == finding.id).any(is_same)
}

/// Whether `run` would have had this finding of `own`, if it had been there.
fn would_show(run: &Run, finding: &Finding, own: &Run) -> bool {
    let Some(home) = own.pages.iter().find(|page| finding.is_on(page)) else { return false };
    run.pages.iter().any(|page| {
        let is_same = match (&page.route, &home.route) {
            (Some(route), Some(other)) => route == other,
            _ => without_port(&page.url) == without_port(&home.url),
        };
        let has_departed = page
            .identity
            .as_ref()
            .zip(home.identity.as_ref())
            .and_then(|(now, then)| now.departure_from(then));
        is_same
            && is_of_same_site(page, home)
            && (&page.state, page.engine()) == (&home.state, home.engine())
            && has_departed.is_none()
            && page.ignored.iter().all(|ignored| ignored.id != finding.id)
            && finding.opened_state().is_none_or(|state| page.has_explored(state, &finding.widths))
            && was_applied(finding.condition, &finding.rule, run, page)
            && was_looked_for(&finding.rule, &finding.widths, own.options.wcag, run, page)
    })
}

impl Notes {
    /// Each with its key, its heading and the run that its findings are from.
    fn parts(&self) -> [(&'static str, &'static str, &Run, Vec<&Finding>); 4] {
        let (from, to) = (&self.from, &self.to);
        let gone = measured(from).filter(|finding| !has(to, finding, from));
        let (fixed, unknown) = gone.partition(|finding| would_show(to, finding, from));
        let (open, new) = measured(to).partition(|finding| has(from, finding, to));
        [
            ("fixed", "Fixed", from, fixed),
            ("new", "New", to, new),
            ("persisting", "Still open", to, open),
            ("not_checked", "Not checked again", from, unknown),
        ]
    }
}

impl Output for Notes {
    fn json(&self) -> Value {
        let mut json =
            json!({ "ok": true, "from": self.from.run, "to": self.to.run, "markdown": self.markdown() });
        self.parts().into_iter().for_each(|(key, _, _, findings)| json[key] = json!(findings));
        json
    }

    fn text(&self, budget: usize) -> Text {
        let mut text = Text::default();
        for line in self.markdown().unwrap_or_default().lines() {
            text.line(Tone::Plain, line);
        }
        text.cut(budget)
    }

    fn markdown(&self) -> Option<String> {
        let mut text =
            format!("## {}\n\nBefore: {}. Now: {}.\n", self.title, self.from.summary, self.to.summary);
        for (_, heading, run, findings) in
            self.parts().into_iter().filter(|(.., findings)| !findings.is_empty())
        {
            let repository = Repository::of(&run.options);
            text += &format!("\n### {heading} ({})\n\n", findings.len());
            text.extend(grouped(findings).iter().map(|group| item(group, false, &repository)));
        }
        Some(text)
    }
}
