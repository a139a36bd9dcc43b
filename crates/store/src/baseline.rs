//! Approved pictures and requests. Each is one file that appears whole, and is the same for the same page.

pub mod har;

use std::fs::{self, File};
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use pageglass_model::artifact::Exchange;
use pageglass_model::finding::stable_id;
use pageglass_model::redact::Redactor;
use pageglass_model::visual::View;
use pageglass_model::{EngineName, Viewport};
use serde::{Deserialize, Serialize};

use crate::Store;
use crate::runs::write_atomically;
use crate::visual::{self, Picture, unreadable};

const VERSION: u32 = 1;
/// The PNG text chunks that hold all but the pixels.
const ABOUT_CHUNK: &str = "pageglass";
const LAYOUT_CHUNK: &str = "pageglass-layout";

/// What painted a picture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub engine: String,
    pub browser: String,
    pub platform: String,
}

impl Label {
    pub fn of(engine: &str, browser: &str) -> Self {
        Self { engine: engine.into(), browser: browser.into(), platform: std::env::consts::OS.into() }
    }

    /// Why a difference between their pictures says nothing about the page.
    pub fn mismatch(&self, now: &Self) -> Option<String> {
        let essence =
            |label: &Self| (label.browser.split('.').next().map(str::to_owned), label.platform.clone());
        (essence(self) != essence(now)).then(|| {
            let [then, now] = [self, now].map(|label| format!("{} on {}", label.browser, label.platform));
            format!("the baseline is of {then}, and this is {now}: `approve` one here")
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Approved {
    version: u32,
    #[serde(flatten)]
    pub label: Label,
    pub is_cut: bool,
    pub digest: String,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    height: u32,
    #[serde(skip)]
    packed_layout: String,
}

impl Approved {
    fn read(path: &Path) -> Result<Self, String> {
        let damaged =
            |cause: String| format!("{}. Restore it, or `approve` another", unreadable(path, cause));
        let file = File::open(path).map_err(|error| damaged(error.to_string()))?;
        let reader = png::Decoder::new(BufReader::new(file))
            .read_info()
            .map_err(|error| damaged(error.to_string()))?;
        let chunk = |key: &str| {
            let found = reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == key);
            found
                .map(|chunk| chunk.text.clone())
                .ok_or_else(|| damaged("its label is gone, as after an optimizer".into()))
        };
        let about: serde_json::Value = serde_json::from_str(&chunk(ABOUT_CHUNK)?).unwrap_or_default();
        if about["version"].as_u64() > Some(VERSION.into()) {
            return Err(newer(path));
        }
        let approved: Self = serde_json::from_value(about).map_err(|error| damaged(error.to_string()))?;
        Ok(Self {
            path: path.to_owned(),
            height: reader.info().height,
            packed_layout: chunk(LAYOUT_CHUNK)?,
            ..approved
        })
    }

    pub fn picture(&self) -> Result<Picture, String> {
        let packed = STANDARD.decode(&self.packed_layout).map_err(|error| unreadable(&self.path, error))?;
        let layout = visual::unpack_layout(&packed[..]).map_err(|cause| unreadable(&self.path, cause))?;
        Ok(Picture { bitmap: visual::decode(&self.path)?, layout, is_cut: self.is_cut })
    }
}

fn newer(path: &Path) -> String {
    format!("{} is in a newer format: upgrade pageglass", path.display())
}

/// Fit for any file system, and unlike that of any other text.
fn file_name(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_lowercase();
    slug.truncate(60);
    match &*slug {
        _ if slug == text && !slug.is_empty() => slug,
        "" => format!("index{}", &stable_id("", &[text])[..7]),
        _ => format!("{slug}{}", &stable_id("", &[text])[..7]),
    }
}

/// The baselines of one page in one state.
pub struct BaselineSet {
    folder: PathBuf,
    state: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SavedBaseline {
    Created,
    Replaced,
    Unchanged,
}

impl BaselineSet {
    pub fn of(store: &Store, key: &str, state: &str) -> Self {
        Self { folder: store.root().join("baselines").join(file_name(key)), state: file_name(state) }
    }

    /// Whether the page has any, in any state.
    pub fn exists(store: &Store, key: &str) -> bool {
        Self::of(store, key, "").folder.is_dir()
    }

    fn picture_prefix(&self, Viewport { width, height }: Viewport, theme: &str, label: &Label) -> String {
        format!("{}.{width}x{height}.{}.{}.", self.state, file_name(theme), label.engine)
    }

    pub fn picture_path(&self, viewport: Viewport, theme: &str, label: &Label) -> PathBuf {
        self.folder.join(format!("{}{}.png", self.picture_prefix(viewport, theme, label), label.platform))
    }

    /// This platform's, or else another's.
    pub fn picture(
        &self,
        viewport: Viewport,
        theme: &str,
        label: &Label,
    ) -> Result<Option<Approved>, String> {
        let (own, prefix) =
            (self.picture_path(viewport, theme, label), self.picture_prefix(viewport, theme, label));
        let is_kin =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
        let all = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        all.filter(is_kin)
            .min_by_key(|path| (*path != own, path.clone()))
            .map(|path| Approved::read(&path))
            .transpose()
    }

    /// One that holds the whole page is compared with the whole page, however that has grown.
    pub fn height_to_picture(&self, viewport: Viewport, theme: &str, label: &Label) -> Option<u32> {
        let approved = self.picture(viewport, theme, label).transpose()?;
        Some(
            approved
                .ok()
                .filter(|approved| approved.is_cut)
                .map_or(visual::MAX_HEIGHT, |approved| approved.height),
        )
    }

    pub fn file_picture(
        &self,
        folder: &Path,
        view: &View,
        label: &Label,
    ) -> Result<(PathBuf, SavedBaseline), String> {
        let (path, digest) =
            (self.picture_path(view.viewport, &view.theme, label), visual::digest(folder, view)?);
        match Approved::read(&path) {
            Ok(old)
                if old.digest == digest && old.label.mismatch(label).is_none() && old.picture().is_ok() =>
            {
                return Ok((path, SavedBaseline::Unchanged));
            }
            Err(cause) if cause == newer(&path) => return Err(cause),
            _ => {}
        }
        let picture = Picture::of(folder, view)?;
        let (label, is_cut) = (label.clone(), view.is_cut);
        let about = Approved {
            version: VERSION,
            label,
            is_cut,
            digest,
            path: PathBuf::new(),
            height: 0,
            packed_layout: String::new(),
        };
        let notes = [
            (ABOUT_CHUNK, serde_json::json!(about).to_string()),
            (LAYOUT_CHUNK, STANDARD.encode(visual::pack(&picture.layout))),
        ];
        self.file(
            path,
            &visual::encode(picture.bitmap.width, &picture.bitmap.rgb, &notes, png::Compression::Balanced)?,
        )
    }

    /// Each engine asks for other formats of pictures and fonts.
    fn har_path(&self, engine: EngineName) -> PathBuf {
        let suffix = if engine == EngineName::Chromium { String::new() } else { format!(".{engine}") };
        self.folder.join(format!("{}{suffix}.har", self.state))
    }

    /// With the widths at which they were seen.
    pub fn traffic(
        &self,
        engine: EngineName,
        redactor: &Redactor,
    ) -> Result<Option<(Vec<Exchange>, String)>, String> {
        let path = self.har_path(engine);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unreadable(&path, error)),
            Ok(bytes) if har::is_newer(&bytes) => Err(newer(&path)),
            Ok(bytes) => har::read(&bytes, redactor).map(Some).map_err(|cause| unreadable(&path, cause)),
        }
    }

    pub fn file_traffic(&self, har: &Path, engine: EngineName) -> Result<(PathBuf, SavedBaseline), String> {
        let (path, bytes) = (self.har_path(engine), fs::read(har).map_err(|error| unreadable(har, error))?);
        match fs::read(&path) {
            Ok(old) if old == bytes => Ok((path, SavedBaseline::Unchanged)),
            Ok(old) if har::is_newer(&old) => Err(newer(&path)),
            _ => self.file(path, &bytes),
        }
    }

    fn file(&self, path: PathBuf, bytes: &[u8]) -> Result<(PathBuf, SavedBaseline), String> {
        let filed = if path.exists() { SavedBaseline::Replaced } else { SavedBaseline::Created };
        let written = fs::create_dir_all(&self.folder).and_then(|()| write_atomically(&path, bytes));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok((path, filed))
    }
}
