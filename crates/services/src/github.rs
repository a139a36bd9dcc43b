//! One pull request on GitHub: what it changes, and how a run is shown on it.

mod annotations;
pub mod commit;
mod posting;

use std::time::Duration;

pub use annotations::tell_runner;
use pageglass_model::Failure;
use pageglass_project::change::Change;
use pageglass_project::environment::setting;
use pageglass_project::fetch::Network;
use pageglass_store::Workspace;
pub use posting::Posted;
use reqwest::Method;
use serde_json::Value;
use url::Url;

use crate::client::Service;

const DEADLINE: Duration = Duration::from_secs(60);
const PAGE_SIZE: usize = 100;
/// GitHub lists no more of a pull request's files.
const MAX_FILES: usize = 3000;
const MAX_COMPARED_FILES: usize = 300;

#[derive(Debug, PartialEq)]
pub struct Address {
    site: Url,
    /// `owner/name`.
    repository: String,
    number: u64,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let url =
            Url::parse(&if text.contains("://") { text.into() } else { format!("https://{text}") }).ok()?;
        let [owner, name, "pull" | "pulls", number, ..] = url.path_segments()?.collect::<Vec<_>>()[..] else {
            return None;
        };
        let (repository, number) = (format!("{owner}/{name}"), number.parse().ok()?);
        Some(Self { site: url.origin().ascii_serialization().parse().ok()?, repository, number })
    }

    fn host(&self) -> &str {
        self.site.host_str().unwrap_or_default().trim_start_matches("www.")
    }

    fn usual_api(&self) -> String {
        match self.host() {
            host if host == "github.com" || host.ends_with(".ghe.com") => format!("https://api.{host}"),
            _ => format!("{}api/v3", self.site),
        }
    }
}

pub struct PullRequest {
    service: Service,
    address: Address,
    /// Its newest commit, when it was last asked.
    pub head: String,
    pub has_token: bool,
    file_count: usize,
}

impl PullRequest {
    pub async fn open(
        address: Address,
        api: Option<String>,
        token: Option<String>,
        workspace: &Workspace,
        network: &Network,
    ) -> Result<Self, Failure> {
        let api = api.or_else(|| setting(&["GITHUB_API_URL"]));
        // An agent can be talked into naming any host, which must not get the token for that.
        let is_trusted = !workspace.is_confined || api.is_some() || address.host() == "github.com";
        let token = token.or_else(|| setting(&["GITHUB_TOKEN", "GH_TOKEN"]).filter(|_| is_trusted));
        let (has_token, api) = (token.is_some(), api.unwrap_or_else(|| address.usual_api()));
        let service = (Service::at("GitHub", &api, DEADLINE, network).await?)
            .with_header("accept", "application/vnd.github+json")
            .with_header("x-github-api-version", "2022-11-28")
            .with_key("authorization", "Bearer ", token)?;
        let mut pull = Self { service, address, head: String::new(), has_token, file_count: 0 };
        pull.refresh().await.map(|()| pull)
    }

    pub async fn refresh(&mut self) -> Result<(), Failure> {
        let about = self.call(Method::GET, &format!("pulls/{}", self.address.number), None).await?;
        let head = about["head"]["sha"].as_str().filter(|sha| sha.chars().all(char::is_alphanumeric));
        let hint = "Check the address. For GitHub Enterprise, give --github-api.";
        self.head = head.ok_or_else(|| Failure::new("the API does not answer as GitHub does", hint))?.into();
        self.file_count = about["changed_files"].as_u64().unwrap_or(0) as usize;
        Ok(())
    }

    /// In a merge queue, that of all the pull requests which the queue's commit would merge.
    pub async fn change(&self) -> Result<Change, Failure> {
        let (entries, is_cut) = match commit::queued() {
            Some((branch, head)) => {
                let branch: String = url::form_urlencoded::byte_serialize(branch.as_bytes()).collect();
                let mut compared =
                    self.call(Method::GET, &format!("compare/{branch}...{head}"), None).await?;
                let Value::Array(entries) = compared["files"].take() else {
                    return Err(Failure::new(
                        "GitHub lists no files for the merge queue's commit",
                        "Run it again.",
                    ));
                };
                let is_cut = entries.len() >= MAX_COMPARED_FILES;
                (entries, is_cut)
            }
            None => {
                let entries = self.list(&format!("pulls/{}/files", self.address.number), MAX_FILES).await?;
                let is_cut = self.file_count > entries.len() || entries.len() >= MAX_FILES;
                (entries, is_cut)
            }
        };
        let names = entries.iter().flat_map(|entry| [&entry["filename"], &entry["previous_filename"]]);
        Ok(Change {
            files: names.filter_map(|name| Some(name.as_str()?.to_owned())).collect(),
            untracked: Vec::new(),
            is_cut,
        })
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<crate::client::Reply, Failure> {
        // A status replaces the last of its name, while a comment or a check run would be there twice.
        let status = body.filter(|_| path.starts_with("statuses/"));
        let path = format!("repos/{}/{path}", self.address.repository);
        let reply = match status {
            Some(status) => self.service.post_repeatable(&path, status).await?,
            None => self.service.call(method.clone(), &path, body).await?,
        };
        let hint = match reply.status {
            _ if reply.is_success() => return Ok(reply),
            _ if reply.wait.is_some() && !self.has_token => "Set GITHUB_TOKEN, or use --base.",
            _ if reply.wait.is_some() => "Run it again then.",
            401 => "Check GITHUB_TOKEN.",
            403 | 404 if method != Method::GET => {
                "A fork's token can only read, so require the workflow's job, and not the status. Another needs to write pull-requests, statuses and checks, and only an app's can make a check run."
            }
            403 | 404 => "Check the address. A private repository needs GITHUB_TOKEN.",
            _ => "Run it again.",
        };
        Err(Failure::new(self.service.complaint(&reply), hint))
    }

    async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value, Failure> {
        Ok(self.send(method, path, body).await?.json)
    }

    /// Pages are asked for by number, so that no address from a reply gets the token.
    async fn list(&self, path: &str, most: usize) -> Result<Vec<Value>, Failure> {
        let mut all = Vec::new();
        for page in 1.. {
            let reply =
                self.send(Method::GET, &format!("{path}?per_page={PAGE_SIZE}&page={page}"), None).await?;
            let links = reply.headers.get("link").and_then(|links| links.to_str().ok());
            let Value::Array(entries) = reply.json else {
                return Err(Failure::new(format!("GitHub's reply for {path} is no list"), "Run it again."));
            };
            let has_more = links.map_or(entries.len() == PAGE_SIZE, |links| links.contains("rel=\"next\""));
            let is_last = !has_more || entries.is_empty() || all.len() + entries.len() >= most;
            all.extend(entries);
            if is_last {
                break;
            }
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_tells_its_api() {
        let api = |text| Address::parse(text).map(|address| (address.usual_api(), address.number));
        assert_eq!(api("github.com/a/b/pull/42/files?w=1#top"), Some(("https://api.github.com".into(), 42)));
        assert_eq!(api("https://git.test:8443/a/b/pull/7"), Some(("https://git.test:8443/api/v3".into(), 7)));
        assert_eq!(api("https://acme.ghe.com/a/b/pull/7"), Some(("https://api.acme.ghe.com".into(), 7)));
        assert_eq!(
            [api("https://github.com/a/b/issues/7"), api("localhost:3000"), api("")],
            [None, None, None]
        );
    }
}
