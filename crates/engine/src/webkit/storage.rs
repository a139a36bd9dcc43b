//! Cookies and localStorage. WebKit shows them only to a document that they belong to.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use pageglass_model::Failure;
use serde_json::{Value, json};
use url::Url;

use super::network::header;
use super::observing::Conditions;
use super::tab::{Setup, WebkitTab};
use super::text_of;
use super::watcher::{TOP, Watcher};
use crate::engine::{
    Cookie, Interception, Mock, Navigation, OriginStorage, Rule, SameSite, Storage, StoredItem, Tab, World,
};
use crate::journal::Journal;
use crate::transport::parse;
use crate::{Error, Result, locked};

const MAX_PLACES: usize = 500;

/// An origin, and a path that ends with a slash.
pub type Place = (String, String);

fn folder_of(path: &str) -> String {
    format!("{}/", path.trim_end_matches('/'))
}

impl Watcher {
    /// Without a path, that of the address's folder, which is what a cookie gets by default.
    fn note_place(&self, url: &str, path: Option<&str>) {
        let Some(url) = Url::parse(url).ok().filter(|url| url.scheme().starts_with("http")) else { return };
        let path = path.unwrap_or_else(|| url.path().rsplit_once('/').map_or("", |(folder, _)| folder));
        let places = &mut locked(&self.setup.conditions).places;
        if places.len() < MAX_PLACES {
            places.insert((url.origin().ascii_serialization(), folder_of(path)));
        }
    }

    pub fn note_visit(&self, url: &str) {
        self.note_place(url, None);
    }

    pub fn note_cookie_places(&self, params: &Value) {
        for response in [&params["response"], &params["redirectResponse"]] {
            let Some(cookies) = header(&response["headers"], "set-cookie") else { continue };
            let url = text_of(&response["url"]);
            self.note_place(&url, None);
            for (name, path) in cookies.split([';', ',']).filter_map(|attribute| attribute.split_once('=')) {
                if name.trim().eq_ignore_ascii_case("path") && path.starts_with('/') {
                    self.note_place(&url, Some(path.trim()));
                }
            }
        }
    }
}

fn cookie_of(told: &Value) -> Cookie {
    Cookie {
        name: text_of(&told["name"]),
        value: text_of(&told["value"]),
        domain: Some(text_of(&told["domain"])),
        path: Some(text_of(&told["path"])),
        url: None,
        expires: told["expires"].as_f64().filter(|_| told["session"] != true).map_or(-1.0, |ms| ms / 1000.0),
        http_only: told["httpOnly"] == true,
        secure: told["secure"] == true,
        same_site: match serde_json::from_value(told["sameSite"].clone()).unwrap_or_default() {
            // It says so of a cookie that says nothing, and other browsers would refuse that.
            SameSite::None if told["secure"] != true => SameSite::Lax,
            told => told,
        },
        partition_key: None,
        has_cross_site_ancestor: None,
    }
}

impl WebkitTab {
    /// Those of the open documents and of what they loaded.
    pub(super) async fn cookies_in_reach(&self) -> Result<Vec<Cookie>> {
        let reply = self.call("Page.getCookies", json!({})).await?;
        Ok(reply["cookies"].as_array().into_iter().flatten().map(cookie_of).collect())
    }

    fn places(&self) -> Vec<Place> {
        locked(&self.watcher.setup.conditions).places.iter().cloned().collect()
    }

    fn is_at(&self, (origin, path): &Place) -> bool {
        self.watcher.journal.read(|state| {
            let has_loaded =
                state.shown.as_ref().and_then(|shown| state.requests.get(shown.index)?.status).is_some();
            has_loaded && state.url.starts_with(&format!("{origin}{path}"))
        })
    }

    /// Another window, which is handed an empty document for any address, with no request made.
    async fn visitor(&self) -> Result<Self> {
        let rules = vec![Rule { pattern: "*".into(), method: None, mock: Some(Mock::empty_page()) }];
        let interception = Interception { rules, ..Interception::default() };
        let conditions = Arc::new(Mutex::new(Conditions { interception, ..Conditions::default() }));
        let setup = Setup { preload: Vec::new(), driving: None, conditions, ..self.watcher.setup.clone() };
        self.beside(setup, Journal::default()).await
    }

    /// This tab if it is there, and else the visitor, which goes there.
    async fn reach<'a>(&'a self, place: &Place, visitor: &'a mut Option<Self>) -> Result<&'a Self> {
        if self.is_at(place) {
            return Ok(self);
        }
        let visitor = match visitor {
            Some(visitor) => visitor,
            None => visitor.insert(self.visitor().await?),
        };
        match visitor.navigate(&format!("{}{}", place.0, place.1)).await? {
            Navigation::Committed => Ok(visitor),
            _ => Err(Error::Protocol(format!("it would not open the storage of {}", place.0))),
        }
    }
}

#[async_trait]
impl Storage for WebkitTab {
    async fn stored_cookies(&self) -> Result<Vec<Cookie>> {
        let (mut cookies, mut visitor) = (BTreeMap::new(), None);
        for place in self.places() {
            for cookie in self.reach(&place, &mut visitor).await?.cookies_in_reach().await? {
                cookies.insert((cookie.domain.clone(), cookie.path.clone(), cookie.name.clone()), cookie);
            }
        }
        Ok(cookies.into_values().collect())
    }

    async fn store_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        for Cookie { name, value, domain, path, url, expires, http_only, secure, same_site, .. } in cookies {
            let url = url.as_deref().and_then(|url| Url::parse(url).ok());
            let domain = domain.as_deref().or(url.as_ref().and_then(Url::host_str)).ok_or_else(|| {
                Failure::new(
                    format!("the cookie {name} has no domain"),
                    "Give it one, or save the state again.",
                )
            })?;
            let path = path.as_deref().unwrap_or("/");
            let cookie = json!({ "name": name, "value": value, "domain": domain, "path": path,
                "expires": expires.max(0.0) * 1000.0, "session": *expires < 0.0, "httpOnly": http_only,
                "secure": secure, "sameSite": same_site });
            self.call("Page.setCookie", json!({ "cookie": cookie })).await?;
            let scheme = if *secure { "https" } else { "http" };
            self.watcher.note_place(&format!("{scheme}://{}/", domain.trim_start_matches('.')), Some(path));
        }
        Ok(())
    }

    async fn stored_items(&self) -> Result<Vec<OriginStorage>> {
        const ITEMS: &str = "JSON.stringify(Array.from({ length: localStorage.length }, (_, index) => \
            localStorage.key(index)).sort().map((name) => ({ name, value: localStorage.getItem(name) })))";
        let mut origins: Vec<String> = self.places().into_iter().map(|(origin, _)| origin).collect();
        origins.dedup();
        let (mut stored, mut visitor) = (Vec::new(), None);
        for origin in origins {
            let tab = self.reach(&(origin.clone(), "/".into()), &mut visitor).await?;
            let world = if std::ptr::eq(tab, self) { World::Isolated } else { World::Page };
            let items: Vec<StoredItem> = parse(&tab.text_from(TOP, world, ITEMS).await?.unwrap_or_default())?;
            let databases = tab.text_from(TOP, world, &OriginStorage::reading_databases()).await?;
            stored.extend(OriginStorage::found(origin, items, &databases.unwrap_or_default())?);
        }
        Ok(stored)
    }

    async fn store_items(&self, origins: &[OriginStorage]) -> Result<()> {
        let mut visitor = None;
        for stored @ OriginStorage { origin, local_storage, .. } in origins {
            let tab = self.reach(&(origin.clone(), "/".into()), &mut visitor).await?;
            let script = format!(
                "for (const {{ name, value }} of {}) localStorage.setItem(name, value)",
                json!(local_storage)
            );
            tab.text_from(TOP, World::Page, &script).await?;
            if let Some(script) = stored.writing_databases() {
                stored.check_written(
                    &tab.text_from(TOP, World::Page, &script).await?.ok_or(Error::Navigated)?,
                )?;
            }
            self.watcher.note_visit(origin);
        }
        Ok(())
    }
}
