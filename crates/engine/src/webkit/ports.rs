//! Loopback ports of programs that cannot tell us theirs.

use std::net::{Ipv4Addr, TcpListener};
use std::{fs, io};

/// Another program may take it before ours does, so `of_process` has the last word.
pub fn free() -> io::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

/// The TCP ports on which a process listens.
pub fn of_process(id: Option<u32>) -> Vec<u16> {
    let descriptors = id.and_then(|id| fs::read_dir(format!("/proc/{id}/fd")).ok()).into_iter().flatten();
    let inode = |entry: fs::DirEntry| {
        let target = fs::read_link(entry.path()).ok()?;
        Some(target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.to_owned())
    };
    let inodes: Vec<String> = descriptors.flatten().filter_map(inode).collect();
    match inodes.is_empty() {
        true => Vec::new(),
        false => listening(&fs::read_to_string("/proc/net/tcp").unwrap_or_default(), &inodes),
    }
}

fn listening(table: &str, inodes: &[String]) -> Vec<u16> {
    const LISTEN: &str = "0A";
    let port = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, LISTEN, _, _, _, _, _, inode, ..] if inodes.iter().any(|own| own == inode) => {
            u16::from_str_radix(local.rsplit(':').next()?, 16).ok()
        }
        _ => None,
    };
    table.lines().filter_map(port).collect()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_found_only_for_the_process_that_listens() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let port = listener.local_addr().unwrap().port();
        assert!(of_process(Some(std::process::id())).contains(&port));
        assert!(!of_process(Some(std::os::unix::process::parent_id())).contains(&port));
    }
}
