//! A private X server, since WebKitGTK cannot run without a screen.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::browser::until_ready;
use crate::process::ProcessTree;

const SCREEN: &str = "2560x1600x24";
/// With no window manager, the focus is where the pointer rests, which is the middle of the screen. A window that
/// is put here has the pointer on its toolbar, where it hovers over nothing of the page.
pub const WINDOW_CORNER: (u32, u32) = (1279, 799);

pub struct Display {
    pub name: String,
    /// The file with the secret that a client must know.
    pub authority: PathBuf,
    pub server: ProcessTree,
}

impl Display {
    pub async fn start(xvfb: &Path, folder: &Path) -> io::Result<Self> {
        let authority = folder.join("Xauthority");
        std::fs::write(&authority, authority_record()?)?;
        // It closes the descriptor on which it tells its number, so that must be a copy.
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"exec "$0" "$@" -displayfd 3 3>&2"#]).arg(xvfb);
        // That leaves an abstract socket, which is no file to be left behind.
        command.args(["-nolisten", "tcp", "-nolisten", "unix", "-noreset"]);
        command.args(["-screen", "0", SCREEN, "-extension", "GLX", "-auth"]).arg(&authority);
        let server = ProcessTree::spawn_tethered(command)?;
        let announced = || server.log().iter().find_map(|line| line.parse::<u32>().ok());
        let number = until_ready("Xvfb", &server, announced).await?;
        Ok(Self { name: format!(":{number}"), authority, server })
    }
}

/// For any address and any display.
fn authority_record() -> io::Result<Vec<u8>> {
    let mut secret = [0; 16];
    std::fs::File::open("/dev/urandom")?.read_exact(&mut secret)?;
    let mut record = vec![0xff, 0xff];
    for field in [&b""[..], b"", b"MIT-MAGIC-COOKIE-1", &secret] {
        record.extend((field.len() as u16).to_be_bytes());
        record.extend(field);
    }
    Ok(record)
}
