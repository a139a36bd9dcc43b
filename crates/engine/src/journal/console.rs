//! Everything that a driven tab logged or threw, across its documents.

use std::collections::VecDeque;

use pageglass_model::artifact::{ConsoleLevel, ConsoleMessage, Exception, StackFrame};

/// For each level, so that a flood of one pushes out nothing of another.
const KEPT_PER_LEVEL: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Debug,
    Log,
    Info,
    Warning,
    Error,
    /// The browser's own line about a request that failed.
    Network,
    Exception,
}

impl Level {
    pub const ALL: [Self; 7] =
        [Self::Debug, Self::Log, Self::Info, Self::Warning, Self::Error, Self::Network, Self::Exception];

    pub fn name(self) -> &'static str {
        ["debug", "log", "info", "warning", "error", "network", "exception"][self as usize]
    }
}

#[derive(Debug, Clone)]
pub struct Logged {
    pub level: Level,
    pub text: String,
    pub stack: Vec<StackFrame>,
    /// Which of the tab's documents was shown.
    pub document: u32,
    number: u64,
    exception_id: Option<String>,
}

#[derive(Default)]
struct LevelBuffer {
    kept: VecDeque<Logged>,
    /// How many were dropped, and the document of the last of those.
    dropped: (u64, u32),
}

#[derive(Default)]
pub struct ConsoleLog {
    buffers: [LevelBuffer; Level::ALL.len()],
    count: u64,
    pub was_cleared: bool,
}

impl ConsoleLog {
    /// Oldest first, from this document on.
    pub fn entries(&self, levels: &[Level], document: u32) -> Vec<&Logged> {
        let kept = self.buffers.iter().flat_map(|buffer| &buffer.kept);
        let mut entries: Vec<_> =
            kept.filter(|entry| levels.contains(&entry.level) && entry.document >= document).collect();
        entries.sort_by_key(|entry| entry.number);
        entries
    }

    /// At most how many that `entries` would give are no longer kept. Zero only if none is missing.
    pub fn dropped(&self, levels: &[Level], document: u32) -> u64 {
        let dropped = levels.iter().map(|level| self.buffers[*level as usize].dropped);
        dropped.filter(|(_, last)| *last >= document).map(|(count, _)| count).sum()
    }

    pub(super) fn clear(&mut self) {
        *self = Self { was_cleared: true, ..Self::default() };
    }

    pub(super) fn add(&mut self, level: Level, text: String, stack: Vec<StackFrame>, document: u32) {
        self.shelve(Logged { level, text, stack, document, number: self.count, exception_id: None });
    }

    pub(super) fn add_message(&mut self, message: ConsoleMessage, document: u32) {
        let level = match message.level {
            ConsoleLevel::Log => Level::Log,
            ConsoleLevel::Warning => Level::Warning,
            ConsoleLevel::Error if message.about_request => Level::Network,
            ConsoleLevel::Error => Level::Error,
        };
        self.add(level, message.text, message.stack, document);
    }

    pub(super) fn add_exception(&mut self, id: String, thrown: Exception, document: u32) {
        let (level, text, stack) = (Level::Exception, thrown.message, thrown.stack);
        self.shelve(Logged { level, text, stack, document, number: self.count, exception_id: Some(id) });
    }

    pub(super) fn withdraw_exception(&mut self, id: &str) {
        // A new process counts its exceptions anew, so only the newest with this id is meant.
        let thrown = &mut self.buffers[Level::Exception as usize].kept;
        if let Some(index) = thrown.iter().rposition(|entry| entry.exception_id.as_deref() == Some(id)) {
            thrown.remove(index);
        }
    }

    fn shelve(&mut self, entry: Logged) {
        let buffer = &mut self.buffers[entry.level as usize];
        buffer.kept.push_back(entry);
        self.count += 1;
        if buffer.kept.len() > KEPT_PER_LEVEL
            && let Some(oldest) = buffer.kept.pop_front()
        {
            buffer.dropped = (buffer.dropped.0 + 1, oldest.document);
        }
    }
}
