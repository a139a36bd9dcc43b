//! The strings from which one element gets its classes, and the tag that should get another.

use std::ops::Range;
use std::sync::LazyLock;

use pageglass_model::text::pattern;
use pageglass_syntax::Kind;
use regex::Regex;

use crate::authorship::Authorship;
use crate::classes::ClassString;
use crate::file::File;
use crate::parsed::TagAt;
use crate::tree::Tree;
use crate::tree::components::Role;

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// A string with so many of the element's classes, and no other, is not there by chance.
const TELLING_WORDS: usize = 3;
/// Of libraries, and known to put `class` on the one element that they make.
const PLAIN_COMPONENTS: [(&str, &str); 6] = [
    ("link", "a"),
    ("navlink", "a"),
    ("routerlink", "a"),
    ("nuxtlink", "a"),
    ("image", "img"),
    ("nuxtimg", "img"),
];

/// A tag whose `class` reaches the element.
pub struct Level {
    pub tag: TagAt,
    pub strings: Vec<ClassString>,
    /// It drops those of its classes that its user's contradict.
    pub merges: bool,
    /// Its component is used in several places, or made to be.
    pub is_shared: bool,
}

/// A class where it is written.
#[derive(Clone)]
pub struct Written {
    pub file: File,
    pub span: Range<usize>,
    /// The string that it is in.
    pub string: Range<usize>,
    /// None if no tag leads to it.
    pub level: Option<usize>,
}

impl Written {
    fn tag(&self, tree: &Tree) -> Option<TagAt> {
        tree.parsed(&self.file.path)?.tag_at(self.span.start)
    }
}

#[derive(Default)]
pub struct Site {
    /// From the element's own tag outwards.
    pub levels: Vec<Level>,
    /// The level whose author would add a class.
    pub target: Option<usize>,
    pub classes: Vec<String>,
    /// The one string of the project that can have given the element a class that its tags do not explain.
    stray: Option<Written>,
    /// That string is in a tag. Otherwise nobody knows what else reads it.
    pub is_stray_in_tag: bool,
}

pub fn words(text: &str, within: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    let all = text.get(within).unwrap_or_default().split_ascii_whitespace();
    all.map(move |word| {
        let start = word.as_ptr() as usize - text.as_ptr() as usize;
        (word, start..start + word.len())
    })
}

impl Site {
    /// `class` is the one that is asked about, or empty.
    pub fn of(tree: &Tree, authorship: Option<&Authorship>, classes: &[String], class: &str) -> Self {
        let mut site = Self { classes: classes.to_vec(), ..Self::default() };
        if let Some(authorship) = authorship {
            site.follow(tree, authorship);
        }
        if !class.is_empty() && site.find(class).is_none() {
            site.stray = site.search(tree, class);
            site.is_stray_in_tag =
                site.stray.as_ref().and_then(|stray| stray.tag(tree)).is_some_and(|tag| !takes_class(&tag));
        }
        site
    }

    fn follow(&mut self, tree: &Tree, authorship: &Authorship) {
        let tags = &authorship.tags;
        let reach = tags.iter().position(|tag| !takes_class(tag)).map_or(tags.len(), |last| last + 1);
        for (at, tag) in tags[..reach].iter().enumerate() {
            let is_wrapper = at + 1 < reach;
            let merges = is_wrapper && merges(tree, tag);
            self.levels.push(Level {
                strings: tree.class_strings(tag).strings,
                merges,
                is_shared: merges || (is_wrapper && tree.components(true).uses_around(tag).len() > 1),
                tag: tag.clone(),
            });
        }
        let is_for_its_user = |at: &usize| {
            let (Level { tag, is_shared, .. }, user) = (&self.levels[*at], &tags[at + 1]);
            at + 1 < authorship.passing().len()
                || user.attribute("class").is_some()
                || (*is_shared && !tag.is_vue_root())
        };
        let target = (0..reach.saturating_sub(1)).take_while(is_for_its_user).count();
        let has_mark = |level: &Level| {
            let mut all = level.strings.iter().flat_map(|string| string.text().split_ascii_whitespace());
            all.any(|word| self.has(word))
        };
        // A library's component may put its classes on any of its elements.
        let is_reached = tags.first().is_some_and(|tag| is_its_own(tag, &authorship.element.name))
            || self.levels.iter().any(has_mark);
        self.target = authorship.place_of_use().map(|_| target).filter(|_| is_reached);
        if let [Level { tag, .. }] = &self.levels[..]
            && let Some(lenders) = lenders(tree, tag)
        {
            self.levels.splice(..0, lenders);
            self.target = Some(1);
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.classes.iter().any(|class| class == word || *class == word.replace("&amp;", "&"))
    }

    /// Of the strings that have it, the one that applies. A wrapper's may have lost some classes to its user's.
    pub fn find(&self, class: &str) -> Option<Written> {
        let mut found = Vec::new();
        for (at, Level { strings, .. }) in self.levels.iter().enumerate() {
            for string in strings {
                let (file, all) =
                    (&string.parsed.file, || words(&string.parsed.file.text, string.span.clone()));
                let Some((_, span)) = all().find(|(word, _)| word.replace("&amp;", "&") == class) else {
                    continue;
                };
                let (had, lacked): (Vec<_>, Vec<_>) = all().partition(|(word, _)| self.has(word));
                let doubt = if string.is_certain { 0 } else { lacked.len() };
                let rank = (doubt, std::cmp::Reverse((at, string.is_certain, had.len())));
                let written =
                    Written { file: file.clone(), span, string: string.span.clone(), level: Some(at) };
                found.push((rank, string.is_certain, written));
            }
        }
        found.sort_by_key(|(rank, ..)| *rank);
        found.dedup_by(|one, other| (&one.2.file.path, &one.2.span) == (&other.2.file.path, &other.2.span));
        match &found[..] {
            [(best, false, _), (next, ..), ..] if best == next => None,
            [(.., written), ..] => Some(written.clone()),
            [] => {
                let stray = self.stray.as_ref()?;
                let (_, span) =
                    words(&stray.file.text, stray.string.clone()).find(|(word, _)| *word == class)?;
                Some(Written { span, ..stray.clone() })
            }
        }
    }

    /// For a class that comes through a prop or from data, or whose element's tag is not known.
    fn search(&self, tree: &Tree, class: &str) -> Option<Written> {
        let is_edge = |letter: char| letter.is_whitespace() || QUOTES.contains(&letter);
        let (mut uses, mut fitting) = (0, Vec::new());
        for file in tree.searchable().iter().filter(|file| !file.path.ends_with("ss") && !file.is_built()) {
            for (start, _) in file.text.match_indices(class) {
                let (before, after) = (&file.text[..start], &file.text[start + class.len()..]);
                if !before.ends_with(is_edge) || !after.starts_with(is_edge) {
                    continue;
                }
                uses += 1;
                let Some((open, close)) = before.rfind(QUOTES).zip(after.find(QUOTES)) else { continue };
                let string = open + 1..start + class.len() + close;
                if words(&file.text, string.clone()).all(|(word, _)| self.has(word)) {
                    fitting.push(Written {
                        file: file.clone(),
                        span: start..start + class.len(),
                        string,
                        level: None,
                    });
                }
            }
        }
        let [only] = <[Written; 1]>::try_from(fitting).ok()?;
        let count = words(&only.file.text, only.string.clone()).count();
        let is_rare = uses == 1 && (count > 1 || class.contains(|letter: char| letter.is_ascii_digit()));
        // Another tag's own classes are not this element's.
        let is_in_tag = || {
            only.tag(tree).is_some_and(|tag| {
                let is_class =
                    tag.attribute("class").is_some_and(|class| class.span.contains(&only.span.start));
                is_class && tag.name.starts_with(char::is_lowercase)
            })
        };
        let is_passed = !self.levels.is_empty();
        (if is_passed { !is_in_tag() } else { is_rare || count >= TELLING_WORDS }).then_some(only)
    }
}

/// `<Button asChild>` makes no element, and puts its classes on its child: the tag in `Button`, and then that use.
fn lenders(tree: &Tree, child: &TagAt) -> Option<[Level; 2]> {
    let lends = |tag: &TagAt| tag.attribute("asChild").or(tag.attribute("as-child")).is_some();
    let (user, components) = (child.parent().filter(lends)?, tree.components(true));
    let Role::Own(name) = components.role(&user) else { return None };
    let has_classes = |tag: &&TagAt| takes_class(tag) && tag.attribute("class").is_some();
    let inner = components.members(&name).iter().find(has_classes)?.clone();
    let level = |tag: TagAt, merges, is_shared| Level {
        strings: tree.class_strings(&tag).strings,
        tag,
        merges,
        is_shared,
    };
    let merges = merges(tree, &inner);
    Some([level(inner, merges, true), level(user, false, false)])
}

fn is_its_own(tag: &TagAt, element: &str) -> bool {
    let name = tag.name.replace('-', "").to_ascii_lowercase();
    tag.name == element
        || name.ends_with(&format!(".{element}"))
        || PLAIN_COMPONENTS.contains(&(&name, element))
}

/// Whether the classes that its component is given end up on it.
fn takes_class(tag: &TagAt) -> bool {
    static PASSED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:^|[^\w.-]|[pP]rops\??\.)(className|classes|klass|clazz|_class)\b|(?:[pP]rops|attrs|rest)\??\.class\b",
        )
    });
    let mut values =
        tag.attributes.iter().filter(|one| one.name == "class").flat_map(|one| &one.value).peekable();
    let text = &tag.file().text;
    match values.peek() {
        _ if tag.is_vue_root() && !text.contains("inheritAttrs") => true,
        None => tag.spreads(),
        Some(_) => values.any(|value| value.text().is_none() && PASSED.is_match(&text[value.span.clone()])),
    }
}

fn merges(tree: &Tree, tag: &TagAt) -> bool {
    let is_merging = |text: &str| text.contains("tailwind-merge") || text.contains("tailwind-variants");
    tag.attributes.iter().filter(|one| one.name == "class").flat_map(|one| &one.value).any(|value| {
        let Kind::Call(callee, _) = &value.kind else { return false };
        let definition = callee.path().and_then(|name| tree.definition(&tag.parsed, &name, value.span.start));
        is_merging(&definition.map_or(tag.parsed.clone(), |definition| definition.parsed).file.text)
    })
}
