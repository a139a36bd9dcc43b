//! From where a measurement is a warning, and from where it is critical.

use pageglass_model::Severity;

use crate::Hit;

#[derive(Clone, Copy)]
pub struct Limits {
    pub warning: f64,
    critical: f64,
}

impl Limits {
    /// A config that raises only the first raises the second in proportion.
    pub fn of([own, own_critical]: [Option<f64>; 2], [usual, usual_critical]: [f64; 2]) -> Self {
        let warning = own.unwrap_or(usual);
        Self { warning, critical: own_critical.unwrap_or(usual_critical * (warning / usual).max(1.0)) }
    }

    pub fn grade(self, value: f64) -> Option<Severity> {
        [(self.critical, Severity::Critical), (self.warning, Severity::Warning)]
            .into_iter()
            .find_map(|(from, severity)| (value >= from).then_some(severity))
    }

    /// The hit with its measurement, if that reaches a limit.
    pub fn judge(self, value: f64, unit: &str, hit: Hit) -> Option<Hit> {
        let severity = self.grade(value)?;
        let hit = hit.severity(severity).expected(format!("under {} {unit}", self.warning));
        Some(hit.metric(value, self.warning, unit).data("value", value).data("threshold", self.warning))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raised_warning_is_not_overtaken_by_the_usual_critical_limit() {
        let grade = |own, value| Limits::of(own, [1000.0, 3000.0]).grade(value);
        assert_eq!(grade([Some(4000.0), None], 5000.0), Some(Severity::Warning));
        assert_eq!(grade([Some(4000.0), Some(5000.0)], 5000.0), Some(Severity::Critical));
        assert_eq!(grade([Some(10.0), None], 2999.0), Some(Severity::Warning));
        assert_eq!(grade([None, None], 999.0), None);
    }
}
