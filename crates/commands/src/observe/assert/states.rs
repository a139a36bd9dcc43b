//! The states that an element can be said to be in.

use pageglass_model::Failure;
use pageglass_page::drive::{Field, FieldKind};
use pageglass_session::arguments::scalar_text;
use serde::{Deserialize, Serialize};

/// Each state that a field reports, and the name for its absence.
const OPPOSITES: [(&str, &str); 13] = [
    ("visible", "hidden"),
    ("disabled", "enabled"),
    ("checked", "unchecked"),
    ("focused", "unfocused"),
    ("expanded", "collapsed"),
    ("selected", "unselected"),
    ("pressed", "unpressed"),
    ("invalid", "valid"),
    ("required", "optional"),
    ("readonly", "editable"),
    ("busy", "idle"),
    ("empty", "filled"),
    ("mixed", "unmixed"),
];

// Each is short for `--state NAME`. In JSON, false claims the opposite.
#[derive(clap::Args, Deserialize, Serialize, Default)]
#[serde(default)]
pub struct StateFlags {
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    visible: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    hidden: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    enabled: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    disabled: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    checked: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    unchecked: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    focused: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    expanded: Option<bool>,
    #[arg(long, hide = true, num_args = 0, default_missing_value = "true")]
    collapsed: Option<bool>,
    // With a value, it names an option of a list.
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "true")]
    #[serde(deserialize_with = "scalar_text")]
    selected: Option<String>,
}

impl StateFlags {
    pub fn names(self) -> Vec<String> {
        let flags = serde_json::to_value(self).unwrap_or_default();
        let given = flags.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let named =
            given.map(|(name, value)| match value.as_str().map_or(value.to_string(), str::to_owned) {
                word if word == "true" => name.clone(),
                word if word == "false" => opposite(name).unwrap_or_default().to_owned(),
                option => format!("{name}={option}"),
            });
        named.collect()
    }
}

fn opposite(name: &str) -> Option<&'static str> {
    let mut both_ways = OPPOSITES.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    both_ways.find(|(own, _)| *own == name).map(|(_, other)| other)
}

/// Names with commas between them. `selected=OPTION` comes last, since an option may hold a comma.
pub fn parse(list: Option<&str>) -> Result<Vec<String>, Failure> {
    let known = || {
        let names: Vec<_> = OPPOSITES.into_iter().flat_map(|(one, other)| [one, other]).collect();
        format!("Give one of: {}.", names.join(", "))
    };
    let list = list.ok_or_else(|| Failure::new("assert state needs a state", known()))?;
    let (plain, option) = list.split_at(list.find("selected=").unwrap_or(list.len()));
    let mut names: Vec<String> = plain.split_terminator(',').map(|name| name.trim().to_lowercase()).collect();
    if let Some(stranger) = names.iter().find(|name| opposite(name).is_none()) {
        return Err(Failure::new(format!("{stranger:?} is not a state"), known()));
    }
    names.extend((!option.is_empty()).then(|| option.to_owned()));
    if names.is_empty() { parse(None) } else { Ok(names) }
}

/// The claimed state if the field is in it, and else the one that it is in. None if it can be in neither.
pub fn actual(claimed: &str, field: &Field) -> Option<String> {
    if let Some(option) = claimed.strip_prefix("selected=") {
        let labels = field.value.as_deref().filter(|_| field.kind == FieldKind::Select)?;
        let is_chosen = labels == option
            || (field.takes_many && labels.split(", ").any(|label| label == option))
            || field.option_values.iter().any(|value| value == option);
        return Some(format!("selected={}", if is_chosen { option } else { labels }));
    }
    let (present, absent) = OPPOSITES.into_iter().find(|pair| claimed == pair.0 || claimed == pair.1)?;
    let is_checkable = matches!(field.kind, FieldKind::Checkbox | FieldKind::Radio);
    let is_present = match present {
        "checked" | "mixed" if !is_checkable => return None,
        "checked" if field.is("mixed") => return Some("mixed".into()),
        "expanded" if !field.is("expanded") && !field.is("collapsed") => return None,
        "readonly" if field.kind == FieldKind::Other && !field.is("readonly") => return None,
        "readonly" if claimed == "editable" && field.is("disabled") => return Some("disabled".into()),
        "empty" => field.value.as_ref()?.is_empty(),
        "selected" if is_checkable => field.is("checked"),
        state => field.is(state),
    };
    Some(if is_present { present } else { absent }.into())
}
