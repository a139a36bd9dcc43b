//! The page's secrets, which reach no text and no screenshot.

use serde_json::json;

use super::{Look, Page};
use crate::journal::Event;
use crate::{Result, locked};

impl Page {
    /// What stands in password and card fields, cookies, headers and the page's address.
    /// Card fields show dots from here on.
    pub async fn secrets(&self, look: &Look) -> Result<Vec<String>> {
        let found = self.in_each_document::<String>(look, "secrets", json!([])).await?;
        self.journal.record(Event::Secrets(found.items().to_vec()));
        Ok(self.known_secrets())
    }

    pub fn known_secrets(&self) -> Vec<String> {
        self.journal.read(|state| state.secrets.iter().cloned().collect())
    }

    /// Only for as long as `work` takes, since contrast is measured on painted pixels.
    pub(crate) async fn with_secrets_covered<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let secrets = self.known_secrets();
        if secrets.is_empty() {
            return work.await;
        }
        self.cover(&secrets).await?;
        let outcome = work.await?;
        self.cover(&[]).await.map(|()| outcome)
    }

    async fn cover(&self, secrets: &[String]) -> Result<()> {
        let frames = locked(&self.state).frames.clone();
        for frame in frames {
            let covered = self.call::<()>(&frame, "coverSecretText", json!([secrets])).await;
            // A frame that has gone shows nothing.
            if frame == self.tab.top_frame() {
                covered?;
            }
        }
        Ok(())
    }
}
