//! Reads what `tailwind.config.js` writes out. What it computes or imports is not known, and so is never used.

use std::sync::LazyLock;

use pageglass_model::text::pattern;
use pageglass_syntax::{Dialect, Expr, Kind, outline_of, with_deep_stack};
use regex::Regex;

use super::theme::Theme;

/// Its keys, and Tailwind 4's names for them.
const SCALES: [(&str, &str); 5] = [
    ("screens", "breakpoint"),
    ("colors", "color"),
    ("spacing", "spacing"),
    ("fontSize", "text"),
    ("maxWidth", "container"),
];

/// `text` is the config, or a page with a script that sets it.
pub fn read(text: &str, theme: &mut Theme) {
    static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(module\.exports\s*=|tailwind\.config\s*=|export\s+default)\s*(\w+\(\s*)?\{")
    });
    let script = text.split("</script").find_map(|part| Some(&part[part.find("tailwind.config =")?..]));
    let script = EXPORT.replace(script.unwrap_or(text), "const exported = $2{");
    let Some(dialect) = Dialect::of("config.ts") else { return };
    let bindings = with_deep_stack(|| outline_of(&script, dialect)).map(|outline| outline.bindings);
    for binding in bindings.iter().flatten() {
        let config = match &binding.value.kind {
            Kind::Call(_, arguments) => arguments.first().unwrap_or(&binding.value),
            _ => &binding.value,
        };
        theme.is_dark_by_selector |= config.get("darkMode").is_some_and(|mode| mode.text() != Some("media"));
        let Some(own) = config.get("theme") else { continue };
        for (key, scale) in SCALES {
            if let Some(replaced) = own.get(key) {
                theme.clear(scale, "", true);
                add(theme, scale, "", replaced);
            }
            own.get("extend").and_then(|more| more.get(key)).inspect(|more| add(theme, scale, "", more));
        }
    }
}

fn add(theme: &mut Theme, scale: &str, name: &str, value: &Expr) {
    match &value.kind {
        Kind::Text { value, .. } => {
            theme.set(scale, name, &value.replace("<alpha-value>", "1"));
            if scale == "text" {
                theme.clear("line", name, false);
            }
        }
        Kind::Array(items) if let [size, rest @ ..] = &items[..] => {
            add(theme, scale, name, size);
            let line = rest.first().and_then(|line| line.get("lineHeight").unwrap_or(line).text());
            line.inspect(|line| theme.set("line", name, line));
        }
        Kind::Object(properties) if name.is_empty() || scale == "color" => {
            for property in properties {
                let key = match property.key.as_ref().map(|key| &key.kind) {
                    Some(Kind::Number(number)) => number.to_string(),
                    Some(Kind::Text { value, .. }) => value.replace("DEFAULT", ""),
                    _ => continue,
                };
                add(theme, scale, format!("{name}-{key}").trim_matches('-'), &property.value);
            }
        }
        _ if name.is_empty() => {}
        _ => {
            theme.clear(scale, name, false);
            theme.clear(scale, &format!("{name}-"), true);
        }
    }
}
