//! A browser can pace one tab at a time: frames of two that overlap crash it. So further tabs get further browsers.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};

use super::{Chromium, launch, pacer};
use crate::engine::{Engine, Options};
use crate::{cores, locked};

const MAX_ANNEXES: usize = 8;

/// The right to pace a tab in one browser.
pub type Seat = OwnedSemaphorePermit;

/// A browser for paced tabs alone, started by the first of them.
struct Annex {
    seat: Arc<Semaphore>,
    browser: OnceCell<Option<Arc<Chromium>>>,
}

pub struct Seats {
    program: PathBuf,
    own: Arc<Semaphore>,
    /// A driven tab would be lost in a crash, so none is paced beside it.
    has_driven: AtomicBool,
    annexes: Mutex<Vec<Arc<Annex>>>,
}

impl Seats {
    pub fn new(program: &Path) -> Self {
        let own = Semaphore::new(1).into();
        Self { program: program.into(), own, has_driven: false.into(), annexes: Mutex::default() }
    }

    pub fn note_driven(&self) {
        self.has_driven.store(true, Ordering::Relaxed);
    }

    /// With the browser that it is in, unless that is the first. None once there are more tabs than cores can serve.
    pub async fn take(&self, options: &Options) -> Option<(Seat, Option<Arc<Chromium>>)> {
        if !pacer::is_trusted() {
            return None;
        }
        if !self.has_driven.load(Ordering::Relaxed)
            && let Ok(seat) = self.own.clone().try_acquire_owned()
        {
            return Some((seat, None));
        }
        let (seat, annex) = self.in_annex()?;
        let start = || async {
            let options = Options {
                arguments: options.arguments.clone(),
                stealth: options.stealth,
                is_for_touch: options.is_for_touch,
                pages: options.pages.clone(),
                ..Options::default()
            };
            launch::launch(&self.program, options).await.ok().map(Arc::new)
        };
        Some((seat, Some(annex.browser.get_or_init(start).await.clone()?)))
    }

    fn in_annex(&self) -> Option<(Seat, Arc<Annex>)> {
        let annexes = &mut *locked(&self.annexes);
        annexes.retain(|annex| annex.started().is_none_or(|browser| browser.is_running()));
        let most = cores().min(MAX_ANNEXES);
        if annexes.len() < most && annexes.iter().all(|annex| annex.seat.available_permits() == 0) {
            annexes.push(Annex { seat: Semaphore::new(1).into(), browser: OnceCell::new() }.into());
        }
        annexes.iter().find_map(|annex| Some((annex.seat.clone().try_acquire_owned().ok()?, annex.clone())))
    }

    pub async fn close(&self) {
        let annexes = std::mem::take(&mut *locked(&self.annexes));
        let started = annexes.iter().filter_map(|annex| annex.started());
        futures_util::future::join_all(started.map(|browser| browser.close())).await;
    }
}

impl Annex {
    fn started(&self) -> Option<&Arc<Chromium>> {
        self.browser.get()?.as_ref()
    }
}
