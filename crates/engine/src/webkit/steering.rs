//! Input, history and the user's scripts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine as _;
use pageglass_model::artifact::Exception;
use pageglass_model::{Capability, EngineName, Failure, Lack};
use serde_json::{Value, json};

use super::scripting::function_in;
use super::tab::WebkitTab;
use super::watcher::TOP;
use crate::engine::{FrameId, KeyStroke, Modifiers, Opened, Paper, Pointer, Steering, Tab, World, actions};
use crate::journal::{Event, Journal};
use crate::{Error, Result, locked};

const GIVE_FILES: &str = include_str!("../../js/give-files.js");
const INSERT_TEXT: &str = include_str!("../../js/insert-text.js");
/// A file travels to the page as text.
const MAX_UPLOAD_BYTES: u64 = 64 << 20;
/// A page that hangs is listed without its title.
const TITLE_PATIENCE: Duration = Duration::from_secs(1);

/// The script that gives the files to the input that the expression names.
pub async fn giving_files(input: &str, files: &[PathBuf]) -> Result<String> {
    let mut contents = Vec::new();
    for file in files {
        let bytes = read_upload(file).await.map_err(|cause| {
            Failure::new(
                format!("cannot upload {}: {cause}", file.display()),
                "Check the file, or use --engine chromium.",
            )
        })?;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let kind = mime_guess::from_path(file).first_raw().unwrap_or_default();
        contents.push(json!([name, kind, base64::engine::general_purpose::STANDARD.encode(bytes)]));
    }
    Ok(format!("({})({input}, {})", function_in(GIVE_FILES), Value::from(contents)))
}

async fn read_upload(file: &Path) -> std::io::Result<Vec<u8>> {
    match tokio::fs::metadata(file).await?.len() {
        ..=MAX_UPLOAD_BYTES => tokio::fs::read(file).await,
        _ => Err(std::io::Error::other(format!("webkit takes at most {} MB", MAX_UPLOAD_BYTES >> 20))),
    }
}

pub fn inserting(text: &str) -> String {
    format!("({})({})", function_in(INSERT_TEXT), json!(text))
}

impl WebkitTab {
    async fn perform(&self, sources: Value) -> Result<()> {
        self.command("/actions", json!({ "actions": sources })).await?;
        self.await_popup().await
    }
}

#[async_trait]
impl Steering for WebkitTab {
    async fn point(&self, events: &[(Pointer, (f64, f64))], held: Modifiers) -> Result<()> {
        self.perform(actions::of_pointer(events, held)).await
    }

    async fn strike(&self, strokes: &[KeyStroke]) -> Result<()> {
        self.perform(actions::of_strokes(strokes)?).await
    }

    async fn insert_text(&self, text: &str) -> Result<()> {
        let frames: Vec<String> = (locked(&self.watcher.known).frames.iter())
            .filter_map(|(frame, contexts)| contexts.isolated.map(|_| frame.clone()))
            .collect();
        for frame in frames {
            if self.text_from(&frame, World::Isolated, &inserting(text)).await?.is_some() {
                return Ok(());
            }
        }
        Err(Failure::new("no field of this tab has the focus", "Click the field, then try again.").into())
    }

    async fn set_files(&self, frame: &FrameId, expression: &str, files: &[PathBuf]) -> Result<()> {
        self.evaluate(frame, &giving_files(expression, files).await?).await.map(drop)
    }

    async fn catch_file_chooser(&self, _frame: &FrameId, _is_on: bool) -> Result<()> {
        Err(Lack(EngineName::Webkit, Capability::FileChooser).into())
    }

    async fn answer_file_chooser(&self, _files: &[PathBuf]) -> Result<()> {
        Err(Lack(EngineName::Webkit, Capability::FileChooser).into())
    }

    async fn run_script(&self, frame: &FrameId, script: &str) -> Result<Result<Value, Exception>> {
        self.refit().await?;
        let outcome = self.run_as_console(self.name_of(frame), script).await?;
        self.await_popup().await.map(|()| outcome)
    }

    async fn history(&self) -> Result<(Vec<(String, String)>, usize)> {
        let title =
            tokio::time::timeout(TITLE_PATIENCE, self.text_from(TOP, World::Isolated, "document.title"));
        let title = title.await.ok().and_then(|title| title.ok().flatten()).unwrap_or_default();
        let history = &mut locked(&self.watcher.known).history;
        history.settle();
        let entry = |(index, url): (usize, &String)| {
            (url.clone(), if index == history.current { title.clone() } else { String::new() })
        };
        Ok((history.urls.iter().enumerate().map(entry).collect(), history.current))
    }

    async fn go_to_entry(&self, index: usize) -> Result<()> {
        let current = {
            let history = &mut locked(&self.watcher.known).history;
            history.bound_for = Some(index);
            history.current
        };
        for _ in 0..index.abs_diff(current) {
            self.command(if index < current { "/back" } else { "/forward" }, json!({})).await?;
        }
        Ok(())
    }

    async fn reload(&self, skips_cache: bool) -> Result<()> {
        self.call("Page.reload", json!({ "ignoreCache": skips_cache })).await.map(drop)
    }

    async fn answer_dialog(&self, accept: bool, reply: Option<&str>) -> Result<()> {
        let dialog = self.watcher.journal.read(|state| state.open_dialog.clone());
        let dialog = dialog.ok_or_else(|| Error::Protocol("no dialog is open".into()))?;
        let number = locked(&self.watcher.known).dialogs;
        self.watcher.journal.record(Event::DialogClosed);
        self.watcher.answer_dialog(number, accept, reply.filter(|_| dialog.kind == "prompt")).await
    }

    async fn open_beside(&self) -> Result<Opened> {
        let journal = Journal::driven();
        Ok(Opened { tab: Box::new(self.beside(self.watcher.setup.clone(), journal.clone()).await?), journal })
    }

    /// WebDriver raises the window that it switches to.
    async fn bring_to_front(&self) -> Result<()> {
        self.command("/window", json!({ "handle": self.watcher.window })).await.map(drop)
    }

    async fn print(&self, _paper: Paper) -> Result<Vec<u8>> {
        Err(Lack(EngineName::Webkit, Capability::Pdf).into())
    }

    /// Nothing in WebKit's protocols ends a script.
    fn interrupt(&self) {
        self.watcher.inspector.send("Runtime.evaluate", json!({ "expression": "window.stop()" }));
    }
}
