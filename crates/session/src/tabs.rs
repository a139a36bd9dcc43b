//! The tabs that verbs drive, and what their driver has been told of them so far.

pub mod effects;
pub mod history;
pub mod landing;
pub mod locator;

mod roles;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use history::History;
use pageglass_engine::engine::{DialogPolicy, Driving, Engine, Opened};
use pageglass_model::policy::{Endpoint, Policy};
use pageglass_model::redact::Redactor;
use pageglass_model::tree::{Tree, Uid};
use pageglass_model::{Failure, Viewport};
use pageglass_page::Page;
use pageglass_page::drive::{Mark, Scope, Uids};
use pageglass_project::target::Target;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

/// Past this, a page's further popups are closed as they open.
const MAX_TABS: usize = 30;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdicts {
    #[default]
    #[value(alias = "on")]
    #[serde(alias = "on")]
    Auto,
    Off,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dialogs {
    #[default]
    Accept,
    Dismiss,
    Manual,
}

/// What a flow or a replay holds its steps to.
#[derive(Debug, Clone, Default)]
pub struct Limits {
    /// With a list, nothing else is contacted, and `goto` adds nothing to it.
    pub origins: Option<Vec<Endpoint>>,
    pub forbids_scripts: bool,
    /// How long a target or an assertion is waited for. Someone at the prompt is answered at once.
    pub patience: Duration,
}

pub struct OpenTab {
    pub id: u32,
    pub page: Arc<Page>,
    /// The document that `frame` chose, or else the top one.
    pub scope: Scope,
    /// The tree and the journal as they were last reported.
    seen: Option<Tree>,
    told: Mark,
    /// What `diff` compares with, and which of the tab's documents it is of.
    pub inspected: Option<(u32, Tree)>,
    /// How often each node has changed with no action under way.
    pub(crate) restless: HashMap<Uid, u32>,
}

pub struct Session {
    pub tabs: Vec<OpenTab>,
    pub history: History,
    pub limits: Limits,
    /// Files and folders that `goto` serves.
    pub served: Vec<Target>,
    /// The config's login was taken or declined, or is not `goto`'s to take.
    pub is_login_settled: bool,
    current: u32,
    last_tab: u32,
    driving: Driving,
    popups: mpsc::UnboundedReceiver<Opened>,
    uids: Uids,
    /// Those of tabs that have closed.
    secrets: BTreeSet<String>,
    redactor: Redactor,
}

impl Session {
    pub fn new(dialogs: Dialogs, redactor: Redactor) -> Self {
        let (opened, popups) = mpsc::unbounded_channel();
        let session = Self {
            tabs: Vec::new(),
            history: History::default(),
            limits: Limits::default(),
            served: Vec::new(),
            is_login_settled: false,
            current: 0,
            last_tab: 0,
            driving: Driving { dialogs: Arc::new(Mutex::new(DialogPolicy::Dismiss)), popups: opened },
            popups,
            uids: Uids::default(),
            redactor,
            secrets: BTreeSet::new(),
        };
        session.answer_dialogs(dialogs, None);
        session
    }

    pub fn answer_dialogs(&self, dialogs: Dialogs, reply: Option<String>) {
        *self.driving.dialogs.lock().unwrap_or_else(PoisonError::into_inner) = match dialogs {
            Dialogs::Accept => DialogPolicy::Accept(reply),
            Dialogs::Dismiss => DialogPolicy::Dismiss,
            Dialogs::Manual => DialogPolicy::Manual,
        };
    }

    /// On an open page, a flag that changes the policy is a step like any other.
    pub fn follow_dialog_flag(&mut self, dialogs: Dialogs) {
        let before = self.dialog_policy();
        self.answer_dialogs(dialogs, None);
        if let Some(page) = self.page().ok().filter(|_| self.dialog_policy() != before) {
            self.history.begin("dialog", serde_json::json!({ "policy": dialogs }));
            self.history.commit(page.url());
        }
    }

    fn dialog_policy(&self) -> DialogPolicy {
        self.driving.dialogs.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn tab(&mut self) -> Result<&mut OpenTab, Failure> {
        self.tabs.iter_mut().find(|tab| tab.id == self.current).ok_or_else(no_page)
    }

    pub fn page(&self) -> Result<Arc<Page>, Failure> {
        self.tabs.iter().find(|tab| tab.id == self.current).map(|tab| tab.page.clone()).ok_or_else(no_page)
    }

    /// Opens the first tab. A list of origins among the limits takes the place of `policy`.
    pub(crate) async fn open(&mut self, engine: &dyn Engine, policy: Policy) -> Result<Arc<Page>, Failure> {
        let policy = self.limits.origins.clone().map_or(policy, Policy::lockdown);
        let page =
            Page::open_driven(engine, policy, Viewport::DESKTOP, self.driving.clone(), self.uids.clone());
        self.current = self.add(page.await?);
        self.history.first_dialogs = Some(self.dialog_policy());
        self.page()
    }

    pub(crate) async fn join_open_tabs(&mut self, engine: &dyn Engine) -> Result<(), Failure> {
        let known: Vec<_> = self.tabs.iter().map(|tab| tab.page.tab().top_frame()).collect();
        let joined = Page::join_open_tabs(engine, &known, &self.driving, &self.uids).await?;
        for page in joined.into_iter().take(MAX_TABS.saturating_sub(known.len())) {
            let id = self.add(page);
            self.current = if self.page().is_ok() { self.current } else { id };
        }
        Ok(())
    }

    pub(crate) fn page_of(&self, id: u32) -> Result<Arc<Page>, Failure> {
        Ok(self.tabs[self.position_of(id)?].page.clone())
    }

    /// A blank tab with the same cookies, which becomes the current one.
    pub async fn open_another(&mut self) -> Result<Arc<Page>, Failure> {
        let page = self.page()?;
        if self.tabs.len() >= MAX_TABS {
            return Err(Failure::new(
                format!("{MAX_TABS} tabs are open"),
                "Close one with `tabs --close ID`.",
            ));
        }
        self.current = self.add(page.adopt(page.tab().open_beside().await?).await);
        self.page()
    }

    fn add(&mut self, page: Page) -> u32 {
        self.last_tab += 1;
        self.tabs.push(OpenTab {
            id: self.last_tab,
            scope: page.locator().top_scope(),
            page: Arc::new(page),
            seen: None,
            told: Mark::default(),
            inspected: None,
            restless: HashMap::new(),
        });
        self.last_tab
    }

    pub fn current_tab(&self) -> u32 {
        self.current
    }

    pub async fn switch_to(&mut self, id: u32) -> Result<(), Failure> {
        self.position_of(id)?;
        self.current = id;
        Ok(self.page()?.tab().bring_to_front().await?)
    }

    /// If it was the current one, the tab opened before it takes its place.
    pub fn close_tab(&mut self, id: u32) -> Result<(), Failure> {
        let index = self.position_of(id)?;
        self.secrets.extend(self.tabs.remove(index).page.secrets().known());
        if id == self.current {
            self.current = self.tabs.get(index.saturating_sub(1)).map_or(0, |tab| tab.id);
        }
        if self.tabs.is_empty() {
            self.history.forget_steps();
            self.history.earlier_tabs = self.last_tab;
            self.is_login_settled = false;
        }
        Ok(())
    }

    fn position_of(&self, id: u32) -> Result<usize, Failure> {
        let position = self.tabs.iter().position(|tab| tab.id == id);
        position
            .ok_or_else(|| Failure::new(format!("there is no tab {id}"), "`tabs` lists those that are open."))
    }

    /// Closes every tab. Their cookies go with them, and no uid comes back.
    pub fn close(&mut self) {
        while let Some(id) = self.tabs.last().map(|tab| tab.id) {
            let _ = self.close_tab(id);
        }
        while self.popups.try_recv().is_ok() {}
        self.served.clear();
        self.history.forget_steps();
    }

    pub fn interrupt(&self) {
        self.page().iter().for_each(|page| page.tab().interrupt());
    }

    /// Every secret that was typed, or seen in a field, a cookie or a header.
    pub fn secrets(&self) -> Vec<String> {
        let of_tabs = self.tabs.iter().flat_map(|tab| tab.page.secrets().known());
        of_tabs.chain(self.secrets.iter().cloned()).chain(self.history.secrets().values().cloned()).collect()
    }

    pub fn redactor(&self) -> Redactor {
        self.redactor.knowing(self.secrets())
    }
}

fn no_page() -> Failure {
    Failure::new("no page is open", "Open one with `goto URL`.")
}
