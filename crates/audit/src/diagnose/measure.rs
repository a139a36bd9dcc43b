//! What the rules say of the page while it is changed.

use std::collections::HashSet;

use pageglass_engine::{Error, Result};
use pageglass_model::text::shorten;
use pageglass_model::{Capture, Scope, Settings, Severity, Viewport};
use pageglass_rules::{Diagnosis, Evidence, Hit, Rule, Selection, Trait};

use crate::sampler::Sampler;

pub type Key = (&'static str, String);

pub fn key_of(hit: &Hit) -> Key {
    (hit.rule.name, hit.subject.clone())
}

pub fn keys_of(hits: &[Hit]) -> HashSet<Key> {
    hits.iter().map(key_of).collect()
}

/// A probe that fails is an error here, never an all-clear.
pub async fn capture(sampler: &Sampler<'_>, rules: &Selection, width: u32) -> Result<Capture> {
    let capture = sampler.measure(width, &rules.needs(&[Scope::Sweep, Scope::Viewport])).await?;
    match rules.rules().iter().find(|rule| !rule.can_judge(&capture)) {
        Some(rule) => Err(Error::Script(format!("{} could not be measured", rule.name))),
        None => Ok(capture),
    }
}

pub async fn hits(sampler: &Sampler<'_>, rules: &Selection, width: u32) -> Result<Vec<Hit>> {
    Ok(sampler.hits(rules, &capture(sampler, rules, width).await?))
}

/// With those that look deliberate. A change that makes a fault look so, say by covering the text whole, has not
/// mended it.
pub fn hits_whatever_the_intent(sampler: &Sampler<'_>, rules: &Selection, capture: &Capture) -> Vec<Hit> {
    let settings = &Settings { ignores_intent: true, ..sampler.plan.settings.clone() };
    pageglass_rules::hits(rules, &Evidence { capture, others: &sampler.captures, settings })
}

/// Every layout rule, selected or not, and at the viewports also the rules that moving things can break.
pub fn guards(sampler: &Sampler<'_>, width: u32, own: &[&'static str]) -> Selection {
    let is_viewport = sampler.plan.viewports.iter().any(|viewport| viewport.width == width);
    Selection::of(|rule: &Rule| {
        rule.scope() == Scope::Sweep
            || (is_viewport
                && rule.scope() != Scope::Trial
                && (rule.has(Trait::GuardsFixes) || own.contains(&rule.name)))
    })
}

/// The warnings that the audit did not record at this width. It may lack the width or the rule, and the page may have
/// changed by itself, so the caller asks `first_new` before it believes them.
pub fn unrecorded(sampler: &Sampler<'_>, rules: &Selection, width: u32, mut after: Vec<Hit>) -> Vec<Hit> {
    let recorded =
        sampler.capture_at(width).map(|capture| keys_of(&sampler.hits(rules, capture))).unwrap_or_default();
    // Letting a row wrap is a fair cure for a page that scrolls sideways.
    after.retain(|hit| hit.gravity() > Severity::Info && !recorded.contains(&key_of(hit)));
    after
}

/// Once the change is undone: the first of these hits that the page does not have.
pub async fn first_new<'a>(
    sampler: &Sampler<'_>,
    width: u32,
    suspected: &'a [Hit],
) -> Result<Option<&'a Hit>> {
    if suspected.is_empty() {
        return Ok(None);
    }
    let rules = Selection::of(|rule| suspected.iter().any(|hit| hit.rule.name == rule.name));
    let mut before = keys_of(&hits(sampler, &rules, width).await?);
    // Pale or small text that was cut off here is no new fault, if it shows on a desktop.
    let of_text = rules.those(|rule| {
        matches!(rule.diagnosis, Some(Diagnosis::Contrast | Diagnosis::TextSize | Diagnosis::TargetSize))
    });
    let is_in_doubt = |hit: &Hit| of_text.has(hit.rule.name) && !before.contains(&key_of(hit));
    if width < Viewport::DESKTOP.width && suspected.iter().any(is_in_doubt) {
        before.extend(keys_of(&hits(sampler, &of_text, Viewport::DESKTOP.width).await?));
    }
    Ok(suspected.iter().find(|hit| !before.contains(&key_of(hit))))
}

pub fn brings(width: u32, new: &Hit) -> String {
    format!("at {width} px it brings {}: {}", new.rule.name, shorten(&new.plain_message(), 120))
}
