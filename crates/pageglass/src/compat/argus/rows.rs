//! Findings and summary rows as Argus writes them.

use pageglass_model::Finding;
use pageglass_model::run::PageResult;
use pageglass_store::json_file::words;
use serde_json::{Map, Value, json};

/// Where Argus has another severity for a rule than our default.
const SEVERITIES: &[(&str, &str)] = &[
    ("seo_missing_og", "warning"),
    ("theme_static_var", "warning"),
    ("a11y_colorblind_risk", "warning"),
    ("motion_no_reduced_motion_query", "warning"),
    ("motion_interactive_animation", "warning"),
    ("form_missing_required", "warning"),
];

/// Our rule and key, and Argus's key, where that is not just ours in camel case.
const KEYS: &[(&str, &str, &str)] = &[
    ("a11y_colorblind_risk", "foreground", "fg"),
    ("a11y_colorblind_risk", "background", "bg"),
    ("a11y_colorblind_risk", "value", "contrastRatio"),
    ("broken_link", "url", "sourceUrl"),
    ("broken_link", "requestUrl", "url"),
    ("font_slow_load", "requestUrl", "fontUrl"),
    ("har_status_changed", "status", "currentStatus"),
    ("perf_bundle_large", "requestUrl", "resourceUrl"),
];

/// Each key, and the start of the names of the rules whose findings it counts.
type Counts = &'static [(&'static str, &'static str)];

/// Each row's name, its rules' prefix, and its counts.
const COUNTING_ROWS: &[(&str, &str, Counts)] = &[
    (
        "font_summary",
        "font_",
        &[
            ("foitRisks", "font_foit_risk"),
            ("foutRisks", "font_fout_risk"),
            ("noFallbacks", "font_no_fallback"),
            ("slowLoads", "font_slow_load"),
            ("suboptimalFmts", "font_suboptimal_format"),
        ],
    ),
    (
        "form_summary",
        "form_",
        &[
            ("missingRequired", "form_missing_required"),
            ("missingAutocomplete", "form_no_autocomplete"),
            ("inaccessibleErrors", "form_inaccessible_error"),
            ("unmaskedPasswords", "form_unmasked_password"),
            ("noValidation", "form_no_validation"),
            ("totalIssues", "form_"),
        ],
    ),
    ("motion_summary", "motion_", &[("autoplayCount", "motion_autoplay_no_pause")]),
    ("theme_summary", "theme_", &[]),
    (
        "a11y_deep_summary",
        "a11y_",
        &[("axeViolations", "a11y_axe_violation"), ("colorblindRisks", "a11y_colorblind_risk")],
    ),
    ("perf_vitals_summary", "perf_", &[("bundleCount", "perf_bundle_large")]),
];

const DESIGN_COUNTS: &[(&str, &str)] = &[
    ("tokenMismatches", "design_token"),
    ("missingComponents", "design_component"),
    ("componentMissing", "design_component"),
    ("colorMismatches", "design_color"),
    ("typographyMismatches", "design_typography"),
    ("spacingMismatches", "design_spacing"),
    ("radiusMismatches", "design_radius"),
    ("boundsOverflows", "design_bounds"),
    ("positionDrifts", "design_position"),
    ("strokeMismatches", "design_stroke"),
    ("shadowMismatches", "design_shadow"),
    ("opacityMismatches", "design_opacity"),
    ("gapMismatches", "design_gap"),
    ("textMismatches", "design_text"),
];

fn camel_case(key: &str) -> String {
    let mut parts = key.split('_');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |joined, part| {
        joined + &part.get(..1).unwrap_or_default().to_uppercase() + part.get(1..).unwrap_or_default()
    })
}

/// From a finding's JSON, whole or brief.
pub fn finding_row(finding: &Value, page: &str) -> Value {
    let (rule, cause) = (words(&finding["rule"]), &finding["cause"]);
    let usual = pageglass_rules::find(&rule).is_ok_and(|own| finding["severity"] == own.severity.name());
    let severity =
        SEVERITIES.iter().find(|(name, _)| usual && *name == rule).map(|(_, severity)| json!(severity));
    let data = finding["data"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (camel_case(key), value.clone()));
    let mut row: Map<String, Value> = data.collect();
    let ours = [
        ("type", json!(if rule == "contrast_low" { "low_contrast_native" } else { &rule })),
        ("severity", severity.unwrap_or(finding["severity"].clone())),
        ("url", finding.get("url").cloned().unwrap_or(page.into())),
        ("message", finding["message"].clone()),
        ("selector", finding["selector"].clone()),
        (
            "matchedSelector",
            if rule.starts_with("design_") { finding["selector"].clone() } else { Value::Null },
        ),
        ("isNew", json!(finding["status"].as_str().map(|status| status == "new"))),
        ("noisy", finding["noisy"].clone()),
        ("originalSeverity", finding["original_severity"].clone()),
        ("id", row.get("id").unwrap_or(&finding["id"]).clone()),
        ("fix", finding["fix"]["change"].clone()),
    ];
    let spare = [
        ("value", &finding["metric"]["value"]),
        ("threshold", &finding["metric"]["limit"]),
        ("source", &cause["file"]),
        ("line", &cause["line"]),
    ];
    row.extend(
        ours.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)),
    );
    for (key, value) in spare.into_iter().filter(|(_, value)| !value.is_null()) {
        row.entry(key).or_insert(value.clone());
    }
    for (_, ours, theirs) in KEYS.iter().filter(|(name, ..)| *name == rule) {
        row.extend(row.get(*ours).cloned().map(|value| ((*theirs).to_owned(), value)));
    }
    row.into()
}

pub fn rows_of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Value> {
    findings.into_iter().map(|finding| finding_row(&json!(finding), &finding.url)).collect()
}

pub fn summary_of(rows: &[Value]) -> Value {
    let count = |severity: &str| {
        (severity.to_owned(), rows.iter().filter(|row| row["severity"] == severity).count().into())
    };
    Value::Object(["critical", "warning", "info"].map(count).into_iter().collect())
}

pub fn row(kind: &str, url: &str, message: &str, mut fields: Value) -> Value {
    for (key, value) in [("type", kind), ("message", message), ("severity", "info"), ("url", url)] {
        fields[key] = value.into();
    }
    fields
}

fn counts(findings: &[Finding], keys: &[(&str, &str)]) -> Value {
    let count = |prefix: &str| findings.iter().filter(|finding| finding.rule.starts_with(prefix)).count();
    Value::Object(keys.iter().map(|(key, prefix)| ((*key).to_owned(), count(prefix).into())).collect())
}

pub fn design_counts(findings: &[Finding]) -> Value {
    counts(findings, DESIGN_COUNTS)
}

pub fn page_summaries(page: &PageResult, findings: &[Finding]) -> Vec<Value> {
    let has = |rule: &str| findings.iter().any(|finding| finding.rule == rule);
    let was_checked = |rule: &str| page.not_checked.iter().all(|gap| gap.rule != rule);
    let of_impact = |impact: &str| {
        findings.iter().filter(|finding| finding.data.get("impact").is_some_and(|own| own == impact)).count()
    };
    let summary = |(kind, prefix, keys): &(&str, &str, Counts)| {
        let mut fields = counts(findings, keys);
        let styles = page.style_counts.as_ref();
        match *kind {
            "motion_summary" => {
                fields["hasAnimation"] = json!(styles.map(|own| own.moving_rules > 0));
                fields["hasReducedQuery"] = json!(styles.map(|own| own.asks_for_reduced_motion));
                fields["animationCount"] = json!(styles.map(|own| own.moving_control_rules));
            }
            "theme_summary" => {
                fields["rootVarCount"] = json!(styles.map(|own| own.root_variables));
                fields["hasDarkMode"] =
                    json!(was_checked("theme_no_dark_mode").then(|| !has("theme_no_dark_mode")));
                fields["darkEmulated"] = was_checked("theme_static_var").into();
            }
            "a11y_deep_summary" => {
                ["critical", "serious", "moderate", "minor"]
                    .into_iter()
                    .for_each(|impact| fields[format!("{impact}Count")] = of_impact(impact).into());
            }
            "perf_vitals_summary" => {
                for name in ["lcp", "cls", "fcp", "tti", "ttfb"] {
                    fields[name] = json!(page.metrics.get(&format!("{name}_ms")).or(page.metrics.get(name)));
                }
            }
            _ => {}
        }
        let total = counts(findings, &[("all", prefix)]);
        row(kind, &page.url, &format!("findings of {prefix}* rules: {}", total["all"]), fields)
    };
    COUNTING_ROWS.iter().map(summary).chain(visual_summary(page)).collect()
}

pub fn visual_summary(page: &PageResult) -> Option<Value> {
    let worst = page.comparisons.iter().max_by_key(|comparison| comparison.pixels);
    let width = worst.map(|comparison| comparison.width).or(page.compared.first().copied())?;
    let total = page
        .views
        .iter()
        .find(|view| view.viewport.width == width)
        .map(|view| u64::from(width) * u64::from(view.height));
    let (percent, pixels) = worst.map_or((0.0, 0), |comparison| (comparison.percent, comparison.pixels));
    let fields = json!({ "diffPercent": percent, "diffPixels": pixels, "totalPixels": total });
    Some(row("visual_diff_summary", &page.url, &format!("{percent}% of the pixels changed"), fields))
}

pub fn har_summary(page: &PageResult, findings: &[Finding], in_baseline: usize, now: Option<usize>) -> Value {
    let keys =
        [("newRequests", "har_new"), ("missingRequests", "har_missing"), ("statusChanges", "har_status")];
    let mut fields = counts(findings, &keys);
    fields["totalCurrent"] = json!(now);
    fields["totalBaseline"] = in_baseline.into();
    row("har_comparison_summary", &page.url, "the requests were compared with the baseline", fields)
}
