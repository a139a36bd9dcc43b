//! Finds, opens and sizes the browser's windows.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::select_ok;
use pageglass_model::{Failure, Viewport};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::browser::{Browser, START_DEADLINE};
use super::display::WINDOW_CORNER;
use super::driver::POLL_PAUSE;
use super::inspector::Inspector;
use super::scripting::HIDE_SCROLLBARS;
use super::tab::{Setup, WebkitTab};
use super::text_of;
use super::watcher::TOP;
use crate::engine::{Opened, World};
use crate::journal::{Event, Journal};
use crate::transport::parse;
use crate::{Error, Result, locked};

/// The inspector numbers windows as they come, and the WebDriver session too.
const FIRST_WINDOW: u32 = 1;
const SECOND_WINDOW: u32 = 3;
/// How many windows may have come unseen.
const MOST_SKIPPED: u32 = 8;
/// After this, a height that is still wrong is put down to the toolbar.
const RESIZE_PATIENCE: Duration = Duration::from_millis(400);
const RESIZE_DEADLINE: Duration = Duration::from_secs(20);
/// A link that is to open in another window may turn out to open none.
const POPUP_PATIENCE: Duration = Duration::from_secs(3);

impl Browser {
    /// Once WebDriver has come, the inspector no longer lists windows. So this one is marked, and then looked for.
    async fn inspector_of(&self, window: &str) -> Result<Arc<Inspector>> {
        if window == self.driver.first_window {
            return Inspector::attach(self.inspector_port, FIRST_WINDOW).await;
        }
        let taken = locked(&self.inspected).clone();
        let mark = format!("globalThis[{}]", json!(window));
        let attempt = async |number| {
            let inspector = Inspector::attach(self.inspector_port, number).await?;
            let is_marked = json!({ "expression": format!("{mark} && delete {mark}") });
            while inspector.call(None, "Runtime.evaluate", is_marked.clone()).await?["result"]["value"]
                != true
            {
                sleep(POLL_PAUSE * 4).await;
            }
            Ok::<_, Error>((number, inspector))
        };
        let last = taken.iter().copied().max().unwrap_or(SECOND_WINDOW) + MOST_SKIPPED;
        let numbers = (SECOND_WINDOW..=last).filter(|number| !taken.contains(number));
        let mut search = select_ok(numbers.map(|number| attempt(number).boxed()));
        loop {
            // A popup's first document takes the mark with it when it goes.
            let marking = json!({ "script": format!("{mark} = true"), "args": [] });
            if let Err(error @ (Error::Closed | Error::BrowserGone)) =
                self.driver.post(window, "/execute/sync", marking).await
            {
                return Err(error);
            }
            if let Ok(found) = timeout(RESIZE_PATIENCE, &mut search).await {
                let (number, inspector) = found?.0;
                locked(&self.inspected).push(number);
                return Ok(inspector);
            }
        }
    }
}

impl WebkitTab {
    pub async fn first(setup: Setup, journal: Journal) -> Result<Self> {
        let window = setup.browser.driver.first_window.clone();
        setup.browser.windows.lock().await.push(window.clone());
        Self::in_window(setup, journal, window).await
    }

    pub(super) async fn beside(&self, setup: Setup, journal: Journal) -> Result<Self> {
        let mut windows = self.watcher.setup.browser.windows.lock().await;
        let window = text_of(&self.command("/window/new", json!({ "type": "window" })).await?["handle"]);
        windows.push(window.clone());
        drop(windows);
        Self::in_window(setup, journal, window).await
    }

    async fn in_window(setup: Setup, journal: Journal, window: String) -> Result<Self> {
        let found = timeout(START_DEADLINE, setup.browser.inspector_of(&window)).await;
        let inspector = found.map_err(|_| Error::Unresponsive(START_DEADLINE.as_secs()))??;
        Self::around(setup, journal, window, inspector).await
    }

    /// The window's size is set, and the page's follows in its own time.
    pub(super) async fn fit(&self, viewport: Viewport) -> Result<()> {
        let Viewport { width, height } = viewport;
        let (deadline, mut toolbar) = (Instant::now() + RESIZE_DEADLINE, *locked(&self.toolbar_height));
        let (x, y) = self.watcher.setup.browser.has_own_screen.then_some(WINDOW_CORNER).unzip();
        loop {
            let mut rect = json!({ "width": width, "height": height + toolbar });
            if locked(&self.viewport).replace(viewport).is_none() {
                (rect["x"], rect["y"]) = (json!(x), json!(y));
            }
            self.command("/window/rect", rect).await?;
            let patience = Instant::now() + RESIZE_PATIENCE;
            let mut size = self.inner_size().await?;
            while size != viewport && Instant::now() < patience {
                sleep(POLL_PAUSE).await;
                size = self.inner_size().await?;
            }
            if size == viewport {
                *locked(&self.toolbar_height) = toolbar;
                return Ok(());
            }
            if Instant::now() > deadline {
                let error =
                    format!("webkit's window stays {}x{}, not {width}x{height}", size.width, size.height);
                return Err(Failure::new(error, "Choose another size, or use --engine chromium.").into());
            }
            if size.width == width {
                toolbar = (height + toolbar).saturating_sub(size.height);
            }
        }
    }

    /// A download puts a bar into the window.
    pub(super) async fn refit(&self) -> Result<()> {
        let was_resized = std::mem::take(&mut locked(&self.watcher.known).was_resized);
        let viewport = locked(&self.viewport).filter(|_| was_resized && self.watcher.setup.driving.is_some());
        match viewport {
            Some(viewport) if self.inner_size().await? != viewport => self.fit(viewport).await,
            _ => Ok(()),
        }
    }

    /// So that the action that opened a popup tells of it.
    pub(super) async fn await_popup(&self) -> Result<()> {
        let setup = &self.watcher.setup;
        if !std::mem::take(&mut locked(&self.watcher.known).expects_popup) || setup.driving.is_none() {
            return Ok(());
        }
        let deadline = Instant::now() + POPUP_PATIENCE;
        while !self.guarded(|| follow_popups(setup)).await? && Instant::now() < deadline {
            sleep(POLL_PAUSE * 4).await;
        }
        Ok(())
    }

    async fn inner_size(&self) -> Result<Viewport> {
        const SIZE: &str = "JSON.stringify({ width: innerWidth, height: innerHeight })";
        let size = match self.watcher.journal.read(|state| state.documents) {
            0 => self.text_from(TOP, World::Page, SIZE).await,
            _ => self.text_from(TOP, World::Isolated, &format!("{HIDE_SCROLLBARS}{SIZE}")).await,
        };
        parse(&size?.unwrap_or_default())
    }
}

/// WebKit has no event for a popup, which is therefore joined late: its console is told again, but not its requests.
/// Says whether there was one.
async fn follow_popups(setup: &Setup) -> Result<bool> {
    let Some(driving) = &setup.driving else { return Ok(false) };
    let mut windows = setup.browser.windows.lock().await;
    let known = windows.len();
    for window in setup.browser.driver.windows().await? {
        if windows.contains(&window) {
            continue;
        }
        windows.push(window.clone());
        let journal = Journal::driven();
        // It may have closed itself already.
        let Ok(tab) = WebkitTab::in_window(setup.clone(), journal.clone(), window).await else { continue };
        let url = tab.text_from(TOP, World::Page, "location.href").await.ok().flatten().unwrap_or_default();
        if journal.read(|state| state.documents == 0) && url != "about:blank" {
            locked(&tab.watcher.known).history.commit(&url);
            tab.watcher.note_visit(&url);
            journal.record(Event::Committed { url });
        }
        let _ = driving.popups.send(Opened { tab: Box::new(tab), journal });
    }
    Ok(windows.len() > known)
}
