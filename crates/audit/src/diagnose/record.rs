//! Writes an outcome into its findings: the cause's line, the fix as CSS and as a patch, and their group.

use pageglass_engine::Result;
use pageglass_model::finding::{Cause, Fix, stable_id};
use pageglass_page::Page;
use pageglass_page::experiment::{Edit, Experiment, Suspect};
use pageglass_rules::LiveFinding;
use pageglass_source::{Located, Sources, patch_of};

use super::outcome::{Blame, Outcome};

pub async fn write(
    sources: &mut Sources<'_>,
    page: &Page,
    live: &mut [LiveFinding],
    outcome: &Outcome,
) -> Result<()> {
    let Some(element) = &live[outcome.findings[0]].hit.element else { return Ok(()) };
    let mut writer = Writer { sources, experiment: page.experiment(element.handle)? };
    let (mut cause, mut group) = (None, None);
    if let Some(blame) = &outcome.blame {
        let found = writer.cause(blame).await?;
        // Lookalikes that each have their own style attribute, as a chart's labels do, are one fault.
        group = (outcome.fix.is_ok() || !blame.suspect.is_attribute).then(|| group_of(&found, blame));
        cause = Some(found);
    }
    let fix = match &outcome.fix {
        Ok(edits) => {
            Some(Fix { note: outcome.clash.clone(), ..writer.fix(edits, outcome.blame.as_ref()).await? })
        }
        Err(_) => None,
    };
    for &index in &outcome.findings {
        let finding = &mut live[index].finding;
        (finding.cause, finding.fix, finding.no_fix) =
            (cause.clone(), fix.clone(), outcome.fix.clone().err());
        finding.group = group.clone().unwrap_or(finding.group.clone());
    }
    Ok(())
}

/// The same on every page and in every state, and after an edit that moves the rule's line.
fn group_of(cause: &Cause, Blame { suspect, .. }: &Blame) -> String {
    let is_placed_by_line = suspect.is_attribute || suspect.utility_class().is_some();
    let place = if is_placed_by_line { cause.place() } else { cause.file.clone() };
    let rule = if suspect.is_attribute && cause.line.is_some() { "" } else { &suspect.selector };
    let declaration = cause.declaration().unwrap_or_default();
    stable_id("grp", &[&place, &suspect.conditions.join(" "), rule, &declaration])
}

struct Writer<'a, 'b> {
    sources: &'a mut Sources<'b>,
    experiment: Experiment<'a>,
}

impl Writer<'_, '_> {
    async fn locate(&mut self, suspect: &Suspect) -> Result<Located> {
        self.sources.locate(suspect, &self.experiment.origin(suspect).await?).await
    }

    async fn cause(&mut self, Blame { suspect, lacks, why }: &Blame) -> Result<Cause> {
        let located = self.locate(suspect).await?;
        let cause = lacks
            .as_ref()
            .map_or(located.cause.clone(), |(property, value)| located.lacking(property, value));
        Ok(Cause { why: Some(why.clone()), ..cause })
    }

    async fn fix(&mut self, edits: &[Edit], blame: Option<&Blame>) -> Result<Fix> {
        let (mut rules, mut changes, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for edit in edits {
            rules.push(self.experiment.css(edit).await?);
            places.push(self.locate(&edit.suspect).await?);
            let is_at_cause = blame.is_some_and(|blame| blame.suspect.selector == edit.suspect.selector);
            changes.push(
                match edit.selector.as_ref().or(Some(&edit.suspect.selector).filter(|_| !is_at_cause)) {
                    Some(selector) => format!("{} on {selector}", edit.summary()),
                    None => edit.summary(),
                },
            );
        }
        let (patch, edits) = patch_of(&edits.iter().zip(&places).collect::<Vec<_>>()).unzip();
        let (css, change) = (rules.join("\n"), changes.join(", and "));
        Ok(Fix { css, change, verified: true, patch, edits: edits.unwrap_or_default(), note: None })
    }
}
