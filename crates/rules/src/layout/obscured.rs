use pageglass_model::artifact::{Blocker, Cover, Element};
use pageglass_model::{Category, Need, Severity};

use super::layering::layering_of;
use crate::{Diagnosis, Docs, Evidence, Hit, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "layout_obscured",
    category: Category::Layout,
    severity: Severity::Critical,
    needs: &[Need::Covers],
    diagnosis: Some(Diagnosis::Misplaced),
    traits: &[Trait::ExpectedBehindStates],
    docs: Docs {
        summary: "A control cannot be clicked at any scroll position, because something else takes the click.",
        why: "Whatever the control does cannot be done with a pointer. One cover is one finding, however many controls are under it.",
        silent: "Controls behind an open modal, a menu or a banner that can be dismissed, under their own label, in a region marked aria-busy, or disabled.",
        bad: "<button>Pay</button><footer style=\"position: fixed; bottom: 0; height: 90px\">…</footer>",
        good: "<button>Pay</button><footer style=\"position: sticky; bottom: 0; height: 90px\">…</footer>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let hit_of = |cover: &Cover| {
        let all = || cover.controls.iter();
        let lost: Vec<_> = all().filter(|one| !is_meant(&one.blocker)).map(|one| &one.control).collect();
        match lost.is_empty() && settings.ignores_intent {
            true => hit(cover, &all().map(|one| &one.control).collect::<Vec<_>>()),
            false => hit(cover, &lost),
        }
    };
    capture.covers.items().iter().filter_map(hit_of).collect()
}

fn is_meant(blocker: &Blocker) -> bool {
    match blocker {
        Blocker::Ancestor { is_busy } => *is_busy,
        // The empty part of a tray of toasts is no popup: nobody can tell why the click is lost.
        Blocker::Clear { is_scrim } => *is_scrim,
        Blocker::Painted { layers } => layering_of(layers, false).is_some(),
    }
}

fn hit(Cover { cover, invisible, .. }: &Cover, controls: &[&Element]) -> Option<Hit> {
    let (first, rest) = controls.split_first()?;
    let name = if *invisible { format!("the invisible {}", cover.selector) } else { cover.label.clone() };
    let more = if rest.is_empty() { "" } else { ", and other controls too" };
    let hit = Hit::on(first, format!("cannot be clicked: {name} covers it at every scroll position{more}"))
        .subject(&cover.subject)
        .group(&cover.shape)
        .expected("some scroll position leaves the control uncovered")
        .related([cover].into_iter().chain(rest.iter().copied()))
        .metric(controls.len() as f64, 0.0, "controls")
        .defect("cover", &cover.subject);
    Some(hit)
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::{CoveredControl, Layers};
    use pageglass_model::{Artifact, Capture, Settings};

    use super::*;
    use crate::testing::{capture_at, element, hits, layers};

    fn covering(controls: &[(&str, Blocker)]) -> Capture {
        let covered = |(id, blocker): &(&str, Blocker)| CoveredControl {
            control: element(id),
            blocker: blocker.clone(),
        };
        let cover = Cover {
            cover: element("bar"),
            invisible: false,
            controls: controls.iter().map(covered).collect(),
        };
        Capture { covers: Artifact::Present(vec![cover]), ..capture_at(375) }
    }

    fn dialog() -> Blocker {
        Blocker::Painted { layers: Layers { has_popup: true, ..layers() } }
    }

    #[test]
    fn each_kind_of_cover_has_its_own_excuse() {
        let count = |blocker| hits(&RULE, &covering(&[("pay", blocker)])).len();
        let faults = [
            Blocker::Ancestor { is_busy: false },
            Blocker::Clear { is_scrim: false },
            Blocker::Painted { layers: layers() },
        ];
        assert_eq!(faults.map(count), [1; 3]);
        assert_eq!(
            [Blocker::Ancestor { is_busy: true }, Blocker::Clear { is_scrim: true }, dialog()].map(count),
            [0; 3]
        );
    }

    #[test]
    fn one_cover_is_one_finding_about_the_controls_without_an_excuse() {
        let bar = Blocker::Painted { layers: layers() };
        let found = hits(&RULE, &covering(&[("menu", dialog()), ("pay", bar.clone()), ("back", bar)]));
        let named: Vec<_> = found.iter().flat_map(Hit::elements).map(|one| one.selector.as_str()).collect();
        assert_eq!(named, ["#pay", "#bar", "#back"]);
        assert_eq!(found[0].subject, "#bar");
    }

    #[test]
    fn a_dialog_counts_when_intent_is_ignored() {
        let (capture, settings) =
            (&covering(&[("pay", dialog())]), &Settings { ignores_intent: true, ..Settings::default() });
        assert_eq!(check(&Evidence { capture, others: &[], settings }).len(), 1);
    }
}
