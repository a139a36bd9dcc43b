use pageglass_model::{Category, Need};

use crate::{Diagnosis, Rule};

pub static RULE: Rule = Rule {
    name: "contrast_icon_low",
    category: Category::Accessibility,
    needs: &[Need::TextColors],
    diagnosis: Some(Diagnosis::Contrast),
    ..Rule::USUAL
};
