use pageglass_model::artifact::Exception;
use pageglass_model::text::{plain, shorten};
use pageglass_model::{Category, Need, Severity};

use super::fallout::unless_blocked;
use crate::particulars::without_particulars;
use crate::{Docs, Evidence, Hit, Rule, Trait};

pub static EXCEPTION: Rule = Rule {
    name: "uncaught_exception",
    category: Category::Runtime,
    severity: Severity::Critical,
    needs: &[Need::Exceptions, Need::Requests],
    traits: &[Trait::ScriptErrors],
    docs: Docs {
        summary: "A script threw, and nothing caught it.",
        why: "Whatever the script had left to do was not done. Frames, workers and timers of up to a second are covered.",
        silent: "Exceptions that the page catches, and the lack of a library that --lockdown blocked. Where that is only likely, it is info.",
        bad: "<script>document.getElementById(\"clock\").textContent = now</script>",
        good: "<script>document.getElementById(\"clock\")?.replaceChildren(now)</script>",
    },
    check: |evidence| thrown(evidence, false),
    ..Rule::USUAL
};

pub static REJECTION: Rule = Rule {
    name: "unhandled_rejection",
    category: Category::Runtime,
    severity: Severity::Critical,
    needs: &[Need::Exceptions, Need::Requests],
    traits: &[Trait::ScriptErrors],
    docs: Docs {
        summary: "A promise was rejected, and nothing handled it.",
        why: "An asynchronous step failed without the page knowing.",
        silent: "Rejections that get a handler, however late, and the failure of a call that --lockdown blocked.",
        bad: "<script>loadCart()</script>",
        good: "<script>loadCart().catch(showError)</script>",
    },
    check: |evidence| thrown(evidence, true),
    ..Rule::USUAL
};

fn thrown(Evidence { capture, .. }: &Evidence, in_promise: bool) -> Vec<Hit> {
    let hit = |Exception { message, stack, .. }: &Exception| {
        let text = plain(message);
        let hit = Hit::about(without_particulars(&text), shorten(&text, 200))
            .expected(if in_promise { "every rejection has a handler" } else { "no exception escapes" })
            .defect("error", &text)
            .stack(stack);
        unless_blocked(hit, message, stack, capture)
    };
    capture
        .exceptions
        .items()
        .iter()
        .filter(|exception| exception.in_promise == in_promise)
        .filter_map(hit)
        .collect()
}
