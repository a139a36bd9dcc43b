//! The scripts that the binary carries into pages.

macro_rules! built {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

pub(crate) const PAGE: &str = concat!(built!("page.js"), "\n//# sourceURL=pageglass://page.js");
pub(crate) const AXE: &str = concat!(built!("axe.min.js"), ";0\n//# sourceURL=pageglass://axe.js");
pub(crate) const WEB_VITALS: &str =
    concat!(built!("web-vitals.js"), "\n;0\n//# sourceURL=pageglass://web-vitals.js");
/// All that watches the page's calls from its own world, as one script: each costs a call for every tab.
pub(crate) const HABITS: &str = concat!(
    include_str!("../js/preload/habits.js"),
    include_str!("../js/preload/listeners.js"),
    include_str!("../js/preload/makers.js"),
    include_str!("../js/preload/seal.js"),
    "//# sourceURL=pageglass://habits.js"
);
pub(crate) const SHADOWS: &str =
    concat!(include_str!("../js/preload/shadows.js"), "//# sourceURL=pageglass://shadows.js");
pub(crate) const DETACHED: &str = include_str!("../js/preload/detached.js");
pub(crate) const TIMERS: &str = concat!(
    include_str!("../js/preload/timers.js"),
    include_str!("../js/preload/viewport.js"),
    include_str!("../js/preload/scrolls.js"),
    "//# sourceURL=pageglass://timers.js"
);
pub(crate) const STEALTH: &str =
    concat!(include_str!("../js/preload/stealth.js"), "//# sourceURL=pageglass://stealth.js");
pub(crate) const UNSEEN: &str =
    concat!(include_str!("../js/preload/unseen.js"), "//# sourceURL=pageglass://unseen.js");
pub(crate) const CHANGES: &str =
    concat!(include_str!("../js/preload/changes.js"), include_str!("../js/preload/widths.js"));
/// A function of a tool's name and its arguments as JSON text.
pub const WEBMCP: &str = include_str!("../js/preload/webmcp.js");

/// The notices that must travel with the embedded third-party code.
pub const LICENSES: &str = concat!(
    "axe-core, unmodified, from https://github.com/dequelabs/axe-core\n\n",
    built!("LICENSE"),
    "\n\n",
    built!("LICENSE-3RD-PARTY.txt"),
    "\n\nweb-vitals, unmodified, from https://github.com/GoogleChrome/web-vitals\n\n",
    built!("web-vitals-LICENSE")
);
