use pageglass_model::artifact::Vitals;
use pageglass_model::{Category, Need, Severity};
use serde_json::json;

use crate::{Docs, Evidence, Hit, Limits, Rule};

pub static RULE: Rule = Rule {
    name: "perf_lcp",
    category: Category::Performance,
    severity: Severity::Warning,
    rises_to: Some(Severity::Critical),
    needs: &[Need::Vitals],
    docs: Docs {
        summary: "The largest content of the first screen is painted after 2,500 ms (warning) or 4,000 ms (critical).",
        why: "The page looks unfinished until then. `data.parts` splits the time into first byte, load delay, load duration and render delay. It is measured unthrottled, at the narrowest viewport.",
        silent: "Slow content that is small, or below the first screen.",
        bad: "<script>fetch(\"/slow\").then(showHero)</script>",
        good: "<img src=\"/hero.avif\" fetchpriority=\"high\" alt=\"…\">",
    },
    check: |Evidence { capture, settings, .. }| {
        let limits = Limits::of([settings.thresholds.lcp_ms, settings.thresholds.lcp_critical_ms], USUAL_MS);
        capture.vitals.value().and_then(|vitals| hit(vitals, limits)).into_iter().collect()
    },
    ..Rule::USUAL
};

const USUAL_MS: [f64; 2] = [2500.0, 4000.0];

fn hit(Vitals { ttfb_ms, largest_paint, .. }: &Vitals, limits: Limits) -> Option<Hit> {
    let paint = largest_paint.as_ref()?;
    let at = paint.at_ms.round();
    let first_byte = ttfb_ms.round().min(at);
    let [asked, arrived] = paint.fetch_ms.unwrap_or_default().map(|time| time.round().clamp(first_byte, at));
    let what = paint.element.as_ref().map_or("the largest content", |element| &element.label);
    let parts = json!({
        "ttfb_ms": first_byte,
        "load_delay_ms": asked - first_byte,
        "load_duration_ms": arrived - asked,
        "render_delay_ms": at - arrived,
    });
    let hit = Hit::about("page", format!("{what} is painted after {at} ms"))
        .at(paint.element.as_ref())
        .timed()
        .data("parts", parts)
        .data("resource", paint.url.clone());
    limits.judge(at, "ms", hit)
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::LargestPaint;

    use super::*;

    fn painted_at(at_ms: f64) -> Option<Hit> {
        let paint = LargestPaint { at_ms, element: None, url: None, fetch_ms: Some([300.0, 2400.0]) };
        hit(
            &Vitals { ttfb_ms: 100.0, largest_paint: Some(paint), ..Vitals::default() },
            Limits::of([None; 2], USUAL_MS),
        )
    }

    #[test]
    fn thresholds_are_inclusive() {
        assert!(painted_at(2499.0).is_none());
        assert_eq!(painted_at(2500.0).unwrap().severity, Some(Severity::Warning));
        assert_eq!(painted_at(4000.0).unwrap().severity, Some(Severity::Critical));
    }

    #[test]
    fn the_four_parts_add_up() {
        let parts = json!({ "ttfb_ms": 100.0, "load_delay_ms": 200.0, "load_duration_ms": 2100.0, "render_delay_ms": 600.0 });
        assert_eq!(painted_at(3000.0).unwrap().data["parts"], parts);
    }
}
