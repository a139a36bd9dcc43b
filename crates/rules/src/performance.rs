pub mod cls;
pub mod lcp;

use pageglass_model::Severity;

fn graded(value: f64, warning_from: f64, critical_from: f64) -> Option<Severity> {
    [(critical_from, Severity::Critical), (warning_from, Severity::Warning)]
        .into_iter()
        .find_map(|(from, severity)| (value >= from).then_some(severity))
}
