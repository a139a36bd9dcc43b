//! Where a link's target comes to rest is worked out from styles. A script may scroll elsewhere or hide the bar, so
//! on a page that has scripts the link is clicked, in a load of its own.

use pageglass_engine::Result;
use pageglass_model::{Confidence, Severity};
use pageglass_page::inspector::Landing;
use pageglass_rules::LiveFinding;

use super::Approach;

/// A page has few bars, and each costs a load.
const MAX_CLICKED: usize = 3;
const DOUBT: &str = "a script may scroll to another place, and the link was not clicked";

pub async fn confirm(live: &mut Vec<LiveFinding>, approach: &Approach<'_>) {
    let (mut clicked, mut kept) = (0, Vec::new());
    for mut one in live.drain(..) {
        if one.hit.data.remove("page_has_scripts").is_some_and(|has| has == true) {
            clicked += 1;
            let landing = if clicked <= MAX_CLICKED { follow(&one, approach).await } else { Ok(None) };
            match landing.ok().flatten() {
                Some(Landing::Clear) => continue,
                Some(Landing::Hidden) => {}
                Some(Landing::HiddenByScript) => {
                    for data in [&mut one.hit.data, &mut one.finding.data] {
                        data.insert("scrolled_by_script".into(), true.into());
                    }
                    one.finding.expected = "the script that scrolls there allows for the bar".into();
                }
                None => {
                    (one.finding.confidence, one.finding.severity) = (Confidence::Low, Severity::Info);
                    one.finding.data.insert("doubt".into(), DOUBT.into());
                }
            }
        }
        one.finding.data.remove("page_has_scripts");
        kept.push(one);
    }
    *live = kept;
}

async fn follow(one: &LiveFinding, approach: &Approach<'_>) -> Result<Option<Landing>> {
    let fragment = one.hit.data.get("fragment").and_then(|fragment| fragment.as_str());
    let (Approach::Loaded { url, loader }, Some(fragment)) = (approach, fragment) else { return Ok(None) };
    let (page, _) = loader.load(url, one.viewport.width).await.map_err(|error| error.failure)?;
    page.loader().reveal().await?;
    page.write_guard().seal().await?;
    page.inspector().follow_link_to(fragment).await
}
