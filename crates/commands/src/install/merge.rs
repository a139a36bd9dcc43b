//! Our entry in a client's file, with its other servers, its comments and its layout as they were.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use pageglass_engine::discover;
use toml_edit::{Array, DocumentMut, Item, Table};

use super::NAME;
use super::clients::Client;

const WORKSPACE_SETTING: &str = "PAGEGLASS_WORKSPACE";
/// Codex gives a server few variables unless it is told which.
const PASSED_ON: [&str; 6] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"];

#[derive(Clone)]
struct Start {
    command: String,
    args: Vec<String>,
    /// By a variable.
    has_workspace: bool,
}

/// How a new entry starts the server.
pub struct Wanted<'a> {
    pub command: &'a str,
    pub workspace_arguments: &'a [&'a str],
    pub root: &'a Path,
}

pub fn entry_into(file: &str, client: Client, wanted: &Wanted) -> Result<String, String> {
    let (mark, old) = file.split_at(if file.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
    let start = |old: &Start| updated(old, wanted);
    let new = if client == Client::Codex { into_toml(old, start)? } else { into_json(old, client, start)? };
    let new = if old.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new };
    Ok(format!("{mark}{new}"))
}

/// An entry that can start stays its owner's, with flags such as --lockdown. A wrapper may hold some that we cannot see.
fn updated(old: &Start, Wanted { command, workspace_arguments, root }: &Wanted) -> Start {
    let (mut new, program) = (old.clone(), Path::new(&old.command));
    let is_there =
        old.command.contains('$') || root.join(program).is_file() || discover::on_path(program).is_some();
    let is_ours = program.file_stem().is_none_or(|name| name == NAME);
    let serves = old.args.iter().any(|argument| argument == "mcp");
    let is_wrapper = is_there || old.args.iter().any(|argument| argument.contains(NAME));
    if !is_ours && is_wrapper && !serves {
        return new;
    }
    if !is_there && (is_ours || !is_wrapper) {
        new.command = command.to_string();
    }
    if !serves {
        new.args.retain(|_| is_ours);
        new.args.insert(0, "mcp".into());
    }
    if !old.has_workspace && !new.args.iter().any(|argument| argument.starts_with("--workspace")) {
        new.args.extend(workspace_arguments.iter().map(ToString::to_string));
    }
    new
}

fn into_json(text: &str, client: Client, start: impl Fn(&Start) -> Start) -> Result<String, String> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    // Without this, a comma that is missing would stay so, in a file that we called updated.
    let strict = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..Default::default()
    };
    let root = CstRootNode::parse(text, &strict).map_err(|error| error.to_string())?;
    let key = client.servers_key();
    let top = root.object_value_or_create().ok_or("it does not hold an object")?;
    let servers = top.object_value_or_create(key).ok_or(format!("its {key} is not an object"))?;
    let entry = servers.object_value_or_create(NAME).ok_or(format!("its {NAME} is not an object"))?;
    if entry.get("url").is_some() {
        return Ok(text.into());
    }
    let words = |node: Option<jsonc_parser::cst::CstNode>| node?.as_string_lit()?.decoded_value().ok();
    let args = entry.array_value("args").map(|args| args.elements()).unwrap_or_default();
    let old = Start {
        command: words(entry.get("command").and_then(|command| command.value())).unwrap_or_default(),
        args: args.into_iter().filter_map(|argument| words(Some(argument))).collect(),
        has_workspace: entry.object_value("env").is_some_and(|env| env.get(WORKSPACE_SETTING).is_some()),
    };
    let new = start(&old);
    let set = |key: &str, value: CstInputValue| match entry.get(key) {
        Some(property) => property.set_value(value),
        None => _ = entry.append(key, value),
    };
    if entry.get("type").is_none() {
        set("type", "stdio".into());
    }
    if new.command != old.command {
        set("command", new.command.into());
    }
    if new.args != old.args {
        set("args", new.args.into());
    }
    Ok(root.to_string())
}

fn into_toml(text: &str, start: impl Fn(&Start) -> Start) -> Result<String, String> {
    let mut document = text.parse::<DocumentMut>().map_err(|error| {
        let line =
            error.span().and_then(|span| text.get(..span.start)).unwrap_or_default().matches('\n').count();
        format!("{} on line {}", error.message().trim(), line + 1)
    })?;
    let key = Client::Codex.servers_key();
    let mut unnamed = Table::new();
    unnamed.set_implicit(true);
    let servers = document.entry(key).or_insert(Item::Table(unnamed));
    let empty = if servers.is_inline_table() {
        toml_edit::value(toml_edit::InlineTable::new())
    } else {
        toml_edit::table()
    };
    let servers = servers.as_table_like_mut().ok_or(format!("its {key} is not a table"))?;
    let entry = servers
        .entry(NAME)
        .or_insert(empty)
        .as_table_like_mut()
        .ok_or(format!("its {NAME} is not a table"))?;
    if entry.contains_key("url") {
        return Ok(text.into());
    }
    let args = entry.get("args").and_then(Item::as_array).into_iter().flatten();
    let old = Start {
        command: entry.get("command").and_then(Item::as_str).unwrap_or_default().into(),
        args: args.filter_map(|argument| argument.as_str()).map(Into::into).collect(),
        has_workspace: entry.get("env").is_some_and(|env| env.get(WORKSPACE_SETTING).is_some()),
    };
    let new = start(&old);
    if new.command != old.command {
        entry.insert("command", toml_edit::value(new.command));
    }
    if new.args != old.args {
        entry.insert("args", toml_edit::value(Array::from_iter(new.args)));
    }
    entry.entry("env_vars").or_insert(toml_edit::value(Array::from_iter(PASSED_ON)));
    Ok(document.to_string())
}
