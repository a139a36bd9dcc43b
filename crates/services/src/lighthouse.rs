//! Finds the user's Lighthouse, runs it, and reads its report.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pageglass_engine::process::ProcessTree;
use pageglass_model::Failure;
use pageglass_model::artifact::{LighthouseAudit, LighthouseReport};
use pageglass_model::text::{plain, shorten};
use serde_json::Value;

const SETTING: &str = "PAGEGLASS_LIGHTHOUSE";
const SCRIPT: &str = include_str!("../node/lighthouse.mjs");
const MAX_ITEMS: usize = 5;
const METRICS: [(&str, &str); 7] = [
    ("first-contentful-paint", "fcp_ms"),
    ("largest-contentful-paint", "lcp_ms"),
    ("cumulative-layout-shift", "cls"),
    ("total-blocking-time", "blocking_ms"),
    ("speed-index", "speed_index_ms"),
    ("interactive", "tti_ms"),
    ("server-response-time", "server_ms"),
];

fn blocked(cause: &str, hint: &str) -> Failure {
    Failure::new(format!("BLOCKED: {cause}"), hint).blocking()
}

/// The package's folder: the one that the setting names, or else the project's, or else that of the command.
pub fn find(workspace: &Path) -> Result<PathBuf, Failure> {
    let places: Vec<PathBuf> = match std::env::var_os(SETTING) {
        Some(named) => vec![named.into()],
        None => {
            let path = std::env::var_os("PATH").unwrap_or_default();
            let commands = std::env::split_paths(&path)
                .flat_map(|folder| ["lighthouse", "node_modules/lighthouse"].map(|name| folder.join(name)));
            workspace
                .ancestors()
                .map(|folder| folder.join("node_modules/lighthouse"))
                .chain(commands)
                .collect()
        }
    };
    let package = |place: &PathBuf| {
        let real = dunce::canonicalize(place).ok()?;
        real.ancestors().take(3).find(|folder| folder.join("core/index.js").is_file()).map(Path::to_owned)
    };
    let hint = format!(
        "Install it with `npm install --save-dev lighthouse` (version 10 or later), or name its folder in {SETTING}."
    );
    places.iter().find_map(package).ok_or_else(|| blocked("Lighthouse is not installed", &hint))
}

/// Returns its JSON report.
pub async fn run(mut order: Value, deadline: Duration) -> Result<Vec<u8>, Failure> {
    let unwritable = |error: std::io::Error| {
        Failure::new(format!("cannot prepare Lighthouse: {error}"), "Free some space, or set TMPDIR.")
    };
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let [script, asked, out] = ["run.mjs", "order.json", "report.json"].map(|name| folder.path().join(name));
    order["out"] = out.display().to_string().into();
    std::fs::write(&script, SCRIPT)
        .and_then(|()| std::fs::write(&asked, order.to_string()))
        .map_err(unwritable)?;
    let mut node = tokio::process::Command::new("node");
    node.args([script, asked]);
    let mut process = ProcessTree::spawn(node).map_err(|error| {
        blocked(&format!("node did not start: {error}"), "Install Node.js, which Lighthouse needs.")
    })?;
    process.wait(deadline).await;
    if !process.has_ended() {
        return Err(Failure::new(
            format!("Lighthouse took over {} s", deadline.as_secs()),
            "Raise --timeout.",
        ));
    }
    std::fs::read(out).map_err(|_| {
        let cause = process.log().into_iter().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        blocked(
            &format!("Lighthouse did not run: {}", shorten(&plain(&cause), 300)),
            "Check that its version suits your Node.js.",
        )
    })
}

pub fn read(json: &[u8]) -> Result<LighthouseReport, Failure> {
    let report: Value = serde_json::from_slice(json).map_err(|error| {
        Failure::new(format!("Lighthouse's report cannot be read: {error}"), "Try another version of it.")
    })?;
    if let Some(error) = report["runtimeError"]["message"].as_str() {
        return Err(Failure::new(
            format!("Lighthouse could not audit the page: {}", shorten(error, 300)),
            "Check that it opens in a browser.",
        ));
    }
    let text = |value: &Value| plain(value.as_str().unwrap_or_default());
    let mut read = LighthouseReport {
        version: text(&report["lighthouseVersion"]),
        final_url: text(&report["finalDisplayedUrl"]),
        warnings: items_of(&report["runWarnings"])
            .take(MAX_ITEMS)
            .map(|warning| shorten(&text(warning), 200))
            .collect(),
        ..LighthouseReport::default()
    };
    for (audit, name) in METRICS {
        let value = report["audits"][audit]["numericValue"].as_f64();
        read.metrics.extend(value.map(|value| {
            (name.into(), if name == "cls" { (value * 1000.0).round() / 1000.0 } else { value.round() })
        }));
    }
    for (name, category) in report["categories"].as_object().into_iter().flatten() {
        // In a snapshot, nothing counts towards performance, and its score is 0.
        let is_scored = items_of(&category["auditRefs"]).any(|audit| audit["weight"].as_f64() > Some(0.0));
        read.scores.extend(
            category["score"]
                .as_f64()
                .filter(|_| is_scored)
                .map(|score| (name.clone(), (score * 100.0).round())),
        );
        for listed in items_of(&category["auditRefs"]).filter(|listed| listed["group"] != "hidden") {
            let audit = &report["audits"][listed["id"].as_str().unwrap_or_default()];
            let (id, is_judged) = (text(&audit["id"]), audit["scoreDisplayMode"] != "informative");
            let Some(score) = audit["score"].as_f64().filter(|score| *score < 0.9 && is_judged) else {
                continue;
            };
            let named = |item: &Value| {
                Some(shorten(&plain(item["node"]["selector"].as_str().or(item["url"].as_str())?), 120))
            };
            read.failed.push(LighthouseAudit {
                id,
                category: name.clone(),
                title: text(&audit["title"]),
                score: (score * 100.0).round(),
                weight: listed["weight"].as_f64().unwrap_or_default(),
                display: text(&audit["displayValue"]),
                items: items_of(&audit["details"]["items"]).filter_map(named).take(MAX_ITEMS).collect(),
            });
        }
    }
    Ok(read)
}

fn items_of(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
