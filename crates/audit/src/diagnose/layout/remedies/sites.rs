//! The rule that should get a declaration.

use pageglass_page::experiment::{Link, Site, Suspect};
use pageglass_source::is_library;

use super::chain::{Chain, Shape, boundaries_of};
use super::remedy::Step;

const MAX_OWN_RULES: usize = 2;
/// Below this, a new rule is better.
const MIN_SCORE: f64 = 1.0;

/// As the parts of an `Edit` with these names.
pub struct Place {
    pub suspect: Suspect,
    pub selector: Option<String>,
    pub overrides: bool,
}

impl Place {
    fn in_rule(suspect: &Suspect) -> Self {
        Self { suspect: suspect.clone(), selector: None, overrides: false }
    }

    /// The whole site shares a utility class, so the change goes on the element.
    fn on_element(suspect: &Suspect) -> Option<Self> {
        let selector = Some(suspect.utility.as_ref()?.selector.clone());
        Some(Self { suspect: suspect.clone(), selector, overrides: true })
    }
}

pub fn is_universal(suspect: &Suspect) -> bool {
    subject_of(&suspect.selector).starts_with(['*', ':']) && ![":root", ":host"].contains(&&*suspect.selector)
}

/// The last compound of a selector, or of the one that it wraps in `:is()` or `:where()`.
fn subject_of(selector: &str) -> &str {
    let mut depth = 0;
    let is_combinator = |letter: char| {
        depth += i32::from(")]".contains(letter)) - i32::from("([".contains(letter));
        depth == 0 && " >+~".contains(letter)
    };
    let last = selector.rfind(is_combinator).map_or(selector, |at| &selector[at + 1..]);
    let wrapped = [":where(", ":is("].iter().find_map(|start| last.strip_prefix(start)?.strip_suffix(')'));
    wrapped.map_or(last, subject_of)
}

fn is_installed(suspect: &Suspect) -> bool {
    suspect.sheet.as_ref().is_some_and(|sheet| is_library(sheet) || sheet.contains(".min."))
}

pub fn of_guilty(guilty: &Suspect) -> Place {
    Place::on_element(guilty).unwrap_or_else(|| Place::in_rule(guilty))
}

/// A rule that the box has for narrow screens, or wide ones, and that outranks the guilty one.
pub fn under_own_query(chain: &Chain, step: &Step) -> Option<Place> {
    let after = step.guilty.as_ref().map_or(0, |guilty| guilty.order + 1);
    let is_fit = |Site { suspect, is_shared, .. }: &&Site| {
        !boundaries_of(suspect).is_empty()
            && suspect.order >= after
            && !is_shared
            && !is_universal(suspect)
            && suspect.utility_class().is_none()
    };
    let end = chain.range.ranges().last().map_or(0, |range| range[1]);
    let covers = |site: &&Site| boundaries_of(&site.suspect).last().is_some_and(|last| *last > end);
    let sites = chain.links[step.link].sites.iter().filter(is_fit).filter(covers);
    sites
        .min_by_key(|site| boundaries_of(&site.suspect).last().copied())
        .map(|site| Place::in_rule(&site.suspect))
}

/// The best first, and last a new rule.
pub fn for_missing(chain: &Chain, link: usize, property: &str) -> Vec<Place> {
    let own = &chain.links[link];
    let mut scored: Vec<(f64, &Site)> =
        own.sites.iter().map(|site| (score(chain, own, site, property), site)).collect();
    scored.retain(|(score, _)| *score >= MIN_SCORE);
    scored.sort_by(|(one, first), (other, second)| {
        other.total_cmp(one).then(second.suspect.order.cmp(&first.suspect.order))
    });
    let has_class = |site: &Site| site.suspect.utility_class().is_some_and(|class| !class.is_empty());
    let has_utility = own.sites.iter().any(has_class);
    let is_its_own = |(_, Site { suspect, .. }): &(f64, &Site)| {
        subject_of(&suspect.selector).contains(['.', '#'])
            || (!has_utility && suspect.selector.contains(['.', '#']))
    };
    let mut suspects = own.sites.iter().map(|site| &site.suspect);
    let tag = suspects.find(|suspect| {
        suspect.utility.is_some() && suspect.property.is_empty() && suspect.selector == own.tag
    });
    let on_element = tag
        .filter(|_| !scored.iter().any(|one| !one.1.suspect.is_attribute && is_its_own(one)))
        .and_then(Place::on_element);
    // Where classes are all that styles the box, a rule would be out of place.
    if on_element.is_some()
        && scored
            .iter()
            .all(|(_, site)| site.suspect.is_attribute || !site.suspect.selector.contains(['.', '#']))
        && chain.makes_classes
    {
        return Vec::from_iter(on_element);
    }
    let rules = scored.into_iter().take(MAX_OWN_RULES).map(|(_, site)| Place::in_rule(&site.suspect));
    on_element.into_iter().chain(rules).chain(new_rule(chain, link)).collect()
}

/// What is usually written beside a property.
fn companions(property: &str) -> &'static [&'static str] {
    match property {
        "flex-wrap" | "flex-direction" | "justify-content" | "grid-template-columns" | "gap" => &["display"],
        "scroll-padding-top" => &["scroll-", "overflow", "color-scheme", "font"],
        "min-width" | "flex-shrink" => &["flex", "width", "grid-", "position"],
        "max-width" | "box-sizing" | "height" | "width" => &["width", "height", "max-height"],
        "overflow-x" | "overflow" => {
            &["overflow", "width", "display", "white-space", "text-overflow", "position"]
        }
        "overflow-wrap" | "font-size" | "line-height" => &["font", "color", "line-height", "word-", "text-"],
        "min-height" | "display" | "padding-top" | "padding-right" | "padding-bottom" | "padding-left" => {
            &["padding", "display", "height"]
        }
        _ => &["position", "padding"],
    }
}

fn score(chain: &Chain, link: &Link, site: &Site, property: &str) -> f64 {
    let Site { suspect, is_shared, reach, is_among_utilities } = site;
    let subject = subject_of(&suspect.selector);
    let is_for_its_kind =
        link.is_replaced() || !"div span section li ul a".split(' ').any(|tag| tag == link.tag);
    let fit = match () {
        () if suspect.is_attribute => return if suspect.declares.is_empty() { 0.0 } else { MIN_SCORE },
        () if suspect.utility_class().is_some() => return 0.0,
        // Such as a plugin's, which no table of names knows.
        () if chain.makes_classes && *is_among_utilities => return 0.0,
        () if is_universal(suspect) => {
            return if property == "box-sizing" && suspect.declares.is_empty() { 5.0 } else { 0.0 };
        }
        () if subject.contains(['.', '#', '[']) => 3.0,
        () if subject != suspect.selector => 2.8,
        () if is_for_its_kind => 2.5,
        () => 1.0,
    };
    let is_akin =
        suspect.declares.iter().any(|name| companions(property).iter().any(|stem| name.starts_with(stem)));
    // Whoever left a rule empty took something out of it.
    let company = if suspect.declares.is_empty() { 2.5 } else { 2.0 * f64::from(is_akin) };
    let condition = match (suspect.conditions.is_empty(), chain.shared_edges(suspect)) {
        (true, _) => 0.0,
        (_, 0) => -2.2,
        // The fault starts where this rule does, and such a rule is where a row is rearranged.
        _ if property.starts_with("flex-") => 2.5,
        _ => 1.0,
    };
    // A second name is often a state, which its lookalikes are not in.
    let is_variant = subject.get(1..).is_some_and(|rest| rest.contains('.'));
    let doubts = 0.3 * f64::from(is_variant)
        + 1.6 * f64::from(*is_shared)
        + f64::from(subject.contains(':'))
        + 1.2 * f64::from(is_installed(suspect));
    fit + company + condition - doubts - 0.05 * f64::from(*reach).ln_1p()
}

/// After the nearest rule that the project has for something around the box, and named through that.
fn new_rule(chain: &Chain, link: usize) -> Option<Place> {
    let own = &chain.links[link];
    let is_anchor = |site: &&Site| {
        let suspect = &site.suspect;
        !suspect.is_attribute
            && !site.is_shared
            && suspect.conditions.is_empty()
            && !is_universal(suspect)
            && !is_installed(suspect)
            && suspect.utility_class().is_none()
    };
    let mut around = chain.lineage(link).enumerate().skip(1);
    let anchor = around
        .find_map(|(depth, outer)| Some((depth, &chain.links[outer].sites.iter().rfind(is_anchor)?.suspect)));
    let short = own.name.split_once('.').map_or(own.tag.clone(), |(_, classes)| format!(".{classes}"));
    let is_anonymous = ["div", "span"].contains(&short.as_str());
    let selector = match anchor {
        _ if short.starts_with('.') => short,
        Some((1, anchor)) if is_anonymous => format!("{} > {short}", anchor.selector),
        Some((_, anchor)) if !is_anonymous && anchor.selector.contains(['.', '#']) => {
            format!("{} {short}", anchor.selector)
        }
        _ if is_anonymous => own.selector.clone(),
        _ => short,
    };
    // The root has nothing around it, so its rule goes after the body's, or the next that there is.
    let inner =
        chain.lineage(0).filter(|_| own.tag == "html").flat_map(|at| chain.links[at].sites.iter().rev());
    let suspect = (anchor.map(|(_, anchor)| anchor))
        .or(inner.filter(is_anchor).last().map(|site| &site.suspect))
        .or(own.sites.last().map(|site| &site.suspect))?;
    Some(Place { selector: Some(selector), ..Place::in_rule(suspect) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selector_is_about_its_last_compound() {
        let subjects =
            [".a > b.c", ":is(.prose) :where(p > code)", "[title=\"a b\"]", ":where(*)"].map(subject_of);
        assert_eq!(subjects, ["b.c", "code", "[title=\"a b\"]", "*"]);
    }
}
