//! A file of the project with its outline, and a tag in one.

use std::sync::{Arc, OnceLock};

use pageglass_syntax::{Dialect, Outline, Tag, outline_of};

use crate::file::File;

pub struct Parsed {
    pub file: File,
    pub dialect: Dialect,
    pub outline: Outline,
    /// For each tag, once it is asked for.
    pub(crate) classes: Vec<OnceLock<Classes>>,
}

/// What a tag's `class` can come to.
#[derive(Default)]
pub struct Classes {
    pub certain: Vec<String>,
    pub possible: Vec<String>,
    /// The names that it reads from CSS modules.
    pub hashed: Vec<String>,
    /// It may have others.
    pub is_open: bool,
}

impl Classes {
    pub fn has(&self, class: &str) -> bool {
        self.certain.iter().chain(&self.possible).any(|one| one == class)
    }
}

impl Parsed {
    /// Call it within `with_deep_stack`.
    pub(crate) fn new(file: File, dialect: Dialect) -> Arc<Self> {
        let outline = outline_of(&file.text, dialect);
        let classes = outline.tags.iter().map(|_| OnceLock::new()).collect();
        Arc::new(Self { file, dialect, outline, classes })
    }

    pub fn tags(self: &Arc<Self>) -> impl Iterator<Item = TagAt> {
        (0..self.outline.tags.len()).map(|index| TagAt { parsed: self.clone(), index })
    }

    /// The one whose start tag has this offset.
    pub fn tag_at(self: &Arc<Self>, offset: usize) -> Option<TagAt> {
        Some(TagAt { parsed: self.clone(), index: self.outline.tag_at(offset)? })
    }

    /// Its name without folders and endings.
    pub fn stem(&self) -> &str {
        self.file.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
    }
}

#[derive(Clone)]
pub struct TagAt {
    pub parsed: Arc<Parsed>,
    pub index: usize,
}

impl std::ops::Deref for TagAt {
    type Target = Tag;

    fn deref(&self) -> &Tag {
        &self.parsed.outline.tags[self.index]
    }
}

impl TagAt {
    pub fn key(&self) -> (*const Parsed, usize) {
        (Arc::as_ptr(&self.parsed), self.index)
    }

    pub fn file(&self) -> &File {
        &self.parsed.file
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self { parsed: self.parsed.clone(), index: self.parent? })
    }

    pub fn children(&self) -> impl Iterator<Item = Self> {
        self.children.iter().map(|&index| Self { parsed: self.parsed.clone(), index })
    }

    /// The name of the component that it is written in.
    pub fn owner(&self) -> Option<&str> {
        let own = self.component.as_deref().filter(|name| *name != "default");
        let is_component = self.parsed.dialect.is_component() || self.component.is_some();
        own.or(is_component.then(|| self.parsed.stem()))
    }

    /// The outermost element of a Vue component, which gets the attributes that are no props.
    pub fn is_vue_root(&self) -> bool {
        self.parsed.dialect == Dialect::Vue && self.parent().is_some_and(|top| top.parent.is_none())
    }
}
