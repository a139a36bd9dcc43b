use clap::{Arg, ArgAction, Command};
use pageglass_commands::COMMANDS;
use pageglass_session::command::Tool;

use super::prose;

pub fn page() -> String {
    let program = pageglass::front::cli::definition();
    let mut page = String::from("# Commands\n\n| Command | What it does | MCP tool |\n|---|---|---|\n");
    for command in program.get_subcommands() {
        let name = command.get_name();
        let aliases: String = command.get_visible_aliases().map(|alias| format!(", `{alias}`")).collect();
        page += &format!("| `{name}`{aliases} | {} | {} |\n", about(command), listing(name));
    }
    let globals: Vec<&Arg> = program.get_arguments().collect();
    page +=
        &format!("\n## Global options\n\nThese work on either side of the command.\n\n{}", table(&globals));
    for command in program.get_subcommands() {
        let own: Vec<&Arg> = command.get_arguments().filter(|argument| !globals.contains(argument)).collect();
        if !own.is_empty() {
            page += &format!("\n## {}\n\n{}.\n\n{}", command.get_name(), about(command), table(&own));
        }
    }
    page
}

/// When the MCP server lists it.
fn listing(name: &str) -> String {
    let mut rows = COMMANDS.0.iter().flat_map(|group| group.specs.iter().map(move |spec| (group.name, spec)));
    match rows.find(|(_, spec)| spec.name == name).map(|(group, spec)| (group, spec.tool)) {
        Some((_, Tool::Always)) => "yes".into(),
        Some((group, Tool::InGroup)) => format!("`--tools {group}`"),
        _ => "no".into(),
    }
}

fn about(command: &Command) -> String {
    prose(&command.get_about().map(ToString::to_string).unwrap_or_default())
}

fn table(arguments: &[&Arg]) -> String {
    let rows = arguments.iter().filter(|argument| !argument.is_hide_set());
    let rows = rows.map(|argument| format!("| `{}` | {} |\n", usage(argument), prose(&meaning(argument))));
    format!("| Argument | Meaning |\n|---|---|\n{}", rows.collect::<String>())
}

fn usage(argument: &Arg) -> String {
    let choices: Vec<_> =
        argument.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
    let value = match argument.get_value_names() {
        _ if !choices.is_empty() => choices.join("\\|"),
        Some([name, ..]) => name.to_string(),
        _ => argument.get_id().as_str().to_uppercase(),
    };
    let repeats = if matches!(argument.get_action(), ArgAction::Append) { "..." } else { "" };
    match argument.get_long() {
        Some(flag) if argument.get_action().takes_values() => format!("--{flag} {value}{repeats}"),
        Some(flag) => format!("--{flag}"),
        None => format!("{value}{repeats}"),
    }
}

fn meaning(argument: &Arg) -> String {
    let mut meaning = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if let [default] = argument.get_default_values() {
        meaning += &format!(" [default: {}]", default.display());
    }
    if let Some(variable) = argument.get_env() {
        meaning += &format!(" [or set `{}`]", variable.display());
    }
    meaning
}
