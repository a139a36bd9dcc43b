//! The stored fixes as changes that fit the files as they are now, and each other.

use std::collections::{BTreeMap, BTreeSet};

use pageglass_model::Finding;
use pageglass_model::finding::{Fix, TextEdit};
use pageglass_model::group::grouped;
use pageglass_model::redact::MASK;
use pageglass_report::fix::Entry;
use pageglass_rules::{Diagnosis, has_css_cause, rule_of};
use pageglass_source::{Editable, Tree};

use super::request::Request;

/// What is applied or taken back as a whole.
pub struct Change {
    /// Those that it is to clear, the most urgent first.
    pub findings: Vec<Finding>,
    pub fix: Fix,
    /// Those that the files lack, at their present places.
    pub edits: Vec<TextEdit>,
}

#[derive(Default)]
pub struct Changes {
    pub pending: Vec<Change>,
    /// The files have these already.
    pub applied: Vec<Change>,
    pub left: Vec<Entry>,
    /// Some of those have a fix, which cannot be given as things stand.
    pub has_refused: bool,
    /// The findings of those whose lines were edited by hand.
    pub overtaken: Vec<String>,
    pub files: BTreeMap<String, Editable>,
}

enum Obstacle {
    /// It takes a person, or another audit once the other fixes are in.
    Unfit(String),
    Refused(String),
    /// Someone has edited its lines, and may have mended the finding.
    Overtaken(String),
}

impl Change {
    pub fn entry(&self) -> Entry {
        Entry::of(&Vec::from_iter(&self.findings))
    }

    /// Two pages may each have their own remedy for one cause.
    fn collides_with(&self, other: &Self) -> bool {
        let is_rival = self.findings[0].group == other.findings[0].group;
        let collide = |one: &TextEdit, two: &TextEdit| {
            one.digest == two.digest
                && (one.overlaps(two) || (is_rival && (&one.file, one.range) == (&two.file, two.range)))
        };
        let has_collision = |own: &[TextEdit], theirs: &[TextEdit]| {
            own.iter()
                .filter(|one| !theirs.contains(one))
                .any(|one| theirs.iter().any(|two| collide(one, two)))
        };
        has_collision(&self.fix.edits, &other.fix.edits) || has_collision(&self.edits, &other.edits)
    }

    /// The colour that is enough for a group's faintest text is enough for the rest.
    fn stands_for(&self, other: &Self) -> bool {
        let is_of_color =
            rule_of(&self.findings[0]).is_some_and(|rule| rule.diagnosis == Some(Diagnosis::Contrast));
        let is_same_group = self.findings[0].group == other.findings[0].group;
        self.fix.edits == other.fix.edits || (is_of_color && is_same_group && self.collides_with(other))
    }
}

/// Each once, in the order in which those at one place are written.
pub fn edits_of<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<TextEdit> {
    let edits: BTreeSet<&TextEdit> = changes.into_iter().flat_map(|change| &change.edits).collect();
    edits.into_iter().cloned().collect()
}

impl Changes {
    pub fn of(request: &Request) -> Self {
        let (mut changes, tree) = (Self::default(), Tree::at(request.source.clone()));
        let fixes = request.audits.iter().flat_map(|audit| &audit.findings).flat_map(|finding| &finding.fix);
        let known: BTreeSet<&TextEdit> = fixes.flat_map(|fix| &fix.edits).collect();
        let candidates = changes.gather(request);
        let is_alone = request.is_named && candidates.len() == 1;
        for mut change in candidates {
            let clash = change.findings.iter().find_map(|finding| finding.fix.as_ref()?.note.clone());
            let obstacle = match changes.place(&mut change, &tree, &known) {
                Err(obstacle) => obstacle,
                Ok(()) if change.edits.is_empty() => {
                    changes.applied.push(change);
                    continue;
                }
                Ok(()) => match (clash, changes.pending.iter().find(|other| change.collides_with(other))) {
                    (Some(clash), _) if !is_alone => {
                        Obstacle::Unfit(format!("{clash}. Name it alone to get it"))
                    }
                    (_, Some(other)) => Obstacle::Unfit(format!(
                        "the fix of {} edits the same place: audit again once that is in",
                        other.findings[0].id
                    )),
                    _ => {
                        changes.pending.push(change);
                        continue;
                    }
                },
            };
            changes.leave(change.entry(), obstacle);
        }
        changes
    }

    /// Takes out the pending changes against which there is a reason in one of their files.
    pub fn refuse(&mut self, reason: impl Fn(&Change, &Editable) -> Option<&'static str>) {
        for change in std::mem::take(&mut self.pending) {
            match change.edits.iter().find_map(|edit| reason(&change, &self.files[&edit.file])) {
                Some(reason) => self.leave(change.entry(), Obstacle::Refused(reason.into())),
                None => self.pending.push(change),
            }
        }
    }

    fn leave(&mut self, entry: Entry, obstacle: Obstacle) {
        self.has_refused |= matches!(obstacle, Obstacle::Refused(_));
        if matches!(obstacle, Obstacle::Overtaken(_)) {
            self.overtaken.extend(entry.ids.iter().cloned());
        }
        let (Obstacle::Unfit(reason) | Obstacle::Refused(reason) | Obstacle::Overtaken(reason)) = obstacle;
        self.left.push(entry.because(&reason));
    }

    /// One change for all findings that have the same edits. The rest are left.
    fn gather(&mut self, request: &Request) -> Vec<Change> {
        let mut changes = Vec::<Change>::new();
        for mut group in grouped(&request.findings) {
            let (mut first, mut without) = (None, Vec::new());
            // Of the fixes that several pages have for one cause, that of the worst finding goes furthest.
            let shortfall =
                |one: &Finding| one.metric.as_ref().map_or(0.0, |own| own.excess() / own.limit.max(1.0));
            group.0.sort_by(|one, two| {
                two.severity.cmp(&one.severity).then(shortfall(two).total_cmp(&shortfall(one)))
            });
            for finding in group.0 {
                let Some(fix) = finding.fix.as_ref().filter(|fix| fix.verified && !fix.edits.is_empty())
                else {
                    without.push(finding);
                    continue;
                };
                let own = Change { findings: vec![finding.clone()], fix: fix.clone(), edits: Vec::new() };
                let at = changes.iter().position(|change| change.stands_for(&own)).unwrap_or(changes.len());
                match changes.get_mut(at) {
                    Some(change) => change.findings.extend(own.findings),
                    None => changes.push(own),
                }
                first = first.or(Some(at));
            }
            // On a large site, only a group's first page is looked into.
            if let Some(first) = first {
                let repeats =
                    without.extract_if(.., |finding| finding.fix.is_none() && finding.no_fix.is_none());
                changes[first].findings.extend(repeats.cloned());
            }
            without.sort_by_key(|finding| (finding.fix.is_none(), finding.no_fix.is_none()));
            if let Some(lead) = without.first() {
                let fix = lead.fix.as_ref().filter(|_| !is_outdated(lead));
                let (css, change) = fix.map(|fix| (fix.css.clone(), fix.change.clone())).unzip();
                self.leave(Entry { css, change, ..Entry::of(&without) }, lack_of(lead));
            }
        }
        changes
    }

    /// Gives the change the edits that are still to be made.
    fn place(
        &mut self,
        change: &mut Change,
        tree: &Tree,
        known: &BTreeSet<&TextEdit>,
    ) -> Result<(), Obstacle> {
        for edit in &change.fix.edits {
            let name = &edit.file;
            if !self.files.contains_key(name) {
                let file = tree.editable(name).map_err(Obstacle::Refused)?;
                if tree.is_generated(&file) {
                    return Err(Obstacle::Unfit(format!(
                        "{name} is a dependency, build output or ignored by git: make the change in its source"
                    )));
                }
                self.files.insert(name.clone(), file);
            }
            if edit.text.contains(MASK) {
                return Err(Obstacle::Refused("its text looks like a secret, and was not stored".into()));
            }
            let file = &self.files[name];
            let Some(applied) = file.applied(&edit.digest, known) else {
                change.edits.extend(file.found_again(edit).map_err(Obstacle::Overtaken)?);
                continue;
            };
            if applied.iter().any(|other| other.overlaps(edit) && *other != edit) {
                return Err(Obstacle::Unfit("another fix has changed the same place: audit again".into()));
            }
            if !applied.contains(&edit) {
                let placed = file.placed(edit, &applied);
                match placed.filter(|new| !change.edits.iter().any(|other| other.overlaps(new))) {
                    Some(placed) => change.edits.push(placed),
                    None => {
                        return Err(Obstacle::Refused(format!("its edit does not fit {name}: audit again")));
                    }
                }
            }
        }
        Ok(())
    }
}

/// An earlier release called a fix verified as soon as its finding went away, and explained no cause.
fn is_outdated(finding: &Finding) -> bool {
    let is_explained = finding.cause.as_ref().is_some_and(|cause| cause.why.is_some());
    finding.fix.as_ref().is_some_and(|fix| !fix.verified || !is_explained)
}

fn lack_of(finding: &Finding) -> Obstacle {
    Obstacle::Unfit(match (&finding.fix, &finding.no_fix) {
        _ if is_outdated(finding) => {
            return Obstacle::Refused(
                "an earlier pageglass verified its fix to a weaker standard: audit again".into(),
            );
        }
        (Some(Fix { no_patch: Some(reason), .. }), _) => reason.clone(),
        (Some(_), _) => match finding.cause.as_ref().and_then(|cause| cause.class.as_ref()) {
            Some(class) => format!("it comes from the utility class {class}: make the change by hand"),
            None => "its rule is in no source file that can be edited: make the change by hand".into(),
        },
        (None, Some(reason)) => reason.clone(),
        _ if has_css_cause(finding) => "the audit did not look into it: `evidence` does".into(),
        _ => "no change of CSS clears a finding of its kind".into(),
    })
}
