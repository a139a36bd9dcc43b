//! Where each client looks for a project's servers and skills.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    Cursor,
    #[value(alias = "vs-code", alias = "code")]
    Vscode,
}

impl Client {
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::Cursor, Self::Vscode];

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
        }
    }

    pub fn config(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
        }
    }

    pub fn servers_key(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::Cursor => "mcpServers",
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
        }
    }

    pub fn skills(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/skills",
            Self::Codex => ".agents/skills",
            Self::Cursor => ".cursor/skills",
            Self::Vscode => ".github/skills",
        }
    }

    /// An agent in a terminal starts its servers in its own folder. An editor may start them anywhere.
    pub fn workspace_arguments(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode | Self::Codex => &[],
            Self::Cursor | Self::Vscode => &["--workspace", "${workspaceFolder}"],
        }
    }

    pub fn last_step(self) -> &'static str {
        match self {
            Self::ClaudeCode => "It asks you to approve the server when it next starts here.",
            Self::Codex => "It reads that file once you have trusted this project.",
            Self::Cursor => "Turn the server on in its settings.",
            Self::Vscode => "It asks you to trust the server when a chat first needs it.",
        }
    }
}
