//! What an investigation came to.

use pageglass_page::experiment::{Edit, Suspect};

pub const NO_TIME: &str = "there was no time to prove one: raise --cause-time, or ask `evidence`";

#[derive(Debug, Clone)]
pub struct Blame {
    /// The guilty declaration, or the rule that lacks one.
    pub suspect: Suspect,
    /// The property and value that it lacks.
    pub lacks: Option<(String, String)>,
    /// How that brings the finding about, in a sentence.
    pub why: String,
}

/// One cause, and all the findings that it has. They are in one document, and become one group.
#[derive(Clone)]
pub struct Outcome {
    /// Indexes among the live findings. There is at least one.
    pub findings: Vec<usize>,
    pub blame: Option<Blame>,
    /// The edits of a verified fix, or why there is none.
    pub fix: Result<Vec<Edit>, String>,
    /// Why the fix does not hold together with those before it.
    pub clash: Option<String>,
}

impl Outcome {
    pub fn suspects(&mut self) -> impl Iterator<Item = &mut Suspect> {
        let edited = self.fix.iter_mut().flatten().map(|edit| &mut edit.suspect);
        self.blame.iter_mut().map(|blame| &mut blame.suspect).chain(edited)
    }
}
