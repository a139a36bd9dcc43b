//! The course of every action: find the target, reach it, send the input, and tell what came of it.

use std::sync::Arc;
use std::time::Duration;

use pageglass_browser::drive::{Aim, Field, Located, Mark, Obstacle, ObstacleKind, Strays, Traces};
use pageglass_browser::engine::FrameId;
use pageglass_browser::{Error, Page};
use pageglass_model::Failure;
use pageglass_model::artifact::ResourceKind;
use pageglass_model::tree::Change;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::effects::Effects;
use super::landing::{Serving, tell_pending};
use super::locator::{Locator, POLL};
pub use super::obstacle::Refusal;
pub use super::read_back::ReadBack;
pub use super::verdict::Kept;
use super::verdict::{Judgement, Next, Observed};
use super::{Session, Verdicts};
use crate::context::Context;
use crate::output::answer::Answer;
use crate::output::text::Tone;
use crate::verb::CatchUp;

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
pub struct Manner {
    #[arg(skip)]
    #[schemars(skip)]
    #[serde(skip_serializing)]
    verdict: Option<Verdicts>,

    /// If the target is covered: refuse, wait up to 5 s, or press on the cover [default: refuse]
    #[arg(long, value_enum)]
    #[schemars(skip)]
    on_intercept: Option<OnIntercept>,
}

impl Manner {
    fn checks(self, context: &Context) -> bool {
        self.verdict.map_or(context.checks_verdicts, |verdicts| verdicts == Verdicts::Auto)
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
    manner: Manner,
    started: Instant,
    since: Mark,
    frame: FrameId,
    is_watched: bool,
    target: Option<Located>,
    pending: Vec<String>,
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
pub fn sent(outcome: pageglass_browser::Result<()>) -> Result<(), Error> {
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
    pub fn begin(session: &'a mut Session, context: &'a Context, manner: Manner) -> Result<Self, Failure> {
        let (page, frame) = (session.page()?, session.tab()?.scope.frame.clone());
        Ok(Self {
            since: page.mark(),
            started: Instant::now(),
            session,
            page,
            context,
            manner,
            frame,
            is_watched: false,
            target: None,
            pending: Vec::new(),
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
        self.page.control_for(&named).await?.ok_or_else(gone)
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
            match self.page.aim(element, aim).await? {
                Ok(point) => return Ok(point),
                Err(obstacle) if Instant::now() >= deadline || obstacle.kind == ObstacleKind::Gone => {
                    return Err(Refusal::obstructed(element, obstacle));
                }
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
    }

    /// From here on, what happens is the action's doing. For a press, it also sees who gets it.
    pub async fn watch(&mut self, target: Option<&Located>, is_press: bool) -> Result<(), Error> {
        self.target = target.cloned();
        self.frame = target.map_or(&self.frame, |element| &element.scope.frame).clone();
        let strays = match (is_press, self.manner.on_intercept) {
            (false, _) => Strays::Ignore,
            (true, Some(OnIntercept::Dispatch)) => Strays::Note,
            (true, _) => Strays::Stop,
        };
        if !is_press && !self.checks() {
            return Ok(());
        }
        self.is_watched = true;
        self.page.begin_witness(&self.frame, target.map(Located::uid), strays).await
    }

    /// After a press: whether it went to the target.
    pub async fn check_arrival(&mut self) -> Result<bool, Error> {
        let receipt = self
            .page
            .receipt(&self.frame)
            .await
            .or_else(|error| sent(Err(error)).map(|()| Default::default()))?;
        self.stray = (receipt.arrived == Some(false))
            .then_some(Obstacle { kind: ObstacleKind::Covered, by: receipt.by });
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
        if self.checks() {
            sent(self.page.rest(&self.frame, &self.since).await.map(|pending| self.pending = pending))?;
        }
        Ok(())
    }

    /// The same after typed text, which mostly sets nothing off.
    pub async fn rest_after_edit(&mut self) -> Result<(), Error> {
        match self.checks() && self.page.is_still_after_edit(&self.frame, &self.since).await.unwrap_or(false)
        {
            true => Ok(()),
            false => self.rest().await,
        }
    }

    /// What a control holds now, or None if that cannot be read.
    pub async fn reread(&self, control: &Located) -> Option<Field> {
        match self.page.is_between_documents() {
            true => None,
            false => self.page.field(control).await.ok().flatten(),
        }
    }

    pub async fn finish(mut self) -> Result<Answer, Refusal> {
        let is_explained = self.read_back.is_some() || self.kept.is_some() || self.page.mark() != self.since;
        let doubts = self.checks() && !is_explained;
        let ending = async {
            match self.is_watched {
                true => self.page.end_witness(&self.frame, doubts).await.unwrap_or_default(),
                false => Traces::default(),
            }
        };
        let checks = self.manner.checks(self.context);
        let (traces, effects) = tokio::join!(biased; ending, self.session.effects(self.context, checks));
        if let (Some(stray), Some(target)) = (self.stray.take(), &self.target) {
            let mut refusal = Refusal::obstructed(target, stray);
            effects.tell(&mut refusal.0);
            return Err(refusal);
        }
        self.has_scrolled |= traces.scrolled;
        let ticked = match traces.has_restless {
            true => self.page.blamed_on_ticks(&self.frame, effects.changes()).await.unwrap_or_default(),
            false => Vec::new(),
        };
        let observed =
            Observed { markup_changed: traces.markup.is_some(), ..self.observe(&effects, &ticked) };
        let is_known = self.checks() || observed.kept == Some(Kept::No) || observed.is_dialog_open;
        let mut judgement = if is_known { Judgement::of(&observed) } else { Judgement::NOT_CHECKED };

        let mut answer = Answer::default();
        let mut landing = Answer::default();
        if let Some(url) = effects.url.as_ref().filter(|_| self.checks() && self.session.page().is_ok()) {
            if !effects.has_new_document {
                landing.set("url", url).say(Tone::Strong, url);
            } else if let (_, serving @ (Serving::Error | Serving::Challenge | Serving::LoginWall)) =
                self.session.tell_landing(
                    &self.page.arrival().redirects.first().map_or(url, |(first, _)| first).clone(),
                    &mut landing,
                )?
            {
                landing.set("serving", serving);
                judgement.next = if serving == Serving::LoginWall { Next::Inspect } else { Next::Stop };
            }
        }
        judgement.tell(&mut answer);
        answer.set("delivered", true);
        if let Some(node) = self.target.as_ref().map(|target| &target.brief.node) {
            let held =
                self.read_back.as_ref().map(|read_back| format!(" {}", read_back.line())).unwrap_or_default();
            answer.set("uid", node.uid.to_string()).set("target", node.label(40));
            answer.say(Tone::Plain, format!("on {}{held}", node.label(40)));
        }
        if let Some(read_back) = &self.read_back {
            answer.set("value", read_back.json());
        }
        answer.merge(landing);
        self.tell_details(&effects, traces.markup.filter(|_| judgement.reason == "markup_only"), &mut answer);
        self.session.history.verdict = Some(judgement.verdict_name());
        self.session.history.appeared = self.most_notable(&effects);
        Ok(answer)
    }

    fn observe(&mut self, effects: &Effects, ticked: &[bool]) -> Observed {
        // The witness sees one document. A clock in another shows by changing between commands.
        let restless = self.session.tab().map(|tab| tab.restless.clone()).unwrap_or_default();
        let has_frames =
            self.session.seen().is_some_and(|tree| tree.nodes.iter().any(|node| node.role == "iframe"));
        let is_restless = |(index, change): (usize, &Change)| {
            ticked.get(index) == Some(&true)
                || (has_frames && change.node().is_some_and(|node| restless.get(&node.uid) >= Some(&3)))
        };
        let (sent_requests, is_dialog_open) = self.page.journal().read(|state| {
            let mut sent = state.requests_since(self.since.requests).iter();
            (
                sent.any(|request| {
                    matches!(
                        request.kind,
                        ResourceKind::Fetch | ResourceKind::Beacon | ResourceKind::Document
                    )
                }),
                state.open_dialog.is_some(),
            )
        });
        let draws = self.target.as_ref().is_some_and(|target| {
            matches!(&*target.brief.node.role, "canvas" | "iframe" | "video" | "audio")
        });
        Observed {
            kept: self.kept.or(self.read_back.as_ref().map(|read_back| read_back.kept)),
            is_dialog_open,
            navigated: effects.url.is_some(),
            has_new_document: effects.has_new_document,
            tree_changed: !effects.changes().is_empty(),
            only_restless: effects.changes().iter().enumerate().all(is_restless),
            had_event: effects.events.iter().any(|(key, _)| *key != "blocked"),
            markup_changed: false,
            moved: self.has_scrolled || (self.is_for_focus && effects.has_moved_focus),
            sent_requests,
            is_pending: !self.pending.is_empty(),
            had_trouble: !effects.errors.is_empty()
                || !effects.failed_requests.is_empty()
                || effects.has_event("blocked"),
            is_opaque: self.is_opaque
                || draws
                || effects.diff.is_none()
                || self.session.seen().is_some_and(|tree| tree.truncated),
        }
    }

    fn tell_details(&self, effects: &Effects, markup: Option<String>, answer: &mut Answer) {
        effects.tell(answer);
        let own = self.target.as_ref().map(Located::uid);
        let emptied = effects.changes().iter().filter_map(|change| match change {
            Change::Altered { before, after } if !before.value.is_empty() && after.value.is_empty() => {
                Some(after.uid)
            }
            _ => None,
        });
        let emptied: Vec<String> =
            emptied.filter(|uid| Some(*uid) != own).map(|uid| uid.to_string()).take(20).collect();
        if !emptied.is_empty() {
            answer.set("values_lost", emptied);
        }
        let focused =
            self.session.seen().filter(|_| effects.has_moved_focus).and_then(|tree| tree.node(tree.focus?));
        if let Some(node) = focused.filter(|node| Some(node.uid) != own) {
            answer.set("focus", node.label(40)).say(Tone::Plain, format!("focus is on {}", node.label(40)));
        }
        if let Some(markup) = markup {
            answer.say(Tone::Plain, format!("changed {markup}")).set("markup", markup);
        }
        tell_pending(&self.pending, answer);
        answer.set("waited_ms", self.started.elapsed().as_millis() as u64);
    }

    /// A name with a number in it may read otherwise the next time.
    fn most_notable(&self, effects: &Effects) -> Option<(String, String)> {
        let added = effects.changes().iter().filter_map(|change| match change {
            Change::Added(node) => Some(node),
            _ => None,
        });
        let whole =
            self.session.seen().filter(|_| effects.has_new_document).into_iter().flat_map(|tree| &tree.nodes);
        let lasting: Vec<_> = added.chain(whole).filter(|node| (1..60).contains(&node.name.len())).collect();
        let of_role = |role: &str| {
            lasting
                .iter()
                .find(|node| node.role == role && !node.name.contains(|letter: char| letter.is_ascii_digit()))
        };
        let node = ["alertdialog", "dialog", "heading", "menu"].into_iter().find_map(of_role)?;
        Some((node.role.clone(), node.name.clone()))
    }
}
