use pageglass_rules::{Docs, RULES, Rule};

use super::prose;

const INTRODUCTION: &str = "# Rules

`--only` and `--skip` take the names of rules and categories. A rule of the `full` tier runs with `--full`, or when
`--only` names it. One of the `flow`, `compare` or `lighthouse` tier is reported by that command alone.
The severity is the usual one: a finding's own can depend on what was measured.

| Rule | Category | Severity | Tier |
|---|---|---|---|
";

pub fn page() -> String {
    let mut rules = RULES.to_vec();
    rules.sort_by_key(|rule| rule.category);
    let row = |Rule { name, category, severity, tier, .. }: &Rule| {
        format!("| [{name}](#{name}) | {category} | {severity} | {} |\n", tier.name())
    };
    let (rows, sections) = (rules.iter().copied().map(row), rules.iter().copied().map(section));
    INTRODUCTION.to_owned() + &rows.chain(sections).collect::<String>()
}

fn section(rule: &Rule) -> String {
    let Docs { summary, why, silent, bad, good } = rule.docs;
    let mut section = format!("\n## {}\n\n{} {}\n\n", rule.name, prose(summary), prose(why));
    for (label, words) in
        [("Silent on", silent), ("WCAG", &rule.wcag.join(", ")), ("ACT", &rule.act.join(", "))]
    {
        if !words.is_empty() {
            section += &format!("- {label}: {}\n", prose(words));
        }
    }
    section + &format!("\n```html\n<!-- Reported -->\n{bad}\n<!-- Not reported -->\n{good}\n```\n")
}
