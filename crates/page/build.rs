//! Installs the third-party scripts that the binary embeds, and joins our own page scripts into one.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PREINSTALLED: &str = "PAGEGLASS_NODE_MODULES";
const EMBEDDED: [(&str, &str); 5] = [
    ("axe-core/axe.min.js", "axe.min.js"),
    ("axe-core/LICENSE", "LICENSE"),
    ("axe-core/LICENSE-3RD-PARTY.txt", "LICENSE-3RD-PARTY.txt"),
    ("web-vitals/dist/web-vitals.attribution.iife.js", "web-vitals.js"),
    ("web-vitals/LICENSE", "web-vitals-LICENSE"),
];
/// As in `js/core/unshadowed.js`.
const SHADOWED_METHODS: [&str; 4] = ["matches", "closest", "contains", "animate"];

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=js");
    println!("cargo::rerun-if-changed=embedded");
    println!("cargo::rerun-if-env-changed={PREINSTALLED}");
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo set no OUT_DIR")?);
    let modules = match env::var_os(PREINSTALLED) {
        Some(folder) => PathBuf::from(folder),
        None => install(&out.join("npm"))?,
    };
    for (path, name) in EMBEDDED {
        let source = modules.join(path);
        fs::copy(&source, out.join(name))
            .map_err(|error| format!("cannot read {}: {error}", source.display()))?;
    }
    let mut bundle = Bundle::default();
    bundle.add(Path::new("js/core/unshadowed.js"))?;
    bundle.add(Path::new("js/api.js"))?;
    for method in SHADOWED_METHODS {
        bundle.code = bundle.code.replace(&format!(".{method}("), &format!(".{method}$own("));
    }
    Ok(fs::write(out.join("page.js"), format!("(() => {{\n\"use strict\";\n{}}})();\n", bundle.code))?)
}

fn install(folder: &Path) -> Result<PathBuf> {
    let modules = folder.join("node_modules");
    let lock = fs::read("embedded/package-lock.json")?;
    let stamp = folder.join("installed-lock.json");
    if fs::read(&stamp).is_ok_and(|installed| installed == lock) {
        return Ok(modules);
    }
    fs::create_dir_all(folder)?;
    fs::copy("embedded/package.json", folder.join("package.json"))?;
    fs::write(folder.join("package-lock.json"), &lock)?;
    let advice = format!(
        "Install npm, or set {PREINSTALLED} to a node_modules folder that holds axe-core and web-vitals."
    );
    let output = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"])
        .current_dir(folder)
        .output()
        .map_err(|error| format!("Building pageglass needs npm, which did not start ({error}). {advice}"))?;
    if !output.status.success() {
        return Err(format!(
            "npm could not install axe-core and web-vitals. {advice}\n{}",
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    fs::write(stamp, lock)?;
    Ok(modules)
}

/// The page scripts are modules for the checkers' sake. A page gets them in one scope, imports first.
#[derive(Default)]
struct Bundle {
    files: BTreeSet<PathBuf>,
    names: BTreeSet<String>,
    code: String,
}

impl Bundle {
    fn add(&mut self, file: &Path) -> Result<()> {
        let file = file.canonicalize().map_err(|error| format!("cannot find {}: {error}", file.display()))?;
        if !self.files.insert(file.clone()) {
            return Ok(());
        }
        let (mut body, mut in_import) = (String::new(), false);
        for line in fs::read_to_string(&file)?.lines() {
            if in_import || line.starts_with("import ") {
                in_import = !line.ends_with(';');
                if let Some(path) = line.split('"').nth(1) {
                    self.add(&file.with_file_name(path))?;
                }
                continue;
            }
            let line = line.strip_prefix("export ").unwrap_or(line);
            if let Some(name) = declared_name(line).filter(|name| !self.names.insert((*name).to_owned())) {
                return Err(format!(
                    "{} declares `{name}`, as another page script does: rename one",
                    file.display()
                )
                .into());
            }
            body.extend([line, "\n"]);
        }
        self.code.push_str(&body);
        Ok(())
    }
}

fn declared_name(line: &str) -> Option<&str> {
    let rest = ["const ", "let ", "class ", "function ", "async function "]
        .iter()
        .find_map(|word| line.strip_prefix(word))?;
    rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
}
