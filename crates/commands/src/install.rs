mod clients;
mod merge;

use std::fs;
use std::path::{Path, PathBuf};

use clients::Client;
use pageglass_engine::discover;
use pageglass_model::Failure;
use pageglass_report::Output;
use pageglass_report::text::{Text, Tone};
use pageglass_session::command::{Command, Context, Tool};
use pageglass_store::json_file::read_bytes;
use pageglass_store::runs::write_atomically;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const NAME: &str = "pageglass";
const SKILL: &str = include_str!("../../../skills/pageglass/SKILL.md");

/// Print the MCP server entry and the skill for a coding agent, or add them to this project
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Install {
    /// Which clients [default: all]
    #[arg(value_name = "CLIENT", value_delimiter = ',', ignore_case = true)]
    clients: Vec<Client>,

    /// Merge them into the clients' files, keeping all else that is there
    #[arg(long)]
    write: bool,
}

#[derive(Serialize)]
pub struct Installation {
    written: bool,
    /// What the entries start.
    command: String,
    clients: Vec<Setup>,
}

#[derive(Serialize)]
struct Setup {
    client: Client,
    config: Change,
    /// What a file with no other server would hold.
    entry: String,
    skill: Change,
}

#[derive(Serialize)]
struct Change {
    file: String,
    /// `created`, `updated` or `unchanged`.
    change: &'static str,
    /// Where a skill that differed was moved to.
    #[serde(skip_serializing_if = "Option::is_none")]
    backup: Option<String>,
    #[serde(skip)]
    text: String,
}

impl Command for Install {
    const NAME: &'static str = "install";
    const TOOL: Tool = Tool::Never;
    const IGNORES_CONFIG: bool = true;
    type Output = Installation;

    async fn run(self, context: &Context) -> Result<Installation, Failure> {
        let (root, command) = (&context.workspace().root, own_command());
        let chosen =
            Client::ALL.into_iter().filter(|one| self.clients.is_empty() || self.clients.contains(one));
        // A file that cannot be read stops it before any is written.
        let plan = |client| Setup::of(client, &command, root, self.write);
        let mut clients = chosen.map(plan).collect::<Result<Vec<_>, _>>()?;
        for setup in clients.iter_mut().filter(|_| self.write) {
            setup.config.write(root)?;
            setup.skill.back_up(root)?;
            setup.skill.write(root)?;
        }
        Ok(Installation { written: self.write, command, clients })
    }
}

/// Its name where a client would find this very program by that, so that the file serves a whole team.
fn own_command() -> String {
    let real = |path: PathBuf| dunce::canonicalize(path).ok();
    match std::env::current_exe().ok().and_then(real) {
        Some(own) if discover::on_path(Path::new(NAME)).and_then(real).as_ref() != Some(&own) => {
            own.display().to_string()
        }
        _ => NAME.into(),
    }
}

impl Setup {
    fn of(client: Client, command: &str, root: &Path, must_merge: bool) -> Result<Self, Failure> {
        // Where a link makes two clients share a file, one's variable would mean nothing to the other.
        let real = |client: Client| dunce::canonicalize(root.join(client.config())).ok();
        let is_shared =
            |other: Client| other != client && real(other).is_some() && real(other) == real(client);
        let workspace_arguments =
            if Client::ALL.into_iter().any(is_shared) { &[] } else { client.workspace_arguments() };
        let merged =
            |old: &str| merge::entry_into(old, client, &merge::Wanted { command, workspace_arguments, root });
        let entry = merged("").map_err(|cause| Failure::new(cause, "Please report this."))?;
        let config = match Change::of(root, client.config().into(), merged) {
            Err(_) if !must_merge => Change {
                file: client.config().into(),
                change: "unreadable",
                backup: None,
                text: String::new(),
            },
            config => config?,
        };
        let skill = Change::of(root, format!("{}/{NAME}/SKILL.md", client.skills()), |_| Ok(SKILL.into()))?;
        Ok(Self { client, config, entry, skill })
    }
}

impl Change {
    fn of(root: &Path, file: String, edit: impl Fn(&str) -> Result<String, String>) -> Result<Self, Failure> {
        let refuse = |cause: String| {
            let hint = "Nothing was written. Mend it, or add by hand what `install` prints without --write.";
            Failure::new(format!("cannot add to {file}: {cause}"), hint)
        };
        let path = root.join(&file);
        if let Some(part) = path.ancestors().skip(1).find(|part| part.is_file()) {
            return Err(refuse(format!("{} is a file, and not a folder", part.display())));
        }
        let old = path.exists().then(|| read_bytes(&path, &file)).transpose()?;
        let old = old.map(String::from_utf8).transpose().map_err(|_| refuse("it is not in UTF-8".into()))?;
        let text = edit(old.as_deref().unwrap_or_default()).map_err(refuse)?;
        let change = old.map_or("created", |old| if old == text { "unchanged" } else { "updated" });
        Ok(Self { file, change, backup: None, text })
    }

    /// Its owner may have added to it.
    fn back_up(&mut self, root: &Path) -> Result<(), Failure> {
        let mut names = (1..).map(|number| format!("{}.{number}.bak", self.file));
        self.backup = names.find(|name| !root.join(name).exists()).filter(|_| self.change == "updated");
        let copy = |backup: &String| fs::copy(root.join(&self.file), root.join(backup)).map(drop);
        self.backup.iter().try_for_each(copy).map_err(|error| self.unwritable(&error))
    }

    /// Through a link, and with the file's permissions: another server's token may be in it.
    fn write(&self, root: &Path) -> Result<(), Failure> {
        if self.change == "unchanged" {
            return Ok(());
        }
        let path = root.join(&self.file);
        let path = dunce::canonicalize(&path).unwrap_or(path);
        let permissions = path.metadata().map(|old| old.permissions()).ok();
        let written = fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| write_atomically(&path, self.text.as_bytes()))
            .and_then(|()| permissions.map_or(Ok(()), |permissions| fs::set_permissions(&path, permissions)));
        written.map_err(|error| self.unwritable(&error))
    }

    fn unwritable(&self, error: &std::io::Error) -> Failure {
        Failure::new(format!("cannot write {}: {error}", self.file), "Check the folder's permissions.")
    }
}

impl Output for Installation {
    fn json(&self) -> Value {
        let mut json =
            json!({ "ok": true, "written": self.written, "command": self.command, "clients": self.clients });
        json["skill"] = SKILL.into();
        json
    }

    fn text(&self, _budget: usize) -> Text {
        let mut text = Text::default();
        for Setup { client, config, entry, skill } in &self.clients {
            text.add(Tone::Strong, client.title());
            if self.written {
                let (config, skill_change) = (format!("{} {}", config.change, config.file), skill.change);
                text.line(Tone::Plain, format!(": {config}, {skill_change} {}", skill.file));
                skill
                    .backup
                    .iter()
                    .for_each(|file| _ = text.line(Tone::Plain, format!("  the old skill is in {file}")));
                text.line(Tone::Faint, format!("  {}", client.last_step()));
            } else {
                text.line(
                    Tone::Plain,
                    format!(": the skill goes in {}, and this in {}", skill.file, config.file),
                );
                entry.lines().for_each(|line| _ = text.line(Tone::Plain, line));
                text.end();
            }
        }
        if self.command != NAME {
            let note =
                "This program is not on PATH, so it is named by its path, which holds on this machine only.";
            text.line(Tone::Faint, note);
        }
        if !self.written {
            text.line(
                Tone::Plain,
                "`install --write` adds these to the project. With --json, `skill` has the skill's text.",
            );
        }
        text
    }
}
