//! How a browser is to be started, and what each of its pages then begins with.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pageglass_model::{Capability, EngineName, Failure};

use crate::proxy::Egress;

#[derive(Default)]
pub struct Options {
    /// The one that was started, of those that were found.
    pub program: Option<PathBuf>,
    pub headed: bool,
    /// For the browser's own command line.
    pub arguments: Vec<String>,
    /// A folder in which driven tabs keep their cookies and storage.
    pub profile: Option<PathBuf>,
    pub stealth: bool,
    /// Of a browser that was running already: driven tabs open in its user's own session.
    pub reuses_session: bool,
    /// It listens on loopback, for a program such as Lighthouse.
    pub opens_port: bool,
    /// Its pages emulate a touch screen, which a claim to have a mouse would undo.
    pub is_for_touch: bool,
    /// How long Chromium may take to start, if not as usual.
    pub start_limit: Option<std::time::Duration>,
    /// Found out once a remote browser is attached.
    pub locality: Locality,
    pub pages: PageDefaults,
}

impl Options {
    /// Refuses the first option that the engine has no way to honour.
    pub fn check_for(&self, engine: EngineName) -> Result<(), Failure> {
        let asked = [
            (Capability::Profile, self.profile.is_some()),
            (Capability::Stealth, self.stealth),
            (Capability::Attach, self.reuses_session),
            (Capability::Lighthouse, self.opens_port),
        ];
        Ok(asked
            .into_iter()
            .filter(|(_, is_asked)| *is_asked)
            .try_for_each(|(part, _)| engine.require(part))?)
    }
}

#[derive(Clone, Default)]
pub struct PageDefaults {
    pub egress: Egress,
    /// Read anew for each page, so that a login that was saved meanwhile counts.
    pub storage_state: Option<PathBuf>,
}

/// Whether the browser shares our loopback.
#[derive(Clone, Default)]
pub struct Locality(Arc<AtomicBool>);

impl Locality {
    /// It cannot reach our proxy, so its pages go without one.
    pub fn is_elsewhere(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn set_elsewhere(&self, is_elsewhere: bool) {
        self.0.store(is_elsewhere, Ordering::Relaxed);
    }
}
