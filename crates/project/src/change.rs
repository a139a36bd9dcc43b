//! The files that a change touches, and the routes that these can reach.

mod choice;
mod paths;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

pub use choice::{Candidate, Choice};
use pageglass_model::Failure;
use pageglass_store::history::sites::Sites;
use pageglass_store::repository::Repository;
use pageglass_store::{Store, git};

const GIT_DEADLINE: Duration = Duration::from_secs(60);
const UNTRACKED: [&str; 5] = ["ls-files", "--others", "--exclude-standard", "--exclude=node_modules", "-z"];
/// Older runs say too little of today's code.
const MAX_RUNS_READ: usize = 50;

/// Paths are from the repository's root.
#[derive(Default)]
pub struct Change {
    pub files: Vec<String>,
    /// Most are logs and reports, which count only for the routes that they are known or named for.
    pub untracked: Vec<String>,
    /// It has more files than these.
    pub is_cut: bool,
}

impl Change {
    /// Since the branch left `base`, with what is not committed yet.
    pub async fn since(base: &str, root: &Path) -> Result<Self, Failure> {
        let unusable = |cause: String| {
            let hint = "Name a branch or a commit of this repository. A shallow clone needs `git fetch --unshallow`.";
            Failure::new(format!("cannot compare with {base:?}: {cause}"), hint)
        };
        let fork = git::output(root, &["merge-base", "--end-of-options", base, "HEAD"], GIT_DEADLINE).await;
        Self::against(fork.map_err(unusable)?.trim(), root).await.map_err(unusable)
    }

    /// Staged, unstaged and untracked.
    pub async fn uncommitted(root: &Path) -> Result<Self, Failure> {
        let unusable = |cause: String| {
            let hint = "Run it in a git repository, or name one with --source. Without --changed, all routes are audited.";
            Failure::new(
                format!("--changed needs git to tell what was edited in {}: {cause}", root.display()),
                hint,
            )
        };
        let ask = async |arguments: &[&str]| git::output(root, arguments, GIT_DEADLINE).await;
        ask(&["rev-parse", "--show-toplevel"]).await.map_err(unusable)?;
        // Before the first commit, everything is new. Git reads no input here, so that is the empty tree.
        let last = match ask(&["rev-parse", "--verify", "HEAD"]).await {
            Err(_) => ask(&["hash-object", "-t", "tree", "--stdin"]).await,
            last => last,
        };
        Self::against(last.map_err(unusable)?.trim(), root).await.map_err(unusable)
    }

    async fn against(commit: &str, root: &Path) -> Result<Self, String> {
        Ok(Self {
            files: names(root, &["diff", "--name-only", "--no-renames", "--no-relative", "-z", commit, "--"])
                .await?,
            untracked: names(root, &UNTRACKED).await?,
            is_cut: false,
        })
    }

    pub fn all(&self) -> Vec<&String> {
        self.files.iter().chain(&self.untracked).collect()
    }

    /// Without the logs and reports that git does not track.
    pub fn sources(&self) -> Vec<&String> {
        self.files.iter().chain(self.untracked.iter().filter(|file| paths::is_new_source(file))).collect()
    }
}

async fn names(root: &Path, arguments: &[&str]) -> Result<Vec<String>, String> {
    let list = git::output(root, arguments, GIT_DEADLINE).await?;
    Ok(list.split_terminator('\0').map(str::to_owned).collect())
}

/// Those that git tracks or would, from that folder. Outside a repository there are none.
pub async fn files_in(folder: &Path) -> BTreeSet<String> {
    let all = names(folder, &[&UNTRACKED[..], &["--cached"]].concat()).await.unwrap_or_default();
    all.into_iter().filter(|file| folder.join(file).is_file()).collect()
}

/// By baseline key, what each of these pages loaded, in any state, when it was last audited. Which site a page is
/// of shows only once it is open, so what each of them loaded counts.
pub fn known_sources(
    keys: &[&str],
    store: &Store,
    repository: &Repository,
) -> HashMap<String, HashSet<String>> {
    let mut known = HashMap::<String, HashSet<String>>::new();
    let sites = Sites::read(store).ok();
    let is_of_one_site = |key: &str| sites.as_ref().is_none_or(|sites| sites.with_page(key).len() < 2);
    let mut read = HashSet::new();
    for run in store.run_ids().iter().take(MAX_RUNS_READ).filter_map(|id| store.load(id).ok()) {
        let earlier: HashSet<String> = read.clone();
        let same_folder = Repository::of(&run.options);
        let repository = if same_folder.root == repository.root { &same_folder } else { repository };
        for page in run.pages.iter().filter(|page| !page.sources.is_empty()) {
            let Some(filed) = page.baseline_key.as_ref().filter(|key| !earlier.contains(*key)) else {
                continue;
            };
            read.insert(filed.clone());
            let key = page.provenance.as_ref().map_or(filed, |provenance| &provenance.page);
            let files = page.sources.iter().map(|file| repository.path_from_root(file));
            known.entry(key.clone()).or_default().extend(files);
        }
        if keys.iter().all(|key| known.contains_key(*key) && is_of_one_site(key)) {
            break;
        }
    }
    known
}
