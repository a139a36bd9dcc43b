//! Audits only the routes that a change reaches, for `audit --changed` and `pr`.

mod candidates;
mod telling;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use pageglass_audit::{PendingRun, Plan};
use pageglass_model::Failure;
use pageglass_model::reach::{PageName, Reach};
use pageglass_model::route::route_of;
use pageglass_model::run::PageResult;
use pageglass_project::change::{Candidate, Change, files_in, known_sources};
use pageglass_project::site::{PageJob, PageSelection};
use pageglass_report::Output;
use pageglass_session::command::Context;
use pageglass_source::{App, View};
use pageglass_store::repository::Repository;
use pageglass_store::runs::empty_run;
pub use telling::tell_choices;
use telling::{Told, Unaudited};

use super::Audit;

pub struct Narrowing {
    change: Change,
    repository: Repository,
    app: App,
    /// Of the files that imports are followed in, from the repository's root.
    folder: String,
}

pub(super) async fn run(mut audit: Audit, context: &Context) -> Result<Box<dyn Output>, Failure> {
    let change = Change::uncommitted(&Repository::of(&audit.options(context)?).root).await?;
    let mut narrowing = Narrowing::new(change, &mut audit, context).await?;
    let plan = audit.plan(context)?;
    let unaudited =
        |told| Ok(Unaudited::new(told, empty_run(plan.options.clone(), context.redactor())).into());
    if narrowing.is_of_nothing() {
        return unaudited(Told::default());
    }
    let (mut done, told) = Box::pin(narrowing.run(&audit, &plan, context)).await?;
    if done.run.pages.is_empty() && told.unseen.is_empty() {
        return unaudited(told);
    }
    for (route, file) in &told.unseen {
        let error = format!("{file} shows only on {route}, which was not audited");
        let hint = "Add an address of it to the config's routes, or name one: `audit --changed --base-url URL /its/path`.";
        let failure = Failure::new(error, hint);
        if done.run.pages.is_empty() {
            context.store().note_failure(&failure.error);
            return Err(failure);
        }
        done.run.pages.push(PageResult::failed(route.clone(), failure));
    }
    let mut digest = audit.digest(context.store().note_outcome(done.conclude(context).await)?, context);
    tell_choices("", told, &mut digest);
    Ok(digest.into())
}

impl Narrowing {
    /// It may give the audit a base or targets.
    pub async fn new(mut change: Change, audit: &mut Audit, context: &Context) -> Result<Self, Failure> {
        let options = audit.options(context)?;
        let repository = Repository::of(&options);
        let own = own_paths(&repository, context);
        for files in [&mut change.files, &mut change.untracked] {
            files.retain(|file| !own.iter().any(|own| Path::new(file).starts_with(own)));
        }
        // An agent's call reads nothing above its workspace.
        let root = context.workspace().readable(&repository.root).unwrap_or(context.workspace().root.clone());
        let files = if change.all().is_empty() { BTreeSet::new() } else { files_in(&root).await };
        let folder = repository
            .path_of(&root)
            .filter(|path| !path.is_empty())
            .map(|path| path + "/")
            .unwrap_or_default();
        let source = format!("{}/", repository.path_of(options.source.as_ref()).unwrap_or_default());
        let source = source.strip_prefix(&folder).unwrap_or_default().trim_end_matches('/');
        let app = tokio::task::block_in_place(|| App::read(root, files, source, audit.storybook.is_some()));
        candidates::name_site(audit, !app.folders().is_empty(), context)?;
        Ok(Self { change, repository, app, folder })
    }

    /// The run is not in the store yet.
    pub async fn run(
        &mut self,
        audit: &Audit,
        plan: &Plan,
        context: &Context,
    ) -> Result<(PendingRun, Told), Failure> {
        let mut told = Told::default();
        let done = async {
            let selection =
                PageSelection { found_routes: self.found_routes(audit, context)?, ..audit.selection()? };
            let narrow = |jobs: &mut Vec<PageJob>| told = self.keep_reached(jobs, audit, context);
            pageglass_audit::run_narrowed(context, &selection, plan, narrow).await
        };
        let done = done.await.inspect_err(|failure| context.store().note_failure(&failure.error))?;
        Ok((done, told))
    }

    /// At most it has logs and reports, which no file names.
    fn is_of_nothing(&mut self) -> bool {
        let is_unused = |reach: &Reach| match reach {
            Reach::Included(includers) => includers.len() == 1,
            other => *other == Reach::Unknown,
        };
        self.change.sources().is_empty() && self.reaches(&[]).iter().all(is_unused)
    }

    /// One for each changed file.
    fn reaches(&mut self, views: &[View]) -> Vec<Reach> {
        let all = self.change.all();
        let is_there =
            |file: &&String| file.starts_with(&self.folder) && self.repository.root.join(file).exists();
        let inner: Vec<String> =
            all.iter().copied().filter(is_there).map(|file| file[self.folder.len()..].into()).collect();
        let app = &mut self.app;
        let mut found =
            tokio::task::block_in_place(|| app.reaches(&Vec::from_iter(&inner), views)).into_iter();
        let reach = |file: &&String| is_there(file).then(|| found.next()).flatten().unwrap_or(Reach::Unknown);
        all.iter().map(reach).collect()
    }

    /// A route's states stay or go with it.
    fn keep_reached(&mut self, jobs: &mut Vec<PageJob>, audit: &Audit, context: &Context) -> Told {
        let mut seen = HashSet::new();
        let pages: Vec<&PageJob> = jobs.iter().filter(|job| seen.insert(&job.name)).collect();
        let keys: Vec<&str> = pages.iter().map(|job| job.baseline_key.as_str()).collect();
        let known = known_sources(&keys, context.store(), &self.repository);
        let route = |job: &PageJob| {
            job.url.as_ref().map_or(job.name.clone(), |url| route_of(url, context.redactor()))
        };
        let candidate = |job: &&PageJob| Candidate {
            route: job.story.as_ref().map_or_else(|| route(job), |story| story.id.clone()),
            file: self.repository.path_of(&context.workspace().root.join(&job.name)),
            sources: known.get(&job.baseline_key).cloned(),
        };
        let candidates: Vec<Candidate> = pages.iter().map(candidate).collect();
        let base = candidates::base_path(audit, context);
        let view = |job: &&PageJob| match (&job.story, route(job)) {
            (Some(story), _) => View::Story(story.import_path.clone()),
            (None, route) => View::Route(candidates::without_base(&route, &base).into()),
        };
        let reaches = self.reaches(&pages.iter().map(view).collect::<Vec<_>>());
        let choices = self.change.choose(&candidates, &reaches, !audit.changed);
        let spared = pages.iter().zip(&choices).filter(|(_, choice)| choice.why.is_empty());
        let spared: HashSet<String> = spared.map(|(job, _)| job.name.clone()).collect();
        jobs.retain(|job| job.url.is_err() || !spared.contains(&job.name));

        let sources: HashSet<&String> = self.change.sources().into_iter().collect();
        let mut told = Told { choices, is_of_stories: audit.storybook.is_some(), ..Told::default() };
        for (file, reach) in self.change.all().into_iter().zip(reaches) {
            let is_imported = matches!(reach, Reach::Routes { .. } | Reach::Everywhere(_));
            told.files.extend((is_imported || sources.contains(file)).then(|| file.clone()));
            let (is_seen, elsewhere) = match reach {
                Reach::Routes { is_seen, elsewhere, .. } => (is_seen, elsewhere),
                Reach::Everywhere(_) => (
                    true,
                    self.app
                        .pages()
                        .into_iter()
                        .filter(|page| !self.has_example(page, &candidates, &base))
                        .collect(),
                ),
                _ => continue,
            };
            let first = elsewhere.first().filter(|_| !is_seen && audit.route.is_empty());
            told.unseen.extend(first.map(|page| (page.route.clone(), file.clone())));
            told.elsewhere.extend(elsewhere.into_iter().map(|page| page.route));
        }
        told
    }

    fn has_example(&self, page: &PageName, candidates: &[Candidate], base: &str) -> bool {
        candidates.iter().any(|one| self.app.is_example(candidates::without_base(&one.route, base), page))
    }
}

/// What pageglass writes, from the repository's root. The store's folder may hold the user's sources too.
pub fn own_paths(repository: &Repository, context: &Context) -> Vec<String> {
    let names = [
        "runs",
        "history",
        "files",
        "figma",
        "macros",
        "baselines",
        "accepted.json",
        pageglass_store::history::sites::FILE,
    ];
    names.iter().filter_map(|name| repository.path_of(&context.store().root().join(name))).collect()
}
