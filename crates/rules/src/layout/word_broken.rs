use pageglass_model::{Category, Need};

use crate::{Diagnosis, Rule};

pub static RULE: Rule = Rule {
    name: "layout_word_broken",
    category: Category::Layout,
    needs: &[Need::BrokenWords],
    diagnosis: Some(Diagnosis::BrokenWords),
    ..Rule::USUAL
};
