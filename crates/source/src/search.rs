//! Looks for a served declaration in the sources when nothing says where it came from.
//! Every search answers only if one place fits better than all others.

use std::collections::HashSet;

use super::css::{self, Block, Declaration};
use super::file::File;
use super::notation::{evaluate, is_same_color};

/// Vue, Svelte, Astro and Angular add a name that starts so to each selector of a component.
pub const SCOPE_MARKS: [&str; 5] = ["data-v-", "svelte-", "data-astro-", "astro-", "_ngcontent"];

pub struct Match<'a> {
    pub file: &'a File,
    pub block: Block,
    pub declaration: Declaration,
}

/// The item with the highest score, if no other has it too.
pub fn clear_winner<T>(mut scored: Vec<(u32, T)>) -> Option<T> {
    scored.sort_by_key(|(score, _)| *score);
    let (best, winner) = scored.pop()?;
    scored.last().is_none_or(|(second, _)| *second < best).then_some(winner)
}

fn names_in(selector: &str) -> Vec<&str> {
    let is_name = |letter: char| letter.is_alphanumeric() || "-_\\".contains(letter);
    selector
        .split(|letter: char| !is_name(letter))
        .filter(|name| {
            !name.is_empty()
                && !["global", "local", "deep", "v-deep", "ng-deep", "is", "where"].contains(name)
        })
        .collect()
}

/// Whether `served` is `written`, or what CSS modules make of it: `_plans_1x2y3_10`, `Plans_plans__aB3dE`.
pub fn is_hashed_form(served: &str, written: &str) -> bool {
    served == written
        || (served.contains('_')
            && served.match_indices(written).any(|(at, _)| {
                let (before, after) = (&served[..at], &served[at + written.len()..]);
                (before.is_empty() || before.ends_with('_')) && (after.is_empty() || after.starts_with('_'))
            }))
}

pub fn selects_alike(served: &str, written: &str) -> bool {
    let served = &served.replace("[_nghost", "host[_ngcontent");
    let is_scope_mark = |name: &&str| SCOPE_MARKS.iter().chain(&["jsx-"]).any(|mark| name.starts_with(mark));
    let served: Vec<&str> = names_in(served).into_iter().filter(|name| !is_scope_mark(name)).collect();
    let written = names_in(written);
    served.len() == written.len()
        && served.iter().zip(written).all(|(served, written)| is_hashed_form(served, written))
}

fn numbers_in(conditions: &[String]) -> HashSet<&str> {
    let media = conditions.iter().filter(|one| !one.starts_with("@layer") && !one.starts_with("@supports"));
    media
        .flat_map(|condition| condition.split(|letter: char| !letter.is_ascii_digit()))
        .filter(|digits| !digits.is_empty())
        .collect()
}

fn agrees(one: &Declaration, other: &Declaration) -> bool {
    one.property == other.property
        && (css::value_skeleton(&one.value) == css::value_skeleton(&other.value)
            || is_same_color(&one.value, &other.value) == Some(true))
}

/// Compilers and minifiers rewrite variables, arithmetic, shorthands and the spelling of colours.
fn may_compile_to(written: &Declaration, served: &Declaration) -> bool {
    match (evaluate(&written.value, false), evaluate(&served.value, false)) {
        (Some(_), Some(_)) => is_same_color(&written.value, &served.value) == Some(true),
        (one, other) => {
            let is_color = one.is_some() || other.is_some();
            let is_computed = written.value.contains(['$', '@', '(']) && !written.value.contains("var(");
            written.property != served.property
                || is_computed
                || (is_color && !format!("{}{}", written.value, served.value).contains("var("))
        }
    }
}

/// Whether the written value is a Sass or Less variable that is given the served one.
fn is_variable_for(files: &[File], written: &Declaration, served: &Declaration) -> bool {
    let name = written.value.rsplit('.').next().filter(|name| name.starts_with(['$', '@']));
    let Some(start) = name.map(|name| format!("{name}:")) else { return false };
    let mut values = files.iter().flat_map(|file| file.text.split(&start).skip(1));
    values.any(|rest| {
        let value = rest.split([';', '!', '\n']).next().unwrap_or_default();
        css::value_skeleton(value.trim()) == css::value_skeleton(&served.value)
    })
}

/// Whether a map that leads from a served declaration to this one can be believed.
pub fn may_be_source(block: &Block, written: &Declaration, selector: &str, served: &Declaration) -> bool {
    let is_reused = block.resolved.is_empty()
        || block.resolved.contains(['%', '$', '@', '('])
        || block.conditions.iter().any(|condition| condition.starts_with("@mixin"));
    let served_names = names_in(selector);
    let is_named = block.resolved.split(',').any(|part| {
        names_in(part).last().is_none_or(|last| served_names.iter().any(|name| is_hashed_form(name, last)))
    });
    let is_respelt = written.value.contains([' ', '(', '.']) || served.value.contains(' ');
    let may_agree =
        may_compile_to(written, served) || (is_respelt && evaluate(&written.value, false).is_none());
    (is_named || is_reused) && (agrees(written, served) || may_agree)
}

/// The source rule that `served` was compiled from. `selector` is the part of its selector that matters.
/// `own` are the files of its element's component, where the rule is scoped to that.
pub fn declaration<'a>(
    files: &'a [File],
    own: &[String],
    served: &Block,
    selector: &str,
    wanted: &Declaration,
) -> Option<Match<'a>> {
    let mut scored = Vec::new();
    let stem = wanted.property.split('-').next().unwrap_or_default();
    for file in files.iter().filter(|file| file.text.contains(stem) || stem == "inset") {
        let file_name =
            file.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
        for block in css::scan_file(&file.path, &file.text) {
            let Some(declaration) = block.setting(&wanted.property).cloned() else { continue };
            // Tailwind writes its theme out as a rule for the root.
            let is_theme =
                selector.starts_with(":root") && block.conditions.iter().any(|one| one.starts_with("@theme"));
            if !is_theme && !block.resolved.split(',').any(|part| selects_alike(selector, part)) {
                continue;
            }
            let companions = block
                .declarations
                .iter()
                .filter(|one| served.declarations.iter().any(|other| agrees(one, other)))
                .count();
            // A value that differs may have been compiled from this one, but then something else must speak for it.
            let is_exact_name = block.resolved.split(',').any(|part| names_in(part) == names_in(selector));
            let is_own = own.contains(&file.path);
            let has_support = companions > 0 || is_own || files.len() == 1 || selector.contains('_');
            let has_support = has_support || is_variable_for(files, &declaration, wanted);
            if !(agrees(&declaration, wanted) || (has_support && may_compile_to(&declaration, wanted))) {
                continue;
            }
            let score = 2 * u32::from(is_exact_name)
                + 8 * u32::from(agrees(&declaration, wanted))
                + 4 * u32::from(numbers_in(&block.conditions) == numbers_in(&served.conditions))
                + 4 * u32::from(!file_name.is_empty() && selector.contains(file_name))
                + 3 * u32::from(is_own)
                + companions as u32;
            scored.push((score, Match { file, block, declaration }));
        }
    }
    clear_winner(scored)
}

fn word_positions<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let joins = |letter: char| letter.is_alphanumeric() || "-_:[".contains(letter);
    let is_whole = move |&at: &usize| {
        !text[..at].ends_with(joins)
            && !text[at + word.len()..].starts_with(|letter| joins(letter) && letter != ':')
    };
    text.match_indices(word).map(|(at, _)| at).filter(is_whole)
}

/// `width: 400` is as likely to be a chart's option, unless something just before it says otherwise.
fn is_in_styles(text: &str, at: usize) -> bool {
    let before = text[text.floor_char_boundary(at.saturating_sub(400))..at].to_lowercase();
    ["style", "css", "sx=", "insertrule", "replacesync"].iter().any(|sign| before.contains(sign))
}

/// Where a script or a template writes the declaration, as `min-width: 796px` or `minWidth: 796`.
pub fn scripted<'a>(files: &'a [File], property: &str, value: &str) -> Option<(&'a File, usize)> {
    let mut words = property.split('-');
    let capitalised = |word: &str| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    let camel: String = words.next().map(str::to_owned).into_iter().chain(words.map(capitalised)).collect();
    let wanted = css::value_skeleton(value);
    let sets_value = |rest: &str| {
        let Some(rest) = rest.trim_start_matches(['"', '\'', ' ']).strip_prefix([':', '=']) else {
            return false;
        };
        let written = rest
            .trim_start_matches(['"', '\'', '`', ' '])
            .split([';', '"', '\'', '`', '}', '\n'])
            .next()
            .unwrap_or_default();
        let number = written.split(',').next().unwrap_or_default().trim();
        css::value_skeleton(written) == wanted || format!("{number}px") == wanted
    };
    let mut found = Vec::new();
    for file in files.iter().filter(|file| !file.path.ends_with("css")) {
        for name in HashSet::from([property, &camel]) {
            found.extend(
                word_positions(&file.text, name)
                    .filter(|&at| sets_value(&file.text[at + name.len()..]) && is_in_styles(&file.text, at))
                    .map(|at| (0, (file, at))),
            );
        }
    }
    clear_winner(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(named: &[(&str, &str)]) -> Vec<File> {
        named.iter().map(|(path, text)| File::in_utf8(path, text)).collect()
    }

    fn origin(sources: &[(&str, &str)], served: &str) -> Option<(String, usize)> {
        let block = css::scan_file("served.css", served).remove(0);
        declaration(&files(sources), &[], &block, &block.selector, &block.declarations[0])
            .map(|found| (found.file.path.clone(), found.declaration.start))
    }

    #[test]
    fn hashed_classes_are_seen_through() {
        let sources = [
            ("Plans.module.css", ".plans{min-width:796px}"),
            ("Other.module.css", ".plansB{min-width:796px}.plans{min-width:5px}"),
        ];
        for class in ["_plans_1x2y3_10", "Plans_plans__aB3dE", "aB3dE_plans", "plans[data-v-12ab]"] {
            assert_eq!(
                origin(&sources, &format!(".{class}{{min-width:796px}}")),
                Some(("Plans.module.css".into(), 7)),
                "{class}"
            );
        }
    }

    #[test]
    fn a_media_query_tells_twins_apart_and_true_twins_give_no_guess() {
        let twins = [("a.css", ".t{top:1px} @media (min-width: 700px){.t{top:1px}}")];
        assert_eq!(origin(&twins, "@media (width>=700px){._t_ab1_2{top:1px}}"), Some(("a.css".into(), 41)));
        assert_eq!(origin(&[("a.css", ".t{top:1px}"), ("b.css", ".t{top:1px}")], "._t_ab1_2{top:1px}"), None);
    }

    #[test]
    fn another_colour_is_another_rule_and_a_variable_may_be_any() {
        assert_eq!(origin(&[("a.css", ".label{color:#111}"), ("b.css", "")], ".label{color:#bbb}"), None);
        assert_eq!(
            origin(&[("a.scss", ".p{color:#222;&__t{color:$pale}}")], ".p__t{color:#ccc}"),
            Some(("a.scss".into(), 19))
        );
    }

    #[test]
    fn a_token_is_found_in_a_theme_and_in_another_colour_space() {
        let sources = [("a.css", "@theme{--ink:oklch(0.48 0 0)}.dark{--ink:oklch(0.7 0 0)}"), ("b.css", "")];
        assert_eq!(
            origin(&sources, "@layer theme{:root,:host{--ink:oklch(48% 0 0)}}"),
            Some(("a.css".into(), 7))
        );
        assert_eq!(
            origin(&sources, "@supports (color:lab(0% 0 0)){.dark{--ink:lab(65.2% 0 0)}}"),
            Some(("a.css".into(), 35))
        );
        assert_eq!(origin(&sources, ".dark{--ink:lab(20% 0 0)}"), None);
    }

    #[test]
    fn an_option_is_not_a_style_and_a_colour_is_found_in_any_spelling() {
        assert!(
            scripted(&files(&[("chart.js", "export default { width: 400 }")]), "width", "400px").is_none()
        );
        assert!(
            scripted(&files(&[("A.jsx", "<p style={{ color: '#bbb' }}>")]), "color", "rgb(187, 187, 187)")
                .is_some()
        );
    }

    #[test]
    fn of_twins_in_scoped_styles_that_of_the_elements_component_wins() {
        let sources =
            files(&[("A.vue", "<style>.t{top:1px}</style>"), ("B.vue", "<style>.t{top:1px}</style>")]);
        let block = css::scan_file("served.css", ".t[data-v-12ab]{top:1px}").remove(0);
        let found = declaration(&sources, &["B.vue".into()], &block, &block.selector, &block.declarations[0]);
        assert_eq!(found.unwrap().file.path, "B.vue");
    }

    #[test]
    fn a_map_is_believed_only_where_the_rule_and_the_value_fit() {
        let served = css::scan_file("served.css", ".ui .name{color:#bbb}").remove(0);
        let is_believed = |written: &str| {
            let block = css::scan_file("a.scss", written).remove(0);
            may_be_source(&block, &block.declarations[0], &served.selector, &served.declarations[0])
        };
        let sheets =
            [".name{color:$pale}", "@mixin a{color:#bbb}", ".name{color:#111}", ".other{color:#bbb}"];
        assert_eq!(sheets.map(is_believed), [true, true, false, false]);
    }

    #[test]
    fn a_style_object_is_found_by_its_value() {
        let sources = files(&[("A.jsx", "style={{ minWidth: 40 }} style={{ minWidth: 796, top: 0 }}")]);
        assert_eq!(scripted(&sources, "min-width", "796px").map(|(_, at)| at), Some(34));
    }
}
