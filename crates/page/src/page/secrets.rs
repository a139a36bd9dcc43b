//! The page's secrets, which reach no text and no screenshot.

use pageglass_engine::journal::{Event, Exchange};
use pageglass_engine::{Result, locked};
use pageglass_model::artifact::{Outcome, ResourceKind};
use pageglass_model::redact::{
    ANNOUNCES_SECRET, configured_secrets_in, has_configured_patterns, keys_in, tokens_in,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Look, Page};

/// A larger answer is a listing, and none that hands out a token.
const MAX_SEARCHED_BYTES: u64 = 64 << 10;
const MAX_SEARCHED_ANSWERS: usize = 20;

impl Page {
    /// What stands in password and card fields, cookies, headers and the page's address.
    /// Card fields show dots from here on.
    pub async fn secrets(&self, look: &Look) -> Result<Vec<String>> {
        let found = self.in_each_document::<String>(look, "secrets", json!([])).await?;
        self.journal.record(Event::Secrets(found.items().to_vec()));
        self.learn_from_text(true).await?;
        self.learn_from_answers().await?;
        Ok(self.known_secrets())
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
        let unread: Vec<Exchange> = self.journal.read(|state| {
            state.traffic.exchanges(0).filter(is_unread).take(MAX_SEARCHED_ANSWERS).cloned().collect()
        });
        for exchange in unread {
            let body = self.tab.response_body(&exchange).await?.unwrap_or_default();
            self.journal.record(Event::Searched {
                number: exchange.number,
                tokens: tokens_in(&String::from_utf8_lossy(&body)),
            });
        }
        Ok(())
    }

    /// From now on both show as grey boxes in screenshots, and the texts of the first are secrets.
    pub fn conceal(&self, secret: &[String], dynamic: &[String]) {
        let mut state = locked(&self.state);
        (state.secret_selectors, state.painted_over) = (secret.to_vec(), [secret, dynamic].concat());
    }

    /// Notes the texts that are concealed, and those that a configured pattern matches.
    pub async fn learn_concealed(&self) -> Result<()> {
        self.learn_from_text(has_configured_patterns()).await
    }

    /// Text is masked by patterns on its way out. A picture needs the values beforehand.
    async fn learn_from_text(&self, reads_all: bool) -> Result<()> {
        let selectors = locked(&self.state).secret_selectors.clone();
        if selectors.is_empty() && !reads_all {
            return Ok(());
        }
        self.check_selectors(&selectors).await?;
        for (texts, all) in self
            .in_known_frames::<(Vec<String>, String)>("concealedText", json!([selectors, reads_all]))
            .await?
        {
            self.journal.record(Event::Secrets([texts, configured_secrets_in(&all), keys_in(&all)].concat()));
        }
        Ok(())
    }

    pub fn known_secrets(&self) -> Vec<String> {
        self.journal.read(|state| state.secrets.iter().cloned().collect())
    }

    /// Only for as long as `work` takes, since contrast is measured on painted pixels.
    pub(crate) async fn with_secrets_covered<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let painted = locked(&self.state).painted_over.clone();
        let mut covers = vec![("coverSecretText", self.known_secrets()), ("paintOver", painted)];
        covers.retain(|(_, covered)| !covered.is_empty());
        for (name, covered) in &covers {
            self.in_known_frames::<()>(name, json!([covered, ANNOUNCES_SECRET])).await?;
        }
        let outcome = work.await?;
        for (name, _) in covers {
            self.in_known_frames::<()>(name, json!([[]])).await?;
        }
        Ok(outcome)
    }

    pub(super) async fn in_known_frames<T: DeserializeOwned>(
        &self,
        name: &str,
        arguments: Value,
    ) -> Result<Vec<T>> {
        let (frames, mut answers) = (locked(&self.state).frames.clone(), Vec::new());
        for frame in frames {
            match self.call(&frame, name, arguments.clone()).await {
                Ok(answer) => answers.push(answer),
                Err(error) if frame == self.tab.top_frame() => return Err(error),
                // A frame that has gone shows nothing.
                Err(_) => {}
            }
        }
        Ok(answers)
    }
}
