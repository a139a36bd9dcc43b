//! Text and targets that are too small.

use super::chain::{Chain, Shape};
use super::remedy::{Remedy, Step};

/// A dot or a small icon that grew to a full target would be another design, so it gets room around it.
const MAX_DOT_PX: f64 = 14.0;

/// `value` times `factor`, rounded up in its own unit.
fn scaled(value: &str, factor: f64) -> Option<String> {
    let (number, unit) = value.split_at(value.find(|letter: char| letter.is_alphabetic() || letter == '%')?);
    let steps = match unit {
        "px" | "pt" | "%" => 1.0,
        "rem" => 80.0,
        "em" => 40.0,
        _ => return None,
    };
    Some(format!("{}{unit}", (number.parse::<f64>().ok()? * factor * steps - 1e-3).ceil() / steps))
}

fn is_relative(size: &str) -> bool {
    size.ends_with('%') || (size.ends_with("em") && !size.ends_with("rem"))
}

pub fn for_text(chain: &Chain) -> Vec<Remedy> {
    let number =
        |name: &str| chain.hit.data.get(name).and_then(|value| value.as_f64()).filter(|value| *value > 0.0);
    let (Some(link), Some(font)) = (chain.links.first(), number("font_px")) else { return Vec::new() };
    let needed = chain.limit() / number("scale").unwrap_or(1.0);
    let (factor, px, mut remedies) = (needed / font, format!("{}px", needed.ceil()), Vec::new());
    let why = |name: &str| format!("the text of {name} is set at {} px", (font * 10.0).round() / 10.0);
    let pseudo = chain.hit.data.get("pseudo").and_then(|name| name.as_str());
    let of_pseudo = link.declared.iter().find(|one| {
        one.name == "font-size" && pseudo.is_some_and(|name| one.suspect.selector.ends_with(name))
    });
    if let Some(size) = of_pseudo.map(|one| &one.suspect) {
        let value = match scaled(&size.value, factor).filter(|_| size.property == "font-size") {
            Some(_) if is_relative(&size.value) => format!("max({}, {px})", size.value),
            value => value.unwrap_or(px.clone()),
        };
        remedies.push(Remedy::new(
            1.0,
            Step::change(0, size, format!("font-size: {value}")),
            why(&size.selector),
        ));
    } else if let Some((owner, size)) = chain.inherited(0, "font-size") {
        let outer = &chain.links[owner];
        let is_for_all = ["html", "body"].contains(&outer.tag.as_str());
        // The browser's own sheet may have made it smaller since, as it does `small`.
        let cost = if is_for_all || outer.px("font-size") >= needed { 2.2 } else { 1.0 };
        if let Some((token, value)) =
            chain.token.as_ref().and_then(|token| Some((token, scaled(token.value.trim(), factor)?)))
        {
            let why = format!("{} is too small for text, and {} uses it", token.property, outer.name);
            remedies.push(Remedy::new(
                cost - 0.3,
                Step::change(owner, token, format!("{}: {value}", token.property)),
                why,
            ));
        }
        if chain.is_broken_wherever_it_applies(size) {
            remedies
                .push(Remedy::new(cost - 0.4, Step::replace(owner, size, ""), why(&outer.name)).restoring());
        }
        let mut offer = |cost, value: &str| {
            remedies.push(Remedy::new(
                cost,
                Step::change(owner, size, format!("font-size: {value}")),
                why(&outer.name),
            ))
        };
        match scaled(&size.value, factor).filter(|_| size.property == "font-size") {
            // The same share of larger text is large enough.
            Some(_) if is_relative(&size.value) && !is_for_all => {
                offer(cost, &format!("max({}, {px})", size.value))
            }
            Some(value) => offer(cost, &value),
            None if size.value.contains("vw") => offer(cost, &format!("max({}, {px})", size.value)),
            None => offer(cost, &px),
        }
    }
    if link.declaration("font-size").is_none() && of_pseudo.is_none() {
        remedies.push(Remedy::new(1.8, Step::add(chain, 0, format!("font-size: {px}")), why(&link.name)));
    }
    for at in chain.lineage(0).filter(|_| needed > chain.limit()) {
        let link = &chain.links[at];
        let shrinking =
            ["transform", "scale", "zoom"].into_iter().filter_map(|property| link.declaration(property));
        let why = format!("{} is scaled down, and its text with it", link.name);
        remedies.extend(shrinking.map(|one| Remedy::new(0.9, Step::replace(at, one, ""), &why)));
    }
    remedies
}

pub fn for_target(chain: &Chain) -> Vec<Remedy> {
    let (Some(link), limit) = (chain.links.first(), chain.limit()) else { return Vec::new() };
    let sizes = [("width", link.bounds.width), ("height", link.bounds.height)];
    let short: Vec<(&str, f64)> = sizes.into_iter().filter(|(_, px)| *px < limit).collect();
    let why = format!(
        "{} is {:.0} by {:.0} px, and has no room around it",
        link.name, link.bounds.width, link.bounds.height
    );
    let smallest = link.bounds.width.min(link.bounds.height);
    let (is_dot, mut remedies) =
        (!link.has_words && link.bounds.width.max(link.bounds.height) <= MAX_DOT_PX, Vec::new());
    let given = |&(axis, px): &(&str, f64)| {
        let guilty = [axis.to_owned(), format!("max-{axis}")].into_iter().find_map(|name| {
            link.declaration(&name).filter(|one| one.value.ends_with("px") || one.value.ends_with("em"))
        })?;
        let needed = link.px(axis) + limit - px;
        let value =
            scaled(&guilty.value, needed / link.px(axis).max(1.0)).unwrap_or(format!("{}px", needed.ceil()));
        Some(Step::change(0, guilty, format!("{}: {value}", guilty.property)))
    };
    if let Some(steps) = short.iter().map(given).collect::<Option<Vec<Step>>>()
        && let [first, rest @ ..] = &steps[..]
    {
        remedies.push(Remedy::new(if is_dot { 1.6 } else { 0.8 }, first.clone(), &why).with(rest.to_vec()));
    }
    let least = short.iter().map(|(axis, _)| format!("min-{axis}: {limit}px")).collect::<Vec<_>>().join("; ");
    let least = if link.style("display") == "inline" && !link.is_replaced() {
        format!("{least}; display: inline-block")
    } else {
        least
    };
    remedies.push(Remedy::new(if is_dot { 1.8 } else { 1.0 }, Step::add(chain, 0, least), &why));
    let gap = (limit - smallest).ceil();
    let row = chain.lineage(0).skip(1).take(2).find(|&outer| {
        let outer = &chain.links[outer];
        outer.items.len() > 1 && (outer.is_grid() || outer.style("display").contains("flex"))
    });
    if let Some(row) = row {
        let guilty = ["column-gap", "row-gap"]
            .into_iter()
            .find_map(|name| chain.links[row].declaration(name))
            .cloned();
        remedies.push(Remedy::new(
            1.3,
            Step { guilty, ..Step::add(chain, row, format!("gap: {gap}px")) },
            &why,
        ));
    }
    if is_dot {
        remedies.push(Remedy::new(
            1.5,
            Step::add(chain, 0, format!("margin: {}px", (gap / 2.0).ceil())),
            why,
        ));
    }
    remedies
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_grows_in_its_own_unit() {
        let grown = [("0.625rem", 1.2), ("11px", 12.0 / 11.0), ("62.5%", 1.2), ("smaller", 1.2)]
            .map(|(value, by)| scaled(value, by));
        assert_eq!(grown, [Some("0.75rem".into()), Some("12px".into()), Some("75%".into()), None]);
    }
}
