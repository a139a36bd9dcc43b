//! A project's Tailwind theme: the defaults, with what its `@theme` or its config makes of them.

use std::sync::LazyLock;

use pageglass_model::text::pattern;
use regex::Regex;

use super::config;
use crate::tree::Tree;

const SCREENS: &str = "sm 640px,md 768px,lg 1024px,xl 1280px,2xl 1536px";
const CONTAINERS: &str = "xs 20rem,sm 24rem,md 28rem,lg 32rem,xl 36rem,2xl 42rem,3xl 48rem,4xl 56rem,5xl 64rem,6xl 72rem,7xl 80rem";
const SIZES: &str = "xs 0.75rem,sm 0.875rem,base 1rem,lg 1.125rem,xl 1.25rem,2xl 1.5rem,3xl 1.875rem,4xl 2.25rem,\
    5xl 3rem,6xl 3.75rem,7xl 4.5rem,8xl 6rem,9xl 8rem";
const LINES: &str = "xs 1rem,sm 1.25rem,base 1.5rem,lg 1.75rem,xl 1.75rem,2xl 2rem,3xl 2.25rem,4xl 2.5rem,5xl 1,6xl 1,7xl 1,8xl 1,9xl 1";
const SPACES: &str =
    "0.5 1 1.5 2 2.5 3 3.5 4 5 6 7 8 9 10 11 12 14 16 20 24 28 32 36 40 44 48 52 56 60 64 72 80 96";
const STEPS: [u32; 11] = [50, 100, 200, 300, 400, 500, 600, 700, 800, 900, 950];

#[derive(Default)]
pub struct Theme {
    /// A scale, a name in it, and its value. The scales have Tailwind 4's names, and `line` goes with `text`.
    tokens: Vec<(String, String, String)>,
    /// In Tailwind 4, any multiple of this is a class.
    pub spacing: Option<String>,
    /// `dark:` follows a class or an attribute, and not the visitor's preference.
    pub is_dark_by_selector: bool,
    /// The project has a build for it.
    pub is_installed: bool,
    /// Of the version that is installed.
    pub minor: Option<u32>,
}

/// Whether Tailwind makes its sheet from this one.
pub fn is_entry(css: &str) -> bool {
    static ENTRY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"@tailwind\s|@(import|use)\s+(url\()?["']tailwindcss"#));
    ENTRY.is_match(css)
}

impl Theme {
    pub fn of(tree: &Tree, version: u8, prefix: &str) -> Self {
        let mut theme = Self::usual(version);
        let manifest = |path: &str| tree.read(path).map(|file| file.text).unwrap_or_default();
        let installed: serde_json::Value =
            serde_json::from_str(&manifest("node_modules/tailwindcss/package.json")).unwrap_or_default();
        theme.minor =
            installed["version"].as_str().and_then(|version| version.split('.').nth(1)?.parse().ok());
        theme.is_installed = tree.is_empty() || manifest("package.json").contains("tailwindcss");
        for file in tree.searchable().iter().filter(|file| !file.is_built()) {
            let is_config =
                file.path.rsplit('/').next().is_some_and(|name| name.starts_with("tailwind.config."));
            let is_in_browser =
                ["cdn.tailwindcss.com", "@tailwindcss/browser"].iter().any(|url| file.text.contains(url));
            theme.is_installed |= is_config || is_in_browser || is_entry(&file.text);
            if is_config || is_in_browser {
                config::read(&file.text, &mut theme);
            }
            if version > 3 && (file.path.ends_with("css") || is_in_browser) {
                theme.read_sheet(&file.text, prefix);
            }
        }
        theme
    }

    fn usual(version: u8) -> Self {
        let mut theme = Self { spacing: (version > 3).then(|| "0.25rem".into()), ..Self::default() };
        for (scale, listed) in
            [("breakpoint", SCREENS), ("container", CONTAINERS), ("text", SIZES), ("line", LINES)]
        {
            for (name, value) in listed.split(',').filter_map(|token| token.split_once(' ')) {
                theme.set(scale, name, value);
            }
        }
        theme.set_spaces(0.25, "rem");
        theme.set("color", "white", "#fff");
        theme.set("color", "black", "#000");
        let rows =
            include_str!("palette.csv").lines().filter_map(|row| row.strip_prefix(&format!("{version},")));
        for (hue, steps) in rows.filter_map(|row| row.split_once(',')) {
            for (step, color) in STEPS.iter().zip(steps.split(',')) {
                let color = if version > 3 { format!("oklch({color})") } else { color.into() };
                theme.set("color", &format!("{hue}-{step}"), &color);
            }
        }
        theme
    }

    fn set_spaces(&mut self, step: f64, unit: &str) {
        for (name, times) in SPACES.split(' ').filter_map(|name| Some((name, name.parse::<f64>().ok()?))) {
            self.set("spacing", name, &format!("{}{unit}", times * step));
        }
    }

    fn read_sheet(&mut self, css: &str, prefix: &str) {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)/\*.*?\*/"));
        static BLOCK: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"@theme([^{;]*)\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"));
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"--([a-z]+|\*)-?([\w.*-]*)\s*:\s*([^;{}]+)"));
        static DARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"@(custom-)?variant\s+dark\s*\([^;]*[.\[]"));
        let css = COMMENT.replace_all(css, "");
        self.is_dark_by_selector |= DARK.is_match(&css);
        for (_, [mode, block]) in BLOCK.captures_iter(&css).map(|found| found.extract()) {
            for (_, [scale, name, value]) in TOKEN.captures_iter(block).map(|found| found.extract()) {
                match (scale, name, value.trim()) {
                    (_, _, "initial") => self.clear(scale, name.trim_end_matches('*'), name.ends_with('*')),
                    ("spacing", "", step) => {
                        let (number, unit) = step.split_at(step.find(char::is_alphabetic).unwrap_or(0));
                        self.clear(scale, "", true);
                        number.parse().into_iter().for_each(|step| self.set_spaces(step, unit));
                        self.spacing = Some(step.into());
                    }
                    ("text", _, value) if let Some(size) = name.strip_suffix("--line-height") => {
                        self.set("line", size, value)
                    }
                    _ if name.contains("--") => {}
                    // A theme may give it another value, and the sheet lacks it until a class reads it.
                    ("color", _, value) if !mode.contains("inline") => self.set(
                        scale,
                        name,
                        &format!("var(--{}color-{name}, {value})", prefix.replace(':', "-")),
                    ),
                    (_, _, value) => self.set(scale, name, value),
                }
            }
        }
    }

    /// One name, or all that start so.
    pub fn clear(&mut self, scale: &str, name: &str, is_start: bool) {
        let is_meant = |own: &str| if is_start { own.starts_with(name) } else { own == name };
        self.tokens.retain(|(of, own, _)| scale != "*" && !(of == scale && is_meant(own)));
        self.spacing.take_if(|_| scale == "*" || (scale, name) == ("spacing", ""));
    }

    pub fn set(&mut self, scale: &str, name: &str, value: &str) {
        self.clear(scale, name, false);
        self.tokens.push((scale.into(), name.into(), value.into()));
    }

    pub fn scale<'a>(&'a self, scale: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.tokens.iter().filter(move |(of, ..)| of == scale).map(|(_, name, value)| (&**name, &**value))
    }
}
