use pageglass_model::artifact::{Arrangement, Spill};
use pageglass_model::{Capture, Category, Need, Severity};

use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_protrusion",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::Arrangements],
    diagnosis: Some(Diagnosis::TooWide),
    docs: Docs {
        summary: "Content visibly spills out of the painted box that holds it at other widths.",
        why: "It looks broken, and often lands on a colour that it was not made for.",
        silent: "Boxes whose edge cannot be seen, content that sticks out at every width, and badges or pictures that a breakpoint hangs over an edge.",
        bad: "<div style=\"height: 60px; background: navy\"><form>…</form></div>",
        good: "<div style=\"min-height: 60px; background: navy\"><form>…</form></div>",
    },
    check,
    ..Rule::USUAL
};

/// Less than this hides under a border, or in a letter's side bearing.
const MIN_PX: f64 = 2.0;

fn check(Evidence { capture, others, .. }: &Evidence) -> Vec<Hit> {
    let spills = capture
        .arrangements
        .items()
        .iter()
        .flat_map(|here| here.spills.iter().map(move |spill| (here, spill)));
    spills
        .filter(|(here, spill)| spill.px >= MIN_PX && is_accident(spill, here, capture, others))
        .map(|(_, spill)| hit(spill))
        .collect()
}

fn is_accident(spill: &Spill, here: &Arrangement, capture: &Capture, others: &[Capture]) -> bool {
    let holds = |there: &&Arrangement| {
        let spills_too = there.spills.iter().any(|other| {
            other.holder.handle == spill.holder.handle && other.px >= MIN_PX && other.offset == spill.offset
        });
        there.shows(spill.holder.handle) && there.shows(spill.content.handle) && !spills_too
    };
    let held: Vec<(u32, &Arrangement)> = others
        .iter()
        .filter_map(|other| Some((other.key.viewport.width, other.arrangements.items().iter().find(holds)?)))
        .collect();
    if !spill.offset {
        return !held.is_empty();
    }
    // An offset that a breakpoint brings in is design, unless the next breakpoint takes it away again.
    let width = capture.key.viewport.width;
    let is_between =
        held.iter().any(|&(other, _)| other < width) && held.iter().any(|&(other, _)| other > width);
    spill.partly_inside && (is_between || held.iter().any(|(_, there)| there.styles == here.styles))
}

fn hit(Spill { content, carrier, holder, side, px, .. }: &Spill) -> Hit {
    let px = whole_px(*px);
    let place =
        if holder.handle == carrier.handle { "its own box".to_owned() } else { holder.selector.clone() };
    // Which content spills changes with the width; the box that it leaves does not.
    let hit = Hit::on(carrier, format!("spills {UP_TO}{px} px out of the {side} of {place}"))
        .subject(&holder.subject)
        .group(&holder.shape)
        .expected("it stays inside the box, as it does at other widths")
        .related([holder, content])
        .metric(px, 0.0, "px")
        .side(*side);
    [content, carrier, holder]
        .iter()
        .fold(hit, |hit, element| hit.defect("spill", &element.subject).defect("misplaced", &element.subject))
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::Side;
    use pageglass_model::{Artifact, Settings};

    use super::*;
    use crate::testing::{capture_at, element};

    /// Whether the spill at 700 px is reported, given the other widths with their styles and whether it spills there.
    fn fires(offset: bool, elsewhere: &[(u32, &str, bool)]) -> bool {
        let (content, carrier, holder) = (element("form"), element("form"), element("banner"));
        let spill =
            Spill { content, carrier, holder, side: Side::Bottom, px: 20.0, offset, partly_inside: true };
        let capture = |&(width, styles, spills): &(u32, &str, bool)| {
            let spills = if spills { vec![spill.clone()] } else { vec![] };
            let arrangement = Arrangement {
                styles: styles.into(),
                rendered: vec![[0, 9]],
                spills,
                ..Arrangement::default()
            };
            Capture { arrangements: Artifact::Present(vec![arrangement]), ..capture_at(width) }
        };
        let others: Vec<_> = elsewhere.iter().map(capture).collect();
        !check(&Evidence {
            capture: &capture(&(700, "tablet", true)),
            others: &others,
            settings: &Settings::default(),
        })
        .is_empty()
    }

    #[test]
    fn content_that_is_never_held_is_design() {
        assert!(!fires(false, &[(375, "phone", true), (1440, "desktop", true)]));
        assert!(fires(false, &[(375, "phone", true), (1440, "desktop", false)]));
    }

    #[test]
    fn an_offset_counts_only_where_no_breakpoint_explains_it() {
        assert!(!fires(true, &[(375, "phone", false), (1440, "desktop", true)]));
        assert!(fires(true, &[(375, "phone", false), (1440, "desktop", false)]));
        assert!(fires(true, &[(900, "tablet", false)]));
    }
}
