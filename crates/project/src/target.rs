//! From what the user typed to an address that a browser can load.

mod serve;

use std::path::{Path, PathBuf};

use pageglass_model::Failure;
use pageglass_model::policy::{Endpoint, Policy};
use pageglass_store::Workspace;
use serve::FileServer;
use url::{Host, Url};

pub struct Target {
    pub requested: String,
    pub url: Url,
    /// The working directory of the call that named it.
    pub workspace: PathBuf,
    /// Serves a file or a folder for as long as the target lives.
    server: Option<FileServer>,
}

impl Target {
    pub async fn resolve(requested: &str, workspace: &Workspace) -> Result<Self, Failure> {
        let exists = |path: &Path| workspace.readable(path).is_ok();
        let (url, server) = match classify(requested.trim(), exists)? {
            Named::Url(url) => (url, None),
            Named::Path(path) => {
                let (server, url) = FileServer::serve(&path, workspace).await?;
                (url, Some(server))
            }
        };
        if let Some(endpoint) = Endpoint::of(&url) {
            Policy::default().check(&endpoint).map_err(|refusal| refusal.explain(&endpoint))?;
        }
        Ok(Self { requested: requested.to_owned(), url, workspace: workspace.root.clone(), server })
    }

    pub fn is_served(&self) -> bool {
        self.server.is_some()
    }

    /// The folder that is served.
    pub fn root(&self) -> Option<&Path> {
        self.server.as_ref().map(|server| &*server.root)
    }
}

/// The address that a target stands for, unless it is a file or a folder.
pub fn address_of(requested: &str, workspace: &Workspace) -> Result<Option<Url>, Failure> {
    Ok(match classify(requested.trim(), |path| workspace.readable(path).is_ok())? {
        Named::Url(url) => Some(url),
        Named::Path(_) => None,
    })
}

#[derive(Debug, PartialEq)]
enum Named {
    Url(Url),
    Path(PathBuf),
}

fn classify(text: &str, exists: impl Fn(&Path) -> bool) -> Result<Named, Failure> {
    let malformed = |cause: &str| {
        Failure::new(
            format!("{text:?} is not a valid target: {cause}"),
            "Give a URL such as http://localhost:3000, an HTML file or a folder.",
        )
    };
    if text.is_empty() {
        return Err(malformed("it is empty"));
    }
    if text.contains("://") {
        let url = Url::parse(text).map_err(|error| malformed(&error.to_string()))?;
        return match url.scheme() {
            "http" | "https" => Ok(Named::Url(url)),
            "file" => url.to_file_path().map(Named::Path).map_err(|()| malformed("it names no local file")),
            scheme => Err(malformed(&format!("{scheme}: is not http: or https:"))),
        };
    }
    let first = text.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let is_document =
        [".html", ".htm", ".xhtml", ".svg"].iter().any(|ending| first.to_lowercase().ends_with(ending));
    let is_host = first == "localhost"
        || (first.contains(['.', ':']) && !first.starts_with('.') && !first.ends_with(':') && !is_document);
    if !is_host || exists(Path::new(text)) {
        return Ok(Named::Path(text.into()));
    }
    let plain = Url::parse(&format!("http://{text}")).map_err(|error| malformed(&error.to_string()))?;
    let is_local = plain.port().is_some_and(|port| port != 443)
        || !matches!(plain.host(), Some(Host::Domain(_)))
        || Endpoint::of(&plain).is_some_and(|endpoint| endpoint.is_loopback());
    Ok(Named::Url(if is_local { plain } else { Url::parse(&format!("https://{text}")).unwrap_or(plain) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str) -> Result<Named, Failure> {
        classify(text, |path| path == Path::new("site.v2"))
    }

    #[test]
    fn a_bare_host_gets_the_scheme_that_it_most_likely_has() {
        for (text, url) in [
            ("localhost:3000", "http://localhost:3000/"),
            ("localhost/a.html", "http://localhost/a.html"),
            ("127.0.0.1:8080/cart?x=1", "http://127.0.0.1:8080/cart?x=1"),
            ("[::1]:5173", "http://[::1]:5173/"),
            ("example.com/a.html", "https://example.com/a.html"),
        ] {
            assert_eq!(named(text), Ok(Named::Url(url.parse().unwrap())));
        }
    }

    #[test]
    fn what_looks_like_a_file_is_never_looked_up_as_a_host() {
        for text in
            ["missing.html", "dist", "dist/index.html", "./a.b", "../up", "/srv/www", "site.v2", r"C:\site"]
        {
            assert_eq!(named(text), Ok(Named::Path(text.into())));
        }
    }

    #[test]
    fn malformed_targets_are_refused() {
        for text in ["", "http://", "http://a b/", "localhost:99999", "ftp://host/", "javascript:alert(1)"] {
            assert!(named(text).is_err(), "{text}");
        }
    }
}
