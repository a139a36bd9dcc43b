//! Writes an outcome into its findings: the cause's line, the fix as CSS and as a patch, and their group.

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_model::finding::{Cause, Fix, stable_id};
use pageglass_page::Page;
use pageglass_page::experiment::{Edit, Experiment, Suspect};
use pageglass_rules::LiveFinding;
use pageglass_source::{Located, Patch, SCOPE_MARKS, Sources};

use super::outcome::{Blame, Outcome};

const MAX_LAST_SHEETS: usize = 4;

/// `fixes` has the CSS of the page's groups so far.
pub async fn write(
    sources: &mut Sources<'_>,
    page: &Page,
    live: &mut [LiveFinding],
    outcome: &Outcome,
    fixes: &mut HashMap<String, Option<String>>,
) -> Result<()> {
    let Some(element) = &live[outcome.findings[0]].hit.element else { return Ok(()) };
    let mut writer = Writer { sources, experiment: page.experiment(element.handle)? };
    let (mut cause, mut group) = (None, None);
    if let Some(blame) = &outcome.blame {
        let mut found = writer.cause(blame).await?;
        // A rule that is still to be written is placed where it would go.
        let first = outcome
            .fix
            .iter()
            .flatten()
            .next()
            .filter(|edit| found.missing && edit.suspect.order == blame.suspect.order);
        found.selector = first.and_then(|edit| edit.selector.clone()).or(found.selector);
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
    // Where one declaration needs two changes, neither clears all its findings.
    let css = fix.as_ref().map(|fix| fix.css.clone());
    let group = group.map(|group| match *fixes.entry(group.clone()).or_insert(css.clone()) == css {
        true => group,
        false => stable_id("grp", &[&group, css.as_deref().unwrap_or_default()]),
    });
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
        let (mut rules, mut changes, mut patch, mut is_whole) =
            (Vec::new(), Vec::new(), Patch::default(), true);
        for edit in edits {
            let (css, located) = (self.experiment.css(edit).await?, self.locate(&edit.suspect).await?);
            is_whole &= located.write(edit, &mut patch)
                || self.override_dependency(edit, &located, &css, &mut patch).await?;
            rules.push((edit.suspect.order, css));
            let is_at_cause = blame.is_some_and(|blame| blame.suspect.selector == edit.suspect.selector);
            let other = Some(&edit.suspect.selector).filter(|_| !is_at_cause && edit.twins.is_none());
            let on = edit.selector.as_ref().or(other).map(|selector| format!(" on {selector}"));
            // Such as a token's dark value, beside its light one.
            let is_apart =
                is_at_cause && blame.is_some_and(|blame| blame.suspect.conditions != edit.suspect.conditions);
            let under = edit
                .suspect
                .conditions
                .last()
                .filter(|_| is_apart)
                .map(|condition| format!(" in {condition}"));
            changes.push(format!(
                "{}{}{}",
                edit.summary(),
                on.unwrap_or_default(),
                under.unwrap_or_default()
            ));
        }
        // An edit's CSS repeats the later rules as they were, so one that changes such a rule must come after it.
        rules.sort_by_key(|(order, _)| *order);
        let mut rules: Vec<String> = rules.into_iter().map(|(_, css)| css).collect();
        // Twins have one rule between them.
        rules.dedup();
        changes.dedup();
        let scrollers: Vec<_> = edits.iter().flat_map(|edit| &edit.scrollers).collect();
        for scroller in &scrollers {
            self.sources.make_focusable(scroller, &mut patch).await?;
        }
        changes.extend(scrollers.first().map(|scroller| format!("tabindex=\"0\" on {}", scroller.name)));
        let (css, change) = (rules.join("\n"), changes.join(", and "));
        let (patch, edits) = is_whole.then(|| (patch.diff(), patch.edits)).unzip();
        let (patch, edits) = (patch.flatten(), edits.unwrap_or_default());
        Ok(Fix { css, change, verified: true, patch, edits, note: None })
    }

    /// A dependency's rule is overridden in the project's last sheet, unless its names are a build's own.
    async fn override_dependency(
        &mut self,
        edit: &Edit,
        located: &Located,
        css: &str,
        patch: &mut Patch,
    ) -> Result<bool> {
        let is_scoped = SCOPE_MARKS.iter().any(|mark| css.contains(mark));
        if edit.overrides || is_scoped || !self.sources.is_of_dependency(&edit.suspect, located) {
            return Ok(false);
        }
        for last in self.experiment.last_rules(&edit.suspect).await?.iter().take(MAX_LAST_SHEETS) {
            if self.locate(last).await?.append(css, patch) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
