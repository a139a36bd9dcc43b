//! Asks where a page's internal links lead: one request at a time, and each address once in a run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;
use std::time::Duration;

use pageglass_browser::engine::Cookie;
use pageglass_browser::http::cookie_header;
use pageglass_browser::{Page, Result};
use pageglass_model::Artifact;
use pageglass_model::artifact::{DeadEnd, DeadLink};
use pageglass_model::policy::Endpoint;
use percent_encoding::percent_decode_str;
use regex::Regex;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

use crate::site::crawl::danger_of;
use crate::site::fetch::{Fetcher, Probed};

const PAGE_DEADLINE: Duration = Duration::from_secs(45);
/// Between two requests to a server that is not on this machine.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Answers(Mutex<HashMap<Url, Answer>>);

enum Answer {
    Dead(DeadEnd),
    Page {
        anchors: HashSet<String>,
        has_scripts: bool,
    },
    /// A file, a sign-in, or what the policy keeps us from.
    Opaque,
    Busy,
}

pub async fn check(page: &Page, answers: &Answers, until: Instant) -> Result<Artifact<Vec<DeadLink>>> {
    let Ok(here) = Url::parse(&page.url()) else { return Ok(Artifact::Present(Vec::new())) };
    let (fetcher, cookies) = (Fetcher::through(page.shared_proxy())?, page.tab().stored_cookies().await?);
    let (mut dead, mut wanted, mut unsafe_ones) = (BTreeMap::new(), Vec::new(), HashSet::new());
    for link in page.links().await? {
        let Some(url) = Url::parse(&link.url).ok().filter(|url| url.origin() == here.origin()) else {
            continue;
        };
        if link.lacks_fragment {
            dead.insert(link.url, DeadEnd::NoFragment { may_be_scripted: false });
        } else if link.acts || danger_of(&url, &link.text).is_some() {
            unsafe_ones.insert(whole(&url));
        } else if whole(&url) != whole(&here) {
            wanted.push((link.url, url));
        }
    }
    wanted.retain(|(_, url)| !unsafe_ones.contains(&whole(url)));
    let (deadline, mut missing) = (until.min(Instant::now() + PAGE_DEADLINE), None);
    for (done, (written, url)) in wanted.iter().enumerate() {
        match timeout_at(deadline, answers.end_of(url, &fetcher, &cookies)).await {
            Ok(Ok(end)) => dead.extend(end.map(|end| (written.clone(), end))),
            outcome => {
                let why =
                    if outcome.is_err() { "there was no more time" } else { "the server asked for a pause" };
                missing = Some(format!("{} links were not followed: {why}", wanted.len() - done));
                break;
            }
        }
    }
    let elements = page.links_to(&dead.keys().map(String::as_str).collect::<Vec<_>>()).await?;
    let described = dead
        .into_iter()
        .zip(elements)
        .filter_map(|((url, end), element)| Some(DeadLink { element: element?, url, end }));
    Ok(Artifact::partial(described.collect(), missing))
}

fn whole(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}

impl Answers {
    /// An error once the server has had enough.
    async fn end_of(&self, url: &Url, fetcher: &Fetcher, cookies: &[Cookie]) -> Result<Option<DeadEnd>, ()> {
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
        Ok(match (&known[&address], url.fragment().filter(is_plain)) {
            (Answer::Busy, _) => return Err(()),
            (Answer::Dead(end), _) => Some(end.clone()),
            (Answer::Page { anchors, has_scripts }, Some(id)) => {
                let is_there =
                    anchors.contains(id) || anchors.contains(&*percent_decode_str(id).decode_utf8_lossy());
                (!is_there).then_some(DeadEnd::NoFragment { may_be_scripted: *has_scripts })
            }
            _ => None,
        })
    }
}

fn answer(probed: Probed) -> Answer {
    static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\s(?:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"#)
            .expect("a constant that the tests compile")
    });
    match probed {
        Probed::Refused | Probed::Answered { status: 401 | 403 | 405 | 407, .. } => Answer::Opaque,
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
