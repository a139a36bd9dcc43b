//! Which routes a change gets audited on. A missed one would be a false all-clear, so doubt chooses more.

use std::collections::{BTreeMap, HashSet};

use pageglass_model::reach::Reach;
use serde::Serialize;

use super::{Change, paths};

pub struct Candidate {
    pub route: String,
    /// The one that we serve for it.
    pub file: Option<String>,
    /// Unknown until a run has audited it.
    pub sources: Option<HashSet<String>>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Choice {
    pub route: String,
    /// Empty if the route is left out.
    pub why: Vec<String>,
}

/// Some candidates by index, each with why. Or why it is all of them.
type Chosen = Result<Vec<(usize, String)>, String>;

impl Candidate {
    fn loads(&self, file: &str) -> Option<bool> {
        self.sources.as_ref().map(|sources| sources.contains(file))
    }

    fn is_namesake(&self, file: &str) -> bool {
        self.file.as_deref() == Some(file)
            || (!paths::is_about_code(file) && paths::names_route(file, &self.route))
    }
}

impl Change {
    /// One choice for each candidate, in their order. `reaches` has one for each of `all`. With `needs_some`, a
    /// change that reaches no route chooses them all.
    pub fn choose(&self, candidates: &[Candidate], reaches: &[Reach], needs_some: bool) -> Vec<Choice> {
        let (mut reasons, sources) =
            (vec![Vec::new(); candidates.len()], HashSet::<_>::from_iter(self.sources()));
        let mut for_all =
            Vec::from_iter(self.is_cut.then(|| "GitHub lists only a part of the changed files".into()));
        for (file, reach) in self.all().into_iter().zip(reaches) {
            let is_imported = matches!(reach, Reach::Everywhere(_) | Reach::Routes { .. });
            match chosen_by(file, reach, candidates) {
                Ok(some) => some.into_iter().for_each(|(index, why)| reasons[index].push(why)),
                Err(why) if is_imported || (sources.contains(file) && !paths::is_inert(file)) => {
                    for_all.push(why)
                }
                Err(_) => {}
            }
        }
        // A site may be made from prose.
        let is_in_doubt = needs_some || sources.iter().any(|file| !paths::is_about_code(file));
        let is_unseen = |reach: &Reach| matches!(reach, Reach::Routes { is_seen: false, .. });
        if for_all.is_empty()
            && reasons.iter().all(Vec::is_empty)
            && is_in_doubt
            && (needs_some || !reaches.iter().any(is_unseen))
        {
            for_all.push("no changed file matches a route".into());
        }
        let choice = |(candidate, own): (&Candidate, Vec<String>)| Choice {
            route: candidate.route.clone(),
            why: own.into_iter().chain(for_all.iter().cloned()).collect(),
        };
        candidates.iter().zip(reasons).map(choice).collect()
    }
}

fn each(candidates: &[Candidate], why: impl Fn(usize, &Candidate) -> Option<String>) -> Vec<(usize, String)> {
    candidates.iter().enumerate().filter_map(|(index, one)| Some((index, why(index, one)?))).collect()
}

fn chosen_by(file: &str, reach: &Reach, candidates: &[Candidate]) -> Chosen {
    let loaded = |one: &Candidate| (one.loads(file) == Some(true)).then(|| format!("it loads {file}"));
    let is_loaded = candidates.iter().any(|one| loaded(one).is_some());
    let unseen = || format!("no run has seen whether it loads {file}");
    match reach {
        _ if paths::is_infrastructure(file) => Err(format!("{file} affects every route")),
        Reach::Everywhere(why) => Err(why.clone()),
        // A dev server may send every page's scripts to each, so to load one is not to use it.
        Reach::Routes { why, has_global_styles, .. } => Ok(each(candidates, |index, one| {
            why.get(index).cloned().flatten().or_else(|| loaded(one).filter(|_| *has_global_styles))
        })),
        _ if paths::is_frame(file) => Err(format!("{file} affects every route")),
        Reach::Unknown if is_loaded => {
            Ok(each(candidates, |_, one| loaded(one).or_else(|| one.sources.is_none().then(unseen))))
        }
        Reach::Unknown => Err(format!("no import leads to {file}, so it may affect any route")),
        Reach::Included(_) if is_loaded => {
            let has_namesake = candidates.iter().any(|one| one.is_namesake(file));
            Ok(each(candidates, |_, one| match one.loads(file) {
                None if one.is_namesake(file) => Some(format!("{file} is named after it")),
                None => (!has_namesake).then(unseen),
                Some(_) => loaded(one),
            }))
        }
        Reach::Included(includers) => by_names(file, includers, candidates),
    }
}

/// Each outermost file that includes it must be some route's.
fn by_names(file: &str, includers: &BTreeMap<String, Vec<String>>, candidates: &[Candidate]) -> Chosen {
    let counts = |path: &&String| *path == file || !paths::is_about_code(path);
    let is_outermost = |path: &&String| includers[*path].iter().all(|by| paths::is_about_code(by));
    let outermost: Vec<&String> = includers.keys().filter(counts).filter(is_outermost).collect();
    let has_route =
        |path: &&String| !paths::is_frame(path) && candidates.iter().any(|one| one.is_namesake(path));
    if outermost.is_empty() || !outermost.iter().all(has_route) {
        return Err(format!("{file} matches no route, so it may affect any"));
    }
    Ok(each(candidates, |_, one| {
        Some(match includers.keys().find(|path| one.is_namesake(path))? {
            _ if one.file.as_deref() == Some(file) => format!("it is made from {file}"),
            path if path == file => format!("{file} is named after it"),
            path => format!("{file} is included by {path}"),
        })
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(files: &[&str], known: &[(&str, &[&str])]) -> String {
        let candidate = |route: &str| {
            let sources = known.iter().find(|(own, _)| *own == route).map(|(_, files)| *files);
            Candidate {
                route: route.into(),
                file: None,
                sources: sources.map(|all| all.iter().map(|&file| file.into()).collect()),
            }
        };
        let change = Change {
            files: files.iter().map(|&file| file.into()).collect(),
            untracked: vec!["out.sarif".into()],
            is_cut: false,
        };
        let alone = |file: &String| Reach::Included([(file.clone(), Vec::new())].into());
        let reaches: Vec<Reach> = change.all().into_iter().map(alone).collect();
        let choices = change.choose(&["/", "/cart", "/blog/new-beans"].map(candidate), &reaches, true);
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

    #[test]
    fn a_partial_reaches_the_routes_of_what_includes_it_whatever_its_name() {
        let chosen = |includer: &str| {
            let partial = "parts/cart-icon.twig".to_owned();
            let by = [(partial.clone(), vec![includer.to_owned()]), (includer.to_owned(), Vec::new())];
            let candidates = ["/", "/cart", "/blog"].map(|route| Candidate {
                route: route.into(),
                file: None,
                sources: None,
            });
            let change = Change { files: vec![partial], ..Change::default() };
            let choices = change.choose(&candidates, &[Reach::Included(by.into())], true);
            choices.iter().map(|choice| !choice.why.is_empty()).collect::<Vec<_>>()
        };
        assert_eq!(chosen("blog.twig"), [false, true, true]);
        assert_eq!(chosen("base.twig"), [true; 3]);
    }

    #[test]
    fn a_new_source_counts_before_git_tracks_it_and_a_log_does_not() {
        let is_chosen = |file: &str| {
            let change = Change { untracked: vec![file.into()], ..Change::default() };
            let home = Candidate { route: "/".into(), file: None, sources: None };
            !change.choose(&[home], &[Reach::Unknown], false)[0].why.is_empty()
        };
        assert!(
            ["middleware.ts", "src/new.css", "postcss.config.mjs", "content/post.md"]
                .into_iter()
                .all(is_chosen)
        );
        assert!(
            !["dev.log", "dist/main.js", ".next/a.js", "next-env.d.ts", "a.test.ts"]
                .into_iter()
                .any(is_chosen)
        );
    }
}
