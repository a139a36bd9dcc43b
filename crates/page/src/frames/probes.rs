//! Runs probes, all in one call for each frame.

use pageglass_engine::transport::parse;
use pageglass_engine::{Error, Result};
use pageglass_model::probe::{Answers, Probe, ProbeSettings, Reach};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Document, Frames, Scan};
use crate::core::Call;

/// Probes that run together, and what each has answered so far.
pub(crate) struct Batch {
    /// The same for each of them.
    pub(super) args: Value,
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
        Self {
            args: json!([settings]),
            probes: probes.into_iter().map(|probe| (probe, ProbeAnswers::default())).collect(),
        }
    }

    pub(super) fn calls_in(&self, document: &Document) -> Vec<Call> {
        let call = |probe: &Probe| Call { script: Some(probe.script), name: probe.name, args: None };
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
    pub fn answers(self, scan: &Scan) -> impl Iterator<Item = ProbeAnswers> + use<> {
        let missing = scan.missing.clone();
        self.probes.into_iter().map(move |(_, own)| ProbeAnswers { missing: missing.clone(), ..own })
    }
}

impl Frames {
    pub(crate) async fn run(&self, scan: &Scan, batch: &mut Batch) -> Result<()> {
        for document in scan.top_error_page.iter().chain(&scan.documents) {
            match self.core.call_each(&document.frame, &batch.calls_in(document), Some(&batch.args)).await {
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

#[cfg(test)]
mod tests {
    use pageglass_engine::engine::FrameId;
    use pageglass_model::artifact::Element;
    use pageglass_model::{Need, Settings};
    use pageglass_rules::CUES;

    use super::*;

    fn document(owner: Option<&str>) -> Document {
        let owner = owner.map(|selector| Element { selector: selector.into(), ..Element::default() });
        Document { frame: FrameId(String::new()), owner, is_error_page: false }
    }

    fn batch_of(needs: &[Need]) -> Batch {
        Batch::new(
            needs.iter().filter_map(|need| need.probe()),
            ProbeSettings::new(&Settings::default(), None, &CUES),
        )
    }

    fn answers_of<const N: usize>(batch: Batch) -> [ProbeAnswers; N] {
        let scan = Scan { documents: Vec::new(), top_error_page: None, missing: None, has_modal: false };
        let mut answers = batch.answers(&scan);
        std::array::from_fn(|_| answers.next().unwrap())
    }

    #[test]
    fn a_probe_that_throws_costs_only_its_own_answer() {
        let mut batch = batch_of(&[Need::Cuts, Need::Covers, Need::Targets]);
        let thrown = || Err(Error::Script("TypeError".into()));
        batch.record(&document(None), [Ok("[1]".into()), thrown(), Ok("[2]".into())]);
        batch.record(&document(Some("#ad")), [Ok("[3]".into()), Ok("[4]".into()), thrown()]);
        let [cuts, covers, targets] = answers_of(batch).map(Answers::each_frame::<u8>);
        assert_eq!(cuts.unwrap(), (vec![1, 3], None));
        assert!(matches!(covers, Err(Error::Script(_))));
        let missing = "the frame #ad could not be read: a probe failed in the page: TypeError";
        assert_eq!(targets.unwrap(), (vec![2], Some(missing.into())));
    }

    #[test]
    fn a_probe_of_the_top_frame_runs_nowhere_else() {
        let (mut batch, frame) = (batch_of(&[Need::Head, Need::Prose]), document(Some("iframe")));
        assert_eq!(batch.calls_in(&frame).iter().map(|call| call.name).collect::<Vec<_>>(), ["prose"]);
        batch.record(&document(None), [Ok("1".into()), Ok("[2]".into())]);
        batch.record(&frame, [Ok("[3]".into())]);
        let [head, prose] = answers_of(batch);
        assert_eq!(head.top_frame::<u8>().unwrap(), (1, None));
        assert_eq!(prose.each_frame::<u8>().unwrap(), (vec![2, 3], None));
    }
}
