//! Audits the model-labelled pages in `tests/pages/<rule>/`. Each page states its own verdict:
//!
//! ```html
//! <meta name="reports" content="#plans, #frame >>> #fee">
//! <meta name="options" content="--width 375 --wcag aaa">
//! ```
//!
//! `reports` lists every warning, by selector, or by message where there is no element. All else must stay silent.
//! An axe id, or the name of a rule other than the folder's, goes first. With several widths, " at 375 1000" follows.
//! A folder for a family of rules lists their notes too, each as the rule's name and the selector, if there is one.
//! Where an engine really renders a page otherwise, `reports-in-webkit` takes the place of `reports`, and
//! `gap-in-webkit` is a part of the reason that it must give for what it could not check.
//! `options` defaults to `--width 375`. Options that name no width sweep them all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Server};

/// One fault must not become another of these, so the pages of each are audited with all.
const LAYOUT_RULES: [&str; 4] = ["layout_overflow", "layout_clipped", "layout_overlap", "layout_obscured"];

/// The folders whose pages are audited in every engine.
pub const OF_LAYOUT: &str = "layout_overflow layout_clipped layout_overlap layout_obscured layout_protrusion \
    layout_small_range layout_wrapped text_tiny image_sizes";
pub const OF_ACCESSIBILITY: &str = "a11y_axe_violation a11y_missing_form_label a11y_missing_name contrast_low \
    focus_visible_missing img_missing_alt tap_target_small outline wording colours keyboard zoom hover motion forms";

/// Their findings are never warnings, so their pages list the notes.
const INFO_RULES: &[&str] = &["layout_wrapped"];

/// These need a server that misbehaves, a baseline or a flow, and are tested with one.
const TESTED_ELSEWHERE: &[&str] = &[
    "console",
    "network",
    "origin_blocked",
    "perf_lcp",
    "perf_cls",
    "visual_regression",
    "har_new_request",
    "har_missing_request",
    "har_status_changed",
    "environment_difference",
    "layout_engine_difference",
    "flow_step_failed",
    "flow_assert_failed",
    "load_failure",
    "sw_registration_error",
    "cors_violation",
    "mixed_content",
    "permission_policy_violation",
    "broken_link",
    "redirect_chain",
    "api_duplicate_call",
    "slow_api",
    "large_payload",
    "slow_third_party_blocking",
    "api_contract_violation",
    "cache_headers_missing",
    "perf_fcp",
    "perf_tti",
    "perf_ttfb",
    "perf_inp",
    "long_task",
    "perf_bundle_large",
    "font_slow_load",
    "font_suboptimal_format",
    "lighthouse_score",
    "lighthouse_audit",
    "security_no_https",
    "security_missing_csp",
    "security_missing_xframe",
    "security_sourcemap_exposed",
    "design_token_mismatch",
    "design_component_missing",
    "design_text_mismatch",
    "design_typography_mismatch",
    "design_stroke_mismatch",
    "design_color_mismatch",
    "design_opacity_mismatch",
    "design_spacing_mismatch",
    "design_gap_mismatch",
    "design_radius_mismatch",
    "design_shadow_mismatch",
    "design_bounds_overflow",
    "design_position_drift",
    "vision_observation",
];

macro_rules! rules_with_pages {
    ($($rule:ident),* $(,)?) => {
        const WITH_PAGES: &[&str] = &[$(stringify!($rule)),*];
        $(
            #[test]
            fn $rule() {
                check_pages_of(stringify!($rule));
            }
        )*
    };
}

rules_with_pages![
    a11y_axe_violation,
    a11y_missing_form_label,
    a11y_missing_name,
    blank_page,
    content_broken_image,
    content_null_rendered,
    contrast_low,
    focus_visible_missing,
    img_missing_alt,
    layout_clipped,
    layout_obscured,
    layout_overflow,
    layout_overlap,
    layout_protrusion,
    layout_small_range,
    layout_wrapped,
    tap_target_small,
    text_tiny,
    uncaught_exception,
    unhandled_rejection,
];

macro_rules! families_with_pages {
    ($($family:ident: $($rule:ident),+;)*) => {
        const FAMILIES: &[(&str, &[&str])] = &[$((stringify!($family), &[$(stringify!($rule)),+])),*];
        $(
            #[test]
            fn $family() {
                check_pages_of(stringify!($family));
            }
        )*
    };
}

families_with_pages! {
    image_sizes: image_distorted, image_oversized;
    outline: a11y_duplicate_landmark, heading_level_skip, duplicate_id, aria_expanded_no_controls;
    wording: lang_mismatch, link_text_generic, content_placeholder_text, content_empty_list;
    colours: a11y_colorblind_risk, theme_no_dark_mode, theme_static_var, theme_dark_mode_broken;
    keyboard: focus_lost, focus_obscured, keyboard_trap;
    zoom: text_zoom_clipped;
    hover: hover_dropdown_broken, hover_tooltip_missing;
    motion: motion_no_reduced_motion_query, motion_interactive_animation, motion_autoplay_no_pause,
        motion_reduced_not_honoured;
    forms: form_unmasked_password, form_no_autocomplete, form_inaccessible_error, form_missing_required,
        form_no_validation;
    habits: sync_xhr, document_write, debugger_statement, security_eval_usage, csp_violation,
        cookie_attribute_missing, deprecated_api_use, unclassified_devtools_issue;
    memory: memory_detached_dom_nodes, memory_heap_growth;
    fonts: font_foit_risk, font_fout_risk, font_no_fallback;
    seo: seo_missing_viewport, seo_generic_title, seo_missing_h1, seo_og_image_relative_url,
        seo_missing_description, seo_missing_og, seo_missing_canonical, seo_multiple_h1;
    cascade: css_override, css_unused_rules, css_component_leak, react_inline_style_conflict;
    security: security_token_in_url, security_token_in_storage, security_sensitive_console,
        security_iframe_no_sandbox, security_missing_sri, security_cookie_no_httponly, security_open_redirect,
        security_unsafe_blank_link;
}

fn family(folder: &str) -> Option<&'static [&'static str]> {
    FAMILIES.iter().find(|(name, _)| *name == folder).map(|(_, rules)| *rules)
}

#[test]
fn every_rule_has_pages() {
    let reply = Project::new().json(&["rules"]);
    let rules = reply["rules"].as_array().unwrap().iter().map(|rule| rule["name"].as_str().unwrap());
    let tested = WITH_PAGES
        .iter()
        .chain(TESTED_ELSEWHERE)
        .chain(FAMILIES.iter().flat_map(|(_, rules)| *rules))
        .copied();
    assert_eq!(rules.collect::<BTreeSet<_>>(), tested.collect());
}

struct Page {
    path: String,
    options: String,
    reports: BTreeSet<String>,
    gap: Option<String>,
}

fn pages_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pages")
}

fn read_page(engine: &str, rule: &str, file: &Path) -> Page {
    let html = fs::read_to_string(file).unwrap();
    let meta =
        |name: &str| html.split(&format!("<meta name=\"{name}\" content=\"")).nth(1)?.split('"').next();
    let reports = meta(&format!("reports-in-{engine}"))
        .or(meta("reports"))
        .unwrap_or_else(|| panic!("{} states no verdict", file.display()));
    Page {
        path: format!("/{rule}/{}", file.file_name().unwrap().to_str().unwrap()),
        gap: meta(&format!("gap-in-{engine}")).map(str::to_owned),
        options: meta("options").unwrap_or("--width 375").to_owned(),
        reports: reports.split(", ").filter(|report| !report.is_empty()).map(str::to_owned).collect(),
    }
}

/// A finding as a page would list it.
fn spelled(finding: &Value, rule: &str, options: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    words.extend(finding["rule"].as_str().filter(|&name| name != rule).map(str::to_owned));
    words.extend(
        finding["data"]["axe_id"].as_str().filter(|_| rule == "a11y_axe_violation").map(str::to_owned),
    );
    words.extend(
        finding["selector"]
            .as_str()
            .or(finding["message"].as_str().filter(|_| family(rule).is_none()))
            .map(str::to_owned),
    );
    if options.matches("--width").count() > 1 {
        words.push("at".to_owned());
        words.extend(finding["widths"].as_array().unwrap().iter().map(|range| range[0].to_string()));
    }
    words.join(" ")
}

fn mistakes_on(page: &Page, url: &str, rule: &str, run: &Value) -> Vec<String> {
    let found: BTreeMap<String, &Value> = (run["findings"].as_array().unwrap().iter())
        .filter(|finding| {
            finding["url"] == url
                && (finding["severity"] != "info" || INFO_RULES.contains(&rule) || family(rule).is_some())
        })
        .map(|finding| (spelled(finding, rule, &page.options), &finding["message"]))
        .collect();
    let result = run["pages"].as_array().unwrap().iter().find(|result| result["url"] == url).unwrap();
    assert_eq!(result["status"], "checked", "{result:#}");
    // Only what the engine says that it cannot do may go unreported.
    let gaps = result["not_checked"].as_array().unwrap();
    let is_lack = |gap: &Value| {
        gap["kind"] == "unsupported"
            && gap["reason"]
                .as_str()
                .unwrap()
                .contains(&format!("{} cannot", result["engine"].as_str().unwrap()))
    };
    let is_foretold =
        |gap: &Value| page.gap.as_ref().is_some_and(|own| gap["reason"].as_str().unwrap().contains(own));
    assert!(gaps.iter().all(|gap| is_lack(gap) || is_foretold(gap)), "{url}: {gaps:#?}");
    assert!(page.gap.is_none() || gaps.iter().any(is_foretold), "{url} does not say what it left out");
    let is_excused = |report: &str| gaps.iter().any(|gap| gap["rule"] == report.split(' ').next().unwrap());
    let missed = page.reports.iter().filter(|report| !found.contains_key(*report) && !is_excused(report));
    // A rule that could not run leaves its element to the next that sees the same defect.
    let element_of = |report: &str| report.split_once(' ').map(|(_, selector)| selector.to_owned());
    let left: Vec<_> =
        page.reports.iter().filter(|report| is_excused(report)).map(|report| element_of(report)).collect();
    let unwanted = found
        .iter()
        .filter(|(report, _)| !page.reports.contains(*report) && !left.contains(&element_of(report)));
    (missed.map(|report| format!("{}: missed {report}", page.path)))
        .chain(unwanted.map(|(report, message)| format!("{}: false alarm on {report}: {message}", page.path)))
        .collect()
}

fn check_pages_of(rule: &str) {
    check_in("chromium", rule);
}

pub fn check_in(engine: &str, folders: &str) {
    let (server, project) = (Server::with_folder(&pages_folder()), Project::new());
    let mut pipe = Pipe::start(&project, &["--lockdown", "--engine", engine]);
    let mistakes = folders.split(' ').flat_map(|folder| mistakes_in(engine, folder, &server, &mut pipe));
    let mistakes: Vec<String> = mistakes.collect();
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

fn mistakes_in(engine: &str, rule: &str, server: &Server, pipe: &mut Pipe) -> Vec<String> {
    let mut by_options: BTreeMap<String, Vec<Page>> = BTreeMap::new();
    for entry in fs::read_dir(pages_folder().join(rule)).unwrap() {
        let page = read_page(engine, rule, &entry.unwrap().path());
        by_options.entry(page.options.clone()).or_default().push(page);
    }
    let reports: Vec<&String> = by_options.values().flatten().flat_map(|page| &page.reports).collect();
    assert!(!reports.is_empty(), "{rule} fires on no page");
    for member in family(rule).unwrap_or_default() {
        assert!(
            reports.iter().any(|report| report.split(' ').next() == Some(member)),
            "{member} fires on no page"
        );
    }

    let only = if LAYOUT_RULES.contains(&rule) {
        LAYOUT_RULES.join(",")
    } else {
        family(rule).unwrap_or(&[rule]).join(",")
    };
    let mut mistakes = Vec::new();
    for (options, pages) in &by_options {
        let urls: Vec<String> = pages.iter().map(|page| server.url(&page.path)).collect();
        let words: Vec<&str> = options.split(' ').collect();
        let given = |flag| words.chunks(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1]);
        let widths: Vec<u32> = given("--width").map(|width| width.parse().unwrap()).collect();
        // Causes have tests of their own, and the other tests have the other cores.
        let run = pipe.ok(json!({ "cmd": "audit", "targets": urls, "only": only, "width": widths,
            "wcag": given("--wcag").next(), "cause_time": 0, "jobs": 1 }));
        mistakes.extend(pages.iter().zip(&urls).flat_map(|(page, url)| mistakes_on(page, url, rule, &run)));
    }
    mistakes
}
