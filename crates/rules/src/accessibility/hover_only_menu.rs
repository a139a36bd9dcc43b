use pageglass_model::{Category, Need};

use crate::{Rule, Tier};

pub static RULE: Rule = Rule {
    name: "hover_only_menu",
    category: Category::Accessibility,
    needs: &[Need::HoverMenus],
    tier: Tier::Full,
    ..Rule::USUAL
};
