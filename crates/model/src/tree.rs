//! A page's accessibility tree, as compact lines.

mod diff;

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

pub use diff::{Change, Diff};
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::text::{plain, shorten};

const MAX_SHOWN_NAME: usize = 160;

/// Names an element for as long as it lives, and never another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Uid(pub u64);

impl fmt::Display for Uid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "n{}", self.0)
    }
}

impl FromStr for Uid {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let digits = text.strip_prefix("uid=").unwrap_or(text).strip_prefix('n');
        let number = digits.filter(|digits| !digits.starts_with('+')).and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| {
            Failure::new(format!("{text:?} is not a uid"), "A uid looks like n12, and `inspect` lists them.")
        })
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Node {
    /// For text, that of the element around it.
    pub uid: Uid,
    pub depth: usize,
    pub role: String,
    pub name: String,
    #[serde(default)]
    pub states: Vec<String>,
    /// Already masked if it is a secret.
    #[serde(default)]
    pub value: String,
    #[serde(default)]
    pub url: Option<String>,
}

fn quoted(text: &str, limit: usize) -> String {
    format!("\"{}\"", shorten(&plain(text), limit))
}

impl Node {
    /// `uid=n4 button "Save"`.
    pub fn label(&self, limit: usize) -> String {
        let name =
            if self.name.is_empty() { String::new() } else { format!(" {}", quoted(&self.name, limit)) };
        format!("uid={} {}{name}", self.uid, self.role)
    }

    /// The label, the value and the states.
    pub fn line(&self, limit: usize) -> String {
        let value = (!self.value.is_empty()).then(|| format!("value={}", quoted(&self.value, limit)));
        [self.label(limit)].into_iter().chain(value).chain(self.states.clone()).collect::<Vec<_>>().join(" ")
    }
}

/// In document order; `depth` gives the nesting.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub title: String,
    pub focus: Option<Uid>,
    /// The page is larger or deeper than is read.
    pub truncated: bool,
}

/// Which nodes to show, and how.
#[derive(Default)]
pub struct View {
    pub roles: Vec<String>,
    pub max_depth: Option<usize>,
    pub root: Option<Uid>,
    pub urls: bool,
}

/// Words that people filter by, and the roles that each stands for.
const ROLE_GROUPS: [(&str, &str); 6] = [
    ("input", "textbox searchbox combobox listbox spinbutton slider checkbox radio switch"),
    ("textbox", "textbox searchbox combobox spinbutton"),
    ("select", "combobox listbox"),
    ("image", "img"),
    ("dialog", "dialog alertdialog"),
    (
        "interactive",
        "button link clickable textbox searchbox combobox listbox spinbutton slider checkbox radio switch tab option \
         menuitem menuitemcheckbox menuitemradio treeitem",
    ),
];

impl View {
    fn admits(&self, role: &str) -> bool {
        let members =
            |word: &str| ROLE_GROUPS.iter().find(|(group, _)| *group == word).map_or("", |(_, roles)| roles);
        self.roles.is_empty()
            || self
                .roles
                .iter()
                .any(|word| word == role || members(word).split(' ').any(|member| member == role))
    }
}

impl Tree {
    /// The node at `index`, and all below it.
    fn subtree(&self, index: usize) -> &[Node] {
        let below = self.nodes[index + 1..].iter().take_while(|node| node.depth > self.nodes[index].depth);
        &self.nodes[index..=index + below.count()]
    }

    pub fn node(&self, uid: Uid) -> Option<&Node> {
        self.nodes.iter().find(|node| node.uid == uid)
    }

    /// Each run of siblings that have one of these roles, every sibling with all below it.
    pub fn runs_of(&self, roles: &[&str], root: Option<Uid>) -> Vec<Vec<&[Node]>> {
        let first = root.and_then(|root| self.nodes.iter().position(|node| node.uid == root));
        let within = first.map_or(0..self.nodes.len(), |first| first..first + self.subtree(first).len());
        let (mut runs, mut open) = (Vec::<Vec<&[Node]>>::new(), HashMap::new());
        for index in within.filter(|index| roles.contains(&self.nodes[*index].role.as_str())) {
            let (node, item) = (&self.nodes[index], self.subtree(index));
            let run = open.remove(&(index, node.depth, &node.role)).unwrap_or_else(|| {
                runs.push(Vec::new());
                runs.len() - 1
            });
            runs[run].push(item);
            open.insert((index + item.len(), node.depth, &node.role), run);
        }
        runs
    }

    /// None if the view's root is not in the tree.
    pub fn lines(&self, view: &View) -> Option<Vec<String>> {
        let nodes = match view.root {
            Some(root) => self.subtree(self.nodes.iter().position(|node| node.uid == root)?),
            None => &self.nodes,
        };
        let base = nodes.first().map_or(0, |node| node.depth);
        let shown = nodes.iter().filter(|node| view.admits(&node.role));
        let shown = shown.filter(|node| view.max_depth.is_none_or(|deepest| node.depth - base <= deepest));
        let line = |node: &Node| {
            let indent = if view.roles.is_empty() { (node.depth - base).min(20) } else { 0 };
            let focus = if self.focus == Some(node.uid) { " focused" } else { "" };
            let url =
                node.url.as_ref().filter(|_| view.urls).map(|url| format!(" url={}", shorten(url, 300)));
            format!("{}{}{focus}{}", " ".repeat(indent), node.line(MAX_SHOWN_NAME), url.unwrap_or_default())
        };
        Some(shown.map(line).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From lines of "uid role name", indented by depth.
    pub fn tree(lines: &[&str]) -> Tree {
        let node = |line: &&str| {
            let words: Vec<&str> = line.trim_start().splitn(3, ' ').collect();
            Node {
                uid: words[0].parse().unwrap(),
                depth: line.len() - line.trim_start().len(),
                role: words[1].into(),
                name: words.get(2).copied().unwrap_or_default().into(),
                states: Vec::new(),
                value: String::new(),
                url: None,
            }
        };
        Tree { nodes: lines.iter().map(node).collect(), ..Tree::default() }
    }

    #[test]
    fn a_view_narrows_by_root_depth_and_role() {
        let tree =
            tree(&["n1 main", " n2 form Join", "  n3 searchbox Town", "  n4 button Go", " n5 button Help"]);
        let lines = |view: View| tree.lines(&view).unwrap();
        assert_eq!(
            lines(View { root: Some(Uid(2)), ..View::default() })[1..],
            [" uid=n3 searchbox \"Town\"", " uid=n4 button \"Go\""]
        );
        assert_eq!(lines(View { max_depth: Some(0), ..View::default() }), ["uid=n1 main"]);
        assert_eq!(
            lines(View { roles: vec!["input".into()], ..View::default() }),
            ["uid=n3 searchbox \"Town\""]
        );
        assert_eq!(tree.lines(&View { root: Some(Uid(9)), ..View::default() }), None);
    }
}
