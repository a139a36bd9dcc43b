//! Calls and statements that do not belong in a page.

use pageglass_model::artifact::{Habit, HabitKind};
use pageglass_model::text::{plain, shorten};
use pageglass_model::{Capture, Category, Confidence, Need};

use crate::network::short_url;
use crate::particulars::without_particulars;
use crate::{Docs, Evidence, Hit, Rule};

const HABITS: Rule = Rule { category: Category::Runtime, needs: &[Need::Habits], ..Rule::USUAL };

pub static SYNC_XHR: Rule = Rule {
    name: "sync_xhr",
    docs: Docs {
        summary: "A script made a synchronous XMLHttpRequest.",
        why: "The page freezes until the server answers.",
        silent: "Asynchronous requests, and workers.",
        bad: "<script>request.open(\"GET\", \"/cart\", false)</script>",
        good: "<script>await fetch(\"/cart\")</script>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |call: &Habit| {
            let url = short_url(&call.url, capture);
            Hit::about(
                without_particulars(&url),
                format!("a synchronous {} of {url} freezes the page", call.detail),
            )
            .expected("an asynchronous request")
            .defect("deprecation", "XMLHttpRequestSynchronousInNonWorkerOutsideBeforeUnload")
            .echo("console", "sync_xhr")
            .stack(&call.stack)
            .data("method", call.detail.as_str())
            .data("request_url", call.url.as_str())
        };
        calls(capture, HabitKind::SyncXhr).map(hit).collect()
    },
    ..HABITS
};

pub static DOCUMENT_WRITE: Rule = Rule {
    name: "document_write",
    docs: Docs {
        summary: "A script called document.write.",
        why: "It holds up the parser, and after the load it wipes the page.",
        silent: "Filling a blank frame, and the loader that a live-reload server adds.",
        bad: "<script>document.write(year)</script>",
        good: "<script>footer.append(year)</script>",
    },
    check: |Evidence { capture, .. }| {
        let is_own =
            |call: &&Habit| !["livereload", "browser-sync"].iter().any(|tool| call.detail.contains(tool));
        let hit = |call: &Habit| {
            let text = shorten(&plain(&call.detail), 60);
            Hit::about(without_particulars(&text), format!("document.write({text:?})"))
                .expected("the DOM's own methods")
                .echo("console", "document_write")
                .stack(&call.stack)
        };
        calls(capture, HabitKind::DocumentWrite).filter(is_own).map(hit).collect()
    },
    ..HABITS
};

pub static SERVICE_WORKER: Rule = Rule {
    name: "sw_registration_error",
    docs: Docs {
        summary: "A service worker could not be registered.",
        why: "Offline use, caching and push do not work, and a page that catches the error never says so.",
        silent: "Registrations that succeed.",
        bad: "<script>navigator.serviceWorker.register(\"/missing.js\")</script>",
        good: "<script>navigator.serviceWorker.register(\"/sw.js\")</script>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |call: &Habit| {
            let (url, error) = (short_url(&call.url, capture), plain(&call.detail));
            let cause = error.rsplit("'): ").next().unwrap_or_default();
            Hit::about(&url, format!("the service worker {url} was not registered: {}", shorten(cause, 140)))
                .expected("a registered service worker")
                .defect("error", &error)
                .defect("request", &call.url)
                .echo("console", "service_worker")
                .stack(&call.stack)
                .data("script_url", call.url.as_str())
        };
        calls(capture, HabitKind::ServiceWorker).map(hit).collect()
    },
    ..HABITS
};

pub static DEBUGGER: Rule = Rule {
    name: "debugger_statement",
    needs: &[Need::Statements],
    docs: Docs {
        summary: "One of the site's scripts holds a debugger statement.",
        why: "The page stops there for anyone with the developer tools open. In minified code it may be a library's, so a person should look.",
        silent: "The word in a string, a comment or a property's name, and scripts from node_modules or other sites.",
        bad: "<script>function pay() { debugger; send() }</script>",
        good: "<script>function pay() { send() }</script>",
    },
    check: |evidence| {
        statements(evidence, HabitKind::Debugger, "a debugger statement", "no debugger statement")
    },
    ..HABITS
};

pub static EVAL: Rule = Rule {
    name: "security_eval_usage",
    category: Category::Security,
    needs: &[Need::Statements],
    docs: Docs {
        summary: "One of the site's scripts calls eval.",
        why: "Text that reaches it runs as code, and the page needs a weak content security policy. In minified code it may be a library's, so a person should look.",
        silent: "The word in a string or a comment, methods of that name, a bundler's development modules, and scripts from node_modules or other sites.",
        bad: "<script>const cart = eval(text)</script>",
        good: "<script>const cart = JSON.parse(text)</script>",
    },
    check: |evidence| statements(evidence, HabitKind::Eval, "a call of eval", "JSON.parse, or a function"),
    ..HABITS
};

fn calls(capture: &Capture, kind: HabitKind) -> impl Iterator<Item = &Habit> {
    capture.habits.items().iter().filter(move |call| call.kind == kind)
}

fn statements(Evidence { capture, .. }: &Evidence, kind: HabitKind, what: &str, expected: &str) -> Vec<Hit> {
    let hit = |found: &Habit| {
        let script = short_url(&found.url, capture);
        Hit::about(without_particulars(&format!("{script} {}", found.detail)), format!("{script} has {what}"))
            .group(without_particulars(&script))
            .expected(expected)
            .confidence(if found.is_minified { Confidence::Low } else { Confidence::High })
            .stack(&found.stack)
            .data("source", found.url.as_str())
    };
    capture.statements.items().iter().filter(|found| found.kind == kind).map(hit).collect()
}
