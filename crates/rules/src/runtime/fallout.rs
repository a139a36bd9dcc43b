//! Errors that the page has only because the origin policy kept a script or an answer from it.

use std::sync::LazyLock;

use pageglass_model::artifact::{Outcome, Request, ResourceKind, StackFrame};
use pageglass_model::{Capture, Confidence};
use regex::Regex;
use url::Url;

use crate::{Hit, pattern};

/// Globals and jQuery's plugins, each with a word from the address of a library that has it under another name.
const ALIASES: [(&str, &str); 14] = [
    ("$", "jquery"),
    ("_", "lodash underscore"),
    ("l", "leaflet"),
    ("hljs", "highlight"),
    ("swal", "sweetalert"),
    ("fb", "facebook"),
    ("fbq", "facebook"),
    ("ga", "analytics"),
    ("datalayer", "googletagmanager"),
    ("grecaptcha", "recaptcha"),
    ("yt", "youtube"),
    ("tooltip", "bootstrap"),
    ("modal", "bootstrap"),
    ("popover", "bootstrap"),
];
/// A shorter name is in many an address by chance.
const MIN_NAME_LENGTH: usize = 4;

/// Whose fault an error is.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault<'a> {
    Page,
    Policy,
    /// It lacks what this blocked script may have had.
    Either(&'a Request),
}

/// None if the error is the policy's. One that may be is only a guess, and says so.
pub fn unless_blocked(hit: Hit, message: &str, stack: &[StackFrame], capture: &Capture) -> Option<Hit> {
    match fault(message, stack, capture.requests.items()) {
        Fault::Page => Some(hit),
        Fault::Policy => None,
        Fault::Either(script) => {
            let host = Url::parse(&script.url).ok().and_then(|url| url.host_str().map(str::to_owned));
            let note = format!("perhaps only since a script of {} was blocked", host.unwrap_or_default());
            let hit = Hit { message: format!("{} ({note})", hit.message), ..hit };
            Some(hit.confidence(Confidence::Low).data("blocked_url", script.url.as_str()))
        }
    }
}

fn fault<'a>(message: &str, stack: &[StackFrame], requests: &'a [Request]) -> Fault<'a> {
    static FAILED_CALL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"Failed to fetch|Network ?Error|TypeError: Load failed|Importing a module script failed")
    });
    static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"analytics|googletagmanager|doubleclick|adsbygoogle|plausible|hotjar|matomo|fbevents|beacon|tracker",
        )
    });
    let blocked = || requests.iter().filter(|request| request.outcome == Outcome::Blocked);
    if blocked().any(|request| message.contains(&request.url)) {
        return Fault::Policy;
    }
    if FAILED_CALL.is_match(message) {
        return if is_of_blocked_call(message, stack, requests) { Fault::Policy } else { Fault::Page };
    }
    let Some(name) = missing_name(message) else { return Fault::Page };
    let scripts = || blocked().filter(|request| request.kind == ResourceKind::Script);
    if scripts().any(|script| is_named_in(name, &script.url)) {
        return Fault::Policy;
    }
    // A library's global has a capital, and a slip in the page's own code seldom has.
    let may_have_it =
        |script: &&Request| name.starts_with(char::is_uppercase) && !COUNTER.is_match(&script.url);
    scripts().find(may_have_it).map_or(Fault::Page, Fault::Either)
}

/// Such an error names no address, so it goes to the call that was made where it was thrown.
fn is_of_blocked_call(message: &str, stack: &[StackFrame], requests: &[Request]) -> bool {
    let kind = if message.contains("module") { ResourceKind::Script } else { ResourceKind::Fetch };
    let mut calls: Vec<&Request> = (requests.iter())
        .filter(|call| call.kind == kind && matches!(call.outcome, Outcome::Blocked | Outcome::Failed(_)))
        .collect();
    let shared_frames = |call: &&Request| {
        let is_same = |(one, other): &(&StackFrame, &StackFrame)| {
            (&one.url, one.line, one.column) == (&other.url, other.line, other.column)
        };
        call.initiator.iter().zip(stack).take_while(is_same).count()
    };
    let most = calls.iter().map(shared_frames).max();
    calls.retain(|call| Some(shared_frames(call)) == most);
    most.is_some() && calls.iter().all(|call| call.outcome == Outcome::Blocked)
}

/// The global, the plugin or the library that the error says is not there.
fn missing_name(message: &str) -> Option<&str> {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        let ways = [
            r"ReferenceError: ([\w$]+) is not defined",
            r"Can't find variable: ([\w$]+)",
            r"(?:\$|jQuery)\(.*?\)\.(\w+) is not a function",
            r"window\.([\w$]+) is (?:not a function|not a constructor|undefined)",
            r"\b[Rr]equires? (\w+)",
        ];
        pattern(&ways.join("|"))
    });
    Some(MISSING.captures(message)?.iter().skip(1).flatten().next()?.as_str())
}

fn is_named_in(name: &str, url: &str) -> bool {
    let (name, address) = (name.to_lowercase(), url.split('?').next().unwrap_or(url).to_lowercase());
    let mut aliases = ALIASES.iter().filter(|(alias, _)| *alias == name).flat_map(|(_, all)| all.split(' '));
    // A host's words, such as "cloud" or "static", name a library only as a whole.
    let path = address.splitn(4, '/').nth(3).unwrap_or_default().replace(['-', '.', '_'], "");
    aliases.any(|library| address.contains(library))
        || address
            .split(|letter: char| !letter.is_alphanumeric())
            .any(|word| word.trim_end_matches("apis") == name)
        || (name.len() >= MIN_NAME_LENGTH && path.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32) -> Vec<StackFrame> {
        vec![StackFrame { url: "http://shop.test/app.js".into(), line, ..StackFrame::default() }]
    }

    fn blocked(url: &str, kind: ResourceKind) -> Request {
        Request {
            outcome: Outcome::Blocked,
            initiator: at(1),
            ..Request::new(url.into(), "GET".into(), kind)
        }
    }

    #[test]
    fn a_missing_global_is_put_down_to_the_blocked_script_that_has_its_name() {
        let with = |path: &str, error: &str| match fault(
            error,
            &[],
            &[blocked(&format!("https://cdn.test/{path}"), ResourceKind::Script)],
        ) {
            Fault::Page => "page",
            Fault::Policy => "policy",
            Fault::Either(_) => "either",
        };
        assert_eq!(with("jquery-3.7.min.js", "ReferenceError: $ is not defined"), "policy");
        assert_eq!(with("react-dom.js", "ReferenceError: Can't find variable: ReactDOM"), "policy");
        assert_eq!(with("owl.carousel.js", "TypeError: $(...).owlCarousel is not a function"), "policy");
        assert_eq!(with("bundle.js", "ReferenceError: Widgets is not defined"), "either");
        assert_eq!(with("analytics.js", "ReferenceError: Widgets is not defined"), "page");
        assert_eq!(with("jquery.js", "ReferenceError: initCarosel is not defined"), "page");
        assert_eq!(with("jquery.js", "TypeError: Cannot read properties of null (reading 'id')"), "page");
    }

    #[test]
    fn a_failed_fetch_is_the_policys_only_if_it_is_of_the_blocked_call() {
        let (error, ours) =
            ("TypeError: Failed to fetch", blocked("https://api.test/a", ResourceKind::Fetch));
        let own = Request { outcome: Outcome::Failed("refused".into()), initiator: at(2), ..ours.clone() };
        let both = [ours, own];
        assert_eq!(fault(error, &at(1), &both), Fault::Policy);
        assert_eq!(fault(error, &at(2), &both), Fault::Page);
        assert_eq!(fault(error, &[], &both), Fault::Page);
        assert_eq!(fault(error, &[], &both[..1]), Fault::Policy);
        assert_eq!(
            fault(error, &[], &[blocked("https://cdn.test/a.woff2", ResourceKind::Font)]),
            Fault::Page
        );
    }
}
