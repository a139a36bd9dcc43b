//! What happened in a driven tab that its driver must hear of.

use std::collections::VecDeque;

use pageglass_model::artifact::{ConsoleMessage, Exception, Request};

const RING_SIZE: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct Dialog {
    /// alert, confirm, prompt or beforeunload.
    pub kind: String,
    pub message: String,
    /// None while it waits for its answer.
    pub accepted: Option<bool>,
}

#[derive(Debug, Clone)]
pub enum Incident {
    Exception {
        id: String,
        exception: Exception,
    },
    ConsoleError(ConsoleMessage),
    FailedRequest(Request),
    Dialog(Dialog),
    /// With the name that the page suggests.
    Download(String),
    FileChooser,
}

impl Incident {
    /// The page asked whether to leave it, and the answer was no.
    pub fn is_refused_leave(&self) -> bool {
        matches!(self, Self::Dialog(Dialog { kind, accepted: Some(false), .. }) if kind == "beforeunload")
    }
}

/// The newest items. Each has a number, from 1, that it keeps as older ones go.
pub struct Ring<T> {
    items: VecDeque<(u64, T)>,
    last: u64,
    evicted: u64,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), last: 0, evicted: 0 }
    }
}

impl<T> Ring<T> {
    pub fn push(&mut self, item: T) -> u64 {
        if self.items.len() == RING_SIZE {
            self.evicted = self.items.pop_front().map_or(self.evicted, |(number, _)| number);
        }
        self.last += 1;
        self.items.push_back((self.last, item));
        self.last
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.items.retain(|(_, item)| keep(item));
    }

    pub fn last_number(&self) -> u64 {
        self.last
    }

    pub fn after(&self, number: u64) -> impl Iterator<Item = (u64, &T)> {
        let first = self.items.partition_point(|(own, _)| *own <= number);
        self.items.range(first..).map(|(own, item)| (*own, item))
    }

    /// How many of those after `number` are no longer here.
    pub fn lost_after(&self, number: u64) -> u64 {
        self.evicted.saturating_sub(number)
    }
}
