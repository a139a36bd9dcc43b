//! How web fonts arrive, and what shows until they do.

use pageglass_model::artifact::{Element, FontFace, Request, ResourceKind};
use pageglass_model::{Capture, Category, Need, Severity};

use crate::network::about_request;
use crate::{Docs, Evidence, Hit, Rule, Written};

const USUAL_LOAD_MS: f64 = 1000.0;

const FONTS: Rule = Rule { category: Category::Performance, needs: &[Need::Fonts], ..Rule::USUAL };

pub static FOIT: Rule = Rule {
    name: "font_foit_risk",
    docs: Docs {
        summary: "A web font that the page uses has no font-display.",
        why: "Its text is invisible for up to three seconds while the font loads.",
        silent: "Icon fonts, unused faces, local and inlined fonts, and an explicit `block`.",
        bad: "<style>@font-face { font-family: Brand; src: url(brand.woff2) }</style>",
        good: "<style>@font-face { font-family: Brand; src: url(brand.woff2); font-display: optional }</style>",
    },
    check: |Evidence { capture, .. }| {
        let faces = faces(capture).filter(|face| face.display == "auto");
        faces
            .map(|face| {
                of_face(face, "hides its text while it loads").expected("font-display: swap or optional")
            })
            .collect()
    },
    ..FONTS
};

pub static FOUT: Rule = Rule {
    name: "font_fout_risk",
    severity: Severity::Info,
    docs: Docs {
        summary: "A web font is swapped in, and no fallback is adjusted to its measures.",
        why: "Lines break anew when it arrives, and the page shifts.",
        silent: "`font-display: optional`, and pages with a face that has size-adjust or an ascent override.",
        bad: "<style>@font-face { font-family: Brand; src: url(brand.woff2); font-display: swap }</style>",
        good: "<style>@font-face { font-family: BrandFallback; src: local(Arial); size-adjust: 104% }</style>",
    },
    check: |Evidence { capture, .. }| {
        let is_unmatched = capture.fonts.value().is_some_and(|fonts| !fonts.has_matched_fallback);
        let faces =
            faces(capture).filter(|face| is_unmatched && matches!(&*face.display, "swap" | "fallback"));
        faces
            .map(|face| {
                of_face(face, "may shift the page when it is swapped in")
                    .expected("a fallback with size-adjust")
            })
            .collect()
    },
    ..FONTS
};

pub static NO_FALLBACK: Rule = Rule {
    name: "font_no_fallback",
    docs: Docs {
        summary: "Text is set in a web font with no other family after it.",
        why: "While the font loads, or if it fails, the text is in the browser's default serif.",
        silent: "Icon fonts, and lists that end in a generic or an installed family.",
        bad: "<style>body { font-family: Brand }</style>",
        good: "<style>body { font-family: Brand, sans-serif }</style>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |(families, element): &(String, Element)| {
            Hit::on(element, format!("has font-family: {families}, with no fallback"))
                .subject(families)
                .group(families)
                .expected("a generic family at the end")
                .data("font_family", families.as_str())
        };
        capture.fonts.value().into_iter().flat_map(|fonts| &fonts.without_fallback).map(hit).collect()
    },
    ..FONTS
};

pub static SLOW_LOAD: Rule = Rule {
    name: "font_slow_load",
    needs: &[Need::Requests],
    docs: Docs {
        summary: "A font takes over 1 s to load.",
        why: "Its text is invisible or in another font until then.",
        silent: "Fonts that fail, which `network` reports.",
        bad: "<style>@font-face { font-family: Brand; src: url(all-scripts.woff2) }</style>",
        good: "<style>@font-face { font-family: Brand; src: url(latin.woff2); unicode-range: U+0-FF }</style>",
    },
    check: |Evidence { capture, settings, .. }| {
        let limit = settings.thresholds.font_ms.unwrap_or(USUAL_LOAD_MS);
        let hit = |request: &Request| {
            let took =
                request.delivery.took_ms.or(request.delivery.waited_ms).filter(|took| *took > limit)?.round();
            let hit = about_request(request, capture, &format!("took {took} ms"))?.timed();
            Some(hit.expected(format!("at most {limit} ms")).metric(took, limit, "ms").data("duration", took))
        };
        files(capture).filter_map(hit).collect()
    },
    ..FONTS
};

pub static SUBOPTIMAL_FORMAT: Rule = Rule {
    name: "font_suboptimal_format",
    severity: Severity::Info,
    needs: &[Need::Requests],
    docs: Docs {
        summary: "A font is loaded as TrueType, OpenType or EOT.",
        why: "The same font as WOFF2 is about half the size.",
        silent: "Old formats that are only listed after a WOFF2, and so never loaded.",
        bad: "<style>@font-face { font-family: Brand; src: url(brand.ttf) }</style>",
        good: "<style>@font-face { font-family: Brand; src: url(brand.woff2), url(brand.ttf) }</style>",
    },
    check: |Evidence { capture, .. }| {
        let is_plain = |request: &&Request| {
            let path = request.url.split(['?', '#']).next().unwrap_or_default().to_lowercase();
            [".ttf", ".otf", ".eot"].iter().any(|ending| path.ends_with(ending))
        };
        let hit = |request| {
            Some(about_request(request, capture, "is not compressed as a font")?.expected("WOFF2").group(""))
        };
        files(capture).filter(is_plain).filter_map(hit).collect()
    },
    ..FONTS
};

fn faces(capture: &Capture) -> impl Iterator<Item = &FontFace> {
    capture.fonts.value().into_iter().flat_map(|fonts| &fonts.faces)
}

fn files(capture: &Capture) -> impl Iterator<Item = &Request> {
    let is_font = |request: &&Request| {
        request.kind == ResourceKind::Font && request.status.is_some_and(|status| status < 400)
    };
    capture.requests.items().iter().filter(is_font)
}

fn of_face(face: &FontFace, predicate: &str) -> Hit {
    let FontFace { family, display, sheet } = face;
    Hit::about(family, format!("the font {family:?} {predicate}"))
        .written(Written::FontFace(face.clone()))
        .data("font_family", family.as_str())
        .data("font_display", display.as_str())
        .data("sheet", sheet.clone())
}
