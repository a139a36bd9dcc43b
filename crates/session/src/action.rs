//! The course of every action: find the target, reach it, send the input, and tell what came of it.

mod account;
mod obstacle;
mod read_back;
mod verdict;

use std::sync::Arc;
use std::time::Duration;

use pageglass_engine::Error;
use pageglass_engine::engine::{FrameId, Modifiers, Pointer};
use pageglass_model::Failure;
use pageglass_page::Page;
use pageglass_page::drive::{Aim, Field, Located, Mark, Obstacle, ObstacleKind, OnMiss};
use pageglass_report::answer::Answer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

pub use crate::action::obstacle::Refusal;
pub use crate::action::read_back::ReadBack;
pub use crate::action::verdict::Kept;
use crate::command::{CatchUp, Context};
use crate::tabs::effects::Effects;
use crate::tabs::locator::{Locator, POLL};
use crate::tabs::{Session, Verdicts};

const COVER_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnIntercept {
    Refuse,
    Wait,
    Dispatch,
}

// What every action takes. A doc comment here would become each one's description.
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default, Clone, Copy)]
#[serde(default)]
pub struct ActionOptions {
    #[arg(skip)]
    #[schemars(skip)]
    #[serde(skip_serializing)]
    verdict: Option<Verdicts>,

    /// If the target is covered: refuse, wait up to 5 s, or press on the cover [default: refuse]
    #[arg(long, value_enum)]
    #[schemars(skip)]
    on_intercept: Option<OnIntercept>,
}

impl ActionOptions {
    fn checks(self, context: &Context) -> bool {
        self.verdict.map_or(context.options.checks_verdicts, |verdicts| verdicts == Verdicts::Auto)
    }

    pub fn catch_up(self, context: &Context) -> CatchUp {
        if self.checks(context) { CatchUp::Everything } else { CatchUp::Incidents }
    }
}

/// What an element is reached for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Pointing,
    Pressing,
    Typing,
}

pub struct Action<'a> {
    pub session: &'a mut Session,
    pub page: Arc<Page>,
    context: &'a Context,
    manner: ActionOptions,
    started: Instant,
    since: Mark,
    frame: FrameId,
    is_watched: bool,
    target: Option<Located>,
    pending: Vec<String>,
    /// What scrolling and pointing set off, before the press.
    on_approach: Vec<Effects>,
    /// Where a press went instead of to its target.
    stray: Option<Obstacle>,
    pub read_back: Option<ReadBack>,
    /// For an action on several controls, the worst of their outcomes.
    pub kept: Option<Kept>,
    /// Whether moving the focus is an effect of this action, and not a by-product.
    pub is_for_focus: bool,
    pub has_scrolled: bool,
    /// What it does may show in neither the tree nor the markup.
    pub is_opaque: bool,
}

/// Input that ends its page, or that a dialog holds up, has arrived all the same.
pub fn sent(outcome: pageglass_engine::Result<()>) -> Result<(), Error> {
    outcome.or_else(|error| match error {
        Error::DialogOpen | Error::Closed | Error::Navigated => Ok(()),
        other => Err(other),
    })
}

/// A refusal is a reply too.
pub async fn reply(work: impl Future<Output = Result<Answer, Refusal>>) -> Result<Answer, Failure> {
    Ok(work.await.unwrap_or_else(|refusal| *refusal.0))
}

impl<'a> Action<'a> {
    pub fn begin(
        session: &'a mut Session,
        context: &'a Context,
        manner: ActionOptions,
    ) -> Result<Self, Failure> {
        let (page, frame) = (session.page()?, session.tab()?.scope.frame.clone());
        Ok(Self {
            since: page.watcher().mark(),
            started: Instant::now(),
            session,
            page,
            context,
            manner,
            frame,
            is_watched: false,
            target: None,
            pending: Vec::new(),
            on_approach: Vec::new(),
            stray: None,
            read_back: None,
            kept: None,
            is_for_focus: false,
            has_scrolled: false,
            is_opaque: false,
        })
    }

    pub fn checks(&self) -> bool {
        self.manner.checks(self.context)
    }

    pub async fn locate(&mut self, locator: &Locator) -> Result<Located, Refusal> {
        self.page.journal().wait(Instant::now(), |_| true).await?;
        Ok(self.session.locate_or_miss(locator).await?)
    }

    /// The control that the locator means, and what it holds.
    pub async fn locate_control(&mut self, locator: &Locator) -> Result<(Located, Field), Refusal> {
        let named = self.locate(locator).await?;
        let gone = || Refusal::obstructed(&named, Obstacle { kind: ObstacleKind::Gone, by: None });
        self.page.driver().control_for(&named).await?.ok_or_else(gone)
    }

    /// Scrolls to the element, and gives the point at which a person could press it.
    pub async fn reach(&mut self, element: &Located, purpose: Purpose) -> Result<(f64, f64), Refusal> {
        let aim = Aim {
            needs_enabled: purpose != Purpose::Pointing,
            forces: self.manner.on_intercept == Some(OnIntercept::Dispatch),
            is_for_typing: purpose == Purpose::Typing,
        };
        let waits = self.manner.on_intercept == Some(OnIntercept::Wait);
        let deadline = Instant::now() + if waits { COVER_PATIENCE } else { self.session.limits.patience };
        loop {
            match self.page.driver().aim(element, aim).await? {
                Ok(point) => return Ok(point),
                Err(obstacle) if Instant::now() >= deadline || obstacle.kind == ObstacleKind::Gone => {
                    return Err(Refusal::obstructed(element, obstacle));
                }
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
    }

    /// Moves the pointer there and lets the page answer, so that a tooltip is not taken for the press's effect.
    /// Returns whether anything came of it.
    pub async fn approach(&mut self, element: &Located, point: (f64, f64)) -> Result<bool, Error> {
        if !self.checks() {
            return Ok(false);
        }
        let page = self.page.clone();
        let moves = [(Pointer::Move, point)];
        self.watch(Some(element)).await?;
        sent(page.tab().point(&moves, Modifiers::default()).await)?;
        let is_still = page.watcher().is_still(&self.frame, &self.since).await.unwrap_or(false);
        if !is_still {
            self.rest().await?;
        }
        let effects = self.session.effects(self.context.workspace(), true).await;
        let has_stirred = !is_still || !effects.changes().is_empty();
        self.since = page.watcher().mark();
        self.on_approach.push(effects);
        Ok(has_stirred)
    }

    /// From here on, what happens is the action's doing.
    pub async fn watch(&mut self, target: Option<&Located>) -> Result<(), Error> {
        self.guard(target, OnMiss::Ignore).await
    }

    /// The same, and sees who gets the press.
    pub async fn watch_press(&mut self, target: &Located) -> Result<(), Error> {
        let forces = self.manner.on_intercept == Some(OnIntercept::Dispatch);
        self.guard(Some(target), if forces { OnMiss::Note } else { OnMiss::Stop }).await
    }

    pub async fn guard(&mut self, target: Option<&Located>, on_miss: OnMiss) -> Result<(), Error> {
        self.target = target.cloned();
        self.frame = target.map_or(&self.frame, |element| &element.scope.frame).clone();
        if matches!(on_miss, OnMiss::Ignore | OnMiss::StopEdits) && !self.checks() {
            return Ok(());
        }
        self.is_watched = true;
        self.page.watcher().begin(&self.frame, target.map(Located::uid), on_miss).await
    }

    /// After a press: whether it went to the target.
    pub async fn check_arrival(&mut self) -> Result<bool, Error> {
        self.stray =
            self.page.watcher().miss(&self.frame).await.or_else(|error| sent(Err(error)).map(|()| None))?;
        Ok(self.stray.is_none())
    }

    pub fn has_strayed(&self) -> bool {
        self.stray.is_some()
    }

    /// For an action on several elements, none of which is the target.
    pub fn forget_target(&mut self) {
        self.target = None;
    }

    /// Waits for what the input set off. A value is read back only after this.
    pub async fn rest(&mut self) -> Result<(), Error> {
        let top = self.page.tab().top_frame();
        // A frame may have told the page around it, which answers in its own time.
        let frames = [&self.frame].into_iter().chain((top != self.frame).then_some(&top));
        for frame in frames.filter(|_| self.manner.checks(self.context)) {
            sent(
                self.page
                    .watcher()
                    .wait_for_effects(frame, &self.since)
                    .await
                    .map(|pending| self.pending = pending),
            )?;
        }
        Ok(())
    }

    /// The same after typed text, which mostly sets nothing off.
    pub async fn rest_after_edit(&mut self) -> Result<(), Error> {
        match self.checks() && self.page.watcher().is_still(&self.frame, &self.since).await.unwrap_or(false) {
            true => Ok(()),
            false => self.rest().await,
        }
    }

    /// What a control holds now, or None if that cannot be read.
    pub async fn reread(&self, control: &Located) -> Option<Field> {
        match self.page.watcher().is_between_documents() {
            true => None,
            false => self.page.driver().field(control).await.ok().flatten(),
        }
    }
}
