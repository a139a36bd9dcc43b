//! What a framework tells of an element in development.

use crate::parsed::TagAt;

#[derive(Default)]
pub struct Told {
    /// As in `Authorship`, each checked against the file on disk.
    pub tags: Vec<TagAt>,
    /// The tags go out as far as components do. Otherwise the uses of the first are searched for.
    pub is_whole: bool,
    /// Where it knows no tag: the files of the element's components, innermost first, each with the component's name.
    pub files: Vec<(String, Option<String>)>,
}
