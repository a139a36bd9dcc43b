use pageglass_model::{Category, Need};

use crate::{Diagnosis, Rule};

pub static RULE: Rule = Rule {
    name: "layout_squashed",
    category: Category::Layout,
    needs: &[Need::Squeezes],
    diagnosis: Some(Diagnosis::Squashed),
    ..Rule::USUAL
};
