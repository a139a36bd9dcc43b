//! What a flow leaves in its run's folder, and the run that tells of it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use pageglass_model::Failure;
use pageglass_model::run::{PageResult, Run, RunOptions, Screenshot};
use pageglass_model::step::{FlowRecord, FlowStatus, StepRecord, StepStatus};
use pageglass_report::publish;
use pageglass_rules::flow;
use pageglass_store::runs::{Draft, REPORT_FILE, RUN_FILE, empty_run};
use serde_json::{Value, json};

use super::Script;
use crate::command::Context;
use crate::steps;
use crate::steps::StepResult;
use crate::vars::{Vars, map_strings};

const MAX_TREE_LINES: usize = 5000;

pub struct StepOutcome {
    pub status: StepStatus,
    pub taken: StepResult,
}

struct Entry {
    outcome: StepOutcome,
    /// The files that it wrote.
    files: Vec<String>,
    tree: Option<String>,
    screenshot: Option<Screenshot>,
}

/// Text is written at the end, when every secret is known.
pub struct Evidence {
    draft: Draft,
    entries: Vec<Entry>,
    listed: BTreeSet<String>,
}

impl Evidence {
    pub fn begin(context: &Context) -> Result<Self, Failure> {
        let (draft, own) = (context.store().begin()?, [RUN_FILE, REPORT_FILE]);
        // A download of the same name then takes another.
        own.iter().try_for_each(|file| draft.write(file, b""))?;
        Ok(Self { draft, entries: Vec::new(), listed: own.map(str::to_owned).into() })
    }

    pub fn folder(&self) -> PathBuf {
        self.draft.folder()
    }

    pub async fn add(&mut self, outcome: StepOutcome, context: &Context) {
        let (mut tree, mut screenshot) = (None, None);
        let viewport = context.session.lock().await.page().map(|page| page.viewport());
        if let (StepStatus::Failed, Ok(viewport)) = (outcome.status, viewport) {
            let ask = async |line: Value| steps::take(&line, &Vars::new(), context).await;
            let file = format!("step-{}-failure.png", self.entries.len() + 1);
            screenshot =
                ask(json!({ "cmd": "screenshot", "path": file })).await.failure.is_none().then(|| {
                    let area = viewport.rect();
                    Screenshot {
                        file,
                        width: viewport.width,
                        area,
                        page_height: area.height,
                        after_fix: None,
                        condition: None,
                    }
                });
            let inspected = ask(json!({ "cmd": "inspect", "limit": MAX_TREE_LINES })).await;
            tree = inspected.reply["snapshot"].as_str().map(str::to_owned);
        }
        let names = std::fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let names: BTreeSet<String> =
            names.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let files = names.difference(&self.listed).cloned().collect();
        self.listed = names;
        self.entries.push(Entry { outcome, files, tree, screenshot });
    }

    pub async fn store(self, script: &Script, browser: String, context: &Context) -> Result<Run, Failure> {
        let (redactor, final_url) = {
            let session = context.session.lock().await;
            (session.redactor(), session.page().ok().map(|page| page.url()))
        };
        let drafted = self.folder().display().to_string();
        let stored = context.store().path(&self.draft.id, RUN_FILE)?.with_file_name("");
        let stored = stored.components().as_path().display().to_string();
        let tell = |text: &str| redactor.text(&text.replace(&drafted, &stored));
        let name = tell(&script.name);
        let mut page = PageResult {
            final_url: final_url.as_deref().map(tell),
            notes: script.notes.clone(),
            ..PageResult::checked(name.clone())
        };
        let mut run = empty_run(
            RunOptions {
                engines: RunOptions::stored_form(vec![context.engine_name()]),
                lockdown: true,
                allow_origin: script.origins.iter().map(ToString::to_string).collect(),
                directory: context.workspace().root.display().to_string(),
                ..RunOptions::default()
            },
            context.redactor(),
        );
        let (mut records, mut entries) = (Vec::new(), self.entries.into_iter());
        for (number, step) in (1..).zip(&script.steps) {
            let mut record = StepRecord {
                step: number,
                cmd: step.cmd.into(),
                description: tell(&step.description),
                status: StepStatus::Skipped,
                verdict: None,
                error: None,
                hint: None,
                evidence: Vec::new(),
            };
            if let Some(Entry { outcome: StepOutcome { status, taken }, files, tree, screenshot }) =
                entries.next()
            {
                let reply = format!("{:#}\n", map_strings(&taken.reply, &mut |text| tell(text)));
                for (ending, text) in [(".json", Some(reply)), ("-tree.txt", tree.as_deref().map(tell))] {
                    let Some(text) = text else { continue };
                    let file = format!("step-{number}{ending}");
                    self.draft.write(&file, text.as_bytes())?;
                    record.evidence.push(file);
                }
                record.evidence.extend(files);
                (record.status, record.verdict) = (status, taken.verdict().map(str::to_owned));
                (record.error, record.hint) =
                    taken.failure.as_ref().map(|failure| (tell(&failure.error), tell(&failure.hint))).unzip();
                if status == StepStatus::Failed {
                    run.findings.push(flow::failure_of(
                        &record,
                        taken.did_not_hold,
                        screenshot.as_ref(),
                        &name,
                        context.engine_name(),
                    ));
                }
                page.notes.extend(remarks(number, &taken.reply).iter().map(|note| tell(note)));
                page.screenshots.extend(screenshot);
            }
            records.push(record);
        }
        let status = match records.iter().find(|record| record.status == StepStatus::Blocked) {
            Some(StepRecord { step, error, hint, .. }) => {
                let error = format!("step {step}: {}", error.as_deref().unwrap_or_default());
                let failed =
                    PageResult::failed(name.clone(), Failure::new(error, hint.clone().unwrap_or_default()));
                page = PageResult { notes: page.notes, screenshots: page.screenshots, ..failed };
                FlowStatus::Blocked
            }
            None if run.findings.is_empty() => FlowStatus::Pass,
            None => FlowStatus::Fail,
        };
        let flow = Some(FlowRecord { name, status, steps: records });
        publish(Run { ok: true, browser, pages: vec![page], flow, ..run }, &self.draft, context.store())
    }
}

/// What a reader should hear of, though only an assertion makes it a failure.
fn remarks(number: usize, reply: &Value) -> Vec<String> {
    let first_of =
        |key: &str| [&reply[key][0], &reply["late"][key][0]].into_iter().find(|first| !first.is_null());
    let remarks = [
        reply["status"].as_u64().filter(|status| *status >= 400).map(|status| format!("got HTTP {status}")),
        first_of("errors")
            .and_then(|error| error["message"].as_str())
            .map(|error| format!("came with {error}")),
        first_of("blocked").and_then(Value::as_str).map(|url| format!("was kept from {url}")),
        reply["run"].as_str().map(|run| format!("stored the audit {run}")),
    ];
    remarks.into_iter().flatten().map(|remark| format!("step {number} {remark}")).collect()
}
