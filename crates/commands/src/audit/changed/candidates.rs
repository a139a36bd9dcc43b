//! The pages among which a change chooses.

use std::collections::BTreeSet;

use pageglass_model::Failure;
use pageglass_model::reach::{PageName, Reach};
use pageglass_model::run::Run;
use pageglass_model::text::listed;
use pageglass_project::site::crawl::danger_of;
use pageglass_project::target::address_of;
use pageglass_session::command::Context;
use pageglass_source::View;
use url::Url;

use super::Narrowing;
use crate::audit::Audit;

/// Older runs may have addresses that are gone.
const MAX_RUNS_READ: usize = 20;

/// One site stands for the routes below it. With no site at all, the last audit's pages will do.
pub fn name_site(audit: &mut Audit, has_pages: bool, context: &Context) -> Result<(), Failure> {
    let config = &context.project.config;
    if let [target] = &audit.targets[..] {
        let is_folder = || context.workspace().readable(target.as_ref()).is_ok_and(|path| path.is_dir());
        let address = address_of(target, context.workspace())?;
        let has_routes = !config.routes.is_empty() || has_pages || address.is_none();
        if address.map_or_else(is_folder, |url| url.path() == "/")
            && has_routes
            && audit.base_url.is_none()
            && target != "/"
        {
            audit.base_url = audit.targets.pop();
        }
    } else if !audit.names_pages()
        && audit.storybook.is_none()
        && audit.base_url.is_none()
        && config.base().is_none()
        && config.routes.is_empty()
    {
        let mut runs = context.store().run_ids().into_iter().filter_map(|id| context.store().load(&id).ok());
        let last = runs.find(|run| {
            let is_whole = !run.is_of_a_change || run.options.base_url.is_some();
            is_whole
                && run.follows.is_none()
                && run.replay.is_none()
                && run.flow.is_none()
                && run.options.storybook.is_none()
        });
        match last {
            Some(run) if run.is_of_a_change => audit.base_url = run.options.base_url,
            Some(run)
                if audit.changed
                    && has_pages
                    && let Some(origin) = origin_of(&run, context) =>
            {
                audit.base_url = Some(origin)
            }
            run => audit.targets = run.into_iter().flat_map(|run| run.pages).map(|page| page.url).collect(),
        }
    }
    Ok(())
}

/// If all its pages are addresses on one.
fn origin_of(run: &Run, context: &Context) -> Option<String> {
    let origin = |url: &str| Some(address_of(url, context.workspace()).ok()??.origin().ascii_serialization());
    let all: BTreeSet<Option<String>> = run.pages.iter().map(|page| origin(&page.url)).collect();
    all.first().filter(|_| all.len() == 1)?.clone()
}

fn base_of<'a>(audit: &'a Audit, context: &'a Context) -> Option<&'a str> {
    audit.base_url.as_deref().or(context.project.config.base())
}

/// `/shop` for a base such as `localhost:3000/shop/`.
pub fn base_path(audit: &Audit, context: &Context) -> String {
    let url = base_of(audit, context).and_then(|base| address_of(base, context.workspace()).ok()?);
    url.map(|url| url.path().trim_end_matches('/').to_owned()).unwrap_or_default()
}

pub fn without_base<'a>(route: &'a str, base: &str) -> &'a str {
    route
        .strip_prefix(base)
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '#', '?']))
        .unwrap_or(route)
}

impl Narrowing {
    /// The app's own, if the config has none. Otherwise those on which alone an uncommitted edit shows.
    pub(super) fn found_routes(&mut self, audit: &Audit, context: &Context) -> Result<Vec<String>, Failure> {
        let configured = &context.project.config.routes;
        let Some(base) =
            base_of(audit, context).filter(|_| !audit.names_pages() && audit.storybook.is_none())
        else {
            return Ok(Vec::new());
        };
        let pages: BTreeSet<PageName> = match self.app.folders() {
            _ if !configured.is_empty() && audit.changed => {
                let views: Vec<View> =
                    configured.iter().map(|route| View::Route(route.path.clone())).collect();
                let unseen = |reach| match reach {
                    Reach::Routes { is_seen: false, elsewhere, .. } => elsewhere,
                    _ => Vec::new(),
                };
                let is_one_app = self.app.folders().len() == 1;
                self.reaches(&views).into_iter().flat_map(unseen).filter(|_| is_one_app).collect()
            }
            _ if !configured.is_empty() => BTreeSet::new(),
            [] => self.documents_in(base, audit.base_url.is_some(), context),
            [_] => self.app.pages(),
            several => {
                let error = format!("there are apps in {}, and no config lists the routes", listed(several));
                return Err(Failure::new(error, "Name the one that is served with --source."));
            }
        };
        let (plain, others): (Vec<PageName>, Vec<PageName>) =
            pages.into_iter().partition(|page| page.is_address);
        let mut routes: Vec<String> =
            plain.into_iter().map(|page| self.app.address_of(&page.route)).collect();
        routes.extend(self.examples_of(&others, &base_path(audit, context), context));
        // Nobody has chosen these, and one may be /logout.
        let is_safe = |route: &String| {
            Url::parse(&format!("http://localhost{route}")).is_ok_and(|url| danger_of(&url).is_none())
        };
        let is_error_page = |route: &String| ["/404", "/500"].contains(&route.trim_end_matches(".html"));
        routes.retain(|route| is_safe(route) && !is_error_page(route));
        Ok(routes)
    }

    /// For each page with parameters, an address that a run has audited.
    fn examples_of(&self, pages: &[PageName], base: &str, context: &Context) -> Vec<String> {
        let ids =
            context.store().run_ids().into_iter().take(if pages.is_empty() { 0 } else { MAX_RUNS_READ });
        let runs = ids.filter_map(|id| context.store().load(&id).ok());
        let audited =
            runs.flat_map(|run| run.pages).filter(|page| page.error.is_none() && page.story.is_none());
        let routes: Vec<String> =
            audited.filter_map(|page| Some(without_base(&page.route?, base).into())).collect();
        pages
            .iter()
            .filter_map(|page| routes.iter().find(|route| self.app.is_example(route, page)))
            .cloned()
            .collect()
    }

    /// The HTML files of a base that is a folder.
    fn documents_in(&self, base: &str, is_given: bool, context: &Context) -> BTreeSet<PageName> {
        let folder = if is_given { context.workspace().root.join(base) } else { context.project.path(base) };
        let Some(folder) = self.repository.path_of(&folder) else { return BTreeSet::new() };
        let folder = format!("{folder}/");
        let inner = folder.trim_start_matches('/').strip_prefix(&self.folder);
        let page =
            |path: &str| PageName { route: format!("/{path}").replace("/index.html", "/"), is_address: true };
        inner.into_iter().flat_map(|folder| self.app.documents_in(folder)).map(page).collect()
    }
}
