//! Where the files that verbs write may go.

mod written;

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use pageglass_model::Failure;
pub use written::{Kind, PICTURE_MARK};

use crate::runs::write_atomically;
use crate::{Store, Workspace};

const MAX_NAME_BYTES: usize = 120;

/// A page's suggestion as a plain file name, on every system.
fn plain_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_plain = |letter: char| letter.is_alphanumeric() || "._- ()".contains(letter);
    let name: String = last.chars().map(|letter| if is_plain(letter) { letter } else { '_' }).collect();
    let name = name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..]
        .trim_matches(['.', ' ', '-']);
    if name.is_empty() { "file".into() } else { name.into() }
}

/// `report.csv`, then `report-2.csv`.
pub fn unused_path(folder: &Path, name: &str) -> PathBuf {
    let (stem, ending) = name.find('.').map_or((name, ""), |dot| name.split_at(dot));
    let mut paths =
        [name.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}{ending}")));
    paths
        .find_map(|name| Some(folder.join(name)).filter(|path| path.symlink_metadata().is_err()))
        .unwrap_or_default()
}

/// Whether the path lies below the folder, links followed.
fn is_below(path: &Path, folder: &Path) -> bool {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
    let real = existing.and_then(|part| dunce::canonicalize(part).ok());
    // The folder itself may be named through `..`, as by --store.
    let has_no_way_up =
        path.strip_prefix(folder).unwrap_or(path).components().all(|part| part != Component::ParentDir);
    has_no_way_up
        && real.zip(dunce::canonicalize(folder).ok()).is_some_and(|(real, folder)| real.starts_with(folder))
}

pub struct Outputs<'a> {
    pub workspace: &'a Workspace,
    pub store: &'a Store,
    /// Set for a flow: the one folder in which its steps write files.
    pub folder: Option<&'a Path>,
}

impl Outputs<'_> {
    /// A path at which there is nothing, or only our own earlier output of this kind. Tell `note_written` afterwards.
    pub fn free_path(&self, named: Option<&Path>, suggested: &str, kind: Kind) -> Result<PathBuf, Failure> {
        let path = self.path_for(named, suggested)?;
        self.refuse_foreign(&path, kind).map(|()| path)
    }

    /// The path that the caller named, or else a new one for `suggested`, which may come from a page.
    /// An agent's or a flow's files stay in one folder, which a relative name is then taken from.
    pub fn path_for(&self, named: Option<&Path>, suggested: &str) -> Result<PathBuf, Failure> {
        let is_confined = self.workspace.is_confined || self.folder.is_some();
        let path = match named {
            Some(named) if !is_confined => self.workspace.root.join(named),
            None => self.files_folder()?,
            Some(named) => {
                let folder = self.files_folder()?;
                let in_store = self.workspace.root.join(named);
                let is_free = is_below(&in_store, &folder) || (self.folder.is_none() && !in_store.exists());
                let path = if is_free && is_below(&in_store, self.store.root()) {
                    in_store
                } else {
                    folder.join(named)
                };
                if !is_below(&path, self.folder.unwrap_or(self.store.root()))
                    || (path.exists() && !is_below(&path, &folder))
                {
                    let error = format!(
                        "{} is outside {}, where files may be written",
                        named.display(),
                        folder.display()
                    );
                    return Err(Failure::new(error, "Give a plain file name, or none.").blocking());
                }
                path
            }
        };
        let is_folder =
            path.is_dir() || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        let path = if is_folder { unused_path(&path, &plain_name(suggested)) } else { path };
        fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(|error| unwritable(&path, &error))?;
        Ok(path)
    }

    /// Writes it whole or not at all, for its owner's eyes only. Our usual name for it tells its kind.
    pub fn save_file(&self, named: Option<&Path>, suggested: &str, bytes: &[u8]) -> Result<PathBuf, Failure> {
        let (path, kind) = (self.path_for(named, suggested)?, Kind::of(suggested));
        // A test that was exported on another machine loses nothing by being written again as it is.
        let is_as_long =
            path.metadata().is_ok_and(|about| about.is_file() && about.len() == bytes.len() as u64);
        if !(is_as_long && fs::read(&path).is_ok_and(|old| old == bytes)) {
            self.refuse_foreign(&path, kind)?;
        }
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            file.write_all(bytes)?;
            file.persist(&path).map_err(|error| error.error)
        };
        write().map_err(|error| unwritable(&path, &error))?;
        self.note_written(&path, kind);
        Ok(path)
    }

    /// `files` in the store. Git is to ignore all of it, so where that folder is the user's, it is one below.
    fn files_folder(&self) -> Result<PathBuf, Failure> {
        let usual = self.store.root().join("files");
        let is_ours = fs::read(usual.join(".gitignore")).is_ok_and(|text| text == b"*\n")
            || fs::read_dir(&usual).into_iter().flatten().next().is_none();
        let folder =
            self.folder.map(Path::to_owned).unwrap_or(if is_ours { usual } else { usual.join("pageglass") });
        let prepare = || {
            fs::create_dir_all(&folder)?;
            match self.folder.is_some() || folder.join(".gitignore").exists() {
                true => Ok(()),
                false => write_atomically(&folder.join(".gitignore"), b"*\n"),
            }
        };
        prepare().map_err(|error| self.store.unwritable(&error))?;
        Ok(folder)
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(
        format!("cannot write {}: {error}", path.display()),
        "Name another path, or free some space.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_name_leads_nowhere_else() {
        for (suggested, name) in [
            ("../../.bashrc", "bashrc"),
            (r"C:\evil\a:b.txt", "a_b.txt"),
            ("..", "file"),
            ("Bericht März (2).csv", "Bericht März (2).csv"),
        ] {
            assert_eq!(plain_name(suggested), name);
        }
    }
}
