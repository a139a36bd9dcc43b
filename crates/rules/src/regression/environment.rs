use pageglass_model::artifact::Deployments;
use pageglass_model::text::shorten;
use pageglass_model::{Category, Need, Severity};

use super::har::{Departure, departures, status_name};
use super::visual;
use crate::particulars::without_particulars;
use crate::{Docs, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "environment_difference",
    category: Category::Regression,
    severity: Severity::Warning,
    rises_to: Some(Severity::Critical),
    tier: Tier::Compare,
    needs: &[Need::Deployments],
    docs: Docs {
        summary: "Two deployments differ in pixels (a warning from 0.5%), errors, requests, statuses (critical when a 2xx became a 5xx) or structure (info).",
        why: "What works on a developer's machine often fails where its config, data or build is another.",
        silent: "The origins themselves, cache-busters, hashes in file names, and masked elements.",
        bad: "dev: GET /api/cart 200; staging: 500",
        good: "dev: GET /api/cart 200; staging: 200",
    },
    check: |evidence| evidence.capture.deployments.value().map(hits).unwrap_or_default(),
    ..Rule::USUAL
};

const WARNING_PERCENT: f64 = 0.5;

fn hits(sides: &Deployments) -> Vec<Hit> {
    let told = |kind: &'static str| {
        move |hit: Hit| {
            let (subject, group) = (format!("{kind} {}", hit.subject), format!("{kind} {}", hit.group));
            hit.subject(subject)
                .group(group)
                .data("kind", kind)
                .expected(format!("the same as {}", sides.names[0]))
        }
    };
    let document = sides.statuses.map(|[old, new]| status_hit("the page", [Some(old), Some(new)], sides));
    let traffic = departures(&sides.traffic).into_iter().map(|departure| match departure {
        Departure { request, before: Some(old), after: Some(new) } => {
            told("status")(status_hit(&request, [old.status, new.status], sides))
        }
        Departure { request, after, .. } => {
            let message = format!(
                "{} is requested only by {}",
                shorten(&request, 140),
                sides.names[usize::from(after.is_some())]
            );
            told("request")(Hit::about(request, message))
        }
    });
    (document.into_iter().map(told("status")).chain(traffic))
        .chain(errors(sides).map(told("console")))
        .chain(pictures(sides).map(told("pixels")))
        .chain(structure(sides).map(told("structure")))
        .collect()
}

fn status_hit(
    request: &str,
    [old, new]: [Option<u16>; 2],
    Deployments { names: [first, second], .. }: &Deployments,
) -> Hit {
    let is_outage = matches!((old, new), (Some(200..300), Some(500..)));
    let message = format!(
        "{} gets {} on {first} and {} on {second}",
        shorten(request, 140),
        status_name(old),
        status_name(new)
    );
    Hit::about(request, message)
        .severity(if is_outage { Severity::Critical } else { Severity::Warning })
        .data("statuses", vec![old, new])
}

fn errors(sides: &Deployments) -> impl Iterator<Item = Hit> {
    (0..2).flat_map(move |side| {
        let others: Vec<String> =
            sides.errors[1 - side].iter().map(|text| without_particulars(text)).collect();
        let only_here =
            sides.errors[side].iter().filter(move |text| !others.contains(&without_particulars(text)));
        only_here.map(move |text| {
            Hit::about(
                without_particulars(text),
                format!("only {} has {}", sides.names[side], shorten(text, 200)),
            )
        })
    })
}

fn pictures(sides: &Deployments) -> impl Iterator<Item = Hit> {
    sides.pictures.iter().flat_map(|(width, difference)| {
        let severity = if difference.percent >= WARNING_PERCENT { Severity::Warning } else { Severity::Info };
        visual::hits(difference, WARNING_PERCENT).map(move |hit| hit.severity(severity).data("width", *width))
    })
}

fn structure(sides: &Deployments) -> impl Iterator<Item = Hit> {
    let differing = sides.structure.iter().filter(|(_, [old, new])| old != new);
    let counts: Vec<String> = differing.map(|(tag, [old, new])| format!("{tag} {old} to {new}")).collect();
    let hit =
        Hit::about("page", format!("the count of elements differs: {}", shorten(&counts.join(", "), 180)));
    (!counts.is_empty()).then(|| hit.severity(Severity::Info)).into_iter()
}
