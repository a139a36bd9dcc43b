//! For a value that is not as the design has it, the declaration that wins is the cause.

use pageglass_rules::Hit;
use serde_json::Value;

use super::chain::Chain;
use super::remedy::{Remedy, Step};

const INHERITED: [&str; 5] = ["color", "font-", "line-height", "letter-spacing", "text-"];

/// As the finding has them under `key`.
fn declarations(hit: &Hit, key: &str) -> Vec<(String, String)> {
    let pair = |(property, value): (&String, &Value)| Some((property.clone(), value.as_str()?.to_owned()));
    hit.data.get(key).and_then(Value::as_object).into_iter().flatten().filter_map(pair).collect()
}

/// Those that could decide what the design asks for, the likeliest first.
pub fn properties(hit: &Hit) -> Vec<String> {
    let names = || {
        [declarations(hit, "shorthand"), declarations(hit, "css")].into_iter().flatten().map(|(name, _)| name)
    };
    let limits = names()
        .filter(|name| name == "width" || name == "height")
        .flat_map(|size| [format!("min-{size}"), format!("max-{size}")]);
    names().chain(limits).collect()
}

/// The design's values, first in the form in which the guilty declaration is written.
pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let (hit, Some(link)) = (&chain.hit, chain.links.first()) else { return Vec::new() };
    let (parts, whole) = (declarations(hit, "css"), declarations(hit, "shorthand"));
    let declared = |name: &String| match INHERITED.iter().any(|stem| name.starts_with(stem)) {
        true => chain.inherited(0, name),
        false => Some((0, link.declaration(name)?)),
    };
    let guilty = properties(hit).iter().find_map(declared);
    let is_written_whole =
        guilty.is_some_and(|(_, guilty)| whole.iter().any(|(name, _)| *name == guilty.property));
    let is_size = parts.iter().any(|(property, _)| property == "width" || property == "height");
    let text = |form: Vec<(String, String)>| {
        form.iter().map(|(name, value)| format!("{name}: {value};")).collect::<String>()
    };
    let forms = if is_written_whole { [whole, parts] } else { [parts, whole] };
    let mut values: Vec<String> = forms.into_iter().map(text).filter(|form| !form.is_empty()).collect();
    values.extend(values.first().filter(|_| is_size).map(|first| format!("{first} box-sizing: border-box")));
    let why = format!("{} is not as the design has it", link.name);
    let changed = guilty
        .into_iter()
        .flat_map(|(owner, guilty)| values.iter().map(move |set| Step::change(owner, guilty, set)));
    let steps = changed.chain(values.iter().map(|set| Step::add(chain, 0, set)));
    // Any movement is what the design asks for, so the order alone decides.
    steps.enumerate().map(|(rank, step)| Remedy::new(10.0 * rank as f64, step, &why)).collect()
}
