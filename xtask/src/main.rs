//! The repository's tasks: `cargo xtask docs [--check]` and `cargo xtask notices`.

mod docs;
#[cfg(test)]
mod manual;
mod notices;
#[cfg(test)]
mod shape;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["docs"] => docs::write(),
        ["docs", "--check"] => docs::check(),
        ["notices"] => notices::print(),
        _ => Err("usage: cargo xtask docs [--check] | notices".to_owned()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
