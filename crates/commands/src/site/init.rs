use std::path::Path;
use std::{fs, io};

use pageglass_model::Failure;
use pageglass_model::reach::PageName;
use pageglass_model::text::counted;
use pageglass_project::config;
use pageglass_project::config::FILE;
use pageglass_project::config::starter::{Starter, files_below, propose};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Command, Context, Tool};
use pageglass_source::App;
use pageglass_store::json_file::JsonFile;
use pageglass_store::runs::write_atomically;
use schemars::JsonSchema;
use serde::Deserialize;

/// Look at the project, and write a pageglass.json and its JSON Schema
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Init {
    /// The site's address, in place of a guess
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,

    /// Replace the config, and keep the old one as pageglass.json.bak, or .bak.2 and so on
    #[arg(long)]
    force: bool,
}

impl Command for Init {
    const NAME: &'static str = "init";
    /// An agent's files are written only below the store.
    const TOOL: Tool = Tool::Never;
    const IGNORES_CONFIG: bool = true;
    type Output = Answer;

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let path = context.workspace().root.join(FILE);
        if path.exists() && !self.force {
            return Err(Failure::new(
                format!("{FILE} is there already"),
                "Edit it, or replace it with --force.",
            ));
        }
        let pages = tokio::task::block_in_place(|| pages_in(&context.workspace().root));
        let Starter { config, findings, dynamic_routes, login, .. } =
            propose(&context.workspace().root, &pages, self.base_url, &context.network()).await;
        let (schema, mut notes) = (config::schema(), findings);
        let schema_path = path.with_extension("schema.json");
        let is_our_schema = |file: JsonFile| file.value["description"] == schema["description"];
        let has_foreign_schema =
            schema_path.exists() && !JsonFile::read(&schema_path, "the schema").is_ok_and(is_our_schema);
        notes.extend(
            has_foreign_schema
                .then(|| "pageglass.schema.json is not pageglass's, and was left as it is".into()),
        );
        let mut write = || {
            if path.exists() {
                notes.push(format!("the old config is {}", back_up(&path)?));
            }
            if !has_foreign_schema {
                write_atomically(&schema_path, format!("{schema:#}\n").as_bytes())?;
            }
            write_atomically(&path, format!("{config:#}\n").as_bytes())
        };
        write().map_err(|error| {
            Failure::new(format!("cannot write {FILE}: {error}"), "Run it in a folder of yours.")
        })?;
        let (mut answer, routes) = (Answer::default(), config["routes"].as_array().map_or(0, Vec::len));
        answer.say(
            Tone::Good,
            format!("wrote {FILE} with {}. `pageglass audit` checks them.", counted(routes, "route")),
        );
        for finding in &notes {
            answer.say(Tone::Plain, finding);
        }
        answer.set("path", path).set("config", config).set("notes", notes);
        answer.set("dynamic_routes", dynamic_routes).set("suggested_login", login);
        Ok(answer)
    }
}

/// The pages of several apps are not below one address.
fn pages_in(root: &Path) -> Vec<PageName> {
    let app = App::read(root.to_owned(), files_below(root).collect(), "", false);
    let addressed = |page: PageName| PageName { route: app.address_of(&page.route), ..page };
    app.pages().into_iter().filter(|_| app.folders().len() == 1).map(addressed).collect()
}

/// Returns the name of the copy. An earlier backup is never replaced.
fn back_up(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let mut names =
        [format!("{FILE}.bak")].into_iter().chain((2..).map(|number| format!("{FILE}.bak.{number}")));
    let will_do = |name: &String| {
        let copy = path.with_file_name(name);
        copy.symlink_metadata().is_err() || fs::read(copy).is_ok_and(|old| old == bytes)
    };
    let name = names.find(will_do).unwrap_or_default();
    if !path.with_file_name(&name).exists() {
        fs::copy(path, path.with_file_name(&name))?;
    }
    Ok(name)
}
