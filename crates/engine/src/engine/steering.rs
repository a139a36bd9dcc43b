//! The primitives that driving a tab adds to measuring it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use pageglass_model::artifact::Exception;
use serde_json::Value;
use tokio::sync::mpsc;

use super::{FrameId, Tab};
use crate::Result;
use crate::journal::Journal;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DialogPolicy {
    /// With the reply to a prompt, if not its default.
    Accept(Option<String>),
    Dismiss,
    /// The dialog stays open until `answer_dialog`.
    Manual,
}

#[derive(Clone)]
pub struct Driving {
    pub dialogs: Arc<Mutex<DialogPolicy>>,
    /// Gets each tab that a page opens, before that tab's scripts run.
    pub popups: mpsc::UnboundedSender<Opened>,
}

impl Driving {
    /// Whether a dialog is accepted, unless it is to stay open, and the reply to a prompt.
    pub(crate) fn answer_to(driving: Option<&Self>, kind: &str) -> (Option<bool>, Option<String>) {
        match driving.map(|driving| crate::locked(&driving.dialogs).clone()) {
            Some(DialogPolicy::Accept(reply)) => (Some(true), reply),
            Some(DialogPolicy::Dismiss) => (Some(false), None),
            Some(DialogPolicy::Manual) => (None, None),
            None => (Some(kind == "beforeunload"), None),
        }
    }
}

pub struct Opened {
    pub tab: Box<dyn Tab>,
    pub journal: Journal,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub alt: bool,
    pub control: bool,
    pub meta: bool,
    pub shift: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    /// As in `KeyboardEvent.key` and `KeyboardEvent.code`.
    pub key: String,
    pub code: String,
    pub legacy_code: u8,
    /// What it types.
    pub text: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyStroke {
    pub key: Key,
    pub is_down: bool,
    pub held: Modifiers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Button {
    Left,
    Middle,
    Right,
}

/// Each happens at a point of the top viewport. A count of 2 is the second press of a double click.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pointer {
    Move,
    /// A move with the left button held.
    Drag,
    Down(Button, u8),
    Up(Button, u8),
    /// By so many pixels to the right and down.
    Wheel(f64, f64),
}

#[derive(Debug, Clone, Copy)]
pub struct Paper {
    pub inches: (f64, f64),
    pub is_landscape: bool,
    pub has_backgrounds: bool,
}

#[async_trait]
pub trait Steering {
    /// Returns once the page has handled them all.
    async fn point(&self, events: &[(Pointer, (f64, f64))], held: Modifiers) -> Result<()>;

    async fn strike(&self, strokes: &[KeyStroke]) -> Result<()>;

    /// One edit at the caret, as an input method makes it.
    async fn insert_text(&self, text: &str) -> Result<()>;

    /// Gives files to the input that the expression names in the isolated world.
    async fn set_files(&self, frame: &FrameId, expression: &str, files: &[PathBuf]) -> Result<()>;

    /// While on, a file chooser does not show, and is noted in the journal.
    async fn catch_file_chooser(&self, frame: &FrameId, is_on: bool) -> Result<()>;

    /// Gives files to the chooser that was last caught.
    async fn answer_file_chooser(&self, files: &[PathBuf]) -> Result<()>;

    /// Runs the user's script in the page's own world, and awaits its value.
    async fn run_script(&self, frame: &FrameId, script: &str) -> Result<Result<Value, Exception>>;

    /// The address and title of each entry, and which is the present one.
    async fn history(&self) -> Result<(Vec<(String, String)>, usize)>;

    async fn go_to_entry(&self, index: usize) -> Result<()>;

    async fn reload(&self, skips_cache: bool) -> Result<()>;

    async fn answer_dialog(&self, accept: bool, reply: Option<&str>) -> Result<()>;

    /// A blank tab that shares this one's cookies and storage.
    async fn open_beside(&self) -> Result<Opened>;

    async fn bring_to_front(&self) -> Result<()>;

    /// The page as a PDF.
    async fn print(&self, paper: Paper) -> Result<Vec<u8>>;

    /// Gives up a navigation and ends a running script, without waiting.
    fn interrupt(&self);
}
