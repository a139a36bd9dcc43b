//! The colours that another utility class would give some text, the one that an author would take first.

use pageglass_page::experiment::Suspect;

use super::chain::Link;
use super::lever::{Side, longest_fill_step};
use super::names;
use super::shade::{distance, has_same_hue, is_grey};
use super::values::Search;

/// In OKLab: how much further than it must a colour may go, to be another hue's or to replace one that is written out.
const SLACK: f64 = 0.14;
const SLACK_FOR_LITERAL: f64 = 0.06;
/// A step of a palette is about so large.
const STEP: f64 = 0.1;
const MAX_OFFERED: usize = 4;

fn hue_of(name: &str) -> Option<&str> {
    name.rsplit_once('-').filter(|(_, step)| step.parse::<u32>().is_ok()).map(|(hue, _)| hue)
}

/// `primary-foreground` is for text on `primary`, and `muted-foreground` for any.
fn is_for_any_text(name: &str) -> bool {
    let is_paired = name.ends_with("-foreground") || name.ends_with("-content") || name.starts_with("on-");
    let is_usual = ["muted-foreground", "body-secondary"].contains(&name) || name.ends_with("-emphasis");
    is_usual || (!is_paired && names::is_general(name) && !names::is_not_for_text(name))
}

/// It is the project's own name for quiet or for plain text, and follows its themes.
fn is_role(name: &str) -> bool {
    hue_of(name).is_none() && (names::is_for_text(name) || name.contains("muted") || name.starts_with("body"))
}

impl Search<'_> {
    /// `suspect` is the rule that would be changed. Nothing unless that is a utility class.
    pub fn palette(&self, link: &Link, suspect: &Suspect) -> Vec<String> {
        let (model, lead) = (self.model, self.lead());
        let used = &model.declarations[link.declaration];
        if suspect.utility.is_none() || used.name.starts_with("--") {
            return Vec::new();
        }
        let old = model.vocabulary.color_name(&used.suspect.utility_class().unwrap_or_default());
        let hue = hue_of(old.split('/').next().unwrap_or(&old)).unwrap_or(&old);
        let needed = self.swatches.iter().filter_map(|swatch| self.side.step(swatch)).fold(0.0, f64::max);
        let furthest = needed + if old.starts_with('[') { SLACK_FOR_LITERAL } else { SLACK };
        let mut found: Vec<(f64, String)> = Vec::new();
        for (name, value) in model.vocabulary.colors(&used.name) {
            let is_sibling =
                hue_of(&name) == Some(hue) || (hue_of(&name).is_none() && names::is_sibling(&old, &name));
            let is_usable = is_sibling || (self.side == Side::Ink && is_for_any_text(&name));
            if !is_usable || names::is_for_a_state(&name) || !self.clears(&value) {
                continue;
            }
            let ([was, _], [is, _]) = (self.side.of(lead.pair), self.side.of(self.pair(lead, &value)));
            let (step, is_role) = (distance(was, is), is_role(&name) && is_grey(was));
            let rank = match self.turns(&value) {
                true if self.may_turn() && (is_sibling || has_same_hue(was, is)) => {
                    self.rank_as_turned(&name, is) - STEP * f64::from(is_sibling)
                }
                true => continue,
                false if self.side == Side::Paper && step > longest_fill_step(lead) + STEP => continue,
                // `ink-soft` for `ink-faint`: the project has named it, and has no finer step.
                false if is_sibling => step - STEP * f64::from(hue_of(&name).is_none()),
                false if !has_same_hue(was, is) || step > furthest => continue,
                false if is_role => step - STEP,
                // Of several greys that would do, this is the one that people reach for.
                false => step + if hue_of(&name) == Some("gray") { STEP / 2.0 } else { STEP },
            };
            found.push((rank, value));
        }
        found.sort_by(|one, other| one.0.total_cmp(&other.0));
        // Translucent text is meant to take on what is behind it.
        let is_translucent = old.contains('/') || link.color.is_some_and(|color| color.alpha() < 1.0);
        let thicker = self.shade(link).filter(|_| is_translucent && model.vocabulary.is_open());
        let is_all_but = |solid: &String| {
            let of = |value: &String| self.side.of(self.pair(lead, value))[0];
            self.clears(solid)
                && thicker.as_ref().is_some_and(|thicker| distance(of(thicker), of(solid)) <= STEP)
        };
        let own = model
            .vocabulary
            .colors(&used.name)
            .into_iter()
            .find(|(name, _)| old.split('/').next() == Some(name));
        let solid = own.map(|(_, value)| value).filter(is_all_but);
        solid
            .into_iter()
            .chain(thicker)
            .chain(found.into_iter().map(|(_, value)| value).take(MAX_OFFERED))
            .collect()
    }
}
