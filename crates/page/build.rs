//! Installs the third-party scripts that the binary embeds, and bundles our own page scripts.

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
    let mut bundle = Command::new("node");
    bundle.arg("embedded/bundle.cjs").arg(&modules).arg("js/api.js").arg(out.join("page.js"));
    run(&mut bundle, "bundle the page scripts")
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
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    // esbuild's program comes as an optional dependency, and needs no install script.
    npm.args(["ci", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"]).current_dir(folder);
    run(&mut npm, "install axe-core, web-vitals and esbuild").map_err(|error| {
        format!("{error}\nTo build without npm, set {PREINSTALLED} to a node_modules folder that holds them.")
    })?;
    fs::write(stamp, lock)?;
    Ok(modules)
}

fn run(command: &mut Command, purpose: &str) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| {
        format!("Building pageglass needs {program} to {purpose}, and it did not start ({error}).")
    })?;
    match output.status.success() {
        true => Ok(()),
        false => {
            Err(format!("{program} could not {purpose}.\n{}", String::from_utf8_lossy(&output.stderr)).into())
        }
    }
}
