//! What changed between two readings of a tree.

use std::collections::{HashMap, HashSet};

use super::{Node, Tree, Uid};
use crate::text::counted;

const MAX_CHANGED_NAME: usize = 80;

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Added(Node),
    Altered {
        before: Node,
        after: Node,
    },
    /// With how many went along inside it.
    Removed(Node, usize),
    /// The children of this node, or of the page, are in another order.
    Reordered(Option<Node>),
}

#[derive(Debug, Clone, Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    /// Nodes that were rebuilt just as they were, and so have new uids.
    pub rebuilt: usize,
}

/// An element can have several runs of text, which are told apart by their order.
type Key = (Uid, usize);

fn keyed(tree: &Tree) -> Vec<(Key, &Node)> {
    let mut runs = HashMap::<Uid, usize>::new();
    let mut ordinal = |node: &Node| match node.role == "text" {
        true => *runs.entry(node.uid).and_modify(|count| *count += 1).or_insert(1),
        false => 0,
    };
    tree.nodes.iter().map(|node| ((node.uid, ordinal(node)), node)).collect()
}

fn looks(node: &Node) -> (&str, &str, &str, &[String]) {
    (&node.role, &node.name, &node.value, &node.states)
}

impl Change {
    /// The node as it is now, or as it last was.
    pub fn node(&self) -> Option<&Node> {
        match self {
            Self::Added(node) | Self::Altered { after: node, .. } | Self::Removed(node, _) => Some(node),
            Self::Reordered(parent) => parent.as_ref(),
        }
    }

    pub fn line(&self) -> String {
        match self {
            Self::Added(node) => format!("+ {}", node.line(MAX_CHANGED_NAME)),
            Self::Altered { before, after } => {
                let lost = before.states.iter().filter(|state| !after.states.contains(state));
                let mut was: Vec<String> = lost.cloned().collect();
                let texts = [(&before.name, &after.name), (&before.value, &after.value)];
                let replaced = texts.into_iter().filter(|(old, new)| old != new && !old.is_empty());
                was.extend(replaced.map(|(old, _)| super::quoted(old, MAX_CHANGED_NAME / 2)));
                let was = if was.is_empty() { String::new() } else { format!(" (was {})", was.join(" ")) };
                format!("~ {}{was}", after.line(MAX_CHANGED_NAME))
            }
            Self::Removed(node, 0) => format!("- {}", node.label(MAX_CHANGED_NAME / 2)),
            Self::Removed(node, inside) => {
                format!("- {} with {}", node.label(MAX_CHANGED_NAME / 2), counted(*inside, "node"))
            }
            Self::Reordered(Some(parent)) => format!("~ {} reordered", parent.label(MAX_CHANGED_NAME / 2)),
            Self::Reordered(None) => "~ the page is reordered".into(),
        }
    }
}

impl Diff {
    pub fn between(before: &Tree, after: &Tree) -> Self {
        let (old, new) = (keyed(before), keyed(after));
        let old_index: HashMap<Key, usize> =
            old.iter().enumerate().map(|(index, (key, _))| (*key, index)).collect();
        let new_keys: HashSet<Key> = new.iter().map(|(key, _)| *key).collect();
        let mut is_gone: Vec<bool> = old.iter().map(|(key, _)| !new_keys.contains(key)).collect();
        let mut lookalikes = HashMap::<_, Vec<usize>>::new();
        for (index, (_, node)) in old.iter().enumerate().rev().filter(|(index, _)| is_gone[*index]) {
            lookalikes.entry(looks(node)).or_default().push(index);
        }

        let (mut diff, mut furthest, mut reordered) = (Self::default(), 0, None);
        for (position, (key, node)) in new.iter().enumerate() {
            let twin = || lookalikes.get_mut(&looks(node))?.pop().inspect(|_| diff.rebuilt += 1);
            let Some(index) = old_index.get(key).copied().or_else(twin) else {
                diff.changes.push(Change::Added((*node).clone()));
                continue;
            };
            is_gone[index] = false;
            if looks(old[index].1) != looks(node) {
                diff.changes.push(Change::Altered { before: old[index].1.clone(), after: (*node).clone() });
            }
            if index < furthest && reordered.is_none() {
                reordered =
                    Some(after.nodes[..position].iter().rfind(|outer| outer.depth < node.depth).cloned());
            }
            furthest = furthest.max(index);
        }

        let mut index = 0;
        while index < old.len() {
            let whole = if is_gone[index] { before.subtree(index).len() } else { 1 };
            if is_gone[index] {
                let inside = is_gone[index + 1..index + whole].iter().filter(|gone| **gone).count();
                diff.changes.push(Change::Removed(old[index].1.clone(), inside));
            }
            index += whole;
        }
        // Pairing lookalikes can suggest an order that is not there, so it counts only where nothing came or went.
        let is_same_set = diff.changes.iter().all(|change| matches!(change, Change::Altered { .. }));
        diff.changes.extend(reordered.filter(|_| is_same_set || diff.rebuilt == 0).map(Change::Reordered));
        diff
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::tree;
    use super::*;

    fn lines(before: &[&str], after: &[&str]) -> Vec<String> {
        Diff::between(&tree(before), &tree(after)).changes.iter().map(Change::line).collect()
    }

    #[test]
    fn a_removed_subtree_is_one_line() {
        let before = ["n1 dialog Edit", " n2 textbox Name", " n3 button Save", "n4 text 1 item"];
        assert_eq!(
            lines(&before, &["n4 text 2 items", "n5 status Saved"]),
            [
                "~ uid=n4 text \"2 items\" (was \"1 item\")",
                "+ uid=n5 status \"Saved\"",
                "- uid=n1 dialog \"Edit\" with 2 nodes"
            ]
        );
    }

    #[test]
    fn a_list_rebuilt_as_it_was_has_not_changed() {
        let diff =
            Diff::between(&tree(&["n1 list", " n2 listitem a"]), &tree(&["n3 list", " n4 listitem a"]));
        assert_eq!((diff.changes, diff.rebuilt), (vec![], 2));
    }

    #[test]
    fn sorting_is_a_change_whether_nodes_are_moved_or_rebuilt() {
        let before = ["n1 list", " n2 listitem a", " n3 listitem b"];
        for after in
            [["n1 list", " n3 listitem b", " n2 listitem a"], ["n1 list", " n4 listitem b", " n5 listitem a"]]
        {
            assert_eq!(lines(&before, &after), ["~ uid=n1 list reordered"]);
        }
    }
}
