//! For a value that is not as the design has it, the declaration that wins is the cause.

use pageglass_engine::Result;
use serde_json::Value;

use super::cause::{CauseSearch, Culprit};
use crate::diagnose::investigation::Investigation;

/// As the finding has them under `key`.
fn declarations(case: &Investigation, key: &str) -> Vec<(String, String)> {
    let pair = |(property, value): (&String, &Value)| Some((property.clone(), value.as_str()?.to_owned()));
    case.finding.data.get(key).and_then(Value::as_object).into_iter().flatten().filter_map(pair).collect()
}

pub async fn inquire(case: &Investigation<'_>) -> Result<CauseSearch> {
    let mut culprit = None;
    for (property, _) in declarations(case, "css") {
        let limits = ["width", "height"]
            .contains(&property.as_str())
            .then(|| [format!("min-{property}"), format!("max-{property}")]);
        let properties: Vec<String> = [property].into_iter().chain(limits.into_iter().flatten()).collect();
        let mut winners = case.experiment.winners(&properties).await?;
        winners
            .sort_by_key(|winner| (winner.suspect.distance, winner.suspect.properties[0] != properties[0]));
        if let Some(winner) = winners.into_iter().next() {
            let origin = case.experiment.origin(&winner.suspect).await?;
            culprit = Some(Culprit { suspect: winner.suspect, origin, fallback: Vec::new() });
            break;
        }
    }
    Ok(CauseSearch { culprit, cleared_too: Vec::new() })
}

/// The design's values, first in the form in which the guilty declaration is written.
pub fn values(case: &Investigation, written: Option<&str>) -> Vec<String> {
    let (parts, whole) = (declarations(case, "css"), declarations(case, "shorthand"));
    let is_written_whole = whole.iter().any(|(property, _)| Some(property.as_str()) == written);
    let is_size = parts.iter().any(|(property, _)| property == "width" || property == "height");
    let forms = if is_written_whole { [whole, parts] } else { [parts, whole] };
    let text = |form: Vec<(String, String)>| {
        form.iter().map(|(property, value)| format!("{property}: {value};")).collect::<String>()
    };
    let mut values: Vec<String> = forms.into_iter().map(text).filter(|form| !form.is_empty()).collect();
    if is_size {
        values.push(format!("{} box-sizing: border-box", values[0]));
    }
    values
}
