//! Two media queries that overlap or leave a gap.

use pageglass_model::media;
use pageglass_page::experiment::{Declared, Edit, Link};

use super::chain::Chain;
use super::remedy::{Remedy, Step};

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let Some(&[low, high]) = chain.range.ranges().first() else { return Vec::new() };
    let sliver = format!("(min-width: {low}px) and (max-width: {high}px)");
    let mut remedies = Vec::new();
    for (is_inside, links) in [(true, &chain.links), (false, &chain.beyond)] {
        for (link, Declared { name, suspect, .. }) in
            links.iter().flat_map(|link| link.declared.iter().map(move |one| (link, one)))
        {
            let queries = suspect.conditions.iter().filter_map(|condition| condition.strip_prefix("@media "));
            let Some((from, to)) = queries.filter_map(|query| Some((query, moved(query, low, high)?))).next()
            else {
                continue;
            };
            // What the sliver comes to, for a sheet that cannot be edited.
            let other = if is_inside { &chain.beyond } else { links };
            let styles =
                other.iter().filter(|other: &&Link| other.node == link.node).map(|other| other.style(name));
            let value = styles
                .clone()
                .find(|value| *value != link.style(name))
                .filter(|_| is_inside)
                .unwrap_or(&suspect.value);
            let edit = Edit {
                requery: Some((from.into(), to)),
                only_at: Some(sliver.clone()),
                important: true,
                ..Edit::setting(suspect, &format!("{name}: {value}"))
            };
            let fault = if is_inside {
                "still applies where the next one does"
            } else {
                "stops short of the next one"
            };
            let why = format!("@media {from} {fault}, at {}", chain.range);
            // A `max-width` that is one too many is the usual slip.
            let cost = 1.0
                + f64::from(!is_inside)
                + 0.2 * f64::from(!from.contains("max-"))
                + 0.1 * f64::from(link.distance)
                + 0.1 * f64::from(name != "display");
            remedies.push(Remedy::new(cost, Step::change(0, suspect, ""), why).made_by(vec![edit]));
        }
    }
    remedies
}

/// The query with the number that switches at one end of the sliver moved to its other end.
fn moved(query: &str, low: u32, high: u32) -> Option<String> {
    let boundaries = media::boundaries(query);
    let (from, to) =
        [(high + 1, low), (low, high + 1)].into_iter().find(|(edge, _)| boundaries.contains(edge))?;
    let lengths =
        query.split([' ', '(', ')']).filter(|word| word.starts_with(|letter: char| letter.is_ascii_digit()));
    let tries =
        lengths.filter_map(|length| Some((length, media::pixels(length)?))).flat_map(|(length, px)| {
            let (unit, scale) = if length.ends_with("em") {
                (length.trim_start_matches(|letter: char| !letter.is_alphabetic()), 16.0)
            } else {
                ("px", 1.0)
            };
            let px = px.floor() + f64::from(to) - f64::from(from);
            [px, px + 1.0].map(|px| query.replacen(length, &format!("{}{unit}", px / scale), 1))
        });
    tries
        .into_iter()
        .find(|other| media::boundaries(other).contains(&to) && !media::boundaries(other).contains(&from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_gives_up_the_sliver_or_takes_it() {
        let at_768 = |query| moved(query, 768, 768).unwrap_or_default();
        assert_eq!(at_768("(max-width: 768px)"), "(max-width: 767px)");
        assert_eq!(at_768("(min-width: 769px)"), "(min-width: 768px)");
        assert_eq!(
            at_768("(min-width: 30em) and (max-width: 48em)"),
            "(min-width: 30em) and (max-width: 47.9375em)"
        );
        assert_eq!(at_768("(min-width: 900px)"), "");
    }
}
