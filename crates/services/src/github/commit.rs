//! Which commit a run is about. A verdict on any other would be one that nobody checked.

use std::path::Path;
use std::time::Duration;

use pageglass_project::environment::setting;
use pageglass_store::git;

const DEADLINE: Duration = Duration::from_secs(10);

#[derive(PartialEq)]
pub enum Audited {
    Commit(String),
    /// What was audited is no commit, for this reason.
    Unfit(&'static str),
    /// There is no checkout to ask.
    Unknown,
}

impl Audited {
    /// A file that was never added is in no commit. Where all are such, they are a build of it.
    pub async fn given_loaded(self, root: &Path, loaded: &[String]) -> Self {
        let listed = git::output(root, &["ls-files", "--others", "--exclude-standard", "-z"], DEADLINE).await;
        let listed = listed.unwrap_or_default();
        let is_untracked = |file: &String| listed.split_terminator('\0').any(|own| own == file);
        let is_mixed = loaded.iter().any(is_untracked) && !loaded.iter().all(is_untracked);
        match is_mixed && setting(&["GITHUB_ACTIONS"]).is_none() {
            true => Self::Unfit("a page loads a file that is not committed"),
            false => self,
        }
    }

    /// `head` is the pull request's newest commit, and `own_paths` are the store's, from the root.
    pub async fn in_checkout(root: &Path, head: &str, own_paths: &[String]) -> Self {
        let ask = async |arguments: &[&str]| git::output(root, arguments, DEADLINE).await.ok();
        let Some(id) = ask(&["rev-parse", "--verify", "HEAD"]).await else {
            return of_workflow().map_or(Self::Unknown, Self::Commit);
        };
        let edited = ask(&["diff", "--name-only", "--no-relative", "-z", "HEAD", "--"]).await;
        let is_ours = |file: &str| own_paths.iter().any(|own| Path::new(file).starts_with(own));
        let is_clean = edited.is_some_and(|files| files.split_terminator('\0').all(is_ours));
        // In a workflow nobody edits: what has changed comes from building the commit.
        if !is_clean && setting(&["GITHUB_ACTIONS"]).is_none() {
            return Self::Unfit("the checkout has uncommitted changes");
        }
        let object = ask(&["cat-file", "commit", "HEAD"]).await.unwrap_or_default();
        Self::Commit(
            merged_for_testing(&object).filter(|_| id.trim() != head).unwrap_or(id.trim()).to_owned(),
        )
    }
}

/// A workflow checks out GitHub's trial merge of the pull request, which stands for the commit that it merges.
fn merged_for_testing(object: &str) -> Option<&str> {
    let (headers, message) = object.split_once("\n\n")?;
    let parents: Vec<&str> = headers.lines().filter_map(|line| line.strip_prefix("parent ")).collect();
    let [_, merged] = parents[..] else { return None };
    message.starts_with(&format!("Merge {merged} into ")).then_some(merged)
}

fn workflow_event() -> Option<serde_json::Value> {
    serde_json::from_slice(&std::fs::read(setting(&["GITHUB_EVENT_PATH"])?).ok()?).ok()
}

/// The commit that set the workflow off.
fn of_workflow() -> Option<String> {
    let event = workflow_event()?;
    let id = event["pull_request"]["head"]["sha"].as_str().or(event["merge_group"]["head_sha"].as_str());
    id.filter(|id| is_id(id)).map(str::to_owned)
}

/// In a merge queue's workflow: the branch, and the commit that it would move to.
pub(super) fn queued() -> Option<(String, String)> {
    let group = workflow_event()?.get_mut("merge_group")?.take();
    let (branch, head) = (group["base_ref"].as_str()?, group["head_sha"].as_str().filter(|id| is_id(id))?);
    Some((branch.strip_prefix("refs/heads/").unwrap_or(branch).into(), head.into()))
}

pub fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}
