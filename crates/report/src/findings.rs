//! A finding in a few lines.

use pageglass_model::Finding;
use pageglass_model::finding::{Commit, Source};
use pageglass_model::text::{abridge, shorten};
use pageglass_rules::words::to_add;
use serde_json::{Value, json};

use super::text::{Text, Tone};

/// Where its element is written, unless the cause says as much.
pub fn other_source(finding: &Finding) -> Option<&Source> {
    let says_as_much = |source: &Source| {
        (finding.cause.as_ref()).is_some_and(|cause| {
            cause.file == source.file && (source.line.is_none() || cause.line == source.line)
        })
    };
    finding.source.as_ref().filter(|source| !says_as_much(source))
}

/// `file:line in Component`, without a component that only repeats the file's name.
pub fn whereabouts(source: &Source) -> String {
    let stem = std::path::Path::new(&source.file).file_stem().and_then(|stem| stem.to_str());
    let component = source.component.as_deref().filter(|name| Some(*name) != stem);
    let component = component.map(|name| format!(" in {}", shorten(name, 40))).unwrap_or_default();
    format!("{}{component}", abridge(&source.place(), 140))
}

/// The line that says what is wrong, and where there is one, the line that says where and what to change.
pub fn describe(finding: &Finding, trailer: &str, text: &mut Text) {
    text.add(finding.severity.into(), finding.severity.name())
        .add(Tone::Strong, format!(" {}  ", finding.rule));
    text.add(Tone::Plain, shorten(&finding.message, 220));
    if !finding.widths.is_empty() {
        text.add(Tone::Plain, format!(" at {}", shorten(&finding.widths.to_string(), 60)));
    }
    text.end();
    if let Some(cause) = &finding.cause {
        text.add(Tone::Plain, format!("  {}", shorten(&cause.place(), 140)));
        if let Some(declaration) = cause.declaration() {
            text.add(Tone::Plain, format!("  {}", shorten(&declaration, 100)));
        }
    } else if let Some(source) = &finding.source {
        text.add(Tone::Plain, format!("  {}", whereabouts(source)));
    }
    if let Some(what) = to_add(finding) {
        text.add(Tone::Plain, format!("  add {}", shorten(what, 160)));
    }
    if let Some(fix) = &finding.fix {
        let (tone, proof) = if fix.verified { (Tone::Good, "verified") } else { (Tone::Plain, "unverified") };
        text.add(tone, format!("  fix ({proof}): {}", shorten(&fix.change, 100)));
    }
    if finding.cause.is_some()
        || finding.source.is_some()
        || finding.fix.is_some()
        || to_add(finding).is_some()
    {
        text.end();
    }
    if let Some(why) = finding.cause.as_ref().and_then(|cause| cause.why.as_ref()) {
        text.line(Tone::Plain, format!("  {}", shorten(why, 160)));
    }
    if let Some(Commit { hash, subject, touches_line }) = finding.past.commits.first() {
        let part = if *touches_line { "line" } else { "file" };
        let commit =
            if hash == "uncommitted" { subject.clone() } else { format!("{hash} {}", shorten(subject, 70)) };
        text.line(Tone::Plain, format!("  last change to that {part}: {commit}"));
    }
    let selector = finding.selector.as_deref().map(|selector| shorten(selector, 100));
    let source = finding.cause.as_ref().and(other_source(finding));
    let written = source.map(|source| format!("written at {}", whereabouts(source)));
    let parts = [
        Some(finding.id.as_str()),
        selector.as_deref(),
        written.as_deref(),
        Some(trailer).filter(|trailer| !trailer.is_empty()),
    ];
    text.line(Tone::Faint, format!("  {}", parts.into_iter().flatten().collect::<Vec<_>>().join("  ")));
}

/// The least that identifies a finding, for a reply whose text tells the rest.
pub fn brief_finding(finding: &Finding) -> Value {
    let mut brief = json!({ "id": finding.id, "rule": finding.rule, "severity": finding.severity, "message": shorten(&finding.message, 160) });
    if let Some(selector) = finding.selector.as_ref().filter(|selector| selector.len() <= 120) {
        brief["selector"] = selector.as_str().into();
    }
    if !finding.widths.is_empty() {
        brief["widths"] = json!(finding.widths);
    }
    if let Some(Source { file, line, component, .. }) = &finding.source {
        brief["source"] = json!({ "file": abridge(file, 140), "line": line });
        if let Some(component) = component {
            brief["source"]["component"] = shorten(component, 40).into();
        }
    }
    if let Some(cause) = &finding.cause {
        brief["cause"] =
            json!({ "file": shorten(&cause.file, 140), "line": cause.line, "property": cause.property });
    }
    if let Some(fix) = &finding.fix {
        brief["fix"] = json!({ "change": shorten(&fix.change, 100), "verified": fix.verified });
    }
    if let Some(story) = finding.story() {
        brief["story"] = abridge(&story.label(), 160).into();
    }
    if let Some(state) = finding.opened_state() {
        brief["state"] = state.into();
    }
    if let Some(condition) = finding.condition {
        brief["condition"] = condition.name().into();
    }
    if !finding.engines.is_empty() {
        brief["engines"] = json!(finding.engines);
    }
    if finding.past.noisy {
        brief["noisy"] = true.into();
    }
    brief
}
