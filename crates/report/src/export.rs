//! A run in the formats that CI systems read.

pub mod junit;
pub mod markdown;
pub mod sarif;

use pageglass_model::Finding;
use pageglass_model::run::DEFAULT_STATE;
use pageglass_model::text::{plain, shorten};
use pageglass_rules::words::to_add;
use pageglass_store::repository::{Place, Repository};

use super::digest::Digest;
use super::findings::{other_source, whereabouts};
use super::gaps::{Gap, gaps_of};

const LONGEST_MESSAGE: usize = 1000;

/// The message, with the widths at which it holds.
pub fn statement(finding: &Finding) -> String {
    let widths = (!finding.widths.is_empty()).then(|| format!(" at {}", finding.widths));
    plain(&format!("{}{}", shorten(&finding.message, LONGEST_MESSAGE), widths.unwrap_or_default()))
}

/// Its page or story, with the state and the engine where those are not the usual ones.
pub fn scene(finding: &Finding) -> String {
    let state = (finding.state != DEFAULT_STATE).then(|| format!(" in state {}", finding.state));
    let engines: Vec<&str> = finding.engines.iter().map(|engine| engine.name()).collect();
    let engines = (!engines.is_empty()).then(|| format!(" ({})", engines.join(", ")));
    plain(&format!(
        "{}{}{}",
        shorten(&finding.story().map_or(finding.url.clone(), |story| story.label()), 300),
        state.unwrap_or_default(),
        engines.unwrap_or_default()
    ))
}

/// The line to mark: the cause's if that is the project's own, or else the element's.
pub fn marked_line(finding: &Finding, repository: &Repository) -> Option<Place> {
    let is_own = |place: &Place| !place.path.split('/').any(|folder| folder == "node_modules");
    repository.guilty_line(finding).filter(is_own).or_else(|| {
        let source = finding.source.as_ref()?;
        let path = repository.path_of(&repository.root.join(repository.path_from_root(&source.file)))?;
        Some(Place { path, line: source.line? })
    })
}

/// All that someone who has only this text needs, as sentences.
pub fn account(finding: &Finding) -> String {
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!("Fix ({}): {}", if fix.verified { "verified" } else { "unverified" }, fix.change));
    let parts = [
        Some(statement(finding)),
        Some(format!("On {}", scene(finding))),
        finding.selector.as_ref().map(|selector| format!("Element: {selector}")),
        other_source(finding).map(|source| format!("Written at {}", whereabouts(source))),
        to_add(finding).map(|what| format!("Add {what}")),
        finding.cause.as_ref().and_then(|cause| cause.declaration()).map(|text| format!("Cause: {text}")),
        finding.cause.as_ref().and_then(|cause| cause.why.clone()),
        fix,
    ];
    plain(&parts.into_iter().flatten().collect::<Vec<_>>().join(". "))
}

/// Each page and each rule that was not checked, with whether that keeps the run from passing.
pub fn gaps(digest: &Digest) -> Vec<(bool, String)> {
    let mut gaps = Vec::from_iter(digest.failed_since.clone().map(|line| (true, line)));
    for page in &digest.run.pages {
        let name = shorten(&page.name(), 200);
        gaps.extend(page.error.iter().map(|error| (true, format!("{name} was not checked: {error}"))));
        for Gap { rules, reason, fails_run } in gaps_of(page) {
            gaps.push((fails_run, format!("{rules} not checked on {name}: {reason}")));
        }
    }
    gaps.sort_by_key(|(is_fault, _)| !is_fault);
    gaps.into_iter().map(|(is_fault, line)| (is_fault, plain(&shorten(&line, LONGEST_MESSAGE)))).collect()
}
