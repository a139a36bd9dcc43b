//! SARIF 2.1.0, within the subset that GitHub's code scanning reads.

use std::collections::BTreeSet;

use pageglass_model::finding::Standing;
use pageglass_model::run::Run;
use pageglass_model::text::plain;
use pageglass_model::{Finding, Severity};
use pageglass_rules::Rule;
use pageglass_store::repository::{Place, Repository};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{account, gaps, marked_line, scene};
use crate::digest::Digest;

/// Code scanning refuses a run with more.
const MAX_RESULTS: usize = 25_000;
const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn of(digest: &Digest) -> String {
    let run = &digest.run;
    let (repository, shown) =
        (Repository::of(&run.options), &run.findings[..run.findings.len().min(MAX_RESULTS)]);
    let names: Vec<&str> =
        BTreeSet::from_iter(shown.iter().map(|one| one.rule.as_str())).into_iter().collect();
    let described = |name: &&str| pageglass_rules::find(name).map_or(json!({ "id": name }), rule);
    let mut notices = gaps(digest);
    if shown.len() < run.findings.len() {
        notices.push((false, format!("only the gravest {MAX_RESULTS} findings are listed")));
    }
    let notice = |(is_fault, line): &(bool, String)| json!({ "level": if *is_fault { "error" } else { "warning" }, "message": message(line) });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "pageglass",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": names.iter().map(described).collect::<Value>(),
            } },
            "invocations": [{
                "executionSuccessful": run.ok && notices.iter().all(|(is_fault, _)| !is_fault),
                "toolExecutionNotifications": notices.iter().map(notice).collect::<Value>(),
            }],
            "results": shown.iter().map(|one| result(one, &names, run, &repository)).collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}

fn rule(rule: &Rule) -> Value {
    let docs = &rule.docs;
    json!({
        "id": rule.name,
        "shortDescription": message(&rule.name.replace('_', " ")),
        "fullDescription": message(docs.summary),
        "help": message(&format!("{} Not reported: {}", docs.why, docs.silent)),
        "defaultConfiguration": { "level": level(rule.severity) },
        "properties": { "tags": [rule.category.name()] },
    })
}

fn result(finding: &Finding, rules: &[&str], run: &Run, repository: &Repository) -> Value {
    let element = finding.selector.as_ref().map(|selector| format!(" {selector}")).unwrap_or_default();
    let name = plain(&format!("{}{element}", scene(finding)));
    let mut location = json!({ "logicalLocations": [{ "fullyQualifiedName": name, "kind": "element" }] });
    let place = marked_line(finding, repository).or_else(|| repository.stand_in(finding, run));
    if let Some(Place { path, line }) = place {
        let uri = utf8_percent_encode(&path, ESCAPED_IN_PATH).to_string();
        location["physicalLocation"] = json!({ "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": { "startLine": line } });
    }
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rules.iter().position(|name| *name == finding.rule),
        "level": level(finding.severity),
        "message": message(&account(finding)),
        "locations": [location],
        // GitHub's upload adds `primaryLocationLineHash`, and warns of each that is not as it computes it.
        "partialFingerprints": { "pageglassFindingId/v1": finding.id },
        "properties": { "id": finding.id, "widths": finding.widths, "wcag": finding.wcag },
    });
    if let Some(standing) = finding.past.status {
        result["baselineState"] = if standing == Standing::New { "new" } else { "unchanged" }.into();
    }
    result
}
