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
    /// A menu, drawer or dialog shows only in part.
    Trapped,
    /// A box is smaller than it was told to be.
    Squashed,
    BrokenWords,
    /// A line or a field is too tight for its letters.
    TightText,
    /// A sticky box does not stick.
    Unstuck,
    /// A link's target comes to rest behind a bar.
    BehindBar,
    /// Content is painted over a bar as it scrolls past.
    OverBar,
    Breakpoint,
    Contrast,
    TextSize,
    TargetSize,
    /// A design has another value.
    NotAsDrawn,
}

impl Diagnosis {
    /// Text or a target is too small.
    pub fn is_of_size(self) -> bool {
        matches!(self, Self::TextSize | Self::TargetSize)
    }
}
