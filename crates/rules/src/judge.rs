//! Runs rules on captures, and joins what they say at each width into findings.

use std::collections::{BTreeMap, HashMap, HashSet};

use pageglass_model::finding::stable_id;
use pageglass_model::run::NotChecked;
use pageglass_model::{
    Capture, Confidence, Finding, Need, Rect, Scope, Settings, Severity, Viewport, Widths,
};

use crate::{Evidence, Hit, Rule, Selection};

#[derive(Clone)]
pub struct Verdict {
    pub rule: &'static Rule,
    pub hit: Hit,
}

impl Verdict {
    pub fn key(&self) -> (&'static str, &str) {
        (self.rule.name, &self.hit.subject)
    }

    pub fn severity(&self) -> Severity {
        match self.hit.confidence {
            Confidence::Low => Severity::Info,
            _ => self.hit.severity.unwrap_or(self.rule.severity),
        }
    }

    /// Its message about this one width.
    pub fn message(&self) -> String {
        self.hit.message.replace(crate::layout::UP_TO, "")
    }

    pub fn excess(&self) -> f64 {
        self.hit.metric.as_ref().map_or(0.0, |metric| metric.excess())
    }
}

/// A finding, with what is needed to go back to it in the open page.
pub struct Judged {
    pub finding: Finding,
    /// The worst of its verdicts, and the viewport of that.
    pub verdict: Verdict,
    pub viewport: Viewport,
}

/// What the rules that can judge this capture say of it.
pub fn judge(rules: &Selection, evidence: &Evidence) -> Vec<Verdict> {
    let able = rules.rules().iter().filter(|rule| rule.can_judge(evidence.capture));
    able.flat_map(|&rule| (rule.check)(evidence).into_iter().map(move |hit| Verdict { rule, hit })).collect()
}

/// The rules that lacked all or some of their input, in any capture.
pub fn not_checked(rules: &Selection, captures: &[Capture]) -> Vec<NotChecked> {
    let worst_gap = |rule: &&Rule| {
        let gaps =
            captures.iter().flat_map(|capture| rule.needs.iter().filter_map(|&need| capture.gap(need)));
        gaps.max().map(|(kind, reason)| NotChecked {
            rule: rule.name.to_owned(),
            reason: reason.to_owned(),
            kind,
        })
    };
    rules.rules().iter().filter_map(worst_gap).collect()
}

/// How one page was looked at.
pub struct Survey<'a> {
    pub rules: &'a Selection,
    pub settings: &'a Settings,
    /// The page's address without its origin.
    pub route: &'a str,
    pub viewports: &'a [Viewport],
    /// After a sweep, a fault at two neighbouring samples holds between them.
    pub swept: bool,
}

/// The findings of one page.
pub fn conclude(survey: &Survey, captures: &[Capture]) -> Vec<Judged> {
    let mut by_width: Vec<&Capture> = captures.iter().collect();
    // Without a sweep, other widths were looked at only for comparison.
    by_width.retain(|capture| {
        survey.swept || survey.viewports.contains(&capture.key.viewport) || capture.has(Need::ZoomCuts)
    });
    by_width.sort_by_key(|capture| capture.key.viewport.width);
    let (mut all, mut reported) = (Vec::new(), HashMap::<String, Widths>::new());
    for &rule in survey.rules.rules() {
        let able: Vec<_> = by_width.iter().copied().filter(|capture| rule.can_judge(capture)).collect();
        let mut faults = follow(rule, &able, captures, survey);
        faults.retain(|fault| {
            !fault
                .defects
                .iter()
                .filter_map(|defect| reported.get(defect))
                .any(|told| fault.is_mostly_within(told))
        });
        for fault in &faults {
            for defect in fault.defects.iter().chain(&fault.worst.0.hit.echoes) {
                reported.entry(defect.clone()).or_default().extend(&fault.widths);
            }
        }
        all.extend(faults.into_iter().map(|fault| fault.into_judged(survey.route)));
    }
    all
}

/// One subject of one rule, across widths.
struct Fault<'a> {
    worst: (Verdict, &'a Capture),
    boxes: BTreeMap<u32, Rect>,
    widths: Widths,
    last_sample: usize,
    defects: HashSet<String>,
}

fn follow<'a>(
    rule: &'static Rule,
    able: &[&'a Capture],
    others: &[Capture],
    survey: &Survey,
) -> Vec<Fault<'a>> {
    let Survey { settings, swept, viewports, .. } = *survey;
    let (mut faults, mut index_of) = (Vec::<Fault>::new(), HashMap::new());
    for (sample, &capture) in able.iter().enumerate() {
        let width = capture.key.viewport.width;
        for hit in (rule.check)(&Evidence { capture, others, settings }) {
            let verdict = Verdict { rule, hit };
            debug_assert!(verdict.severity() <= rule.gravest(), "{} lacks `rises_to`", rule.name);
            let index = *index_of.entry(verdict.hit.subject.clone()).or_insert_with(|| {
                let (worst, widths) = ((verdict.clone(), capture), Widths::default());
                faults.push(Fault {
                    worst,
                    boxes: BTreeMap::new(),
                    widths,
                    last_sample: sample,
                    defects: HashSet::new(),
                });
                faults.len() - 1
            });
            let fault = &mut faults[index];
            match rule.scope() {
                Scope::Sweep if swept && fault.last_sample + 1 == sample => {
                    fault.widths.add(able[fault.last_sample].key.viewport.width, width);
                }
                Scope::Sweep | Scope::Viewport | Scope::Interaction | Scope::Exploration => {
                    fault.widths.add(width, width)
                }
                Scope::Load | Scope::Page | Scope::Trial | Scope::Record => {}
            }
            fault.last_sample = sample;
            fault.defects.extend(verdict.hit.defects.iter().cloned());
            let is_pictured = |capture: &Capture| viewports.contains(&capture.key.viewport);
            if let Some(element) = verdict.hit.element.as_ref().filter(|_| is_pictured(capture)) {
                fault.boxes.insert(width, element.bounds);
            }
            let rank =
                |verdict: &Verdict, capture| (verdict.severity(), verdict.excess(), is_pictured(capture));
            if rank(&verdict, capture) > rank(&fault.worst.0, fault.worst.1) {
                fault.worst = (verdict, capture);
            }
        }
    }
    faults
}

impl Fault<'_> {
    /// A fault that reaches far beyond the widths of another is more than its echo.
    fn is_mostly_within(&self, other: &Widths) -> bool {
        let own = self.widths.ranges().iter().flat_map(|&[low, high]| low..=high);
        other.is_empty()
            || own.filter(|&width| other.contains(width)).count() as u64 * 2 >= self.widths.count()
    }

    fn into_judged(self, route: &str) -> Judged {
        let (verdict, capture) = self.worst;
        let (rule, hit, key) = (verdict.rule, &verdict.hit, &capture.key);
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        let (wcag, act) = hit.criteria.clone().unwrap_or_else(|| (owned(rule.wcag), owned(rule.act)));
        let varies = self.widths.count() > 1;
        let finding = Finding {
            id: stable_id("fnd", &[rule.name, route, &key.state, &hit.subject]),
            rule: rule.name.to_owned(),
            category: rule.category,
            severity: verdict.severity(),
            confidence: hit.confidence,
            origin: hit.origin,
            url: key.url.clone(),
            state: key.state.clone(),
            engine: key.engine,
            engines: Vec::new(),
            message: hit.message.replace(crate::layout::UP_TO, if varies { "up to " } else { "" }),
            expected: hit.expected.clone(),
            selector: hit.element.as_ref().map(|element| element.selector.clone()),
            related: hit.related.iter().map(|element| element.selector.clone()).collect(),
            bounds: hit.element.as_ref().map(|element| element.bounds),
            measured_at: hit.element.as_ref().map(|_| key.viewport.width),
            boxes: self.boxes,
            widths: self.widths,
            metric: hit.metric.clone(),
            wcag,
            act,
            cause: None,
            fix: None,
            group: stable_id("grp", &[rule.name, &hit.group]),
            data: hit.data.clone(),
            steps: Vec::new(),
            past: Default::default(),
        };
        Judged { finding, viewport: key.viewport, verdict }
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

    fn findings(captures: &[Capture], swept: bool) -> Vec<Judged> {
        let (rules, settings) = (&only_overflow(), &Settings::default());
        conclude(&Survey { rules, settings, route: "/", viewports: &Viewport::STANDARD, swept }, captures)
    }

    #[test]
    fn a_sweep_joins_neighbouring_samples_and_keeps_the_worst() {
        let captures =
            overflowing(&[(768, 52.0), (699, 0.0), (700, 120.0), (819, 1.0), (820, 0.0), (900, 3.0)]);
        let judged = findings(&captures, true);
        let [Judged { finding, .. }] = &judged[..] else { panic!("{} findings", judged.len()) };
        assert_eq!(finding.widths.ranges(), [[700, 819], [900, 900]]);
        assert_eq!(finding.message, "div \"plans\" runs up to 120 px past the right edge");
        assert_eq!((finding.measured_at, finding.boxes.keys().collect()), (Some(700), vec![&768]));
    }

    #[test]
    fn without_a_sweep_nothing_is_said_of_the_widths_between() {
        let judged = findings(&overflowing(&[(375, 9.0), (768, 9.0)]), false);
        assert_eq!(judged[0].finding.widths.ranges(), [[375, 375], [768, 768]]);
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
