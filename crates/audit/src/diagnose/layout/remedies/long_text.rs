//! A line or a word that is longer than its room.

use super::chain::{Chain, GUTTERS_PX, SLACK_PX};
use super::remedy::{Remedy, Step};

/// A word of so many letters' height is an address or a compound, which may break anywhere.
const LONG_WORD_EM: f64 = 9.0;
const TITLE_PX: f64 = 26.0;
const MIN_TITLE_PX: f64 = 18.0;
/// The sizes that utility classes have.
const TITLE_STEPS_PX: [f64; 8] = [96.0, 72.0, 60.0, 48.0, 36.0, 30.0, 24.0, 20.0];

pub fn propose(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, font, mut remedies) = (&link.name, link.px("font-size"), Vec::new());
    let is_truncated = link.style("text-overflow") == "ellipsis";
    let unbroken =
        ["white-space", "text-wrap"].into_iter().filter_map(|property| chain.inherited(at, property));
    for (owner, nowrap) in unbroken.filter(|(_, one)| ["nowrap", "pre"].contains(&one.value.as_str())).take(1)
    {
        let why = format!("the text of {} may not wrap", chain.links[owner].name);
        let step = match nowrap.value.as_str() {
            "pre" => Step::change(owner, nowrap, "white-space: pre-wrap"),
            _ => Step::replace(owner, nowrap, ""),
        };
        // Whoever asked for an ellipsis or a table wants one line.
        let is_meant = is_truncated || nowrap.value == "pre" || link.style("display") == "table-cell";
        remedies.push(Remedy::new(
            if is_meant {
                2.3
            } else if link.longest_line > 0.0 {
                1.1
            } else {
                1.4
            },
            step,
            why,
        ));
    }
    if is_truncated && link.style("overflow-x") == "visible" {
        let why = format!("{name} asks for an ellipsis, which takes overflow: hidden");
        remedies.push(Remedy::new(0.7, Step::add(chain, at, "overflow: hidden"), why).clipping());
    }
    if link.longest_line == 0.0 && link.style("display") != "inline" || link.style("white-space") == "nowrap"
    {
        return remedies;
    }
    let line = if link.longest_line > 0.0 { link.longest_line } else { link.bounds.width };
    // With no room, each line is one word.
    let word = if link.need > 0.0 { link.need.min(line) } else { line * f64::from(link.spill[0] > SLACK_PX) };
    let is_long = word >= (font * LONG_WORD_EM).min(chain.page_width - GUTTERS_PX);
    if is_long && link.style("white-space") != "pre" {
        let why = format!("{name} has a word that is longer than its line, and may not break it");
        let cost = if font >= TITLE_PX { 2.6 } else { 1.0 };
        // The milder value does nothing where the word holds its box open.
        let block = if link.style("display") == "inline" {
            chain.holder(at).map_or(link, |holder| &chain.links[holder])
        } else {
            link
        };
        let value = if block.spill[0] > SLACK_PX && link.style("overflow-wrap") == "normal" {
            "break-word"
        } else {
            "anywhere"
        };
        remedies.push(Remedy::new(cost, Step::add(chain, at, format!("overflow-wrap: {value}")), &why));
        if let Some(kept) = chain.inherited(at, "word-break").filter(|(_, one)| one.value == "keep-all") {
            remedies.push(Remedy::new(cost - 0.1, Step::replace(kept.0, kept.1, ""), why));
        }
    }
    remedies.extend(fluid_title(chain, at, word));
    remedies
}

/// As large as fits at every width, and its own size where there is room.
fn fluid_title(chain: &Chain, at: usize, word: f64) -> Vec<Remedy> {
    let (link, font) = (&chain.links[at], chain.links[at].px("font-size"));
    let Some((owner, size)) = chain.inherited(at, "font-size").filter(|_| font >= TITLE_PX && word > 0.0)
    else {
        return Vec::new();
    };
    let block = if link.style("display") == "inline" {
        link.room.width
    } else {
        link.content.width.min(link.room.width)
    };
    let room =
        block.min(chain.page_width - 2.0 * link.bounds.x.clamp(0.0, GUTTERS_PX)).min(word - chain.excess());
    let why = format!("at {font:.0} px a word of {} is wider than its line", link.name);
    let fluid = |(share, cost): (f64, f64)| {
        let fitting = chain.links[owner].px("font-size") * room / word * share;
        let (least, slope) =
            ((fitting / 4.0).floor() / 4.0, (fitting / chain.page_width * 200.0).floor() / 2.0);
        let value = match size.value.strip_prefix("clamp(").and_then(|rest| rest.rsplit_once(", ")) {
            Some((_, most)) => format!("clamp({least}rem, {slope}vw, {most}"),
            None => format!("clamp({least}rem, {slope}vw, {})", size.value),
        };
        (fitting >= MIN_TITLE_PX && size.property == "font-size")
            .then(|| Remedy::new(cost, Step::change(owner, size, format!("font-size: {value}")), &why))
    };
    let fitting = chain.links[owner].px("font-size") * room / word;
    let steps = TITLE_STEPS_PX.iter().filter(|px| **px <= fitting && size.utility.is_some()).take(3);
    let smaller = steps
        .zip([0.6, 0.7, 0.8])
        .map(|(px, cost)| Remedy::new(cost, Step::change(owner, size, format!("font-size: {px}px")), &why));
    [(1.0, 1.1), (0.88, 1.6)].into_iter().filter_map(fluid).chain(smaller).collect()
}
