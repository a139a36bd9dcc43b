//! Where a navigation ended, and what answered it.

use pageglass_browser::drive::{Arrival, Journey};
use pageglass_model::Failure;
use pageglass_model::text::shorten;
use pageglass_model::tree::Tree;
use serde::Serialize;
use serde_json::json;
use url::Url;

use super::Session;
use crate::context::Context;
use crate::output::answer::Answer;
use crate::output::text::Tone;

/// A page with more in it than this is about such things, or has a check in one of its forms.
const MAX_CHALLENGE_NODES: usize = 25;
const CHALLENGE_WORDS: [&str; 10] = [
    "just a moment...",
    "attention required!",
    "checking your browser",
    "you are human",
    "you are a human",
    "you're human",
    "not a robot",
    "are you a robot",
    "complete the security check",
    "unusual traffic",
];
const CHALLENGE_ADDRESSES: [&str; 7] = [
    "challenges.cloudflare.com/",
    "captcha-delivery.com/",
    "hcaptcha.com/",
    "/recaptcha/api2/",
    "captcha.px-cdn.net/",
    "awswaf.com/",
    "/_Incapsula_Resource",
];
const SIGN_IN_WORDS: [&str; 8] =
    ["login", "log-in", "signin", "sign-in", "sign_in", "sso", "authorize", "auth"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Serving {
    /// Nothing says otherwise. A paywall or a soft 404 is one too.
    Page,
    Error,
    Challenge,
    LoginWall,
    NothingActionable,
    Unreadable,
}

impl Serving {
    /// `requested` is the address that was asked for, and `loaded` those that the page then asked for.
    pub fn of(requested: &str, arrival: &Arrival, tree: Option<&Tree>, loaded: &[String]) -> Self {
        let nodes = tree.map_or(&[][..], |tree| &tree.nodes);
        let is_error = arrival.status.map_or(arrival.has_failed, |status| status >= 400);
        let asks_password = nodes.iter().any(|node| node.states.iter().any(|state| state == "type=password"));
        let has_fields = nodes.iter().any(|node| node.role == "textbox");
        let texts = nodes.iter().map(|node| &node.name).chain(tree.map(|tree| &tree.title));
        let says_challenge = texts
            .map(|text| text.to_lowercase())
            .any(|text| CHALLENGE_WORDS.iter().any(|words| text.contains(words)));
        let loads_challenge =
            loaded.iter().any(|url| CHALLENGE_ADDRESSES.iter().any(|address| url.contains(address)));
        let was_sent_away = place_of(requested) != place_of(&arrival.url) && !is_for_signing_in(requested);
        if nodes.len() <= MAX_CHALLENGE_NODES
            && (says_challenge || loads_challenge)
            && (is_error || !has_fields)
        {
            Self::Challenge
        } else if arrival.status == Some(401) || (is_error && asks_password && arrival.status == Some(403)) {
            Self::LoginWall
        } else if is_error {
            Self::Error
        } else if was_sent_away && is_for_signing_in(&arrival.url) && has_fields
            || was_sent_away && asks_password && nodes.len() <= MAX_CHALLENGE_NODES
        {
            Self::LoginWall
        } else if tree.is_none() {
            Self::Unreadable
        } else if nodes.is_empty() {
            Self::NothingActionable
        } else {
            Self::Page
        }
    }

    pub fn warning(self) -> Option<&'static str> {
        Some(match self {
            Self::Page => return None,
            Self::Error => "An error page answered.",
            Self::Challenge => "A bot challenge answered. For your own site, try --stealth or --connect.",
            Self::LoginWall => "A login wall answered: sign in, or load a saved login.",
            Self::NothingActionable => "The page shows nothing yet: `wait` for its content.",
            Self::Unreadable => "The page could not be read: try `inspect`.",
        })
    }
}

/// A change of scheme, `www.` or a trailing slash leads to the same place.
fn place_of(url: &str) -> Option<(String, String)> {
    let url = Url::parse(url).ok()?;
    let route = url.fragment().filter(|fragment| fragment.starts_with('/')).unwrap_or_default();
    Some((
        url.host_str()?.trim_start_matches("www.").to_owned(),
        format!("{}{route}", url.path().trim_end_matches('/')),
    ))
}

fn is_for_signing_in(url: &str) -> bool {
    let (host, path) = place_of(&url.to_lowercase()).unwrap_or_default();
    host.split('.').take(1).chain(path.split(['/', '.'])).any(|word| SIGN_IN_WORDS.contains(&word))
}

impl Session {
    /// Navigates the current tab, and tells where it landed.
    pub async fn travel(
        &mut self,
        journey: Journey<'_>,
        requested: &str,
        context: &Context,
    ) -> Result<Answer, Failure> {
        let page = self.page()?;
        let since = page.mark();
        let travelled = page.travel(journey).await;
        let mut effects = self.effects(context, travelled.is_ok()).await;
        if let Some(tree) = self.seen().cloned() {
            self.has_shown(&tree);
        }
        let pending = travelled?;
        let mut answer = Answer::default();
        if page.was_kept(&since) {
            answer = Failure::new(
                "the page asked not to be left, and the answer was no",
                "`dialog accept` lets it be left.",
            )
            .into();
        } else {
            let (arrival, serving) = self.tell_landing(requested, &mut answer)?;
            let is_redirected =
                !arrival.redirects.is_empty() || place_of(requested) != place_of(&arrival.url);
            let mut landed = json!({ "serving": serving, "redirected": is_redirected });
            if is_redirected {
                let hops =
                    arrival.redirects.iter().map(|(url, status)| json!({ "url": url, "status": status }));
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

    pub(super) fn tell_landing(
        &self,
        requested: &str,
        answer: &mut Answer,
    ) -> Result<(Arrival, Serving), Failure> {
        let page = self.page()?;
        let loaded: Vec<String> =
            page.journal().read(|state| state.requests.iter().map(|request| request.url.clone()).collect());
        let (arrival, title) =
            (page.arrival(), self.seen().map(|tree| tree.title.clone()).unwrap_or_default());
        let serving = Serving::of(requested, &arrival, self.seen(), &loaded);
        let status = arrival.status.map(|status| format!(" ({status})")).unwrap_or_default();
        answer.set("url", &arrival.url).set("title", &title).set("status", arrival.status);
        answer.say(Tone::Strong, format!("{}{status} {title:?}", arrival.url));
        if let Some(warning) = serving.warning() {
            answer.set("hint", warning).say(Tone::Caution, warning);
        }
        Ok((arrival, serving))
    }
}

/// Requests that had no answer when the waiting ended.
pub fn tell_pending(pending: &[String], answer: &mut Answer) {
    if !pending.is_empty() {
        let named: Vec<String> = pending.iter().take(3).map(|request| shorten(request, 120)).collect();
        answer.say(Tone::Caution, format!("still waiting for {}", named.join(", "))).set("pending", named);
    }
}
