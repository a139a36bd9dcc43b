//! One page in one state, and what the config says of it.

use pageglass_model::Failure;
use pageglass_model::config::{Route, State};
use pageglass_model::policy::Endpoint;
use pageglass_model::run::DEFAULT_STATE;
use url::Url;

use super::{Site, below, crawl};
use crate::audit::target::route_of;

#[derive(Clone)]
pub struct Stop {
    /// What its findings call it.
    pub name: String,
    pub url: Result<Url, Failure>,
    /// The folder that it is served from, unless its name leads to the same address.
    pub site: Option<String>,
    /// The same for the same page on another port or deployment.
    pub baseline_key: String,
    pub route: Route,
    pub state: Option<State>,
    pub signs_in: bool,
    /// How many links a crawl followed to get here.
    pub depth: u32,
    /// In a shard: its place among the stops of all shards, from 1.
    pub place: Option<usize>,
}

impl Stop {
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
    pub async fn stop_for(&mut self, url: Url) -> Stop {
        let served = self.file_at(&url);
        let stop = self.stop_at(served.clone().map_or(url.to_string(), |(_, file)| file), Ok(url)).await;
        Stop { site: served.map(|(folder, _)| folder), ..stop }
    }

    pub(super) async fn stop_at(&mut self, name: String, url: Result<Url, Failure>) -> Stop {
        let config = &self.context.project.config;
        let mut stop = Stop {
            name,
            url,
            site: None,
            baseline_key: String::new(),
            route: Route::default(),
            state: None,
            signs_in: false,
            depth: 0,
            place: None,
        };
        let Ok(url) = &stop.url else { return stop };
        let base = if self.base_target().is_some() { self.base().await.ok() } else { None };
        let is_on_site = base.as_ref().is_some_and(|base| base.origin() == url.origin());
        let is_here = |route: &&Route| {
            let own = Url::parse(&route.path).ok().or_else(|| below(base.as_ref()?, &route.path).ok());
            own.is_some_and(|own| crawl::key_of(&own) == crawl::key_of(url))
        };
        stop.route = config.routes.iter().find(is_here).cloned().unwrap_or_default();
        stop.signs_in = config.login.is_some() && stop.route.login.unwrap_or(is_on_site || base.is_none());
        stop.baseline_key = match self.file_at(url) {
            Some((_, file)) => file.trim_end_matches("index.html").to_owned(),
            None if is_on_site || Endpoint::of(url).is_some_and(|endpoint| endpoint.is_loopback()) => {
                route_of(url)
            }
            None => format!("{}{}", url.host_str().unwrap_or_default(), route_of(url)),
        };
        stop
    }

    /// The target that serves this address, and the file's path from the working directory.
    fn file_at(&self, url: &Url) -> Option<(String, String)> {
        let target = self.served.iter().find(|target| target.url.origin() == url.origin())?;
        let route = route_of(url);
        let route = percent_encoding::percent_decode_str(&route).decode_utf8_lossy();
        let root = target.root()?;
        let folder =
            root.strip_prefix(&self.context.workspace).unwrap_or(root).to_string_lossy().replace('\\', "/");
        let index = if route.ends_with('/') { "index.html" } else { "" };
        let file = if folder.is_empty() {
            format!("{}{index}", &route[1..])
        } else {
            format!("{folder}{route}{index}")
        };
        Some((target.requested.clone(), file))
    }
}
