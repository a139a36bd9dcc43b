//! WebKit. WebDriver gives it input and sizes its windows, and its inspector does the rest.

mod browser;
mod console;
mod dialogs;
mod display;
mod driver;
mod history;
mod inspector;
mod interception;
mod network;
mod observing;
mod ports;
mod safari;
mod scripting;
mod steering;
mod storage;
mod tab;
mod watcher;
mod windows;

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use async_trait::async_trait;
use browser::{Browser, Programs};
use futures_util::future::join_all;
use pageglass_model::EngineName;
use safari::Safari;
use tab::{Setup, WebkitTab};

use crate::engine::{Engine, Options, Tab, TabOptions, text_of};
use crate::{Result, locked};

/// The engine that goes with the driver.
pub async fn launch(driver: &Path, options: Options) -> Result<Arc<dyn Engine>> {
    Ok(match driver.file_name().is_some_and(|name| name == "safaridriver") {
        true => Arc::new(Safari::launch(driver, options).await?),
        false => Arc::new(Webkit::launch(driver, options).await?),
    })
}

/// WebKitGTK. A browser has one jar of cookies and one proxy, so each `open` gets a browser of its own.
struct Webkit {
    programs: Programs,
    version: String,
    options: Options,
    /// The one that told the version, until a tab takes it.
    spare: Mutex<Option<Arc<Browser>>>,
    /// None once it is closed.
    started: Mutex<Option<Vec<Weak<Browser>>>>,
}

impl Webkit {
    async fn launch(driver: &Path, options: Options) -> Result<Self> {
        let programs = Programs::find(driver, options.headed)?;
        let first = Arc::new(Browser::start(&programs).await?);
        Ok(Self {
            programs,
            version: first.driver.version.clone(),
            options,
            started: Some(vec![Arc::downgrade(&first)]).into(),
            spare: Some(first).into(),
        })
    }

    async fn fresh_browser(&self) -> Result<Arc<Browser>> {
        if let Some(spare) = locked(&self.spare).take() {
            return Ok(spare);
        }
        let browser = Arc::new(Browser::start(&self.programs).await?);
        let mut started = locked(&self.started);
        let started = started.as_mut().ok_or(crate::Error::BrowserGone)?;
        started.retain(|earlier| earlier.strong_count() > 0);
        started.push(Arc::downgrade(&browser));
        Ok(browser)
    }
}

#[async_trait]
impl Engine for Webkit {
    fn name(&self) -> EngineName {
        EngineName::Webkit
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn is_running(&self) -> bool {
        locked(&self.started).is_some()
    }

    fn process_id(&self) -> Option<u32> {
        locked(&self.started).iter().flatten().find_map(|browser| browser.upgrade()?.process_id)
    }

    fn options(&self) -> &Options {
        &self.options
    }

    async fn open(&self, options: TabOptions) -> Result<Box<dyn Tab>> {
        let TabOptions { viewport, proxy, preload, journal, driving } = options;
        let browser = self.fresh_browser().await?;
        browser.lead_to(proxy);
        let setup = Setup { browser, proxy, preload, driving, conditions: Arc::default() };
        let tab = WebkitTab::first(setup, journal).await?;
        tab.set_viewport(viewport).await?;
        Ok(Box::new(tab))
    }

    async fn close(&self) {
        let started = locked(&self.started).take().into_iter().flatten();
        let running: Vec<_> = started.filter_map(|browser| browser.upgrade()).collect();
        join_all(running.iter().map(|browser| browser.end())).await;
        locked(&self.spare).take();
    }
}
