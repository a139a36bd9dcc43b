//! The sites that a store has seen with each page, and which of them a page is of.

mod files;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

pub use files::{FILE, share};
use pageglass_model::policy::Endpoint;
use pageglass_model::run::{DEFAULT_SITE, DEFAULT_STATE, Likeness, Marks, Provenance, Run, RunOptions};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Store;
use crate::baseline::BaselineSet;

const MAX_HOMES: usize = 8;
const MAX_NAME_LETTERS: usize = 24;
const LOOPBACK: &str = "localhost";

type ByPage = BTreeMap<String, Vec<Site>>;

pub struct Sites {
    store: Store,
    pages: ByPage,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub name: String,
    /// The latest first.
    homes: Vec<Home>,
    marks: Option<Marks>,
}

/// Where a page was found. Paths are from the store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Home {
    /// The working directory.
    folder: String,
    /// The config whose base the page is below.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    config: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    address: Option<String>,
}

impl Home {
    fn of(page: &Provenance, options: &RunOptions, store: &Store) -> Self {
        let folder = Path::new(&options.directory);
        let config = options
            .config
            .as_ref()
            .filter(|_| page.is_configured)
            .map(|file| store.way_to(&folder.join(file)));
        Self { folder: store.way_to(folder), config, address: page.address.clone() }
    }
}

fn host_in(address: &Option<String>) -> Option<&str> {
    Some(address.as_ref()?.rsplit_once(':')?.0)
}

/// The host and port, with one spelling for this machine.
pub fn address_of(url: &Url) -> Option<String> {
    let Endpoint { host, port } = Endpoint::of(url)?;
    let host = host.to_string();
    Some(format!("{}:{port}", if ["127.0.0.1", "[::1]"].contains(&&*host) { LOOPBACK } else { &host }))
}

impl Site {
    /// By an edit, a failure, or the end of one.
    fn may_have_become(&self, page: &Provenance) -> bool {
        let has_recovered = self
            .marks
            .as_ref()
            .zip(page.marks.as_ref())
            .is_some_and(|(then, now)| then.may_stand_in_for(now));
        has_recovered || self.likeness_of(page) != Likeness::Other
    }

    pub fn likeness_of(&self, page: &Provenance) -> Likeness {
        let is_other_host = |home: &Home| {
            home.config.is_none() && !page.is_configured && host_in(&home.address) != host_in(&page.address)
        };
        match page.marks.as_ref().zip(self.marks.as_ref()) {
            _ if !self.homes.is_empty() && self.homes.iter().all(is_other_host) => Likeness::Other,
            Some((now, then)) => now.likeness_to(then),
            // Nothing tells a blank page from this site, so it is compared with it.
            None => Likeness::Same,
        }
    }
}

impl Sites {
    pub fn with_page(&self, page: &str) -> &[Site] {
        self.pages.get(page).map_or(&[], Vec::as_slice)
    }

    /// The name of the page's site, which is a new one if no known site is surely it.
    pub fn identify(&self, page: &Provenance, options: &RunOptions, title: &str) -> String {
        self.identify_among(page, &Home::of(page, options, &self.store), title, |_| true)
    }

    /// Whether this site has been where the page is now.
    pub fn has_been_at(&self, site: &Site, page: &Provenance, options: &RunOptions) -> bool {
        let now = Home::of(page, options, &self.store);
        site.homes.iter().any(|home| self.has_same_address(home, &now))
    }

    fn identify_among(
        &self,
        page: &Provenance,
        now: &Home,
        title: &str,
        is_free: impl Fn(&Site) -> bool,
    ) -> String {
        if page.is_named {
            return page.site.clone();
        }
        let known = || self.with_page(&page.page).iter().filter(|site| is_free(site));
        let is_alike = |site: &&Site| site.likeness_of(page) == Likeness::Same;
        let overlap = |site: &Site| {
            page.marks.as_ref().zip(site.marks.as_ref()).map_or(0.0, |(now, then)| now.overlap(then))
        };
        let by_config = known().find(|site| site.homes.iter().any(|home| self.has_same_config(home, now)));
        // A file keeps its site whatever was edited, but two apps may take turns on one port.
        let by_address = known()
            .filter(|site| site.homes.iter().any(|home| self.has_same_address(home, now)))
            .filter(|site| now.address.is_none() || site.may_have_become(page))
            .max_by_key(|site| site.likeness_of(page));
        let by_content = known().filter(is_alike).min_by(|one, two| overlap(two).total_cmp(&overlap(one)));
        // An edited page keeps its site, unless a site that is known from elsewhere has taken its address.
        let found = by_config.or(by_address.filter(is_alike)).or(by_content).or(by_address);
        found.map_or_else(|| self.new_name(page, title), |site| site.name.clone())
    }

    /// A path at which there is nothing any more is that of a checkout that has moved.
    fn is_same_path(&self, then: &str, now: &str) -> bool {
        then == now || !self.store.root().join(then).exists()
    }

    fn has_same_config(&self, then: &Home, now: &Home) -> bool {
        then.config.as_ref().zip(now.config.as_ref()).is_some_and(|(then, now)| self.is_same_path(then, now))
    }

    fn has_same_address(&self, then: &Home, now: &Home) -> bool {
        let is_local = host_in(&now.address).is_none_or(|host| host == LOOPBACK);
        then.address == now.address
            && (then.config.is_none() || now.config.is_none())
            && (!is_local || self.is_same_path(&then.folder, &now.folder))
    }

    fn new_name(&self, page: &Provenance, title: &str) -> String {
        let words =
            title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut slug = words.collect::<Vec<_>>().join("-").to_lowercase();
        slug.truncate(MAX_NAME_LETTERS);
        let slug = Some(slug.trim_end_matches('-')).filter(|slug| !slug.is_empty()).unwrap_or("site");
        // Its baselines may have been committed without the list of sites.
        let filed = BaselineSet::exists(&self.store, &page.key_in(slug)).then_some(slug);
        let plain = filed.into_iter().chain([DEFAULT_SITE, slug]).map(str::to_owned);
        let mut names = plain.chain((2..).map(|number| format!("{slug}-{number}")));
        names
            .find(|name| self.with_page(&page.page).iter().all(|site| site.name != *name))
            .unwrap_or_default()
    }

    /// Files each page under its site, and learns where that is now and how it looks.
    pub(super) fn settle(&mut self, run: &mut Run) {
        let mut addresses = HashMap::new();
        for page in run.pages.iter_mut().filter(|page| page.error.is_none()) {
            let Some(mut own) = page.provenance.clone() else { continue };
            let title = page.identity.as_ref().map_or("", |identity| &identity.title);
            // Two addresses in one run are two sites.
            let is_free =
                |site: &Site| addresses.get(&own.key_in(&site.name)).is_none_or(|at| *at == own.address);
            let home = Home::of(&own, &run.options, &self.store);
            own.site = self.identify_among(&own, &home, title, is_free);
            addresses.insert(own.key(), own.address.clone());
            let is_as_loaded = run.replay.is_none() && page.state.as_deref() == Some(DEFAULT_STATE);
            learn(&mut self.pages, &own, &home, is_as_loaded);
            page.file_under(own);
        }
    }
}

/// A page in another state has other words, which will do only until it is seen as it loads.
fn learn(pages: &mut ByPage, page: &Provenance, home: &Home, is_as_loaded: bool) {
    let sites = pages.entry(page.page.clone()).or_default();
    if sites.iter().all(|site| site.name != page.site) {
        sites.push(Site { name: page.site.clone(), ..Site::default() });
    }
    for site in sites {
        if site.name == page.site || page.is_named || site.likeness_of(page) != Likeness::Other {
            site.homes.retain(|known| known != home);
        }
        if site.name == page.site {
            site.homes.insert(0, home.clone());
            site.homes.truncate(MAX_HOMES);
            if page.marks.is_some() && (is_as_loaded || site.marks.is_none()) {
                site.marks.clone_from(&page.marks);
            }
        }
    }
}
