//! A new value for a declaration as edits, in all themes or in one.

use pageglass_page::experiment::{ColorDeclaration, Edit, Place, Suspect};
use pageglass_source::notation::parts;

use super::model::{Model, Swatch, Theme};

fn edit_of(suspect: &Suspect, name: &str, value: &str) -> Edit {
    Edit { changes: vec![(name.into(), value.into())], ..Edit::setting(suspect, "") }.on_its_elements()
}

/// Whether the edit changes a declaration where it stands.
pub fn is_in_place(edit: &Edit) -> bool {
    !edit.is_new_rule() && !edit.suspect.is_attribute
}

pub fn setting(declaration: &ColorDeclaration, value: &str) -> Vec<Edit> {
    let ColorDeclaration { name, suspect, selector, .. } = declaration;
    let is_shorthand = suspect.property == "background" && !declaration.is_missing;
    let is_one_color = name == "background-color" && parts(value, 0..value.len(), " ").len() == 1;
    let mut edit = edit_of(suspect, if is_shorthand && !is_one_color { "background" } else { name }, value);
    if suspect.utility.is_some() && (!declaration.is_missing || suspect.property.is_empty()) {
        return vec![edit];
    }
    if declaration.is_missing {
        let selector = if edit.overrides { Some(declaration.lookalikes.clone()) } else { selector.clone() };
        return vec![Edit { selector, ..edit }];
    }
    if declaration.has_more_copies {
        return Vec::from_iter(selector.clone().map(|selector| Edit {
            selector: Some(selector),
            overrides: true,
            ..edit
        }));
    }
    if suspect.is_attribute {
        let each =
            |suspect: &Suspect| Edit { suspect: suspect.clone(), twins: selector.clone(), ..edit.clone() };
        return [suspect].into_iter().chain(&declaration.copies).map(each).collect();
    }
    edit.changes.extend(declaration.border.clone().map(|border| (border, value.into())));
    vec![edit]
}

/// A new declaration beside this one.
pub fn beside(declaration: &ColorDeclaration, name: &str, value: &str) -> Edit {
    edit_of(&declaration.suspect, name, value)
}

/// Gives the text that `used` colours another value, only in the boxes that `within` paints or fades.
pub fn in_context(model: &Model, swatch: &Swatch, used: usize, within: usize, value: &str) -> Option<Edit> {
    let (used, outer) = (&model.declarations[used], &model.declarations[within].suspect);
    let place = model.place_of(swatch, within)?;
    let inner = if used.is_missing { &used.lookalikes } else { selector_of(&used.suspect) };
    let selector = match place {
        Place::Outside => Some(below(selector_of(outer), inner)),
        Place::Same if !swatch.recipe.pseudo.is_empty() => {
            Some(format!("{}{}", selector_of(outer), swatch.recipe.pseudo))
        }
        _ => outer.utility.as_ref().map(|utility| utility.selector.clone()),
    };
    let is_inline = used.suspect.is_attribute && !used.is_missing;
    let edit = Edit {
        selector,
        important: used.suspect.important && place != Place::Inside,
        ..edit_of(outer, &used.name, value)
    };
    (!is_inline || place == Place::Inside).then_some(edit)
}

fn selector_of(suspect: &Suspect) -> &String {
    suspect.utility.as_ref().map_or(&suspect.selector, |utility| &utility.selector)
}

/// Selects what `inner` does, inside `outer`. The steps that `inner` starts with and `outer` has are said once.
fn below(outer: &str, inner: &str) -> String {
    let (known, steps) = (parts(outer, 0..outer.len(), " "), parts(inner, 0..inner.len(), " "));
    let is_known = |step: &str| {
        let rests = known.iter().filter_map(|one| outer[one.clone()].strip_prefix(step));
        rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with(['.', '[', ':']))
    };
    let own = steps.iter().find(|step| !is_known(&inner[(*step).clone()])).or(steps.last());
    format!("{outer} {}", own.map_or(inner, |own| inner[own.start..].trim_start_matches(['>', ' '])))
}

/// The last declaration of a rule of tokens that only this theme has, if it comes after `suspect`'s rule.
pub fn block_of<'a>(model: &'a Model, theme: usize, suspect: &Suspect) -> Option<&'a Suspect> {
    let declarations =
        |theme: usize| model.themes[theme].tokens.values().map(|&term| model.terms[term].declaration);
    let rival = if theme == 0 { 1 } else { 0 };
    let rules: Vec<usize> = match rival < model.themes.len() {
        true => declarations(rival).map(|one| model.declarations[one].suspect.order).collect(),
        false => return None,
    };
    let own = declarations(theme).map(|one| (&model.declarations[one].suspect, one));
    let is_themed = |one: &Suspect| {
        let said = format!("{} {}", one.selector, one.conditions.join(" "));
        ["dark", "light", "night", "theme", "scheme"].iter().any(|word| said.contains(word))
    };
    let later = own.filter(|(one, _)| {
        one.order > suspect.order && !one.is_attribute && !rules.contains(&one.order) && is_themed(one)
    });
    later.max_by_key(|(one, index)| (one.order, *index)).map(|(one, _)| one)
}

/// Whether the sheets treat this theme as a departure from another, so that what it alone needs is said for it alone.
pub fn is_variant(model: &Model, theme: usize, suspect: &Suspect) -> bool {
    let Theme { selector, query, .. } = &model.themes[theme];
    let is_dark = selector
        .iter()
        .chain(query)
        .any(|condition| condition.contains("dark") && !condition.contains(":not("));
    theme > 0 || is_dark || (is_root(suspect) && block_of(model, theme, suspect).is_some())
}

pub fn is_root(suspect: &Suspect) -> bool {
    [":root", "html", "body", ":host"].contains(&suspect.selector.as_str())
}

/// The same change for one theme alone: among that theme's tokens, or as a rule of its own.
pub fn in_theme(model: &Model, theme: usize, edit: &Edit) -> Option<Edit> {
    let is_token = is_root(&edit.suspect) && edit.changes.iter().all(|(name, _)| name.starts_with("--"));
    if let Some(block) = block_of(model, theme, &edit.suspect).filter(|_| is_token) {
        return Some(Edit { suspect: block.clone(), ..edit.clone() });
    }
    let (marked, only_at) = (&model.themes[theme].selector, model.themes[theme].query.clone());
    let own = edit.selector.as_ref().or(edit.twins.as_ref()).unwrap_or(&edit.suspect.selector);
    let selector = match marked {
        Some(marked) if own == ":root" || own == "html" || (own == "body" && marked.starts_with("body")) => {
            Some(marked.clone())
        }
        Some(marked) => Some(format!("{marked} {own}")),
        None if only_at.is_some() => edit.selector.clone().or(edit.twins.clone()),
        None => return None,
    };
    let overrides = edit.overrides || (edit.suspect.is_attribute && edit.selector.is_none());
    Some(Edit { selector, only_at, overrides, twins: None, ..edit.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selector_in_a_context_repeats_none_of_its_steps() {
        assert_eq!(below("footer", "a"), "footer a");
        assert_eq!(below(".ui .op.old", ".ui .op > .name b"), ".ui .op.old .name b");
        assert_eq!(below(".cards", ".card p"), ".cards .card p");
    }
}
