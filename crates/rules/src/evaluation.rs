//! Runs rules on captures, and joins what they say at each width into findings.

use std::collections::{BTreeMap, HashMap, HashSet};

use pageglass_model::config::Config;
use pageglass_model::device::DeviceRange;
use pageglass_model::run::NotChecked;
use pageglass_model::{Capture, Finding, Need, Rect, Scope, Settings, Viewport, Widths};

use crate::grading::grade;
use crate::{Diagnosis, Evidence, Hit, Rule, Selection};

/// A finding, with what is needed to go back to it in the open page.
#[derive(Clone)]
pub struct LiveFinding {
    pub finding: Finding,
    /// The worst of its hits, and the viewport of that.
    pub hit: Hit,
    pub viewport: Viewport,
    /// What other rules see of the same defect. Without this finding they would report it.
    pub masked: Vec<(Hit, Widths)>,
}

impl LiveFinding {
    pub fn diagnosis(&self) -> Option<Diagnosis> {
        self.hit.rule.diagnosis_of(&self.finding).map(|usual| self.hit.diagnosis.unwrap_or(usual))
    }
}

/// What the rules that can judge this capture say of it.
pub fn hits(rules: &Selection, evidence: &Evidence) -> Vec<Hit> {
    let able = rules.rules().iter().filter(|rule| rule.can_judge(evidence.capture));
    able.flat_map(|&rule| rule.hits(evidence)).collect()
}

/// The rules that lacked all or some of their input, in any capture.
pub fn not_checked<'a>(
    rules: &Selection,
    captures: impl IntoIterator<Item = &'a Capture> + Clone,
) -> Vec<NotChecked> {
    let worst_gap = |rule: &&Rule| {
        let gaps = captures
            .clone()
            .into_iter()
            .flat_map(|capture| rule.needs.iter().filter_map(|&need| capture.gap(need)));
        gaps.max().map(|(kind, reason)| NotChecked {
            rule: rule.name.to_owned(),
            reason: reason.to_owned(),
            kind,
        })
    };
    rules.rules().iter().filter_map(worst_gap).collect()
}

/// How one page was looked at.
pub struct Evaluation<'a> {
    pub rules: &'a Selection,
    pub settings: &'a Settings,
    /// The page's address without its origin.
    pub route: &'a str,
    pub viewports: &'a [Viewport],
    /// After a sweep, a fault at two neighbouring samples holds between them.
    pub swept: bool,
    /// The widths that count, if the others are another device's and were looked at only for comparison.
    pub within: Option<DeviceRange>,
}

/// The findings of one page. `widths` has a capture for each width that was looked at, which a rule may compare.
/// `rest` has those of the page as a whole, and those under other conditions.
pub fn evaluate(evaluation: &Evaluation, widths: &[Capture], rest: &[Capture]) -> Vec<LiveFinding> {
    let mut by_width: Vec<&Capture> = widths.iter().chain(rest).collect();
    // Without a sweep, other widths were looked at only for comparison.
    by_width.retain(|capture| {
        let viewport = capture.key.viewport;
        ((evaluation.swept || evaluation.viewports.contains(&viewport))
            && evaluation.within.is_none_or(|range| range.contains(viewport.width)))
            || capture.has(Need::ZoomCuts)
    });
    by_width.sort_by_key(|capture| capture.key.viewport.width);
    let mut all = Vec::<LiveFinding>::new();
    // For each defect, where it holds and the first finding that has it.
    let mut reported = HashMap::<String, (Widths, usize)>::new();
    for &rule in evaluation.rules.rules() {
        let able: Vec<_> = by_width.iter().copied().filter(|capture| rule.can_judge(capture)).collect();
        let mut all_series = follow(rule, &able, widths, evaluation);
        all_series.retain(|series| {
            let mut known = series.defects.iter().filter_map(|defect| reported.get(defect));
            let Some((_, first)) = known.find(|(told, _)| series.is_mostly_within(told)) else { return true };
            all[*first].masked.push((series.worst.0.clone(), series.widths.clone()));
            false
        });
        for (index, series) in (all.len()..).zip(&all_series) {
            for defect in series.defects.iter().chain(&series.worst.0.echoes) {
                reported.entry(defect.clone()).or_insert((Widths::default(), index)).0.extend(&series.widths);
            }
        }
        all.extend(all_series.into_iter().map(|series| series.into_finding(evaluation.route)));
    }
    all
}

/// The same where no page is open, each capture being a viewport. A config gives them their severities.
pub fn findings_in(
    captures: &[Capture],
    rules: &Selection,
    route: &str,
    config: &Config,
    is_critical_route: bool,
) -> Vec<Finding> {
    let settings = &Settings { thresholds: config.thresholds.clone(), ..Settings::default() };
    let viewports: Vec<Viewport> = captures.iter().map(|capture| capture.key.viewport).collect();
    let found = evaluate(
        &Evaluation { rules, settings, route, viewports: &viewports, swept: false, within: None },
        captures,
        &[],
    );
    let mut findings: Vec<Finding> = found.into_iter().map(|live| live.finding).collect();
    findings.iter_mut().for_each(|finding| grade(finding, config, is_critical_route));
    findings
}

/// One subject of one rule, across widths.
struct Series<'a> {
    worst: (Hit, &'a Capture),
    boxes: BTreeMap<u32, Rect>,
    widths: Widths,
    last_sample: usize,
    defects: HashSet<String>,
}

fn follow<'a>(
    rule: &'static Rule,
    able: &[&'a Capture],
    others: &[Capture],
    evaluation: &Evaluation,
) -> Vec<Series<'a>> {
    let Evaluation { settings, swept, viewports, .. } = *evaluation;
    let (mut all_series, mut index_of) = (Vec::<Series>::new(), HashMap::new());
    for (sample, &capture) in able.iter().enumerate() {
        let width = capture.key.viewport.width;
        for hit in rule.hits(&Evidence { capture, others, settings }) {
            debug_assert!(hit.gravity() <= rule.gravest(), "{} lacks `rises_to`", rule.name);
            let index = *index_of.entry(hit.subject.clone()).or_insert_with(|| {
                let (worst, widths) = ((hit.clone(), capture), Widths::default());
                all_series.push(Series {
                    worst,
                    boxes: BTreeMap::new(),
                    widths,
                    last_sample: sample,
                    defects: HashSet::new(),
                });
                all_series.len() - 1
            });
            let series = &mut all_series[index];
            match rule.scope() {
                Scope::Sweep if swept && series.last_sample + 1 == sample => {
                    series.widths.add(able[series.last_sample].key.viewport.width, width);
                }
                Scope::Sweep | Scope::Viewport | Scope::Interaction | Scope::Exploration => {
                    series.widths.add(width, width)
                }
                Scope::Load | Scope::Page | Scope::Trial | Scope::Record => {}
            }
            series.last_sample = sample;
            series.defects.extend(hit.defects.iter().cloned());
            let is_pictured = |capture: &Capture| viewports.contains(&capture.key.viewport);
            if let Some(element) = hit.element.as_ref().filter(|_| is_pictured(capture)) {
                series.boxes.insert(width, element.bounds);
            }
            let rank = |hit: &Hit, capture| (hit.gravity(), hit.excess(), is_pictured(capture));
            if rank(&hit, capture) > rank(&series.worst.0, series.worst.1) {
                series.worst = (hit, capture);
            }
        }
    }
    all_series
}

impl Series<'_> {
    /// A fault that reaches far beyond the widths of another is more than its echo.
    fn is_mostly_within(&self, other: &Widths) -> bool {
        let own = self.widths.ranges().iter().flat_map(|&[low, high]| low..=high);
        other.is_empty()
            || own.filter(|&width| other.contains(width)).count() as u64 * 2 >= self.widths.count()
    }

    fn into_finding(self, route: &str) -> LiveFinding {
        let (hit, capture) = self.worst;
        let finding = Finding { boxes: self.boxes, ..hit.to_finding(&capture.key, route, self.widths) };
        LiveFinding { finding, viewport: capture.key.viewport, hit, masked: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use pageglass_model::Artifact;
    use pageglass_model::artifact::{Overflow, Side};
    use pageglass_model::run::GapKind;

    use super::*;
    use crate::testing::{capture_at, element};

    fn overflowing(samples: &[(u32, f64)]) -> Vec<Capture> {
        let overflow = |px| Overflow {
            culprit: element("plans"),
            involved: vec![],
            side: Side::Right,
            px,
            pseudo: false,
            in_frame: false,
            by_scrollbar: false,
        };
        let capture = |&(width, px): &(u32, f64)| Capture {
            overflows: Artifact::Present(if px > 0.0 { vec![overflow(px)] } else { vec![] }),
            cuts: Artifact::Present(vec![]),
            ..capture_at(width)
        };
        samples.iter().map(capture).collect()
    }

    fn only_overflow() -> Selection {
        Selection::of(|rule| rule.name == "layout_overflow")
    }

    fn findings(captures: &[Capture], swept: bool) -> Vec<LiveFinding> {
        let (rules, settings) = (&only_overflow(), &Settings::default());
        evaluate(
            &Evaluation { rules, settings, route: "/", viewports: &Viewport::STANDARD, swept, within: None },
            captures,
            &[],
        )
    }

    #[test]
    fn a_sweep_joins_neighbouring_samples_and_keeps_the_worst() {
        let captures =
            overflowing(&[(768, 52.0), (699, 0.0), (700, 120.0), (819, 1.0), (820, 0.0), (900, 3.0)]);
        let live = findings(&captures, true);
        let [LiveFinding { finding, .. }] = &live[..] else { panic!("{} findings", live.len()) };
        assert_eq!(finding.widths.ranges(), [[700, 819], [900, 900]]);
        assert_eq!(finding.message, "div \"plans\" runs up to 120 px past the right edge");
        assert_eq!((finding.measured_at, finding.boxes.keys().collect()), (Some(700), vec![&768]));
    }

    #[test]
    fn without_a_sweep_nothing_is_said_of_the_widths_between() {
        let live = findings(&overflowing(&[(375, 9.0), (768, 9.0)]), false);
        assert_eq!(live[0].finding.widths.ranges(), [[375, 375], [768, 768]]);
    }

    #[test]
    fn a_rule_without_its_input_is_listed_and_does_not_pass() {
        let mut captures = overflowing(&[(375, 9.0)]);
        captures[0].fail(Need::Cuts, "it broke".into());
        assert!(findings(&captures, false).is_empty());
        let expected =
            NotChecked { rule: "layout_overflow".into(), reason: "it broke".into(), kind: GapKind::Failed };
        assert_eq!(not_checked(&only_overflow(), &captures), [expected]);
    }
}
