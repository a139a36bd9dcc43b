//! Dev servers: how each is known, and which requests and messages are its own tools'.
//! `preload/tools.js` in the page crate lists the elements that they add.

use crate::artifact::{ConsoleMessage, Request, ResourceKind, StackFrame};

#[derive(Debug, PartialEq, Eq)]
pub struct DevServer {
    pub name: &'static str,
    /// Parts of the addresses of scripts that no production build has.
    scripts: &'static [&'static str],
    /// How its client's first message begins.
    greetings: &'static [&'static str],
    /// It serves the app's modules mixed with its own code.
    pub bundles: bool,
}

/// The more specific come first.
static SERVERS: [DevServer; 4] = [
    DevServer {
        name: "Next.js",
        scripts: &[
            "_browser_dev_hmr-client_",
            "_compiled_next-devtools_",
            "/_next/static/development/",
            "/_next/static/chunks/webpack.js",
            "/_next/static/chunks/react-refresh.js",
        ],
        greetings: &[],
        bundles: true,
    },
    DevServer { name: "Nuxt", scripts: &["/_nuxt/@vite/client"], greetings: &[], bundles: false },
    // Also that of SvelteKit, Astro, Angular and React Router.
    DevServer { name: "Vite", scripts: &["/@vite/client"], greetings: &[], bundles: false },
    DevServer {
        name: "webpack",
        scripts: &["/webpack-dev-server.js"],
        greetings: &["[webpack-dev-server]", "[HMR] Waiting for update signal", "[WDS]"],
        bundles: true,
    },
];

/// Parts of addresses.
const TOOLS: [&str; 20] = [
    "/__nextjs",
    "/_next/static/development/",
    "/_next/webpack-hmr",
    "/_next/hmr",
    ".hot-update.",
    "/__webpack_hmr",
    "/sockjs-node/",
    "/__vite_ping",
    "/@vite-plugin-checker",
    "/__devtools",
    "/__nuxt_dev",
    "/_nuxt/builds/meta/dev.json",
    "/@nuxt/devtools",
    "vue-devtools-path:",
    "vue-inspector-path:",
    "svelte-inspector-path:",
    "/dev-toolbar/",
    "/__tsd/",
    "/__open-in-editor",
    "/storybook-server-channel",
];

/// How their messages begin, after any `%c`.
const CHATTER: [&str; 18] = [
    "[vite] connect",
    "[vite] hot updated",
    "[vite] css hot updated",
    "[vite] server connection lost",
    "[vite] failed to connect to websocket",
    "[HMR] connected",
    "[HMR] Waiting",
    "[Fast Refresh]",
    "[webpack-dev-server] Server started",
    "[webpack-dev-server] Hot Module Replacement enabled",
    "[webpack-dev-server] Live Reloading enabled",
    "Download the React DevTools",
    "Download the Vue Devtools",
    "Download the Apollo DevTools",
    "<Suspense> is an experimental feature",
    "✨ %cNuxt DevTools",
    "Angular is running in development mode",
    "Lit is in dev mode",
];

impl DevServer {
    /// A tag that was left in a production build gets a 404, or the app's page.
    pub fn serving(request: &Request) -> Option<&'static Self> {
        let is_script = request.status == Some(304)
            || (request.status == Some(200) && request.delivery.mime.contains("javascript"));
        let path = request.url.split('?').next().filter(|_| is_script)?;
        SERVERS.iter().find(|server| server.scripts.iter().any(|part| path.contains(part)))
    }

    pub fn greeting(message: &str) -> Option<&'static Self> {
        SERVERS.iter().find(|server| server.greetings.iter().any(|start| message.starts_with(start)))
    }
}

pub fn is_tool_address(url: &str) -> bool {
    url.split('?').next().is_some_and(|path| TOOLS.iter().any(|part| path.contains(part)))
}

/// A toolbar may also fetch the app's own files, to weigh them.
pub fn is_tool_request(Request { url, kind, initiator, .. }: &Request) -> bool {
    let is_by_tool = !initiator.is_empty() && initiator.iter().all(|frame| is_tool_address(&frame.url));
    is_tool_address(url) || is_update_socket(url, initiator) || (*kind == ResourceKind::Fetch && is_by_tool)
}

/// Vite's is at the site's own address, with a token of twelve letters. Not every engine says who opened it.
fn is_update_socket(url: &str, initiator: &[StackFrame]) -> bool {
    let has_token = url.rsplit_once("/?token=").is_some_and(|(_, token)| token.len() == 12);
    let is_by_client = |frame: &StackFrame| {
        ["/@vite/client", "webpack-dev-server"].iter().any(|part| frame.url.contains(part))
    };
    url.starts_with("ws") && (has_token || url.ends_with("/ng-cli-ws") || initiator.iter().any(is_by_client))
}

/// Astro's toolbar weighs each image, and not every engine says who made a call.
pub fn is_weighing(call: &Request, all: &[Request]) -> bool {
    call.kind == ResourceKind::Fetch
        && call.initiator.is_empty()
        && all.iter().any(|other| other.url.contains("astro:toolbar") || other.url.contains("/dev-toolbar/"))
        && all.iter().any(|other| other.kind == ResourceKind::Image && other.url == call.url)
}

pub fn is_chatter(text: &str) -> bool {
    CHATTER.iter().any(|start| text.trim_start_matches("%c").starts_with(start))
}

/// A tool may wrap the console, so one frame of the app's makes the message the app's.
pub fn is_tool_message(ConsoleMessage { text, stack, .. }: &ConsoleMessage) -> bool {
    is_chatter(text) || (!stack.is_empty() && stack.iter().all(|frame| is_tool_address(&frame.url)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn server_of(path: &str, status: u16, mime: &str) -> Option<&'static str> {
        let mut request = Request::new(format!("http://localhost{path}"), "GET".into(), ResourceKind::Script);
        (request.status, request.delivery.mime) = (Some(status), mime.into());
        DevServer::serving(&request).map(|server| server.name)
    }

    #[test]
    fn a_production_build_on_localhost_is_no_dev_server() {
        let script = "text/javascript";
        assert_eq!(server_of("/_next/static/chunks/webpack.js?v=17", 200, script), Some("Next.js"));
        assert_eq!(server_of("/_nuxt/@vite/client", 304, ""), Some("Nuxt"));
        assert_eq!(server_of("/_next/static/chunks/webpack-5f1c.js", 200, script), None);
        assert_eq!(server_of("/app.js?from=/@vite/client", 200, script), None);
        assert_eq!(server_of("/@vite/client", 200, "text/html"), None);
        assert_eq!(server_of("/@vite/client", 404, script), None);
    }

    #[test]
    fn a_call_is_a_tools_only_if_the_app_had_no_part_in_it() {
        let by = |urls: &[&str]| {
            let frame = |url: &&str| StackFrame { url: (*url).into(), ..StackFrame::default() };
            let call = Request::new("http://localhost/hero.png".into(), "GET".into(), ResourceKind::Fetch);
            is_tool_request(&Request { initiator: urls.iter().map(frame).collect(), ..call })
        };
        assert!(by(&["/astro/dev-toolbar/apps/audit.js"]));
        assert!(!by(&["/astro/dev-toolbar/apps/audit.js", "/src/main.js"]) && !by(&[]));
    }
}
