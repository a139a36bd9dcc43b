//! A file that fixes may be written to. Its name and the edits come from a stored run, so neither is trusted.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pageglass_model::finding::TextEdit;

use crate::encoding::{self, Encoding};
use crate::file::File;
use crate::tree::{Tree, is_searched};
use crate::{maps, patch};

/// Only a source map or a server leads to these.
const ALSO_EDITED: [&str; 6] = ["sass", "styl", "postcss", "xhtml", "shtml", "md"];
const TEMPORARY: [&str; 2] = [".pageglass-", ".tmp"];

pub struct Editable {
    /// As it was found. Edits are made to this, whatever has been written since.
    file: File,
    path: PathBuf,
    on_disk: Vec<u8>,
}

impl Tree {
    /// The error says what the file is instead.
    pub fn editable(&self, relative: &str) -> Result<Editable, String> {
        let path = self.root.join(relative);
        let is_styled = path.extension().is_some_and(|own| {
            is_searched(&relative.to_ascii_lowercase())
                || ALSO_EDITED.iter().any(|known| own.eq_ignore_ascii_case(known))
        });
        // A name that is not the file's real one leads through a link or `..`.
        let is_own = is_styled && self.read(relative).is_some_and(|file| file.path == relative);
        let on_disk = is_own.then(|| fs::read(&path).ok()).flatten().unwrap_or_default();
        match encoding::decode(&on_disk).filter(|_| is_own && !relative.contains(char::is_control)) {
            Some((text, encoding)) => Ok(Editable {
                file: File { path: relative.into(), text: text.into(), encoding },
                path,
                on_disk,
            }),
            None => Err(format!("{relative} is gone, a link, or no style sheet or markup below --source")),
        }
    }

    /// Installed or built, so that an edit would not last.
    pub fn is_generated(&self, Editable { file, path, .. }: &Editable) -> bool {
        let is_compiled = file.path.ends_with(".css") && maps::reference_in(&file.text).is_some();
        file.is_built() || is_compiled || self.is_ignored(path)
    }

    /// By a `.gitignore` of the project, or of the repository around it.
    fn is_ignored(&self, path: &Path) -> bool {
        let is_in_repository = self.root.ancestors().any(|folder| folder.join(".git").exists());
        let (mut walk, wanted) = (ignore::WalkBuilder::new(&self.root), path.to_owned());
        walk.standard_filters(false).git_ignore(true).git_exclude(true);
        walk.parents(is_in_repository).require_git(is_in_repository);
        walk.filter_entry(move |entry| wanted.starts_with(entry.path()));
        !walk.build().flatten().any(|entry| entry.path() == path)
    }
}

impl Editable {
    /// Which of the edits that were worked out for one version of the file it has by now.
    /// None if it has changed in any other way.
    pub fn applied<'a>(&self, digest: &str, edits: &BTreeSet<&'a TextEdit>) -> Option<Vec<&'a TextEdit>> {
        if self.file.digest() == digest {
            return Some(Vec::new());
        }
        let (mut audited, mut rest, mut applied) = (String::new(), &*self.file.text, Vec::new());
        for &edit in edits.iter().filter(|edit| edit.file == self.file.path && edit.digest == digest) {
            let gap = edit.range[0].checked_sub(audited.len());
            let Some((between, here)) = gap.and_then(|gap| rest.split_at_checked(gap)) else { continue };
            let is_as_audited = edit.replaces.len() >= edit.text.len() && here.starts_with(&edit.replaces);
            if let Some(after) = here.strip_prefix(&edit.text).filter(|_| !is_as_audited) {
                audited.extend([between, &edit.replaces]);
                rest = after;
                applied.push(edit);
            }
        }
        let undone = File::in_utf8("", &(audited + rest));
        (undone.digest() == digest).then_some(applied)
    }

    /// The edit at the place to which the `applied` ones have moved it. None if it does not fit there.
    pub fn placed(&self, edit: &TextEdit, applied: &[&TextEdit]) -> Option<TextEdit> {
        let (mut added, mut removed) = (0, 0);
        for earlier in applied.iter().filter(|other| **other < edit) {
            (added, removed) = (added + earlier.text.len(), removed + earlier.replaces.len());
        }
        let [start, end] = edit.range.map(|offset| offset.checked_add(added)?.checked_sub(removed));
        let range = [start?, end?];
        let fits = self.file.text.get(range[0]..range[1]).is_some()
            && !applied.iter().any(|other| other.overlaps(edit))
            && self.file.encoding.encode(&edit.text).is_some();
        fits.then(|| TextEdit { range, digest: self.file.digest(), ..edit.clone() })
    }

    /// For a file that was edited by hand: the edit where its lines now are, or none if the file has it already.
    /// The error is for lines that have changed.
    pub fn found_again(&self, edit: &TextEdit) -> Result<Option<TextEdit>, String> {
        let (File { path, text, encoding }, [before, after]) = (&self.file, &edit.around);
        let only = |middle: &str| {
            let whole = format!("{before}{middle}{after}");
            let mut places = text.match_indices(&whole).filter(|_| !before.is_empty() || !after.is_empty());
            places.next().filter(|_| places.next().is_none()).map(|(at, _)| at + before.len())
        };
        match (only(&edit.replaces), only(&edit.text)) {
            (Some(_), Some(_)) if edit.text.len() > edit.replaces.len() => Ok(None),
            (Some(start), _) if encoding.encode(&edit.text).is_some() => {
                let range = [start, start + edit.replaces.len()];
                Ok(Some(TextEdit { range, digest: self.file.digest(), ..edit.clone() }))
            }
            (None, Some(_)) => Ok(None),
            _ => Err(format!(
                "{path} has changed since the audit, where the fix goes: run `recheck`, or audit again"
            )),
        }
    }

    /// Empty if none of the edits is its own.
    pub fn diff(&self, edits: &[TextEdit]) -> String {
        patch::diff(&self.file, edits)
    }

    /// The same as the bytes that `git apply` needs. None for UTF-16, which it cannot patch.
    pub fn patch(&self, edits: &[TextEdit]) -> Option<Vec<u8>> {
        let diff = self.diff(edits);
        let (names, hunks) = diff.split_at(diff.find("\n@@").unwrap_or_default());
        match self.file.encoding {
            Encoding::Utf16Le | Encoding::Utf16Be if !diff.is_empty() => None,
            encoding => Some([names.into(), encoding.encode(hunks)?].concat()),
        }
    }

    /// For this user. A rename would replace it all the same.
    pub fn is_read_only(&self) -> bool {
        fs::File::options().write(true).open(&self.path).is_err()
    }

    /// Makes it the file as it was found with just these edits, unless someone else has changed it meanwhile.
    pub fn write(&mut self, edits: &[TextEdit]) -> Result<(), String> {
        let File { path: name, text, .. } = &self.file;
        let text = patch::edited(text, edits.iter().filter(|edit| edit.file == *name));
        let bytes =
            self.file.encoding.encode(&text).ok_or_else(|| format!("{name} cannot hold the new text"))?;
        if bytes != self.on_disk {
            match self.replace(&bytes) {
                Ok(true) => self.on_disk = bytes,
                Ok(false) => return Err(format!("{name} was edited meanwhile")),
                Err(error) => return Err(format!("cannot write {name}: {error}")),
            }
        }
        Ok(())
    }

    /// By one rename, so that the file is whole at every moment. False if it is no longer ours to replace.
    fn replace(&self, bytes: &[u8]) -> io::Result<bool> {
        let is_untouched = || {
            dunce::canonicalize(&self.path).is_ok_and(|real| real == self.path)
                && fs::read(&self.path).is_ok_and(|now| now == self.on_disk)
        };
        let Some(folder) = self.path.parent().filter(|_| is_untouched()) else { return Ok(false) };
        remove_leftovers(folder);
        let [prefix, suffix] = TEMPORARY;
        let mut new = tempfile::Builder::new().prefix(prefix).suffix(suffix).tempfile_in(folder)?;
        let about = self.path.metadata()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away.
            let _ = fchown(new.as_file(), Some(about.uid()), Some(about.gid()));
        }
        new.as_file().set_permissions(about.permissions())?;
        new.write_all(bytes)?;
        new.as_file().sync_all()?;
        // Again, since the disk may have taken its time.
        Ok(is_untouched() && new.persist(&self.path).map(|_| true)?)
    }
}

/// Of a process that was killed between its write and its rename.
fn remove_leftovers(folder: &Path) {
    let [prefix, suffix] = TEMPORARY;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(suffix)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::tests::project;

    const SHEET: &str = ".a { top: 9px; left: 1px }\n.b { color: red }\n";

    fn edit(replaces: &str, after: &str, text: &str) -> TextEdit {
        let start = SHEET.find(&format!("{after}{replaces}")).unwrap() + after.len();
        TextEdit {
            file: "a.css".into(),
            digest: File::in_utf8("", SHEET).digest(),
            range: [start, start + replaces.len()],
            replaces: replaces.into(),
            text: text.into(),
            around: Default::default(),
        }
    }

    #[test]
    fn any_of_the_edits_can_be_made_first_and_the_rest_later() {
        let all = [
            edit("top: 9px; ", "", ""),
            edit("1px", "", "1"),
            edit("", "1px", "; flex: none"),
            edit("", "1px", "; min-width: 0"),
            edit("red", "", "rebeccapurple"),
        ];
        for chosen in 0..1 << all.len() {
            let first: Vec<_> =
                (0..all.len()).filter(|at| chosen >> at & 1 == 1).map(|at| &all[at]).collect();
            let (folder, tree) = project(&[("app/a.css", &patch::edited(SHEET, first.clone()))]);
            let mut file = tree.editable("a.css").unwrap();
            assert_eq!(file.applied(&all[0].digest, &all.iter().collect()).unwrap(), first);
            let rest = all.iter().filter(|edit| !first.contains(edit));
            file.write(&Vec::from_iter(rest.map(|edit| file.placed(edit, &first).unwrap()))).unwrap();
            assert_eq!(
                fs::read_to_string(folder.path().join("app/a.css")).unwrap(),
                ".a { left: 1; flex: none; min-width: 0 }\n.b { color: rebeccapurple }\n"
            );
        }
    }

    #[test]
    fn another_change_and_a_range_outside_the_text_are_noticed() {
        let (_folder, tree) = project(&[("app/a.css", &SHEET.replace("red", "blue /* é */"))]);
        let (file, blue) = (tree.editable("a.css").unwrap(), edit("red", "", "blue"));
        assert_eq!(file.applied(&blue.digest, &[&blue].into()), None);
        let in_a_letter = file.file.text.find('é').unwrap() + 1;
        for range in [[9, 2], [0, usize::MAX], [0, in_a_letter]] {
            assert_eq!(file.placed(&TextEdit { range, ..blue.clone() }, &[]), None);
        }
    }

    #[test]
    fn only_the_projects_own_sources_are_edited() {
        let built = ["node_modules/a.css", "_site/a.css", "gen/a.css", "css/a.out.css", "compiled.css"];
        let (folder, tree) = project(&[
            (".git/HEAD", ""),
            (".gitignore", "*.out.css"),
            ("out.css", ""),
            ("app/.gitignore", "gen/"),
            ("app/.next/a.css", ""),
            ("app/Makefile", ""),
            ("app/_site/a.css", ""),
            ("app/compiled.css", "a{}\n/*# sourceMappingURL=compiled.css.map */"),
            ("app/css/a.css", ""),
            ("app/css/a.out.css", ""),
            ("app/gen/a.css", ""),
            ("app/node_modules/a.css", ""),
        ]);
        let outside = folder.path().join("out.css").display().to_string();
        #[cfg(unix)]
        std::os::unix::fs::symlink(&outside, folder.path().join("app/link.css")).unwrap();
        for name in ["../out.css", &outside, "link.css", "css/../css/a.css", ".next/a.css", "Makefile", ""] {
            assert!(tree.editable(name).is_err(), "{name}");
        }
        for name in built.into_iter().chain(["css/a.css"]) {
            assert_eq!(tree.is_generated(&tree.editable(name).unwrap()), built.contains(&name), "{name}");
        }
    }

    #[test]
    fn a_write_leaves_no_other_file_and_never_replaces_someone_elses() {
        let (folder, tree) = project(&[("app/a.css", SHEET), ("app/.pageglass-x1y2z3.tmp", "")]);
        let (mut file, path) = (tree.editable("a.css").unwrap(), folder.path().join("app/a.css"));
        file.write(&[edit("red", "", "blue")]).unwrap();
        assert_eq!(folder.path().join("app").read_dir().unwrap().count(), 1);
        fs::write(&path, "mine").unwrap();
        assert_eq!(file.write(&[]).unwrap_err(), "a.css was edited meanwhile");
        assert_eq!(fs::read_to_string(path).unwrap(), "mine");
    }
}
