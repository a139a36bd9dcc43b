//! A check writes nothing to the server.

mod caveats;
mod checks;
mod links;
mod replays;

use crate::support::Server;

/// Those of the paths that were requested.
fn requested<'a>(server: &Server, paths: &[&'a str]) -> Vec<&'a str> {
    paths.iter().copied().filter(|path| server.hits(path) > 0).collect()
}

const NONE: [&str; 0] = [];
