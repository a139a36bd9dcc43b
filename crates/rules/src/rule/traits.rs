//! What the rest of the program needs to know of a rule, so that it never asks for its name.

use pageglass_model::{Category, Need, Scope};

use super::Rule;

/// Where a rule differs from what its category and its needs imply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// It runs in the states that exploring opens, which the rest of its category does not.
    RunsInStates,
    /// An opened state is meant to bring this about in the page behind it.
    ExpectedBehindStates,
    /// In an opened state, a hit in the page behind it is the state's doing.
    CountsBehindStates,
    /// A fix that moves things must not make it fire.
    GuardsFixes,
    /// A layout fault can make it fire, and the fix of that then clears it.
    FollowsLayout,
    /// It is not told of a tab that is being watched.
    Advice,
    /// It reports the errors of the page's scripts, which `compare` sets side by side.
    ScriptErrors,
    /// It reports what was logged, so two hits from one line may be two messages.
    Logged,
    /// Every warning is critical on a critical route.
    RisesOnCriticalRoutes,
    /// A 401 or a 403 is critical on a critical route.
    RisesWhereDenied,
    /// It drops from critical to a warning when the content is cut off, which mends nothing.
    SoftenedByClipping,
    /// A component by itself cannot be held to it.
    OfWholePages,
    /// It takes another rule's findings over, so a recheck without it would find those anew.
    AlwaysRechecked,
}

impl Rule {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    fn reads_any(&self, needs: &[Need]) -> bool {
        needs.iter().any(|need| self.reads(*need))
    }

    /// It judges what the page shows, and not how it loaded or what it declares.
    pub fn is_about_looks(&self) -> bool {
        !matches!(self.scope(), Scope::Load | Scope::Page | Scope::Record)
    }

    /// It judges the page or the site as it loads, whatever the state.
    pub fn is_about_the_load(&self) -> bool {
        use Need::{DeadPopups, DeadTooltips, Head, HoverMenus, Memory, SourceMaps, Statements, Theme};
        self.scope() == Scope::Load
            || self.reads_any(&[
                Memory,
                DeadPopups,
                DeadTooltips,
                HoverMenus,
                Head,
                Theme,
                Statements,
                SourceMaps,
            ])
            || self.category == Category::Security
    }

    /// Those that compare widths or read the site's files have nothing to add in an opened state.
    pub fn runs_in_states(&self) -> bool {
        use Category::{Accessibility, Content, Layout, Runtime};
        use Need::{Anchors, Arrangements, DeadPopups, DeadTooltips, HoverMenus, Oddities, Statements};
        (matches!(self.category, Layout | Accessibility | Runtime | Content) || self.has(Trait::RunsInStates))
            && !matches!(self.scope(), Scope::Load | Scope::Page | Scope::Trial)
            && !self.reads_any(&[
                Anchors,
                Arrangements,
                Oddities,
                Statements,
                DeadPopups,
                DeadTooltips,
                HoverMenus,
            ])
    }

    /// Around a story, the document, its server and most of its scripts are Storybook's. Its words and its links
    /// are samples, and it may be empty.
    pub fn runs_on_stories(&self) -> bool {
        use Need::{Blocked, Breaches, Cascade, DeadLinks, Fillers, Head, Logged, NeverCame, OutwardLinks};
        use Need::{Paint, Prose, Statements, Theme, Traffic};
        let is_of_components = match self.category {
            Category::Seo | Category::Performance => false,
            Category::Security => self.reads_any(&[OutwardLinks, Logged]),
            Category::Network => {
                self.has(Trait::RunsInStates) || self.reads_any(&[Blocked, Breaches, Traffic])
            }
            _ => !self.has(Trait::OfWholePages),
        };
        is_of_components
            && !self
                .reads_any(&[Paint, NeverCame, Head, Prose, Theme, Cascade, Statements, Fillers, DeadLinks])
    }

    /// A low screen can make it fire for what is fixed or opens.
    pub fn runs_on_low_screens(&self) -> bool {
        self.scope() == Scope::Sweep && self.reads_any(&[Need::Cuts, Need::Covers, Need::Collisions])
    }

    /// An open menu may push the page about.
    pub fn counts_behind_states(&self) -> bool {
        self.has(Trait::CountsBehindStates)
            || (self.category == Category::Layout && !self.has(Trait::ExpectedBehindStates))
    }

    pub fn is_advice(&self) -> bool {
        matches!(self.category, Category::Security | Category::Performance) || self.has(Trait::Advice)
    }
}
