//! A run names files by where they were. Its store may have been moved or copied since, with its project or alone.

use std::path::{Path, PathBuf};

use pageglass_model::run::Run;

/// `report` is where the run's report is now.
pub(super) fn follow(run: &mut Run, report: &Path) {
    let (was, then) = (PathBuf::from(&run.report), PathBuf::from(&run.options.directory));
    run.report = report.display().to_string();
    let Some(way) = was.strip_prefix(&then).ok().filter(|way| was != report && report.ends_with(way)) else {
        return;
    };
    let Some(now) = report.ancestors().nth(way.iter().count()) else { return };
    let moved = |path: &str| Some(now.join(Path::new(path).strip_prefix(&then).ok()?));
    let options = &mut run.options;
    let sites = run.pages.iter_mut().filter_map(|page| page.site.as_mut());
    let mut paths: Vec<_> =
        sites.chain(&mut options.config).chain(&mut options.browser.storage_state).collect();
    // A store that was copied alone has nothing beside it.
    let is_alone = now.read_dir().is_ok_and(|entries| entries.count() < 2)
        || paths.iter().filter_map(|path| moved(path)).any(|path| !path.exists());
    if is_alone && then.exists() {
        return;
    }
    paths.extend([&mut options.source, &mut options.directory]);
    for path in paths {
        if let Some(now) = moved(path) {
            *path = now.components().collect::<PathBuf>().display().to_string();
        }
    }
}
