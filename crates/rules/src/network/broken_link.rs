use pageglass_model::artifact::{DeadEnd, DeadLink};
use pageglass_model::{Category, Confidence, Need};

use super::short_url;
use crate::{Docs, Evidence, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "broken_link",
    category: Category::Network,
    tier: Tier::Full,
    needs: &[Need::DeadLinks],
    docs: Docs {
        summary: "A link to the same origin leads to an error, or to a fragment that is not there.",
        why: "Each address is asked for once in a run, without the page's cookies unless the config has check_links_signed_in. Where a script may add the other page's fragment, a person should look.",
        silent: "Other sites, 401 and 403, routes after a #, and links that may change something, which are not requested.",
        bad: "<a href=\"/prcing\">Pricing</a>",
        good: "<a href=\"/pricing\">Pricing</a>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let hit = |DeadLink { element, url, end }: &DeadLink| {
        let address = short_url(url, capture);
        let (fate, status) = match end {
            DeadEnd::Status(status) => (format!("which answers HTTP {status}"), Some(*status)),
            DeadEnd::Unreachable(cause) => (format!("which fails: {cause}"), None),
            DeadEnd::NoFragment { .. } => ("and nothing has that id".to_owned(), None),
        };
        let is_doubtful = *end == DeadEnd::NoFragment { may_be_scripted: true };
        Hit::on(element, format!("leads to {address}, {fate}"))
            .subject(&address)
            .group(&address)
            .expected("a link that leads somewhere")
            .confidence(if is_doubtful { Confidence::Low } else { Confidence::High })
            .data("request_url", url.as_str())
            .data("status", status)
            .data("party", "first")
    };
    capture.dead_links.items().iter().map(hit).collect()
}
