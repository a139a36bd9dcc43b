mod bars;
mod intent;

use pageglass_model::artifact::{Collision, Contact};
use pageglass_model::{Category, Need, Severity};

use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_overlap",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::Collisions, Need::Passes, Need::ClearBars],
    diagnosis: Some(Diagnosis::Overlap),
    docs: Docs {
        summary: "Text collides with other text, or an opaque box is painted over it. Content is painted over a fixed or sticky bar as it scrolls past, or shows through one.",
        why: "The words cannot be read. Letters are compared, not boxes, and the browser is asked which is in front.",
        silent: "Boxes that overlap while their text does not, open menus and dialogs, stacked slides, count badges, watermarks, a page that slides over its masthead, and bars that scrolling moves the text clear of.",
        bad: "<h2 style=\"height: 30px\">A title that wraps onto a second line</h2><p>12 May</p>",
        good: "<h2 style=\"min-height: 30px\">A title that wraps onto a second line</h2><p>12 May</p>",
    },
    check,
    ..Rule::USUAL
};

/// Letters have side bearings, and the height of their ink is an estimate.
const MIN_WIDTH_PX: f64 = 2.0;
const MIN_SHARE_OF_GLYPH_HEIGHT: f64 = 0.2;

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let hit_of = |collision: &Collision| {
        let accident = collision.contacts.iter().find(|contact| intent::intent_of(contact).is_none());
        let contact = accident.or(collision.contacts.first().filter(|_| settings.ignores_intent))?;
        let is_visible = contact.width >= MIN_WIDTH_PX
            && contact.height >= contact.glyph_height * MIN_SHARE_OF_GLYPH_HEIGHT;
        is_visible.then(|| hit(contact, collision))
    };
    capture.collisions.items().iter().filter_map(hit_of).chain(bars::hits(capture)).collect()
}

fn hit(contact: &Contact, Collision { elements, .. }: &Collision) -> Hit {
    let Contact { text, partner, width, height, reverse_layers, .. } = contact;
    let painted_over = reverse_layers.is_none();
    // Of two texts, the one that has left its box is to blame.
    let is_partners_fault = !painted_over && text.stays_in_block && !partner.stays_in_block;
    let parties = if is_partners_fault { [partner, text] } else { [text, partner] };
    let others = elements.iter().filter(|other| parties.iter().all(|party| party.handle != other.handle));
    let ([text, partner], branches) =
        (parties.map(|party| &party.named), parties.map(|party| &party.branch.element));
    let px = whole_px(*width);
    let predicate = match (painted_over, text.handle == partner.handle) {
        (true, _) => format!("is painted over by {} for {UP_TO}{px} px", partner.label),
        (false, true) => "has lines that run into each other".to_owned(),
        (false, false) => format!("collides with {} for {UP_TO}{px} px", partner.label),
    };
    // Which words meet changes with the width; the two boxes that hold them do not.
    let sorted = |one: &str, two: &str| format!("{} + {}", one.min(two), one.max(two));
    let hit = Hit::on(text, predicate)
        .subject(sorted(&branches[0].subject, &branches[1].subject))
        .group(sorted(&branches[0].shape, &branches[1].shape))
        .expected("no text lies on other text or under another box")
        .related([partner].into_iter().chain(branches).chain(others))
        .metric(px, 0.0, "px")
        .data("height", whole_px(*height));
    let hit = [partner, branches[1]].iter().fold(hit, |hit, cover| hit.defect("cover", &cover.subject));
    [text, partner]
        .into_iter()
        .chain(branches)
        .fold(hit, |hit, element| hit.defect("spill", &element.subject))
}

#[cfg(test)]
mod tests {
    use pageglass_model::{Artifact, Capture};

    use super::*;
    use crate::testing::{capture_at, contact, hits};

    fn told(contacts: Vec<Contact>) -> Vec<String> {
        let collisions = Artifact::Present(vec![Collision { contacts, elements: Vec::new() }]);
        let found = hits(&RULE, &Capture { collisions, ..capture_at(375) });
        found.iter().map(|hit| hit.message.replace(UP_TO, "")).collect()
    }

    #[test]
    fn letters_that_only_graze_each_other_do_not_collide() {
        let count = |(width, height)| told(vec![Contact { width, height, ..contact("title", "date") }]).len();
        assert_eq!([(2.0, 2.0), (1.9, 10.0), (40.0, 1.9)].map(count), [1, 0, 0]);
    }

    #[test]
    fn the_text_that_has_left_its_box_is_to_blame() {
        let mut met = contact("date", "title");
        assert_eq!(told(vec![met.clone()]), ["div \"date\" collides with div \"title\" for 40 px"]);
        met.partner.stays_in_block = false;
        assert_eq!(told(vec![met.clone()]), ["div \"title\" collides with div \"date\" for 40 px"]);
        met.reverse_layers = None;
        assert_eq!(told(vec![met]), ["div \"date\" is painted over by div \"title\" for 40 px"]);
    }

    #[test]
    fn a_contact_by_design_does_not_excuse_the_next() {
        let echo = Contact { has_same_words: true, offset: 1.0, ..contact("title", "shadow") };
        assert_eq!(told(vec![echo.clone()]), [""; 0]);
        assert_eq!(
            told(vec![echo, contact("title", "date")]),
            ["div \"title\" collides with div \"date\" for 40 px"]
        );
    }
}
