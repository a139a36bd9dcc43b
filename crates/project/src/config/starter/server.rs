//! Where the project's dev server will answer.

use std::path::Path;
use std::sync::LazyLock;

use pageglass_model::text::pattern;
use pageglass_store::json_file::JsonFile;
use pageglass_syntax::{Expr, Kind, Outline};
use regex::Regex;
use serde_json::Value;

use super::files::{script_at, text_of};

const MAX_DEPTH: usize = 12;
const CONFIG_ENDINGS: [&str; 5] = ["ts", "js", "mjs", "mts", "cjs"];
/// The first has the last word.
const ENV_FILES: [&str; 4] = [".env.development.local", ".env.local", ".env.development", ".env"];

pub struct Server {
    dependency: &'static str,
    program: &'static str,
    usual_port: u16,
    /// Its config's name without the ending, and the keys there of the port and of the path that it serves below.
    config: (&'static str, &'static str, &'static str),
    /// Those that it takes its port from, if an env file has one.
    variables: &'static [&'static str],
}

const fn server(dependency: &'static str, program: &'static str, usual_port: u16) -> Server {
    Server { dependency, program, usual_port, config: ("", "", ""), variables: &[] }
}

/// The more specific come first. Next.js listens before it reads `.env`.
static SERVERS: [Server; 12] = [
    Server { config: ("next.config", "", "basePath"), ..server("next", "next", 3000) },
    Server {
        config: ("nuxt.config", "devServer.port", "app.baseURL"),
        variables: &["NUXT_PORT", "NITRO_PORT", "PORT"],
        ..server("nuxt", "nux", 3000)
    },
    Server { config: ("astro.config", "server.port", "base"), ..server("astro", "astro", 4321) },
    server("@angular/core", "ng ", 4200),
    server("gatsby", "gatsby", 8000),
    server("@docusaurus/core", "docusaurus", 3000),
    Server { variables: &["PORT"], ..server("react-scripts", "react-scripts", 3000) },
    server("@11ty/eleventy", "eleventy", 8080),
    server("parcel", "parcel", 1234),
    Server { config: ("vite.config", "server.port", "base"), ..server("vite", "vite", 5173) },
    Server {
        config: ("webpack.config", "devServer.port", ""),
        ..server("webpack-dev-server", "webpack", 8080)
    },
    Server {
        config: ("vue.config", "devServer.port", "publicPath"),
        ..server("@vue/cli-service", "vue-cli", 8080)
    },
];
static OWN: Server = Server { variables: &["PORT"], ..server("", "", 3000) };

pub struct Address {
    pub url: String,
    /// Completes "port 3000 is …".
    pub reason: String,
    pub port: u16,
}

impl Server {
    pub fn of(depends_on: impl Fn(&str) -> bool) -> Option<&'static Self> {
        SERVERS.iter().find(|server| depends_on(server.dependency))
    }
}

/// Call it within `with_deep_stack`.
pub fn address(root: &Path, server: Option<&Server>, scripts: &Value, name: &str) -> Address {
    let server = server.unwrap_or(&OWN);
    let (stem, port_key, base_key) = server.config;
    let mut files = CONFIG_ENDINGS.iter().map(|ending| format!("{stem}.{ending}"));
    let config = files.find_map(|file| Some((script_at(root, &file)?, file)));
    let setting = |keys: &str| {
        let (outline, file) = config.as_ref().filter(|_| !keys.is_empty())?;
        let exported = &outline.bindings.iter().find(|binding| binding.name == "default")?.value;
        let keys: Vec<&str> = keys.split('.').collect();
        Some((Config { root, outline }.value(exported, &keys, 0)?, file))
    };
    let in_script = || Some((port_in_script(root, server, scripts, name)?, format!("the {name} script")));
    let in_env = || server.variables.iter().find_map(|name| variable(root, name));
    let in_config = || setting(port_key).map(|(value, file)| (value, file.clone()));
    let in_workspace = || Some((angular_port(root)?, "angular.json".to_owned()));
    let found = in_script().or_else(in_env).or_else(in_config).or_else(in_workspace);
    let found = found.and_then(|(port, place)| {
        Some((port.parse().ok().filter(|port| *port > 0)?, format!("from {place}")))
    });
    let (port, reason) = found.unwrap_or((server.usual_port, "only the usual one".into()));
    let base = setting(base_key).map(|(base, _)| base).filter(|base| base.starts_with('/') && base.len() > 1);
    Address { url: format!("http://localhost:{port}{}", base.unwrap_or_default()), reason, port }
}

/// In the command that starts the server, since another may start an API beside it.
fn port_in_script(root: &Path, server: &Server, scripts: &Value, name: &str) -> Option<String> {
    static PORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?:^|\s)(?:--port[= ]+|-p[= ]*|(?:NUXT_)?PORT=)(?:(\d+)|\$\{?(\w+)(?::?-(\d+))?)")
    });
    let line = scripts[name].as_str()?;
    let is_called =
        |other: &&String| line.split([' ', '"', '\'']).any(|word| word.trim_start_matches("npm:") == *other);
    let called = scripts.as_object()?.keys().filter(|other| other.contains(':')).filter(is_called);
    let lines = [line].into_iter().chain(called.filter_map(|other| scripts[other].as_str()));
    let commands: Vec<&str> = lines.flat_map(|line| line.split(['&', ';', '"', '\''])).collect();
    let is_named = commands.iter().any(|command| command.contains(server.program));
    let mut own = commands
        .iter()
        .filter(|command| !is_named || command.contains(server.program) || command.starts_with("set "));
    let found = own.find_map(|command| PORT.captures(command))?;
    let text = |group| found.get(group).map(|part| part.as_str().to_owned());
    text(1).or_else(|| text(3)).or_else(|| Some(variable(root, &text(2)?)?.0))
}

/// Only a number, since the rest of such a file is secret. Also tells the file.
fn variable(root: &Path, name: &str) -> Option<(String, String)> {
    ENV_FILES.iter().find_map(|file| {
        let text = text_of(&root.join(file))?;
        let mut pairs = text.lines().filter_map(|line| line.trim_start_matches("export ").split_once('='));
        let value = pairs.rfind(|(key, _)| key.trim() == name)?.1.split('#').next()?;
        Some((value.trim().trim_matches(['"', '\'']).parse::<u16>().ok()?.to_string(), (*file).to_owned()))
    })
}

fn angular_port(root: &Path) -> Option<String> {
    let workspace = JsonFile::read(&root.join("angular.json"), "").ok()?.value;
    let of = |project: &Value| {
        let serve = &project.get("architect").or(project.get("targets"))?["serve"];
        serve["configurations"]["development"]["port"].as_u64().or(serve["options"]["port"].as_u64())
    };
    workspace["projects"].as_object()?.values().find_map(of).map(|port| port.to_string())
}

struct Config<'a> {
    root: &'a Path,
    outline: &'a Outline,
}

impl Config<'_> {
    /// What an expression has below these keys, through `defineConfig`, functions, names and fallbacks.
    fn value(&self, expr: &Expr, keys: &[&str], depth: usize) -> Option<String> {
        let inner = |expr: &Expr| self.value(expr, keys, depth + 1);
        match (&expr.kind, keys) {
            _ if depth > MAX_DEPTH => None,
            (Kind::Number(number), []) => Some(number.to_string()),
            (Kind::Text { value, .. }, []) => Some(value.clone()),
            (Kind::Member(_, key), []) if expr.path()?.contains("env.") => {
                Some(variable(self.root, key.text()?)?.0)
            }
            (Kind::Name(name), _) => inner(&self.outline.binding(name, expr.span.start)?.value),
            (Kind::Object(_), [key, rest @ ..]) => self.value(expr.get(key)?, rest, depth + 1),
            (Kind::Call(_, arguments), []) => inner(arguments.first()?),
            // A path that depends on the mode is most often that of the deployment.
            (Kind::Choice(all), []) => all.iter().find_map(inner).filter(|value| !value.starts_with('/')),
            (Kind::Call(_, all) | Kind::Choice(all) | Kind::Function(all), _) => {
                all.iter().take(4).find_map(inner)
            }
            _ => None,
        }
    }
}
