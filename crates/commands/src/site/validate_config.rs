use std::path::PathBuf;

use pageglass_model::Failure;
use pageglass_model::config::Config;
use pageglass_model::text::counted;
use pageglass_project::config::{Choice, FILE};
use pageglass_project::{Project, site};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Command, Context};
use pageglass_session::login;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

/// Check the config, and the files that it names, without starting anything
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct ValidateConfig {
    /// [default: pageglass.json]
    #[serde(alias = "path", alias = "config")]
    file: Option<PathBuf>,
}

impl Command for ValidateConfig {
    const NAME: &'static str = "validate-config";
    const READ_ONLY: bool = true;
    const IGNORES_CONFIG: bool = true;
    type Output = Answer;

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let mut project = Project::clone(&context.project);
        project.choice = self.file.map_or(project.choice, Choice::Named);
        let context = context.for_project(project).configured()?;
        let (config, Some(file)) = (&context.project.config, &context.project.file) else {
            return Err(Failure::new(format!("there is no {FILE} here"), "`pageglass init` writes one."));
        };
        login::check_files(&context)?;
        if config.base().is_none() && config.routes.iter().any(|route| !route.path.contains("://")) {
            return Err(site::no_base());
        }
        let states: usize = config.routes.iter().map(|route| route.states.len()).sum();
        let mut answer = Answer::default();
        let line = format!(
            "{} is valid: {}, {}",
            file.display(),
            counted(config.routes.len(), "route"),
            counted(states, "state")
        );
        answer
            .say(Tone::Good, line)
            .set("config", file)
            .set("routes", config.routes.len())
            .set("states", states);
        Ok(answer)
    }
}

fn additions(config: &Config) -> Vec<&'static str> {
    let parts = [
        (config.base().is_none(), "base_url or preview"),
        (config.routes.is_empty(), "routes"),
        (config.routes.iter().all(|route| route.states.is_empty()), "states"),
        (config.login.is_none(), "login"),
        (config.ignore.is_empty(), "ignore"),
        (config.mask.is_empty(), "mask"),
    ];
    parts.into_iter().filter(|(is_absent, _)| *is_absent).map(|(_, name)| name).collect()
}

/// For `status`: which config holds, and what could be added to it.
pub fn tell_config(context: &Context, answer: &mut Answer) {
    let project = match context.configured() {
        Ok(context) => context.project,
        Err(Failure { error, hint, .. }) => {
            answer.say(Tone::Bad, format!("config: {error}. {hint}"));
            answer.set("config", json!({ "valid": false, "error": error, "hint": hint }));
            return;
        }
    };
    let could_add = additions(&project.config);
    let line = match &project.file {
        Some(file) => {
            format!("config: {}, with {}", file.display(), counted(project.config.routes.len(), "route"))
        }
        None => format!(
            "no {FILE}, and none is needed. `pageglass init` writes one, for {}",
            could_add.join(", ")
        ),
    };
    answer.say(Tone::Faint, line).set("config", json!({ "file": project.file, "could_add": could_add }));
}
