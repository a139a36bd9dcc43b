//! A box that may not grow with its content.

use super::chain::{Chain, SLACK_PX, Shape};
use super::remedy::{Remedy, Step};

/// Below this share of the font's size, lines touch.
const MIN_LINE_HEIGHT: f64 = 1.1;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let mut remedies = Vec::new();
    for (at, link) in chain.boxes() {
        // Centred content runs out at the top too, which no scroll height tells.
        let doubt = if link.spill[1] > SLACK_PX { 0.0 } else { 1.6 };
        let mut offer =
            |cost: f64, step: Step, why: &str| remedies.push(Remedy::new(cost + doubt, step, why));
        let (name, declared) =
            (&link.name, |names: [&str; 2]| names.into_iter().find_map(|name| link.declaration(name)));
        let is_page = ["html", "body"].contains(&link.tag.as_str());
        if let Some(height) =
            declared(["height", "block-size"]).filter(|one| one.value != "auto" && !link.is_replaced())
        {
            let (property, value) = (&height.property, &height.value);
            let why = format!("{name} keeps its {property} of {value}, and its content needs more");
            let (growing, cost) =
                (format!("min-{property}: {value}"), if is_page || value.contains('%') { 1.8 } else { 0.8 });
            offer(cost, Step::replace(at, height, &growing), &why);
            // A box of floats grows only once it is a flow root.
            if link.style("display") == "block" {
                offer(cost + 0.7, Step::replace(at, height, format!("{growing}; display: flow-root")), &why);
            }
        }
        if let Some(most) = declared(["max-height", "max-block-size"]).filter(|one| one.value != "none") {
            let why = format!("{name} may be no taller than {}, and its content needs more", most.value);
            let is_of_screen = most.value.contains("vh") || link.floats();
            offer(if is_of_screen { 1.6 } else { 0.9 }, Step::replace(at, most, ""), &why);
            // Without it, the rule for the shut state may take over.
            offer(
                if is_of_screen { 1.7 } else { 1.0 },
                Step::change(at, most, format!("{}: none", most.property)),
                &why,
            );
            offer(if is_of_screen { 0.9 } else { 2.2 }, Step::add(chain, at, "overflow-y: auto"), &why);
        }
        for property in ["grid-template-rows", "grid-auto-rows"].into_iter().filter(|_| link.is_grid()) {
            let Some(rows) = link
                .declaration(property)
                .filter(|one| one.value.ends_with(char::is_alphabetic) || one.value.ends_with(')'))
            else {
                continue;
            };
            let grow = |track: &str| match track.trim_end_matches(')') {
                length if length.ends_with("px") || length.ends_with("em") => {
                    format!("minmax({length}, auto){}", &track[length.len()..])
                }
                _ => track.to_owned(),
            };
            let grown = rows.value.split(' ').map(grow).collect::<Vec<_>>().join(" ");
            if grown != rows.value && !rows.value.contains("minmax") {
                let why = format!("the rows of {name} have a fixed height, and their content needs more");
                offer(1.0 - doubt, Step::change(at, rows, format!("{property}: {grown}")), &why);
            }
        }
        if let Some(ratio) =
            link.declaration("aspect-ratio").filter(|one| one.value != "auto" && !link.is_replaced())
        {
            let why = format!("{name} takes its height from its width, and its content needs more");
            offer(1.3, Step::change(at, ratio, "min-height: min-content"), &why);
            offer(1.5, Step::replace(at, ratio, ""), &why);
        }
        let is_in_column = chain.holder(at).is_some_and(|holder| {
            chain.links[holder].style("display").contains("flex") && !chain.links[holder].is_flex_row()
        });
        if is_in_column && link.spill[1] > SLACK_PX && link.style("flex-shrink") != "0" {
            offer(
                1.4,
                Step::add(chain, at, "flex-shrink: 0"),
                &format!("{name} is a flex item that shrinks below its content"),
            );
        }
        if link.spill[1] > SLACK_PX
            && link.style("display") == "block"
            && chain.links.iter().any(|child| child.parent == Some(at) && child.style("float") != "none")
        {
            offer(
                1.2,
                Step::add(chain, at, "display: flow-root"),
                &format!("{name} does not grow around the floats in it"),
            );
        }
        if link.spill[1] > SLACK_PX
            && link.style("overflow-y") == "hidden"
            && (link.tag == "dialog" || link.bounds.height > chain.page_width.min(400.0))
        {
            offer(
                if link.tag == "dialog" { 0.6 } else { 2.0 },
                Step::add(chain, at, "overflow-y: auto"),
                &format!("{name} hides what does not fit in it, and does not scroll"),
            );
        }
        let is_tight =
            link.px("line-height") > 0.0 && link.px("line-height") < link.px("font-size") * MIN_LINE_HEIGHT;
        if let Some((owner, leading)) =
            chain.inherited(at, "line-height").filter(|_| is_tight && link.longest_line > 0.0)
        {
            let why = format!("the lines of {name} are set closer than its letters are tall");
            let is_inherited = chain.links[owner].px("font-size") != link.px("font-size");
            let step = if is_inherited {
                Step::add(chain, at, "line-height: 1.2")
            } else {
                Step::change(owner, leading, "line-height: 1.25")
            };
            offer(1.0 - doubt, step, &why);
            if !is_inherited {
                offer(0.9 - doubt, Step::replace(owner, leading, ""), &why);
            }
        }
    }
    remedies
}
