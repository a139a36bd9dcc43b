use pageglass_model::Failure;
use pageglass_rules::{Docs, RULES, Rule, Selection, Tier};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::command::{Command, Output};
use crate::context::Context;
use crate::output::text::{Text, Tone};

/// List the rules, or explain one
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// A rule to explain, or a category to list
    name: Option<String>,
}

pub enum Shown {
    List(Vec<&'static Rule>),
    One(&'static Rule),
}

impl Command for Rules {
    const NAME: &'static str = "rules";
    const READ_ONLY: bool = true;
    type Output = Shown;

    async fn run(self, _: &Context) -> Result<Shown, Failure> {
        let Some(name) = self.name else { return Ok(Shown::List(RULES.to_vec())) };
        match pageglass_rules::find(&name) {
            Ok(rule) => Ok(Shown::One(rule)),
            Err(_) => Ok(Shown::List(Selection::choose(&[name], &[], Tier::Full, false)?.rules().to_vec())),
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

    fn text(&self, _budget: usize) -> Text {
        match self {
            Self::List(rules) => listing(rules),
            Self::One(rule) => page(rule),
        }
    }
}

fn listing(rules: &[&Rule]) -> Text {
    let (mut text, mut rules) = (Text::default(), rules.to_vec());
    rules.sort_by_key(|rule| rule.category);
    for family in rules.chunk_by(|one, two| one.category == two.category) {
        text.line(Tone::Strong, family[0].category.name());
        for rule in family {
            text.add(Tone::Plain, format!("  {:<25}", rule.name))
                .add(rule.severity.into(), rule.severity.name());
            text.line(Tone::Faint, if rule.tier == Tier::Full { " (with --full)" } else { "" });
        }
    }
    text.line(Tone::Faint, "`rules NAME` explains one.");
    text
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
