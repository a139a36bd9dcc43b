//! Columns that are wider than their grid.

use pageglass_page::experiment::{Link, Site, Suspect};
use pageglass_rules::Diagnosis;
use pageglass_source::notation;

use super::chain::{Chain, SLACK_PX, Shape, boundaries_of};
use super::remedy::{Remedy, Step};

const ROUND_PX: f64 = 10.0;

/// The parts of a value, with what is in brackets kept whole.
fn split<'a>(value: &'a str, separator: &str) -> Vec<&'a str> {
    notation::parts(value, 0..value.len(), separator).into_iter().map(|part| &value[part]).collect()
}

fn arguments<'a>(value: &'a str, function: &str) -> Option<[&'a str; 2]> {
    let inner = value.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')?;
    split(inner, ",").try_into().ok().filter(|_| split(value, " ").len() == 1)
}

fn map_tracks(tracks: &str, change: &impl Fn(&str) -> Option<String>) -> String {
    let one = |track: &str| match arguments(track, "repeat") {
        Some([count, inner]) => format!("repeat({count}, {})", map_tracks(inner, change)),
        None => change(track).unwrap_or(track.into()),
    };
    split(tracks, " ").into_iter().map(one).collect::<Vec<_>>().join(" ")
}

fn is_length(track: &str) -> bool {
    track.starts_with("var(")
        || (track.starts_with(|letter: char| letter.is_ascii_digit())
            && !track.ends_with("fr")
            && !track.ends_with('%')
            && track != "0px")
}

/// `1fr` is never narrower than its content.
fn with_no_minimum(tracks: &str) -> String {
    map_tracks(tracks, &|track| track.ends_with("fr").then(|| format!("minmax(0, {track})")))
}

/// The least width of a track, if it is a length.
fn minimum_of(track: &str) -> Option<&str> {
    Some(arguments(track, "minmax").map_or(track, |[least, _]| least)).filter(|least| is_length(least))
}

fn has_other_tracks(link: &Link) -> bool {
    let sets_tracks = |site: &&Site| {
        site.suspect.declares.iter().any(|name| name.starts_with("grid-template") || name == "grid")
    };
    link.sites.iter().filter(sets_tracks).count() > 1
}

/// The step that lets the grid's flexible tracks be narrower than their content.
pub fn shrinkable(chain: &Chain, at: usize) -> Option<Step> {
    // With tracks for several breakpoints, one change to the item does for all.
    let declared = chain.links[at]
        .declaration("grid-template-columns")
        .filter(|_| !has_other_tracks(&chain.links[at]))?;
    let tracks = Some(with_no_minimum(&declared.value)).filter(|tracks| *tracks != declared.value)?;
    Some(Step::change(at, declared, format!("grid-template-columns: {tracks}")))
}

pub fn propose(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, mut remedies) = (&link.name, Vec::new());
    let used: Vec<f64> = link
        .style("grid-template-columns")
        .split(' ')
        .filter_map(|track| track.strip_suffix("px")?.parse().ok())
        .collect();
    let total = used.iter().sum::<f64>() + link.px("column-gap") * used.len().saturating_sub(1) as f64;
    if !link.is_grid()
        || (total <= link.content.width + SLACK_PX
            && chain.kind != Diagnosis::BrokenWords
            && link.need == 0.0
            && link.spill[0] <= SLACK_PX
            && chain.holder(0) != Some(at)
            && !chain.starves(at))
    {
        return remedies;
    }
    let why = match chain.kind {
        Diagnosis::BrokenWords => format!("the columns of {name} leave too little room for its words"),
        _ => format!("the columns of {name} take {total:.0} px, and there is less room"),
    };
    if let Some(flow) = link.declaration("grid-auto-flow").filter(|flow| flow.value.contains("column")) {
        remedies.push(Remedy::new(2.0, Step::change(at, flow, "grid-auto-flow: row"), &why));
    }
    let Some(declared) =
        link.declaration("grid-template-columns").filter(|one| one.property == "grid-template-columns")
    else {
        return remedies;
    };
    if has_other_tracks(link) {
        remedies.push(Remedy::new(0.9, Step::replace(at, declared, ""), &why));
    }
    let mut offer = |cost: f64, tracks: String| {
        if tracks != declared.value {
            remedies.push(Remedy::new(
                cost,
                Step::change(at, declared, format!("grid-template-columns: {tracks}")),
                &why,
            ));
        }
    };
    let as_share = |track: &str| track.strip_suffix('%')?.parse::<f64>().ok();
    let smallest = split(&declared.value, " ").into_iter().filter_map(as_share).reduce(f64::min);
    if link.px("column-gap") > 0.0 && declared.value.contains('%') && !declared.value.contains("minmax") {
        // Percentages leave nothing for the gaps.
        let fraction =
            |share: f64| format!("{}fr", (100.0 * share / smallest.unwrap_or(share)).round() / 100.0);
        offer(0.6, map_tracks(&declared.value, &|track| as_share(track).map(fraction)));
    }
    let written = split(&declared.value, " ");
    let (count, track) = match arguments(&declared.value, "repeat") {
        Some([count, track]) => (count, Some(track)),
        None => (
            "",
            written
                .first()
                .copied()
                .filter(|first| written.len() > 1 && written.iter().all(|track| track == first)),
        ),
    };
    let is_fluid = count.starts_with("auto-");
    match track.map(|track| (track, minimum_of(track))) {
        Some((track, Some(least))) => {
            let most = arguments(track, "minmax").map_or(track, |[_, most]| most);
            let mode = if is_fluid { count } else { "auto-fit" };
            offer(
                if is_fluid { 0.6 } else { 1.0 },
                format!("repeat({mode}, minmax(min({least}, 100%), 1fr))"),
            );
            if !is_fluid {
                offer(1.3, format!("repeat({}, minmax(0, {most}))", used.len()));
                offer(1.9, format!("repeat({}, 1fr)", used.len()));
            }
        }
        Some((_, None)) if !is_fluid => {
            let widest = used.iter().copied().fold(0.0, f64::max);
            let least = (widest / ROUND_PX).ceil() * ROUND_PX;
            offer(1.5, format!("repeat(auto-fit, minmax(min({least}px, 100%), 1fr))"));
        }
        _ => {
            let loosened = |track: &str| {
                Some(format!("minmax(0, {})", arguments(track, "minmax").map_or(track, |[_, most]| most)))
                    .filter(|_| minimum_of(track).is_some())
            };
            offer(
                1.2,
                map_tracks(&declared.value, &|track| {
                    loosened(track).filter(|_| track.starts_with("minmax") || written.len() == 1)
                }),
            );
            offer(1.9, map_tracks(&declared.value, &loosened));
        }
    }
    if used.len() > 2 && track.is_some() {
        offer(1.2, "repeat(2, 1fr)".into());
    }
    if used.len() > 1 && link.style("grid-template-areas") == "none" {
        offer(1.35, "1fr".into());
        offer(1.8, "minmax(0, 1fr)".into());
    }
    remedies.extend(stacked_areas(chain, at, &why));
    if used.len() > 2 && track.is_some() && declared.utility.is_some() {
        remedies.extend(ladders(chain, at, declared, &used, &why));
    }
    remedies
}

/// One column on a phone, and from a breakpoint on as many as fit, until there is room for all.
fn ladders(chain: &Chain, at: usize, declared: &Suspect, used: &[f64], why: &str) -> Vec<Remedy> {
    let columns =
        |count: usize| Step::change(at, declared, format!("grid-template-columns: repeat({count}, 1fr)"));
    let (first, end) =
        (boundaries_of(declared).last().copied(), chain.range.ranges().last().map_or(0, |range| range[1]));
    // Fixed tracks outlast this finding, which is only of the item that sticks out furthest.
    let needed = used.iter().sum::<f64>() + chain.page_width - chain.links[at].content.width;
    let (count, end) = (used.len(), end.max(needed as u32));
    // Its other findings may reach past the first breakpoint, where this one does not.
    let screens = chain.screens.iter().filter(|screen| first < Some(**screen)).enumerate();
    let screens = screens.filter(|(at, screen)| *at == 0 || **screen <= end).map(|(_, screen)| screen);
    let (middle, fewest) = (count.div_ceil(2), if count > 5 { 2 } else { 1 });
    let ladder = |(screen, cost): (&u32, f64)| {
        Remedy::new(cost, columns(middle), why)
            .with([Step { below: Some(*screen), ..columns(fewest) }])
            .scoped()
    };
    screens.zip([1.25, 1.3]).map(ladder).collect()
}

/// Named areas hold their columns open, so they are stacked too, in the order in which they are read.
fn stacked_areas(chain: &Chain, at: usize, why: &str) -> Option<Remedy> {
    let link = &chain.links[at];
    let (columns, areas) =
        (link.declaration("grid-template-columns")?, link.declaration("grid-template-areas")?);
    let mut names: Vec<&str> = Vec::new();
    for name in
        link.style("grid-template-areas").split(['"', ' ']).filter(|name| !["", ".", "none"].contains(name))
    {
        names.extend(Some(name).filter(|name| !names.contains(name)));
    }
    let rows = names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" ");
    let rest = link.declaration("grid-template-rows").map_or("", |_| "; grid-template-rows: none");
    let stacked = Step::change(at, areas, format!("grid-template-areas: {rows}{rest}"));
    (!names.is_empty()).then(|| {
        Remedy::new(1.4, Step::change(at, columns, "grid-template-columns: minmax(0, 1fr)"), why)
            .with([stacked])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flexible_tracks_lose_their_minimum() {
        assert_eq!(with_no_minimum("[side] 200px 1fr"), "[side] 200px minmax(0, 1fr)");
        assert_eq!(with_no_minimum("repeat(2, 2fr 1fr)"), "repeat(2, minmax(0, 2fr) minmax(0, 1fr))");
        assert_eq!(
            with_no_minimum("repeat(auto-fit, minmax(10rem, 1fr))"),
            "repeat(auto-fit, minmax(10rem, 1fr))"
        );
    }

    #[test]
    fn a_minimum_is_a_length() {
        let least = ["290px", "minmax(24rem, 1fr)", "minmax(0px, 1fr)", "1fr", "auto"].map(minimum_of);
        assert_eq!(least, [Some("290px"), Some("24rem"), None, None, None]);
    }
}
