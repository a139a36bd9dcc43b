//! Runs probes, all in one call for each frame.

use pageglass_engine::transport::parse;
use pageglass_engine::{Error, Result};
use pageglass_model::probe::{Answers, Probe, ProbeSettings, Reach};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Call, Document, Look, Page};

/// Probes that run together, and what each has answered so far.
pub(crate) struct Batch {
    settings: ProbeSettings,
    probes: Vec<(Probe, ProbeAnswers)>,
}

/// What one probe gave in each document that it ran in, as JSON text.
#[derive(Default)]
pub(crate) struct ProbeAnswers {
    missing: Option<String>,
    answers: Vec<(Document, Result<String>)>,
}

fn reaches(probe: &Probe, document: &Document) -> bool {
    probe.reach == Reach::EachFrame || document.owner.is_none()
}

impl Batch {
    pub fn new(probes: impl IntoIterator<Item = Probe>, settings: ProbeSettings) -> Self {
        Self { settings, probes: probes.into_iter().map(|probe| (probe, ProbeAnswers::default())).collect() }
    }

    pub(super) fn calls_in(&self, document: &Document) -> Vec<Call> {
        let call = |probe: &Probe| Call {
            script: Some(probe.script),
            name: probe.name,
            args: json!([self.settings]),
        };
        self.probes
            .iter()
            .map(|(probe, _)| probe)
            .filter(|probe| reaches(probe, document))
            .map(call)
            .collect()
    }

    /// Takes the answers to `calls_in`. The browser's own error page has no elements of the site's to list.
    pub(super) fn record(&mut self, document: &Document, answers: impl IntoIterator<Item = Result<String>>) {
        let asked = self.probes.iter_mut().filter(|(probe, _)| reaches(probe, document));
        for ((probe, own), answer) in asked.zip(answers) {
            if probe.reach == Reach::TopFrame || !document.is_error_page {
                own.answers.push((document.clone(), answer));
            }
        }
    }

    /// One for each probe, in their order.
    pub fn answers(self, look: &Look) -> impl Iterator<Item = ProbeAnswers> + use<> {
        let missing = look.missing.clone();
        self.probes.into_iter().map(move |(_, own)| ProbeAnswers { missing: missing.clone(), ..own })
    }
}

impl Page {
    pub(crate) async fn run(&self, look: &Look, batch: &mut Batch) -> Result<()> {
        for document in look.top_error_page.iter().chain(&look.documents) {
            match self.call_each(&document.frame, &batch.calls_in(document)).await {
                Ok(answers) => batch.record(document, answers),
                Err(error) => {
                    if error.ends_page() {
                        document.excuse(error.clone())?;
                    }
                    batch.record(document, std::iter::repeat(Err(error)));
                }
            }
        }
        Ok(())
    }
}

impl Answers for ProbeAnswers {
    type Error = Error;

    fn top_frame<T: DeserializeOwned>(self) -> Result<(T, Option<String>)> {
        let (_, answer) = self.answers.into_iter().next().ok_or(Error::Navigated)?;
        Ok((parse(&answer?)?, None))
    }

    fn each_frame<T: DeserializeOwned>(mut self) -> Result<(Vec<T>, Option<String>)> {
        let mut items = Vec::new();
        for (document, answer) in self.answers {
            match answer.and_then(|json| parse::<Vec<T>>(&json)) {
                Ok(found) => items.extend(found),
                Err(error) => self.missing = Some(document.excuse(error)?),
            }
        }
        Ok((items, self.missing))
    }
}
