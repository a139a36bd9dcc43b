//! Puts a finished run in the store, with its report.

use pageglass_model::Failure;
use pageglass_model::run::{Run, Summary};
use pageglass_store::Store;
use pageglass_store::runs::{Draft, REPORT_FILE};

use crate::html;

/// Gives the run its id and its report, and puts it in the store.
pub fn publish(mut run: Run, draft: &Draft, store: &Store) -> Result<Run, Failure> {
    run.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let report = store.path(&draft.id, REPORT_FILE)?.display().to_string();
    let run = Run { run: draft.id.clone(), report, summary: Summary::of(&run.findings), ..run };
    html::write(&run, &draft.folder(), REPORT_FILE).map_err(|error| store.unwritable(&error))?;
    draft.commit(&run)?;
    Ok(run)
}
