use pageglass_audit::{Purpose, StepInputs};
use pageglass_model::run::{Run, Screenshot};
use pageglass_model::step::describe_line;
use pageglass_model::text::{counted, shorten};
use pageglass_model::{Failure, Finding, Rect};
use pageglass_report::findings::{add_given, brief_finding, describe};
use pageglass_report::text::{Text, Tone, brief_size, fit};
use pageglass_report::{Attachment, Output, picture, within};
use pageglass_rules::has_css_cause;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Command, Context, Tool};
use pageglass_session::vars::VarFlags;
use pageglass_store::Store;
use pageglass_store::runs::write_atomically;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_INLINE_PICTURES: usize = 4;
/// The last ones. JSON has them all.
const MAX_SHOWN_STEPS: usize = 10;

/// Show findings in full: measurements, a marked crop, the cause and the patch
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    /// Finding ids
    #[arg(value_name = "ID", required = true)]
    #[serde(deserialize_with = "one_or_many", alias = "id")]
    ids: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    given: VarFlags,

    /// Take again the recorded steps that wrote to the server, such as placing an order
    #[arg(long)]
    #[serde(default)]
    #[schemars(skip)]
    repeat_writes: bool,
}

pub struct EvidenceReport(Vec<FindingEvidence>);

#[derive(Serialize)]
struct FindingEvidence {
    #[serde(flatten)]
    finding: Finding,
    run: String,
    /// What led to the state that it was found in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Value>,
    /// The path of a PNG of the element as it was found.
    crop: Option<String>,
    /// The same with the fix applied.
    crop_after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl Command for Evidence {
    const NAME: &'static str = "evidence";
    const TOOL: Tool = Tool::Always;
    type Output = EvidenceReport;

    async fn run(self, context: &Context) -> Result<EvidenceReport, Failure> {
        let ids = split_names(&self.ids);
        let inputs = StepInputs { vars: self.given.vars()?, repeats_writes: self.repeat_writes };
        if ids.is_empty() {
            return Err(Failure::new(
                "no finding was named",
                "`pageglass report` lists the ids of the latest run.",
            ));
        }
        let mut dossiers = Vec::new();
        for id in ids {
            let (mut run, mut finding) = context.store().find(&id)?;
            let mut note = None;
            if is_incomplete(&run, &finding) {
                match look_again(context, &run, &finding, &inputs).await {
                    Ok(completed) => (run, finding) = completed,
                    Err(failure) => {
                        note = Some(format!(
                            "only what was stored is shown: {}. {}",
                            failure.error, failure.hint
                        ))
                    }
                }
            }
            dossiers.push(FindingEvidence {
                note,
                ..tokio::task::block_in_place(|| dossier(context.store(), &run, finding))?
            });
        }
        Ok(EvidenceReport(dossiers))
    }
}

/// An audit diagnoses what it has time for, and pictures few fixes. The rest wait until asked for.
fn is_incomplete(run: &Run, finding: &Finding) -> bool {
    let Some(page) = run.pages.iter().find(|page| finding.is_on(page)) else { return false };
    let is_pictured =
        finding.bounds.is_none() || page.screenshots.iter().any(|shot| shot.box_of(finding).is_some());
    let is_diagnosed = !has_css_cause(finding) || page.diagnosed.contains(&finding.id);
    let shows_fix = |shot: &Screenshot| shot.after_fix.as_ref().is_some_and(|fix| fix.finding == finding.id);
    let is_fix_pictured = finding.fix.is_none() || page.screenshots.iter().any(shows_fix);
    !(is_pictured && is_diagnosed && is_fix_pictured)
}

async fn look_again(
    context: &Context,
    run: &Run,
    finding: &Finding,
    inputs: &StepInputs,
) -> Result<(Run, Finding), Failure> {
    let pages: Vec<_> = run.pages.iter().filter(|page| finding.is_on(page)).cloned().collect();
    let purpose = Purpose::Explain { id: finding.id.clone() };
    let mut again =
        pageglass_audit::run_again(context, run, &pages, vec![finding.rule.clone()], purpose, inputs).await?;
    again.run.findings.retain(|found| found.id == finding.id);
    // The audit saw more than one rule, so its fix stands. A picture of another would mislead.
    if let (Some(stored), Some(found)) = (&finding.fix, again.run.findings.first_mut()) {
        if found.fix.as_ref().is_none_or(|fix| fix.css != stored.css) {
            again
                .run
                .pages
                .iter_mut()
                .for_each(|page| page.screenshots.retain(|shot| shot.after_fix.is_none()));
        }
        (found.cause, found.fix, found.no_fix) = (finding.cause.clone(), finding.fix.clone(), None);
        found.group.clone_from(&finding.group);
    }
    match again.run.findings.first().cloned() {
        Some(found) => Ok((again.store(context)?, found)),
        None => Err(Failure::new(
            again.run.error.unwrap_or_else(|| "the page no longer has this finding".into()),
            again.run.hint.unwrap_or_else(|| "`recheck` tells whether it is fixed.".into()),
        )),
    }
}

fn dossier(store: &Store, run: &Run, finding: Finding) -> Result<FindingEvidence, Failure> {
    let shots = || run.pages.iter().filter(|page| finding.is_on(page)).flat_map(|page| &page.screenshots);
    let before = (shots().filter(|shot| shot.after_fix.is_none()))
        .filter_map(|shot| Some((shot, shot.box_of(&finding)?)))
        .max_by_key(|(shot, _)| Some(shot.width) == finding.measured_at);
    let after = shots().find_map(|shot| {
        Some((shot, shot.after_fix.as_ref().filter(|fix| fix.finding == finding.id)?.bounds))
    });
    let save = |suffix: &str, (shot, mark): (&Screenshot, Rect)| {
        let (source, path) = (
            store.path(&run.run, &shot.file)?,
            store.path(&run.run, &format!("{}{suffix}.png", finding.id))?,
        );
        let png = picture::crop(&source, shot.area, mark).map_err(|error| {
            Failure::new(format!("cannot read {}: {error}", source.display()), "Audit the page again.")
        })?;
        write_atomically(&path, &png).map_err(|error| store.unwritable(&error))?;
        Ok::<_, Failure>(path.display().to_string())
    };
    let (crop, crop_after) = (
        before.map(|found| save("", found)).transpose()?,
        after.map(|found| save("-after", found)).transpose()?,
    );
    let steps = run
        .replay
        .iter()
        .flat_map(|replay| &replay.steps)
        .map(|step| step.line.clone())
        .chain(finding.steps.clone())
        .collect();
    let of_flow = finding.data.get("screenshot").and_then(Value::as_str).filter(|_| run.flow.is_some());
    let crop = crop.or(of_flow.and_then(|file| Some(store.path(&run.run, file).ok()?.display().to_string())));
    Ok(FindingEvidence { finding, run: run.run.clone(), steps, crop, crop_after, note: None })
}

impl FindingEvidence {
    fn write(&self, text: &mut Text) {
        let finding = &self.finding;
        describe(finding, &shorten(&finding.url, 120), text);
        let mut field = |name: &str, value: String| {
            text.add(Tone::Faint, format!("  {name}: ")).line(Tone::Plain, shorten(&value, 300));
        };
        let first_shown = self.steps.len().saturating_sub(MAX_SHOWN_STEPS);
        if !self.steps.is_empty() {
            field("state", format!("{}, after {}", finding.state, counted(self.steps.len(), "step")));
        }
        for (number, line) in (1..).zip(&self.steps).skip(first_shown) {
            field(&format!("step {number}"), describe_line(line));
        }
        field("expected", finding.expected.clone());
        if let Some(metric) = &finding.metric {
            field("measured", format!("{} {} (limit {})", metric.value, metric.unit, metric.limit));
        }
        if let (Some(Rect { x, y, width, height }), Some(viewport)) = (finding.bounds, finding.measured_at) {
            field("box", format!("{width}×{height} at {x},{y} in a {viewport} px viewport"));
        }
        for (name, list) in [("related", &finding.related), ("wcag", &finding.wcag)] {
            if !list.is_empty() {
                field(name, list.join(", "));
            }
        }
        for (name, value) in finding.data.iter().filter(|(_, value)| !value.is_null()) {
            field(name, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        for (name, path) in [
            ("crop", &self.crop),
            ("crop with the fix", &self.crop_after),
            ("note", &self.note),
            ("no fix", &finding.no_fix),
        ] {
            path.iter().for_each(|path| field(name, path.clone()));
        }
        let Some(fix) = &finding.fix else { return };
        field("fix as css", fix.css.clone());
        fix.no_patch.iter().for_each(|reason| field("no patch", reason.clone()));
        fix.note.iter().for_each(|note| {
            field(if fix.verified { "not with the others" } else { "not verified" }, note.clone())
        });
        for line in fix.patch.iter().flat_map(|patch| patch.lines()).take(24) {
            let tone = [("+", Tone::Good), ("-", Tone::Bad)]
                .iter()
                .find(|(sign, _)| line.starts_with(sign))
                .map_or(Tone::Plain, |&(_, tone)| tone);
            text.line(tone, shorten(line, 200));
        }
    }

    fn brief(&self) -> Value {
        let mut brief = brief_finding(&self.finding);
        let finding = &self.finding;
        let steps =
            self.steps.iter().skip(self.steps.len().saturating_sub(MAX_SHOWN_STEPS)).map(describe_line);
        let data = finding.data.iter().map(|(name, value)| match value.to_string() {
            long if long.len() > 300 => (name, shorten(value.as_str().unwrap_or(&long), 300).into()),
            _ => (name, value.clone()),
        });
        let more = json!({
            "url": shorten(&finding.url, 120), "expected": shorten(&finding.expected, 300), "metric": finding.metric,
            "box": finding.bounds, "measured_at": finding.measured_at, "related": finding.related, "wcag": finding.wcag,
            "data": Value::from_iter(data), "steps": Value::from_iter(steps), "crop": self.crop,
            "crop_after": self.crop_after, "note": self.note, "no_fix": finding.no_fix,
        });
        add_given(&mut brief, more);
        if let Some(fix) = &finding.fix {
            let more = json!({ "css": shorten(&fix.css, 300), "note": fix.note, "no_patch": fix.no_patch });
            add_given(&mut brief["fix"], more);
        }
        if let Some(patch) =
            self.finding.fix.as_ref().and_then(|fix| fix.patch.as_ref()).filter(|patch| patch.len() < 1600)
        {
            brief["fix"]["patch"] = patch.as_str().into();
        }
        brief
    }
}

impl EvidenceReport {
    fn render(&self, shown: usize) -> Text {
        let mut text = Text::default();
        self.0[..shown].iter().for_each(|dossier| dossier.write(&mut text));
        if let Some(next) = self.0.get(shown) {
            text.line(
                Tone::Strong,
                format!(
                    "left out: the last {} ids, from {}. Ask again for those.",
                    self.0.len() - shown,
                    next.finding.id
                ),
            );
        }
        text
    }
}

impl Output for EvidenceReport {
    fn json(&self) -> Value {
        json!({ "ok": true, "evidence": self.0 })
    }

    fn text(&self, budget: usize) -> Text {
        fit(self.0.len(), budget, |shown| self.render(shown), Text::bytes)
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        let render = |shown: usize| {
            let briefs: Vec<Value> = self.0[..shown].iter().map(FindingEvidence::brief).collect();
            (self.render(shown), json!({ "ok": true, "evidence": briefs, "left_out": self.0.len() - shown }))
        };
        let (text, json) = fit(self.0.len(), budget, render, brief_size);
        (text, within(budget, json, |room| self.text(room)))
    }

    fn attachments(&self) -> Vec<Attachment> {
        let crops = self.0.iter().flat_map(|dossier| {
            [&dossier.crop, &dossier.crop_after].into_iter().flatten().map(move |path| (dossier, path))
        });
        let attach = |(dossier, path): (&FindingEvidence, &String)| {
            let file = std::path::Path::new(path).file_name()?.to_string_lossy().into_owned();
            Some(Attachment { run: dossier.run.clone(), file, inline: true })
        };
        crops.filter_map(attach).take(MAX_INLINE_PICTURES).collect()
    }
}
