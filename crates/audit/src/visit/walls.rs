//! Refuses what answers in place of the page that was meant.

use std::path::Path;

use pageglass_model::Failure;
use pageglass_model::identity::Identity;
use pageglass_model::route::path_of;
use pageglass_page::Page;
use pageglass_session::tabs::landing::{Landing, Serving, addresses_loaded_by};
use url::Url;

use crate::visit::loader::{JobLoader, VisitError};

/// No wall and no error view says this much, and reading the tree of a large page takes time.
const SURELY_A_PAGE: usize = 2000;
const AS_IS: &str = "--as-is audits whatever answers.";

impl JobLoader<'_> {
    /// A clean sign-in form says nothing of the page behind it.
    pub(crate) async fn refuse_stand_in(&self, page: &Page, url: &Url) -> Result<(), VisitError> {
        let (document, loaded) = (page.navigator().document(), addresses_loaded_by(page));
        let unread = Landing { requested: url.as_str(), document: &document, tree: None, loaded: &loaded };
        // A story may well be a sign-in form or a "not found" view.
        if self.visit.plan.options.as_is
            || (self.job.story.is_some() && !unread.was_sent_away())
            || (!unread.was_sent_away()
                && page.loader().content_amount(SURELY_A_PAGE).await? >= SURELY_A_PAGE)
        {
            return Ok(());
        }
        let tree = page.reader().snapshot(&page.locator().top_scope().frame).await?;
        let landing = Landing { tree: Some(&tree), ..unread };
        let has_login = self.visit.has_login();
        let serving = match landing.serving() {
            Serving::Page
                if landing.is_unnamed_sign_in()
                    && self.was_another_page(&page.inspector().identity().await?) =>
            {
                Serving::LoginWall
            }
            serving => serving,
        };
        match (self.job.route.expect_status, &serving) {
            (Some(_), Serving::NotFound) => return Ok(()),
            (Some(401 | 403), Serving::LoginWall) if !landing.was_sent_away() => return Ok(()),
            _ => {}
        }
        let at = match landing.was_sent_away() {
            true => format!(" at {}", path_of(&document.url, self.visit.store.redactor())),
            false => String::new(),
        };
        let (error, hint) = match serving {
            Serving::LoginWall if has_login => (
                format!("leads to the sign-in{at}, although the login was used"),
                "Renew the stored login, or check its steps and credentials.",
            ),
            Serving::LoginWall => (
                format!("leads to the sign-in{at}, so it was not seen"),
                "Give a login with --storage-state, or in the config.",
            ),
            Serving::Challenge => (
                format!("leads to a bot challenge{at}, so it was not seen"),
                "For your own site, try --stealth, or a login that has passed it with --storage-state.",
            ),
            Serving::ConsentWall => (
                format!("leads to a page that asks for consent{at}, so it was not seen"),
                "Answer it in a login for --storage-state.",
            ),
            Serving::NotFound => (
                format!("shows the app's \"not found\" view{at}"),
                "Check the path, or give a login with --storage-state.",
            ),
            _ => return Ok(()),
        };
        // To a crawl these are as a 404 and a 401.
        let is_no_page = serving == Serving::NotFound || (serving == Serving::LoginWall && !has_login);
        let failure = Failure::new(format!("{} {error}", self.job.name), format!("{hint} {AS_IS}"));
        Err(VisitError { is_no_page, ..failure.into() })
    }

    /// The last audit of this address saw another heading there, and no sign-in. A file is what its author made it.
    fn was_another_page(&self, now: &Identity) -> bool {
        let store = self.visit.store;
        let pages = store.run_ids().into_iter().flat_map(|id| store.load(&id)).flat_map(|run| run.pages);
        let mut seen = pages
            .filter(|page| page.url == self.job.name && page.state.as_deref() == Some(self.job.state_name()));
        let is_file = Path::new(&self.visit.plan.options.directory).join(&self.job.name).exists();
        !is_file
            && seen
                .find_map(|page| page.identity.filter(|then| !then.blank))
                .is_some_and(|then| !then.asks_to_sign_in && then.heading != now.heading)
    }
}
