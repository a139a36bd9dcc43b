//! Causes and patches for utility classes. The sheets are written as Tailwind and Bootstrap compile theirs.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, findings, the_finding};

const TAILWIND_4: &str = r"@layer theme, utilities;
@layer theme { :root { color-scheme: light; --spacing: 0.25rem; --color-gray-400: oklch(70.7% 0.022 261.325) } }
@layer utilities {
  .grid { display: grid } .grid-cols-4 { grid-template-columns: repeat(4, minmax(0, 1fr)) }
  .p-4 { padding: calc(var(--spacing) * 4) } .w-48 { width: calc(var(--spacing) * 48) }
  .text-gray-400 { color: var(--color-gray-400) } .bg-black { background-color: #000 }
  .md\:w-240 { @media (width >= 48rem) { width: calc(var(--spacing) * 240) } }
  .xl\:w-auto { @media (width >= 80rem) { width: auto } }
}";

fn audit(project: &Project, only: &str, more: &[&str]) -> Value {
    project.audit(&[&["index.html", "--only", only, "--cause-time", "120"], more].concat())
}

/// A build makes its style element, and would add whatever class the markup has.
fn compiled(body: &str) -> Project {
    let project = Project::with_page(&format!("{body}\n<style>{TAILWIND_4}</style>"));
    project.write("app.css", "@import \"tailwindcss\";");
    project
}

/// `line class: change`, and the lines that the patch adds.
fn told(finding: &Value) -> (String, String) {
    let (cause, fix) = (&finding["cause"], &finding["fix"]);
    let added = fix["patch"].as_str().unwrap_or_default().lines().filter_map(|line| line.strip_prefix("+<"));
    (format!("{} {}", cause["line"], cause["class"].as_str().unwrap_or("lacks")), added.collect())
}

#[test]
fn one_class_on_two_tags_is_two_places_and_is_left_where_it_is_right() {
    let project = compiled(
        "\n<p class=\"text-gray-400\">One</p>\n<p class=\"text-gray-400\">Two</p>\n\
         <div class=\"bg-black\"><p class=\"text-gray-400\">Three</p></div>",
    );
    let run = audit(&project, "contrast_low", &["--width", "700"]);
    let [one, two] = &findings(&run, "contrast_low")[..] else { panic!("{run:#}") };
    assert_eq!(told(one), ("5 text-gray-400".into(), "p class=\"text-gray-500\">One</p>".into()));
    assert_eq!(told(two), ("6 text-gray-400".into(), "p class=\"text-gray-500\">Two</p>".into()));
    assert_ne!(one["group"], two["group"]);
}

#[test]
fn a_variant_is_mended_under_its_own_breakpoint() {
    let project = compiled("\n<div id=\"plans\" class=\"md:w-240 xl:w-auto\">Plans</div>");
    let run = audit(&project, "layout_overflow", &[]);
    let finding = the_finding(&run, "layout_overflow");
    let mended = "div id=\"plans\" class=\"md:w-240 md:max-w-full xl:w-auto\">Plans</div>";
    assert_eq!(told(finding), ("5 md:w-240".into(), mended.into()));
    assert_eq!(finding["fix"]["css"], "@media (width >= 48rem) { #plans { max-width: 100% !important } }");
}

/// With two columns the cards no longer cover the sums, which still spill out of them on a phone.
#[test]
fn columns_go_up_by_the_breakpoints_and_leave_no_lesser_fault() {
    let card = "<div class=\"card p-4\"><div class=\"sum\">$45,231.89</div></div>";
    let project = compiled(&format!(
        "\n<div class=\"grid grid-cols-4\">\n{}</div><style>.card {{ position: relative; background: #eee; border: 1px solid }} .sum {{ font-size: 32px }}</style>",
        card.repeat(4)
    ));
    let run = audit(&project, "layout", &[]);
    let all = std::collections::BTreeSet::from_iter(run["findings"].as_array().unwrap().iter().map(told));
    let mended = "div class=\"grid grid-cols-1 sm:grid-cols-2 md:grid-cols-4\">";
    assert_eq!(Vec::from_iter(all), [("5 grid-cols-4".into(), mended.into())]);
}

#[test]
fn a_missing_declaration_is_a_class_whatever_other_classes_there_are() {
    let project = compiled(
        "\n<p class=\"p-4 duration-200 plugin\">Donaudampfschifffahrtsgesellschaftskapitaensmuetzenabzeichen</p>\
         <style>@layer utilities { .duration-200 { transition-duration: .2s } .plugin { font-size: 16px } }</style>",
    );
    let run = audit(&project, "layout_overflow", &["--width", "375"]);
    assert!(told(the_finding(&run, "layout_overflow")).1.contains("plugin break-words\""), "{run:#}");
}

#[test]
fn a_class_that_a_rule_applies_is_changed_in_that_rule() {
    let project = compiled(
        "\n<p class=\"note\">One</p><script>document.head.append(Object.assign(document.createElement('style'), { textContent: '.no' + 'te { co' + 'lor: var(--color-gray-400) }' }))</script>",
    );
    project.write(
        "app.css",
        "@import \"tailwindcss\";\n.note {\n  @apply p-4 text-gray-400 hover:underline;\n}\n",
    );
    let run = audit(&project, "contrast_low", &["--width", "700"]);
    let (cause, fix) =
        (&the_finding(&run, "contrast_low")["cause"], &the_finding(&run, "contrast_low")["fix"]);
    assert_eq!(json!([cause["file"], cause["line"], cause["class"]]), json!(["app.css", 3, "text-gray-400"]));
    assert!(
        fix["patch"].as_str().unwrap().contains("+  @apply p-4 text-gray-600 hover:underline;"),
        "{fix:#}"
    );
}

#[test]
fn helpers_that_the_sheet_has_are_written_and_seen() {
    let project = Project::with_page(&format!(
        "<link rel=\"stylesheet\" href=\"lib.min.css\">\n<nav class=\"d-flex text-light\">\n{}</nav>",
        "<span class=\"chip\">Departments</span>".repeat(5)
    ));
    project.write(
        "lib.min.css",
        ":root{color-scheme:light}.chip{padding:8px 16px}.d-flex{display:flex!important}.flex-wrap{flex-wrap:wrap!important}\
         .text-light{color:#aaa!important}.text-muted{color:#6c757d!important}",
    );
    audit(&project, "layout_overflow,contrast_low", &["--width", "375"]);
    let reply = project.json(&["fix", "--write", "--wait", "200"]);
    assert_eq!(reply["recheck"]["summary"]["fixed"], 6, "{reply:#}");
    let page = fs::read_to_string(project.path().join("index.html")).unwrap();
    assert!(page.contains("<nav class=\"d-flex text-muted flex-wrap\">"), "{page}");
}
