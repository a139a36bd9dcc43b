//! Visits a page once for each of the run's devices, at that device's widths, and makes one result of the visits.

use pageglass_model::device::DeviceRange;
use pageglass_model::run::PageResult;
use pageglass_model::text::shorten;
use pageglass_model::{Capability, EngineName, Failure, Finding, Need, Widths};
use pageglass_project::site::PageJob;

use crate::Plan;
use crate::visit::result::VisitResult;

/// Narrowest first. A run without devices has just its own.
pub fn plans_for(plan: &Plan, job: &PageJob, engine: EngineName) -> Result<Vec<Plan>, Failure> {
    if plan.options.devices.is_empty() {
        return Ok(vec![plan.clone()]);
    }
    let of_state = job.state.as_ref().map(|state| state.widths.clone()).filter(|widths| !widths.is_empty());
    let widths = of_state.unwrap_or_else(|| plan.viewports.iter().map(|viewport| viewport.width).collect());
    let mut ranges = plan.options.devices.clone();
    ranges.retain(|range| widths.iter().any(|width| range.contains(*width)));
    if let Err(lack) = engine.require(Capability::Device)
        && ranges.iter().any(|range| !range.device.is_plain())
    {
        let hint = "Use --engine chromium, or leave is_mobile, has_touch and device_scale_factor out of the viewports.";
        return Err(Failure::new(lack.to_string(), hint).blocking());
    }
    let has_mouse = ranges.iter().any(|range| !range.device.has_touch);
    let of_range = |(index, range): (usize, &DeviceRange)| {
        let mut own = Plan { device: Some(*range), has_successor: index + 1 < ranges.len(), ..plan.clone() };
        own.viewports.retain(|viewport| range.contains(viewport.width));
        let mut covered = Widths::default();
        covered.add(range.from, range.to);
        own.revisits.retain(|old| old.widths.is_empty() || old.widths.overlaps(&covered));
        // What hovering shows is judged where there is a mouse to hover with.
        if range.device.has_touch && has_mouse {
            own.rules =
                plan.rules.those(|rule| !rule.reads(Need::DeadTooltips) && !rule.reads(Need::HoverMenus));
        }
        own
    };
    Ok(ranges.iter().enumerate().map(of_range).collect())
}

/// Adds the visit as a wider device.
pub fn join(all: &mut VisitResult, visit: VisitResult) {
    let VisitResult { mut page, findings, presences, styles, links, renderings, carried } = visit;
    all.add_gaps(std::mem::take(&mut page.not_checked));
    join_pages(&mut all.page, page);
    for finding in findings {
        match all.findings.iter_mut().find(|known| known.id == finding.id) {
            Some(known) => join_findings(known, finding),
            None => all.findings.push(finding),
        }
    }
    for (id, digest) in styles {
        all.styles.entry(id).and_modify(|known| *known = known.rotate_left(1) ^ digest).or_insert(digest);
    }
    all.presences.extend(presences);
    all.links.extend(links);
    all.renderings.extend(renderings);
    all.carried = carried;
}

/// The first keeps its cause, its fix and its picture. Its fix says if the other device needs another.
fn join_findings(known: &mut Finding, other: Finding) {
    if let Some(fix) = &mut known.fix
        && other.fix.as_ref().is_none_or(|its| its.css != fix.css)
    {
        let its = other.fix.as_ref().map_or("no fix".into(), |its| shorten(&its.css, 120));
        fix.note.get_or_insert(format!("it was proved as a narrower device, and a wider one got {its}"));
    }
    known.widths.extend(&other.widths);
    known.boxes.extend(other.boxes);
    if other.severity > known.severity {
        (known.severity, known.message, known.metric) = (other.severity, other.message, other.metric);
    }
}

fn join_pages(all: &mut PageResult, page: PageResult) {
    all.add_notes(page.notes);
    if let Some((identity, other)) = all.identity.as_mut().zip(page.identity) {
        identity.join(other);
    }
    for (name, value) in page.metrics {
        all.metrics.entry(name).and_modify(|known| *known = known.max(value)).or_insert(value);
    }
    for (state, widths) in page.explored {
        all.explored.entry(state).or_default().extend(widths);
    }
    all.varied.retain(|condition| page.varied.contains(condition));
    all.unmatched.retain(|layer| page.unmatched.contains(layer));
    all.screenshots.extend(page.screenshots);
    all.views.extend(page.views);
    all.compared.extend(page.compared);
    all.comparisons.extend(page.comparisons);
    add_new(&mut all.diagnosed, page.diagnosed);
    add_new(&mut all.ignored, page.ignored);
    add_new(&mut all.sources, page.sources);
    if let Some((timings, more)) = all.timings.as_mut().zip(page.timings) {
        timings.phases.extend(more.phases);
        timings.calls.extend(more.calls);
        timings.calls.sort_by(|one, other| other.ms.total_cmp(&one.ms));
    }
    // The last visit has written these for all of them.
    (all.har, all.surroundings) = (page.har, page.surroundings);
    if all.identity.as_ref().is_some_and(|identity| identity.blank) {
        all.har = None;
    }
}

fn add_new<T: PartialEq>(all: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|one| !all.contains(one));
    all.extend(more);
}
