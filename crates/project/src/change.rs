//! The files that a change touches, and the routes that these can reach.

mod paths;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_store::history::sites::Sites;
use pageglass_store::repository::Repository;
use pageglass_store::{Store, git};
use serde::Serialize;

const GIT_DEADLINE: Duration = Duration::from_secs(60);
/// Older runs say too little of today's code.
const MAX_RUNS_READ: usize = 50;

/// Paths are from the repository's root.
#[derive(Default)]
pub struct Change {
    pub files: Vec<String>,
    /// Most are logs and reports, so these count only for the routes that they are known or named for.
    pub untracked: Vec<String>,
    /// It has more files than these.
    pub is_cut: bool,
}

pub struct Candidate {
    pub route: String,
    /// Unknown until a run has audited it.
    pub sources: Option<HashSet<String>>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Choice {
    pub route: String,
    /// Empty if the route is left out.
    pub why: Vec<String>,
}

impl Change {
    /// Since the branch left `base`, with what is not committed yet.
    pub async fn since(base: &str, root: &Path) -> Result<Self, Failure> {
        let ask = async |arguments: &[&str]| git::output(root, arguments, GIT_DEADLINE).await;
        let unusable = |cause: String| {
            let hint = "Name a branch or a commit of this repository. A shallow clone needs `git fetch --unshallow`.";
            Failure::new(format!("cannot compare with {base:?}: {cause}"), hint)
        };
        let fork = ask(&["merge-base", "--end-of-options", base, "HEAD"]).await.map_err(unusable)?;
        let changed =
            ask(&["diff", "--name-only", "--no-renames", "--no-relative", "-z", fork.trim(), "--"]).await;
        let untracked = ask(&["ls-files", "--others", "--exclude-standard", "-z"]).await;
        let names = |list: String| list.split_terminator('\0').map(str::to_owned).collect();
        Ok(Self {
            files: changed.map(names).map_err(unusable)?,
            untracked: untracked.map(names).map_err(unusable)?,
            is_cut: false,
        })
    }

    /// One choice for each candidate, in their order.
    pub fn choose(&self, candidates: &[Candidate]) -> Vec<Choice> {
        let mut reasons = vec![Vec::new(); candidates.len()];
        let mut for_all =
            Vec::from_iter(self.is_cut.then(|| "GitHub lists only a part of the changed files".into()));
        let tracked = self.files.iter().map(|file| (file, true));
        for (file, is_tracked) in tracked.chain(self.untracked.iter().map(|file| (file, false))) {
            let reached = reach(file, candidates);
            match () {
                () if is_tracked && paths::is_infrastructure(file) => {
                    for_all.push(format!("{file} affects every route"))
                }
                () if is_tracked && reached.is_empty() && !paths::is_inert(file) => {
                    for_all.push(format!("{file} matches no route, so it may affect any"))
                }
                () => reached.into_iter().for_each(|(index, why)| reasons[index].push(why)),
            }
        }
        if for_all.is_empty() && reasons.iter().all(Vec::is_empty) {
            for_all.push("no changed file matches a route".into());
        }
        let choice = |(candidate, own): (&Candidate, Vec<String>)| Choice {
            route: candidate.route.clone(),
            why: own.into_iter().chain(for_all.iter().cloned()).collect(),
        };
        candidates.iter().zip(reasons).map(choice).collect()
    }
}

/// The candidates that one file reaches, by index, each with how.
fn reach(file: &str, candidates: &[Candidate]) -> Vec<(usize, String)> {
    let loads = |candidate: &Candidate| candidate.sources.as_ref().map(|sources| sources.contains(file));
    let is_namesake =
        |candidate: &Candidate| !paths::is_about_code(file) && paths::names_route(file, &candidate.route);
    let is_loaded = candidates.iter().any(|candidate| loads(candidate) == Some(true));
    let has_namesake = candidates.iter().any(is_namesake);
    let why = |candidate: &Candidate| match loads(candidate) {
        Some(true) => Some(format!("it loads {file}")),
        Some(false) if is_loaded => None,
        _ if is_namesake(candidate) => Some(format!("{file} is named after it")),
        _ => (is_loaded && !has_namesake).then(|| format!("no run has seen whether it loads {file}")),
    };
    candidates.iter().enumerate().filter_map(|(index, candidate)| Some((index, why(candidate)?))).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(files: &[&str], known: &[(&str, &[&str])]) -> String {
        let candidate = |route: &str| {
            let sources = known.iter().find(|(own, _)| *own == route).map(|(_, files)| *files);
            Candidate {
                route: route.into(),
                sources: sources.map(|all| all.iter().map(|&file| file.into()).collect()),
            }
        };
        let change = Change {
            files: files.iter().map(|&file| file.into()).collect(),
            untracked: vec!["out.sarif".into()],
            is_cut: false,
        };
        let choices = change.choose(&["/", "/cart", "/blog/new-beans"].map(candidate));
        let routes = choices.into_iter().filter(|choice| !choice.why.is_empty()).map(|choice| choice.route);
        routes.collect::<Vec<_>>().join(" ")
    }

    const ALL: &str = "/ /cart /blog/new-beans";

    #[test]
    fn what_a_route_is_known_to_load_beats_a_files_name() {
        let known: &[(&str, &[&str])] = &[("/", &["css/cart-icon.css"]), ("/cart", &["cart.css"])];
        assert_eq!(chosen(&["css/cart-icon.css"], known), "/");
        assert_eq!(chosen(&["css/cart-icon.css"], &[]), "/cart");
        assert_eq!(chosen(&["templates/cart.twig"], known), "/cart");
    }

    #[test]
    fn a_route_that_no_run_has_seen_may_load_a_shared_file() {
        let known: &[(&str, &[&str])] = &[("/", &["site.css"]), ("/cart", &["cart.css"])];
        assert_eq!(chosen(&["site.css"], known), "/ /blog/new-beans");
        assert_eq!(chosen(&["cart.css"], known), "/cart");
    }

    #[test]
    fn infrastructure_or_one_file_without_a_route_means_all() {
        for files in [
            &["src/Cart.tsx", "package.json"][..],
            &["app/cart/layout.tsx"],
            &["cart.css", "util.js"],
            &["README.md"],
            &[],
        ] {
            assert_eq!(chosen(files, &[]), ALL, "{files:?}");
        }
        assert_eq!(
            chosen(&["src/Cart.tsx", "README.md", "tests/blog.test.js", ".github/workflows/ci.yml"], &[]),
            "/cart"
        );
    }
}
