//! A login as a file: cookies, localStorage and IndexedDB, in Playwright's storage-state format.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::{Cookie, OriginStorage};
use pageglass_engine::journal::Event;
use pageglass_model::Failure;
use pageglass_model::redact::secrets_in_header;
use pageglass_model::text::{decode_checked, plain, shorten};
use serde::{Deserialize, Serialize};
use serde_json::Value;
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
        let fields: Value = serde_json::from_str(&text).map_err(malformed)?;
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
        let databases = self.origins.iter().flat_map(|origin| &origin.databases);
        (cookies.chain(items.flat_map(|item| secrets_in_header(&item.name, &item.value))))
            .chain(databases.flat_map(|database| secrets_below("", database)))
            .collect()
    }

    /// The databases that it lacks, each with its origin and the reason.
    pub fn unsaved(&self) -> Vec<String> {
        let of = |stored: &OriginStorage| {
            Vec::from_iter(
                stored
                    .unsaved
                    .iter()
                    .map(|one| format!("{} of {}", shorten(&plain(one), 200), stored.origin)),
            )
        };
        self.origins.iter().flat_map(of).collect()
    }
}

/// Each text is judged by its name: its field's, an encoded field's `k`, or its record's key.
fn secrets_below(name: &str, value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => secrets_in_header(name, text),
        Value::Array(items) => items.iter().flat_map(|item| secrets_below(name, item)).collect(),
        Value::Object(fields) => {
            let key = ["k", "key", "keyEncoded"].iter().find_map(|field| fields.get(*field)?.as_str());
            let below = |(field, inner): (&String, &Value)| match field.as_str() {
                "v" | "value" | "valueEncoded" => secrets_below(key.unwrap_or(name), inner),
                // These name things, and a name such as `keyPath` would pass for a secret's.
                "key" | "keyEncoded" | "keyPath" | "keyPathArray" => Vec::new(),
                _ => secrets_below(field, inner),
            };
            fields.iter().flat_map(below).collect()
        }
        _ => Vec::new(),
    }
}

/// The cookies, localStorage and IndexedDB of a page.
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
