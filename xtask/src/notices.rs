//! The licence texts of the crates in the binary, which its archives must carry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const LICENCE_FILES: [&str; 5] = ["license", "licence", "copying", "notice", "unlicense"];

fn cargo(arguments: &str) -> Result<String, String> {
    let output = Command::new(env!("CARGO"))
        .args(arguments.split(' '))
        .output()
        .map_err(|error| format!("cannot run cargo: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

fn texts_in(folder: &Path) -> Vec<String> {
    let is_licence = |entry: &std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        LICENCE_FILES.iter().any(|start| name.starts_with(start))
    };
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().filter(is_licence);
    files
        .filter_map(|entry| std::fs::read_to_string(entry.path()).ok())
        .map(|text| text.trim().replace('\r', ""))
        .collect()
}

/// For this machine's platform. Crates that share a text are listed above it together.
pub fn print() -> Result<(), String> {
    let tree =
        cargo("tree --locked --package pageglass --edges normal,no-proc-macro --prefix none --format {p}")?;
    let linked: BTreeSet<Vec<&str>> = tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let metadata: Value = serde_json::from_str(&cargo("metadata --locked --format-version 1")?)
        .map_err(|error| error.to_string())?;
    let mut by_text = BTreeMap::<String, Vec<String>>::new();
    for package in
        metadata["packages"].as_array().into_iter().flatten().filter(|package| !package["source"].is_null())
    {
        let [name, version, licence, manifest, home] =
            ["name", "version", "license", "manifest_path", "repository"]
                .map(|key| package[key].as_str().unwrap_or_default());
        if !linked.contains(&vec![name, &format!("v{version}")]) {
            continue;
        }
        let mut texts = texts_in(Path::new(manifest).parent().unwrap_or(Path::new(".")));
        if texts.is_empty() {
            texts.push(
                "These packages hold no licence file. Their licence is the one that each names.".into(),
            );
        }
        for text in texts {
            by_text.entry(text).or_default().push(format!("{name} {version} ({licence}) {home}"));
        }
    }
    for (text, crates) in by_text {
        println!("{}\n{}\n\n{text}\n", "=".repeat(80), crates.join("\n"));
    }
    Ok(())
}
