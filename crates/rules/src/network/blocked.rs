use pageglass_model::text::{counted, shorten};
use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "origin_blocked",
    category: Category::Network,
    severity: Severity::Info,
    needs: &[Need::Blocked],
    docs: Docs {
        summary: "The page asked for origins that --lockdown or the safety policy kept it from.",
        why: "It was checked without their fonts, styles and scripts, so it may have looked different. The errors that follow from that are not reported. `--allow-origin` lets one through.",
        silent: "A page that stays within the allowed origins.",
        bad: "<link rel=\"stylesheet\" href=\"https://fonts.example/sans.css\">",
        good: "<link rel=\"stylesheet\" href=\"/fonts/sans.css\">",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let hosts = capture.blocked.items();
    if hosts.is_empty() {
        return Vec::new();
    }
    let message = format!("blocked {}: {}", counted(hosts.len(), "origin"), shorten(&hosts.join(", "), 120));
    vec![Hit::about("blocked", message).expected("only allowed origins").data("origins", hosts)]
}
