//! Reads a CSS colour in any notation, and writes another in the same one.

use std::ops::Range;

use color::{AlphaColor, ColorSpaceTag, DynamicColor, HueDirection, Srgb, parse_color};
use pageglass_model::color::{Rgb, Rgba};

/// The parts of `text[within]` between the separators that are in no brackets.
pub fn parts(text: &str, within: Range<usize>, separators: &str) -> Vec<Range<usize>> {
    let (mut found, mut start, mut depth) = (Vec::new(), within.start, 0_usize);
    for (at, letter) in text[within.clone()].char_indices() {
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0
                && separators.contains(if letter.is_ascii_whitespace() { ' ' } else { letter }) =>
            {
                found.push(start..within.start + at);
                start = within.start + at + 1;
            }
            _ => {}
        }
    }
    found.push(start..within.end);
    let trimmed = |part: Range<usize>| {
        let start = part.end - text[part.clone()].trim_start().len();
        start..start + text[part].trim().len()
    };
    found.into_iter().map(trimmed).filter(|part| !part.is_empty()).collect()
}

/// If `text[within]` is one call: the function's name in lower case, and where its arguments are.
pub fn call(text: &str, within: Range<usize>) -> Option<(String, Range<usize>)> {
    let (name, _) = text[within.clone()].strip_suffix(')')?.split_once('(')?;
    let is_one = parts(text, within.clone(), " ,").len() == 1;
    is_one.then(|| (name.to_ascii_lowercase(), within.start + name.len() + 1..within.end - 1))
}

/// An operand of `color-mix()`: where its colour is, and where its percentage is.
pub fn operand(text: &str, within: Range<usize>) -> Option<(Range<usize>, Option<Range<usize>>)> {
    let words = parts(text, within, " ");
    let is_share = |word: &&Range<usize>| text[(*word).clone()].ends_with('%');
    Some((words.iter().find(|word| !is_share(word))?.clone(), words.iter().find(is_share).cloned()))
}

/// A number or a percentage, as a share of 1.
pub fn share(text: &str) -> Option<f64> {
    text.strip_suffix('%').map_or(text.parse().ok(), |number| Some(number.parse::<f64>().ok()? / 100.0))
}

/// The colour of a value that has no `var()`, as it is on an sRGB screen.
pub fn evaluate(value: &str, is_dark: bool) -> Option<Rgba> {
    let [red, green, blue, alpha] = mixed(value.trim(), is_dark, 0)?.to_alpha_color::<Srgb>().components;
    let level = |channel: f32| (f64::from(channel).clamp(0.0, 1.0) * 255.0).round();
    let color = [level(red), level(green), level(blue), f64::from(alpha).clamp(0.0, 1.0)];
    color.iter().all(|channel| channel.is_finite()).then_some(Rgba(color))
}

const MAX_NESTING: usize = 8;

fn mixed(value: &str, is_dark: bool, depth: usize) -> Option<DynamicColor> {
    let inner = |span: &Range<usize>| {
        (depth < MAX_NESTING).then(|| mixed(&value[span.clone()], is_dark, depth + 1))?
    };
    let Some((name, arguments)) = call(value, 0..value.len()) else {
        // The library lacks the names that are spelt "grey".
        return parse_color(&value.replace("grey", "gray")).ok();
    };
    match (name.as_str(), &parts(value, arguments, ",")[..]) {
        ("light-dark", [light, dark]) => inner(if is_dark { dark } else { light }),
        ("color-mix", [method, one, other]) => {
            let space = match value[method.clone()].split_whitespace().nth(1)? {
                "hsl" => ColorSpaceTag::Hsl,
                "hwb" => ColorSpaceTag::Hwb,
                name => name.parse().ok()?,
            };
            let [(one, first), (other, second)] =
                [operand(value, one.clone())?, operand(value, other.clone())?];
            let [first, second] = [first, second].map(|span| share(&value[span?]));
            let first = first.or(second.map(|second| 1.0 - second)).unwrap_or(0.5);
            let total = first + second.unwrap_or(1.0 - first);
            let blend = inner(&one)?.interpolate(inner(&other)?, space, HueDirection::Shorter);
            Some(blend.eval((1.0 - first / total) as f32).multiply_alpha(total.min(1.0) as f32))
        }
        _ => parse_color(value).ok(),
    }
}

fn converted(Rgba([red, green, blue, _]): Rgba, space: ColorSpaceTag) -> [f64; 3] {
    let srgb = [red / 255.0, green / 255.0, blue / 255.0, 1.0].map(|channel| channel as f32);
    let [one, two, three, _] =
        DynamicColor::from_alpha_color(AlphaColor::<Srgb>::new(srgb)).convert(space).components;
    [one, two, three].map(f64::from)
}

/// Lightness from 0 to 1, and the two axes of hue.
pub fn oklab(color: Rgba) -> [f64; 3] {
    converted(color, ColorSpaceTag::Oklab)
}

/// None outside sRGB.
pub fn from_oklab(lab: [f64; 3]) -> Option<Rgb> {
    let srgb = ColorSpaceTag::Oklab.convert(ColorSpaceTag::Srgb, lab.map(|channel| channel as f32));
    let is_inside = srgb.iter().all(|channel| (-0.002..=1.002).contains(channel));
    is_inside.then(|| Rgb(srgb.map(|channel| (channel * 255.0).round() as u8)))
}

/// With no more digits than it needs.
pub fn number(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    let short = if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if short == "-0" { "0".into() } else { short.into() }
}

/// `color` in the notation of `written`, and no more than `tolerance` off in any channel if that can be.
/// A channel or an alpha that is a `var()` stays.
pub fn respell(written: &str, color: Rgba, tolerance: u8) -> String {
    let Some((name, arguments)) = call(written, 0..written.len()) else { return hex(written, color) };
    // Which channel is the lightness, and what 100% is of each.
    let (space, lightness, full) = match name.as_str() {
        "rgb" | "rgba" => (ColorSpaceTag::Srgb, 0, [255.0; 3]),
        "hsl" | "hsla" => (ColorSpaceTag::Hsl, 2, [360.0, 100.0, 100.0]),
        "oklch" => (ColorSpaceTag::Oklch, 0, [1.0, 0.4, 360.0]),
        "oklab" => (ColorSpaceTag::Oklab, 0, [1.0, 0.4, 0.4]),
        "lch" => (ColorSpaceTag::Lch, 0, [100.0, 150.0, 360.0]),
        "lab" => (ColorSpaceTag::Lab, 0, [100.0, 125.0, 125.0]),
        _ => return hex("", color),
    };
    let spans = parts(written, arguments, " ,/");
    if !(3..=4).contains(&spans.len()) {
        return hex("", color);
    }
    let [red, green, blue, alpha] = color.0;
    let levels = if space == ColorSpaceTag::Srgb { [red, green, blue] } else { converted(color, space) };
    let spelt = |channels: &[usize], more_digits: usize| {
        let mut text = written.to_owned();
        for (at, span) in spans.iter().enumerate().rev() {
            let old = &written[span.clone()];
            let (level, full) = if at == 3 { (alpha, 1.0) } else { (levels[at], full[at]) };
            let is_kept = if at == 3 {
                share(old).is_some_and(|old| (old - alpha).abs() < 0.003)
            } else {
                !channels.contains(&at)
            };
            let new = match old {
                _ if is_kept || old.contains('(') => continue,
                _ if old.ends_with('%') => number(level / full * 100.0, more_digits) + "%",
                _ if old.ends_with("deg") => number(level, more_digits) + "deg",
                _ => number(level, more_digits + if full <= 1.0 { 2 } else { 0 }),
            };
            text.replace_range(span.clone(), &new);
        }
        text
    };
    let is_near = |text: &String| {
        evaluate(text, false).is_some_and(|read| opaque(read).difference(opaque(color)) <= tolerance)
    };
    let ladder = (0..3).flat_map(|digits| {
        [&[lightness][..], &[lightness, 1], &[0, 1, 2]].map(|channels| spelt(channels, digits))
    });
    ladder
        .into_iter()
        .find(is_near)
        .unwrap_or_else(|| spelt(&[0, 1, 2], usize::from(space != ColorSpaceTag::Srgb)))
}

/// `name`, which stands for the colour `old`, mixed with the least black or white that gives it the contrast of `new`.
pub fn mix_like(name: &str, old: &str, new: &str) -> Option<String> {
    let solid = |value| evaluate(value, false).filter(|color| color.alpha() == 1.0).map(opaque);
    let (old, new) = (solid(old)?, solid(new)?);
    let (with, sign) = if new.luminance() < old.luminance() { ("black", -1.0) } else { ("white", 1.0) };
    let mix = |color: &str, percent: usize| format!("color-mix(in srgb, {color} {percent}%, {with})");
    let reaches = |&percent: &usize| {
        let mixed = evaluate(&mix(&old.to_string(), percent), false);
        mixed.is_some_and(|mixed| (opaque(mixed).luminance() - new.luminance()) * sign >= 0.0)
    };
    // With less than half of it, it is another colour.
    (50..100).rev().find(reaches).map(|percent| mix(name, percent))
}

/// None unless both are colours. A compiler that converts one may round it another way.
pub fn is_same_color(one: &str, other: &str) -> Option<bool> {
    let (one, other) = (evaluate(one, false)?, evaluate(other, false)?);
    Some(opaque(one).difference(opaque(other)) <= 1 && (one.alpha() - other.alpha()).abs() < 0.01)
}

pub fn opaque(Rgba([red, green, blue, _]): Rgba) -> Rgb {
    Rgb([red, green, blue].map(|channel| channel.round() as u8))
}

fn hex(written: &str, color: Rgba) -> String {
    let text = match opaque(color).to_string() {
        digits if color.alpha() < 1.0 => format!("{digits}{:02x}", (color.alpha() * 255.0).round() as u8),
        digits if digits == "#ffffff" || digits == "#000000" => digits[..4].to_owned(),
        digits => digits,
    };
    let is_upper = written.starts_with('#') && written.contains(|letter: char| letter.is_ascii_uppercase());
    if is_upper { text.to_ascii_uppercase() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(value: &str, is_dark: bool) -> Option<String> {
        evaluate(value, is_dark).map(|color| hex("", color))
    }

    #[test]
    fn mixes_and_schemes_are_worked_out() {
        assert_eq!(read("hsl(0 100% 50% / 50%)", false).as_deref(), Some("#ff000080"));
        assert_eq!(read("color-mix(in srgb, red 60%, black)", false).as_deref(), Some("#990000"));
        assert_eq!(read("color-mix(in oklab, #fff 20%, transparent)", false).as_deref(), Some("#ffffff33"));
        assert_eq!(read("grey", false).as_deref(), Some("#808080"));
        assert_eq!(read("light-dark(red, rgb(0, 0, 255))", true).as_deref(), Some("#0000ff"));
        for value in ["", "var(--a)", "color-mix(in srgb, red 0%, blue 0%)", "light-dark(red)", ")(", "é()"]
        {
            assert_eq!(read(value, false), None, "{value}");
        }
    }

    #[test]
    fn a_colour_is_written_as_the_old_one_was() {
        let slate = Rgba([100.0, 116.0, 139.0, 1.0]);
        for (written, new) in [
            ("#AAB", "#64748B"),
            ("gray", "#64748b"),
            ("rgb(1,2,3)", "rgb(100,116,139)"),
            ("rgb(1 2 3 / var(--o, 1))", "rgb(100 116 139 / var(--o, 1))"),
            ("rgba(1, 2, 3, .5)", "rgba(100, 116, 139, 1)"),
            ("hsl(215deg 16% 70%)", "hsl(215deg 16% 47%)"),
            ("hsl(var(--hue), 16%, 70%)", "hsl(var(--hue), 16.3%, 46.9%)"),
            ("oklch(0.7 0.04 257)", "oklch(0.55 0.04 257)"),
        ] {
            assert_eq!(respell(written, slate, 2), new);
        }
        assert_eq!(evaluate(&respell("oklch(70% 0.2 20)", slate, 0), false), Some(slate));
    }
}
