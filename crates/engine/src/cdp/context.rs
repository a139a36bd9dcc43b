//! A browser context: the tabs that share cookies and storage.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::seats::Seat;
use super::targets::Targets;
use crate::locked;
use crate::proxy::Passage;
use crate::transport::Connection;

const MAX_VISITED: usize = 200;

/// Disposing of it ends even a page that hangs, and every popup that it opened.
pub struct Context {
    pub connection: Connection,
    pub targets: Arc<Targets>,
    /// None for the browser's own, which lives on: a persistent profile, or someone's session.
    pub id: Option<String>,
    pub is_borrowed: bool,
    pub is_insecure: bool,
    pub major_version: u32,
    /// Under `--stealth`, the user agent that its tabs, frames and workers claim.
    pub disguise: Option<Value>,
    pub visited: Mutex<BTreeSet<String>>,
    /// Its first tab gets its frames from us.
    pub seat: Option<Seat>,
    pub _passage: Option<Passage>,
}

impl Context {
    pub fn note_visit(&self, origin: &str) {
        let mut visited = locked(&self.visited);
        if origin.starts_with("http") && visited.len() < MAX_VISITED {
            visited.insert(origin.to_owned());
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            self.connection.send(None, "Target.disposeBrowserContext", json!({ "browserContextId": id }));
        }
    }
}
