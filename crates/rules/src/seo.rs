//! What search engines, link previews and phones read in a page's head.

use std::sync::LazyLock;

use pageglass_model::artifact::Head;
use pageglass_model::text::shorten;
use pageglass_model::{Category, Need, Severity};
use regex::Regex;

use crate::{Docs, Evidence, Hit, Rule, Written, pattern};

const SEO: Rule = Rule { category: Category::Seo, needs: &[Need::Head], ..Rule::USUAL };
const ADVICE: Rule = Rule { severity: Severity::Info, ..SEO };
const UNLISTED: &str = "Pages marked noindex.";

pub static MISSING_VIEWPORT: Rule = Rule {
    name: "seo_missing_viewport",
    docs: Docs {
        summary: "The page has no viewport meta tag.",
        why: "A phone lays it out 980 px wide and shrinks it, so no media query for phones applies.",
        silent: "SVG and XML documents.",
        bad: "<head><title>Plans</title></head>",
        good: "<head><title>Plans</title><meta name=\"viewport\" content=\"width=device-width\"></head>",
    },
    check: |evidence| {
        of_head(evidence, |head| {
            lacks(
                !head.metas.contains_key("viewport"),
                "viewport meta tag",
                "<meta name=\"viewport\" content=\"width=device-width\">",
            )
        })
    },
    ..SEO
};

pub static GENERIC_TITLE: Rule = Rule {
    name: "seo_generic_title",
    wcag: &["2.4.2"],
    act: &["2779a5", "c4a8a4"],
    docs: Docs {
        summary: "The title is missing, or is one that an editor or a project template left.",
        why: "It is the page's name in tabs, bookmarks, search results and screen readers.",
        silent: "Short titles that name something.",
        bad: "<title>Vite + React</title>",
        good: "<title>Plans – Harbour Coffee</title>",
    },
    check: |evidence| of_head(evidence, title),
    ..SEO
};

pub static MISSING_H1: Rule = Rule {
    name: "seo_missing_h1",
    docs: Docs {
        summary: "The page has no top-level heading.",
        why: "Search engines and screen readers take it for what the page is about.",
        silent: "A heading for screen readers only, one that shows at other widths, and `aria-level=\"1\"`.",
        bad: "<div class=\"title\">Plans</div>",
        good: "<h1 class=\"title\">Plans</h1>",
    },
    check: |evidence| {
        of_head(evidence, |head| {
            Some(
                lacks(!head.has_h1, "h1", "one h1")?
                    .written(Written::Element("main"))
                    .defect("page-has-heading-one", ""),
            )
        })
    },
    ..SEO
};

pub static OG_IMAGE_RELATIVE: Rule = Rule {
    name: "seo_og_image_relative_url",
    docs: Docs {
        summary: "og:image is not an absolute address.",
        why: "The services that make link previews do not resolve it, and show no image.",
        silent: "Pages without og:image.",
        bad: "<meta property=\"og:image\" content=\"/card.png\">",
        good: "<meta property=\"og:image\" content=\"https://shop.example/card.png\">",
    },
    check: |evidence| {
        of_head(evidence, |head| {
            let image = head.metas.get("og:image").filter(|image| url::Url::parse(image).is_err())?;
            Some(
                Hit::about("page", format!("og:image is relative: {}", shorten(image, 80)))
                    .written(Written::Element("meta[property='og:image']"))
                    .expected("an absolute URL"),
            )
        })
    },
    ..SEO
};

pub static MISSING_DESCRIPTION: Rule = Rule {
    name: "seo_missing_description",
    docs: Docs {
        summary: "The page has no meta description.",
        why: "A search result then shows whichever text the engine picks.",
        silent: UNLISTED,
        bad: "<meta name=\"description\" content=\"\">",
        good: "<meta name=\"description\" content=\"Three plans, from 9 a month.\">",
    },
    check: |evidence| {
        of_head(evidence, |head| {
            lacks(
                is_listed(head) && !head.metas.contains_key("description"),
                "meta description",
                "a sentence about the page",
            )
        })
    },
    ..ADVICE
};

pub static MISSING_OG: Rule = Rule {
    name: "seo_missing_og",
    docs: Docs {
        summary: "The page lacks og:title, og:description or og:image.",
        why: "A shared link gets a poor preview.",
        silent: UNLISTED,
        bad: "<meta property=\"og:title\" content=\"Plans\">",
        good: "<meta property=\"og:title\" content=\"Plans\"><meta property=\"og:description\" content=\"…\"><meta property=\"og:image\" content=\"https://…\">",
    },
    check: |evidence| {
        of_head(evidence, |head| {
            let mut missing = vec!["og:title", "og:description", "og:image"];
            missing.retain(|name| !head.metas.contains_key(*name));
            Some(
                lacks(is_listed(head) && !missing.is_empty(), &missing.join(", "), "all three")?
                    .data("missing", missing),
            )
        })
    },
    ..ADVICE
};

pub static MISSING_CANONICAL: Rule = Rule {
    name: "seo_missing_canonical",
    docs: Docs {
        summary: "The page has no canonical link.",
        why: "Its addresses with and without a query count as different pages.",
        silent: UNLISTED,
        bad: "<head><title>Plans</title></head>",
        good: "<head><title>Plans</title><link rel=\"canonical\" href=\"https://shop.example/plans\"></head>",
    },
    check: |evidence| {
        of_head(evidence, |head| {
            lacks(is_listed(head) && !head.has_canonical, "canonical link", "<link rel=\"canonical\">")
        })
    },
    ..ADVICE
};

pub static MULTIPLE_H1: Rule = Rule {
    name: "seo_multiple_h1",
    docs: Docs {
        summary: "The page shows more than one top-level heading.",
        why: "It is then unclear which names the page.",
        silent: "A second one that is hidden, as for another width.",
        bad: "<h1>Plans</h1><h1>Questions</h1>",
        good: "<h1>Plans</h1><h2>Questions</h2>",
    },
    check: |evidence| {
        of_head(evidence, |Head { shown_h1s, .. }| {
            let hit = Hit::about("page", format!("the page has {} h1 headings", shown_h1s.len()))
                .at(Some(shown_h1s.get(1)?));
            Some(hit.related(shown_h1s.iter().take(6)).expected("one h1"))
        })
    },
    ..ADVICE
};

static GENERIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(untitled( document| page)?|document|index(\.html?)?|(page )?title|(new |my |web )?page|home( ?page)?|(my |web |react |vue |vite |svelte |nuxt )?app|my (web)?site|create next app|vite \+ .*|insert title here)$",
    )
});

fn of_head(evidence: &Evidence, hit: fn(&Head) -> Option<Hit>) -> Vec<Hit> {
    evidence.capture.head.value().filter(|head| head.is_html).and_then(hit).into_iter().collect()
}

fn is_listed(head: &Head) -> bool {
    head.metas.get("robots").is_none_or(|robots| !robots.to_lowercase().contains("noindex"))
}

fn lacks(is_missing: bool, what: &str, expected: &str) -> Option<Hit> {
    is_missing.then(|| {
        Hit::about("page", format!("the page has no {what}"))
            .expected(expected)
            .written(Written::Element("head"))
    })
}

fn title(Head { title, .. }: &Head) -> Option<Hit> {
    let expected = "a title that names the page";
    let missing = lacks(title.is_empty(), "title", expected);
    let generic = GENERIC
        .is_match(title)
        .then(|| Hit::about("page", format!("the title {title:?} says nothing about the page")));
    let missing = missing.map(|hit| {
        hit.mended_by_adding(crate::words::title())
            .criteria(&["2.4.2"], &["2779a5"])
            .defect("document-title", "")
    });
    missing.or(generic.map(|hit| {
        hit.expected(expected).written(Written::Element("head > title")).criteria(&["2.4.2"], &["c4a8a4"])
    }))
}
