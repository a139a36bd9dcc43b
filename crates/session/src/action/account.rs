//! The end of an action: its verdict, and the reply that tells it.

use pageglass_model::artifact::ResourceKind;
use pageglass_model::tree::Change;
use pageglass_page::drive::{Located, Traces};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;

use super::{Action, Kept, Refusal};
use crate::action::verdict::{Judgement, Next, Observed};
use crate::tabs::effects::Effects;
use crate::tabs::landing::{Serving, tell_pending};
use crate::writes::{PRESSES, is_deed};

const MAX_PASSING_TEXTS: usize = 3;

impl Action<'_> {
    pub async fn finish(mut self) -> Result<Answer, Refusal> {
        let is_explained =
            self.read_back.is_some() || self.kept.is_some() || self.page.watcher().mark() != self.since;
        let doubts = self.checks() && !is_explained;
        let ending = async {
            match self.is_watched {
                true => self.page.watcher().end(&self.frame, doubts).await.unwrap_or_default(),
                false => Traces::default(),
            }
        };
        let checks = self.manner.checks(self.context);
        let (traces, effects) =
            tokio::join!(biased; ending, self.session.effects(self.context.workspace(), checks));
        if let (Some(stray), Some(target)) = (self.stray.take(), &self.target) {
            let mut refusal = Refusal::obstructed(target, stray);
            effects.tell(&mut refusal.0);
            self.tell_approach(&mut refusal.0);
            return Err(refusal);
        }
        self.has_scrolled |= traces.scrolled;
        let ticked = match traces.has_restless {
            true => {
                self.page.watcher().blamed_on_ticks(&self.frame, effects.changes()).await.unwrap_or_default()
            }
            false => Vec::new(),
        };
        let observed = self.observe(&effects, &traces, &ticked);
        let is_known = self.checks() || observed.kept == Some(Kept::No) || observed.is_dialog_open;
        let mut judgement = if is_known { Judgement::of(&observed) } else { Judgement::NOT_CHECKED };

        let mut answer = Answer::default();
        let mut landing = Answer::default();
        if let Some(url) = effects.url.as_ref().filter(|_| self.checks() && self.session.page().is_ok()) {
            if !effects.has_new_document {
                landing.set("url", url).say(Tone::Strong, url);
            } else if let (
                _,
                serving @ (Serving::Error
                | Serving::NotFound
                | Serving::Challenge
                | Serving::LoginWall
                | Serving::ConsentWall),
            ) = self.session.tell_landing(
                &self.page.navigator().document().redirects.first().map_or(url, |(first, _)| first).clone(),
                &mut landing,
            )? {
                landing.set("serving", serving);
                judgement.next = if matches!(serving, Serving::LoginWall | Serving::ConsentWall) {
                    Next::Inspect
                } else {
                    Next::Stop
                };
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
        self.tell_details(&effects, &mut answer);
        tell_traces(&traces, judgement.reason, &mut answer);
        self.tell_approach(&mut answer);
        self.session.history.verdict = Some(judgement.verdict_name());
        let is_press =
            PRESSES.iter().any(|name| self.session.history.line.get("cmd").is_some_and(|cmd| cmd == name));
        let pressed = self.target.as_ref().filter(|_| is_press).map(|target| &target.brief.node);
        self.session.history.has_pressed_deed = pressed.is_some_and(is_deed);
        self.session.history.pressed =
            pressed.filter(|node| node.role != "textbox").map(|node| node.name.clone());
        self.session.history.appeared = self.most_notable(&effects);
        let added = effects.changes().iter().filter_map(|change| match change {
            Change::Added(node) if !node.name.is_empty() => Some((node.role.clone(), node.name.clone())),
            _ => None,
        });
        if let brought @ [_, ..] = &added.take(50).collect::<Vec<_>>()[..] {
            self.session.history.brought = brought.to_vec();
        }
        Ok(answer)
    }

    fn observe(&mut self, effects: &Effects, traces: &Traces, ticked: &[bool]) -> Observed {
        // The watcher sees one document. A clock in another shows by changing between commands.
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
            markup_changed: traces.markup.is_some(),
            showed_briefly: !traces.passed.is_empty(),
            did_unseen: !traces.unseen.is_empty(),
            moved: self.has_scrolled
                || traces.has_sent_focus
                || (self.is_for_focus && effects.has_moved_focus),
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

    fn tell_approach(&self, answer: &mut Answer) {
        for effects in &self.on_approach {
            effects.tell_aside("on_approach", "as the pointer came:", answer);
        }
    }

    fn tell_details(&self, effects: &Effects, answer: &mut Answer) {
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

/// Only what the verdict rests on, and what a live region said.
fn tell_traces(traces: &Traces, reason: &str, answer: &mut Answer) {
    if let Some(markup) = traces.markup.as_ref().filter(|_| reason == "markup_only") {
        answer.say(Tone::Plain, format!("changed {markup}")).set("markup", markup);
    }
    if reason == "unseen_effect" {
        answer.say(Tone::Plain, format!("used {}", traces.unseen.join(", "))).set("used", &traces.unseen);
    }
    let passed = traces.passed.iter().filter(|passed| passed.is_message || reason == "shown_briefly");
    let mut texts: Vec<&str> = passed.map(|passed| &*passed.text).collect();
    texts.dedup();
    texts.truncate(MAX_PASSING_TEXTS);
    if !texts.is_empty() {
        answer.say(Tone::Plain, format!("shown briefly: {texts:?}")).set("shown_briefly", texts);
    }
}
