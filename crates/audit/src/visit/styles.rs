//! What `fix --write` reads of a page to learn that it has been rebuilt.

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_model::{CaptureKey, Finding};
use pageglass_page::Page;

/// By finding id, a digest of the styles that its fix touches.
pub async fn digests(page: &Page, key: &CaptureKey, fixed: &[Finding]) -> Result<HashMap<String, u32>> {
    let is_here = |finding: &&Finding| {
        (&finding.url, finding.engine) == (&key.url, key.engine)
            && (finding.state == key.state || finding.opened_state().is_some())
    };
    let with_css = |finding: &Finding| {
        let css = finding.fix.as_ref()?.css.clone();
        // The CSS for an edit of a style attribute is important, wherever the cause is.
        let is_inline =
            finding.cause.as_ref().is_none_or(|cause| cause.selector.is_none()) || css.contains("!important");
        Some((finding.id.clone(), (css, is_inline)))
    };
    let (ids, fixes): (Vec<_>, Vec<_>) = fixed.iter().filter(is_here).filter_map(with_css).unzip();
    Ok(ids.into_iter().zip(page.resources().digest_styles(&fixes).await?).collect())
}
