//! Asks where a page's internal links lead: one request at a time, and each address once in a run.
//! A link may act as whoever follows it, so no credentials are sent unless the config asks for that.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;
use std::time::Duration;

use pageglass_engine::Result;
use pageglass_engine::engine::Cookie;
use pageglass_engine::http::cookie_header;
use pageglass_model::Artifact;
use pageglass_model::artifact::{DeadEnd, DeadLink};
use pageglass_model::policy::Endpoint;
use pageglass_model::route::route_of;
use pageglass_model::text::{counted, pattern, shorten};
use pageglass_page::Page;
use pageglass_project::fetch::{Fetcher, Probed};
use pageglass_project::site::crawl::{ScreenedLink, screen};
use percent_encoding::percent_decode_str;
use regex::Regex;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

use crate::visit::Visit;

const PAGE_DEADLINE: Duration = Duration::from_secs(45);
/// Between two requests to a server that is not on this machine.
const PAUSE: Duration = Duration::from_millis(100);
const MAX_TOLD: usize = 20;

#[derive(Default)]
pub struct Answers(Mutex<HashMap<Url, Answer>>);

enum Answer {
    Dead(DeadEnd),
    Page {
        anchors: HashSet<String>,
        has_scripts: bool,
    },
    /// It wants credentials.
    Walled,
    /// A file, or what the policy keeps us from.
    Opaque,
    Busy,
}

enum LinkStatus {
    Sound,
    Dead(DeadEnd),
    Walled,
    /// The server has had enough.
    Busy,
}

/// Whether the page was shown to someone whom its server knows.
async fn is_signed_in(page: &Page, visit: &Visit<'_>) -> Result<bool> {
    Ok(match visit.job {
        Some(job) => visit.has_login() || job.url.as_ref().is_ok_and(|url| !url.username().is_empty()),
        None => page.tab().interception().headers.is_some() || !page.tab().stored_cookies().await?.is_empty(),
    })
}

async fn judged_links(page: &Page, here: &Url, visit: &Visit<'_>) -> Result<Vec<ScreenedLink>> {
    let has_credentials =
        visit.plan.project.config.check_links_signed_in || is_signed_in(page, visit).await?;
    Ok(screen(here, page.inspector().links().await?, has_credentials))
}

pub async fn note_on_left(page: &Page, visit: &Visit<'_>) -> Result<Option<String>> {
    let Ok(here) = Url::parse(&page.url()) else { return Ok(None) };
    let screened = judged_links(page, &here, visit).await?;
    let left = screened.iter().filter(|one| one.danger.is_some() && whole(&one.url) != whole(&here));
    let left: BTreeSet<String> =
        left.map(|one| shorten(&route_of(&one.url, visit.store.redactor()), 80)).collect();
    let named = left.iter().take(MAX_TOLD).cloned().collect::<Vec<_>>().join(", ");
    Ok((!left.is_empty()).then(|| {
        format!("not requested, since they may change something ({}): {named}", counted(left.len(), "link"))
    }))
}

pub async fn check(page: &Page, visit: &Visit<'_>, until: Instant) -> Result<Artifact<Vec<DeadLink>>> {
    let Ok(here) = Url::parse(&page.url()) else { return Ok(Artifact::Present(Vec::new())) };
    let (fetcher, answers) = (Fetcher::through(page.shared_proxy())?, &visit.shared.links);
    let sends_cookies = visit.plan.project.config.check_links_signed_in;
    let cookies = if sends_cookies { page.tab().stored_cookies().await? } else { Vec::new() };
    let sees_less = !sends_cookies && is_signed_in(page, visit).await?;
    let (mut dead, mut wanted, mut unsafe_ones) = (BTreeMap::new(), Vec::new(), HashSet::new());
    for ScreenedLink { link, url, danger } in judged_links(page, &here, visit).await? {
        if link.lacks_fragment {
            dead.insert(link.url, DeadEnd::NoFragment { may_be_scripted: false });
        } else if danger.is_some() {
            unsafe_ones.insert(whole(&url));
        } else if whole(&url) != whole(&here) {
            wanted.push((link.url, url));
        }
    }
    wanted.retain(|(_, url)| !unsafe_ones.contains(&whole(url)));
    let (deadline, mut missing) = (until.min(Instant::now() + PAGE_DEADLINE), None);
    let (ask, mut walled) =
        (|url| timeout_at(deadline, answers.fate_of(url, &fetcher, &cookies)), HashSet::new());
    for (done, (written, url)) in wanted.iter().enumerate() {
        match ask(url).await {
            // Some sites tell a stranger that a private page is not there, as they do of this one.
            Ok(LinkStatus::Dead(end))
                if sees_less && matches!(ask(&here).await, Ok(LinkStatus::Dead(own)) if own == end) =>
            {
                walled.insert(whole(url));
            }
            Ok(LinkStatus::Dead(end)) => drop(dead.insert(written.clone(), end)),
            Ok(LinkStatus::Walled) => walled.extend(sees_less.then(|| whole(url))),
            Ok(LinkStatus::Sound) => {}
            outcome => {
                let why =
                    if outcome.is_err() { "there was no more time" } else { "the server asked for a pause" };
                missing = Some(format!("{} links were not followed: {why}", wanted.len() - done));
                break;
            }
        }
    }
    let behind_login = || {
        let links = counted(walled.len(), "link");
        format!(
            "the login is needed for {links}, and was not sent: use --crawl, or the config's check_links_signed_in"
        )
    };
    let missing = missing.or((!walled.is_empty()).then(behind_login));
    let elements = page.inspector().links_to(&dead.keys().map(String::as_str).collect::<Vec<_>>()).await?;
    let described = dead
        .into_iter()
        .zip(elements)
        .filter_map(|((url, end), element)| Some(DeadLink { element: element?, url, end }));
    Ok(Artifact::partial(described.collect(), missing))
}

/// Without a fragment, and without credentials, which a client would send.
fn whole(url: &Url) -> Url {
    let mut url = url.clone();
    let _ = (url.set_username(""), url.set_password(None));
    url.set_fragment(None);
    url
}

impl Answers {
    async fn fate_of(&self, url: &Url, fetcher: &Fetcher, cookies: &[Cookie]) -> LinkStatus {
        let (mut known, address) = (self.0.lock().await, whole(url));
        if !known.contains_key(&address) {
            known
                .insert(address.clone(), answer(fetcher.probe(&address, &cookie_header(cookies, url)).await));
            if !Endpoint::of(url).is_some_and(|endpoint| endpoint.is_loopback()) {
                sleep(PAUSE).await;
            }
        }
        let is_plain = |id: &&str| {
            !id.is_empty() && *id != "top" && !id.starts_with(['/', '!', '?', ':']) && !id.contains('=')
        };
        match (&known[&address], url.fragment().filter(is_plain)) {
            (Answer::Busy, _) => LinkStatus::Busy,
            (Answer::Walled, _) => LinkStatus::Walled,
            (Answer::Dead(end), _) => LinkStatus::Dead(end.clone()),
            (Answer::Page { anchors, has_scripts }, Some(id)) => {
                let is_there =
                    anchors.contains(id) || anchors.contains(&*percent_decode_str(id).decode_utf8_lossy());
                if is_there {
                    LinkStatus::Sound
                } else {
                    LinkStatus::Dead(DeadEnd::NoFragment { may_be_scripted: *has_scripts })
                }
            }
            _ => LinkStatus::Sound,
        }
    }
}

fn answer(probed: Probed) -> Answer {
    static ANCHOR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)\s(?:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"#));
    match probed {
        Probed::Answered { status: 401 | 403, .. } | Probed::SentToSignIn => Answer::Walled,
        Probed::Refused | Probed::Answered { status: 405 | 407, .. } => Answer::Opaque,
        Probed::Answered { status: 429, .. } => Answer::Busy,
        Probed::Failed(cause) => Answer::Dead(DeadEnd::Unreachable(cause)),
        Probed::Answered { status: status @ 400.., .. } => Answer::Dead(DeadEnd::Status(status)),
        // An app's shell has no content until its scripts have run.
        Probed::Answered { html: Some(html), .. } if !html.contains("<script") || html.contains("<p") => {
            Answer::Page {
                anchors: ANCHOR
                    .captures_iter(&html)
                    .map(|found| found.extract::<1>().1[0].to_owned())
                    .collect(),
                has_scripts: html.contains("<script"),
            }
        }
        Probed::Answered { .. } => Answer::Opaque,
    }
}
