use pageglass_model::{Category, Need};

use super::contrast_low;
use crate::{Diagnosis, Docs, Evidence, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "contrast_icon_low",
    category: Category::Accessibility,
    wcag: &["1.4.11"],
    needs: &[Need::TextColors],
    diagnosis: Some(Diagnosis::Contrast),
    traits: &[Trait::GuardsFixes],
    docs: Docs {
        summary: "An icon that is a control's only label has less than 3:1 contrast with what is painted behind it.",
        why: "Nothing else shows that the control is there, or what it does. Drawings, sprites, images, masks, icon fonts, symbols and bars count, each by its strongest part. `--full` also looks in dark mode.",
        silent: "Icons beside visible words, disabled controls, switches and colour swatches, emoji, portraits and thumbnails, and a logo that can be seen at all.",
        bad: "<button aria-label=\"Close\"><svg fill=\"#ccc\">…</svg></button>",
        good: "<button aria-label=\"Close\"><svg fill=\"currentColor\">…</svg></button>",
    },
    check: |Evidence { capture, settings, .. }| {
        let icons = capture.text_colors.items().iter().filter(|text| text.icon.is_some());
        icons.filter_map(|icon| contrast_low::hit(icon, settings)).collect()
    },
    ..Rule::USUAL
};
