//! The classes that say some declarations.

use pageglass_page::experiment::{Declarations, Edit};

use super::Vocabulary;
use super::colors::stem_of;
use super::name::{Name, longhands};
use crate::notation::number;

/// A property, the start of its classes, and the values that end them. After `=` is another ending.
const KEYWORDS: [(&str, &str, &str); 24] = [
    ("display", "", "block inline-block inline flex inline-flex grid table contents flow-root none=hidden"),
    ("position", "", "static relative absolute fixed sticky initial=static"),
    ("flex-wrap", "flex-", "wrap nowrap initial=nowrap"),
    ("flex-direction", "flex-", "row column=col initial=row"),
    ("flex-shrink", "shrink", "0=-0 1= initial="),
    ("flex-grow", "grow", "0=-0 1="),
    ("white-space", "whitespace-", "normal nowrap pre pre-wrap pre-line initial=normal"),
    ("text-wrap", "text-", "wrap nowrap initial=wrap"),
    ("overflow", "overflow-", "auto hidden clip visible scroll initial=visible"),
    ("overflow-x", "overflow-x-", "auto hidden clip visible scroll initial=visible"),
    ("overflow-y", "overflow-y-", "auto hidden clip visible scroll initial=visible"),
    ("overflow-wrap", "break-", "break-word=words normal"),
    ("word-break", "break-", "normal break-all=all initial=normal"),
    ("text-overflow", "text-", "ellipsis clip"),
    ("object-fit", "object-", "contain cover"),
    ("box-sizing", "box-", "border-box=border"),
    ("align-self", "self-", "start flex-start=start stretch center auto"),
    ("align-items", "items-", "start flex-start=start stretch center"),
    ("justify-content", "justify-", "start flex-start=start center"),
    ("grid-auto-flow", "grid-flow-", "row"),
    ("isolation", "", "isolate"),
    ("pointer-events", "pointer-events-", "none auto"),
    ("line-height", "leading-", "1=none 1.25=tight 1.375=snug 1.5=normal 1.625=relaxed 2=loose"),
    ("aspect-ratio", "aspect-", "auto initial=auto"),
];

/// Properties that take the spacing scale, with their stems.
const SPACED: &str = "width w,height h,min-width min-w,max-width max-w,min-height min-h,max-height max-h,\
    flex-basis basis,padding p,padding-inline px,padding-block py,padding-top pt,padding-right pr,padding-bottom pb,\
    padding-left pl,padding-inline-start ps,padding-inline-end pe,margin m,margin-inline mx,margin-block my,\
    margin-top mt,margin-right mr,margin-bottom mb,margin-left ml,margin-inline-start ms,margin-inline-end me,gap gap,\
    column-gap gap-x,row-gap gap-y,inset inset,top top,right right,bottom bottom,left left,inset-inline-start start,\
    inset-inline-end end,scroll-padding-top scroll-pt,scroll-margin-top scroll-mt";
/// Those that may grow to the scale's next step, and by how much.
const ROUNDED: [&str; 6] = ["gap", "column-gap", "margin", "padding", "scroll-", "min-height"];
const MAX_ROUNDING_PX: f64 = 8.0;
const MAX_TEXT_ROUNDING_PX: f64 = 2.0;
/// Lengths that differ by less are the same.
const EPSILON: f64 = 0.01;

/// One class, and the longhands that it sets.
#[derive(Debug, Clone)]
pub struct Word {
    pub base: String,
    pub sets: Vec<String>,
}

pub fn arbitrary(value: &str) -> String {
    let tight = value.replace(", ", ",").replace(" - ", "-").replace(" + ", "+");
    // Before or after a name, a bare minus would be a part of it.
    let value = if value.contains("var(") { value.replace(", ", ",") } else { tight };
    format!("[{}]", value.replace('_', "\\_").replace(' ', "_"))
}

/// The number of columns that `grid-cols-*` would give these tracks.
fn columns(tracks: &str) -> Option<u32> {
    let tight = tracks.replace(' ', "").replace("0px", "0").replace("minmax(0,1fr)", "1fr");
    let repeated = || tight.strip_prefix("repeat(")?.strip_suffix(",1fr)")?.parse().ok();
    if tight == "1fr" { Some(1) } else { repeated().filter(|count| (1..=12).contains(count)) }
}

/// With two sides that have one value as one declaration.
fn folded(declarations: &[(String, String)]) -> Declarations {
    let mut all = declarations.to_vec();
    for stem in ["padding", "margin"] {
        for (axis, sides) in [("inline", ["left", "right"]), ("block", ["top", "bottom"])] {
            let at = sides.map(|side| all.iter().position(|(name, _)| *name == format!("{stem}-{side}")));
            if let [Some(one), Some(other)] = at
                && all[one].1 == all[other].1
            {
                all[one].0 = format!("{stem}-{axis}");
                all.remove(other);
            }
        }
    }
    all
}

impl Vocabulary {
    /// Gives an edit the nearest values that classes have, so that what is tried is what they will compile to.
    pub fn fit(&self, edit: &mut Edit) {
        let Some(utility) = edit.suspect.utility.as_ref().filter(|_| self.version > 0) else { return };
        let next = |scale: &'static str, px: f64, most: f64| {
            let steps =
                self.theme.scale(scale).filter_map(|(name, value)| Some((name, value, self.px(value)?)));
            let near = steps.filter(|(.., own)| (px - EPSILON..=px + most).contains(own));
            near.min_by(|one, other| one.2.total_cmp(&other.2))
        };
        let has_leading =
            utility.classes.iter().any(|class| self.read_name(class).base.starts_with("leading-"));
        let mut line = None;
        for (property, value) in &mut edit.changes {
            match (property.as_str(), self.px(value)) {
                ("font-size", Some(px))
                    if let Some((name, size, _)) = next("text", px, MAX_TEXT_ROUNDING_PX) =>
                {
                    line = self.theme.scale("line").find(|(own, _)| *own == name).filter(|_| !has_leading);
                    *value = size.into();
                }
                ("grid-template-columns", _) if let Some(count) = columns(value) => {
                    *value = format!("repeat({count}, minmax(0, 1fr))")
                }
                (_, None) if self.root_px == 16.0 && value.ends_with(" - 32px)") => {
                    *value = value.replace(" - 32px)", " - 2rem)")
                }
                ("line-height", _) if value == "1.2" => *value = "1.25".into(),
                (_, Some(px)) if px > 0.0 && ROUNDED.iter().any(|stem| property.starts_with(stem)) => {
                    let is_given = *property == "min-height" && edit.suspect.property == "height";
                    if let Some((_, step, _)) = next("spacing", px, MAX_ROUNDING_PX).filter(|_| !is_given) {
                        *value = step.into();
                    }
                }
                _ => {}
            }
        }
        let has_line = edit.changes.iter().any(|(property, _)| property == "line-height");
        edit.changes.extend(line.filter(|_| !has_line).map(|(_, line)| ("line-height".into(), line.into())));
    }

    /// The classes for these declarations under the variants of `like`, whose base is the one that they replace.
    pub(super) fn spell(&self, declarations: &[(String, String)], like: &Name) -> Option<Vec<Word>> {
        let is_had =
            |word: &Word| self.write_name(&Name { base: word.base.clone(), ..like.clone() }).is_some();
        let made = (self.version > 0).then(|| self.in_tailwind(declarations, like)).flatten();
        made.filter(|words| words.iter().all(is_had)).or_else(|| self.among_served(declarations, like))
    }

    fn in_tailwind(&self, declarations: &[(String, String)], like: &Name) -> Option<Vec<Word>> {
        let mut all = folded(declarations);
        let value_of =
            |wanted: &str| declarations.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
        let size = value_of("font-size").and_then(|size| self.step("text", size));
        let line = self.theme.scale("line").find(|(name, _)| Some(*name) == size).map(|(_, line)| line);
        all.retain(|(property, value)| property != "line-height" || Some(value.as_str()) != line);
        if like.base.starts_with("size-")
            && let Some(width) = value_of("width").filter(|width| value_of("height") == Some(width))
            && all.len() == 2
        {
            let sets = vec!["width".into(), "height".into()];
            return Some(vec![Word { base: format!("size-{}", self.length("width", width)), sets }]);
        }
        let word = |(property, value): &(String, String)| {
            Some(Word { base: self.class_for(property, value, like)?, sets: longhands(property) })
        };
        all.iter().map(word).collect()
    }

    fn class_for(&self, property: &str, value: &str, like: &Name) -> Option<String> {
        let keyword = KEYWORDS.iter().find(|(own, ..)| *own == property).and_then(|(_, start, ends)| {
            let mut ends = ends.split(' ').map(|end| end.split_once('=').unwrap_or((end, end)));
            ends.find(|(own, _)| *own == value).map(|(_, end)| format!("{start}{end}"))
        });
        let spaced = SPACED.split(',').find_map(|pair| pair.strip_prefix(property)?.strip_prefix(' '));
        let is_recent = self.version > 3 && self.theme.minor != Some(0);
        let is_none = value == "none" || value == "initial";
        Some(match (property, value) {
            // A token is changed where it is defined, and quotes would end the attribute.
            _ if property.starts_with('-') || value.contains(['"', '\'', '`', '\\', '<', '{']) => {
                return None;
            }
            _ if keyword.is_some() => return keyword,
            _ if let Some(stem) = stem_of(property) => {
                let old = like.base.split_once('-').unwrap_or_default();
                let stem = if (stem, old.0) == ("text", "placeholder") { old.0 } else { stem };
                format!("{stem}-{}", self.spell_color(property, value, old.1))
            }
            _ if let Some(stem) = spaced => {
                match value.strip_prefix('-').map(|less| self.length(property, less)) {
                    Some(step) if !step.starts_with('[') => format!("-{stem}-{step}"),
                    _ => format!("{stem}-{}", self.length(property, value)),
                }
            }
            ("font-size", _) => match self.step("text", value) {
                Some(name) => format!("text-{name}"),
                None if self.px(value).is_some() => format!("text-{}", arbitrary(value)),
                None => format!("text-{}", arbitrary(&format!("length:{value}"))),
            },
            ("grid-template-columns", _) if is_none => "grid-cols-none".into(),
            ("grid-template-columns", _) => {
                format!("grid-cols-{}", columns(value).map_or(arbitrary(value), |count| count.to_string()))
            }
            ("grid-template-rows", _) => format!("grid-rows-{}", arbitrary(value)),
            ("grid-auto-rows", _) => format!("auto-rows-{}", arbitrary(value)),
            ("line-height", _) => format!("leading-{}", arbitrary(value)),
            ("z-index", _) => {
                let is_step = |index: u32| self.version > 3 || (index <= 50 && index.is_multiple_of(10));
                let is_named = value == "auto" || value.parse().is_ok_and(is_step);
                format!("z-{}", if is_named { value.into() } else { arbitrary(value) })
            }
            ("opacity", _) => format!("opacity-{}", number(value.parse::<f64>().ok()? * 100.0, 0)),
            ("overflow-wrap", "anywhere") if is_recent => "wrap-anywhere".into(),
            ("justify-content", "safe center") if is_recent => "justify-center-safe".into(),
            ("align-items", "safe center") if is_recent => "items-center-safe".into(),
            ("outline", "2px solid transparent") => {
                if self.version > 3 { "outline-hidden" } else { "outline-none" }.into()
            }
            ("filter", "invert(1)") => "invert".into(),
            ("transform" | "filter" | "backdrop-filter", _) if is_none => format!("{property}-none"),
            _ => arbitrary(&format!("{property}:{value}")),
        })
    }

    fn step<'a>(&'a self, scale: &'a str, length: &str) -> Option<&'a str> {
        let px = self.px(length)?;
        let is_it = |(_, value): &(&str, &str)| self.px(value).is_some_and(|own| (own - px).abs() < EPSILON);
        self.theme.scale(scale).find(is_it).map(|(name, _)| name)
    }

    /// What follows the stem.
    fn length(&self, property: &str, value: &str) -> String {
        let (is_limit, is_upright) =
            (property.starts_with("min-") || property.starts_with("max-"), property.ends_with("height"));
        let is_size = is_upright || property.ends_with("width");
        // Before 3.4, the limits of a size did not take the spacing scale.
        let is_old = self.version == 3 && self.theme.minor.is_some_and(|minor| minor < 4);
        let multiple = || {
            let times = self.px(value)? / self.px(self.theme.spacing.as_ref()?)?;
            (value.ends_with("rem") && times.fract() == 0.0).then(|| number(times, 0))
        };
        let named = match value {
            "initial" if property.starts_with("max-") => "none",
            "initial" if property.starts_with("margin") || property.starts_with("padding") => "0",
            "initial" | "auto" if is_limit => {
                if self.version > 3 {
                    "auto"
                } else {
                    "[auto]"
                }
            }
            "initial" | "auto" => "auto",
            "0" | "0px" => "0",
            "1px" if !is_limit => "px",
            "none" => "none",
            "100%" if !property.starts_with("padding") && !property.starts_with("margin") => "full",
            "50%" if !is_limit && (is_size || !property.contains(['p', 'm'])) => "1/2",
            "100vh" if is_upright => "screen",
            "100dvh" | "100svh" if is_upright && !is_old => &value[3..],
            "min-content" | "max-content" | "fit-content" if is_size => &value[..3],
            _ => {
                let container = self.step("container", value).filter(|_| property == "max-width");
                let step = container.or(self.step("spacing", value).filter(|_| !(is_old && is_limit)));
                return step.map(Into::into).or_else(multiple).unwrap_or_else(|| arbitrary(value));
            }
        };
        named.into()
    }

    /// In a sheet that no build adds to, a class is found by what it sets.
    fn among_served(&self, declarations: &[(String, String)], like: &Name) -> Option<Vec<Word>> {
        let spread = |declarations: &[(String, String)]| {
            let each = declarations.iter().flat_map(|(property, value)| {
                let value =
                    self.px(value).map_or(value.replace(' ', "").replace("0px", "0"), |px| number(px, 2));
                longhands(property).into_iter().map(move |longhand| (longhand, value.clone()))
            });
            each.collect::<Declarations>()
        };
        let (mut wanted, mut words) = (spread(declarations), Vec::new());
        let mut fitting: Vec<(Name, Declarations)> = (self.served.iter())
            .filter(|(_, served)| !served.declarations.is_empty())
            .map(|(class, served)| (class, spread(&served.declarations)))
            .filter(|(_, own)| own.iter().all(|one| wanted.contains(one)))
            .map(|(class, own)| (self.read_name(class), own))
            .filter(|(name, _)| (name.from, &name.variants) == (like.from, &like.variants))
            .collect();
        fitting.sort_by_key(|(name, own)| (std::cmp::Reverse(own.len()), name.base.len(), name.base.clone()));
        for (name, own) in fitting {
            if own.iter().all(|one| wanted.contains(one)) {
                wanted.retain(|one| !own.contains(one));
                words.push(Word {
                    base: name.base,
                    sets: own.into_iter().map(|(longhand, _)| longhand).collect(),
                });
            }
        }
        // A helper's colour reads an opacity that only it sets.
        if let [(property, value)] = declarations
            && let Some(stem) =
                stem_of(property).filter(|_| !wanted.is_empty() && like.from == 0 && like.variants.is_empty())
        {
            let (name, _) = self.colors(property).into_iter().find(|(_, own)| own == value)?;
            return Some(vec![Word { base: format!("{stem}-{name}"), sets: longhands(property) }]);
        }
        wanted.is_empty().then_some(words)
    }
}
