//! Marks an artifact that a limit has cut short, so that its rules do not pass.

use pageglass_model::Artifact;
use pageglass_model::artifact::{AxeViolation, Collision};

const IMPACTS: [&str; 3] = ["critical", "serious", "moderate"];

/// Keeps the violations of so many of axe-core's rules, the gravest first.
pub fn hold_axe_to(most: Option<usize>, axe: &mut Artifact<Vec<AxeViolation>>) {
    let Some(most) = most else { return };
    let mut by_impact: Vec<&AxeViolation> = axe.items().iter().collect();
    by_impact
        .sort_by_key(|one| IMPACTS.iter().position(|impact| *impact == one.impact).unwrap_or(IMPACTS.len()));
    let mut rules = Vec::new();
    for violation in by_impact {
        if !rules.contains(&&violation.axe_id) {
            rules.push(&violation.axe_id);
        }
    }
    if rules.len() > most {
        let reason =
            format!("only {most} of {} violated rules were kept: raise axe.maxViolations", rules.len());
        let kept = axe.items().iter().filter(|one| rules[..most].contains(&&one.axe_id));
        *axe = Artifact::Truncated(kept.cloned().collect(), reason);
    }
}

/// The probe says that it left text out by a collision without contacts.
pub fn note_unseen_text(collisions: &mut Artifact<Vec<Collision>>) {
    if collisions.items().iter().any(|one| one.contacts.is_empty()) {
        let real = collisions.items().iter().filter(|one| !one.contacts.is_empty());
        let reason = "not all text was compared: it meets other boxes in over 4,000 places, or is past rules.maxSemanticElementsForOverlap";
        *collisions = Artifact::Truncated(real.cloned().collect(), reason.into());
    }
}
