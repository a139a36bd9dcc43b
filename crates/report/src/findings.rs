//! A finding in a few lines.

use pageglass_model::Finding;
use pageglass_model::finding::{Commit, Source};
use pageglass_model::text::{abridge, shorten};
use pageglass_rules::words::to_add;
use serde_json::{Value, json};

use super::text::{Text, Tone};

/// How much is told of a finding. `evidence` has all of it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    /// Only what it is, where paths are very long.
    Least,
    /// What, at which widths and on which line.
    Bare,
    /// Also the declaration and its fix.
    Short,
    Whole,
}

impl Detail {
    fn message(self, finding: &Finding) -> String {
        match self {
            Self::Least => abridge(&finding.message, 70),
            Self::Bare => abridge(&finding.message, 100),
            Self::Short => abridge(&finding.message, 160),
            Self::Whole => shorten(&finding.message, 220),
        }
    }
}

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

pub fn describe(finding: &Finding, trailer: &str, text: &mut Text) {
    describe_in(Detail::Whole, finding, trailer, text);
}

/// The line that says what is wrong, and where there is one, the line that says where and what to change.
pub fn describe_in(detail: Detail, finding: &Finding, trailer: &str, text: &mut Text) {
    let (is_bare, is_whole) = (detail == Detail::Bare, detail == Detail::Whole);
    text.add(finding.severity.into(), finding.severity.name())
        .add(Tone::Strong, format!(" {}  ", finding.rule));
    text.add(Tone::Plain, detail.message(finding));
    if !finding.widths.is_empty() {
        text.add(Tone::Plain, format!(" at {}", shorten(&finding.widths.to_string(), 60)));
    }
    text.end();
    if detail == Detail::Least {
        text.line(Tone::Faint, format!("  {}", finding.id));
        return;
    }
    let start = text.bytes();
    if let Some(cause) = &finding.cause {
        text.add(Tone::Plain, format!("  {}", shorten(&cause.place(), 140)));
        if let Some(declaration) = cause.declaration().filter(|_| !is_bare) {
            text.add(Tone::Plain, format!("  {}", shorten(&declaration, 100)));
        }
    } else if let Some(source) = &finding.source {
        text.add(Tone::Plain, format!("  {}", whereabouts(source)));
    }
    if let Some(what) = to_add(finding).filter(|_| !is_bare) {
        text.add(Tone::Plain, format!("  add {}", shorten(what, 160)));
    }
    if let Some(fix) = &finding.fix {
        let (tone, proof) = if fix.verified { (Tone::Good, "verified") } else { (Tone::Plain, "unverified") };
        let change = if is_bare { String::new() } else { format!(": {}", shorten(&fix.change, 100)) };
        text.add(tone, format!("  fix ({proof}){change}"));
    }
    if text.bytes() > start {
        text.end();
    }
    for line in background(finding).into_iter().flatten().filter(|_| is_whole) {
        text.line(Tone::Plain, format!("  {line}"));
    }
    let selector = finding.selector.as_deref().filter(|_| shows_selector(detail, finding));
    let selector = selector.map(|selector| shorten(selector, 100));
    let source = finding.cause.as_ref().and(other_source(finding)).filter(|_| is_whole);
    let written = source.map(|source| format!("written at {}", whereabouts(source)));
    let parts = [
        Some(finding.id.as_str()),
        selector.as_deref(),
        written.as_deref(),
        Some(trailer).filter(|trailer| !trailer.is_empty()),
    ];
    text.line(Tone::Faint, format!("  {}", parts.into_iter().flatten().collect::<Vec<_>>().join("  ")));
}

/// Where there is no line, it is the only way to the element.
fn shows_selector(detail: Detail, finding: &Finding) -> bool {
    let has_line = finding.cause.is_some() || finding.source.is_some();
    detail == Detail::Whole || (detail == Detail::Short && !has_line)
}

/// Why its cause has that effect, and the commit that last touched it.
fn background(finding: &Finding) -> [Option<String>; 2] {
    let last_change = |Commit { hash, subject, touches_line }: &Commit| {
        let part = if *touches_line { "line" } else { "file" };
        let commit =
            if hash == "uncommitted" { subject.clone() } else { format!("{hash} {}", shorten(subject, 70)) };
        format!("last change to that {part}: {commit}")
    };
    let why = finding.cause.as_ref().and_then(|cause| cause.why.as_ref());
    [why.map(|why| shorten(why, 160)), finding.past.commits.first().map(last_change)]
}

pub fn brief_finding(finding: &Finding) -> Value {
    brief_finding_in(Detail::Whole, finding)
}

/// What `describe_in` says, under the keys of the whole JSON.
pub fn brief_finding_in(detail: Detail, finding: &Finding) -> Value {
    let (is_bare, is_whole) = (detail == Detail::Bare, detail == Detail::Whole);
    if detail == Detail::Least {
        return json!({ "id": finding.id, "rule": finding.rule, "severity": finding.severity, "message": detail.message(finding) });
    }
    let [why, last_change] = background(finding).map(|line| line.filter(|_| is_whole));
    let source = finding.source.as_ref().filter(|_| is_whole || finding.cause.is_none());
    let source = source.map(|Source { file, line, component, .. }| {
        let component = component.as_deref().filter(|_| !is_bare).map(|name| shorten(name, 40));
        json!({ "file": abridge(file, 140), "line": line, "component": component })
    });
    let cause = finding.cause.as_ref().map(|cause| {
        let [property, value, class] = [&cause.property, &cause.value, &cause.class]
            .map(|words| words.as_deref().filter(|_| !is_bare).map(|words| shorten(words, 100)));
        json!({ "file": shorten(&cause.file, 140), "line": cause.line, "property": property, "value": value,
            "class": class, "why": why })
    });
    let fix = finding.fix.as_ref().map(
        |fix| json!({ "change": (!is_bare).then(|| shorten(&fix.change, 100)), "verified": fix.verified }),
    );
    let selector = finding.selector.as_ref().filter(|selector| selector.len() <= 120);
    without_nulls(json!({
        "id": finding.id, "rule": finding.rule, "severity": finding.severity, "message": detail.message(finding),
        "selector": selector.filter(|_| shows_selector(detail, finding)),
        "widths": Some(&finding.widths).filter(|widths| !widths.is_empty()),
        "source": source, "cause": cause, "fix": fix,
        "add": to_add(finding).filter(|_| !is_bare).map(|what| shorten(what, 160)),
        "last_change": last_change,
        "story": finding.story().map(|story| abridge(&story.label(), 160)),
        "state": finding.opened_state(),
        "condition": finding.condition.map(|condition| condition.name()),
        "engines": Some(&finding.engines).filter(|engines| !engines.is_empty()),
        "noisy": finding.past.noisy.then_some(true),
    }))
}

pub fn without_nulls(json: Value) -> Value {
    match json {
        Value::Object(fields) => {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| (key, without_nulls(value))).collect()
        }
        other => other,
    }
}

/// Adds the fields of `more` that are not null.
pub fn add_given(json: &mut Value, more: Value) {
    if let (Some(fields), Value::Object(more)) = (json.as_object_mut(), more) {
        fields.extend(more.into_iter().filter(|(_, value)| !value.is_null()));
    }
}
