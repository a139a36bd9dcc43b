//! What the page's scripts did, and what the browser said.

use pageglass_model::artifact::{
    ConsoleLevel, ConsoleMessage, Habit, HabitKind, Issue, IssueKind, ResourceKind,
};

use super::{Case, case, element, none, one, request, some_or_none, url};

fn error(text: &str) -> ConsoleMessage {
    ConsoleMessage { level: ConsoleLevel::Error, text: text.into(), stack: Vec::new(), about_request: false }
}

pub fn cases() -> Vec<Case> {
    vec![
        case(
            "console",
            [200, 404],
            "warning: console error: no cart at https://shop.test/cart",
            |capture, status| {
                capture.console = one(error("no cart at https://shop.test/cart"));
                capture.requests =
                    one(request("/cart", ResourceKind::Fetch, |call| call.status = Some(status)));
                capture.exceptions = none();
            },
        ),
        case(
            "security_sensitive_console",
            ["password: hunter2000", "password required"],
            "warning: a script logs a secret to the console (password)",
            |capture, text| (capture.logged, capture.console) = (none(), one(error(text))),
        ),
        case(
            "permission_policy_violation",
            ["Permissions policy violation: camera", "Permission denied: camera"],
            "info: Permissions policy violation: camera",
            |capture, text| capture.console = one(error(text)),
        ),
        // On a page whose menus all open, it is given nothing to judge.
        case(
            "hover_dropdown_broken",
            some_or_none(element("account")),
            "warning: #account declares a popup that opens on neither hover nor click",
            |capture, dead| capture.dead_popups = dead,
        ),
        case(
            "load_failure",
            some_or_none("#orders".to_owned()),
            "critical: #orders never appeared",
            |capture, awaited| capture.never_came = awaited,
        ),
        case(
            "sw_registration_error",
            [HabitKind::ServiceWorker, HabitKind::SyncXhr],
            "warning: the service worker /worker.js was not registered: HTTP 404",
            |capture, kind| {
                let detail = "Failed to register with script ('/worker.js'): HTTP 404".into();
                capture.habits = one(Habit {
                    kind,
                    url: url("/worker.js"),
                    detail,
                    stack: Vec::new(),
                    is_minified: false,
                });
            },
        ),
        case(
            "mixed_content",
            [IssueKind::MixedContent, IssueKind::Csp],
            "warning: http://cdn.test/a.js is asked for over http, and is blocked",
            |capture, kind| {
                let about = "http://cdn.test/a.js".into();
                capture.issues =
                    one(Issue { kind, code: "Script".into(), about, is_enforced: true, stack: Vec::new() });
            },
        ),
    ]
}
