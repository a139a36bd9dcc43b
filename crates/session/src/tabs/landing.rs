//! Where a navigation ended, and what answered it.

mod serving;
mod words;

use pageglass_model::Failure;
use pageglass_model::text::shorten;
use pageglass_page::Page;
use pageglass_page::drive::{Destination, ShownDocument};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_store::Workspace;
use serde_json::json;
use serving::place_of;
pub use serving::{Landing, Serving};
pub use words::{names_sign_in, names_sign_out};

use super::Session;

impl Session {
    /// Navigates the current tab, and tells where it landed.
    pub async fn travel(
        &mut self,
        destination: Destination<'_>,
        requested: &str,
        workspace: &Workspace,
    ) -> Result<Answer, Failure> {
        let page = self.page()?;
        let since = page.watcher().mark();
        let travelled = page.navigator().go(destination).await;
        let mut effects = self.effects(workspace, travelled.is_ok()).await;
        if let Some(tree) = self.seen().cloned() {
            self.has_shown(&tree);
        }
        let pending = travelled?;
        let mut answer = Answer::default();
        if page.navigator().was_kept(&since) {
            answer = Failure::new(
                "the page asked not to be left, and the answer was no",
                "`dialog accept` lets it be left.",
            )
            .into();
        } else {
            let (document, serving) = self.tell_landing(requested, &mut answer)?;
            let is_redirected =
                !document.redirects.is_empty() || place_of(requested) != place_of(&document.url);
            let mut landed = json!({ "serving": serving, "redirected": is_redirected });
            if is_redirected {
                let hops =
                    document.redirects.iter().map(|(url, status)| json!({ "url": url, "status": status }));
                (landed["requested"], landed["redirects"]) = (requested.into(), hops.collect());
                answer.say(Tone::Faint, format!("redirected from {requested}"));
            }
            answer.set("landed", landed);
        }
        // The whole page is new, and the status has told of its own failure.
        effects.diff = effects.diff.filter(|_| !effects.has_new_document);
        effects.failed_requests.retain(|(_, request)| request["url"] != page.url());
        effects.tell(&mut answer);
        tell_pending(&pending, &mut answer);
        Ok(answer)
    }

    pub(crate) fn tell_landing(
        &self,
        requested: &str,
        answer: &mut Answer,
    ) -> Result<(ShownDocument, Serving), Failure> {
        let page = self.page()?;
        let (document, title) =
            (page.navigator().document(), self.seen().map(|tree| tree.title.clone()).unwrap_or_default());
        let serving = Landing {
            requested,
            document: &document,
            tree: self.seen(),
            loaded: &addresses_loaded_by(&page),
        }
        .serving();
        let status = document.status.map(|status| format!(" ({status})")).unwrap_or_default();
        answer.set("url", &document.url).set("title", &title).set("status", document.status);
        answer.say(Tone::Strong, format!("{}{status} {title:?}", document.url));
        if let Some(warning) = serving.warning() {
            answer.set("hint", warning).say(Tone::Caution, warning);
        }
        Ok((document, serving))
    }
}

pub fn addresses_loaded_by(page: &Page) -> Vec<String> {
    page.journal().read(|state| state.requests.iter().map(|request| request.url.clone()).collect())
}

/// Requests that had no answer when the waiting ended.
pub fn tell_pending(pending: &[String], answer: &mut Answer) {
    if !pending.is_empty() {
        let named: Vec<String> = pending.iter().take(3).map(|request| shorten(request, 120)).collect();
        answer.say(Tone::Caution, format!("still waiting for {}", named.join(", "))).set("pending", named);
    }
}
