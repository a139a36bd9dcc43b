//! The known sites on disk: those seen here in the history, and beside the baselines those that have any.

use std::path::{Path, PathBuf};
use std::{fs, io};

use pageglass_model::Failure;
use pageglass_model::run::{DEFAULT_SITE, DEFAULT_STATE, Likeness, Marks, PageResult, Provenance, Run};
use pageglass_model::visual::Layout;
use serde::Deserialize;
use serde_json::json;

use super::{ByPage, Home, Site, Sites, address_of, learn};
use crate::Store;
use crate::history::{Locked, lock};
use crate::json_file::JsonFile;
use crate::runs::write_atomically;

pub const FILE: &str = "known-sites.json";
const VERSION: u64 = 1;
const MAX_RUNS_READ: usize = 20;

fn local_path(store: &Store) -> PathBuf {
    store.root().join("history").join(FILE)
}

fn read(path: &Path) -> Result<Option<ByPage>, Failure> {
    #[derive(Deserialize)]
    struct Content {
        pages: ByPage,
    }
    let name = path.display().to_string();
    let Some(file) = path.exists().then(|| JsonFile::read(path, &name)).transpose()? else { return Ok(None) };
    if file.value["version"].as_u64() > Some(VERSION) {
        return Err(Failure::new(
            format!("{name} is in a newer format"),
            "Upgrade pageglass. It was left as it is.",
        ));
    }
    let content: Content = serde_json::from_value(file.value).map_err(|error| {
        Failure::new(
            format!("cannot read {name}: {error}"),
            "Restore it from git, or delete it and `approve` again.",
        )
    })?;
    Ok(Some(content.pages))
}

/// A page a line, so that two branches merge.
fn write(path: &Path, pages: &ByPage) -> io::Result<()> {
    let lines: Vec<String> =
        pages.iter().map(|(page, sites)| format!("  {}: {}", json!(page), json!(sites))).collect();
    let text = format!("{{\"version\": {VERSION}, \"pages\": {{\n{}\n}}}}\n", lines.join(",\n"));
    match fs::read(path) {
        Ok(old) if old == text.as_bytes() => Ok(()),
        _ => write_atomically(path, text.as_bytes()),
    }
}

impl Sites {
    pub fn read(store: &Store) -> Result<Self, Failure> {
        let mut pages = read(&local_path(store)).ok().flatten().unwrap_or_else(|| from_older_runs(store));
        for (page, shared) in read(&store.root().join(FILE))?.unwrap_or_default() {
            let local = pages.entry(page).or_default();
            for site in shared {
                match local.iter_mut().find(|own| own.name == site.name) {
                    Some(own) => own.reconcile(site),
                    None => local.push(site),
                }
            }
        }
        Ok(Self { store: store.clone(), pages })
    }

    /// One that cannot be read is left as it is, like any history file.
    pub(in crate::history) fn save(&self, _: &Locked) -> io::Result<()> {
        let path = local_path(&self.store);
        if read(&path).is_ok() { write(&path, &self.pages) } else { Ok(()) }
    }
}

impl Site {
    /// Another machine may have given this name to another site, whose baselines are the ones that count.
    fn reconcile(&mut self, shared: Self) {
        let marks = self.marks.as_ref().zip(shared.marks.as_ref());
        let is_stranger = marks.is_some_and(|(own, theirs)| own.likeness_to(theirs) == Likeness::Other);
        let new_homes: Vec<Home> =
            shared.homes.iter().filter(|home| !self.homes.contains(home)).cloned().collect();
        match is_stranger && new_homes.len() == shared.homes.len() {
            true => *self = shared,
            false => self.homes.extend(new_homes.into_iter().filter(|home| home.config.is_some())),
        }
    }
}

/// A store from before sites were told apart belongs to those that it audited last.
fn from_older_runs(store: &Store) -> ByPage {
    let mut pages = ByPage::new();
    for run in store.run_ids().iter().take(MAX_RUNS_READ).filter_map(|id| store.load(id).ok()) {
        let provenance = |page: &PageResult| {
            // A file's port says nothing, and a config's base cannot be told from here.
            let page_key = page
                .baseline_key
                .clone()
                .filter(|key| key.starts_with('/') && run.options.config.is_none())?;
            let address = address_of(&page.final_url.as_ref()?.parse().ok()?).filter(|_| page.site.is_none());
            Some(Provenance {
                page: page_key,
                site: DEFAULT_SITE.into(),
                is_named: false,
                is_configured: false,
                address: Some(address?),
                marks: Some(Marks::of(page.identity.as_ref()?, &Layout::default())),
            })
        };
        for page in run.pages.iter().filter(|page| page.provenance.is_none()).filter_map(provenance) {
            if !pages.contains_key(&page.page) {
                learn(&mut pages, &page, &Home::of(&page, &run.options, store), true);
            }
        }
    }
    pages
}

/// Lists the sites of these pages in the file to commit, so that another checkout knows whose baselines it has.
pub fn share<'a>(
    store: &Store,
    run: &Run,
    pages: impl IntoIterator<Item = &'a PageResult>,
) -> Result<(), Failure> {
    let (_locked, path) = (lock(store)?, store.root().join(FILE));
    let before = read(&path)?.unwrap_or_default();
    let mut shared = before.clone();
    for page in pages.into_iter().filter(|page| page.error.is_none()) {
        let Some(own) = &page.provenance else { continue };
        let home = Home::of(own, &run.options, store);
        let is_as_loaded = page.state.as_deref() == Some(DEFAULT_STATE);
        // Another port alone is no reason to touch a committed file.
        let is_listed = |site: &Site| {
            site.name == own.site
                && (site.marks == own.marks || !is_as_loaded)
                && site.homes.iter().any(|known| known.config == home.config)
        };
        if !shared.get(&own.page).is_some_and(|sites| sites.iter().any(is_listed)) {
            learn(&mut shared, own, &home, is_as_loaded);
        }
    }
    if shared == before { Ok(()) } else { write(&path, &shared).map_err(|error| store.unwritable(&error)) }
}
