//! Joins the shards of a run into what the run would have been on one machine.

mod files;
mod find;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub use find::{in_store, named};
use pageglass_model::finding::Past;
use pageglass_model::run::{PageResult, PageStatus, Run};
use pageglass_model::shard::{Shard, Share};
use pageglass_model::{Failure, Finding};

use crate::runs::{Draft, empty_run};
use crate::{Store, Workspace};

const MAX_NAMED_MISSING: usize = 10;

/// A shard's run, as it was found.
pub struct Part {
    pub run: Run,
    pub shard: Shard,
    /// What messages call the place that it came from.
    origin: String,
    /// Holds its screenshots. A `--json` reply may have come without one.
    folder: Option<PathBuf>,
}

impl Part {
    fn name(&self) -> String {
        format!("shard {} ({})", self.shard.share, self.origin)
    }
}

/// The draft holds its screenshots.
pub fn join(mut parts: Vec<Part>, workspace: &Workspace, store: &Store) -> Result<(Run, Draft), Failure> {
    parts.sort_by_key(|part| part.shard.share.index);
    check_set(&parts)?;
    let home = home_of(&parts, workspace);
    parts.iter_mut().for_each(|part| move_home(&mut part.run, &home));
    let (mut run, draft) = (frame_of(&parts, store)?, store.begin()?);
    let mut pages: Vec<(&Part, &PageResult)> =
        parts.iter().flat_map(|part| part.run.pages.iter().map(move |page| (part, page))).collect();
    pages.sort_by_key(|(_, page)| page.place);
    let mut unplaced: HashMap<usize, Vec<&Finding>> =
        parts.iter().map(|part| (part.shard.share.index, part.run.findings.iter().collect())).collect();
    for (number, (part, page)) in (1..).zip(pages) {
        let mut page = PageResult { place: None, ..page.clone() };
        if !files::bring(&mut page, number, part, &draft, store)? {
            add_new(&mut run.notes, [format!("shard {} came without its screenshots", part.shard.share)]);
        }
        let own = unplaced.entry(part.shard.share.index).or_default();
        run.findings.extend(own.extract_if(.., |finding| finding.is_on(&page)).map(without_past));
        run.pages.push(page);
    }
    if let Some(part) = parts.iter().find(|part| !unplaced[&part.shard.share.index].is_empty()) {
        return Err(damaged(part, "has findings on pages that it does not list"));
    }
    run.ok = run.pages.iter().any(|page| page.status == PageStatus::Checked);
    let first_failure = run.pages.first().filter(|_| !run.ok);
    (run.error, run.hint) =
        first_failure.map(|page| (page.error.clone(), page.hint.clone())).unwrap_or_default();
    Ok((run, draft))
}

fn damaged(part: &Part, how: &str) -> Failure {
    Failure::new(format!("{} {how}", part.name()), "Run that shard again, and pass on its store unchanged.")
}

/// Each shard of one run must be there, once. `parts` are in order.
fn check_set(parts: &[Part]) -> Result<(), Failure> {
    let kin =
        |one: &&Part| parts.iter().filter(|other| other.shard.difference_from(&one.shard).is_none()).count();
    let usual = parts.iter().rev().max_by_key(kin).ok_or_else(find::no_shards)?;
    let count = usual.shard.share.count;
    for part in parts {
        if let Some(difference) = part.shard.difference_from(&usual.shard) {
            return Err(Failure::new(
                format!("{} is of another run than {}: it has {difference}", part.name(), usual.name()),
                "Give every shard the same targets, flags and config, and merge only those of one run.",
            ));
        }
        if part.run.pages.len() < part.shard.pages {
            return Err(damaged(
                part,
                &format!("lists {} of its {} pages", part.run.pages.len(), part.shard.pages),
            ));
        }
    }
    if let Some([one, two]) = parts.windows(2).find(|pair| pair[0].shard.share == pair[1].shard.share) {
        let error = format!("shard {} is there twice: {} and {}", one.shard.share, one.origin, two.origin);
        return Err(Failure::new(error, "Name only the one that counts."));
    }
    let is_absent = |index: &usize| parts.iter().all(|part| part.shard.share.index != *index);
    let missing: Vec<String> =
        (1..=count).filter(is_absent).map(|index| Share { index, count }.to_string()).collect();
    let what = match &missing[..] {
        [] => return Ok(()),
        [one] => format!("shard {one} is"),
        many if many.len() > MAX_NAMED_MISSING => {
            format!(
                "shards {} and {} more are",
                many[..MAX_NAMED_MISSING].join(", "),
                many.len() - MAX_NAMED_MISSING
            )
        }
        many => format!("shards {} are", many.join(", ")),
    };
    Err(Failure::new(
        format!("{what} missing"),
        format!("Run `audit --shard {}`, or name each shard's folder or run id.", missing[0]),
    ))
}

/// Where `recheck` will look for the files. Other machines' checkouts are taken to be like the working directory.
fn home_of(parts: &[Part], workspace: &Workspace) -> PathBuf {
    let directories: BTreeSet<&Path> =
        parts.iter().map(|part| Path::new(&part.run.options.directory)).collect();
    let shared = directories.first().filter(|_| directories.len() == 1);
    shared.and_then(|shared| workspace.readable(shared).ok()).unwrap_or_else(|| workspace.root.clone())
}

fn move_home(run: &mut Run, home: &Path) {
    let options = &mut run.options;
    let checkout = PathBuf::from(&options.directory);
    let of_run = [&mut options.directory, &mut options.source].into_iter();
    let of_run = of_run.chain(&mut options.config).chain(&mut options.base_url);
    let of_pages = run.pages.iter_mut().flat_map(|page| page.site.iter_mut().chain([&mut page.url]));
    for path in of_run.chain(of_pages).chain(run.findings.iter_mut().map(|finding| &mut finding.url)) {
        if let Some(rest) = Path::new(path).strip_prefix(&checkout).ok().filter(|_| checkout.is_absolute()) {
            *path = home.iter().chain(rest).collect::<PathBuf>().display().to_string();
        }
    }
}

/// All of the run but its pages and findings.
fn frame_of(parts: &[Part], store: &Store) -> Result<Run, Failure> {
    let working = || parts.iter().filter(|part| !part.run.browser.is_empty());
    let first = &working().chain(parts).next().ok_or_else(find::no_shards)?.run;
    let mut run = Run {
        started: parts.iter().map(|part| &part.run.started).min().unwrap_or(&first.started).clone(),
        browser: first.browser.clone(),
        platform: first.platform.clone(),
        ..empty_run(first.options.clone(), store.redactor())
    };
    for Part { run: own, shard, .. } in working() {
        if (&own.browser, &own.platform) != (&first.browser, &first.platform) {
            run.notes.push(format!("shard {} ran in {} on {}", shard.share, own.browser, own.platform));
        }
    }
    for part in parts {
        add_new(&mut run.notes, part.run.notes.clone());
        add_new(&mut run.skipped, part.run.skipped.clone());
    }
    Ok(run)
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// It is placed again, in the history of the store that it is merged into.
fn without_past(finding: &Finding) -> Finding {
    let severity = finding.past.original_severity.unwrap_or(finding.severity);
    Finding { severity, past: Past::default(), ..finding.clone() }
}
