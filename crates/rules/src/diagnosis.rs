//! How the cause of a finding is looked for.

use pageglass_model::Finding;

/// What sort of declaration can be to blame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    TooWide,
    TooTall,
    Misplaced,
    Breakpoint,
    Contrast,
    TextSize,
    TargetSize,
    /// A design has another value.
    NotAsDrawn,
}

impl Kind {
    pub fn of(finding: &Finding) -> Option<Self> {
        Some(match (finding.rule.as_str(), finding.data.get("side").and_then(|side| side.as_str())) {
            ("contrast_low", _) => Self::Contrast,
            ("text_tiny", _) => Self::TextSize,
            ("tap_target_small", _) => Self::TargetSize,
            ("layout_small_range", _) => Self::Breakpoint,
            ("design_position_drift", _) => Self::Misplaced,
            (rule, _) if rule.starts_with("design_") && finding.data.contains_key("css") => Self::NotAsDrawn,
            (_, Some("left" | "right")) => Self::TooWide,
            (_, Some(_)) => Self::TooTall,
            (rule, None) if rule.starts_with("layout_") => Self::Misplaced,
            _ => return None,
        })
    }
}

pub fn has_css_cause(finding: &Finding) -> bool {
    finding.selector.is_some() && Kind::of(finding).is_some()
}
