//! The user's additions to Chromium's command line.

use pageglass_model::Failure;

/// Chromium keeps only the last of each, so ours and the user's are joined.
const LISTS: [&str; 5] = [
    "--enable-features=",
    "--disable-features=",
    "--enable-blink-features=",
    "--disable-blink-features=",
    "--blink-settings=",
];

/// By the start of their names.
const REFUSED: [(&[&str], &str, &str); 5] = [
    (
        &["remote-debugging", "remote-allow-origins"],
        "pageglass drives the browser through it",
        "Leave it out.",
    ),
    (
        &["user-data-dir", "profile-directory", "incognito", "guest"],
        "pageglass owns the profile",
        "Use --profile.",
    ),
    (&["headless"], "pageglass sets the mode", "Leave it out, or use --headed."),
    (&["proxy-", "no-proxy-server"], "every connection must pass pageglass's own proxy", "Use --proxy."),
    (
        &[
            "host-resolver-rules",
            "host-rules",
            "enable-quic",
            "origin-to-force-quic",
            "webrtc-ip-",
            "force-webrtc-ip-",
        ],
        "pages could get past the origin policy",
        "Leave it out.",
    ),
];

pub fn check(argument: &str) -> Result<(), Failure> {
    let flag = argument.split('=').next().unwrap_or_default().trim().to_ascii_lowercase();
    let Some(name) = flag.strip_prefix("--").filter(|name| !name.is_empty()) else {
        return Err(Failure::new(
            format!("--chrome-arg {flag:?} is not a flag"),
            "Write it like --chrome-arg=--lang=de.",
        ));
    };
    match REFUSED.iter().find(|(starts, ..)| starts.iter().any(|start| name.starts_with(start))) {
        Some((_, reason, hint)) => {
            Err(Failure::new(format!("--chrome-arg {flag} is refused: {reason}"), *hint))
        }
        None => Ok(()),
    }
}

pub fn merged<'a>(arguments: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for argument in arguments {
        let list = LISTS.iter().find(|list| argument.starts_with(**list));
        match list.and_then(|list| Some((all.iter_mut().find(|known| known.starts_with(list))?, list.len())))
        {
            Some((known, start)) => *known += &format!(",{}", &argument[start..]),
            None => all.push(argument.to_owned()),
        }
    }
    all
}
