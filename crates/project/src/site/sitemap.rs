//! The addresses in a sitemap: XML, an index of other sitemaps, or plain lines, gzipped or not.

use std::collections::{HashSet, VecDeque};
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use pageglass_model::Failure;
use pageglass_model::policy::Endpoint;
use pageglass_store::Workspace;
use pageglass_store::json_file::decode;
use quick_xml::events::Event;
use url::{Position, Url};

use crate::fetch::Fetcher;
use crate::target::address_of;

/// The protocol's own limit.
const MAX_BYTES: usize = 50 << 20;
const MAX_SITEMAPS: usize = 500;

#[derive(Debug, Default, PartialEq)]
struct Listed {
    pages: Vec<String>,
    sitemaps: Vec<String>,
}

/// It stops reading further sitemaps once it has more than `enough`.
pub async fn pages_in(
    named: &str,
    home: Option<&Url>,
    enough: usize,
    fetcher: &Fetcher,
    workspace: &Workspace,
) -> Result<Vec<Url>, Failure> {
    let (mut queue, mut seen, mut pages) = (VecDeque::from([named.to_owned()]), HashSet::new(), Vec::new());
    while let Some(name) = queue.pop_front().filter(|_| pages.len() <= enough) {
        if !seen.insert(name.clone()) {
            continue;
        }
        if seen.len() > MAX_SITEMAPS {
            return Err(Failure::new(
                format!("{named} leads to over {MAX_SITEMAPS} sitemaps"),
                "Name one of them.",
            ));
        }
        let (bytes, base) = match address_of(&name, workspace)? {
            Some(url) => fetch(&url, fetcher).await?,
            None => (read(&workspace.readable(Path::new(&name))?, &name)?, None),
        };
        let listed = unpack(bytes).and_then(|text| parse(&text)).map_err(|cause| {
            Failure::new(format!("{name} is not a sitemap: {cause}"), "Give the address of a sitemap.xml.")
        })?;
        // What a sitemap says is an address, and never a file of this machine.
        let resolved = |text: String| Url::options().base_url(base.as_ref()).parse(&text).ok();
        let on_the_web = |all: Vec<String>| {
            all.into_iter()
                .filter_map(resolved)
                .filter(|url| url.scheme().starts_with("http"))
                .map(|url| brought_home(url, home))
        };
        pages.extend(on_the_web(listed.pages));
        queue.extend(on_the_web(listed.sitemaps).map(String::from));
    }
    match pages.is_empty() {
        true => Err(Failure::new(format!("{named} lists no page"), "Check the sitemap, or use --crawl.")),
        false => Ok(pages),
    }
}

/// A build that is served on this machine lists its pages by the address that they will have.
fn brought_home(url: Url, home: Option<&Url>) -> Url {
    let is_local = |url: &Url| Endpoint::of(url).is_some_and(|endpoint| endpoint.is_loopback());
    let moved = home.filter(|home| is_local(home) && !is_local(&url)).and_then(|home| {
        Url::parse(&format!("{}{}", &home[..Position::BeforePath], &url[Position::BeforePath..])).ok()
    });
    moved.unwrap_or(url)
}

async fn fetch(url: &Url, fetcher: &Fetcher) -> Result<(Vec<u8>, Option<Url>), Failure> {
    let fetched = fetcher.get(url, MAX_BYTES).await?;
    match fetched.status {
        200..300 => Ok((fetched.body, Some(fetched.url))),
        status => Err(Failure::new(format!("{url} answered HTTP {status}"), "Check the sitemap's address.")),
    }
}

fn bounded(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

fn read(path: &Path, name: &str) -> Result<Vec<u8>, Failure> {
    let bytes = std::fs::File::open(path).and_then(bounded);
    bytes.map_err(|error| Failure::new(format!("cannot read {name}: {error}"), "Check the path."))
}

fn unpack(mut bytes: Vec<u8>) -> Result<String, String> {
    // A server may compress a .gz once more.
    for _ in 0..2 {
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = bounded(MultiGzDecoder::new(&bytes[..])).map_err(|error| error.to_string())?;
        }
    }
    match bytes.len() > MAX_BYTES {
        true => Err("it is over 50 MiB".into()),
        false => decode(&bytes).map_err(|failure| failure.error),
    }
}

fn parse(text: &str) -> Result<Listed, String> {
    let mut listed = Listed::default();
    if !text.trim_start().starts_with('<') {
        listed.pages =
            text.lines().map(str::trim).filter(|line| line.contains("://")).map(str::to_owned).collect();
        return Ok(listed);
    }
    let (mut reader, mut open) = (quick_xml::Reader::from_str(text), Vec::<Vec<u8>>::new());
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Eof if open.is_empty() => return Ok(listed),
            Event::Eof => return Err("it ends midway".into()),
            Event::Start(tag)
                if open.is_empty() && !matches!(tag.local_name().as_ref(), b"urlset" | b"sitemapindex") =>
            {
                return Err("it has no <urlset> or <sitemapindex>".into());
            }
            // An image's address lies deeper.
            Event::Start(tag) if open.len() == 2 && tag.local_name().as_ref() == b"loc" => {
                let span = reader.read_to_end(tag.name()).map_err(|error| error.to_string())?;
                let raw = text.get(span.start as usize..span.end as usize).unwrap_or_default().trim();
                let address = match raw.strip_prefix("<![CDATA[") {
                    Some(literal) => literal.trim_end_matches("]]>").trim().to_owned(),
                    None => quick_xml::escape::unescape(raw).map_or(raw.to_owned(), String::from),
                };
                if open[1] == b"sitemap" { &mut listed.sitemaps } else { &mut listed.pages }.push(address);
            }
            Event::Start(tag) => open.push(tag.local_name().as_ref().to_vec()),
            Event::End(_) => drop(open.pop()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_unescaped_and_images_are_no_pages() {
        let xml = "<?xml version='1.0'?><urlset><url><loc> http://a/?x=1&amp;y=2 </loc>
            <image:image><image:loc>http://a/1.png</image:loc></image:image></url>
            <url><loc><![CDATA[http://a/b?c&d]]></loc></url></urlset>";
        assert_eq!(parse(xml).unwrap().pages, ["http://a/?x=1&y=2", "http://a/b?c&d"]);
    }

    #[test]
    fn a_web_page_or_half_a_file_is_no_sitemap() {
        assert!(parse("<!doctype html><html><body></body></html>").is_err());
        assert!(parse("<urlset><url><loc>http://a/</loc></url>").is_err());
    }
}
