use std::collections::BTreeMap;

use pageglass_model::text::counted;
use pageglass_model::{Category, Failure};
use pageglass_report::text::{Text, Tone};
use pageglass_report::{Output, within};
use pageglass_rules::{Docs, RULES, Rule, Selection, Tier};
use pageglass_session::command::{Command, Context, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// List the rules, or explain one
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// A rule or a category
    name: Option<String>,
}

pub enum Shown {
    List(Vec<&'static Rule>),
    One(&'static Rule),
}

impl Command for Rules {
    const NAME: &'static str = "rules";
    const TOOL: Tool = Tool::Always;
    const READ_ONLY: bool = true;
    const IGNORES_CONFIG: bool = true;
    type Output = Shown;

    async fn run(self, _: &Context) -> Result<Shown, Failure> {
        let Some(name) = self.name else { return Ok(Shown::List(RULES.to_vec())) };
        match pageglass_rules::find(&name) {
            Ok(rule) => Ok(Shown::One(rule)),
            Err(_) => Ok(Shown::List(Selection::choose(&[name], &[], Tier::Flow, false)?.rules().to_vec())),
        }
    }
}

fn row(rule: &Rule) -> Value {
    json!({ "name": rule.name, "category": rule.category, "severity": rule.severity, "tier": rule.tier.name() })
}

impl Output for Shown {
    fn json(&self) -> Value {
        match self {
            Self::List(rules) => {
                json!({ "ok": true, "rules": rules.iter().map(|rule| row(rule)).collect::<Vec<_>>() })
            }
            Self::One(rule) => {
                let Docs { summary, why, silent, bad, good } = rule.docs;
                json!({
                    "ok": true, "name": rule.name, "category": rule.category, "severity": rule.severity, "tier": rule.tier.name(),
                    "wcag": rule.wcag, "act": rule.act, "summary": summary, "why": why, "silent": silent, "bad": bad, "good": good,
                })
            }
        }
    }

    fn text(&self, budget: usize) -> Text {
        match self {
            Self::List(rules) => Some(listing(rules))
                .filter(|text| text.bytes() <= budget)
                .unwrap_or_else(|| overview(rules, budget)),
            Self::One(rule) => page(rule),
        }
    }

    /// A list's JSON shrinks to its names, by category.
    fn brief(&self, budget: usize) -> (Text, Value) {
        let mut json = self.json();
        if let Self::List(rules) = self
            && json.to_string().len() > budget
        {
            let names = |(category, family): (Category, Vec<&Rule>)| {
                (category.name(), Value::from_iter(family.iter().map(|rule| rule.name)))
            };
            json = json!({ "ok": true, "categories": Value::from_iter(by_category(rules).into_iter().map(names)) });
        }
        (self.text(budget), within(budget, json, |room| self.text(room)))
    }
}

fn by_category<'a>(rules: &[&'a Rule]) -> BTreeMap<Category, Vec<&'a Rule>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    rules.iter().for_each(|&rule| families.entry(rule.category).or_default().push(rule));
    families
}

fn listing(rules: &[&Rule]) -> Text {
    let mut text = Text::default();
    for (category, family) in by_category(rules) {
        text.line(Tone::Strong, category.name());
        for rule in family {
            text.add(Tone::Plain, format!("  {:<30} ", rule.name))
                .add(rule.severity.into(), rule.severity.name());
            text.line(Tone::Faint, if rule.tier == Tier::Full { " (with --full)" } else { "" });
        }
    }
    text.line(Tone::Faint, "`rules NAME` explains one.");
    text
}

/// Only the names, or if even they do not fit, how many there are.
fn overview(rules: &[&Rule], budget: usize) -> Text {
    let told = |tell: fn(&[&Rule]) -> String| {
        let mut text = Text::default();
        for (category, family) in by_category(rules) {
            text.add(Tone::Strong, category.name()).line(Tone::Plain, format!(": {}", tell(&family)));
        }
        text.line(Tone::Faint, "`rules CATEGORY` lists one category, and --json all rules.");
        text
    };
    let names = told(|family| family.iter().map(|rule| rule.name).collect::<Vec<_>>().join(" "));
    if names.bytes() <= budget { names } else { told(|family| counted(family.len(), "rule")) }
}

fn page(rule: &Rule) -> Text {
    let (mut text, docs) = (Text::default(), &rule.docs);
    text.add(Tone::Strong, rule.name)
        .line(Tone::Faint, format!("  {}, {}, {} tier", rule.category, rule.severity, rule.tier.name()));
    text.line(Tone::Plain, docs.summary);
    let (wcag, act) = (rule.wcag.join(", "), rule.act.join(", "));
    for (label, words) in [
        ("Why", docs.why),
        ("Silent on", docs.silent),
        ("Bad", docs.bad),
        ("Good", docs.good),
        ("WCAG", &wcag),
        ("ACT", &act),
    ] {
        if !words.is_empty() {
            text.add(Tone::Strong, format!("{label}: ")).line(Tone::Plain, words);
        }
    }
    text
}
