//! How the cause of a finding is looked for.

/// What sort of declaration can be to blame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Diagnosis {
    TooWide,
    TooTall,
    /// A row is too wide to stay one, and must not be taken apart to mend it.
    Wrapped,
    Misplaced,
    /// Text lies on something else.
    Overlap,
    Breakpoint,
    Contrast,
    TextSize,
    TargetSize,
    /// A design has another value.
    NotAsDrawn,
}
