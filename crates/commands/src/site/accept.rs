use pageglass_model::Failure;
use pageglass_model::run::{PageResult, PageStatus};
use pageglass_model::text::counted;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Command, Context};
use pageglass_store::history::accepted::Accepted;
use pageglass_store::history::{accepted, sites};
use schemars::JsonSchema;
use serde::Deserialize;

/// Record findings as known, in a file to commit. From then on only others are new
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Accept {
    /// Finding ids [default: all of the run's, in place of those that it resolves]
    #[arg(value_name = "ID")]
    #[serde(deserialize_with = "one_or_many", alias = "id")]
    ids: Vec<String>,

    /// A run's id [default: the latest]
    #[arg(long)]
    run: Option<String>,
}

impl Command for Accept {
    const NAME: &'static str = "accept";
    type Output = Answer;

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let (run, ids) = (context.store().load_to_adopt(self.run.as_deref())?, split_names(&self.ids));
        let chosen = super::findings_named(&run, &ids)?;
        sites::share(
            context.store(),
            &run,
            run.pages.iter().filter(|page| chosen.iter().any(|one| one.is_about(page))),
        )?;
        let accepted = Accepted::add(context.store(), &run, &chosen, ids.is_empty())?;
        let (mut answer, path, total) =
            (Answer::default(), accepted::path(context.store()), accepted.findings.len());
        let line = format!(
            "accepted {}. Commit {}, which now holds {total}.",
            counted(chosen.len(), "finding"),
            path.display()
        );
        answer.say(Tone::Good, line).set("accepted", chosen.len()).set("total", total).set("path", path);
        let unseen: Vec<String> =
            run.pages.iter().filter(|page| page.status == PageStatus::Failed).map(PageResult::name).collect();
        if !unseen.is_empty() {
            let line = format!("nothing changed for {} that failed", counted(unseen.len(), "page"));
            answer.say(Tone::Caution, line).set("not_checked", unseen);
        }
        Ok(answer)
    }
}
