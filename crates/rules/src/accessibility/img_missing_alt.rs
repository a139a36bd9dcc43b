use pageglass_model::artifact::Image;
use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule, words};

pub static RULE: Rule = Rule {
    name: "img_missing_alt",
    category: Category::Accessibility,
    severity: Severity::Warning,
    wcag: &["1.1.1"],
    act: &["23a2a8"],
    needs: &[Need::Images],
    docs: Docs {
        summary: "An image has no text alternative.",
        why: "A screen reader says its file name, or nothing.",
        silent: "An empty alt, a presentation role, an ARIA name or a title, and hidden images.",
        bad: "<img src=\"plan.png\">",
        good: "<img src=\"plan.png\" alt=\"Plan of the courts\">",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let lacks_alt = |image: &&Image| {
        let is_blank = image.alt.as_ref().is_none_or(|alt| !alt.is_empty() && alt.trim().is_empty());
        is_blank && !image.otherwise_described && !image.aria_hidden
    };
    let hit = |image: &Image| {
        Hit::on(&image.element, "has no alt text")
            .expected("an alt attribute, empty if the image is decoration")
            .mended_by_adding(words::alt_text("img"))
            .data("src", image.src.as_str())
    };
    capture.images.items().iter().filter(lacks_alt).map(hit).collect()
}
