//! The page's secrets, which reach no text and no screenshot.

use std::sync::{Arc, Mutex};

use pageglass_engine::journal::{Event, Exchange};
use pageglass_engine::{Result, locked};
use pageglass_model::Failure;
use pageglass_model::artifact::{Outcome, ResourceKind};
use pageglass_model::redact::{ANNOUNCES_SECRET, Redactor, keys_in, tokens_in};
use pageglass_model::text::decode;
use serde_json::json;

use crate::core::Core;
use crate::frames::{Frames, Scan};

/// A larger answer is a listing, and none that hands out a token.
const MAX_SEARCHED_BYTES: u64 = 64 << 10;
const MAX_SEARCHED_ANSWERS: usize = 20;

#[derive(Default)]
struct Masks {
    /// Selectors of what is secret, and of that and all else that screenshots show as a grey box.
    secret_selectors: Vec<String>,
    painted_over: Vec<String>,
}

pub struct Secrets {
    core: Arc<Core>,
    frames: Arc<Frames>,
    masks: Mutex<Masks>,
}

impl Secrets {
    pub(crate) fn new(core: Arc<Core>, frames: Arc<Frames>) -> Self {
        Self { core, frames, masks: Mutex::default() }
    }

    /// What stands in password and card fields, cookies, headers and the page's address.
    /// Card fields show dots from here on.
    pub async fn collect(&self, scan: &Scan, redactor: &Redactor) -> Result<Vec<String>> {
        let found = self.frames.in_each_document::<String>(scan, "secrets", json!([])).await?;
        self.core.journal.record(Event::Secrets(found.items().to_vec()));
        self.learn_from_text(true, redactor).await?;
        self.learn_from_answers().await?;
        Ok(self.known())
    }

    /// Notes the tokens in the JSON that the page has fetched since the last time, which it may go on to show.
    pub async fn learn_from_answers(&self) -> Result<()> {
        let is_unread = |exchange: &&Exchange| {
            let Exchange { request, mime, bytes, is_searched, .. } = exchange;
            request.kind == ResourceKind::Fetch
                && request.outcome == Outcome::Finished
                && ["json", "urlencoded", "text/plain"].iter().any(|kind| mime.contains(kind))
                && *bytes <= MAX_SEARCHED_BYTES
                && !is_searched
        };
        let unread: Vec<Exchange> = self.core.journal.read(|state| {
            state.traffic.exchanges(0).filter(is_unread).take(MAX_SEARCHED_ANSWERS).cloned().collect()
        });
        for exchange in unread {
            let body = self.core.tab.response_body(&exchange).await?.unwrap_or_default();
            self.core
                .journal
                .record(Event::Searched { number: exchange.number, tokens: tokens_in(&decode(&body)) });
        }
        Ok(())
    }

    /// Notes the tokens that the page keeps in its storage and its cookies, which it may show.
    pub async fn learn_kept_tokens(&self) -> Result<()> {
        let tokens = self.frames.in_known_frames::<Vec<String>>("keptTokens", json!([])).await?;
        self.core.journal.record(Event::Secrets(tokens.concat()));
        Ok(())
    }

    /// From now on both show as grey boxes in screenshots, and the texts of the first are secrets.
    pub fn mask(&self, secret: &[String], dynamic: &[String]) {
        *locked(&self.masks) =
            Masks { secret_selectors: secret.to_vec(), painted_over: [secret, dynamic].concat() };
    }

    /// Notes the texts that are concealed, and those that a configured pattern matches.
    pub async fn learn_masked(&self, redactor: &Redactor) -> Result<()> {
        self.learn_from_text(redactor.has_patterns(), redactor).await
    }

    /// Text is masked by patterns on its way out. A picture needs the values beforehand.
    async fn learn_from_text(&self, reads_all: bool, redactor: &Redactor) -> Result<()> {
        let selectors = locked(&self.masks).secret_selectors.clone();
        if selectors.is_empty() && !reads_all {
            return Ok(());
        }
        self.check_selectors(&selectors).await?;
        for (texts, all) in self
            .frames
            .in_known_frames::<(Vec<String>, String)>("concealedText", json!([selectors, reads_all]))
            .await?
        {
            self.core
                .journal
                .record(Event::Secrets([texts, redactor.pattern_matches_in(&all), keys_in(&all)].concat()));
        }
        Ok(())
    }

    pub fn known(&self) -> Vec<String> {
        self.core.journal.read(|state| state.secrets.iter().cloned().collect())
    }

    /// Secrets from another tab or an earlier page, which this one may show.
    pub fn add(&self, secrets: Vec<String>) {
        self.core.journal.record(Event::Secrets(secrets));
    }

    /// Only for as long as `work` takes, since contrast is measured on painted pixels.
    pub(crate) async fn while_covered<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let painted = self.painted_over();
        let mut covers = vec![("coverSecretText", self.known()), ("paintOver", painted)];
        covers.retain(|(_, covered)| !covered.is_empty());
        for (name, covered) in &covers {
            self.frames.in_known_frames::<()>(name, json!([covered, ANNOUNCES_SECRET])).await?;
        }
        let outcome = work.await?;
        for (name, _) in covers {
            self.frames.in_known_frames::<()>(name, json!([[]])).await?;
        }
        Ok(outcome)
    }

    /// Only a browser can tell.
    pub async fn check_selectors(&self, selectors: &[String]) -> Result<()> {
        if selectors.is_empty() {
            return Ok(());
        }
        let malformed: Option<String> = self.core.call_top("firstMalformed", json!([selectors])).await?;
        let refusal = |selector| {
            Failure::new(format!("{selector:?} is not a valid CSS selector"), "Correct it in the config.")
        };
        malformed.map_or(Ok(()), |selector| Err(refusal(selector).blocking().into()))
    }

    pub(crate) fn painted_over(&self) -> Vec<String> {
        locked(&self.masks).painted_over.clone()
    }
}
