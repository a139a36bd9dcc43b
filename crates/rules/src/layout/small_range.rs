use pageglass_model::artifact::{Oddity, OddityKind};
use pageglass_model::{Category, Need, Severity};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_small_range",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::Oddities],
    diagnosis: Some(Diagnosis::Breakpoint),
    docs: Docs {
        summary: "An arrangement exists for 5 px or less, between two that agree.",
        why: "Two media queries overlap or leave a gap, or a row stops fitting just before its breakpoint, and nobody designed what shows there.",
        silent: "Breakpoints that lie close together while each changes something else.",
        bad: "<style>@media (max-width: 768px) { .links { display: none } } @media (min-width: 768px) { .burger { display: none } }</style>",
        good: "<style>@media (width < 768px) { .links { display: none } } @media (width >= 768px) { .burger { display: none } }</style>",
    },
    check: |Evidence { capture, .. }| capture.oddities.items().iter().map(hit).collect(),
    ..Rule::USUAL
};

fn hit(Oddity { element, others, kind }: &Oddity) -> Hit {
    let partner = others.first().map_or("its neighbour", |other| &other.label);
    let predicate = match kind {
        OddityKind::Appears => "shows".to_owned(),
        OddityKind::Vanishes => "is missing".to_owned(),
        OddityKind::Both => format!("and its stand-in {partner} both show"),
        OddityKind::Neither => format!("and its stand-in {partner} are both hidden"),
        OddityKind::Overlaps => format!("overlaps {partner}"),
        OddityKind::Beside => format!("is beside {partner}"),
        OddityKind::Stacked => format!("drops below {partner}"),
    };
    Hit::on(element, predicate + " in just a sliver of widths")
        .expected("the arrangement of one side or the other")
        .related(others)
        .echo("dropped", &element.subject)
        .data("kind", kind.name())
}
