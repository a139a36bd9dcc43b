//! The findings of a run that goes on. A crawl can have tens of thousands, which wait here packed.

use pageglass_model::Finding;

use crate::visual::{pack, unpack};

const BUNDLE: usize = 1000;

#[derive(Default)]
pub struct Backlog(Vec<Vec<u8>>);

impl Backlog {
    /// Takes the first ones, in whole bundles. One that would not come back as it is stays, with all after it.
    pub fn take_from(&mut self, findings: &mut Vec<Finding>) {
        let checked = |bundle: &[Finding]| {
            Some(pack(&bundle))
                .filter(|packed| unpack::<Vec<Finding>>(&packed[..]).is_ok_and(|again| again == bundle))
        };
        let packed: Vec<Vec<u8>> = findings.chunks_exact(BUNDLE).map_while(checked).collect();
        findings.drain(..packed.len() * BUNDLE);
        findings.shrink_to_fit();
        self.0.extend(packed);
    }

    /// Puts them back in front.
    pub fn return_to(&mut self, findings: &mut Vec<Finding>) {
        let mut all = Vec::with_capacity(self.0.len() * BUNDLE + findings.len());
        all.extend(self.0.drain(..).flat_map(|packed| unpack::<Vec<Finding>>(&packed[..])).flatten());
        all.append(findings);
        *findings = all;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn findings(count: usize) -> Vec<Finding> {
        let finding = |number| {
            json!({
                "id": format!("fnd_{number}"), "rule": "tap_target_small", "category": "accessibility",
                "severity": "warning", "confidence": "high", "origin": "deterministic_rule", "url": "/", "state": "default",
                "engine": "chromium", "message": "is small", "expected": "", "related": [], "widths": [[375, 375]],
                "metric": { "value": 16.1, "limit": 24.0, "unit": "px" }, "wcag": [], "act": [], "group": "grp", "data": {}
            })
        };
        serde_json::from_value((0..count).map(finding).collect()).unwrap()
    }

    #[test]
    fn findings_come_back_whole_and_in_order() {
        let (all, mut backlog, mut kept) = (findings(3500), Backlog::default(), Vec::new());
        for page in all.chunks(700) {
            kept.extend_from_slice(page);
            backlog.take_from(&mut kept);
        }
        assert_eq!(kept.len(), 500);
        backlog.return_to(&mut kept);
        assert!(kept == all);
    }

    #[test]
    fn a_number_that_json_cannot_hold_loses_no_finding() {
        let (mut all, mut backlog) = (findings(3000), Backlog::default());
        all[1500].metric.iter_mut().for_each(|metric| metric.value = f64::INFINITY);
        let mut kept = all.clone();
        backlog.take_from(&mut kept);
        assert_eq!(kept.len(), 2000);
        backlog.return_to(&mut kept);
        assert!(kept == all);
    }
}
