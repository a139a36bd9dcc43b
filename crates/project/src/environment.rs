//! Settings that come from environment variables.

use std::collections::BTreeMap;

/// A variable that is set to nothing, as a workflow does with a missing secret, is not set.
pub fn setting(names: &[&str]) -> Option<String> {
    let values = names.iter().filter_map(|name| std::env::var(name).ok());
    values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

/// The `PAGEGLASS_SECRET_*` variables, by the rest of their names in lower case.
pub fn secrets() -> BTreeMap<String, String> {
    let secret = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.to_str()?.strip_prefix("PAGEGLASS_SECRET_")?.to_lowercase(), value.into_string().ok()?))
    };
    std::env::vars_os().filter_map(secret).collect()
}
