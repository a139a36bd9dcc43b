//! Finds shards where users have them: in stores, in run folders, in `--json` replies, or by id.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pageglass_model::Failure;
use pageglass_model::run::{Run, SCHEMA};
use pageglass_model::shard::Share;
use serde_json::Value;

use super::Part;
use crate::json_file::decode;
use crate::runs::RUN_FILE;
use crate::{Store, Workspace};

/// Enough for `artifacts/NAME/app/.pageglass/runs/ID/run.json`.
const MAX_DEPTH: usize = 6;

pub(super) fn no_shards() -> Failure {
    Failure::new("there is no shard to merge", "Run `audit --shard I/N` first, or name the shards' folders.")
}

pub fn in_store(workspace: &Workspace, store: &Store) -> Result<Vec<Part>, Failure> {
    let runs = store.run_ids().into_iter().filter_map(|id| store.path(&id, RUN_FILE).ok());
    Ok(latest_set(shards_among(runs, workspace, store)?))
}

pub fn named(name: &str, workspace: &Workspace, store: &Store) -> Result<Vec<Part>, Failure> {
    let path = match workspace.readable(name.as_ref()) {
        Err(_) if name.starts_with("run_") => store.path(&store.load(name)?.run, RUN_FILE)?,
        path => path?,
    };
    let file = if path.is_dir() { path.join(RUN_FILE) } else { path.clone() };
    let parts = if file.is_file() {
        read(&file, workspace, store)?.into_iter().collect()
    } else {
        below(&path, workspace, store)?
    };
    match parts.is_empty() {
        true => Err(Failure::new(
            format!("{name} holds no shard"),
            "Name the store, the run folder or the --json reply of an `audit --shard I/N`.",
        )),
        false => Ok(parts),
    }
}

/// The latest set of each store in a folder, and the replies whose runs are in none of them.
fn below(folder: &Path, workspace: &Workspace, store: &Store) -> Result<Vec<Part>, Failure> {
    let is_searched = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with(".draft-") || [".git", "node_modules"].contains(&&*name))
    };
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).max_depth(Some(MAX_DEPTH)).filter_entry(is_searched);
    let (mut stores, mut loose) = (BTreeMap::<PathBuf, Vec<PathBuf>>::new(), Vec::new());
    for entry in walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())) {
        let file = entry.into_path();
        match file.ancestors().nth(2).filter(|runs| runs.ends_with("runs") && file.ends_with(RUN_FILE)) {
            Some(runs) => stores.entry(runs.to_owned()).or_default().push(file),
            None => loose.extend(file.extension().is_some_and(|ending| ending == "json").then_some(file)),
        }
    }
    let mut parts = Vec::new();
    for files in stores.into_values() {
        parts.extend(latest_set(shards_among(files, workspace, store)?));
    }
    loose.sort_by_key(|file| (!file.ends_with(RUN_FILE), file.clone()));
    // Any JSON may lie here. A shard that cannot be read is then reported as missing.
    for part in loose.iter().filter_map(|file| read(file, workspace, store).ok().flatten()) {
        if part.run.run.is_empty() || parts.iter().all(|known| known.run.run != part.run.run) {
            parts.push(part);
        }
    }
    Ok(parts)
}

/// A run that cannot be read may be a shard, in whose place an older one must not count.
fn shards_among(
    files: impl IntoIterator<Item = PathBuf>,
    workspace: &Workspace,
    store: &Store,
) -> Result<Vec<Part>, Failure> {
    let (mut files, mut parts): (Vec<_>, Vec<_>) = (files.into_iter().collect(), Vec::new());
    files.sort();
    let mut trouble = None;
    for file in files {
        match read(&file, workspace, store) {
            Ok(part) => {
                trouble = trouble.filter(|_| part.is_none());
                parts.extend(part);
            }
            Err(failure) => (parts, trouble) = (Vec::new(), Some(failure)),
        }
    }
    trouble.map_or(Ok(parts), Err)
}

/// `parts` are oldest first. A shard that comes again begins a new set, so an old one never fills a gap.
fn latest_set(parts: Vec<Part>) -> Vec<Part> {
    let mut sets: Vec<Vec<Part>> = Vec::new();
    for part in parts {
        let is_kin = |set: &Vec<Part>| set.iter().all(|own| own.shard.difference_from(&part.shard).is_none());
        let mut set = sets.iter().position(is_kin).map(|place| sets.remove(place)).unwrap_or_default();
        if set.iter().any(|own| own.shard.share == part.shard.share) {
            set.clear();
        }
        set.push(part);
        sets.push(set);
    }
    let mut latest = sets.pop().unwrap_or_default();
    // One that was run with other flags is to be named as such, and not as missing.
    let is_unfinished = |set: &Vec<Part>| set.iter().all(|part| set.len() < part.shard.share.count);
    for stray in sets.into_iter().filter(is_unfinished).flatten() {
        let Share { index, count } = stray.shard.share;
        if latest.iter().all(|own| own.shard.share.count == count && own.shard.share.index != index) {
            latest.push(stray);
        }
    }
    latest
}

/// None for JSON that is no shard.
fn read(file: &Path, workspace: &Workspace, store: &Store) -> Result<Option<Part>, Failure> {
    let origin = file.strip_prefix(&workspace.root).unwrap_or(file).display().to_string();
    let Some(run) = read_run(file, &origin)? else { return Ok(None) };
    let Some(shard) = run.shard.clone() else { return Ok(None) };
    shard
        .share
        .to_string()
        .parse::<Share>()
        .map_err(|_| unreadable(&origin, "it names no shard that can exist"))?;
    let folder = match file.ends_with(RUN_FILE) && !run.report.is_empty() {
        true => file.parent().filter(|folder| has_files(folder)).map(Path::to_owned),
        false => None,
    };
    Ok(Some(Part {
        folder: folder.or_else(|| folder_of_reply(&run, file, workspace, store)),
        run,
        shard,
        origin,
    }))
}

fn unreadable(origin: &str, cause: &str) -> Failure {
    Failure::new(format!("cannot read {origin}: {cause}"), "Run that shard again, or leave the file out.")
}

fn read_run(file: &Path, origin: &str) -> Result<Option<Run>, Failure> {
    let bytes = fs::read(file).map_err(|error| unreadable(origin, &error.to_string()))?;
    let text = decode(&bytes).map_err(|failure| unreadable(origin, &failure.error))?;
    let json: Value = serde_json::from_str(&text).map_err(|error| unreadable(origin, &error.to_string()))?;
    if json.get("shard").is_none() {
        return Ok(None);
    }
    if json["schema"].as_u64() > Some(SCHEMA.into()) {
        return Err(Failure::new(format!("{origin} is in a newer format"), "Upgrade pageglass."));
    }
    serde_json::from_value(json).map_err(|error| unreadable(origin, &error.to_string()))
}

/// A `run.json` may have been copied by itself.
fn has_files(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().starts_with("page"))
}

/// Beside the reply, in the store, or where it was written. Only a folder that holds the same run counts.
fn folder_of_reply(run: &Run, reply: &Path, workspace: &Workspace, store: &Store) -> Option<PathBuf> {
    let stored = store.path(&run.run, RUN_FILE).ok()?;
    let beside =
        ["", "runs", ".pageglass/runs"].map(|runs| reply.with_file_name(runs).join(&run.run).join(RUN_FILE));
    let elsewhere = beside.into_iter().chain([Path::new(&run.report).with_file_name(RUN_FILE)]);
    let is_same = |file: &PathBuf| {
        file.is_file() && read_run(file, "").is_ok_and(|own| own.is_some_and(|own| own.run == run.run))
    };
    let file = elsewhere.filter_map(|file| workspace.readable(&file).ok()).chain([stored]).find(is_same)?;
    file.parent().filter(|folder| has_files(folder)).map(Path::to_owned)
}
