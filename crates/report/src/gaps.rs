//! The rules that a page was not checked for.

use pageglass_model::run::PageResult;

/// Rules that were left out for one reason.
pub struct Gap<'a> {
    /// Their names, separated by commas.
    pub rules: String,
    pub reason: &'a str,
    pub fails_run: bool,
}

pub fn gaps_of(page: &PageResult) -> impl Iterator<Item = Gap<'_>> {
    page.not_checked.chunk_by(|one, two| one.reason == two.reason).map(|alike| Gap {
        rules: Vec::from_iter(alike.iter().map(|gap| gap.rule.as_str())).join(", "),
        reason: &alike[0].reason,
        fails_run: alike.iter().any(|gap| page.is_failed_by(gap)),
    })
}
