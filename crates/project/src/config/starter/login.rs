//! The signs that a project's routes want a login, and what the config then needs.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use pageglass_model::acts::address_signs_in;
use pageglass_model::policy::Endpoint;
use pageglass_model::route::below;
use pageglass_model::text::pattern;
use regex::Regex;
use serde_json::{Value, json};
use url::Url;

use super::files::text_of;
use crate::fetch::{Fetcher, Network, Probed};

/// Without their endings: the files in which frameworks turn a visitor away.
const GUARDS: &str = "middleware proxy src/middleware src/proxy src/middleware/index src/hooks.server \
    middleware/auth middleware/auth.global app/middleware/auth app/middleware/auth.global";
const MAX_ASKED: usize = 8;
const ASKING_DEADLINE: Duration = Duration::from_secs(20);

pub fn is_sign_in(route: &str) -> bool {
    Url::parse(&format!("http://site{}", route.replace("/#", "")))
        .is_ok_and(|url| address_signs_in(&url, false))
}

/// The first of them that speaks of signing in.
pub fn guard(root: &Path) -> Option<String> {
    static SIGN_IN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(log|sign)[-_]?in\b|auth\b|clerk|updateSession"));
    let mut files =
        GUARDS.split_whitespace().flat_map(|stem| ["ts", "js"].map(|ending| format!("{stem}.{ending}")));
    files.find(|file| text_of(&root.join(file)).is_some_and(|text| SIGN_IN.is_match(&text)))
}

/// The first route that a server which is running sends to a sign-in.
pub async fn turned_away(base: &str, routes: &[String], network: &Network) -> Option<String> {
    let base = Url::parse(base).ok().filter(Url::has_host)?;
    let fetcher = Fetcher::new(network.origins.policy(Endpoint::of(&base)).ok()?, network).await.ok()?;
    let asking = async {
        for route in routes.iter().filter(|route| !is_sign_in(route)).take(MAX_ASKED) {
            match fetcher.probe(&below(&base, route).ok()?, "").await {
                Probed::SentToSignIn => return Some(route.clone()),
                Probed::Answered { .. } => {}
                Probed::Refused | Probed::Failed(_) => break,
            }
        }
        None
    };
    tokio::time::timeout(ASKING_DEADLINE, asking).await.ok()?
}

/// For the usual form. Without a sign-in route, any other leads to it.
pub fn steps(route: &str) -> Value {
    let (name, password) =
        ("input[type=email], input[name*=mail], input[name*=user]", "input[type=password]");
    json!({ "steps": [
        { "cmd": "goto", "url": route },
        { "cmd": "fill", "selector": name, "value": "{{user}}" },
        { "cmd": "fill", "selector": password, "value": "{{password}}" },
        { "cmd": "press", "key": "Enter" },
        { "cmd": "wait", "what": "selector", "pattern": password, "gone": true },
    ] })
}
