use std::collections::BTreeMap;

use pageglass_model::artifact::{Element, Rendering};
use pageglass_model::text::listed;
use pageglass_model::{Category, EngineName, Need, Severity};

use crate::visual::divergence::{Divergence, divergences};
use crate::visual::element_of;
use crate::{Diagnosis, Docs, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_engine_difference",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::Renderings],
    diagnosis: Some(Diagnosis::Misplaced),
    docs: Docs {
        summary: "With several `--engine`s: an element is missing, collapsed, or 80 px or more out of place in one of them.",
        why: "A feature that one engine lacks breaks the page for all who use it, and its developer never sees that.",
        silent: "What follows from font metrics, such as a line or a row that wraps earlier; the sizes and parts of native controls; masked elements; and all that is inside or pushed by a reported element.",
        bad: ".logo { height: 0; height: -webkit-fill-available }",
        good: ".logo { height: 100% }",
    },
    check: |evidence| hits(evidence.capture.renderings.items()),
    ..Rule::USUAL
};

/// One element's fault, and for each pair of engines that disagree, the one that has it and the other.
struct Case {
    element: Element,
    divergence: Divergence,
    pairs: Vec<[EngineName; 2]>,
}

fn hits(renderings: &[Rendering]) -> Vec<Hit> {
    let mut cases = BTreeMap::<(String, &str), Case>::new();
    for sound in renderings {
        for other in renderings.iter().filter(|other| other.engine != sound.engine) {
            for (index, divergence) in divergences(&sound.layout, &other.layout) {
                let element = element_of(&sound.layout, index);
                let key = (element.subject.clone(), divergence.name());
                let case = cases.entry(key).or_insert(Case { element, divergence, pairs: Vec::new() });
                case.pairs.push([other.engine, sound.engine]);
            }
        }
    }
    cases.into_values().map(|case| hit(case, renderings)).collect()
}

fn hit(Case { element, divergence, pairs }: Case, renderings: &[Rendering]) -> Hit {
    let engines = || renderings.iter().map(|rendering| rendering.engine);
    let count = |engine: &EngineName| pairs.iter().filter(|[own, _]| own == engine).count();
    let odd: Vec<_> = match divergence {
        // Each is as far from the other, so it is the one that most disagree with, or else the later.
        Divergence::Displaced(_) => engines().max_by_key(count).into_iter().collect(),
        _ => engines().filter(|engine| count(engine) > 0).collect(),
    };
    let is_sound =
        |engine: &EngineName| pairs.iter().any(|[own, other]| odd.contains(own) && other == engine);
    let sound: Vec<_> = engines().filter(is_sound).collect();
    let [odd_names, sound_names] = [&odd, &sound].map(|engines| listed(engines));
    let predicate = match divergence {
        Divergence::Missing => format!("shows in {sound_names}, and is missing in {odd_names}"),
        Divergence::Collapsed([whole, collapsed]) => format!(
            "is {:.0}x{:.0} px in {sound_names}, and collapses to {:.0}x{:.0} px in {odd_names}",
            whole.width, whole.height, collapsed.width, collapsed.height
        ),
        Divergence::Displaced(px) => {
            format!("lies {px:.0} px away in {odd_names} from its place in {sound_names}")
        }
    };
    Hit::on(&element, predicate)
        .expected("the same layout in each engine")
        .data("kind", divergence.name())
        .data("differs_in", odd.iter().map(|engine| engine.name()).collect::<Vec<_>>())
}
