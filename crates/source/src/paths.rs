//! Paths from the root, with forward slashes. A folder's ends in one, unless it is the root.

pub fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("", |at| &path[..=at])
}

/// The nearest first.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""])
}

pub fn name_of(path: &str) -> &str {
    &path[folder_of(path).len()..]
}

/// Its name without any of its endings.
pub fn stem_of(path: &str) -> &str {
    name_of(path).split('.').next().unwrap_or_default()
}

/// `endings` are parted by spaces.
pub fn has_ending(path: &str, endings: &str) -> bool {
    name_of(path).rsplit_once('.').is_some_and(|(_, own)| endings.split(' ').any(|ending| ending == own))
}

pub fn is_sheet(path: &str) -> bool {
    has_ending(path, "css pcss scss sass less styl")
}

/// From a folder, or from that of a file. None if it leaves the root.
pub fn joined(from: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder_of(from).split_terminator('/').collect();
    for part in relative.split('/') {
        match part {
            ".." => drop(parts.pop()?),
            "." | "" => {}
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
