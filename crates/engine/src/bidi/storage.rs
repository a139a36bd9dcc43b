//! Cookies, localStorage and IndexedDB of a tab's context.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::ask;
use super::tab::BidiTab;
use super::values::bytes_of;
use crate::engine::{Cookie, OriginStorage, SameSite, Storage, StoredItem, Tab, text_of};
use crate::journal::Journal;
use crate::transport::parse;
use crate::{Error, Result, locked};

const READ_ITEMS: &str = "JSON.stringify(Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index))\
    .sort().map((name) => ({ name, value: localStorage.getItem(name) })))";

fn cookie_of(cookie: &Value) -> Cookie {
    Cookie {
        name: text_of(&cookie["name"]),
        value: String::from_utf8_lossy(&bytes_of(&cookie["value"])).into_owned(),
        domain: Some(text_of(&cookie["domain"])),
        path: Some(text_of(&cookie["path"])),
        url: None,
        expires: cookie["expiry"].as_f64().unwrap_or(-1.0),
        http_only: cookie["httpOnly"] == true,
        secure: cookie["secure"] == true,
        same_site: match cookie["sameSite"].as_str() {
            Some("strict") => SameSite::Strict,
            Some("none") if cookie["secure"] == true => SameSite::None,
            _ => SameSite::Lax,
        },
        partition_key: None,
        has_cross_site_ancestor: None,
    }
}

fn described(cookie: &Cookie) -> Value {
    let url = cookie.url.as_deref().and_then(|url| url::Url::parse(url).ok());
    let same_site = match cookie.same_site {
        SameSite::Strict => "strict",
        SameSite::Lax => "lax",
        SameSite::None => "none",
    };
    let mut described = json!({ "name": cookie.name, "value": { "type": "string", "value": cookie.value },
        "domain": cookie.domain.as_deref().or(url.as_ref().and_then(url::Url::host_str)),
        "path": cookie.path.as_deref().unwrap_or("/"),
        "httpOnly": cookie.http_only, "secure": cookie.secure, "sameSite": same_site });
    if cookie.expires >= 0.0 {
        described["expiry"] = (cookie.expires as u64).into();
    }
    described
}

impl BidiTab {
    fn partition(&self) -> Value {
        json!({ "type": "storageKey", "userContext": self.window.context.id })
    }

    /// Storage is reached only through a document of its origin. This tab is handed empty ones, with no request made.
    async fn open_visitor(&self) -> Result<Self> {
        let visitor = Self::open(self.window.context.clone(), Journal::default()).await?;
        locked(&visitor.window.known).is_visitor = true;
        visitor.window.impose_interception().await?;
        Ok(visitor)
    }

    async fn run_at(&self, origin: &str, script: &str) -> Result<String> {
        self.call_top(
            "browsingContext.navigate",
            json!({ "url": format!("{origin}/"), "wait": "interactive" }),
        )
        .await?;
        self.evaluate(&self.top_frame(), script).await?.ok_or(Error::Navigated)
    }

    /// Firefox does not let a sandbox read the page's typed arrays.
    async fn run_in_page(&self, script: &str) -> Result<String> {
        let params = json!({ "expression": script, "target": { "context": self.top_frame().0 }, "awaitPromise": true });
        let reply = ask(&self.window.context.connection, "script.evaluate", params).await?;
        let text = reply["result"]["value"].as_str().map(str::to_owned);
        text.ok_or_else(|| Error::Script(text_of(&reply["exceptionDetails"]["text"])))
    }
}

#[async_trait]
impl Storage for BidiTab {
    async fn stored_cookies(&self) -> Result<Vec<Cookie>> {
        let connection = &self.window.context.connection;
        let reply = ask(connection, "storage.getCookies", json!({ "partition": self.partition() })).await?;
        Ok(reply["cookies"].as_array().into_iter().flatten().map(cookie_of).collect())
    }

    async fn store_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        for cookie in cookies {
            let mut params = json!({ "cookie": described(cookie), "partition": self.partition() });
            if let Some(site) = &cookie.partition_key {
                params["partition"]["sourceOrigin"] = site.clone().into();
            }
            ask(&self.window.context.connection, "storage.setCookie", params).await?;
        }
        Ok(())
    }

    async fn stored_items(&self) -> Result<Vec<OriginStorage>> {
        let (visited, mut origins) = (locked(&self.window.context.visited).clone(), Vec::new());
        let visitor = self.open_visitor().await?;
        for origin in visited {
            let items: Vec<StoredItem> = parse(&visitor.run_at(&origin, READ_ITEMS).await?)?;
            let databases = visitor.run_in_page(&OriginStorage::reading_databases()).await?;
            origins.extend(OriginStorage::found(origin, items, &databases)?);
        }
        Ok(origins)
    }

    async fn store_items(&self, origins: &[OriginStorage]) -> Result<()> {
        if origins.is_empty() {
            return Ok(());
        }
        let visitor = self.open_visitor().await?;
        for stored @ OriginStorage { origin, local_storage, .. } in origins {
            let write = format!(
                "for (const item of {}) localStorage.setItem(item.name, item.value); ''",
                json!(local_storage)
            );
            visitor.run_at(origin, &write).await?;
            if let Some(script) = stored.writing_databases() {
                stored.check_written(&visitor.run_in_page(&script).await?)?;
            }
        }
        Ok(())
    }
}
