//! Menus that open under the pointer: whether anything else opens them, and the rule that could.

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_model::artifact::{Element, HoverMenu};
use pageglass_page::Page;
use pageglass_page::experiment::{Edit, Suspect};
use pageglass_page::explorer::{Gesture, HoverCandidate, Opener};
use pageglass_rules::LiveFinding;
use pageglass_source::Sources;

use super::{Exploration, is_safe};
use crate::diagnose::outcome::{Blame, Outcome};
use crate::diagnose::record;

const MAX_TRIED: usize = 16;
/// Of one shape. If that many have another way, or do not open, so it is with the rest.
const MAX_SOUND_LOOKALIKES: usize = 2;
/// What a rule may show a menu by.
const SHOWING: [&str; 16] = [
    "display",
    "visibility",
    "opacity",
    "pointer-events",
    "transform",
    "translate",
    "scale",
    "height",
    "max-height",
    "top",
    "right",
    "left",
    "margin-top",
    "clip",
    "clip-path",
    "overflow-y",
];
const NO_STOP: &str =
    "nothing in it takes the focus: make its label a button, and show the menu on :focus-within";
const BY_SCRIPT: &str = "a script shows it: have that answer a click or the focus too";

impl Exploration<'_, '_> {
    pub(super) async fn try_hover_menus(&mut self, page: &Page) -> Result<()> {
        let (mut menus, mut sound, mut tried) = (Vec::new(), HashMap::<String, usize>::new(), 0);
        let mut missing = None;
        // The pointer starts in the first corner, where it may rest on a menu.
        page.explorer().close_all(&[]).await?;
        for candidate in page.explorer().hover_candidates().await? {
            let lookalikes = sound.entry(candidate.menu.shape.clone()).or_default();
            if *lookalikes >= MAX_SOUND_LOOKALIKES {
                continue;
            }
            if tried == MAX_TRIED {
                missing = Some(format!("only {MAX_TRIED} menus were hovered"));
                break;
            }
            tried += 1;
            let menu = try_menu(page, &candidate).await?;
            *lookalikes +=
                usize::from(menu.as_ref().is_none_or(|menu| menu.opens_by_key || menu.opens_by_tap));
            self.needs_load |= shows(page, &candidate.menu).await?;
            menus.extend(menu);
        }
        let menus = pageglass_model::Artifact::partial(menus, missing);
        self.check(page, None, &[], |capture| capture.hover_menus = menus).await
    }
}

async fn shows(page: &Page, menu: &Element) -> Result<bool> {
    Ok(!page.explorer().links_shown_in(menu).await?.links.is_empty())
}

/// None unless it comes with the pointer and goes with it.
async fn try_menu(page: &Page, candidate: &HoverCandidate) -> Result<Option<HoverMenu>> {
    let (explorer, HoverCandidate { trigger, menu, controls, .. }) = (page.explorer(), candidate);
    let has_opened = explorer.open_by(&trigger.element.selector, Gesture::Hover, false).await? == Some(true);
    let shown = explorer.links_shown_in(menu).await?;
    if !(explorer.close_all(&[]).await? && has_opened) || shown.links.len() < 2 {
        return Ok(None);
    }
    let may_press =
        |control: &Opener| !control.is_link && is_safe(&Opener { is_plain: false, ..control.clone() });
    let (mut opens_by_key, mut opens_by_tap) = (false, false);
    // A link that is only transparent or parked takes the focus itself.
    let first_link = shown.links.first().map(|link| (link, &[][..]));
    let keys =
        |control| if may_press(control) { &["ArrowDown", "Enter", "Space"][..] } else { &["ArrowDown"] };
    for (stop, keys) in controls.iter().map(|control| (&control.element, keys(control))).chain(first_link) {
        if !opens_by_key && explorer.focus(Some(stop)).await? {
            opens_by_key = shows(page, menu).await?;
            for key in keys {
                if !opens_by_key {
                    explorer.press(key).await?;
                    opens_by_key = shows(page, menu).await?;
                }
            }
        }
    }
    for control in controls.iter().filter(|control| may_press(control)) {
        if !opens_by_key && !opens_by_tap {
            explorer.tap(&control.element).await?;
            opens_by_tap = shows(page, menu).await?;
        }
    }
    explorer.press("Escape").await?;
    explorer.focus(None).await?;
    Ok(Some(HoverMenu {
        element: trigger.element.clone(),
        menu: menu.clone(),
        links: shown.links,
        is_repeated: shown.is_repeated,
        has_untried_toggle: controls.iter().any(|control| control.is_plain && !may_press(control)),
        opens_by_key,
        opens_by_tap,
    }))
}

/// Gives the finding the rule that shows its menu on hover, and the same for the focus if that works.
pub async fn explain(
    page: &Page,
    sources: &mut Sources<'_>,
    live: &mut [LiveFinding],
    index: usize,
    fixes: &mut HashMap<String, Option<String>>,
) -> Result<()> {
    let hit = &live[index].hit;
    let (Some(trigger), [menu, link, ..]) = (&hit.element, &hit.related[..]) else { return Ok(()) };
    let (explorer, experiment) = (page.explorer(), page.experiment(menu.handle)?);
    explorer.open_by(&trigger.selector, Gesture::Hover, false).await?;
    let chain = experiment.chain(&[menu.handle, link.handle], &SHOWING, false).await;
    explorer.close_all(&[]).await?;
    let chain = chain?;
    let declared = chain.iter().flat_map(|link| &link.declared).filter(|one| !one.is_on_pseudo);
    let on_hover: Vec<&Suspect> =
        declared.map(|one| &one.suspect).filter(|suspect| on_focus(&suspect.selector).is_some()).collect();
    let outcome = match on_hover.first() {
        None => Outcome { findings: vec![index], blame: None, fix: Err(BY_SCRIPT.into()), clash: None },
        Some(&guilty) => {
            let mut edit = Edit { selector: on_focus(&guilty.selector), ..Edit::setting(guilty, "") };
            edit.changes.extend(
                (on_hover.iter().filter(|suspect| suspect.order == guilty.order))
                    .map(|suspect| (suspect.property.clone(), suspect.value.clone())),
            );
            edit.changes.dedup();
            let edits = vec![edit];
            experiment.apply(&edits).await?;
            let holds = opens_on_focus(page, trigger, menu, link).await;
            experiment.undo().await?;
            explorer.focus(None).await?;
            let why = format!("only {} shows the menu, and no rule does so for the focus", guilty.selector);
            let blame = Some(Blame { suspect: guilty.clone(), lacks: None, why });
            let fix = if holds? { Ok(edits) } else { Err(NO_STOP.into()) };
            Outcome { findings: vec![index], blame, fix, clash: None }
        }
    };
    record::write(sources, page, live, &outcome, fixes).await
}

/// It is shut without the focus, and stays open as the focus goes from its trigger to its first link.
async fn opens_on_focus(page: &Page, trigger: &Element, menu: &Element, link: &Element) -> Result<bool> {
    let explorer = page.explorer();
    if shows(page, menu).await? {
        return Ok(false);
    }
    explorer.focus(Some(trigger)).await?;
    shows(page, menu).await?;
    Ok(explorer.focus(Some(link)).await? && shows(page, menu).await?)
}

/// For a selector that goes by the pointer on something around or before its subject.
fn on_focus(selector: &str) -> Option<String> {
    let (before, after) = selector.rsplit_once(":hover")?;
    let step = after.trim_start_matches(|letter: char| !" >+~".contains(letter)).trim_start();
    let focused = format!("{before}:focus-within{after}");
    match step.chars().next()? {
        // The focus leaves the trigger as it enters the menu.
        '+' | '~' => Some(format!("{focused}, {before}{after}:focus-within")),
        _ => Some(focused),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_menu_beside_its_trigger_keeps_itself_open() {
        assert_eq!(on_focus("nav li:hover > ul").as_deref(), Some("nav li:focus-within > ul"));
        assert_eq!(
            on_focus(".top:hover + .sub").as_deref(),
            Some(".top:focus-within + .sub, .top + .sub:focus-within")
        );
        assert_eq!([".sub a:hover", ".sub"].map(on_focus), [None, None]);
    }
}
