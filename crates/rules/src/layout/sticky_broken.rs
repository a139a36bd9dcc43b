use pageglass_model::{Category, Need};

use crate::{Diagnosis, Rule};

pub static RULE: Rule = Rule {
    name: "layout_sticky_broken",
    category: Category::Layout,
    needs: &[Need::Stickies],
    diagnosis: Some(Diagnosis::Unstuck),
    ..Rule::USUAL
};
