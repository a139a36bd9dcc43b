//! The primitives of driving. An audit needs the input and the cookies, and the rest would take the inspector.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use pageglass_model::Viewport;
use pageglass_model::artifact::Exception;
use serde_json::{Value, json};

use super::tab::SafariTab;
use super::uninspected;
use crate::Result;
use crate::engine::{
    Cookie, DownloadWatch, Emulation, FrameId, Interception, KeyStroke, Modifiers, Navigation, Observing,
    Opened, OriginStorage, Paper, Pointer, Steering, Storage, actions,
};
use crate::journal::Exchange;

impl SafariTab {
    /// Those of the open document.
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        let told = self.driver.request(reqwest::Method::GET, "/cookie", Value::Null).await?;
        let told = told.as_array().into_iter().flatten().cloned();
        Ok(told.filter_map(|cookie| serde_json::from_value(cookie).ok()).collect())
    }
}

#[async_trait]
impl Steering for SafariTab {
    async fn point(&self, events: &[(Pointer, (f64, f64))], held: Modifiers) -> Result<()> {
        self.post("/actions", json!({ "actions": actions::of_pointer(events, held) })).await.map(drop)
    }

    async fn strike(&self, strokes: &[KeyStroke]) -> Result<()> {
        self.post("/actions", json!({ "actions": actions::of_strokes(strokes)? })).await.map(drop)
    }

    fn interrupt(&self) {}

    async fn insert_text(&self, _: &str) -> Result<()> {
        uninspected()
    }

    async fn set_files(&self, _: &FrameId, _: &str, _: &[PathBuf]) -> Result<()> {
        uninspected()
    }

    async fn catch_file_chooser(&self, _: &FrameId, _: bool) -> Result<()> {
        uninspected()
    }

    async fn answer_file_chooser(&self, _: &[PathBuf]) -> Result<()> {
        uninspected()
    }

    async fn run_script(&self, _: &FrameId, _: &str) -> Result<Result<Value, Exception>> {
        uninspected()
    }

    async fn history(&self) -> Result<(Vec<(String, String)>, usize)> {
        uninspected()
    }

    async fn go_to_entry(&self, _: usize) -> Result<()> {
        uninspected()
    }

    async fn reload(&self, _: bool) -> Result<()> {
        uninspected()
    }

    async fn answer_dialog(&self, _: bool, _: Option<&str>) -> Result<()> {
        uninspected()
    }

    async fn open_beside(&self) -> Result<Opened> {
        uninspected()
    }

    async fn bring_to_front(&self) -> Result<()> {
        uninspected()
    }

    async fn print(&self, _: Paper) -> Result<Vec<u8>> {
        uninspected()
    }
}

#[async_trait]
impl Observing for SafariTab {
    fn emulation(&self) -> Emulation {
        Emulation::default()
    }

    fn use_plain_metrics(&self, _: bool, _: Viewport) {}

    fn interception(&self) -> Interception {
        Interception::default()
    }

    async fn emulate(&self, _: Emulation) -> Result<()> {
        uninspected()
    }

    async fn intercept(&self, _: Interception) -> Result<()> {
        uninspected()
    }

    async fn request_body(&self, _: &Exchange) -> Result<Option<Vec<u8>>> {
        uninspected()
    }

    async fn response_body(&self, _: &Exchange) -> Result<Option<Vec<u8>>> {
        uninspected()
    }

    async fn watch_downloads(&self, _: &Path, _: u64) -> Result<DownloadWatch> {
        uninspected()
    }

    async fn navigate_to_save(&self, _: &str) -> Result<Navigation> {
        uninspected()
    }
}

#[async_trait]
impl Storage for SafariTab {
    async fn stored_cookies(&self) -> Result<Vec<Cookie>> {
        self.cookies().await
    }

    async fn store_cookies(&self, _: &[Cookie]) -> Result<()> {
        uninspected()
    }

    async fn stored_items(&self) -> Result<Vec<OriginStorage>> {
        uninspected()
    }

    async fn store_items(&self, _: &[OriginStorage]) -> Result<()> {
        uninspected()
    }
}
