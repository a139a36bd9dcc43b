//! The ways to come by a page.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::{Driving, Engine, FrameId, Opened, Options, TabOptions, World};
use pageglass_engine::journal::Journal;
use pageglass_engine::remote::locality;
use pageglass_model::policy::Policy;
use pageglass_model::{Failure, Viewport};

use super::Page;
use crate::development::{TOOLS, UPDATES};
use crate::drive::Uids;
use crate::scripts;
use crate::storage_state::StorageState;

impl Page {
    pub async fn open(engine: &dyn Engine, policy: Policy, viewport: Viewport) -> Result<Self> {
        Self::start(engine, policy, viewport, None, Journal::default(), Uids::default()).await
    }

    /// One whose journal has the traffic, and whose bodies can be asked for.
    pub async fn open_recording(engine: &dyn Engine, policy: Policy, viewport: Viewport) -> Result<Self> {
        Self::start(engine, policy, viewport, None, Journal::driven(), Uids::default()).await
    }

    pub async fn open_driven(
        engine: &dyn Engine,
        policy: Policy,
        viewport: Viewport,
        driving: Driving,
        uids: Uids,
    ) -> Result<Self> {
        Self::start(engine, policy, viewport, Some(driving), Journal::driven(), uids).await
    }

    async fn start(
        engine: &dyn Engine,
        policy: Policy,
        viewport: Viewport,
        driving: Option<Driving>,
        journal: Journal,
        uids: Uids,
    ) -> Result<Self> {
        let Options { stealth, reuses_session, pages, .. } = engine.options();
        if *reuses_session && driving.is_some() && policy.is_lockdown() {
            let error = "a page cannot be held to a list of origins in a reused session";
            return Err(Failure::new(
                error,
                "Leave --reuse-session out, and bring the login with --storage-state.",
            )
            .into());
        }
        if !engine.takes_proxy() && (policy.is_lockdown() || pages.egress.named_proxy().is_some()) {
            let error =
                "--lockdown and --proxy cannot hold in this browser, whose driver cannot give it a proxy";
            return Err(Failure::new(error, "Leave them out, or use another --engine.").blocking().into());
        }
        locality::check_page(engine.options(), &policy)?;
        let login = pages.storage_state.as_deref().map(StorageState::read).transpose()?;
        let proxy = locality::start_proxy(engine, policy).await?;
        let mut preload = vec![
            (World::Page, scripts::TIMERS),
            (World::Page, scripts::HABITS),
            (World::Page, scripts::SHADOWS),
            (World::Isolated, scripts::CHANGES),
            (World::Isolated, TOOLS),
        ];
        preload.push((World::Page, if driving.is_some() { scripts::UNSEEN } else { UPDATES }));
        preload.extend(stealth.then_some((World::Page, scripts::STEALTH)));
        let options =
            TabOptions { viewport, proxy: proxy.address(), preload, journal: journal.clone(), driving };
        let page = Self::around(
            Opened { tab: engine.open(options).await?, journal },
            Arc::new(proxy),
            uids,
            viewport,
        );
        if let Some(login) = login {
            page.storage.add(&login).await?;
        }
        Ok(page)
    }

    /// The tabs that the owner of a reused session has open, as they are.
    pub async fn join_open_tabs(
        engine: &dyn Engine,
        known: &[FrameId],
        driving: &Driving,
        uids: &Uids,
    ) -> Result<Vec<Self>> {
        let (proxy, viewport) =
            (Arc::new(locality::start_proxy(engine, Policy::default()).await?), Viewport::DESKTOP);
        let (journal, driving) = (Journal::driven(), Some(driving.clone()));
        let options = TabOptions { viewport, proxy: proxy.address(), preload: Vec::new(), journal, driving };
        let joined = engine.join(known, options).await?.into_iter();
        Ok(joined.map(|opened| Self::around(opened, proxy.clone(), uids.clone(), viewport)).collect())
    }

    /// Makes a page of a tab that was opened beside this one. It takes this one's viewport.
    pub async fn adopt(&self, opened: Opened) -> Self {
        let page =
            Self::around(opened, self.core.proxy.clone(), self.locator.uids(), self.emulator.viewport());
        // It may have closed itself already, which its journal tells.
        let _ = page.core.tab.set_viewport(self.emulator.viewport()).await;
        page
    }
}
