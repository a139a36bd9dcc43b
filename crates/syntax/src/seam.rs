//! Where one template is put into another.

/// The helpers that print another template, in Jinja, Liquid, Twig, EJS, ERB, PHP and Go.
const INCLUDING: [&str; 7] =
    ["include", "include_once", "render", "require", "require_once", "partial", "embed"];

#[derive(Debug, Clone, PartialEq)]
pub enum Joint {
    /// The template of this name is printed here.
    Include(String),
    /// This one's blocks take the places of that one's.
    Extends(String),
    Block(String),
    EndBlock,
}

#[derive(Debug, Clone)]
pub struct Seam {
    pub joint: Joint,
    pub at: usize,
    /// The tag that it is in.
    pub parent: Option<usize>,
}

/// `hole` has its marks.
pub(crate) fn joint_in(hole: &str) -> Option<Joint> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_./-".contains(letter);
    let inner = hole.trim_start_matches(['{', '<', '%', '?', '=', '-', '~', ' ']);
    let mut words =
        inner.trim_start_matches("php").split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty());
    let first = words.next()?;
    if inner.starts_with('>') {
        return Some(Joint::Include(first.into()));
    }
    // Only Jekyll's has no quotes, and then its ending tells it from a variable.
    let second = words.next();
    let name = hole.split(['"', '\'']).nth(1).or(second.filter(|word| word.ends_with(".html")));
    match first {
        "extends" => Some(Joint::Extends(name?.into())),
        "block" if hole.starts_with("{%") => Some(Joint::Block(second?.into())),
        "endblock" => Some(Joint::EndBlock),
        _ => INCLUDING.contains(&first).then_some(Joint::Include(name?.into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_includes_in_its_own_words() {
        let holes = [
            r#"{%- include "a/b" with c=d %}"#,
            "<%- include('a/b', { c }) %>",
            "<%= render partial: 'a/b' %>",
            "<?php require_once 'a/b'; ?>",
            "{{> a/b c=d}}",
        ];
        for hole in holes {
            assert_eq!(joint_in(hole), Some(Joint::Include("a/b".into())), "{hole}");
        }
        for hole in ["{% include chosen %}", "{{ included }}", "{{ block.super }}", "{% trans 'include' %}"] {
            assert_eq!(joint_in(hole), None, "{hole}");
        }
    }
}
