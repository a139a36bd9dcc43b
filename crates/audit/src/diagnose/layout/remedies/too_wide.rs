//! Content that will not shrink, and the items between it and the edge that will not shrink below it.

use pageglass_page::experiment::{Link, Relation, Suspect};

use super::chain::{Chain, SLACK_PX, Shape};
use super::remedy::{Remedy, Step};
use super::{grid, sites};

/// A word of so many letters' height is an address or a compound, which may break anywhere.
const LONG_WORD_EM: f64 = 9.0;
const TITLE_PX: f64 = 26.0;
const MIN_TITLE_PX: f64 = 18.0;
const MIN_RIGID_PX: f64 = 40.0;
const PANE_SHARE: f64 = 0.6;
const GUTTERS_PX: f64 = 32.0;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let widest = chain.links.iter().map(|link| link.need).fold(1.0, f64::max);
    let mut remedies = Vec::new();
    for (at, link) in chain.boxes() {
        let is_out = link.overhang() > SLACK_PX
            || link.spill[0] > SLACK_PX
            || link.bounds.right() > chain.page_width + SLACK_PX
            || chain.starves(at);
        let doubt = if link.need > 0.0 { 1.0 - link.need / widest } else { 1.5 * f64::from(!is_out) };
        let mut own = sizes(chain, at);
        if link.need > 0.0 || (is_out && link.relation != Relation::Neighbour) {
            own.extend(
                [rows(chain, at), grid::propose(chain, at), text(chain, at), blocks(chain, at)]
                    .into_iter()
                    .flatten(),
            );
        }
        for remedy in own {
            // The items around it may have to let go too.
            let around = shrinkers(chain, at, remedy.link() == at && link.overhang() > SLACK_PX);
            remedies.extend((!around.is_empty()).then(|| remedy.clone().with(around).dearer(doubt + 0.5)));
            remedies.push(remedy.dearer(doubt));
        }
        remedies.extend(unshrinking(chain, at).map(|remedy| remedy.dearer(doubt)));
    }
    remedies
}

/// The steps that let each flex or grid item from this box up be narrower than its content, the outermost first.
fn shrinkers(chain: &Chain, link: usize, skips_own: bool) -> Vec<Step> {
    let step = |at: usize| {
        let (item, holder_at) = (&chain.links[at], chain.holder(at)?);
        let holder = &chain.links[holder_at];
        if item.need == 0.0
            || item.floats()
            || !["visible", "clip"].contains(&item.style("overflow-x"))
            || item.px("min-width") > 0.0
        {
            return None;
        }
        match () {
            () if item.tag == "fieldset" && item.style("min-width") != "0px" => {
                Some(Step::add(chain, at, "min-width: 0"))
            }
            () if item.style("min-width") != "auto" => None,
            () if holder.is_grid() => {
                grid::shrinkable(chain, holder_at).or(Some(Step::add(chain, at, "min-width: 0")))
            }
            () if holder.is_flex_row() && item.style("flex-shrink") != "0" => {
                Some(Step::add(chain, at, "min-width: 0"))
            }
            () if holder.style("display").contains("flex") && item.overhang() > SLACK_PX => {
                Some(Step::add(chain, at, "max-width: 100%"))
            }
            () => None,
        }
    };
    let is_own_size = chain.links[link].is_replaced() && skips_own;
    let mut steps: Vec<Step> = chain.lineage(link).skip(usize::from(is_own_size)).filter_map(step).collect();
    steps.reverse();
    steps
}

/// Content that could give way, by scrolling, an ellipsis or a break, in an item that does not let it.
fn unshrinking(chain: &Chain, at: usize) -> Option<Remedy> {
    let link = &chain.links[at];
    let is_innermost = chain.links.iter().all(|other| other.parent != Some(at) || other.need == 0.0);
    let is_soft = link.scrolls()
        || link.style("text-overflow") == "ellipsis" && link.style("overflow-x") != "visible"
        || link.longest_line > 0.0
            && link.style("overflow-wrap") == "break-word"
            && link.style("white-space") == "normal"
        || link.is_replaced()
            && (link.style("max-width").contains('%')
                || !["img", "iframe", "video"].contains(&link.tag.as_str()));
    let mut steps = shrinkers(chain, at, false).into_iter();
    let first = steps.next().filter(|_| link.need > 0.0 && (is_soft || is_innermost))?;
    let inside =
        |other: &(usize, &Link)| other.1.need > 0.0 && chain.lineage(other.0).any(|outer| outer == at);
    let table = chain.boxes().filter(inside).find(|(_, other)| other.tag == "table");
    let content = table
        .map_or(if link.longest_line > 0.0 && link.tag != "pre" { "text" } else { &link.tag }, |_| "table");
    let (item, holder) =
        (&chain.links[first.link], chain.holder(first.link).map(|holder| &chain.links[holder]));
    let why = match holder {
        _ if first.set.starts_with("grid") => {
            format!("a track of {} cannot shrink below its {content}: it needs a minimum of 0", item.name)
        }
        Some(holder) if item.tag != "fieldset" => {
            let kind = if holder.is_grid() { "grid" } else { "flex" };
            format!(
                "{} is a {kind} item that cannot shrink below its {content}: it needs {}",
                item.name, first.set
            )
        }
        _ => format!("{} cannot shrink below its {content}: it needs {}", item.name, first.set),
    };
    // What a pane holds can often give way in a manner that is not known here. A chip's text cannot.
    let is_pane = item.bounds.width >= chain.page_width * PANE_SHARE;
    // A row of controls had better wrap than be squeezed.
    let is_toolbar = item.is_flex_row()
        && item.items.len() > 1
        && !link.scrolls()
        && link.style("text-overflow") != "ellipsis"
        && link.style("flex-grow") == "0";
    let cost = if is_soft {
        0.4
    } else if is_pane {
        0.75
    } else {
        2.4
    } + f64::from(is_toolbar);
    Some(Remedy::new(cost, first, why).with(steps))
}

fn is_rigid(suspect: &Suspect) -> bool {
    let value = &suspect.value;
    (value.contains(|letter: char| letter.is_ascii_digit()) || value.contains("var("))
        && !value.contains('%')
        && !value.contains("vw")
}

/// A width that the box is given.
fn sizes(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, mut remedies) = (&link.name, Vec::new());
    let shares_row = chain.holder(at).is_some_and(|holder| {
        let holder = &chain.links[holder];
        (holder.is_flex_row() || holder.is_grid()) && holder.items.len() > 1
    });
    // Where each item would fit alone, it is their row that is at fault.
    let crowding = if shares_row && link.bounds.width <= link.room.width + SLACK_PX { 1.4 } else { 0.0 };
    let remedy = |cost: f64, step: Step, why: &str| Remedy::new(cost + crowding, step, why);
    let declared = |names: [&str; 2]| names.into_iter().find_map(|name| link.declaration(name));
    let cap = if link.floats() { format!("calc(100vw - {GUTTERS_PX}px)") } else { "100%".into() };

    let is_cramped = link.spill[0] > SLACK_PX && link.overhang() <= SLACK_PX && !link.scrolls();
    if let Some(least) = declared(["min-width", "min-inline-size"])
        .filter(|one| !["0px", "auto"].contains(&one.value.as_str()))
    {
        let (Suspect { property, value, .. }, px) = (least, link.px("min-width"));
        let why = format!("{name} cannot be narrower than its {property} of {value}");
        let capped = remedy(1.1, Step::change(at, least, format!("{property}: min({value}, {cap})")), &why);
        if px == 0.0 || (px >= MIN_RIGID_PX && px >= link.content.width - SLACK_PX) {
            remedies.push(
                remedy(0.9, Step::replace(at, least, ""), &why)
                    .or_else(Vec::from_iter(is_rigid(least).then_some(capped))),
            );
        }
    }
    let is_at_most = is_cramped && (SLACK_PX..=link.bounds.width + SLACK_PX).contains(&link.px("max-width"));
    if let Some(most) = link.declaration("max-width").filter(|_| is_at_most) {
        let why = format!("{name} may be no wider than {}, and its content needs more", most.value);
        remedies.push(Remedy::new(1.5, Step::replace(at, most, ""), why));
    }
    if let Some(width) = declared(["width", "inline-size"]).filter(|width| width.value != "auto") {
        let Suspect { property, value, .. } = width;
        if is_rigid(width) && is_cramped {
            let why = format!("{name} keeps its {property} of {value}, and its content needs more");
            let freed = Remedy::new(1.4, Step::replace(at, width, ""), &why);
            remedies.push(
                Remedy::new(0.9, Step::replace(at, width, format!("min-{property}: {value}")), why)
                    .or_else(vec![freed]),
            );
        }
        let own = match is_rigid(width) {
            true if link.bounds.width >= MIN_RIGID_PX => rigid_width(at, link, width, &cap, shares_row),
            false if link.overhang() > SLACK_PX => fluid_width(chain, at, width, &cap),
            _ => Vec::new(),
        };
        remedies.extend(own.into_iter().map(|remedy| remedy.dearer(crowding)));
    }
    let is_in_row = chain.holder(at).is_some_and(|holder| chain.links[holder].is_flex_row());
    if is_in_row
        && shares_row
        && is_cramped
        && link.style("flex-shrink") != "0"
        && link.px("flex-basis") == 0.0
        && link.style("flex-grow") == "0"
    {
        let why = format!("{name} is a flex item that shrinks below its content: it needs flex-shrink: 0");
        remedies.push(Remedy::new(0.85, Step::add(chain, at, "flex-shrink: 0"), why));
    }
    if let Some(shrink) =
        link.declaration("flex-shrink").filter(|_| is_in_row && link.style("flex-shrink") == "0")
    {
        let why = format!("{name} is a flex item that may not shrink");
        let rest = [(1.5, "max-width: 100%"), (1.8, "flex-shrink: 1; min-width: 0")];
        let rest = rest.map(|(cost, set)| remedy(cost, Step::change(at, shrink, set), &why));
        remedies.push(remedy(1.2, Step::change(at, shrink, "flex-shrink: 1"), &why).or_else(rest.into()));
    }
    remedies
}

/// A width that no desktop misses is deleted. One that it needs becomes a maximum.
fn rigid_width(at: usize, link: &Link, width: &Suspect, cap: &str, shares_row: bool) -> Vec<Remedy> {
    let Suspect { property, value, .. } = width;
    let why = format!("{} keeps its {property} of {value}, however little room there is", link.name);
    let set = |cost: f64, set: String| Remedy::new(cost, Step::change(at, width, set), &why);
    let mut last = vec![set(2.2, format!("{property}: auto"))];
    if link.style("box-sizing") == "content-box" && link.bounds.width > link.content.width {
        last.push(set(1.9, format!("{property}: 100%; box-sizing: border-box")));
    }
    let mut later = vec![set(1.5, format!("{property}: 100%; max-{property}: {value}")).or_else(last)];
    if ["img", "video", "canvas", "svg"].contains(&link.tag.as_str()) {
        later.push(set(1.15, format!("max-{property}: 100%; height: auto")));
    }
    let capped = set(1.1, format!("max-{property}: {cap}")).or_else(later);
    let is_block =
        ["block", "flex", "grid", "flow-root"].contains(&link.style("display")) && !link.is_replaced();
    if !is_block || link.floats() || link.style("float") != "none" || shares_row {
        return vec![capped];
    }
    let as_maximum = Remedy::new(1.0, Step::replace(at, width, format!("max-{property}: {value}")), &why);
    let next =
        if link.declaration("max-width").is_none() { as_maximum.or_else(vec![capped]) } else { capped };
    vec![Remedy::new(0.95, Step::replace(at, width, ""), &why).or_else(vec![next])]
}

/// A share or a keyword that comes to more than the room.
fn fluid_width(chain: &Chain, at: usize, width: &Suspect, cap: &str) -> Vec<Remedy> {
    let (link, Suspect { property, value, .. }) = (&chain.links[at], width);
    let why = format!("{} is {value} wide, which is more than its room", link.name);
    let mut remedies = vec![Remedy::new(1.3, Step::replace(at, width, ""), &why)];
    let set = if value.ends_with("-content") {
        format!("max-{property}: {cap}")
    } else {
        format!("{property}: 100%")
    };
    remedies.extend((value != "100%").then(|| Remedy::new(1.0, Step::change(at, width, set), why)));
    if link.style("box-sizing") == "content-box" && link.bounds.width > link.content.width {
        let why = format!(
            "{} is {value} wide, and its padding and border come on top: it needs box-sizing: border-box",
            link.name
        );
        remedies.push(Remedy::new(0.8, Step::add(chain, at, "box-sizing: border-box"), why));
    }
    remedies
}

/// A row of items that do not fit side by side.
fn rows(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, total) = (
        &link.name,
        link.items.iter().sum::<f64>() + link.px("column-gap") * link.items.len().saturating_sub(1) as f64,
    );
    let is_crowded = total > link.content.width + SLACK_PX
        || link.need >= link.bounds.width - SLACK_PX
        || chain.starves(at);
    let mut remedies = Vec::new();
    let axis = if link.is_flex_row() { "justify-content" } else { "align-items" };
    if let Some(centred) =
        link.declaration(axis).filter(|one| ["center", "flex-end", "end"].contains(&one.value.as_str()))
        && (link.scrolls() || !link.is_flex_row())
        && chain.side() == if link.style("direction") == "rtl" { "right" } else { "left" }
        && link.style("display").contains("flex")
    {
        let why = format!(
            "{name} aligns what does not fit in it to the {}, which puts the start where no scrolling reaches",
            centred.value
        );
        remedies.push(Remedy::new(
            0.5,
            Step::change(at, centred, format!("{axis}: safe {}", centred.value)),
            why,
        ));
    }
    if !link.is_flex_row() || link.items.len() < 2 || link.style("flex-wrap") != "nowrap" || !is_crowded {
        return remedies;
    }
    let count = link.items.len();
    let why = |cure: &str| format!("the {count} items of {name} do not fit in one row, and {cure}");
    let is_strip = link.scrolls()
        || link.items.iter().any(|item| *item > link.content.width.min(chain.page_width) + SLACK_PX);
    // The panes of an app fill the screen, and have no second row to go to.
    let is_shell = ["height", "min-height"]
        .iter()
        .any(|name| link.declaration(name).is_some_and(|one| one.value.contains("vh")));
    let wrapping = Step::add(chain, at, "flex-wrap: wrap");
    remedies.push(Remedy::new(
        if is_strip || is_shell { 1.9 } else { 0.9 },
        wrapping,
        why("it may not wrap"),
    ));
    remedies.push(Remedy::new(
        1.7,
        Step::add(chain, at, "flex-direction: column"),
        why("nothing stacks them"),
    ));
    if link.has_controls && count > 2 {
        remedies.push(Remedy::new(3.0, Step::add(chain, at, "overflow-x: auto"), why("it does not scroll")));
    }
    remedies
}

/// A line or a word that is longer than its room.
fn text(chain: &Chain, at: usize) -> Vec<Remedy> {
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
    [(1.0, 1.1), (0.88, 1.6)].into_iter().filter_map(fluid).collect()
}

/// A picture, a table or a listing that has a width of its own.
fn blocks(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, mut remedies) = (&link.name, Vec::new());
    let mut offer = |cost: f64, link: usize, set: &str, why: &str| {
        remedies.push(Remedy::new(cost, Step::add(chain, link, set), why))
    };
    if link.is_replaced()
        && link.declaration("width").is_none_or(|width| !is_rigid(width) || width.is_attribute)
    {
        let why = format!("{name} has a width of its own, and nothing limits it");
        offer(0.8, at, "max-width: 100%", &why);
        if ["img", "video", "canvas", "svg"].contains(&link.tag.as_str()) {
            offer(if link.tag == "img" { 0.85 } else { 0.75 }, at, "max-width: 100%; height: auto", &why);
        }
        offer(1.8, at, "width: 100%", &why);
    }
    let is_listing = link.tag == "pre" || (link.style("white-space") == "pre" && link.longest_line > 0.0);
    if is_listing && !link.scrolls() && link.style("display") != "inline" {
        let why = format!("{name} keeps its lines whole, and does not scroll");
        offer(0.9, at, "overflow-x: auto", &why);
        offer(2.4, at, "white-space: pre-wrap; overflow-wrap: anywhere", &why);
    }
    if link.style("display") == "table" || (is_listing && !link.scrolls()) {
        let why = format!("{name} cannot be narrower than its content, and nothing lets it scroll");
        let is_wrapper = |outer: &usize| {
            chain.links[*outer].items.len() == 1
                && !["body", "main"].contains(&chain.links[*outer].tag.as_str())
        };
        let cuts = |outer: &usize| {
            ["hidden", "clip"].contains(&chain.links[*outer].style("overflow-x"))
                && !["body", "html"].contains(&chain.links[*outer].tag.as_str())
        };
        let around = || chain.lineage(at).skip(1);
        if let Some(wrapper) = around()
            .take(3)
            .find(cuts)
            .or(around().take(1).find(is_wrapper))
            .filter(|&outer| !chain.links[outer].scrolls())
        {
            offer(if is_listing { 1.3 } else { 1.15 }, wrapper, "overflow-x: auto", &why);
        }
        if !is_listing {
            offer(1.7, at, "display: block; overflow-x: auto", &why);
        }
    }
    let is_for_scrolling = |name: &String| {
        ["scroll-snap-type", "scrollbar-", "overscroll-"].iter().any(|stem| name.starts_with(stem))
    };
    let is_scroller_to_be = (link.tag == "table" && link.style("display") == "block")
        || link.sites.iter().any(|site| {
            !sites::is_universal(&site.suspect) && site.suspect.declares.iter().any(is_for_scrolling)
        });
    if is_scroller_to_be
        && link.spill[0] > SLACK_PX
        && !link.scrolls()
        && !["html", "body"].contains(&link.tag.as_str())
    {
        offer(
            0.6,
            at,
            "overflow-x: auto",
            &format!("{name} is narrower than its content, and does not scroll"),
        );
    }
    if link.overhang() > SLACK_PX && !link.is_replaced() && link.style("display") != "table" {
        offer(
            2.5,
            at,
            "max-width: 100%",
            &format!("{name} takes the width of its content, and nothing limits it"),
        );
    }
    remedies
}
