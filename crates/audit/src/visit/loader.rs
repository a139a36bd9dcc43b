//! Brings one job of a run to where it can be checked: signed in, loaded, awaited, and in its state.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use pageglass_model::policy::Policy;
use pageglass_model::route::{path_of, route_of};
use pageglass_model::{Failure, Need};
use pageglass_page::Page;
use pageglass_page::drive::Query;
use pageglass_page::emulator::Pins;
use pageglass_page::loader::{Loaded, unexpected_status};
use pageglass_page::modals::HiddenModals;
use pageglass_project::site::PageJob;
use pageglass_session::command::{Context, Isolation};
use pageglass_session::login::Login;
use pageglass_session::setup::{Setup, localize};
use pageglass_session::steps;
use pageglass_session::steps::guards;
use pageglass_session::tabs::landing::names_sign_out;
use pageglass_session::tabs::locator::POLL;
use pageglass_session::vars::Vars;
use serde_json::{Value, json};
use url::Url;

use crate::Plan;
use crate::visit::open_page::{Named, check_open_page};
use crate::visit::result::VisitResult;
use crate::visit::{Approach, Subject, Visit};

const WAIT_FOR_PATIENCE: Duration = Duration::from_secs(15);

pub struct VisitError {
    pub failure: Failure,
    pub http_status: Option<u16>,
    /// For a link that a crawl followed: it leads to no page of the site, which is no fault of the audit.
    pub is_no_page: bool,
}

impl<E: Into<Failure>> From<E> for VisitError {
    fn from(error: E) -> Self {
        Self { failure: error.into(), http_status: None, is_no_page: false }
    }
}

pub struct JobLoader<'a> {
    pub visit: Visit<'a>,
    pub job: &'a PageJob,
    pub policy: &'a Policy,
    pub login: Option<&'a Login>,
    /// Once the first load has shown that its resizes need them, they hold in each later one too.
    pub pins: OnceLock<Pins>,
}

impl JobLoader<'_> {
    pub async fn audit(&self, context: &Context, isolation: Isolation) -> Result<VisitResult, VisitError> {
        let url = self.job.url.clone()?;
        (self.visit.progress)(0.0, "loading");
        match self.job.state {
            Some(_) => self.audit_state(&url, context, isolation).await,
            None => self.audit_as_loaded(&url).await,
        }
    }

    /// A fresh page with the address loaded, its writes stopped and the modals that it opens put aside.
    pub async fn load(&self, url: &Url, width: u32) -> Result<(Page, Loaded), VisitError> {
        self.load_as(url, width, false).await
    }

    /// The same, left as the audit's own page is.
    pub async fn load_replica(&self, url: &Url, width: u32) -> Result<Page, VisitError> {
        let (page, _) = self.open(url, width, false).await?;
        self.see_past_modals(&page, url).await?;
        Ok(page)
    }

    /// The same for a visitor who prefers dark mode.
    pub async fn load_dark(&self, url: &Url, width: u32) -> Result<Page, VisitError> {
        let (page, _) = self.load_as(url, width, true).await?;
        self.refuse_stand_in(&page, url).await?;
        Ok(page)
    }

    async fn load_as(&self, url: &Url, width: u32, is_dark: bool) -> Result<(Page, Loaded), VisitError> {
        let (page, loaded) = self.open(url, width, is_dark).await?;
        self.see_past_modals(&page, url).await?;
        page.modals().allow_new();
        Ok((page, loaded))
    }

    /// Returns whether there were any.
    async fn see_past_modals(&self, page: &Page, url: &Url) -> Result<bool, VisitError> {
        page.write_guard().stop_writes().await?;
        // A story's modal is what it is there to show.
        if self.job.story.is_some() {
            return Ok(false);
        }
        let Some(HiddenModals { asks_consent, content_behind }) = page.modals().hide().await? else {
            return Ok(false);
        };
        if content_behind > 0 {
            return Ok(true);
        }
        if asks_consent && !self.visit.plan.options.as_is {
            let error = format!("{url} shows nothing but a consent dialog until that is answered");
            let hint = "Answer it in a login for --storage-state, or in the steps of a state.";
            return Err(Failure::new(error, hint).into());
        }
        // The modal is all that the page has.
        page.modals().restore().await?;
        Ok(false)
    }

    async fn blank_page(&self, width: u32, is_dark: bool) -> Result<Page, VisitError> {
        let plan = self.visit.plan;
        let (engine, policy, viewport) = (self.visit.engine, self.policy.clone(), plan.viewport_at(width));
        let page = match plan.project.config.contracts.is_empty() {
            true => Page::open(engine, policy, viewport).await?,
            false => Page::open_recording(engine, policy, viewport).await?,
        };
        localize(&page, &plan.project.config).await?;
        self.prepare(&page).await?;
        if is_dark {
            page.emulator().prefer_dark().await?;
        }
        if self.job.story.is_some() {
            page.loader().expect_story();
        }
        self.sign_in(&page).await?;
        Ok(page)
    }

    /// Before its load.
    async fn prepare(&self, page: &Page) -> Result<(), Failure> {
        page.loader().expect_status(self.job.route.expect_status);
        match self.visit.plan.emulated() {
            device if device.is_plain() => Ok(()),
            device => Ok(page.emulator().become_device(device).await?),
        }
    }

    /// After it.
    async fn begin_measuring(&self, page: &Page) -> Result<(), Failure> {
        match self.visit.plan.emulated().is_plain() {
            true => Ok(()),
            false => Ok(Box::pin(page.emulator().measure_as_device()).await?),
        }
    }

    /// A page that answers well is not the error page that was meant.
    async fn check_status(&self, page: &Page, url: &Url) -> Result<(), VisitError> {
        let (status, expected) = (page.navigator().document().status, self.job.route.expect_status);
        let failure = match (status, expected) {
            _ if status == expected => return Ok(()),
            (Some(status @ 400..), _) => {
                let failure = unexpected_status(format!("{url} answered HTTP {status}"), status);
                self.visit.explained(page, failure).await
            }
            (Some(status), Some(expected)) => Failure::new(
                format!("{url} answered HTTP {status}, not the expected {expected}"),
                "Check the path, or leave out --expect-status or the route's expect_status.",
            ),
            _ => return Ok(()),
        };
        Err(VisitError { http_status: status.filter(|status| *status >= 400), ..failure.into() })
    }

    async fn open(&self, url: &Url, width: u32, is_dark: bool) -> Result<(Page, Loaded), VisitError> {
        let (plan, blank) = (self.visit.plan, || self.blank_page(width, is_dark));
        let (mut page, mut loaded, was_left) = Box::pin(self.visit.load_warm(url, blank)).await?;
        // "Thank you, back to the shop in 5 s" is the page that was meant. One that then wants a sign-in was not seen.
        if was_left {
            if !names_sign_out(url.as_str()) {
                self.refuse_stand_in(&page, url).await?;
            }
            let note = format!(
                "a timer leads on to {}, and was held back",
                path_of(&loaded.final_url, self.visit.store.redactor())
            );
            page = self.blank_page(width, is_dark).await?;
            loaded = page.loader().load(url.as_str()).await?;
            page.write_guard().seal().await?;
            loaded.notes.push(note);
        }
        if self.job.route.expect_status.is_some() {
            Box::pin(self.check_status(&page, url)).await?;
        }
        if let Some(selector) = &self.job.route.wait_for {
            match wait_for(&page, selector).await? {
                Some(failure) if !plan.rules.reads(Need::NeverCame) => return Err(failure.into()),
                missed => loaded.never_came.extend(missed.map(|_| selector.clone())),
            }
            loaded.notes = page.loader().stabilize().await?;
        }
        if let Some(ms) = self.job.route.settle_ms.filter(|ms| *ms > 0) {
            tokio::time::sleep(Duration::from_millis(ms)).await;
        }
        self.begin_measuring(&page).await?;
        page.frames().enter_declared_roots().await?;
        page.emulator().follow_resizes(self.pins.get()).await?;
        Ok((page, loaded))
    }

    async fn audit_as_loaded(&self, url: &Url) -> Result<VisitResult, VisitError> {
        let started = Instant::now();
        let (page, loaded) = self.open(url, self.visit.plan.first_viewport().width, false).await?;
        if self.job.depth > 0 && Url::parse(&loaded.final_url).is_ok_and(|last| last.origin() != url.origin())
        {
            return Err(VisitError {
                is_no_page: true,
                ..Failure::new("it redirects to another site", "").into()
            });
        }
        self.refuse_stand_in(&page, url).await?;
        if self.see_past_modals(&page, url).await? {
            self.refuse_stand_in(&page, url).await?;
        }
        let subject = Subject {
            loaded,
            page: &page,
            requested: self.job.name.clone(),
            route: route_of(url, self.visit.store.redactor()),
            state: self.job.state_name().into(),
            approach: Approach::Loaded { url, loader: self },
        };
        Ok(self.visit.check(subject, started).await?)
    }

    async fn audit_state(
        &self,
        url: &Url,
        context: &Context,
        isolation: Isolation,
    ) -> Result<VisitResult, VisitError> {
        let state = self.job.state.clone().unwrap_or_default();
        let plan: Plan = self.visit.plan.for_state(&state.widths);
        let setup = Setup::open(context, isolation).await?;
        self.sign_in(&setup.page).await?;
        self.prepare(&setup.page).await?;
        setup
            .page
            .emulator()
            .set_viewport(plan.viewports.last().copied().unwrap_or(setup.page.viewport()))
            .await?;
        let opened =
            steps::take(&json!({ "cmd": "goto", "url": url.as_str() }), &Vars::new(), &setup.context).await;
        opened.failure.map_or(Ok(()), Err)?;
        Box::pin(self.check_status(&setup.page, url)).await?;
        if let Some(selector) = &self.job.route.wait_for {
            wait_for(&setup.page, selector).await?.map_or(Ok(()), Err)?;
        }
        tokio::time::sleep(Duration::from_millis(self.job.route.settle_ms.unwrap_or_default())).await;
        setup.page.loader().await_content(true).await?;
        self.refuse_stand_in(&setup.page, url).await?;
        let at_load = marks_in(&setup.page).await;
        let lines: Vec<Value> = state.steps.into_iter().map(Value::from).collect();
        setup.run(&format!("the state {}", state.name), &lines, &plan.vars, &Vars::new()).await?;
        let page = setup.context.session.lock().await.page()?;
        self.begin_measuring(&page).await?;
        let mut marks = marks_in(&page).await;
        marks.retain(|mark| !at_load.contains(mark));
        let named = Named {
            requested: &self.job.name,
            route: Some(route_of(url, self.visit.store.redactor())),
            state: &state.name,
            marks: &marks,
        };
        Ok(check_open_page(&setup.context, &Visit { plan: &plan, ..self.visit }, named).await?)
    }

    async fn sign_in(&self, page: &Page) -> Result<(), Failure> {
        if let Some(login) = self.login.filter(|_| self.job.signs_in) {
            login.give_to(page).await?;
        }
        Ok(())
    }
}

async fn marks_in(page: &Page) -> Vec<(String, String)> {
    guards::marks_of(&guards::nodes_of(page).await.unwrap_or_default()).collect()
}

/// Returns what to say if it never came.
async fn wait_for(page: &Page, selector: &str) -> Result<Option<Failure>, Failure> {
    let (query, deadline) = (Query::Selector(selector.to_owned()), Instant::now() + WAIT_FOR_PATIENCE);
    while !page
        .locator()
        .find(&page.locator().top_scope(), &query, false, 0)
        .await?
        .first
        .iter()
        .any(|found| found.brief.is_shown)
    {
        if Instant::now() >= deadline {
            let error = format!("{selector} did not appear within {} s", WAIT_FOR_PATIENCE.as_secs());
            return Ok(Some(Failure::new(error, "Check the page, or the route's wait_for.")));
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(None)
}
