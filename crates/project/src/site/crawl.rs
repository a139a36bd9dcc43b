//! Which links lead to more pages of the site.

use std::collections::{HashMap, HashSet};

use pageglass_model::Failure;
use pageglass_model::acts::{Caution, LinkSigns, label_signs_out, why_link_may_act};
use pageglass_model::text::{decode, plain, shorten};
use pageglass_page::inspector::Link;
use texting_robots::Robot;
use url::{Origin, Url};

use crate::fetch::Fetcher;

/// What RFC 9309 asks a crawler to read at least.
const MAX_ROBOTS_BYTES: usize = 500 << 10;
const MAX_REMEMBERED: usize = 200_000;
const PAGE_LESS_ENDINGS: &str = "7z avi avif bz2 css csv dmg doc docx epub exe gif gz ico jpeg jpg js json mjs mov mp3 mp4 \
    ogg pdf png ppt pptx py rss svg tar tgz ttf txt wasm wav webm webp woff woff2 xls xlsx xml xz zip";

/// Why a visit to an address that a sitemap lists could do harm.
pub fn danger_of(url: &Url) -> Option<&'static str> {
    why_link_may_act(url, &[(url, &LinkSigns::default())], Caution::Anonymous).pop().flatten()
}

pub struct ScreenedLink {
    pub link: Link,
    pub url: Url,
    /// Why a request for it could do harm.
    pub danger: Option<&'static str>,
}

/// Those of a page's links that keep to its origin.
pub fn screen(from: &Url, links: Vec<Link>, has_credentials: bool) -> Vec<ScreenedLink> {
    let own =
        |link: Link| Some((Url::parse(&link.url).ok().filter(|url| url.origin() == from.origin())?, link));
    let links: Vec<(Url, Link)> = links.into_iter().filter_map(own).collect();
    // A proxy or a dev server may sign in everyone, and the page then offers to sign out.
    let offers_way_out =
        links.iter().flat_map(|(_, link)| &link.signs.labels).any(|label| label_signs_out(label));
    let caution = if has_credentials || offers_way_out { Caution::SignedIn } else { Caution::Anonymous };
    let dangers = why_link_may_act(
        from,
        &links.iter().map(|(url, link)| (url, &link.signs)).collect::<Vec<_>>(),
        caution,
    );
    links.into_iter().zip(dangers).map(|((url, link), danger)| ScreenedLink { link, url, danger }).collect()
}

/// Without what does not change the page.
pub fn tidied(mut url: Url) -> Url {
    if !url.fragment().is_some_and(|fragment| fragment.starts_with(['/', '!'])) {
        url.set_fragment(None);
    }
    let pairs = url.query().unwrap_or_default().split('&');
    let kept =
        pairs.filter(|pair| !pair.is_empty() && !pair.starts_with("utm_")).collect::<Vec<_>>().join("&");
    url.set_query(Some(&*kept).filter(|query| !query.is_empty()));
    url
}

/// The same for two spellings of one page.
pub fn key_of(url: &Url) -> String {
    let url = tidied(url.clone());
    let path = url.path().strip_suffix("/index.html").unwrap_or(url.path()).trim_end_matches('/');
    format!("{}{path}{}", url.origin().ascii_serialization(), &url[url::Position::AfterPath..])
}

#[derive(Default)]
pub struct Crawl {
    seen: HashSet<String>,
    robots: HashMap<Origin, Option<Robot>>,
}

pub enum Lead {
    Follow(Url),
    Avoid(Url, &'static str),
}

impl Crawl {
    /// Whether it is new.
    pub fn meet(&mut self, url: &Url) -> bool {
        self.seen.len() < MAX_REMEMBERED && self.seen.insert(key_of(url))
    }

    /// The new pages that the links of one page lead to, on its own origin.
    pub async fn leads(
        &mut self,
        from: &Url,
        links: Vec<Link>,
        has_credentials: bool,
        fetcher: &Fetcher,
    ) -> Result<Vec<Lead>, Failure> {
        let origin = from.origin();
        if !self.robots.contains_key(&origin) {
            self.robots.insert(origin.clone(), robots_of(from, fetcher).await?);
        }
        let screened = screen(from, links, has_credentials).into_iter().filter(|one| !one.link.downloads);
        let mut links: Vec<_> = screened.map(|one| (tidied(one.url), one.danger)).collect();
        // An icon beside the words "Sign out" leads to the same place.
        links.sort_by_key(|(_, danger)| danger.is_none());
        let mut leads = Vec::new();
        for (url, danger) in links {
            let ending =
                url.path().rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
            if PAGE_LESS_ENDINGS.split(' ').any(|known| known == ending) || !self.meet(&url) {
                continue;
            }
            let is_allowed = self.robots[&origin].as_ref().is_none_or(|robot| robot.allowed(url.as_str()));
            leads.push(match danger.or((!is_allowed).then_some("robots.txt disallows it")) {
                Some(reason) => Lead::Avoid(url, reason),
                None => Lead::Follow(url),
            });
        }
        Ok(leads)
    }

    /// The longest wait between two pages that a robots.txt asks for.
    pub fn delay_seconds(&self) -> f32 {
        self.robots.values().flatten().filter_map(|robot| robot.delay).fold(0.0, f32::max).min(30.0)
    }
}

/// By RFC 9309: with none, all is allowed, and with one that cannot be read, nothing is.
async fn robots_of(page: &Url, fetcher: &Fetcher) -> Result<Option<Robot>, Failure> {
    let Ok(url) = page.join("/robots.txt") else { return Ok(None) };
    let fetched = fetcher.get(&url, MAX_ROBOTS_BYTES).await?;
    rules_in(fetched.status, &fetched.body).map_err(|cause| {
        Failure::new(
            format!("{url} {cause}, so nothing may be crawled"),
            "Mend it, or list the pages with --urls.",
        )
    })
}

fn rules_in(status: u16, body: &[u8]) -> Result<Option<Robot>, String> {
    match status {
        200..300 => Robot::new("pageglass", decode(body).as_bytes())
            .map(Some)
            .map_err(|error| format!("cannot be read ({})", shorten(&plain(&error.to_string()), 120))),
        500.. => Err(format!("answered HTTP {status}")),
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        format!("http://shop.test{path}").parse().unwrap()
    }

    #[test]
    fn a_robots_txt_that_cannot_be_read_allows_nothing() {
        let rules = "User-agent: *\nDisallow: /private\n";
        let too_intricate = format!("{rules}Disallow: /{}$\n", "a*".repeat(200));
        assert!(rules_in(200, too_intricate.as_bytes()).unwrap_err().starts_with("cannot be read"));
        let wide: Vec<u8> = format!("\u{feff}{rules}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for body in [rules.as_bytes(), &wide] {
            let robot = rules_in(200, body).unwrap().unwrap();
            assert!(robot.allowed(url("/a").as_str()) && !robot.allowed(url("/private").as_str()));
        }
        assert!(rules_in(404, b"").unwrap().is_none() && rules_in(503, b"").is_err());
    }

    #[test]
    fn spellings_of_one_page_have_one_key() {
        assert_eq!(key_of(&url("/a/index.html?utm_source=x#top")), key_of(&url("/a")));
        assert_ne!(key_of(&url("/a?page=2")), key_of(&url("/a")));
        assert_ne!(key_of(&url("/#/cart")), key_of(&url("/")));
    }
}
