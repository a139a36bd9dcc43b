//! A login as a file: cookies and localStorage, in Playwright's storage-state format.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::{Cookie, OriginStorage};
use pageglass_engine::journal::Event;
use pageglass_model::Failure;
use pageglass_model::redact::secrets_in_header;
use pageglass_model::text::decode_checked;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::core::Core;

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Deserialize, Serialize)]
pub struct StorageState {
    #[serde(default)]
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<OriginStorage>,
}

impl StorageState {
    /// No complaint quotes the file, which is all secrets.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let refuse = |cause: String| {
            Failure::new(
                format!("cannot use {} as a storage state: {cause}", path.display()),
                "Write one with `pageglass state save FILE`, or with Playwright's storageState().",
            )
        };
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| refuse(error.to_string()))?;
        let (text, true) = decode_checked(&bytes) else { return Err(refuse("it is not UTF-8".into())) };
        let malformed = |error: serde_json::Error| {
            let what = if error.is_data() { "a field is missing or wrong" } else { "it is not JSON" };
            refuse(format!("{what} at line {}, column {}", error.line(), error.column()))
        };
        let fields: serde_json::Value = serde_json::from_str(&text).map_err(malformed)?;
        if fields.get("cookies").or(fields.get("origins")).is_none() {
            return Err(refuse("it has neither `cookies` nor `origins`".into()));
        }
        let mut state: Self = serde_json::from_str(&text).map_err(malformed)?;
        if let Some(cookie) =
            state.cookies.iter().find(|cookie| cookie.domain.is_none() && cookie.url.is_none())
        {
            return Err(refuse(format!("the cookie {:?} has no domain", cookie.name)));
        }
        for (number, stored) in (1..).zip(&mut state.origins) {
            let url = Url::parse(&stored.origin).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.ok_or_else(|| refuse(format!("origin number {number} is not http: or https:")))?;
            stored.origin = url.origin().ascii_serialization();
        }
        Ok(state)
    }

    fn secrets(&self) -> Vec<String> {
        let cookies = self
            .cookies
            .iter()
            .flat_map(|cookie| secrets_in_header("set-cookie", &format!("={}", cookie.value)));
        let items = self.origins.iter().flat_map(|origin| &origin.local_storage);
        cookies.chain(items.flat_map(|item| secrets_in_header(&item.name, &item.value))).collect()
    }
}

/// The cookies and localStorage of a page.
pub struct Storage {
    core: Arc<Core>,
}

impl Storage {
    pub(crate) fn new(core: Arc<Core>) -> Self {
        Self { core }
    }

    pub async fn state(&self) -> Result<StorageState> {
        let state = StorageState {
            cookies: self.core.tab.stored_cookies().await?,
            origins: self.core.tab.stored_items().await?,
        };
        self.core.journal.record(Event::Secrets(state.secrets()));
        Ok(state)
    }

    /// Adds to what is there. Returns the names of the cookies that the browser did not keep, such as expired ones.
    pub async fn add(&self, state: &StorageState) -> Result<Vec<String>> {
        self.core.journal.record(Event::Secrets(state.secrets()));
        self.core.tab.store_cookies(&state.cookies).await?;
        self.core.tab.store_items(&state.origins).await?;
        let kept = self.core.tab.stored_cookies().await?;
        let is_kept =
            |cookie: &&Cookie| kept.iter().any(|it| it.name == cookie.name && it.value == cookie.value);
        Ok(state.cookies.iter().filter(|cookie| !is_kept(cookie)).map(|cookie| cookie.name.clone()).collect())
    }
}
