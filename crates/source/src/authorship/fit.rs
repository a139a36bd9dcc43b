//! How well a tag explains an element, as a sum of evidence for it and against it.

use pageglass_page::markup::Excerpt;

use super::attributes::{by_attribute, by_text, unexplained};
use super::content::{
    MAX_CHILDREN, expected_texts, is_always_made, is_plain, is_unconditional, shows_its_children, texts_below,
};
use super::names::{by_component_name, by_mui_name, name_in_library};
use crate::parsed::TagAt;
use crate::search::{SCOPE_MARKS, is_hashed_form};
use crate::tree::Tree;
use crate::tree::components::{Components, Role};

const MUI_BOXES: [&str; 10] =
    ["Box", "Stack", "Grid", "Paper", "Card", "CardContent", "Container", "List", "ListItem", "Toolbar"];

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub tree: &'a Tree,
    pub components: &'a Components,
}

impl Judge<'_> {
    /// None if the tag makes an element of another name.
    pub fn fit(self, tag: &TagAt, element: &Excerpt) -> Option<f32> {
        self.fit_to_depth(tag, element, 2)
    }

    fn fit_to_depth(self, tag: &TagAt, element: &Excerpt, depth: usize) -> Option<f32> {
        let role = self.components.role(tag);
        let by_name = match &role {
            Role::Element(name) if !name.eq_ignore_ascii_case(&element.name) => return None,
            Role::Element(_)
                if tag.name == element.name
                    && !tag.spreads()
                    && element.classes().any(|class| class.starts_with("Mui")) =>
            {
                -4.0
            }
            Role::Element(name) if ["html", "head", "body", "main", "title"].contains(&name.as_str()) => 4.0,
            Role::Element(_) => 0.5,
            Role::Own(_) => by_component_name(tag, &tag.name, element),
            Role::Styled(base) => by_component_name(tag, base, element),
            Role::Foreign(package) if package.starts_with("@mui/") => {
                by_mui_name(tag, name_in_library(tag), element, package)?
            }
            Role::Foreign(_) => by_component_name(tag, &tag.name, element),
        };
        // What a component is given may go to another of its elements, and it adds its own.
        let is_literal = tag.name.eq_ignore_ascii_case(&element.name) && matches!(role, Role::Element(_));
        let by_attributes: f32 =
            tag.attributes.iter().map(|one| by_attribute(one, element, is_literal)).sum();
        let unexplained = if is_literal { unexplained(tag, element) } else { 0.0 };
        let own = by_name
            + self.by_classes(tag, element, is_literal)
            + by_attributes
            + by_text(tag, element, is_literal);
        Some(
            own - unexplained
                + if depth > 0 && own > -3.0 { self.by_children(tag, element, depth - 1) } else { 0.0 },
        )
    }

    /// By a plain tag's classes and attributes, whatever is in the element.
    pub fn by_marks(self, tag: &TagAt, element: &Excerpt) -> f32 {
        let by_attributes: f32 = tag.attributes.iter().map(|one| by_attribute(one, element, true)).sum();
        by_attributes + self.by_classes(tag, element, true)
    }

    /// It is known which of the elements that it makes is the outermost.
    pub fn is_one_element(self, tag: &TagAt) -> bool {
        match self.components.role(tag) {
            Role::Foreign(package) => {
                package.starts_with("@mui/")
                    && !["Dialog", "Drawer", "Menu", "Modal", "Popover", "Popper"]
                        .contains(&name_in_library(tag))
            }
            Role::Own(_) | Role::Element(_) | Role::Styled(_) => true,
        }
    }

    fn is_mui_root(self, tag: &TagAt) -> bool {
        let name = name_in_library(tag);
        let is_seen =
            ["Avatar", "Button", "Chip", "Divider", "IconButton", "TextField", "Typography"].contains(&name);
        matches!(self.components.role(tag), Role::Foreign(package) if package.starts_with("@mui/"))
            && (is_seen || MUI_BOXES.contains(&name))
    }

    /// It makes one element around its children, as MUI's boxes do and its providers and transitions do not.
    pub fn holds_children_itself(self, tag: &TagAt) -> bool {
        match self.components.role(tag) {
            Role::Foreign(package) => {
                package.starts_with("@mui/") && MUI_BOXES.contains(&name_in_library(tag))
            }
            Role::Own(_) => false,
            Role::Element(name) => !name.contains('-') && name != "table",
            Role::Styled(_) => true,
        }
    }

    fn by_classes(self, tag: &TagAt, element: &Excerpt, is_literal: bool) -> f32 {
        let written = self.tree.classes(tag);
        let is_mark =
            |class: &&str| SCOPE_MARKS.iter().any(|mark| class.starts_with(mark)) || class.starts_with("s-");
        let is_written =
            |class: &str| written.has(class) || written.hashed.iter().any(|name| is_hashed_form(class, name));
        let (found, others) =
            element.classes().fold((0.0f32, 0.0f32), |(found, others), class| match is_written(class) {
                true => (found + 1.0, others),
                false => (found, others + f32::from(!is_mark(&class))),
            });
        // tailwind-merge drops a class for a later one of its kind, and scripts toggle one or two.
        let kind = |class: &str| class.split('-').next().map(str::to_owned);
        let is_replaced = |class: &str| {
            written.is_open
                && element
                    .classes()
                    .any(|own| !written.certain.iter().any(|one| one == own) && kind(own) == kind(class))
        };
        let is_missing = |class: &&String| element.classes().all(|own| own != *class) && !is_replaced(class);
        let missing = written.certain.iter().filter(is_missing).count() as f32;
        let against = match (missing > found, is_literal) {
            (true, true) => missing.max(6.0),
            (true, false) => missing.max(3.0),
            (false, _) => missing * if written.is_open { 0.8 } else { 1.2 },
        };
        let is_module_missed = !written.hashed.is_empty() && found == 0.0;
        let has_none = others > 0.0 && tag.attribute("class").is_none();
        let strays =
            if is_literal && !written.is_open { (0.8 * others).min(4.0) + f32::from(has_none) } else { 0.0 };
        1.5 * found.min(2.0) + 0.5 * (found - 2.0).clamp(0.0, 10.0)
            - against
            - strays
            - 2.0 * f32::from(is_module_missed)
    }

    fn by_children(self, tag: &TagAt, element: &Excerpt, depth: usize) -> f32 {
        // Its element is one of the element's own children.
        let is_box = self.holds_children_itself(tag);
        let is_due =
            |child: &TagAt| is_box && is_unconditional(child) && (is_plain(child) || self.is_mui_root(child));
        let of = |child: TagAt| {
            let best = element
                .children
                .iter()
                .filter_map(|own| self.fit_to_depth(&child, own, depth))
                .reduce(f32::max);
            if best.is_none() && is_due(&child) && element.children.len() == element.child_count {
                return -6.0;
            }
            // A component's children may lie at any depth.
            let shown = texts_below(&child, 3).iter().filter(|text| element.text.contains(*text)).count();
            let by_texts = if shown > 0 { 1.0 + shown.min(2) as f32 } else { f32::MIN };
            best.unwrap_or(0.0).max(by_texts).clamp(-f32::from(is_due(&child)), 4.0)
        };
        let is_written_out = tag.content.iter().all(|part| part.text().is_some())
            && tag.children().all(|child| is_due(&child));
        let is_miscounted =
            self.is_mui_root(tag) && is_box && is_written_out && tag.children.len() != element.child_count;
        let is_hollow = is_box
            && element.child_count == 0
            && element.text.is_empty()
            && tag.children().any(|child| is_unconditional(&child) && shows_its_children(&child));
        let for_it = 0.5 * tag.children().take(MAX_CHILDREN).map(of).sum::<f32>();
        let is_absent = |(text, _): &(&str, bool)| !element.text.contains(text) && !element.is_text_cut;
        let absent = expected_texts(tag, 4).into_iter().filter(is_absent);
        let absent: f32 = absent.map(|(_, is_certain)| if is_certain { 1.0 } else { 0.6 }).sum();
        // A long text is cut, but that of a heading within it is not.
        let misfits = tag
            .children()
            .zip(&element.children)
            .take_while(|(child, _)| is_always_made(child) && element.is_text_cut);
        let misfits =
            misfits.filter(|(child, own)| self.fit_to_depth(child, own, 1).is_some_and(|fit| fit < -2.0));
        for_it.clamp(-3.0, 4.0)
            - 1.5 * f32::from(is_miscounted || is_hollow)
            - 3.5 * (absent + if depth > 0 { misfits.count() as f32 } else { 0.0 }).min(2.0)
    }

    /// By its place among its siblings, where those are all written out.
    pub fn by_position(self, tag: &TagAt, element: &Excerpt) -> f32 {
        let is_written_out = |parent: &TagAt| {
            parent.children.contains(&tag.index) && parent.children().all(|child| is_unconditional(&child))
        };
        let Some(parent) = tag.parent().filter(is_written_out) else { return 0.0 };
        let rank = |is_counted: &dyn Fn(&TagAt) -> bool| {
            let counted = || parent.children().filter(is_counted);
            (counted().take_while(|other| other.index != tag.index).count(), counted().count())
        };
        let kin = element.among_kin.filter(|_| tag.name.eq_ignore_ascii_case(&element.name));
        let ranks = [(kin, rank(&|other| other.name == tag.name)), (element.among_all, rank(&|_| true))];
        let known = ranks
            .into_iter()
            .find_map(|(own, written)| Some(own.filter(|own| own.1 == written.1)? == written));
        known.map_or(0.0, |is_same| if is_same { 0.5 } else { -1.5 })
    }
}
