//! What the repository knows. Without git, or outside a repository, that is nothing.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use pageglass_model::Finding;
use pageglass_model::finding::{Commit, Standing, stable_id};
use pageglass_model::redact::Redactor;
use pageglass_model::text::shorten;

const DEADLINE: Duration = Duration::from_secs(3);
const MAX_PLACES: usize = 20;
const MAX_COMMITS: usize = 3;

async fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    crate::git::output(folder, arguments, DEADLINE).await.ok()
}

/// It changes with every commit, and with every edit of a tracked file.
pub async fn fingerprint(folder: &Path) -> Option<String> {
    let head = git(folder, &["rev-parse", "HEAD"]).await?;
    Some(stable_id(
        "code",
        &[&head, &git(folder, &["diff", "--no-ext-diff", "--no-textconv", "HEAD", "--", "."]).await?],
    ))
}

/// The same for the same committed files, whatever the commit's message and time.
pub async fn tree(folder: &Path) -> Option<String> {
    Some(git(folder, &["rev-parse", "HEAD^{tree}"]).await?.trim().to_owned())
}

pub async fn name_commits(findings: &mut [Finding], folder: &Path, redactor: &Redactor) {
    let mut known = HashMap::new();
    for finding in findings.iter_mut().filter(|finding| finding.past.status == Some(Standing::New)) {
        let Some(place) = place_of(finding, folder) else { continue };
        if !known.contains_key(&place) && known.len() < MAX_PLACES {
            known.insert(place.clone(), commits_of(&place.0, place.1, folder, redactor).await);
        }
        finding.past.commits = known.get(&place).cloned().unwrap_or_default();
    }
}

/// Its cause's, or else its element's. A line comes before a file alone, and a cause may be in no file of the project.
fn place_of(finding: &Finding, folder: &Path) -> Option<(String, Option<u32>)> {
    let cause = finding.cause.iter().map(|cause| (cause.file.clone(), cause.line));
    let places = cause.chain(finding.source.iter().map(|source| (source.file.clone(), source.line)));
    places.filter(|(file, _)| folder.join(file).is_file()).min_by_key(|(_, line)| line.is_none())
}

async fn commits_of(file: &str, line: Option<u32>, folder: &Path, redactor: &Redactor) -> Vec<Commit> {
    let commit = |hash: &str, subject: &str, touches_line| {
        let (hash, subject) = match hash.bytes().all(|digit| digit == b'0') {
            true => ("uncommitted", "not committed yet"),
            false => (hash.get(..10).unwrap_or(hash), subject),
        };
        Commit { hash: hash.to_owned(), subject: shorten(&redactor.text(subject), 100), touches_line }
    };
    let mut commits = Vec::new();
    if let Some(line) = line
        && let Some(blame) =
            git(folder, &["blame", "--porcelain", "-L", &format!("{line},{line}"), "--", file]).await
    {
        let subject = blame.lines().find_map(|line| line.strip_prefix("summary ")).unwrap_or_default();
        commits.extend(blame.split(' ').next().map(|hash| commit(hash, subject, true)));
    }
    if line.is_none()
        && git(folder, &["status", "--porcelain", "--", file]).await.is_some_and(|said| !said.is_empty())
    {
        commits.push(commit("0", "", false));
    }
    let log = git(folder, &["log", &format!("-{MAX_COMMITS}"), "--format=%H %s", "--", file])
        .await
        .unwrap_or_default();
    for of_file in log
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(hash, subject)| commit(hash, subject, false))
    {
        if commits.len() < MAX_COMMITS && commits.iter().all(|known| known.hash != of_file.hash) {
            commits.push(of_file);
        }
    }
    commits
}
