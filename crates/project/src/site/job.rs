//! One page in one state, and what the config says of it.

use std::path::Path;

use pageglass_model::Failure;
use pageglass_model::config::{Route, State};
use pageglass_model::policy::Endpoint;
use pageglass_model::redact::Redactor;
use pageglass_model::route::{below, route_of};
use pageglass_model::run::{DEFAULT_SITE, DEFAULT_STATE, Provenance, Story};
use pageglass_store::baseline::BaselineSet;
use pageglass_store::history::sites::address_of;
use url::Url;

use super::{Site, crawl};
use crate::{Project, target};

#[derive(Clone)]
pub struct PageJob {
    /// What its findings call it.
    pub name: String,
    pub url: Result<Url, Failure>,
    /// The folder that it is served from, unless its name leads to the same address.
    pub site: Option<String>,
    /// The same for the same page on another port or deployment.
    pub baseline_key: String,
    /// As far as it is known before the page is seen.
    pub provenance: Provenance,
    pub route: Route,
    pub state: Option<State>,
    pub story: Option<Story>,
    pub signs_in: bool,
    /// The preview was not started, because something answered at its address.
    pub has_unknown_server: bool,
    /// How many links a crawl followed to get here.
    pub depth: u32,
    /// In a shard: its place among the jobs of all shards, from 1.
    pub place: Option<usize>,
}

impl PageJob {
    pub fn state_name(&self) -> &str {
        self.state.as_ref().map_or(DEFAULT_STATE, |state| &state.name)
    }

    pub(super) fn in_state_named(self, name: &str) -> Self {
        let state = self.route.states.iter().find(|state| state.name == name).cloned();
        let gone = || Failure::new(format!("the config no longer has the state {name}"), "Audit again.");
        let url = if state.is_some() { self.url } else { Err(gone()) };
        Self { url, state: state.or(Some(State { name: name.to_owned(), ..State::default() })), ..self }
    }
}

impl Site<'_> {
    /// For an address that the caller did not spell out. A served one is named by its file.
    pub async fn job_for(&mut self, url: Url) -> PageJob {
        let served = self.file_at(&url);
        let job = self.job_at(served.clone().map_or(url.to_string(), |(_, file)| file), Ok(url)).await;
        PageJob { site: served.map(|(folder, _)| folder), ..job }
    }

    pub(super) async fn job_at(&mut self, name: String, url: Result<Url, Failure>) -> PageJob {
        let config = &self.project.config;
        let mut job = PageJob {
            name,
            url,
            site: None,
            baseline_key: String::new(),
            provenance: Provenance::default(),
            route: Route::default(),
            state: None,
            story: None,
            signs_in: false,
            has_unknown_server: false,
            depth: 0,
            place: None,
        };
        let Ok(url) = &job.url else { return job };
        let base = if self.base_target().is_some() { self.base().await.ok() } else { None };
        let is_on_site = base.as_ref().is_some_and(|base| base.origin() == url.origin());
        let is_here = |route: &&Route| {
            let own = Url::parse(&route.path).ok().or_else(|| below(base.as_ref()?, &route.path).ok());
            own.is_some_and(|own| crawl::key_of(&own) == crawl::key_of(url))
        };
        job.route = config.routes.iter().find(is_here).cloned().unwrap_or_default();
        job.signs_in = config.login.is_some() && job.route.login.unwrap_or(is_on_site || base.is_none());
        let (file, project, store) = (self.file_at(url), self.project, &self.project.store);
        let literal = file.as_ref().map_or_else(
            || key_of_address(url, is_on_site, project.redactor()),
            |(_, file)| key_of_file(file),
        );
        let configured = base.filter(|_| is_on_site).and_then(|base| self.key_in_config(url, &base));
        // Baselines that were approved under this --base-url alone stay where they are.
        let is_usable =
            |key: &String| BaselineSet::exists(store, key) || !BaselineSet::exists(store, &literal);
        job.baseline_key = configured.filter(is_usable).unwrap_or(literal);
        job.provenance = Provenance {
            page: job.baseline_key.clone(),
            site: self.name.clone().unwrap_or(DEFAULT_SITE.into()),
            is_named: self.name.is_some(),
            is_configured: is_on_site && project.file.is_some(),
            address: address_of(url).filter(|_| file.is_none()),
            marks: None,
        };
        job
    }

    /// Under --base-url, the key that the page has below the config's own base.
    fn key_in_config(&self, url: &Url, base: &Url) -> Option<String> {
        let own = self.project.config.base().filter(|_| self.options.base_url.is_some())?;
        let route = route_of(url, self.project.redactor());
        let rest = route.strip_prefix(base.path().trim_end_matches('/'))?.strip_prefix('/')?;
        match dunce::canonicalize(self.project.path(own)) {
            Ok(folder) => {
                let rest = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
                Some(key_of_file(&(folder_name(&folder, &self.project.workspace.root) + &rest)))
            }
            Err(_) => Some(route_of(
                &below(&target::address_of(own, &self.project.workspace).ok()??, rest).ok()?,
                self.project.redactor(),
            )),
        }
    }

    /// The target that serves this address, and the file's path from the working directory.
    fn file_at(&self, url: &Url) -> Option<(String, String)> {
        let target = self.served.iter().find(|target| target.url.origin() == url.origin())?;
        let route = route_of(url, self.project.redactor());
        let route = percent_encoding::percent_decode_str(&route).decode_utf8_lossy();
        let index = if route.ends_with('/') { "index.html" } else { "" };
        let folder = folder_name(target.root()?, &self.project.workspace.root);
        Some((target.requested.clone(), format!("{folder}{}{index}", &route[1..])))
    }
}

/// What comes before the name of a file in it, from the working directory.
fn folder_name(folder: &Path, workspace: &Path) -> String {
    let name = folder.strip_prefix(workspace).unwrap_or(folder).to_string_lossy().replace('\\', "/");
    if name.is_empty() { name } else { name + "/" }
}

fn key_of_file(file: &str) -> String {
    file.trim_end_matches("index.html").to_owned()
}

fn key_of_address(url: &Url, is_on_site: bool, redactor: &Redactor) -> String {
    match is_on_site || Endpoint::of(url).is_some_and(|endpoint| endpoint.is_loopback()) {
        true => route_of(url, redactor),
        false => format!("{}{}", url.host_str().unwrap_or_default(), route_of(url, redactor)),
    }
}

/// For a live audit, which has no job. `name` is what its findings call the page.
pub fn provenance_of_open_page(name: &str, url: &Url, workspace: &Path, project: &Project) -> Provenance {
    let file = dunce::canonicalize(workspace.join(name)).ok();
    let base = project.config.base().and_then(|base| Url::parse(base).ok());
    let is_on_site = base.is_some_and(|base| base.origin() == url.origin());
    let page = match &file {
        Some(path) if path.is_dir() => folder_name(path, workspace),
        Some(path) => key_of_file(folder_name(path, workspace).trim_end_matches('/')),
        None => key_of_address(url, is_on_site, project.redactor()),
    };
    let address = address_of(url).filter(|_| file.is_none());
    Provenance {
        page,
        site: DEFAULT_SITE.into(),
        is_named: false,
        is_configured: is_on_site,
        address,
        marks: None,
    }
}
