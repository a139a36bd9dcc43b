//! Makes one result of a page's visits in several engines: what they share is one finding, and how they differ is another.

use std::collections::BTreeMap;

use pageglass_model::artifact::Rendering;
use pageglass_model::{Artifact, Capture, CaptureKey, EngineName, Finding, Need, Viewport};
use pageglass_rules::recheck::is_same_fault;
use pageglass_rules::{Selection, findings_in, grading, not_checked};
use serde_json::json;

use super::Plan;
use crate::visit::result::VisitResult;

/// A finding stays with the first engine that has it, and lists the others.
pub fn fold(visits: &mut [VisitResult]) {
    for index in 0..visits.len() {
        let (earlier, [visit, ..]) = visits.split_at_mut(index) else { continue };
        visit.findings.retain_mut(|finding| {
            finding.engines = vec![finding.engine];
            let leads = earlier.iter_mut().flat_map(|visit| &mut visit.findings);
            let mut open = leads.filter(|lead| !lead.engines.contains(&finding.engine));
            open.find(|lead| is_same_fault(lead, finding)).map(|lead| absorb(lead, finding)).is_none()
        });
    }
}

fn absorb(lead: &mut Finding, other: &Finding) {
    lead.engines.push(other.engine);
    lead.severity = lead.severity.max(other.severity);
    if other.widths != lead.widths {
        lead.data.entry("widths_in").or_insert(json!({}))[other.engine.name()] = json!(other.widths);
    }
}

/// Adds their differences as findings, each to the visit of an engine that is at fault.
pub fn compare(visits: &mut [VisitResult], plan: &Plan, route: &str, is_critical: bool) {
    let mut by_width = BTreeMap::<u32, (Viewport, Vec<Rendering>)>::new();
    for (viewport, rendering) in visits.iter_mut().flat_map(|visit| std::mem::take(&mut visit.renderings)) {
        by_width.entry(viewport.width).or_insert((viewport, Vec::new())).1.push(rendering);
    }
    let Some(first) = visits.first().map(|visit| &visit.page) else { return };
    let capture = |(viewport, renderings): (Viewport, Vec<Rendering>)| {
        let cut = renderings.iter().find(|rendering| rendering.layout.is_cut);
        let missing =
            cut.map(|cut| format!("only the first {} elements were compared", cut.layout.parts.len()));
        Capture {
            renderings: Artifact::partial(renderings, missing),
            ..Capture::new(CaptureKey::of(first, viewport))
        }
    };
    let captures: Vec<Capture> = by_width.into_values().map(capture).collect();
    let rules = &Selection::of(|rule| rule.reads(Need::Renderings));
    for mut finding in findings_in(&captures, rules, route, &plan.project.config, is_critical) {
        let odd = finding.data.get("differs_in").and_then(|names| serde_json::from_value(names.clone()).ok());
        let odd: Vec<EngineName> = odd.unwrap_or_default();
        let Some(visit) = visits.iter_mut().find(|visit| odd.contains(&visit.page.engine())) else {
            continue;
        };
        (finding.engine, finding.engines) = (visit.page.engine(), odd);

        match grading::ignored_outright(&finding, &plan.project.config, route) {
            Some(ignored) => visit.page.ignored.push(ignored),
            None => visit.findings.push(finding),
        }
    }
    let gaps = not_checked(rules, &captures);
    visits.iter_mut().for_each(|visit| visit.add_gaps(gaps.clone()));
}
