mod changes;
mod files;
mod rebuild;
mod request;
mod trial;

use std::sync::Arc;
use std::time::Duration;

use changes::{Change, Changes};
use files::Files;
use pageglass_audit::StepInputs;
use pageglass_model::Failure;
use pageglass_model::finding::stable_id;
use pageglass_model::redact::MASK;
use pageglass_report::fix::FixReport;
use pageglass_report::recheck::RecheckReport;
use pageglass_rules::recheck::Status;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Command, Context, Tool};
use pageglass_session::progress::Reporter;
use pageglass_session::vars::VarFlags;
use pageglass_store::runs::write_atomically;
use rebuild::Rebuild;
use request::Request;
use schemars::JsonSchema;
use serde::Deserialize;
use trial::Trial;

use super::audit::FailOn;
use super::recheck::look;

const USUAL_WAIT_SECONDS: u64 = 20;
const MAX_WAIT_SECONDS: u64 = 3600;

/// Give the verified fixes as one diff, or apply them to the sources
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Fix {
    /// Finding ids [default: the last audit's warnings]
    #[arg(value_name = "ID")]
    #[serde(deserialize_with = "one_or_many", alias = "id")]
    ids: Vec<String>,

    /// Edit the files, recheck, and take back what did not help
    #[arg(long)]
    write: bool,

    /// With --write: how long a dev server may take to show an edit [default: 20]
    #[arg(long, value_name = "SECONDS")]
    #[schemars(skip)]
    wait: Option<u64>,

    #[command(flatten)]
    #[serde(flatten)]
    #[schemars(skip)]
    given: VarFlags,

    /// With --write: exit with 2 if a finding of this severity or worse is still open, or new
    #[arg(long, value_enum, default_value_t)]
    #[schemars(skip)]
    fail_on: FailOn,
}

impl Command for Fix {
    const NAME: &'static str = "fix";
    const TOOL: Tool = Tool::Always;
    type Output = FixReport;

    fn prepare(&mut self) -> Result<(), Failure> {
        match self.wait {
            Some(seconds) if seconds > MAX_WAIT_SECONDS => Err(Failure::new(
                "the wait is out of range",
                format!("Give it in seconds, up to {MAX_WAIT_SECONDS}."),
            )),
            _ => Ok(()),
        }
    }

    async fn run(self, context: &Context) -> Result<FixReport, Failure> {
        let request = Request::read(context, &split_names(&self.ids))?;
        let _lock = self.write.then(|| files::lock(&request.source)).transpose()?;
        let mut changes = tokio::task::block_in_place(|| Changes::of(&request));
        let mut report = FixReport {
            source: request.source.display().to_string(),
            not_css: request.not_css,
            accepted: request.accepted,
            ..FixReport::default()
        };
        if self.write {
            changes.refuse(|_, file| file.is_read_only().then_some("its file is read-only"));
            Box::pin(self.apply(context, &request, &mut changes, &mut report)).await?;
        } else {
            leave_out_unprintable(context, &mut changes);
        }
        let edits = changes::edits_of(&changes.pending);
        report.diff = changes.files.values().map(|file| file.diff(&edits)).collect();
        report.patch = (!self.write)
            .then(|| changes.files.values().filter_map(|file| file.patch(&edits)).flatten().collect());
        report.fixed = changes.pending.iter().map(Change::entry).collect();
        report.already_applied = changes.applied.iter().map(Change::entry).collect();
        let gives_nothing = request.is_named && report.fixed.is_empty() && report.already_applied.is_empty();
        report.is_incomplete |= changes.has_refused || (gives_nothing && report.taken_back.is_empty());
        report.not_fixed = changes.left;
        // Another change may have cleared it too.
        if let Some(recheck) = &report.recheck {
            let is_gone =
                |id: &String| recheck.results.iter().any(|one| one.id == *id && one.status == Status::Fixed);
            report.not_fixed.retain(|entry| !entry.ids.iter().all(is_gone));
            changes.overtaken.retain(|id| !is_gone(id));
        }
        report.is_incomplete |= !changes.overtaken.is_empty();
        if self.write && report.recheck.is_none() {
            let worst =
                request.findings.iter().map(|finding| finding.severity).chain(request.worst_other).max();
            report.is_open = worst.zip(self.fail_on.severity()).is_some_and(|(worst, limit)| worst >= limit);
        }
        if (context.workspace().is_confined && report.is_long()) || report.is_legacy() {
            report.diff_file = Some(save(context, &request, report.patch.as_deref().unwrap_or_default())?);
        }
        Ok(report)
    }
}

impl Fix {
    /// Leaves only the changes that were kept as pending.
    async fn apply(
        &self,
        caller: &Context,
        request: &Request,
        changes: &mut Changes,
        report: &mut FixReport,
    ) -> Result<(), Failure> {
        if changes.pending.is_empty() && changes.applied.is_empty() && changes.overtaken.is_empty() {
            return Ok(());
        }
        for audit in &request.audits {
            if let Some((kind, _)) = look::why_not(audit, &audit.options.rules) {
                let error = format!("{} is the run of {kind}, which cannot be rechecked", audit.run);
                return Err(Failure::new(error, "Audit the page, or apply the diff of `fix` yourself."));
            }
        }
        // What an interrupted recheck has to say must not take the place of what became of the files.
        let (mut context, progress) = (caller.for_project(caller.project.clone()), caller.progress.clone());
        context.progress = Reporter::to(Arc::new(move |step| progress.tell(step)));
        let inputs = StepInputs { vars: self.given.vars()?, repeats_writes: false };
        let patience = Duration::from_secs(self.wait.unwrap_or(USUAL_WAIT_SECONDS));
        let rebuild = Rebuild::watch(&context, &inputs, &request.audits, &changes.pending, patience).await?;
        let files = Files::new(&mut changes.files, &caller.progress);
        let outcome = Trial::new(&context, &inputs, request, &changes.pending, files, rebuild).run().await?;

        let mut recheck = RecheckReport { fail_on: self.fail_on.severity(), ..RecheckReport::default() };
        for mut look in outcome.looks {
            look.results
                .retain(|one| !request.is_named || request.findings.iter().any(|own| own.id == one.id));
            // The files are final, so the reply must tell of them whatever becomes of the store.
            if let Err(Failure { error, hint, .. }) = look.conclude(&mut recheck, &context) {
                recheck.errors.push(format!("{error}. {hint}"));
            }
        }
        report.recheck = Some(recheck);
        for (index, change) in std::mem::take(&mut changes.pending).into_iter().enumerate() {
            match outcome.rejected.get(&index) {
                Some(rejection) => {
                    report.is_incomplete |= rejection.is_unchecked;
                    report.taken_back.push(change.entry().because(&rejection.reason));
                }
                None => changes.pending.push(change),
            }
        }
        Ok(())
    }
}

/// A diff with a mask in it would not apply, or would write the mask into the file.
fn leave_out_unprintable(context: &Context, changes: &mut Changes) {
    changes.refuse(|change, file| {
        let diff = file.diff(&change.edits);
        // The audit also knew the page's own secrets.
        let was_masked = change.fix.patch.as_ref().is_some_and(|patch| patch.contains(MASK));
        if was_masked || context.redactor().text(&diff) != diff {
            Some("its diff would show what looks like a secret: `fix --write` applies it")
        } else {
            file.patch(&change.edits)
                .is_none()
                .then_some("no diff can patch UTF-16: `fix --write` applies it")
        }
    });
}

/// For a diff that no reply has room for, or whose bytes no reply can hold.
fn save(context: &Context, request: &Request, patch: &[u8]) -> Result<String, Failure> {
    let name = stable_id("fix", &[&String::from_utf8_lossy(patch)]) + ".patch";
    let path = context.store().path(&request.audits[0].run, &name)?;
    write_atomically(&path, patch).map_err(|error| context.store().unwritable(&error))?;
    Ok(path.display().to_string())
}
