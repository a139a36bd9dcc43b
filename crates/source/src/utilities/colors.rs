//! The colours that classes can name.

use std::sync::LazyLock;

use pageglass_model::color::Rgba;
use pageglass_model::text::pattern;
use regex::Regex;

use super::Vocabulary;
use super::name::Name;
use super::spelling::arbitrary;
use crate::notation::{call, evaluate, number, opaque, operand, parts, share};

/// How the name of a class for a property's colour starts.
pub fn stem_of(property: &str) -> Option<&'static str> {
    Some(match property {
        "color" => "text",
        "background" | "background-color" => "bg",
        "border-color" => "border",
        "fill" => "fill",
        "stroke" => "stroke",
        _ => return None,
    })
}

/// `gray` and 400.
pub fn step_of(name: &str) -> Option<(&str, i32)> {
    let (hue, step) = name.rsplit_once('-')?;
    Some((hue, step.parse().ok()?))
}

/// Without the custom property through which another class could fade it.
pub fn unfaded(value: &str) -> String {
    static OPACITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"var\(--[\w-]*opacity(, ?1)?\)"));
    OPACITY.replace(value, "1").into_owned()
}

/// A translucent colour as an opaque one and its alpha.
fn without_alpha(value: &str) -> Option<(String, f64)> {
    let (function, arguments) = call(value, 0..value.len())?;
    match (&parts(value, arguments.clone(), ",")[..], &parts(value, arguments, "/")[..]) {
        ([_, color, clear], _) if function == "color-mix" && &value[clear.clone()] == "transparent" => {
            let (color, weight) = operand(value, color.clone())?;
            Some((value[color].into(), share(&value[weight?])?))
        }
        (_, [channels, alpha]) => {
            Some((format!("{function}({})", &value[channels.clone()]), share(&value[alpha.clone()])?))
        }
        _ => evaluate(value, false).map(|color| (opaque(color).to_string(), color.alpha())),
    }
}

impl Vocabulary {
    /// Each name that a class for this property can have, such as `gray-500`, with the value that it gives.
    pub fn colors(&self, property: &str) -> Vec<(String, String)> {
        let Some(stem) = stem_of(property) else { return Vec::new() };
        let served = self.served.iter().filter_map(|(class, served)| {
            let Name { from, variants, base, .. } = self.read_name(class);
            let name =
                base.strip_prefix(stem)?.strip_prefix('-').filter(|name| !name.contains(['/', '[', '(']))?;
            let [(set, value)] = &served.declarations[..] else { return None };
            let is_usable = self.is_open || (from == 0 && variants.is_empty());
            (stem_of(set) == Some(stem) && is_usable).then(|| (name.to_owned(), unfaded(value)))
        });
        let themed = self.theme.scale("color").filter(|_| self.is_open);
        let mut all: Vec<_> = served.chain(themed.map(|(name, value)| (name.into(), value.into()))).collect();
        all.sort_by(|one, other| one.0.cmp(&other.0));
        all.dedup_by(|one, other| one.0 == other.0);
        all
    }

    /// A value that may read the theme's colours.
    pub(super) fn evaluate(&self, value: &str) -> Option<Rgba> {
        let mut plain = unfaded(value);
        for (name, token) in self.theme.scale("color") {
            let read = format!("var(--{}color-{name}", self.prefix.replace(':', "-"));
            let fallback = token.strip_prefix(&format!("{read}, ")).and_then(|rest| rest.strip_suffix(')'));
            let color = fallback.unwrap_or(token);
            plain = plain.replace(token, color).replace(&format!("{read})"), color);
        }
        evaluate(&plain, false)
    }

    /// `gray-400` for `dark:text-gray-400`, and `black/50` with its alpha.
    pub fn color_name(&self, class: &str) -> String {
        self.read_name(class).base.split_once('-').map(|(_, name)| name.into()).unwrap_or_default()
    }

    /// What follows the stem. Where two names have one colour, it is that of the hue that it is `like`.
    pub(super) fn spell_color(&self, property: &str, value: &str, like: &str) -> String {
        let mut colors = self.colors(property);
        let hue = step_of(like.split('/').next().unwrap_or(like)).map(|(hue, _)| hue);
        colors.sort_by_key(|(name, _)| step_of(name).map(|(own, _)| own) != hue);
        let named = |wanted: &str| {
            let plain =
                |value: &str| without_alpha(value).filter(|(_, alpha)| *alpha == 1.0).map(|(own, _)| own);
            let is_same = |value: &str| {
                value == wanted
                    || plain(value).is_some_and(|own| own == wanted)
                    || value
                        .strip_prefix(wanted.trim_end_matches(')'))
                        .is_some_and(|rest| rest.starts_with(','))
            };
            let color = evaluate(wanted, false);
            let is_alike = |value: &str| color.is_some() && evaluate(value, false) == color;
            let found = colors.iter().find(|(_, value)| is_same(value));
            found.or_else(|| colors.iter().find(|(_, value)| is_alike(value))).map(|(name, _)| name.clone())
        };
        let value = unfaded(value);
        let faded = || {
            let (solid, alpha) = without_alpha(&value)?;
            let percent = number(alpha * 100.0, 0);
            named(&solid).map(|name| if percent == "100" { name } else { format!("{name}/{percent}") })
        };
        named(&value).or_else(faded).unwrap_or_else(|| match evaluate(&value, false) {
            _ if value == "inherit" => value.clone(),
            _ if value == "currentColor" => "current".into(),
            Some(color) if color.alpha() == 1.0 => arbitrary(&opaque(color).to_string()),
            Some(_) => arbitrary(&value),
            None => arbitrary(&format!("color:{value}")),
        })
    }
}
