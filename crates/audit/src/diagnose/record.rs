//! Writes an outcome into its findings: the cause's line, the fix as CSS and as a patch, and their group.

mod parts;

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_model::finding::{Cause, Fix, stable_id};
use pageglass_page::Page;
use pageglass_page::experiment::{Edit, Experiment, Suspect};
use pageglass_rules::{Diagnosis, LiveFinding};
use pageglass_source::{Located, Patch, SCOPE_MARKS, Sources, without_marks};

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
    let frame = page.markup().id_of(element.handle)?.frame;
    let is_themed = outcome.fix.iter().flatten().skip(1).any(Edit::is_new_rule);
    let mut writer = Writer { sources, experiment: page.experiment(element.handle)?, frame, is_themed };
    let parts = Box::pin(parts::by_element(&mut writer, page, live, outcome)).await?;
    for part in parts.iter().chain(parts.is_empty().then_some(outcome)) {
        Box::pin(writer.record(live, part, fixes)).await?;
    }
    Ok(())
}

/// The same on every page and in every state. For a rule with a name of its own, also after an edit that moves its line.
fn group_of(located: &Located, cause: &Cause, Blame { suspect, .. }: &Blame) -> String {
    let declaration = cause.declaration().unwrap_or_default();
    // A generated class changes with the edit, and a theme's colour is one cause in any rule.
    if located.is_token || (located.is_of_element && !suspect.is_attribute && cause.line.is_some()) {
        let column = cause.column.unwrap_or_default().to_string();
        return stable_id("grp", &[&cause.place(), &column, &declaration]);
    }
    let is_placed_by_line = suspect.is_attribute || suspect.utility_class().is_some();
    let place = if is_placed_by_line { cause.place() } else { cause.file.clone() };
    let rule = if suspect.is_attribute && cause.line.is_some() { "" } else { &suspect.selector };
    stable_id("grp", &[&place, &suspect.conditions.join(" "), rule, &declaration])
}

struct Writer<'a, 'b> {
    sources: &'a mut Sources<'b>,
    experiment: Experiment<'a>,
    frame: FrameId,
    /// The fix adds a rule to its first edit, as one that keeps another theme's colour does.
    is_themed: bool,
}

impl Writer<'_, '_> {
    async fn record(
        &mut self,
        live: &mut [LiveFinding],
        outcome: &Outcome,
        fixes: &mut HashMap<String, Option<String>>,
    ) -> Result<()> {
        let (mut fix, mut cause, mut group, mut overriding) = (None, None, None, None);
        if let Ok(edits) = &outcome.fix {
            let written = Box::pin(self.fix(edits, outcome.blame.as_ref(), &mut overriding)).await?;
            fix = Some(Fix { note: outcome.clash.clone(), ..written });
        }
        let mut remedy = fix.as_ref().map(|fix| fix.css.clone());
        if let Some(blame @ Blame { suspect, lacks, why }) = &outcome.blame {
            let first = outcome.fix.iter().flatten().next();
            // A rule that is still to be written is placed where it would go.
            let own = first.filter(|edit| edit.suspect.order == suspect.order);
            let own = own.filter(|edit| lacks.is_some() || !edit.is_new_rule());
            let located = match own {
                Some(edit) => self.locate_edit(&Edit { suspect: suspect.clone(), ..edit.clone() }).await?,
                None => self.locate(suspect).await?,
            };
            // Tailwind's reset is in no file, and the tag lacks the class that would undo it.
            let is_reset = suspect.utility.as_ref().is_some_and(|utility| utility.class.is_empty());
            let lacks = lacks.as_ref().or(first.and_then(|edit| edit.changes.first()).filter(|_| is_reset));
            let mut found = lacks.map_or(located.cause.clone(), |(name, value)| located.lacking(name, value));
            found.selector = own.and_then(|edit| edit.selector.clone()).or(found.selector);
            // Lookalikes that each have their own style attribute, as a chart's labels do, are one fault.
            let is_grouped = outcome.fix.is_ok() || !suspect.is_attribute || located.is_of_element;
            group = is_grouped.then(|| group_of(&located, &found, blame));
            let is_of_class = suspect.utility.is_some() && located.cause.line.is_some();
            if located.is_of_element || located.is_token || is_of_class {
                // The colour that is enough for the faintest text is enough for the rest.
                let is_of_color = live[outcome.findings[0]].diagnosis() == Some(Diagnosis::Contrast);
                remedy = first.filter(|_| !is_of_color).map(Edit::summary);
            }
            if located.is_opaque() {
                found = Box::pin(self.in_project(found, suspect, &located, first, overriding)).await?;
            }
            cause = Some(Cause { why: Some(why.clone()), ..found });
        }
        // Where one declaration needs two changes, neither clears all its findings.
        let group =
            group.map(|group| match *fixes.entry(group.clone()).or_insert(remedy.clone()) == remedy {
                true => group,
                false => stable_id("grp", &[&group, remedy.as_deref().unwrap_or_default()]),
            });
        for &index in &outcome.findings {
            let finding = &mut live[index].finding;
            (finding.cause, finding.fix, finding.no_fix) =
                (cause.clone(), fix.clone(), outcome.fix.clone().err());
            finding.group = group.clone().unwrap_or(finding.group.clone());
        }
        Ok(())
    }

    async fn locate(&mut self, suspect: &Suspect) -> Result<Located> {
        Box::pin(self.sources.locate(suspect, &self.experiment.origin(suspect).await?)).await
    }

    async fn locate_edit(&mut self, edit: &Edit) -> Result<Located> {
        let origin = self.experiment.origin(&edit.suspect).await?;
        Box::pin(self.sources.locate_edit(edit, self.is_themed, &origin)).await
    }

    /// A line of a bundle helps nobody. For a library's rule, the cause is the place that should override it.
    async fn in_project(
        &mut self,
        served: Cause,
        suspect: &Suspect,
        located: &Located,
        edit: Option<&Edit>,
        overriding: Option<Located>,
    ) -> Result<Cause> {
        let lacked = edit.and_then(|edit| edit.changes.first().or(edit.removed.first()));
        if let (Some(last), Some((name, value))) = (overriding, lacked) {
            return Ok(Cause { selector: served.selector, ..last.lacking(name, value) });
        }
        let element = self.experiment.origin(suspect).await?.element_id();
        let Some(tag) = self.sources.source_of(&element).await?.filter(|tag| tag.line.is_some()) else {
            return Ok(served);
        };
        if suspect.is_attribute || !self.sources.is_of_dependency(suspect, located) {
            // A rule of the project's that could not be found need not be anywhere near its tag's line.
            let file = if suspect.sheet.is_some() { served.file } else { tag.file };
            return Ok(Cause { file, line: None, column: None, ..served });
        }
        let (property, value) = lacked
            .cloned()
            .map_or((served.property, served.value), |(name, value)| (Some(name), Some(value)));
        let (missing, selector) = (served.missing || lacked.is_some(), served.selector);
        Ok(Cause { property, value, missing, selector, ..Cause::at(tag.file, tag.line, tag.column, tag.via) })
    }

    /// `overriding` gets the last rule of the sheet that a library's rule is overridden in.
    async fn fix(
        &mut self,
        edits: &[Edit],
        blame: Option<&Blame>,
        overriding: &mut Option<Located>,
    ) -> Result<Fix> {
        let (mut rules, mut changes, mut patch, mut is_whole) =
            (Vec::new(), Vec::new(), Patch::default(), true);
        let mut no_patch = None;
        for edit in edits {
            let located = self.locate_edit(edit).await?;
            let edit = &located.preferred(edit);
            let css = self.experiment.css(edit).await?;
            if !located.write(edit, &mut patch) {
                let last = self.override_dependency(edit, &located, &css, &mut patch).await?;
                is_whole &= last.is_some();
                no_patch = no_patch.or_else(|| last.is_none().then(|| self.sources.misread(&located))?);
                *overriding = overriding.take().or(last);
            }
            rules.push((edit.suspect.order, css));
            let is_at_cause = blame.is_some_and(|blame| blame.suspect.selector == edit.suspect.selector);
            let other = Some(&edit.suspect.selector).filter(|_| !is_at_cause && edit.twins.is_none());
            let on = match edit.selector.as_ref().or(other) {
                Some(_) if edit.classes.is_some() && is_at_cause => None,
                Some(_)
                    if located.is_of_element && edit.selector.is_none() && located.cause.line.is_some() =>
                {
                    Some(format!(" in {}", located.lacking("", "").place()))
                }
                Some(selector) if located.is_of_element => {
                    Some(format!(" on {}", selector.replacen(&edit.suspect.selector, "&", 1)))
                }
                selector => selector.map(|selector| format!(" on {}", without_marks(selector))),
            };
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
                located.summary(edit),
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
            Box::pin(self.sources.make_focusable(&self.frame, scroller, &mut patch)).await?;
        }
        changes.extend(scrollers.first().map(|scroller| format!("tabindex=\"0\" on {}", scroller.name)));
        let (css, change) = (rules.join("\n"), changes.join(", and "));
        let (patch, edits) = is_whole.then(|| (patch.diff(), patch.edits)).unzip();
        let no_patch = no_patch.or_else(|| patch.clone()?.err());
        let (patch, edits) = (patch.and_then(|diff| diff.ok()), edits.unwrap_or_default());
        Ok(Fix { css, change, verified: true, patch, no_patch, edits, note: None })
    }

    /// A dependency's rule is overridden in the project's last sheet, unless its names are a build's own.
    async fn override_dependency(
        &mut self,
        edit: &Edit,
        located: &Located,
        css: &str,
        patch: &mut Patch,
    ) -> Result<Option<Located>> {
        let is_scoped = SCOPE_MARKS.iter().any(|mark| css.contains(mark));
        if edit.overrides || is_scoped || !self.sources.is_of_dependency(&edit.suspect, located) {
            return Ok(None);
        }
        for last in self.experiment.last_rules(&edit.suspect).await?.iter().take(MAX_LAST_SHEETS) {
            let last = self.locate(last).await?;
            if last.append(css, patch) {
                return Ok(Some(last));
            }
        }
        Ok(None)
    }
}
