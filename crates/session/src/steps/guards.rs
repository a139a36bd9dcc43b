//! Waits until the page is where a step once led.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use pageglass_model::Failure;
use pageglass_model::finding::stable_id;
use pageglass_model::route::path_of;
use pageglass_model::tree::Node;
use pageglass_page::Page;
use tokio::time::{Instant, sleep};

use crate::command::Context;
use crate::tabs::locator::POLL;

/// None while they cannot be read.
pub async fn nodes_of(page: &Page) -> Option<Vec<Node>> {
    match page.watcher().is_blocked() {
        true => None,
        false => page.reader().snapshot(&page.locator().top_scope().frame).await.ok().map(|tree| tree.nodes),
    }
}

/// Asks until `objection` has none, or the patience is spent.
async fn until(
    context: &Context,
    needs_tree: bool,
    objection: impl Fn(&Page, &[Node]) -> Option<String>,
) -> Result<(), Failure> {
    let (session, deadline) = (context.session.lock().await, Instant::now() + context.patience());
    let page = session.page()?;
    loop {
        let nodes = if needs_tree { nodes_of(&page).await.unwrap_or_default() } else { Vec::new() };
        match objection(&page, &nodes) {
            None => return Ok(()),
            Some(error) if Instant::now() >= deadline => {
                return Err(Failure::new(error, "Take the steps by hand to see where the page goes."));
            }
            Some(_) => sleep(POLL).await,
        }
    }
}

/// In the pattern, `*` is any one part of the path.
pub async fn arrive_at(pattern: &str, context: &Context) -> Result<(), Failure> {
    until(context, false, |page, _| {
        let path = path_of(&page.url(), context.redactor());
        (!is_path(&path, pattern)).then(|| format!("the page is at {path}, not {pattern}"))
    })
    .await
}

fn is_path(path: &str, pattern: &str) -> bool {
    let [path, pattern] =
        [path, pattern].map(|text| text.trim_end_matches('/').split('/').collect::<Vec<_>>());
    path.len() == pattern.len()
        && path.iter().zip(pattern).all(|(part, wanted)| wanted == "*" || *part == wanted)
}

pub async fn see(role: &str, name: &str, context: &Context) -> Result<(), Failure> {
    until(context, true, |_, nodes| {
        let is_there = nodes.iter().any(|node| node.role == role && node.name == name);
        (!is_there).then(|| format!("the {role} {name:?} did not appear"))
    })
    .await
}

/// What tells one state of a page from another: the dialogs, menus and controls that are open or selected.
pub fn marks_of(nodes: &[Node]) -> impl Iterator<Item = (String, String)> {
    let is_mark = |node: &&Node| {
        matches!(&*node.role, "dialog" | "alertdialog" | "menu")
            || node
                .states
                .iter()
                .any(|state| state == "expanded" || (state == "selected" && node.role == "tab"))
    };
    // A count or a date reads otherwise the next time.
    let lasting =
        |name: &str| if name.contains(|letter: char| letter.is_ascii_digit()) { "" } else { name }.to_owned();
    nodes.iter().filter(is_mark).map(move |node| (node.role.clone(), lasting(&node.name)))
}

/// The first of `marks` that the tree lacks, in words. A mark without a name is any of its role.
pub fn missing_mark(marks: &[(String, String)], nodes: &[Node]) -> Option<String> {
    let present: Vec<_> = marks_of(nodes).collect();
    let is_there = |(role, name): &&(String, String)| {
        present.iter().any(|other| other.0 == *role && (name.is_empty() || other.1 == *name))
    };
    let (role, name) = marks.iter().find(|mark| !is_there(mark))?;
    Some(if name.is_empty() { format!("the {role}") } else { format!("the {role} {name:?}") })
}

pub async fn show_marks(marks: &[(String, String)], context: &Context) -> Result<(), Failure> {
    until(context, true, |_, nodes| missing_mark(marks, nodes).map(|mark| format!("{mark} is not open")))
        .await
}

/// A name with a number in it may read otherwise the next time.
pub fn outline_of(nodes: &[Node]) -> impl Iterator<Item = String> {
    let is_landmark = |node: &&Node| {
        matches!(&*node.role, "heading" | "button" | "textbox" | "tab" | "columnheader")
            && !node.name.contains(|letter: char| letter.is_ascii_digit())
    };
    nodes.iter().filter(is_landmark).map(|node| stable_id("", &[&node.role, &node.name])[1..7].to_owned())
}

/// Gives all of the outline the time to come. An edit may have renamed a part, but not most of it.
pub async fn show_outline(outline: &[String], context: &Context) -> Result<(), Failure> {
    let missing = AtomicUsize::new(0);
    let outcome = until(context, true, |_, nodes| {
        let present: BTreeSet<String> = outline_of(nodes).collect();
        let count = outline.iter().filter(|part| !present.contains(*part)).count();
        missing.store(count, Ordering::Relaxed);
        (count > 0).then(|| format!("{count} of its {} headings and controls are not there", outline.len()))
    })
    .await;
    let missing = missing.into_inner();
    if missing > 1 && missing * 2 >= outline.len() { outcome } else { Ok(()) }
}
