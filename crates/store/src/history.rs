//! A site over time: which findings are new, persisting, resolved or noisy, the trend, and which runs to keep.

pub mod accepted;
mod git;
mod ids;
mod pages;
mod retention;
pub mod sites;
pub mod snapshots;
pub mod trend;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use accepted::Accepted;
use pageglass_model::config::Config;
use pageglass_model::finding::Standing;
use pageglass_model::route::without_port;
use pageglass_model::run::{Changes, PageResult, PageStatus, Provenance, Reference, Run};
use pageglass_model::{Failure, Need, Severity, WcagLevel, Widths};
use pageglass_rules::gate;
pub use retention::prune;

use crate::Store;
use crate::runs::keep_out_of_git;

const LOCK: &str = "pageglass.lock";
const OWN_FILES: [&str; 5] =
    [LOCK, "page_????????????.json", "snap_?????????????.json", "trend.json", sites::FILE];

/// Held while anything in the history's folder is read to be rewritten.
struct Locked {
    folder: PathBuf,
    _lock: File,
}

fn lock(store: &Store) -> Result<Locked, Failure> {
    let folder = store.root().join("history");
    let lock = || {
        fs::create_dir_all(&folder)?;
        let lock = File::options().append(true).create(true).open(folder.join(LOCK))?;
        lock.lock()?;
        keep_out_of_git(&folder, &OWN_FILES)?;
        Ok(lock)
    };
    Ok(Locked { _lock: lock().map_err(|error| store.unwritable(&error))?, folder })
}

/// Notes what an audit saw, and tells the run and each finding how it stands to what was known.
pub async fn place(run: &mut Run, store: &Store, config: &Config) -> Result<(), Failure> {
    let source = PathBuf::from(&run.options.source);
    let (accepted, code) = (Accepted::read(store)?, git::fingerprint(&source).await);
    if let Some(shard) = &mut run.shard {
        shard.tree = git::tree(&source).await;
    }
    // Here, so that the stored run and its report have the verdict too.
    gate::weigh(run, config);
    let locked = lock(store)?;
    let mut sites = sites::Sites::read(store)?;
    sites.settle(run);
    if run.shard.is_none() {
        sites.save(&locked).map_err(|error| store.unwritable(&error))?;
    }
    let covered = accepted.as_ref().map(|accepted| accepted.covered_in(run));
    let seen =
        pages::record(&locked, run, pages::Look::Audit { code }).map_err(|error| store.unwritable(&error))?;
    for finding in &mut run.findings {
        let is_known = covered.as_ref().unwrap_or(&seen.persisting).contains(&finding.id);
        finding.past.status = Some(if is_known { Standing::Persisting } else { Standing::New });
        finding.past.noisy = seen.noisy.contains(&finding.id);
        if finding.past.noisy && finding.timing().is_some() {
            finding.past.original_severity = Some(finding.severity);
            finding.severity = Severity::Info;
        }
    }
    let against = match &accepted {
        Some(_) => Reference::Accepted,
        None if seen.knew_a_page => Reference::PreviousRun,
        None => Reference::Nothing,
    };
    run.resolved = accepted.map_or(seen.resolved, |accepted| accepted.resolved_by(run));
    // Gone in one engine, it may be open in another, or gone there too.
    let mut told: HashSet<String> = run.findings.iter().map(|finding| finding.id.clone()).collect();
    run.resolved.retain(|resolved| told.insert(resolved.id.clone()));
    let new = run.findings.iter().filter(|finding| finding.past.status == Some(Standing::New)).count();
    run.changes =
        Some(Changes { against, new, persisting: run.findings.len() - new, resolved: run.resolved.len() });
    if run.shard.is_none() {
        trend::add(&locked, run).map_err(|error| store.unwritable(&error))?;
    }
    drop(locked);
    if against != Reference::Nothing {
        git::name_commits(&mut run.findings, &source, store.redactor()).await;
    }
    Ok(())
}

/// Only the `fixed` ids count as such. Returns the ids that are open now and had been fixed before.
pub fn record_recheck(store: &Store, run: &Run, fixed: &HashSet<&str>) -> Result<HashSet<String>, Failure> {
    let seen = pages::record(&lock(store)?, run, pages::Look::Recheck { fixed });
    Ok(seen.map_err(|error| store.unwritable(&error))?.returned)
}

/// What a page's history and accepted findings are filed under. It is the same on every machine.
pub fn key_of(page: &PageResult) -> String {
    let known = page.provenance.as_ref().map(Provenance::key).or_else(|| page.baseline_key.clone());
    known.unwrap_or_else(|| without_port(&page.url))
}

/// Whether this look at the page would have seen such a finding.
pub fn was_looked_for(rule: &String, widths: &Widths, wcag: WcagLevel, run: &Run, page: &PageResult) -> bool {
    let options = &run.options;
    let reads = |need| pageglass_rules::find(rule).is_ok_and(|rule| rule.reads(need));
    let has_swept = options.sweep && !reads(Need::Visual);
    let is_covered = |&[low, high]: &[u32; 2]| has_swept || (low == high && options.widths.contains(&low));
    // One that has no widths may be of any device.
    let has_every_device =
        options.devices.iter().all(|range| options.widths.iter().any(|width| range.contains(*width)));
    options.rules.contains(rule)
        && (has_every_device || !widths.is_empty())
        && (!reads(Need::Renderings) || options.engines().len() > 1)
        && (options.wcag == wcag || options.wcag == WcagLevel::Aaa)
        && page.status == PageStatus::Checked
        && page.not_checked.iter().all(|gap| gap.rule != *rule)
        && widths.ranges().iter().all(is_covered)
}
