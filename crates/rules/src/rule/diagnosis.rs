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
    /// What scrolls past a bar shows through it.
    ClearBar,
    /// A pane and the page around it both scroll.
    DoubleScroll,
    /// An image has lost its aspect ratio.
    Distorted,
    Breakpoint,
    Contrast,
    TextSize,
    TargetSize,
    /// A design has another value.
    NotAsDrawn,
}

impl Diagnosis {
    pub fn shows_on_scrolling(self) -> bool {
        matches!(self, Self::Unstuck | Self::BehindBar | Self::OverBar | Self::ClearBar)
    }

    /// The same fault is at other widths too, in a degree too slight to report.
    pub fn has_degrees(self) -> bool {
        matches!(self, Self::Squashed | Self::BrokenWords | Self::TightText | Self::Distorted)
    }

    /// Text or a target is too small.
    pub fn is_of_size(self) -> bool {
        matches!(self, Self::TextSize | Self::TargetSize)
    }
}
