use pageglass_model::artifact::ImageSize;
use pageglass_model::{Category, Need, Severity};
use serde_json::json;

use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

const IMAGES: Rule = Rule { category: Category::Layout, needs: &[Need::ImageSizes], ..Rule::USUAL };

pub static DISTORTED: Rule = Rule {
    name: "image_distorted",
    diagnosis: Some(Diagnosis::Distorted),
    docs: Docs {
        summary: "An image is stretched or squeezed by more than 5%.",
        why: "Faces and logos look wrong. It usually comes from setting a width without `height: auto`.",
        silent: "Images that `object-fit` crops, SVG, and strips of a few pixels that are stretched on purpose.",
        bad: "<img src=\"wide.jpg\" width=\"800\" height=\"400\" style=\"max-width: 100%\" alt=\"…\">",
        good: "<img src=\"wide.jpg\" width=\"800\" height=\"400\" style=\"max-width: 100%; height: auto\" alt=\"…\">",
    },
    check: distorted,
    ..IMAGES
};

pub static OVERSIZED: Rule = Rule {
    name: "image_oversized",
    severity: Severity::Info,
    docs: Docs {
        summary: "An image is over twice as wide as it is shown at any viewport.",
        why: "Twice is enough for a dense screen. The rest is downloaded and decoded for nothing.",
        silent: "Images that a srcset chooses, SVG, and small files such as icons.",
        bad: "<img src=\"4000px.jpg\" width=\"200\" alt=\"…\">",
        good: "<img src=\"400px.jpg\" width=\"200\" alt=\"…\">",
    },
    check: oversized,
    ..IMAGES
};

/// Below this, a file is a gradient or a spacer, and a rounded pixel is a large share of it.
const MIN_SIDE_PX: f64 = 16.0;
const MIN_WASTED_PIXELS: f64 = 40_000.0;

const USUAL_DISTORTION_PERCENT: f64 = 5.0;
const USUAL_OVERSIZE: f64 = 2.0;

fn sized(image: &ImageSize, predicate: &str) -> Hit {
    let ([width, height], [shown_width, shown_height]) = (image.natural, image.shown.map(f64::round));
    Hit::on(&image.element, format!("{predicate}: {width}x{height} is shown as {shown_width}x{shown_height}"))
        .data("src", image.src.as_str())
        .data("natural", json!(image.natural))
        .data("shown", json!(image.shown))
}

fn distorted(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let limit = settings.thresholds.image_distortion_percent.unwrap_or(USUAL_DISTORTION_PERCENT);
    let hit = |image: &ImageSize| {
        let ratio = (image.shown[0] / image.shown[1]) / (image.natural[0] / image.natural[1]);
        let percent = (ratio.max(ratio.recip()) - 1.0) * 100.0;
        let is_picture = image.natural.iter().chain(&image.shown).all(|side| *side >= MIN_SIDE_PX);
        (image.is_stretched && is_picture && percent > limit).then(|| {
            sized(image, &format!("is distorted by {percent:.0}%"))
                .expected("its own aspect ratio, or object-fit")
                .metric(percent.round(), limit, "%")
                .defect("distorted", &image.element.subject)
        })
    };
    capture.image_sizes.items().iter().filter_map(hit).collect()
}

fn oversized(Evidence { capture, others, settings }: &Evidence) -> Vec<Hit> {
    let limit = settings.thresholds.image_oversize.unwrap_or(USUAL_OVERSIZE);
    let factor =
        |image: &ImageSize| (image.natural[0] / image.shown[0]).min(image.natural[1] / image.shown[1]);
    let hit = |image: &ImageSize| {
        let uses = others.iter().chain([*capture]).flat_map(|other| other.image_sizes.items());
        let least = uses.filter(|other| other.src == image.src).map(factor).fold(f64::INFINITY, f64::min);
        let wasted = image.natural[0] * image.natural[1] * (1.0 - (limit / least).powi(2));
        (wasted > MIN_WASTED_PIXELS).then(|| {
            sized(image, "is larger than it needs to be")
                .expected(format!("at most {limit} times its shown width"))
                .metric((least * 10.0).round() / 10.0, limit, "times")
        })
    };
    capture.image_sizes.items().iter().filter_map(hit).collect()
}
