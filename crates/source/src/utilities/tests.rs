use pageglass_model::finding::Via;
use pageglass_page::experiment::{ClassChange, Edit, ServedClass, Suspect, Utility};
use pageglass_page::markup::Excerpt;

use super::*;
use crate::authorship::Authorship;
use crate::located::Writable;
use crate::patch::{Patch, edited};
use crate::tree::tests::project;

const ENTRY: (&str, &str) = ("app/app.css", "@import \"tailwindcss\";");
const RULES: [(&str, &str); 8] = [
    ("grid-cols-4", "grid-template-columns: repeat(4, minmax(0px, 1fr))"),
    ("w-[640px]", "width: 640px"),
    ("w-full", "width: 100%"),
    ("md:w-96", "width: 24rem"),
    ("p-8", "padding: 2rem"),
    ("whitespace-nowrap", "white-space: nowrap"),
    ("text-gray-400", "color: var(--color-gray-400)"),
    ("text-7xl", "font-size: 4.5rem; line-height: 1"),
];

fn served(name: &str, query: &str, declarations: &str) -> ServedClass {
    let declarations = Edit::setting(&Suspect::default(), declarations).changes;
    ServedClass { name: name.into(), query: query.into(), declarations }
}

fn tailwind(tree: &Tree, version: u8, prefix: &str, sheet: Option<&str>) -> Vocabulary {
    let classes =
        RULES.map(|(name, declarations)| served(&format!("{prefix}{name}"), "", declarations)).into();
    let sheets = vec![sheet.map(Into::into)];
    Vocabulary::of(Utilities { version, prefix: prefix.into(), root_px: 16.0, classes, sheets }, tree, |_| {
        true
    })
}

/// The first of `classes` is at fault. A leading space stands for none.
fn edit(classes: &str, declarations: &str, only_at: Option<&str>) -> Edit {
    let utility = Utility {
        class: classes.split(' ').next().unwrap().into(),
        classes: classes.split_whitespace().map(Into::into).collect(),
        selector: "#it".into(),
        ..Utility::default()
    };
    let mut suspect = Suspect::default();
    suspect.utility = Some(utility.into());
    Edit { only_at: only_at.map(Into::into), ..Edit::setting(&suspect, declarations).on_its_elements() }
}

fn without(mut edit: Edit, property: &str, fallback: &str) -> Edit {
    edit.removed.push((property.into(), fallback.into()));
    edit
}

fn said(vocabulary: &Vocabulary, edits: &[Edit]) -> String {
    let mut edits = edits.to_vec();
    edits.iter_mut().for_each(|edit| vocabulary.fit(edit));
    vocabulary.change(&Vec::from_iter(&edits)).map_or("nothing".into(), |change| change.summary())
}

#[test]
fn edits_are_said_mobile_first_and_on_the_scale() {
    let (_folder, tree) = project(&[ENTRY]);
    let (v4, phone, tablet) =
        (tailwind(&tree, 4, "", None), Some("(max-width: 639px)"), Some("(width < 64rem)"));
    let columns =
        |count, at| edit("grid-cols-4", &format!("grid-template-columns: repeat({count}, 1fr)"), at);
    for (edits, summary) in [
        (
            vec![columns(2, tablet), columns(1, phone)],
            "class grid-cols-1 sm:grid-cols-2 lg:grid-cols-4 in place of grid-cols-4",
        ),
        (vec![edit(" p-8", "flex-direction: column", phone)], "add class flex-col sm:flex-row"),
        (vec![edit("p-8", "padding-left: 16px; padding-right: 16px", phone)], "add class max-sm:px-4"),
        (
            vec![edit("md:w-96", "width: 100%; max-width: 24rem", None)],
            "class md:w-full md:max-w-sm in place of md:w-96",
        ),
        (vec![edit("text-7xl", "font-size: 36px", phone)], "class text-4xl sm:text-7xl in place of text-7xl"),
        (
            vec![edit(" p-8", "gap: 7px; max-height: calc(100dvh - 32px)", None)],
            "add class gap-2 max-h-[calc(100dvh-2rem)]",
        ),
        (
            vec![without(edit("w-[640px]", "", phone), "width", "auto")],
            "class sm:w-[640px] in place of w-[640px]",
        ),
        (vec![edit(" p-8", "content: \"\"", None)], "nothing"),
    ] {
        assert_eq!(said(&v4, &edits), summary);
    }
}

#[test]
fn the_projects_own_breakpoints_colours_and_prefix_are_used() {
    let config = "module.exports = { darkMode: 'class', theme: { screens: { tablet: '700px' },
        extend: { colors: { brand: { DEFAULT: '#0a5', 700: '#063' }, gray: colors.zinc } } } }";
    let (_folder, tree) = project(&[("app/tailwind.config.js", config)]);
    let v3 = tailwind(&tree, 3, "tw-", None);
    let stacked = edit(" tw-p-8", "flex-direction: column; margin-top: -8px", None);
    assert_eq!(said(&v3, &[stacked]), "add class tw-flex-col -tw-mt-2");
    let wrapped = edit(" tw-p-8", "flex-wrap: wrap", Some("(max-width: 699px)"));
    assert_eq!(said(&v3, &[wrapped]), "add class tw-flex-wrap tablet:tw-flex-nowrap");
    let dark =
        Edit { selector: Some(":root.dark #it".into()), ..edit("tw-text-gray-400", "color: #063", None) };
    assert_eq!(said(&v3, &[dark]), "add class dark:tw-text-brand-700");
    assert!(v3.colors("color").iter().all(|(name, _)| name != "gray-500"));

    let sheet = "@import 'tailwindcss' prefix(tw);\n@theme inline { --color-*: initial; --color-quiet: var(--quiet); --breakpoint-xs: 30rem }";
    let (_folder, tree) = project(&[("app/app.css", sheet)]);
    let v4 = tailwind(&tree, 4, "tw:", None);
    let quiet = edit("tw:text-gray-400", "color: var(--quiet)", Some("(min-width: 480px)"));
    assert_eq!((said(&v4, &[quiet]).as_str(), v4.colors("color").len()), ("add class tw:xs:text-quiet", 2));
}

#[test]
fn a_sheet_that_no_build_adds_to_gives_only_its_own_classes() {
    let (_folder, tree) = project(&[ENTRY, ("app/out.css", ".w-full { width: 100% }")]);
    let kept = tailwind(&tree, 4, "", Some("http://localhost/out.css"));
    assert_eq!(said(&kept, &[edit("w-[640px]", "width: 100%", None)]), "class w-full in place of w-[640px]");
    assert_eq!(said(&kept, &[edit("w-[640px]", "max-width: 100%", None)]), "nothing");

    let classes = vec![
        served("flex-column", "", "flex-direction: column"),
        served("flex-sm-row", "@media (min-width: 576px)", "flex-direction: row"),
        served("mw-100", "", "max-width: 100%"),
    ];
    let helpers = Vocabulary::of(Utilities { classes, ..Utilities::default() }, &tree, |_| true);
    let stacked = edit(" d-flex", "flex-direction: column", Some("(max-width: 575.98px)"));
    assert_eq!(said(&helpers, &[stacked]), "add class flex-column flex-sm-row");
    assert_eq!(said(&helpers, &[edit(" d-flex", "max-width: 100%", None)]), "add class mw-100");
    assert_eq!(said(&helpers, &[edit(" d-flex", "min-width: 0", None)]), "nothing");
}

/// The files that differ once the edits are made. Each of `files` has one tag on the way to the element, its last.
fn written(files: &[(&str, &str)], edits: &[Edit]) -> String {
    let merging = (
        "app/cn.ts",
        "import { twMerge } from 'tailwind-merge'; export const cn = (...all) => twMerge(all);",
    );
    let (_folder, tree) = project(&[files, &[ENTRY, merging]].concat());
    let last_tag = |(path, _): &(&str, &str)| tree.parsed(&path[4..]).unwrap().tags().last().unwrap();
    let element = Excerpt { name: "p".into(), ..Excerpt::default() };
    let authorship = Authorship {
        tags: files.iter().map(last_tag).collect(),
        is_whole: true,
        element,
        via: Via::Framework,
    };
    let (vocabulary, mut all) = (tailwind(&tree, 4, "", None), Vec::new());
    for edit in edits {
        let Utility { class, classes, .. } = edit.suspect.utility.as_deref().unwrap();
        let (site, mut patch) = (Site::of(&tree, Some(&authorship), classes, class), Patch::default());
        let classes: Option<ClassChange> = site.settle(vocabulary.change(&[edit]).unwrap(), &vocabulary);
        site.write(&Edit { classes, ..edit.clone() }, &mut patch);
        assert!(patch.edits.iter().all(|new| !all.iter().any(|old| new.overlaps(old))));
        all.extend(patch.edits);
    }
    let new = |(path, text): &(&str, &str)| {
        Some(edited(text, all.iter().filter(|edit| edit.file == path[4..]))).filter(|new| new != text)
    };
    files.iter().filter_map(new).collect()
}

#[test]
fn a_class_is_added_in_each_way_of_writing_classes() {
    for (path, before, after) in [
        ("app/a.html", "<p>", "<p class=\"min-w-0\">"),
        ("app/a.tsx", "<p />", "<p className=\"min-w-0\" />"),
        ("app/a.tsx", "<p className={`p-8 ${a}`} />", "<p className={`p-8 min-w-0 ${a}`} />"),
        (
            "app/a.tsx",
            "<p className={cn(a && \"p-8\")} />",
            "<p className={cn(a && \"p-8\", \"min-w-0\")} />",
        ),
        ("app/a.tsx", "<p className={a ? 'p-8' : ''} />", "<p className={`${a ? 'p-8' : ''} min-w-0`} />"),
        (
            "app/a.vue",
            "<template><p :class=\"a\" /></template>",
            "<template><p class=\"min-w-0\" :class=\"a\" /></template>",
        ),
        ("app/a.svelte", "<p class:p-8={a}></p>", "<p class=\"min-w-0\" class:p-8={a}></p>"),
        ("app/a.svelte", "<p class=\"p-8 {a}\"></p>", "<p class=\"p-8 min-w-0 {a}\"></p>"),
        ("app/a.astro", "<p class:list={[a]} />", "<p class:list={[\"min-w-0\", a]} />"),
    ] {
        assert_eq!(written(&[(path, before)], &[edit(" p-8", "min-width: 0", None)]), after);
    }
}

#[test]
fn two_fixes_share_a_string_and_an_emptied_argument_goes() {
    let freed = without(edit("whitespace-nowrap text-gray-400 p-8", "", None), "white-space", "normal");
    let darker = edit("text-gray-400 whitespace-nowrap p-8", "color: #000", None);
    let page = ("app/a.html", "<p class='whitespace-nowrap text-gray-400 p-8'>");
    assert_eq!(written(&[page], &[freed.clone(), darker]), "<p class='text-black p-8'>");
    let page = ("app/a.tsx", "<p className={cn('p-8', a && 'whitespace-nowrap')} />");
    assert_eq!(written(&[page], &[freed]), "<p className={cn('p-8')} />");
}

#[test]
fn a_wrapper_is_changed_only_for_what_suits_all_its_uses() {
    let tag = "import { cn } from './cn';
        const look = cva('whitespace-nowrap w-full', { variants: { tone: { a: 'text-gray-400 p-1', b: 'text-gray-400 p-8' } } });
        export const Tag = ({ className, ...props }) => <p className={cn(look(), className)} {...props} />;";
    let page = "import { Tag } from './tag'; const A = () => <><Tag /><Tag className=\"w-[640px]\" /></>;";
    let (files, classes) =
        ([("app/tag.tsx", tag), ("app/page.tsx", page)], "whitespace-nowrap text-gray-400 p-8 w-[640px]");
    let freed = without(edit(&format!("whitespace-nowrap {classes}"), "", None), "white-space", "normal");
    let freed = std::slice::from_ref(&freed);
    assert_eq!(written(&files, freed), page.replace("]", "] whitespace-normal"));
    let joined = tag.replace("cn(look", "clsx(look");
    assert_eq!(
        written(&[("app/tag.tsx", &joined), files[1]], freed),
        page.replace("]", "] whitespace-normal!")
    );

    let darker = edit(&format!("text-gray-400 {classes}"), "color: oklch(55.1% 0.027 264.364)", None);
    assert_eq!(written(&files, &[darker]), tag.replace("400 p-8", "500 p-8"));
    // Deleting it would bring the wrapper's `w-full` back.
    let free = without(edit(&format!("w-[640px] {classes}"), "", None), "width", "auto");
    assert_eq!(written(&files, &[free]), page.replace("w-[640px]", "w-auto"));
}
