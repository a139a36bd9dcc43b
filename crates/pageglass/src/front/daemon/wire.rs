//! What a call and the background process say to each other: one JSON value a line.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;

use pageglass_session::progress::Progress;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt};

use super::Role;
use crate::front::cli::globals::Globals;
use crate::front::cli::print::Printout;

/// The first line, whose form no version may change.
#[derive(Deserialize, Serialize)]
pub struct Greeting {
    pub version: String,
}

/// Two builds of one version may differ in their commands too.
pub fn version() -> String {
    let size = std::env::current_exe().and_then(std::fs::metadata).map_or(0, |program| program.len());
    format!("{}+{size:x}", env!("CARGO_PKG_VERSION"))
}

#[derive(Deserialize, Serialize)]
pub struct Request {
    pub role: Role,
    pub command_line: Vec<OsString>,
    /// In place of the command's flags, where those do not say it all.
    pub arguments: Option<Value>,
    /// As the caller read them, with its environment.
    pub globals: Globals,
    pub workspace: OsString,
    pub secrets: BTreeMap<String, String>,
}

#[derive(Deserialize, Serialize)]
pub enum Message {
    Working,
    Progress(Progress),
    /// A line of the log that the caller asked for.
    Log(String),
    /// A visit that wants another browser than the running one.
    Declined,
    Done {
        printout: Printout,
        /// The process is about to exit, which the end of the connection tells.
        is_last: bool,
    },
}

pub async fn send(stream: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

pub async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    let mut line = Vec::new();
    stream.read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}
