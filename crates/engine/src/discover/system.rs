//! What to do about a browser that is missing or cannot start, on the system that this is.

use std::env::consts::{ARCH, OS};

use pageglass_model::EngineName;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    Debian,
    /// Its `chromium` and `firefox` are snaps, and it has no headless shell.
    Ubuntu,
    Fedora,
    Arch,
    Alpine,
    OtherLinux,
    Macos,
    Windows,
}

const CHROME_ON_UBUNTU: &str = "curl -LO https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb \
    && sudo apt-get install ./google-chrome-stable_current_amd64.deb";

impl System {
    pub fn current() -> Self {
        Self::of(OS, &std::fs::read_to_string("/etc/os-release").unwrap_or_default())
    }

    fn of(os: &str, os_release: &str) -> Self {
        let value =
            |key: &str| os_release.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
        let mut names = ["ID=", "ID_LIKE="].into_iter().flat_map(|key| value(key).split([' ', '"', '\'']));
        let known = |name| match name {
            "ubuntu" => Some(Self::Ubuntu),
            "debian" => Some(Self::Debian),
            "fedora" => Some(Self::Fedora),
            "arch" => Some(Self::Arch),
            "alpine" => Some(Self::Alpine),
            _ => None,
        };
        match os {
            "macos" => Self::Macos,
            "windows" => Self::Windows,
            _ => names.find_map(known).unwrap_or(Self::OtherLinux),
        }
    }

    /// A sentence without its full stop.
    pub fn way_to_install(self, engine: EngineName) -> String {
        use EngineName::{Chromium, Firefox, Webkit};
        let command = match (engine, self) {
            (Chromium, Self::Debian) => "sudo apt-get install chromium-headless-shell fonts-liberation",
            (Chromium, Self::Ubuntu) if ARCH == "x86_64" => CHROME_ON_UBUNTU,
            (Chromium, Self::Ubuntu) => "sudo snap install chromium",
            (Chromium, Self::Fedora) => "sudo dnf install chromium",
            (Chromium, Self::Arch) => "sudo pacman -S chromium",
            (Chromium, Self::Alpine) => "apk add chromium",
            (Chromium, Self::Macos) => "brew install --cask google-chrome",
            (Chromium, Self::Windows) => "winget install Google.Chrome",
            (Firefox, Self::Debian) => "sudo apt-get install firefox-esr",
            (Firefox, Self::Ubuntu) => "sudo snap install firefox",
            (Firefox, Self::Fedora) => "sudo dnf install firefox",
            (Firefox, Self::Arch) => "sudo pacman -S firefox",
            (Firefox, Self::Alpine) => "apk add firefox",
            (Firefox, Self::Macos) => "brew install --cask firefox",
            (Firefox, Self::Windows) => "winget install Mozilla.Firefox",
            (Webkit, Self::Debian | Self::Ubuntu) => "sudo apt-get install webkit2gtk-driver xvfb",
            (Webkit, Self::Macos) => "safaridriver --enable",
            (Webkit, Self::Windows) => return "Windows has none: use Linux, WSL or macOS".into(),
            (Webkit, _) => return "Install your distribution's WebKitWebDriver, MiniBrowser and Xvfb".into(),
            (_, Self::OtherLinux) => return format!("Install your distribution's {engine}"),
        };
        format!("Install one with `{command}`")
    }

    pub fn way_to_fonts(self) -> &'static str {
        match self {
            Self::Debian | Self::Ubuntu => "Install one with `sudo apt-get install fonts-liberation`.",
            Self::Fedora => "Install one with `sudo dnf install liberation-sans-fonts`.",
            Self::Arch => "Install one with `sudo pacman -S ttf-liberation`.",
            Self::Alpine => "Install one with `apk add font-liberation`.",
            Self::OtherLinux | Self::Macos | Self::Windows => "Install Liberation Sans, or Arial itself.",
        }
    }

    /// Chromium's sandbox needs user namespaces, or a helper that runs as root.
    pub fn way_to_a_sandbox(self, is_in_container: bool) -> String {
        let way = match self {
            _ if is_in_container => {
                "This container allows no user namespaces: start it with a seccomp profile that does".into()
            }
            Self::Ubuntu => format!(
                "Ubuntu's AppArmor lets only packaged browsers have one. {}",
                self.way_to_install(EngineName::Chromium)
            ),
            Self::Debian => "Run `sudo apt-get install chromium-sandbox`".into(),
            _ => "Allow this user to make user namespaces".into(),
        };
        format!("{way}. For pages that you trust, --chrome-arg=--no-sandbox goes without.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distribution_gets_its_own_packages_or_its_parents() {
        for (os, release, words) in [
            ("linux", "NAME=Debian\nID=debian\n", "apt-get install firefox-esr"),
            ("linux", "VERSION_ID=\"24.04\"\nID=ubuntu\nID_LIKE=debian\n", "snap install firefox"),
            ("linux", "ID=pop\nID_LIKE=\"ubuntu debian\"\n", "snap install firefox"),
            ("linux", "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n", "dnf install firefox"),
            ("linux", "ID=nixos\n", "your distribution's firefox"),
            ("macos", "", "brew install"),
            ("windows", "", "winget install"),
        ] {
            let way = System::of(os, release).way_to_install(EngineName::Firefox);
            assert!(way.contains(words), "{release}: {way}");
        }
        assert!(!System::Ubuntu.way_to_install(EngineName::Chromium).contains("headless-shell"));
        assert!(System::Ubuntu.way_to_a_sandbox(false).contains("AppArmor"));
        assert!(System::Ubuntu.way_to_a_sandbox(true).contains("seccomp"));
    }
}
