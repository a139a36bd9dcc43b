//! The page's secrets, which reach no text and no screenshot.

use pageglass_model::redact::{configured_secrets_in, has_configured_patterns};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Look, Page};
use crate::journal::Event;
use crate::{Result, locked};

impl Page {
    /// What stands in password and card fields, cookies, headers and the page's address.
    /// Card fields show dots from here on.
    pub async fn secrets(&self, look: &Look) -> Result<Vec<String>> {
        let found = self.in_each_document::<String>(look, "secrets", json!([])).await?;
        self.journal.record(Event::Secrets(found.items().to_vec()));
        self.learn_concealed().await?;
        Ok(self.known_secrets())
    }

    /// From now on both show as grey boxes in screenshots, and the texts of the first are secrets.
    pub fn conceal(&self, secret: &[String], dynamic: &[String]) {
        let mut state = locked(&self.state);
        (state.secret_selectors, state.painted_over) = (secret.to_vec(), [secret, dynamic].concat());
    }

    /// Notes the texts that are concealed, and those that a configured pattern matches.
    pub async fn learn_concealed(&self) -> Result<()> {
        let (selectors, has_patterns) =
            (locked(&self.state).secret_selectors.clone(), has_configured_patterns());
        if selectors.is_empty() && !has_patterns {
            return Ok(());
        }
        self.check_selectors(&selectors).await?;
        for (texts, all) in self
            .in_known_frames::<(Vec<String>, String)>("concealedText", json!([selectors, has_patterns]))
            .await?
        {
            self.journal.record(Event::Secrets([texts, configured_secrets_in(&all)].concat()));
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
            self.in_known_frames::<()>(name, json!([covered])).await?;
        }
        let outcome = work.await?;
        for (name, _) in covers {
            self.in_known_frames::<()>(name, json!([[]])).await?;
        }
        Ok(outcome)
    }

    async fn in_known_frames<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<Vec<T>> {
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
