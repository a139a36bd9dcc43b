use pageglass_model::artifact::Image;
use pageglass_model::{Category, Need, Severity};

use crate::network::short_url;
use crate::{Docs, Evidence, Hit, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "content_broken_image",
    category: Category::Content,
    severity: Severity::Warning,
    needs: &[Need::Images],
    traits: &[Trait::AlwaysRechecked],
    docs: Docs {
        summary: "An image on the page did not load, could not be decoded, or has an empty src.",
        why: "Visitors see a gap or a broken icon. The failed request is part of this finding, and is not reported again.",
        silent: "Images with no source yet, hidden ones, and those that --lockdown blocked.",
        bad: "<img src=\"/lamp.pgn\" alt=\"Desk lamp\">",
        good: "<img src=\"/lamp.png\" alt=\"Desk lamp\">",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let hit = |image: &Image| {
        let reason = image.failure.as_deref()?;
        let predicate = match image.src.as_str() {
            "" => format!("is broken: {reason}"),
            src => format!("is broken: {} ({reason})", short_url(src, capture)),
        };
        let hit = Hit::on(&image.element, predicate)
            .expected("an image that loads and decodes")
            .defect("request", &image.src)
            .data("src", image.src.as_str());
        Some(hit)
    };
    capture.images.items().iter().filter_map(hit).collect()
}
