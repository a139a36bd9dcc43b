//! Serves a file or a folder on loopback, so that it behaves as it will when deployed.

mod access;

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use access::Access;
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use pageglass_engine::proxy::OwnPort;
use pageglass_model::Failure;
use pageglass_store::Workspace;
use percent_encoding::percent_decode;
use regex::bytes::{Captures, Regex};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tower_http::services::ServeDir;
use url::Url;

const MAX_LEVELS_UP: usize = 5;

pub struct FileServer {
    pub root: PathBuf,
    server: JoinHandle<()>,
    _port: OwnPort,
}

impl Drop for FileServer {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl FileServer {
    /// Returns the site and the address of the page that was named.
    pub async fn serve(named: &Path, workspace: &Workspace) -> Result<(Self, Url), Failure> {
        let path = workspace.readable(named)?;
        let page = if path.is_dir() { path.join("index.html") } else { path.clone() };
        if !page.is_file() {
            return Err(Failure::new(
                format!("{} has no index.html", named.display()),
                "Name an HTML file in it.",
            ));
        }
        let fence = workspace.is_confined.then(|| workspace.root.clone());
        let root = root_for(&page, fence.as_deref());
        let unserved = |error: std::io::Error| {
            Failure::new(
                format!("cannot listen on loopback: {error}"),
                "Serve the files yourself, and give the URL.",
            )
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(unserved)?;
        let mut url = Url::parse(&format!("http://{}/", listener.local_addr().map_err(unserved)?))
            .map_err(|error| unserved(std::io::Error::other(error)))?;
        if let Ok(mut segments) = url.path_segments_mut() {
            segments
                .clear()
                .extend(path.strip_prefix(&root).into_iter().flatten().map(|part| part.to_string_lossy()));
            if path.is_dir() {
                segments.pop_if_empty().push("");
            }
        }
        let access = Arc::new(Access::new(root.clone(), page.parent().unwrap_or(&page).to_owned()));
        let guard = move |request: Request, next: Next| access.clone().answer(request, next);
        let app = axum::Router::new().fallback_service(ServeDir::new(&root)).layer(from_fn(guard));
        let server = tokio::spawn(async move { drop(axum::serve(listener, app).await) });
        Ok((Self { root, server, _port: OwnPort::new(url.port().unwrap_or_default()) }, url))
    }
}

/// What `/` stands for: the page's own folder, or as far above it as its styles, scripts and images reach with `../` or `/`.
fn root_for(page: &Path, fence: Option<&Path>) -> PathBuf {
    static ASSET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:link|script|img|source|iframe)\b[^>]*\b(?:href|src)\s*=\s*["']?(?:((?:\.\./)+)|/(\w[^\s"'?#>]*))"#)
            .expect("a constant that the tests compile")
    });
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s-u)<!--.*?-->").expect("a constant that the tests compile"));
    let html = std::fs::read(page).unwrap_or_default();
    let html = COMMENT.replace_all(&html, &b""[..]);
    let levels_up = |asset: Captures| match (asset.get(1), asset.get(2)) {
        (Some(upward), _) => Some(upward.len() / "../".len()),
        (_, rooted) => {
            let file = percent_decode(rooted?.as_bytes()).decode_utf8_lossy();
            page.ancestors().skip(1).position(|folder| folder.join(&*file).is_file())
        }
    };
    let levels = ASSET.captures_iter(&html).filter_map(levels_up).max().unwrap_or(0).min(MAX_LEVELS_UP);
    let home = std::env::home_dir();
    let may_be_root = |folder: &&Path| {
        folder.parent().is_some()
            && home.as_ref().is_none_or(|home| !home.starts_with(folder))
            && fence.is_none_or(|fence| folder.starts_with(fence))
    };
    let own = page.parent().unwrap_or(page);
    own.ancestors().skip(1).take(levels).take_while(may_be_root).last().unwrap_or(own).to_owned()
}
