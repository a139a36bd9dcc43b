//! Cookies, localStorage and IndexedDB of a tab's context.

use std::sync::Arc;

use async_trait::async_trait;
use pageglass_model::Failure;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::context::Context;
use super::interception::fulfilment;
use super::tab::CdpTab;
use super::{ask, ask_browser, text_of};
use crate::engine::{Cookie, Mock, OriginStorage, Storage, StoredItem};
use crate::transport::{Connection, Listener, parse};
use crate::{Error, Result, locked};

/// With no context, those of the browser's own profile.
pub async fn cookies(connection: &Connection, context: Option<&str>) -> Result<Vec<Cookie>> {
    let mut reply =
        ask_browser(connection, "Storage.getCookies", json!({ "browserContextId": context })).await?;
    let translate = |cookie: &mut Value| {
        let partition = cookie.as_object_mut()?.remove("partitionKey").unwrap_or_default();
        cookie["partitionKey"] = partition["topLevelSite"].clone();
        cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].clone();
        serde_json::from_value(cookie.take()).ok()
    };
    Ok(reply["cookies"].as_array_mut().into_iter().flatten().filter_map(translate).collect())
}

pub async fn set_cookies(connection: &Connection, context: Option<&str>, cookies: &[Cookie]) -> Result<()> {
    let translate = |cookie: &Cookie| {
        let mut fields = json!(cookie);
        if let Some(site) = &cookie.partition_key {
            let is_cross_site = cookie.has_cross_site_ancestor.unwrap_or(true);
            fields["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": is_cross_site });
        }
        fields
    };
    let params =
        json!({ "cookies": cookies.iter().map(translate).collect::<Vec<_>>(), "browserContextId": context });
    match ask_browser(connection, "Storage.setCookies", params).await {
        Err(Error::Protocol(cause)) => Err(Failure::new(
            format!("the browser refused the cookies: {cause}"),
            "Check their domains and paths, or save the state again.",
        )
        .into()),
        outcome => outcome.map(drop),
    }
}

#[async_trait]
impl Storage for CdpTab {
    async fn stored_cookies(&self) -> Result<Vec<Cookie>> {
        let context = &self.sessions.setup.context;
        let mut cookies = cookies(&context.connection, context.id.as_deref()).await?;
        // Someone's own session holds their logins to every other site too.
        if context.is_borrowed {
            let hosts: Vec<String> = (locked(&context.visited).iter())
                .filter_map(|origin| Some(format!(".{}", url::Url::parse(origin).ok()?.host_str()?)))
                .collect();
            cookies.retain(|cookie| match cookie.domain.as_deref().unwrap_or_default() {
                domain if domain.starts_with('.') => hosts.iter().any(|host| host.ends_with(domain)),
                domain => hosts.iter().any(|host| host[1..] == *domain),
            });
        }
        Ok(cookies)
    }

    async fn store_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        let context = &self.sessions.setup.context;
        if context.is_borrowed {
            let error = "a login cannot be loaded under --reuse-session, where it would replace your own";
            return Err(Failure::new(error, "Leave --reuse-session out.").into());
        }
        set_cookies(&context.connection, context.id.as_deref(), cookies).await
    }

    async fn stored_items(&self) -> Result<Vec<OriginStorage>> {
        let context = &self.sessions.setup.context;
        let (visited, mut origins) = (locked(&context.visited).clone(), Vec::new());
        let visitor = Visitor::open(context).await?;
        for origin in visited {
            let storage = json!({ "storageId": visitor.enter(&origin).await? });
            let reply = visitor.ask("DOMStorage.getDOMStorageItems", storage).await?;
            let item = |pair: &Value| StoredItem { name: text_of(&pair[0]), value: text_of(&pair[1]) };
            let mut items: Vec<_> = reply["entries"].as_array().into_iter().flatten().map(item).collect();
            items.sort_by(|one, other| one.name.cmp(&other.name));
            let databases = visitor.run(&OriginStorage::reading_databases()).await?;
            origins.extend(OriginStorage::found(origin, items, &databases)?);
        }
        Ok(origins)
    }

    async fn store_items(&self, origins: &[OriginStorage]) -> Result<()> {
        if origins.is_empty() {
            return Ok(());
        }
        let context = &self.sessions.setup.context;
        let visitor = Visitor::open(context).await?;
        for stored @ OriginStorage { origin, local_storage, .. } in origins {
            let storage = visitor.enter(origin).await?;
            context.note_visit(origin);
            for StoredItem { name, value } in local_storage {
                let item = json!({ "storageId": storage, "key": name, "value": value });
                visitor.ask("DOMStorage.setDOMStorageItem", item).await?;
            }
            if let Some(script) = stored.writing_databases() {
                stored.check_written(&visitor.run(&script).await?)?;
            }
        }
        Ok(())
    }
}

/// Storage is reached only through a document of its origin. This tab is handed an empty one, with no request made.
struct Visitor {
    connection: Connection,
    target: Value,
    session: String,
}

impl Visitor {
    async fn open(context: &Context) -> Result<Self> {
        let connection = context.connection.clone();
        let blank = json!({ "url": "about:blank", "browserContextId": context.id, "background": true });
        let target =
            json!({ "targetId": ask_browser(&connection, "Target.createTarget", blank).await?["targetId"] });
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        let mut visitor = Self { connection, target, session: String::new() };
        visitor.session =
            text_of(&ask_browser(&visitor.connection, "Target.attachToTarget", attach).await?["sessionId"]);
        visitor.connection.listen(&visitor.session, Arc::new(EmptyDocuments(visitor.connection.clone())));
        visitor.ask("Network.enable", json!({})).await?;
        visitor.ask("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
        visitor.ask("Fetch.enable", json!({})).await?;
        Ok(visitor)
    }

    async fn ask(&self, method: &str, params: Value) -> Result<Value> {
        ask(&self.connection, Some(&self.session), method, params).await
    }

    async fn run(&self, script: &str) -> Result<String> {
        let reply =
            self.ask("Runtime.evaluate", json!({ "expression": script, "awaitPromise": true })).await?;
        let text = reply["result"]["value"].as_str().map(str::to_owned);
        text.ok_or_else(|| Error::Script(text_of(&reply["result"]["description"])))
    }

    /// Returns the id of the origin's localStorage.
    async fn enter(&self, origin: &str) -> Result<Value> {
        self.ask("Page.navigate", json!({ "url": format!("{origin}/") })).await?;
        // Its renderer answers this only once the document is there.
        self.ask("Page.getFrameTree", json!({})).await?;
        Ok(json!({ "storageKey": format!("{origin}/"), "isLocalStorage": true }))
    }
}

impl Drop for Visitor {
    fn drop(&mut self) {
        if !self.session.is_empty() {
            self.connection.stop_listening(&self.session);
        }
        self.connection.send(None, "Target.closeTarget", self.target.take());
    }
}

struct EmptyDocuments(Connection);

impl Listener for EmptyDocuments {
    fn event(self: Arc<Self>, session: &str, method: &str, params: &RawValue) {
        if let ("Fetch.requestPaused", Ok(paused)) = (method, parse::<Value>(params.get())) {
            let mut response = fulfilment(&Mock::empty_page());
            response["requestId"] = paused["requestId"].clone();
            self.0.send(Some(session), "Fetch.fulfillRequest", response);
        }
    }

    fn closed(&self) {}
}
