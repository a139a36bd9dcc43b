//! What only development causes, and so says nothing of the app.

use pageglass_model::development::DevServer;
use pageglass_model::run::{GapKind, NotChecked};

use crate::network::{api, delivery};
use crate::performance::{fonts, lcp, timings, weight};
use crate::runtime::habits;
use crate::security::deployment;
use crate::style::cascade;
use crate::{LiveFinding, Rule, Selection};

pub const NOT_APPLICABLE: &str = "not applicable on a dev server: audit a production build";

/// These judge how the app is built and served.
static OF_A_BUILD: [&Rule; 14] = [
    &lcp::RULE,
    &timings::TTFB,
    &timings::FCP,
    &timings::TTI,
    &timings::INP,
    &timings::LONG_TASK,
    &weight::BUNDLE_LARGE,
    &fonts::SLOW_LOAD,
    &delivery::CACHE_HEADERS_MISSING,
    &cascade::UNUSED_RULES,
    &deployment::NO_HTTPS,
    &deployment::MISSING_CSP,
    &deployment::MISSING_XFRAME,
    &deployment::SOURCEMAP_EXPOSED,
];

fn is_moot(rule: &Rule, server: &DevServer) -> bool {
    OF_A_BUILD.iter().any(|other| other.name == rule.name)
        || (server.bundles && rule.name == habits::EVAL.name)
}

/// `runs_react`: its StrictMode runs each effect twice, and no oftener.
pub fn is_its_doing(
    LiveFinding { finding, hit, .. }: &LiveFinding,
    server: &DevServer,
    runs_react: bool,
) -> bool {
    let is_second_call = hit.rule.name == api::DUPLICATE_CALL.name
        && finding.metric.as_ref().is_some_and(|metric| metric.value == 2.0);
    // In development, a server component's payload carries its stacks and its props.
    let is_debug_payload = hit.rule.name == api::LARGE_PAYLOAD.name
        && finding
            .data
            .get("request_url")
            .and_then(|url| url.as_str())
            .is_some_and(|url| url.contains("_rsc="));
    is_moot(hit.rule, server) || (runs_react && is_second_call) || is_debug_payload
}

/// Puts the rules that do not apply in place of whatever else was said of them. They fail no run.
pub fn excuse(gaps: &mut Vec<NotChecked>, rules: &Selection, server: &DevServer) {
    let moot = rules.those(|rule| is_moot(rule, server));
    gaps.retain(|gap| !moot.has(&gap.rule));
    gaps.extend(moot.gaps(NOT_APPLICABLE, GapKind::Unsupported));
}
