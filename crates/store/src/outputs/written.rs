//! Tells our own earlier output, which may be replaced, from any other file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pageglass_model::Failure;
use pageglass_model::finding::stable_id;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Outputs;

/// Near the start of each screenshot, so that one is known in another checkout too.
pub const PICTURE_MARK: &str = "Screenshot by pageglass";
const HEAD_BYTES: u64 = 512;
const MAX_LOGIN_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Login,
    Har,
    Screenshot,
    Pdf,
    Trace,
    HeapSnapshot,
    LighthouseReport,
    Test,
    Download,
}

impl Kind {
    pub(super) fn of(usual_name: &str) -> Self {
        match usual_name {
            "state.json" => Self::Login,
            "network.har" => Self::Har,
            "screenshot.png" | "screenshot.jpg" => Self::Screenshot,
            "page.pdf" => Self::Pdf,
            "trace.json" => Self::Trace,
            "lighthouse.json" => Self::LighthouseReport,
            name if name.ends_with(".spec.js") => Self::Test,
            _ => Self::Download,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Login => "a login",
            Self::Har => "a HAR",
            Self::Screenshot => "a screenshot",
            Self::Pdf => "a PDF",
            Self::Trace => "a trace",
            Self::HeapSnapshot => "a heap snapshot",
            Self::LighthouseReport => "a Lighthouse report",
            Self::Test => "a test",
            Self::Download => "a download",
        }
    }

    /// None for a kind whose content does not say who wrote it.
    fn shows_in(self, path: &Path) -> Option<bool> {
        let start = |most: u64| {
            let mut bytes = Vec::new();
            let _ = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
            String::from_utf8_lossy(&bytes).into_owned()
        };
        Some(match self {
            Self::Screenshot => start(HEAD_BYTES).contains(PICTURE_MARK),
            // A baseline has `_format`.
            Self::Har => {
                let head: String = start(HEAD_BYTES).split_whitespace().collect();
                head.contains(r#""creator":{"name":"pageglass""#) && !head.contains(r#""_format""#)
            }
            Self::Login => match serde_json::from_str(&start(MAX_LOGIN_BYTES)) {
                Ok(Value::Object(fields)) => {
                    fields.len() == 2
                        && ["cookies", "origins"]
                            .iter()
                            .all(|key| fields.get(*key).is_some_and(Value::is_array))
                }
                _ => false,
            },
            _ => return None,
        })
    }
}

/// What the store keeps of a file, so that it is no longer ours once it is edited.
fn receipt(path: &Path, kind: Kind) -> io::Result<String> {
    let (mut file, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let read @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..read]);
    }
    let digits: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(format!("{kind:?} {digits}\n"))
}

impl Outputs<'_> {
    pub(super) fn refuse_foreign(&self, path: &Path, kind: Kind) -> Result<(), Failure> {
        let has_receipt = || {
            let kept = self.receipt_path(path).and_then(|place| fs::read_to_string(place).ok());
            kept.is_some() && kept == receipt(path, kind).ok()
        };
        let is_replaceable = |about: fs::Metadata| {
            about.is_file() && (about.len() == 0 || kind.shows_in(path).unwrap_or_else(has_receipt))
        };
        // A flow's folder is new, and all its own.
        if self.folder.is_some()
            || path.symlink_metadata().is_err()
            || path.metadata().is_ok_and(is_replaceable)
        {
            return Ok(());
        }
        let error =
            format!("{} is there already, and is not {} as pageglass wrote it", path.display(), kind.name());
        Err(Failure::new(error, "Name another file, or delete that one first.").blocking())
    }

    /// Without a receipt, the next write there is refused, which loses nothing.
    pub fn note_written(&self, path: &Path, kind: Kind) {
        if self.folder.is_none()
            && kind.shows_in(path).is_none()
            && let Some((place, receipt)) = self.receipt_path(path).zip(receipt(path, kind).ok())
        {
            let _ = fs::create_dir_all(place.parent().unwrap_or(&place))
                .and_then(|()| fs::write(&place, receipt));
        }
    }

    /// By the path from the store, so that a project can be moved.
    fn receipt_path(&self, path: &Path) -> Option<PathBuf> {
        let folder = self.files_folder().ok()?.join(".written");
        Some(folder.join(stable_id("file", &[&self.store.way_to(path)])))
    }
}
