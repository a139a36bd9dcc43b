use pageglass_model::run::{Run, Screenshot};
use pageglass_model::text::{counted, shorten};
use pageglass_model::{Failure, Finding};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::html::numbered_groups;
use pageglass_report::picture;
use pageglass_report::text::Tone;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Command, Context};
use pageglass_store::Store;
use pageglass_store::runs::write_atomically;
use pageglass_store::visual::overlay::{Overlay, draw};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::audit::FailOn;

const MAX_PICTURES: usize = 60;
/// Of one group, in one picture.
const MAX_BOXES: usize = 20;

/// Write a run's screenshots with its findings boxed, numbered as in its report
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Annotate {
    /// Finding ids [default: all]
    #[arg(value_name = "ID")]
    #[serde(deserialize_with = "one_or_many", alias = "id")]
    ids: Vec<String>,

    /// A run's id [default: latest]
    #[arg(long)]
    run: Option<String>,

    /// Only findings of this severity or worse
    #[arg(long, value_enum)]
    severity: Option<FailOn>,
}

impl Command for Annotate {
    const NAME: &'static str = "annotate";
    type Output = Answer;

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let run = context.store().load(self.run.as_deref().unwrap_or("latest"))?;
        let (mut chosen, least) =
            (super::findings_named(&run, &split_names(&self.ids))?, self.severity.and_then(FailOn::severity));
        chosen.retain(|finding| Some(finding.severity) >= least);
        tokio::task::block_in_place(|| annotate(&run, &chosen, context.store()))
    }
}

fn annotate(run: &Run, chosen: &[Finding], store: &Store) -> Result<Answer, Failure> {
    let (mut files, mut legend, mut left_out) = (Vec::new(), Vec::new(), 0);
    for (page, groups) in run.pages.iter().zip(numbered_groups(run)) {
        let is_chosen = |finding: &&Finding| chosen.iter().any(|one| one.id == finding.id);
        let groups: Vec<(Vec<&Finding>, usize)> = groups
            .into_iter()
            .map(|(group, number)| (group.0.into_iter().filter(is_chosen).collect(), number))
            .collect();
        for shot in page.screenshots.iter().filter(|shot| shot.after_fix.is_none()) {
            let overlays: Vec<Overlay> =
                groups.iter().flat_map(|(members, number)| overlays_of(members, *number, shot)).collect();
            match overlays.is_empty() {
                true => {}
                false if files.len() == MAX_PICTURES => left_out += 1,
                false => files.push(write(run, shot, &overlays, store)?),
            }
        }
        legend.extend(groups.iter().filter_map(|(members, number)| {
            let lead = members.first()?;
            let line = format!("{number}. {} {}  {}  {}", lead.severity, lead.rule, shorten(&lead.message, 100), lead.id);
            Some((line, json!({ "number": number, "id": lead.id, "rule": lead.rule, "url": lead.url, "count": members.len() })))
        }));
    }
    let mut answer = Answer::default();
    answer.say(Tone::Good, format!("wrote {}", counted(files.len(), "picture")));
    if left_out > 0 {
        answer.say(Tone::Caution, format!("left out {left_out} more: name the ids that you need"));
    }
    for file in files.iter().take(12) {
        answer.say(Tone::Plain, file.display().to_string());
    }
    if let Some(first) = files.first() {
        answer.show(first.clone());
    }
    answer.set("run", &run.run).set("report", &run.report).set("files", files);
    answer.list_items("legend", legend, Paging { offset: None, limit: Some(usize::MAX) });
    Ok(answer)
}

fn overlays_of(members: &[&Finding], number: usize, shot: &Screenshot) -> Vec<Overlay> {
    let overlay = |finding: &&Finding| {
        Some(Overlay {
            number,
            severity: finding.severity,
            area: shot.box_of(finding)?.moved(-shot.area.x, -shot.area.y),
        })
    };
    members.iter().filter_map(overlay).take(MAX_BOXES).collect()
}

fn write(
    run: &Run,
    shot: &Screenshot,
    overlays: &[Overlay],
    store: &Store,
) -> Result<std::path::PathBuf, Failure> {
    let (source, path) =
        (store.path(&run.run, &shot.file)?, store.path(&run.run, &format!("annotated-{}", shot.file))?);
    let drawn = image::open(&source).and_then(|image| {
        let mut image = image.into_rgb8();
        draw(&mut image, overlays);
        picture::png(&image)
    });
    let png = drawn.map_err(|error| {
        Failure::new(format!("cannot read {}: {error}", source.display()), "Audit the page again.")
    })?;
    write_atomically(&path, &png).map(|()| path).map_err(|error| store.unwritable(&error))
}
