//! What an action may claim about itself.

use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Changed,
    Navigated,
    Intercepted,
    NotKept,
    NoEffect,
    Unchanged,
    Unknown,
    NotChecked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    Proceed,
    Inspect,
    Confirm,
    Dismiss,
    Retry,
    Stop,
}

/// How what a control holds compares with what was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kept {
    /// It was so before.
    Already,
    Verbatim,
    /// The same letters and digits, in the page's own format.
    Reformatted,
    /// The control went away before it could be read.
    Unread,
    No,
}

/// All that was seen of one action.
#[derive(Default)]
pub struct Observed {
    pub kept: Option<Kept>,
    pub is_dialog_open: bool,
    pub navigated: bool,
    pub has_new_document: bool,
    pub tree_changed: bool,
    /// Every change is to a node that also changes by itself.
    pub only_restless: bool,
    /// A dialog, a download, a popup or a closed tab.
    pub had_event: bool,
    pub markup_changed: bool,
    pub showed_briefly: bool,
    /// It wrote to storage, the clipboard or a socket, played media, drew or printed.
    pub did_unseen: bool,
    /// The focus or a scroll position moved, where that is what the action is for.
    pub moved: bool,
    pub sent_requests: bool,
    pub is_pending: bool,
    pub had_trouble: bool,
    /// The tree could not be read, or the target draws what it does, as a canvas does.
    pub is_opaque: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: &'static str,
    pub next: Next,
}

fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|word| word.as_str().map(str::to_owned)).unwrap_or_default()
}

impl Judgement {
    pub const NOT_CHECKED: Self =
        Self { verdict: Verdict::NotChecked, reason: "verdict_off", next: Next::Proceed };

    pub fn of(seen: &Observed) -> Self {
        use Next::{Confirm, Dismiss, Inspect, Proceed, Stop};
        use Verdict::{Changed, Navigated, NoEffect, NotKept, Unchanged, Unknown};
        let (verdict, reason, next) = match seen.kept {
            _ if seen.is_dialog_open => (Changed, "dialog_open", Dismiss),
            Some(Kept::No) => (NotKept, "value_not_kept", Stop),
            _ if seen.has_new_document => (Navigated, "new_document", Inspect),
            _ if seen.navigated => (Navigated, "new_address", Proceed),
            Some(Kept::Reformatted) => (Changed, "value_reformatted", Confirm),
            Some(Kept::Unread) => (Unknown, "control_replaced", Inspect),
            Some(Kept::Verbatim) => (Changed, "value_kept", Proceed),
            _ if seen.tree_changed && !seen.only_restless => (Changed, "tree_changed", Proceed),
            Some(Kept::Already) => (Unchanged, "already_so", Proceed),
            _ if seen.had_event => (Changed, "browser_event", Proceed),
            _ if seen.moved => (Changed, "focus_or_scroll_moved", Proceed),
            _ if seen.had_trouble => (Unknown, "failed_before_any_change", Stop),
            _ if seen.is_pending => (Unknown, "still_loading", Confirm),
            _ if seen.showed_briefly && !seen.tree_changed => (Changed, "shown_briefly", Confirm),
            _ if seen.markup_changed => (Changed, "markup_only", Confirm),
            _ if seen.tree_changed => (Unknown, "page_changes_by_itself", Confirm),
            _ if seen.sent_requests => (Unchanged, "request_only", Confirm),
            _ if seen.did_unseen => (Unknown, "unseen_effect", Confirm),
            _ if seen.is_opaque => (Unknown, "not_observable", Confirm),
            _ => (NoEffect, "nothing_happened", Inspect),
        };
        let next = match next {
            Proceed if seen.had_trouble => Inspect,
            Proceed if seen.is_pending => Confirm,
            next => next,
        };
        Self { verdict, reason, next }
    }

    pub fn verdict_name(&self) -> String {
        word(self.verdict)
    }

    pub fn tell(&self, answer: &mut Answer) {
        let tone = if self.next == Next::Proceed { Tone::Good } else { Tone::Caution };
        answer.set("verdict", self.verdict).set("verdict_reason", self.reason).set("next", self.next);
        answer.say(
            tone,
            format!("{} ({}), next: {}", word(self.verdict), self.reason.replace('_', " "), word(self.next)),
        );
    }
}
