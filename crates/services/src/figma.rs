//! Gets a frame from Figma, once, or from a saved reply.

mod layers;

use std::path::{Path, PathBuf};
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::design::Design;
use pageglass_model::run::DesignSource;
use pageglass_project::Project;
use pageglass_project::environment::setting;
use pageglass_project::fetch::Network;
use pageglass_store::Store;
use pageglass_store::json_file::decode;
use pageglass_store::runs::write_atomically;
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use crate::client::{Service, span};

const API: &str = "https://api.figma.com";
const DEADLINE: Duration = Duration::from_secs(120);
/// Of the files in the store's `figma` folder.
const SCHEMA: u64 = 1;
const LINK_HINT: &str = "In Figma, select the frame and choose Copy link to selection.";

#[derive(Debug, PartialEq)]
pub struct Link {
    key: String,
    pub node: Option<String>,
}

/// Links write `42-0`, and the API `42:0`.
pub fn node_id(written: &str) -> String {
    percent_encoding::percent_decode_str(written.trim()).decode_utf8_lossy().replace('-', ":")
}

impl Link {
    /// None if it is not an address, and so may be a file.
    pub fn parse(text: &str) -> Option<Result<Self, Failure>> {
        let is_bare = ["figma.com/", "www.figma.com/"].iter().any(|start| text.starts_with(start));
        let url = Url::parse(&if is_bare { format!("https://{text}") } else { text.to_owned() }).ok()?;
        let parts: Vec<&str> = url.path_segments().filter(|_| url.scheme().starts_with("http"))?.collect();
        let key = match parts[..] {
            ["design" | "file" | "proto", _, "branch", key, ..] | ["design" | "file" | "proto", key, ..] => {
                key
            }
            _ => "",
        };
        if key.is_empty() || !key.chars().all(|letter| letter.is_ascii_alphanumeric()) {
            return Some(Err(Failure::new(format!("{text:?} is not a link to a Figma design"), LINK_HINT)));
        }
        let node = url.query_pairs().find(|(name, _)| name == "node-id").map(|(_, id)| node_id(&id));
        Some(Ok(Self { key: key.into(), node }))
    }

    /// The file with Figma's reply, and what to tell of how it got there.
    pub async fn saved(
        &self,
        is_stale: bool,
        store: &Store,
        network: &Network,
    ) -> Result<(PathBuf, String), Failure> {
        let node = self
            .node
            .as_ref()
            .ok_or_else(|| Failure::new("the Figma link names no frame: it has no node-id", LINK_HINT))?;
        let name: String =
            node.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' }).collect();
        let file = store.root().join("figma").join(format!("{}_{name}.json", self.key));
        let fetched =
            read(&file).ok().and_then(|saved| Some(saved["pageglass"]["fetched"].as_str()?.to_owned()));
        let trouble = match &fetched {
            Some(_) if !is_stale => None,
            _ => match self.fetch(node, &file, store, network).await {
                Ok(()) => {
                    return Ok((file, "fetched the frame from Figma, and saved it for later runs".into()));
                }
                Err(failure) if fetched.is_none() => return Err(failure),
                Err(failure) => Some(failure.error),
            },
        };
        let remark = trouble.unwrap_or("--refresh fetches it again".into());
        Ok((file, format!("used the frame as it was fetched on {}: {remark}", fetched.unwrap_or_default())))
    }

    async fn fetch(&self, node: &str, file: &Path, store: &Store, network: &Network) -> Result<(), Failure> {
        let export_hint = "or give --figma a saved reply of GET /v1/files/KEY/nodes?ids=NODE.";
        let (now, pause) = (jiff::Timestamp::now(), file.with_file_name("limit.json"));
        let until = read(&pause).ok().and_then(|saved| saved["until"].as_i64()).unwrap_or(0);
        if until > now.as_second() {
            let left = span(Duration::from_secs(until.abs_diff(now.as_second())));
            let hint = format!("Wait, delete {} if the plan has changed, {export_hint}", pause.display());
            return Err(Failure::new(format!("Figma has asked not to be called for another {left}"), hint));
        }
        let token = setting(&["FIGMA_API_TOKEN", "FIGMA_TOKEN"]);
        let hint =
            format!("Set it to a personal access token with the scope file_content:read, {export_hint}");
        let token = token.ok_or_else(|| Failure::new("FIGMA_API_TOKEN is not set", &hint))?;
        let api = setting(&["PAGEGLASS_FIGMA_API"]).unwrap_or(API.into());
        let figma = Service::at("Figma", &api, DEADLINE, network).await?.with_key(
            "x-figma-token",
            "",
            Some(token),
        )?;
        let ids: String = url::form_urlencoded::byte_serialize(node.as_bytes()).collect();
        let mut reply =
            figma.call(Method::GET, &format!("v1/files/{}/nodes?ids={ids}", self.key), None).await?;
        let save = |path: &Path, value: &Value| {
            let write = || {
                std::fs::create_dir_all(store.root().join("figma"))?;
                write_atomically(path, &serde_json::to_vec(value)?)
            };
            write().map_err(|error| store.unwritable(&error))
        };
        if let Some(wait) = reply.wait {
            save(
                &pause,
                &json!({ "pageglass": { "schema": SCHEMA }, "until": now.as_second().saturating_add_unsigned(wait.as_secs()) }),
            )?;
        }
        let hint = match reply.status {
            200..300 if reply.json["nodes"][node]["document"].is_object() => {
                reply.json["pageglass"] =
                    json!({ "schema": SCHEMA, "fetched": now.strftime("%Y-%m-%d").to_string() });
                return save(file, &reply.json);
            }
            200..300 => return Err(Failure::new(format!("the Figma file has no node {node}"), LINK_HINT)),
            401 | 403 => {
                "Check FIGMA_API_TOKEN: it needs the scope file_content:read, and access to the file.".into()
            }
            404 => "Check the link.".into(),
            _ => format!("Try later, {export_hint}"),
        };
        Err(Failure::new(figma.complaint(&reply), hint))
    }
}

fn read(file: &Path) -> Result<Value, String> {
    let bytes = std::fs::read(file).map_err(|error| error.to_string())?;
    let text = decode(&bytes).map_err(|failure| failure.error)?;
    let saved: Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    match saved["pageglass"]["schema"].as_u64() {
        Some(schema) if schema > SCHEMA => Err(format!("a newer pageglass saved it, in format {schema}")),
        _ => Ok(saved),
    }
}

pub fn load(source: &DesignSource, project: &Project) -> Result<Design, Failure> {
    let file = Path::new(&source.file);
    let is_cached = file.parent() == Some(&project.store.root().join("figma"));
    let path = if is_cached { file.to_owned() } else { project.workspace.readable(file)? };
    let hint = "Give what Figma's API answers to GET /v1/files/KEY/nodes?ids=NODE, or to GET /v1/files/KEY.";
    let saved =
        read(&path).map_err(|cause| Failure::new(format!("cannot read {}: {cause}", source.file), hint))?;
    layers::design_of(&saved, source.node.as_deref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_link_names_the_same_frame() {
        for link in [
            "https://www.figma.com/design/Ab3/Shop?node-id=42-0&t=x",
            "https://www.figma.com/file/Ab3/Shop?type=design&node-id=42%3A0",
            "figma.com/design/Main1/branch/Ab3/Shop?node-id=42:0",
        ] {
            assert_eq!(
                Link::parse(link),
                Some(Ok(Link { key: "Ab3".into(), node: Some("42:0".into()) })),
                "{link}"
            );
        }
        assert!(Link::parse("https://www.figma.com/board/Ab3").unwrap().is_err());
        assert!(Link::parse("exports/frame.json").is_none() && Link::parse("C:\\frame.json").is_none());
    }
}
