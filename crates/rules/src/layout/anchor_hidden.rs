use pageglass_model::{Category, Need};

use crate::{Diagnosis, Rule};

pub static RULE: Rule = Rule {
    name: "layout_anchor_hidden",
    category: Category::Layout,
    needs: &[Need::Anchors],
    diagnosis: Some(Diagnosis::BehindBar),
    ..Rule::USUAL
};
