//! Secrets in places where others can read them. No finding holds a value.

use std::sync::LazyLock;

use pageglass_model::artifact::{ConsoleMessage, Request, ResourceKind, StoredKey};
use pageglass_model::text::shorten;
use pageglass_model::{Capture, Category, Need, Severity};
use regex::Regex;
use url::Url;

use crate::network::short_url;
use crate::particulars::without_particulars;
use crate::{Docs, Evidence, Hit, Rule, pattern, words_of};

const SECRETS: Rule = Rule { category: Category::Security, needs: &[Need::Exposure], ..Rule::USUAL };

pub static TOKEN_IN_URL: Rule = Rule {
    name: "security_token_in_url",
    severity: Severity::Critical,
    needs: &[Need::Requests],
    docs: Docs {
        summary: "A request has a token, a password or a secret in its query. The value is never printed.",
        why: "Addresses end up in logs, the history and Referer headers.",
        silent: "Paging and CSRF tokens, signed links to files, publishable keys, and WebSockets, which can send no header.",
        bad: "<script>fetch(`/api/me?access_token=${token}`)</script>",
        good: "<script>fetch(\"/api/me\", { headers: { Authorization: `Bearer ${token}` } })</script>",
    },
    check: |Evidence { capture, .. }| {
        capture.requests.items().iter().filter_map(|request| in_url(request, capture)).collect()
    },
    ..SECRETS
};

pub static TOKEN_IN_STORAGE: Rule = Rule {
    name: "security_token_in_storage",
    docs: Docs {
        summary: "localStorage or sessionStorage holds a token. The value never leaves the page.",
        why: "Any script that gets into the page can take it away.",
        silent: "Flags and dates with \"token\" or \"auth\" in their names, and CSRF tokens.",
        bad: "<script>localStorage.setItem(\"authToken\", jwt)</script>",
        good: "<!-- Set-Cookie: session=…; HttpOnly; Secure -->",
    },
    check: |Evidence { capture, .. }| {
        let is_token = |item: &&StoredKey| {
            item.holds_jwt || item.wraps_token || (item.is_opaque && is_secret_name(&item.key))
        };
        let hit = |StoredKey { area, key, .. }: &StoredKey| {
            Hit::about(
                format!("{area} {}", without_particulars(key)),
                format!("{area} keeps a token under {:?}", shorten(key, 60)),
            )
            .expected("an HttpOnly cookie")
            .data("key", key.as_str())
        };
        capture
            .exposure
            .value()
            .into_iter()
            .flat_map(|exposure| &exposure.stored)
            .filter(is_token)
            .map(hit)
            .collect()
    },
    ..SECRETS
};

pub static SENSITIVE_CONSOLE: Rule = Rule {
    name: "security_sensitive_console",
    needs: &[Need::Logged, Need::Console],
    docs: Docs {
        summary: "A script logs a password, a token or a key. The value is never printed.",
        why: "Extensions, error trackers and screen recordings all see the console.",
        silent: "Messages that only speak of one, such as \"Unexpected token\".",
        bad: "<script>console.log(\"token:\", token)</script>",
        good: "<script>console.log(\"signed in\")</script>",
    },
    check: |Evidence { capture, .. }| {
        capture.logged.items().iter().chain(capture.console.items()).filter_map(in_console).collect()
    },
    ..SECRETS
};

pub static COOKIE_NO_HTTPONLY: Rule = Rule {
    name: "security_cookie_no_httponly",
    severity: Severity::Info,
    docs: Docs {
        summary: "Scripts can read a cookie that is named like a session's.",
        why: "Any script that gets into the page can take over the session.",
        silent: "Preferences, and CSRF cookies, which scripts must read.",
        bad: "<!-- Set-Cookie: session=… -->",
        good: "<!-- Set-Cookie: session=…; HttpOnly -->",
    },
    check: |Evidence { capture, .. }| {
        let hit = |name: &String| {
            Hit::about(name, format!("scripts can read the cookie {:?}", shorten(name, 60)))
                .expected("HttpOnly")
                .data("name", name.as_str())
        };
        let names = capture.exposure.value().into_iter().flat_map(|exposure| &exposure.cookies);
        names.filter(|name| is_secret_name(name)).map(hit).collect()
    },
    ..SECRETS
};

const MIN_SECRET_LENGTH: usize = 6;

fn is_secret_name(name: &str) -> bool {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"token|\b(jwt|auth|bearer|secret|password|api key|apikey|sid)\b|sess(ion)?( ?id)?$")
    });
    static HARMLESS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[cx]srf|expir|\b(push|fcm|device|page|design|analytics|type)\b"));
    let words = words_of(name);
    SECRET.is_match(&words) && !HARMLESS.is_match(&words)
}

fn in_url(request: &Request, capture: &Capture) -> Option<Hit> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(((access|auth|refresh|id|session|api|bearer|private|user) ?)?token|jwt|password|passwd|pwd|(client |api )?secret|api ?key|session ?id|authorization)$",
        )
    });
    let mut url = Url::parse(&request.url).ok()?;
    let is_asset =
        !matches!(request.kind, ResourceKind::Fetch | ResourceKind::Document | ResourceKind::Beacon);
    let is_secret = |name: &str, value: &str| {
        // A file's plain "token" is good for that file alone, and a key that another site takes from a page is public.
        let is_public = (is_asset && name == "token")
            || (name.ends_with("key") && !crate::network::is_same_origin(&request.url, capture));
        NAME.is_match(name)
            && value.len() >= MIN_SECRET_LENGTH
            && !is_public
            && !value.starts_with("pk.")
            && !matches!(value, "undefined" | "[redacted]")
    };
    let (name, _) = url.query_pairs().find(|(name, value)| is_secret(&words_of(name), value))?;
    let name = shorten(&name, 40);
    (request.kind != ResourceKind::Stream).then_some(())?;
    url.set_query(None);
    let address = short_url(url.as_str(), capture);
    let hit = Hit::about(
        format!("{} {name}", without_particulars(&address)),
        format!("{} {address} has {name:?} in its query", request.method),
    );
    Some(
        hit.expected("a header, a cookie or the body")
            .stack(&request.initiator)
            .data("parameter", name)
            .data("request_url", url.as_str()),
    )
}

fn in_console(message: &ConsoleMessage) -> Option<Hit> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?i)(?:^|[^?&\w])[\w-]*?(password|passwd|secret|token|api[_ -]?key|bearer)(?: is)?["']?\s*[:=]?\s*["']?([\w.~+/=!@#$%^*-]{6,})"#,
        )
    });
    static JWT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\beyJ[\w-]{6,}\.[\w-]{6,}\."));
    let is_value = |word: &str| {
        word.contains(|letter: char| letter.is_ascii_digit()) && word.contains(char::is_alphabetic)
    };
    let named = NAMED
        .captures_iter(&message.text)
        .find(|found| is_value(&found[2]))
        .map(|found| found[1].to_lowercase());
    let what = named.or(JWT.is_match(&message.text).then(|| "token".into()))?;
    let place =
        message.stack.first().map(|frame| without_particulars(&format!("{} {}", frame.url, frame.function)));
    let hit = Hit::about(
        format!("{what} {}", place.unwrap_or_default()),
        format!("a script logs a secret to the console ({what})"),
    );
    Some(hit.expected("no secret in the console").stack(&message.stack).echo("console", &message.text))
}
