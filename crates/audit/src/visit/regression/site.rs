//! Whose baselines a visit's page is set against.

use std::fs::File;

use pageglass_model::run::{Likeness, Marks, PageResult};
use pageglass_model::visual::View;
use pageglass_model::{CaptureKey, Failure};
use pageglass_project::site::provenance_of_open_page;
use pageglass_store::baseline::BaselineSet;
use pageglass_store::history::sites::{Site, Sites};
use pageglass_store::visual::unpack_layout;

use crate::visit::Visit;

impl Visit<'_> {
    fn sites(&self) -> Option<&Sites> {
        self.shared.sites.get_or_init(|| Sites::read(self.store).ok()).as_ref()
    }

    fn sites_with(&self, page: &str) -> &[Site] {
        self.sites().map_or(&[], |sites| sites.with_page(page))
    }

    pub(crate) fn baselines_of_all_sites(&self, key: &CaptureKey) -> Vec<BaselineSet> {
        let Some(own) = self.job.map(|job| &job.provenance) else { return Vec::new() };
        let others =
            self.sites_with(&own.page).iter().map(|site| &site.name).filter(|name| **name != own.site);
        others
            .chain([&own.site])
            .map(|name| BaselineSet::of(self.store, &own.key_in(name), &key.state))
            .collect()
    }

    /// Files the page under its site, once: by its first picture, if it gets one.
    pub(crate) fn recognize(&self, key: &CaptureKey, view: Option<&View>, result: &mut PageResult) {
        let of_open_page = || {
            let (url, workspace) = (key.final_url.parse().ok()?, self.plan.options.directory.as_ref());
            Some(provenance_of_open_page(&key.url, &url, workspace, &self.plan.project))
        };
        if result.provenance.is_some() {
            return;
        }
        let Some(mut own) = self.job.map(|job| job.provenance.clone()).or_else(of_open_page) else {
            return;
        };
        let layout = view
            .and_then(|view| unpack_layout(File::open(self.draft.folder().join(&view.layout)).ok()?).ok());
        let identity = result.identity.as_ref().filter(|identity| !identity.blank);
        own.marks = identity.zip(layout).map(|(identity, layout)| Marks::of(identity, &layout));
        if let Some(sites) = self.sites() {
            own.site =
                sites.identify(&own, &self.plan.options, identity.map_or("", |identity| &identity.title));
        }
        result.file_under(own);
    }

    /// Another project's server may have the preview's port, and its pages say nothing of this one.
    pub(crate) fn refuse_stranger(&self, result: &PageResult) -> Result<(), Failure> {
        let is_in_doubt = self.job.is_some_and(|job| job.has_unknown_server && job.state.is_none());
        let Some(own) = result.provenance.as_ref().filter(|own| is_in_doubt && !own.is_named) else {
            return Ok(());
        };
        match self.sites_with(&own.page).iter().find(|site| site.name == own.site) {
            Some(site) if site.likeness_of(own) == Likeness::Other => Err(Failure::new(
                "a server was running at the preview's address already, and its page is unlike this project's",
                format!(
                    "Stop it, so that the preview can start. If it is this project's, audit once with --site {}.",
                    site.name
                ),
            )),
            _ => Ok(()),
        }
    }

    /// For a page with no baseline: why it cannot pass, if it may be a site that has one.
    pub(crate) fn doubt_about_site(
        &self,
        key: &CaptureKey,
        result: &mut PageResult,
        has_one: impl Fn(BaselineSet) -> bool,
    ) -> Option<String> {
        let own = result.provenance.as_ref().filter(|own| !own.is_named && self.job.is_some())?;
        let others = self.sites_with(&own.page).iter().filter(|site| site.name != own.site);
        let approved =
            others.filter(|site| has_one(BaselineSet::of(self.store, &own.key_in(&site.name), &key.state)));
        let sites = self.sites()?;
        let may_be = |site: &Site| {
            site.likeness_of(own) != Likeness::Other || sites.has_been_at(site, own, &self.plan.options)
        };
        let (may_be, _, name) =
            approved.map(|site| (may_be(site), site.likeness_of(own), &site.name)).max()?;
        if !may_be {
            result.add_notes([format!(
                "its route has a baseline, but of another site. If it is that site, give --site {name}"
            )]);
            return None;
        }
        Some(format!(
            "it may be the site that has this route's baseline. If so, give --site {name}; if not, `approve` it"
        ))
    }
}
