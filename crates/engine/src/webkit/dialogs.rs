//! Dialogs. A page signals that it is about to show one, and WebDriver answers it.

use std::sync::Arc;
use std::time::Duration;

use pageglass_model::text::shorten;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::driver::POLL_PAUSE;
use super::watcher::Watcher;
use crate::engine::Driving;
use crate::journal::{Dialog, Event};
use crate::{Error, Result, locked};

const ANSWER_DEADLINE: Duration = Duration::from_secs(15);

impl Watcher {
    pub fn meet_dialog(self: &Arc<Self>, kind: String, message: &str) {
        let (accepted, reply) = Driving::answer_to(self.setup.driving.as_ref(), &kind);
        let reply = reply.filter(|_| kind == "prompt");
        self.journal.record(Event::Dialog(Dialog { kind, message: shorten(message, 300), accepted }));
        if let Some(accept) = accepted {
            let (watcher, number) = (self.clone(), locked(&self.known).dialogs);
            tokio::spawn(async move { watcher.answer_dialog(number, accept, reply.as_deref()).await });
        }
    }

    pub fn note_dialog_closed(&self) {
        locked(&self.known).dialogs += 1;
        self.journal.record(Event::DialogClosed);
    }

    /// The signal comes before the dialog does, and a sandboxed frame's never comes.
    pub async fn answer_dialog(&self, number: u64, accept: bool, reply: Option<&str>) -> Result<()> {
        let post = |path, body| self.setup.browser.driver.post(&self.window, path, body);
        let attempt = async || {
            if let Some(text) = reply {
                post("/alert/text", json!({ "text": text })).await?;
            }
            post(if accept { "/alert/accept" } else { "/alert/dismiss" }, json!({})).await.map(drop)
        };
        let answered = async {
            while locked(&self.known).dialogs == number {
                match attempt().await {
                    Err(Error::Protocol(cause)) if cause.starts_with("no such alert") => {
                        sleep(POLL_PAUSE).await
                    }
                    outcome => return outcome,
                }
            }
            Ok(())
        };
        timeout(ANSWER_DEADLINE, answered)
            .await
            .map_err(|_| Error::Unresponsive(ANSWER_DEADLINE.as_secs()))?
    }
}
