//! The pages of a run, from targets, a list, a sitemap or the config, and what must run or be signed in for them.

pub mod crawl;

mod job;
mod preview;
mod shard;
mod sitemap;
mod storybook;
mod url_list;

use std::collections::HashSet;
use std::path::PathBuf;

pub use job::{PageJob, provenance_of_open_page};
use pageglass_model::Failure;
use pageglass_model::artifact::ErrorOverlay;
use pageglass_model::policy::{Endpoint, Policy};
use pageglass_model::route::below;
use pageglass_model::run::{DEFAULT_STATE, PageResult, RunOptions, Skipped, WAS_ANSWERING};
use pageglass_model::shard::{Shard, Share};
use pageglass_model::text::{counted, matches_whole, shorten};
use url::Url;

use crate::Project;
use crate::fetch::{Fetcher, Network};
use crate::target::{Target, address_of};

pub const DEFAULT_MAX_PAGES: usize = 200;

/// Where the caller wants pages from. With nothing named, they are the config's routes.
#[derive(Default)]
pub struct PageSelection {
    pub targets: Vec<String>,
    pub list: Option<PathBuf>,
    pub sitemap: Option<String>,
    /// Patterns for the config's routes, or for stories.
    pub routes: Vec<String>,
    /// Routes that the app's files tell of, to add to the config's.
    pub found_routes: Vec<String>,
    pub max_pages: Option<usize>,
    pub share: Option<Share>,
    pub site_name: Option<String>,
    /// They are error pages with this status. Those that a crawl goes on to are not.
    pub expect_status: Option<u16>,
}

impl PageSelection {
    pub fn has_sitemap(&self) -> bool {
        self.sitemap.is_some() || self.targets.iter().any(|target| is_sitemap(target))
    }
}

/// Its servers end when it is dropped.
pub struct Site<'a> {
    project: &'a Project,
    network: Network,
    options: &'a RunOptions,
    pub page_jobs: Vec<PageJob>,
    pub skipped: Vec<Skipped>,
    pub notes: Vec<String>,

    pub shard: Option<Shard>,
    /// A lockdown lets their origins through in every shard.
    of_other_shards: Vec<Url>,
    /// What the config's routes are below, once it is needed.
    base: Option<Url>,
    /// What the caller calls it.
    name: Option<String>,
    served: Vec<Target>,
    preview: Option<preview::Server>,
}

pub fn no_base() -> Failure {
    Failure::new(
        "the config's routes are below nothing",
        "Give it a base_url or a preview, or give --base-url.",
    )
}

pub fn page_limit_note(max_pages: usize) -> String {
    format!("stopped at {}, with more to go: raise --max-pages", counted(max_pages, "page"))
}

impl<'a> Site<'a> {
    fn empty(project: &'a Project, network: Network, options: &'a RunOptions) -> Self {
        let (page_jobs, skipped, notes, served, of_other_shards) = Default::default();
        let (shard, base, name, preview) = Default::default();
        Self {
            project,
            network,
            options,
            page_jobs,
            skipped,
            notes,
            shard,
            of_other_shards,
            base,
            name,
            served,
            preview,
        }
    }

    pub async fn open(
        selection: &PageSelection,
        options: &'a RunOptions,
        project: &'a Project,
        network: Network,
    ) -> Result<Self, Failure> {
        let (mut site, mut targets) = (Self::empty(project, network, options), selection.targets.clone());
        site.name.clone_from(&selection.site_name);
        let mut sitemaps: Vec<String> = targets.extract_if(.., |target| is_sitemap(target)).collect();
        sitemaps.extend(selection.sitemap.clone());
        let lists: Vec<PathBuf> = targets
            .extract_if(.., |target| url_list::is_one(target, &project.workspace))
            .map(Into::into)
            .collect();
        for list in lists.iter().chain(&selection.list) {
            let url_list::UrlList { targets: listed, title } = url_list::read(list, &project.workspace)?;
            targets.extend(listed);
            let note =
                |line: &String| format!("{}: {:?} was read as a title", list.display(), shorten(line, 60));
            site.notes.extend(title.iter().take(3).map(note));
        }
        if let Some(storybook) = &options.storybook {
            Box::pin(site.add_stories(storybook, &selection.routes)).await?;
        } else if targets.is_empty() && sitemaps.is_empty() {
            site.add_routes(&selection.routes, &selection.found_routes).await?;
        }
        let mut seen = HashSet::new();
        for target in targets.iter().filter(|target| seen.insert(*target)) {
            site.add_target(target).await?;
        }
        for sitemap in &sitemaps {
            site.add_sitemap(sitemap, selection.max_pages.unwrap_or(DEFAULT_MAX_PAGES)).await?;
        }
        for job in &mut site.page_jobs {
            job.route.expect_status = selection.expect_status.or(job.route.expect_status);
        }
        if let Some(share) = selection.share {
            let usual_limit = if sitemaps.is_empty() { usize::MAX } else { DEFAULT_MAX_PAGES };
            site.keep_share(share, selection.max_pages.unwrap_or(usual_limit));
        }
        site.get_ready().await.map(|()| site)
    }

    /// Pages of a stored run, with the steps that the config has for their states now.
    pub async fn reopen(
        pages: &[PageResult],
        options: &'a RunOptions,
        project: &'a Project,
        network: Network,
    ) -> Result<Self, Failure> {
        let mut site = Self::empty(project, network, options);
        // A job is visited in each engine.
        let mut seen = HashSet::new();
        for page in pages.iter().filter(|page| seen.insert((&page.url, &page.state))) {
            let url = match page.site.as_ref().zip(page.route.as_ref()) {
                Some((folder, route)) => {
                    site.serve(folder).await.and_then(|entry| below(&root_of(entry), route))
                }
                None => site.serve(&page.url).await,
            };
            let mut job = site.job_at(page.url.clone(), url).await;
            if let Some(story) = &page.story {
                job = job.of_story(story.clone());
            }
            job.site.clone_from(&page.site);
            if page.error.is_none() {
                job.route.expect_status = page.http_status;
            }
            (job.provenance.site, job.provenance.is_named) = (page.site_name().to_owned(), true);
            site.page_jobs.push(match page.state.as_deref().filter(|state| *state != DEFAULT_STATE) {
                Some(state) => job.in_state_named(state),
                None => job,
            });
        }
        site.get_ready().await.map(|()| site)
    }

    /// The address of a target. A file or a folder is served from here on.
    async fn serve(&mut self, requested: &str) -> Result<Url, Failure> {
        if let Some(known) = self.served.iter().find(|target| target.requested == requested) {
            return Ok(known.url.clone());
        }
        let target = Target::resolve(requested, &self.project.workspace).await?;
        let url = target.url.clone();
        self.served.extend(target.is_served().then_some(target));
        Ok(url)
    }

    fn base_target(&self) -> Option<String> {
        let in_config = |base: &str| {
            let folder = self.project.path(base);
            if folder.exists() { folder.display().to_string() } else { base.to_owned() }
        };
        self.options.base_url.clone().or(self.project.config.base().map(in_config))
    }

    async fn base(&mut self) -> Result<Url, Failure> {
        if self.base.is_none() {
            self.base = Some(self.serve(&self.base_target().ok_or_else(no_base)?).await?);
        }
        self.base.clone().ok_or_else(no_base)
    }

    async fn address_of_route(&mut self, path: &str) -> Result<Url, Failure> {
        if path.contains("://") { self.serve(path).await } else { below(&self.base().await?, path) }
    }

    async fn add_routes(&mut self, patterns: &[String], found: &[String]) -> Result<(), Failure> {
        let config = &self.project.config;
        if config.routes.is_empty() && self.base_target().is_none() {
            return Err(Failure::new(
                "there is nothing to audit",
                "Name a URL, an HTML file or a folder: `pageglass audit localhost:3000`. --live checks the open page, and `init` lists a project's routes.",
            ));
        }
        let all: Vec<&str> =
            config.routes.iter().map(|route| &route.path).chain(found).map(String::as_str).collect();
        let all = if all.is_empty() { vec!["/"] } else { all };
        if let Some(pattern) =
            patterns.iter().find(|pattern| !all.iter().any(|path| matches_whole(path, pattern)))
        {
            let hint = format!("The routes are: {}.", pageglass_model::text::shorten(&all.join(", "), 300));
            return Err(Failure::new(format!("no route of the config matches {pattern:?}"), hint));
        }
        let is_wanted =
            |path: &&str| patterns.is_empty() || patterns.iter().any(|pattern| matches_whole(path, pattern));
        for path in all.into_iter().filter(is_wanted) {
            self.add_route(path).await?;
        }
        Ok(())
    }

    async fn add_route(&mut self, path: &str) -> Result<(), Failure> {
        let url = self.address_of_route(path).await?;
        let job = self.job_for(url).await;
        let in_states: Vec<PageJob> =
            job.route.states.iter().map(|state| job.clone().in_state_named(&state.name)).collect();
        self.page_jobs.extend([job].into_iter().chain(in_states));
        Ok(())
    }

    async fn add_target(&mut self, target: &str) -> Result<(), Failure> {
        let is_local_page = |path: PathBuf| path.is_file() || path.join("index.html").is_file();
        let is_route = target.starts_with('/')
            && !self.project.workspace.readable(target.as_ref()).is_ok_and(is_local_page);
        if is_route && self.base_target().is_some() {
            return self.add_route(target).await;
        }
        let url = self.serve(target).await;
        let job = self.job_at(target.to_owned(), url).await;
        self.page_jobs.push(job);
        Ok(())
    }

    async fn add_sitemap(&mut self, named: &str, most: usize) -> Result<(), Failure> {
        let address = match address_of(named, &self.project.workspace)? {
            None if self.project.workspace.readable(named.as_ref()).is_err() && named.starts_with('/') => {
                Some(self.address_of_route(named).await?)
            }
            Some(url) if url.path() == "/" => Some(below(&url, "sitemap.xml")?),
            address => address,
        };
        let home = match address.clone().or(self.page_jobs.iter().find_map(|job| job.url.clone().ok())) {
            None if self.base_target().is_some() => Some(self.base().await?),
            home => home,
        };
        if let Some(home) = &home {
            self.start_preview_for(std::slice::from_ref(home)).await?;
        }
        let fetcher = Fetcher::new(self.policy_with(home.as_ref())?, &self.network).await?;
        let source = address.map_or(named.to_owned(), String::from);
        let mut seen: HashSet<String> =
            self.page_jobs.iter().flat_map(|job| &job.url).map(crawl::key_of).collect();
        for url in sitemap::pages_in(&source, home.as_ref(), most, &fetcher, &self.project.workspace).await? {
            let is_refused =
                Endpoint::of(&url).is_some_and(|endpoint| fetcher.policy().check(&endpoint).is_err());
            let objection = (is_refused && home.is_some()).then_some("the origin policy does not allow it");
            match crawl::danger_of(&url).or(objection) {
                _ if !seen.insert(crawl::key_of(&url)) => {}
                Some(reason) => self.skipped.push(Skipped { url: url.into(), reason: reason.into() }),
                None => {
                    let job = self.job_for(url).await;
                    self.page_jobs.push(job);
                }
            }
        }
        Ok(())
    }

    async fn get_ready(&mut self) -> Result<(), Failure> {
        let urls: Vec<Url> = self.page_jobs.iter().flat_map(|job| job.url.clone()).collect();
        self.start_preview_for(&urls).await
    }

    /// Where the config's login begins, if a page wants it.
    pub fn login_base(&self) -> Option<Url> {
        let url = self.page_jobs.iter().find(|job| job.signs_in)?.url.clone().ok()?;
        Some(self.base.clone().unwrap_or_else(|| root_of(url)))
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    async fn start_preview_for(&mut self, urls: &[Url]) -> Result<(), Failure> {
        let project = self.project;
        let Some((preview, base)) = project.config.preview.as_ref().zip(project.config.base()) else {
            return Ok(());
        };
        let own = address_of(base, &self.project.workspace)?
            .filter(|own| urls.iter().any(|url| url.origin() == own.origin()));
        let Some(url) = own.filter(|_| self.preview.is_none()) else { return Ok(()) };
        let fetcher = Fetcher::new(self.policy_with(Some(&url))?, &self.network).await?;
        let note = format!("{url} {WAS_ANSWERING}");
        let status = fetcher.status_of(&url).await;
        for job in self
            .page_jobs
            .iter_mut()
            .filter(|job| job.url.as_ref().is_ok_and(|own| own.origin() == url.origin()))
        {
            job.has_unknown_server = status.is_some();
        }
        match status {
            Some(_) if self.notes.contains(&note) => {}
            Some(_) => self.notes.push(note),
            None => self.preview = Some(preview::Server::start(preview, project, &url, &fetcher).await?),
        }
        Ok(())
    }

    /// Why a page may have failed through no fault of its own.
    pub async fn death_of_preview(&mut self) -> Option<Failure> {
        self.preview.as_mut()?.death().await
    }

    /// What the preview printed when it failed at this address.
    pub fn exception_at(&self, url: &Url) -> Option<ErrorOverlay> {
        self.preview.as_ref()?.exception_at(url.path())
    }

    pub fn policy(&self) -> Result<Policy, Failure> {
        self.policy_with(None)
    }

    fn policy_with(&self, another: Option<&Url>) -> Result<Policy, Failure> {
        let urls = self.page_jobs.iter().flat_map(|job| &job.url).chain(&self.of_other_shards).chain(another);
        if let Some(theirs) = &self.project.visual_qa {
            urls.clone().try_for_each(|url| theirs.admit(url))?;
        }
        self.network.origins.policy(urls.filter_map(Endpoint::of))
    }
}

fn root_of(url: Url) -> Url {
    url.join("/").unwrap_or(url)
}

fn is_sitemap(target: &str) -> bool {
    target.contains("sitemap") && [".xml", ".xml.gz"].iter().any(|ending| target.ends_with(ending))
}
