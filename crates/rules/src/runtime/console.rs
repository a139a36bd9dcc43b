use pageglass_model::artifact::{ConsoleLevel, ConsoleMessage, Outcome};
use pageglass_model::text::{plain, shorten};
use pageglass_model::{Capture, Category, Need, Severity};

use super::fallout::unless_blocked;
use crate::particulars::without_particulars;
use crate::{Docs, Evidence, Hit, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "console",
    category: Category::Runtime,
    severity: Severity::Warning,
    needs: &[Need::Console, Need::Requests, Need::Exceptions],
    traits: &[Trait::ScriptErrors, Trait::Logged, Trait::RisesOnCriticalRoutes],
    docs: Docs {
        summary: "The page or the browser logged an error (warning) or a warning (info).",
        why: "Libraries and the browser report there what they could not do.",
        silent: "Other log levels, and the echo of a failed or blocked request or of an uncaught exception.",
        bad: "<script>console.error(\"Each child in a list should have a unique key\")</script>",
        good: "<script>console.log(\"ready\")</script>",
    },
    check,
    ..Rule::USUAL
};

/// Shorter messages turn up inside unrelated ones.
const MIN_ECHO_LENGTH: usize = 12;

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let own = capture.console.items().iter().filter(|message| !is_echo(message, capture));
    own.filter_map(|message| unless_blocked(hit(message), &message.text, &[], capture)).collect()
}

fn is_echo(message: &ConsoleMessage, capture: &Capture) -> bool {
    let mut failed = capture
        .requests
        .items()
        .iter()
        .filter(|request| request.failure().is_some() || request.outcome == Outcome::Blocked);
    let mut thrown = capture.exceptions.items().iter().map(|exception| &exception.message);
    message.about_request
        || failed.any(|request| message.text.contains(&request.url))
        || thrown.any(|thrown| thrown.len() >= MIN_ECHO_LENGTH && message.text.contains(thrown))
}

/// What the browser's own message is about, where another rule reports that.
pub(super) fn topic_of(text: &str) -> Option<&'static str> {
    let topics = [
        ("csp", &["Content Security Policy directive", "[Report Only]"][..]),
        ("mixed_content", &["Mixed Content: "]),
        ("permissions", &["ermissions policy", "Permissions-Policy header"]),
        ("sync_xhr", &["Synchronous XMLHttpRequest"]),
        ("document_write", &["is invoked via document.write"]),
        (
            "service_worker",
            &[
                "was received when fetching the script",
                "The script has an unsupported MIME type",
                "Failed to register a ServiceWorker",
            ],
        ),
    ];
    topics
        .into_iter()
        .find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase)))
        .map(|(topic, _)| topic)
}

fn hit(ConsoleMessage { level, text: logged, stack, .. }: &ConsoleMessage) -> Hit {
    let text = plain(logged);
    Hit::about(
        format!("{level} {}", without_particulars(&shorten(&text, 300))),
        format!("console {level}: {}", shorten(&text, 200)),
    )
    .expected("nothing logged at this level")
    .severity(if *level == ConsoleLevel::Error { Severity::Warning } else { Severity::Info })
    .defect("console", logged)
    .defect("console", topic_of(logged).unwrap_or(logged))
    .stack(stack)
    .data("level", level.name())
    .data("text", text)
    .data("source", stack.first().map(|frame| frame.url.clone()))
    .data("line", stack.first().map(|frame| frame.line))
}
