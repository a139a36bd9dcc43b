//! What each engine cannot do. The table in the docs is made from this.

use crate::{EngineName, Failure, Need};

impl EngineName {
    pub fn has(self, capability: Capability) -> bool {
        self == Self::Chromium || capability.others().contains(&self)
    }

    pub fn require(self, capability: Capability) -> Result<(), Lack> {
        if self.has(capability) { Ok(()) } else { Err(Lack(self, capability)) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0} cannot {action}", action = .1.action())]
pub struct Lack(pub EngineName, pub Capability);

impl From<Lack> for Failure {
    fn from(lack: Lack) -> Self {
        let able: Vec<_> = EngineName::ALL
            .iter()
            .filter(|engine| **engine != lack.0 && engine.has(lack.1))
            .map(|engine| engine.name())
            .collect();
        Self::new(lack.to_string(), format!("Use --engine {}.", able.join(" or "))).blocking()
    }
}

macro_rules! capabilities {
    ($($name:ident: $action:literal, [$($engine:ident),*], [$($need:ident),*];)+) => {
        /// What only some engines can do. Chromium can do them all.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Capability { $($name),+ }

        impl Capability {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// Completes "it cannot …".
            pub fn action(self) -> &'static str {
                match self { $(Self::$name => $action),+ }
            }

            fn others(self) -> &'static [EngineName] {
                match self { $(Self::$name => &[$(EngineName::$engine),*]),+ }
            }

            /// The artifacts that cannot be gathered without it.
            pub fn needs(self) -> &'static [Need] {
                match self { $(Self::$name => &[$(Need::$need),*]),+ }
            }
        }
    };
}

// What it is, the engines besides Chromium that have it, and the artifacts that need it.
capabilities! {
    Inspection: "watch a page's console, requests and frames", [Firefox, Webkit],
        [LoadRequests, Console, Exceptions, Requests, Logged, Habits, Statements, SourceMaps];
    BrowserIssues: "tell of its own objections to a page", [], [Issues];
    Vitals: "time the largest paint and layout shifts", [], [Vitals];
    ScriptTimes: "time scripts", [], [LongTasks];
    Heap: "measure the heap", [], [Memory];
    Trace: "record a performance trace", [], [];
    Lighthouse: "be driven by Lighthouse", [], [];
    Pdf: "print to PDF", [Firefox], [];
    Downloads: "save a download", [], [];
    Interception: "mock, abort or hold back requests", [Firefox, Webkit], [DeadPopups, DeadTooltips, Traps];
    Bodies: "give the bodies of requests and responses", [Firefox, Webkit], [];
    Popups: "follow a popup", [Firefox, Webkit], [];
    FileChooser: "answer a file chooser that a script opens", [Firefox], [];
    ColorScheme: "emulate a colour scheme", [Webkit], [DarkText];
    ReducedMotion: "emulate reduced motion", [Webkit], [CalmMovers];
    ForcedColors: "emulate forced colours", [], [];
    Device: "emulate a device's touch, scale and mobile mode", [], [];
    UserAgent: "emulate a user agent", [Firefox, Webkit], [];
    Locale: "emulate a locale or a time zone", [Firefox], [];
    Geolocation: "emulate a position", [], [];
    Throttling: "throttle the network or the CPU", [], [];
    Profile: "keep a persistent profile", [], [];
    Attach: "be attached to with --connect", [], [];
    Stealth: "hide the signs of automation", [], [];
}

impl Capability {
    pub fn for_need(need: Need) -> Option<Self> {
        Self::ALL.iter().copied().find(|capability| capability.needs().contains(&need))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lack_names_the_engines_that_can() {
        let failure = Failure::from(EngineName::Webkit.require(Capability::Pdf).expect_err("it has no PDF"));
        assert_eq!(failure.error, "webkit cannot print to PDF");
        assert_eq!(failure.hint, "Use --engine chromium or firefox.");
    }
}
