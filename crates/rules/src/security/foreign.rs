//! What the page lets other origins do.

use std::sync::LazyLock;

use pageglass_model::artifact::{Embed, OutwardLink};
use pageglass_model::{Capture, Category, Need, Severity};
use regex::Regex;
use url::Url;

use crate::network::{is_same_origin, short_url};
use crate::{Docs, Evidence, Hit, Rule, pattern, words_of};

const EMBEDS: Rule = Rule { category: Category::Security, needs: &[Need::Embeds], ..Rule::USUAL };
const LINKS: Rule = Rule { severity: Severity::Info, needs: &[Need::OutwardLinks], ..EMBEDS };

pub static IFRAME_NO_SANDBOX: Rule = Rule {
    name: "security_iframe_no_sandbox",
    docs: Docs {
        summary: "A frame from another origin has no sandbox.",
        why: "It may open popups, start downloads and send the tab elsewhere.",
        silent: "The page's own frames, and players, maps, payment forms and captchas whose makers give the markup.",
        bad: "<iframe src=\"https://widgets.example/chat\"></iframe>",
        good: "<iframe src=\"https://widgets.example/chat\" sandbox=\"allow-scripts\"></iframe>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |frame: &Embed| {
            Hit::on(&frame.element, format!("loads {} with no sandbox", short_url(&frame.url, capture)))
                .expected("a sandbox attribute")
                .data("src", frame.url.as_str())
        };
        unguarded(capture).filter(|embed| embed.tag == "iframe").map(hit).collect()
    },
    ..EMBEDS
};

pub static MISSING_SRI: Rule = Rule {
    name: "security_missing_sri",
    docs: Docs {
        summary: "A script or a style sheet from another origin has no integrity hash.",
        why: "Whoever can change that file can run code in the page.",
        silent: "Files that change by design, such as font services, tag managers and `latest`, and a dev server's modules.",
        bad: "<script src=\"https://cdn.example/lib@2.1.0/lib.js\"></script>",
        good: "<script src=\"https://cdn.example/lib@2.1.0/lib.js\" integrity=\"sha384-…\" crossorigin></script>",
    },
    check: |Evidence { capture, .. }| {
        let origin_of = |embed: &Embed| Url::parse(&embed.url).ok().map(|url| url.origin());
        let is_tool = |embed: &&Embed| {
            ["/@vite/", "livereload", "browser-sync", "hot-update"]
                .iter()
                .any(|tool| embed.url.contains(tool))
        };
        let dev_servers: Vec<_> = capture.embeds.items().iter().filter(is_tool).map(origin_of).collect();
        let is_fixed = |embed: &&Embed| {
            let path = embed.url.split(['?', '#']).next().unwrap_or_default();
            let is_file = [".js", ".mjs", ".css"].iter().any(|ending| path.ends_with(ending));
            embed.tag != "iframe"
                && is_file
                && !path.contains("latest")
                && !dev_servers.contains(&origin_of(embed))
        };
        let hit = |embed: &Embed| {
            let url = short_url(&embed.url, capture);
            Hit::about(
                crate::particulars::without_particulars(&url),
                format!("{url} is loaded with no integrity hash"),
            )
            .expected("an integrity attribute")
            .data("src", embed.url.as_str())
            .data("tag", embed.tag.as_str())
        };
        unguarded(capture).filter(is_fixed).map(hit).collect()
    },
    ..EMBEDS
};

pub static OPEN_REDIRECT: Rule = Rule {
    name: "security_open_redirect",
    docs: Docs {
        summary: "A link to the page's own origin passes another site's address as where to go next.",
        why: "If the server follows any such address, a phishing link can start on this site. Nothing is sent to find out.",
        silent: "Paths and addresses on the same origin.",
        bad: "<a href=\"/login?next=https://elsewhere.example/\">Sign in</a>",
        good: "<a href=\"/login?next=/account\">Sign in</a>",
    },
    check: |Evidence { capture, .. }| {
        capture.outward_links.items().iter().filter_map(|link| redirect(link, capture)).collect()
    },
    ..LINKS
};

pub static UNSAFE_BLANK_LINK: Rule = Rule {
    name: "security_unsafe_blank_link",
    docs: Docs {
        summary: "A link opens another site in a new tab without rel=\"noopener\".",
        why: "With rel=\"opener\", or in a browser from before 2021, that site can send this tab elsewhere.",
        silent: "Links with noopener or noreferrer, and links to the same origin.",
        bad: "<a href=\"https://elsewhere.example/\" target=\"_blank\">Docs</a>",
        good: "<a href=\"https://elsewhere.example/\" target=\"_blank\" rel=\"noopener\">Docs</a>",
    },
    check: |Evidence { capture, .. }| {
        let is_open = |link: &&OutwardLink| link.shares_opener && !is_same_origin(&link.url, capture);
        let hit = |link: &OutwardLink| {
            Hit::on(&link.element, "opens a tab without noopener").expected("rel=\"noopener\"").group("")
        };
        capture.outward_links.items().iter().filter(is_open).map(hit).collect()
    },
    ..LINKS
};

/// Their makers change these files at will, or say how they must be embedded.
static SERVICES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^https?://([^/]+\.)?((youtube(-nocookie)?|vimeo|google(tagmanager|-analytics|syndication)?|fonts\.googleapis|maps\.googleapis|gstatic|stripe|paypal|hcaptcha|challenges\.cloudflare|kit\.fontawesome|spotify|twitter)\.com|(recaptcha|typekit|facebook)\.net|plausible\.io|openstreetmap\.org)/",
    )
});

fn unguarded(capture: &Capture) -> impl Iterator<Item = &Embed> {
    let embeds = capture.embeds.items().iter();
    embeds.filter(|embed| {
        !embed.is_guarded && !is_same_origin(&embed.url, capture) && !SERVICES.is_match(&embed.url)
    })
}

fn redirect(link: &OutwardLink, capture: &Capture) -> Option<Hit> {
    static ONWARD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(redir(ect)?|return|next|continue|goto|dest(ination)?|url|to)( ?(to|ur[il]))?$")
    });
    let url = Url::parse(&link.url).ok().filter(|_| is_same_origin(&link.url, capture))?;
    let leads_away =
        |value: &str| url.join(value).is_ok_and(|next| next.has_host() && next.host() != url.host());
    let (name, _) =
        url.query_pairs().find(|(name, value)| ONWARD.is_match(&words_of(name)) && leads_away(value))?;
    let hit = Hit::on(&link.element, format!("passes another site to {} as {name:?}", url.path()));
    Some(
        hit.group(url.path())
            .expected("a path, or a list of allowed sites on the server")
            .data("parameter", &*name),
    )
}
