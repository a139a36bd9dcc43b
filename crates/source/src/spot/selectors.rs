//! A served selector as a source file must write it: without scope marks and hashes.

use std::sync::LazyLock;

use pageglass_model::text::pattern;
use regex::{Captures, Regex};

use crate::file::File;
use crate::search::is_hashed_form;

static CLASS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.(-?[A-Za-z_][\w-]*)"));

pub fn without_marks(selector: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let mark = r"\[(?:data-v-|data-astro-cid-|_ngcontent)[^\]]*\]|\.(?:svelte|jsx)-\w+|\.astro-\w{8}\b";
        pattern(&format!(r":where\((?:{mark})\)|{mark}"))
    });
    MARK.replace_all(selector, "").into_owned()
}

pub fn is_module(file: &File) -> bool {
    file.path.contains(".module.")
}

/// None if it has a class of another CSS module, which this file cannot name.
pub fn as_written(served: &str, file: &File) -> Option<String> {
    let own = |name: &str| {
        let names = CLASS.captures_iter(&file.text).filter_map(|found| Some(found.get(1)?.as_str()));
        names.filter(|own| *own != name && is_hashed_form(name, own)).max_by_key(|own| own.len())
    };
    let (plain, mut is_foreign) = (without_marks(served), false);
    let written = CLASS.replace_all(&plain, |found: &Captures| {
        let name = &found[1];
        let is_hashed = is_hashed(name);
        match own(name).filter(|_| is_hashed && (is_module(file) || file.text.contains("<style module"))) {
            Some(own) => format!(".{own}"),
            None => {
                is_foreign |= is_hashed;
                if is_module(file) { format!(":global(.{name})") } else { format!(".{name}") }
            }
        }
    });
    (!is_foreign).then(|| written.into_owned())
}

/// As Vite, Turbopack and webpack name a CSS module's class. BEM's `card__title` is none.
pub fn is_hashed(class: &str) -> bool {
    let hash = class.rsplit_once("__").filter(|(name, hash)| name.contains('_') && hash.len() == 5);
    (class.starts_with('_') && class[1..].contains('_'))
        || class.contains("-module__")
        || hash.is_some_and(|(_, hash)| !hash.bytes().all(|letter| letter.is_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_hashes_are_taken_off() {
        let (module, vue) = (File::in_utf8("a.module.css", ".row {} .cell {}"), File::in_utf8("A.vue", ""));
        for cell in ["_cell_1x2y3_9", "a-module__Xy12aB__cell", "a_cell__aB3dE"] {
            assert_eq!(as_written(&format!(".{cell} > .x"), &module).unwrap(), ".cell > :global(.x)");
            assert_eq!(as_written(&format!(".{cell}"), &vue), None);
        }
        let marked = ".a.svelte-1x2y3 p:where(.svelte-1x2y3) .b__title[data-v-12ab]";
        assert_eq!(as_written(marked, &vue).unwrap(), ".a p .b__title");
    }
}
