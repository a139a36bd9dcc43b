//! Begins the download of an address, and leaves the page where it is.

use pageglass_engine::Result;
use pageglass_engine::engine::Navigation;
use pageglass_engine::journal::Event;
use pageglass_model::Failure;
use pageglass_model::redact::secrets_in_url;

use super::Page;

impl Page {
    /// Asks from a tab of its own, with this one's cookies. That tab must stay open until the transfer ends.
    pub async fn request_download(&self, url: &str) -> Result<Self> {
        self.core.journal.record(Event::Secrets(secrets_in_url(url)));
        let helper = self.adopt(self.core.tab.open_beside().await?).await;
        self.core.tab.bring_to_front().await?;
        let navigation = helper.core.tab.navigate_to_save(url).await?;
        self.core.journal.record(Event::Secrets(helper.secrets.known()));
        let request = helper.loader.top_request(|state| &state.sought).map(|(request, _)| request);
        let last_url = request.as_ref().map_or(url, |request| &request.url);
        match (navigation, request.as_ref().and_then(|request| request.status)) {
            (Navigation::Download, _) => Ok(helper),
            (_, Some(status)) => {
                let error = format!("{last_url} answered HTTP {status}, and gave no file");
                Err(Failure::new(error, "Check the address, and that the page is signed in.").into())
            }
            (Navigation::Failed(error), None) => Err(self.loader.explain(last_url, &error).into()),
            (Navigation::Committed, None) => {
                Err(Failure::new(format!("{last_url} gave no file"), "Check the address.").into())
            }
        }
    }
}
