//! Reads and checks what `emulate` was given.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use pageglass_engine::engine::{Emulation, Position, Throttling};
use pageglass_model::text::pattern;
use pageglass_model::{Failure, Viewport};
use regex::Regex;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Emulate, presets};

const SIDES: RangeInclusive<f64> = 1.0..=10_000.0;
const DEFAULT_ACCURACY: f64 = 10.0;

static LANGUAGE_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern("^[A-Za-z]{2,3}(-[A-Za-z]{4})?(-([A-Za-z]{2}|[0-9]{3}))?(-[A-Za-z0-9]{5,8})?$"));

/// Reads `390x844` or `48.1,11.6` where a caller gave the numbers in a list or an object.
pub fn numbers<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    const ORDER: [&str; 8] = ["width", "height", "latitude", "lat", "longitude", "lon", "lng", "accuracy"];
    let joined = |items: Vec<&Value>| items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        Value::Array(items) => Ok(Some(joined(items.iter().collect()))),
        Value::Object(fields) if fields.keys().all(|key| ORDER.contains(&key.as_str())) => {
            Ok(Some(joined(ORDER.iter().filter_map(|key| fields.get(*key)).collect())))
        }
        _ => Err(serde::de::Error::custom("expected text such as 390x844 or 48.14,11.58")),
    }
}

fn within(name: &str, number: f64, range: RangeInclusive<f64>) -> Result<f64, Failure> {
    let hint = format!("Give {} to {}.", range.start(), range.end());
    range
        .contains(&number)
        .then_some(number)
        .ok_or_else(|| Failure::new(format!("{name} {number} is out of range"), hint))
}

fn split(text: &str) -> Vec<f64> {
    let numbers: Option<_> = text.split(['x', 'X', '×', ',']).map(|part| part.trim().parse().ok()).collect();
    numbers.unwrap_or_default()
}

/// `none` gives the setting back to the browser.
fn unless_none<T>(text: &str, read: impl FnOnce(&str) -> Result<T, Failure>) -> Result<Option<T>, Failure> {
    if matches!(text, "none" | "auto" | "default") { Ok(None) } else { read(text).map(Some) }
}

fn malformed<T>(text: &str, what: &str, example: &str) -> Result<T, Failure> {
    Err(Failure::new(format!("{text:?} is not {what}"), format!("Give {example}.")))
}

fn position(text: &str) -> Result<Position, Failure> {
    let (latitude, longitude, accuracy) = match split(text)[..] {
        [latitude, longitude] => (latitude, longitude, DEFAULT_ACCURACY),
        [latitude, longitude, accuracy] => (latitude, longitude, accuracy),
        _ => return malformed(text, "a position", "latitude and longitude, such as 48.14,11.58"),
    };
    Ok(Position {
        latitude: within("latitude", latitude, -90.0..=90.0)?,
        longitude: within("longitude", longitude, -180.0..=180.0)?,
        accuracy: within("accuracy", accuracy, 0.0..=1e7)?,
    })
}

impl Emulate {
    /// What is in force once these arguments are added to `old`.
    pub(super) fn applied_to(&self, old: Emulation) -> Result<Emulation, Failure> {
        let mut new = if self.reset { Emulation::default() } else { old };
        if let Some(name) = &self.device {
            new = presets::with_device(name, new)?;
        }
        self.set_screen(&mut new)?;
        self.set_speed(&mut new)?;
        self.set_surroundings(&mut new)?;
        Ok(new)
    }

    fn set_screen(&self, new: &mut Emulation) -> Result<(), Failure> {
        let present = new.viewport.unwrap_or(Viewport::DESKTOP);
        let (width, height) = match self.viewport.as_deref().map(|text| (text, split(text))) {
            None => {
                (self.width.unwrap_or(present.width).into(), self.height.unwrap_or(present.height).into())
            }
            Some((_, sides)) if sides.len() == 2 && self.width.or(self.height).is_none() => {
                (sides[0], sides[1])
            }
            Some((text, _)) => {
                return malformed(text, "a viewport", "one such as 390x844, or width and height");
            }
        };
        let (width, height) =
            (within("width", width, SIDES)? as u32, within("height", height, SIDES)? as u32);
        let (width, height) = match self.orientation.as_deref() {
            None => (width, height),
            Some("portrait") => (width.min(height), width.max(height)),
            Some("landscape") => (width.max(height), width.min(height)),
            Some(other) => return malformed(other, "an orientation", "portrait or landscape"),
        };
        new.scale = self.scale.map(|scale| within("scale", scale, 0.25..=5.0)).transpose()?.or(new.scale);
        (new.mobile, new.touch) = (self.mobile.unwrap_or(new.mobile), self.touch.unwrap_or(new.touch));
        new.device = self.label.clone().or(new.device.take());
        let viewport = Viewport { width, height };
        if viewport != present || new.scale.is_some() || new.mobile || new.touch {
            new.viewport = Some(viewport);
        }
        if let Some(agent) = &self.user_agent {
            new.user_agent =
                unless_none(agent, |agent| match agent.is_empty() || agent.contains(char::is_control) {
                    true => malformed(agent, "a user agent", "one line of text"),
                    false => Ok(agent.to_owned()),
                })?;
        }
        Ok(())
    }

    fn set_speed(&self, new: &mut Emulation) -> Result<(), Failure> {
        if let Some(name) = &self.network {
            new.network = presets::network(name)?;
        }
        let old = new.network.unwrap_or_default();
        let rate = |name, kbps: Option<f64>| kbps.map(|kbps| within(name, kbps, 1.0..=1e7)).transpose();
        let throttling = Throttling {
            offline: self.offline.unwrap_or(old.offline),
            latency_ms: within("latency", self.latency.unwrap_or(old.latency_ms), 0.0..=60_000.0)?,
            download_kbps: rate("download_kbps", self.download_kbps)?.or(old.download_kbps),
            upload_kbps: rate("upload_kbps", self.upload_kbps)?.or(old.upload_kbps),
        };
        new.network = Some(throttling).filter(|throttling| *throttling != Throttling::default());
        if let Some(slowdown) = self.cpu {
            new.cpu = Some(within("cpu", slowdown, 1.0..=20.0)?).filter(|slowdown| *slowdown > 1.0);
        }
        Ok(())
    }

    fn set_surroundings(&self, new: &mut Emulation) -> Result<(), Failure> {
        match (&self.geolocation, self.latitude, self.longitude) {
            (None, None, None) => {}
            (Some(text), None, None) => new.geolocation = unless_none(text, position)?,
            (None, Some(north), Some(east)) => new.geolocation = Some(position(&format!("{north},{east}"))?),
            _ => {
                return Err(Failure::new(
                    "the position is not given once",
                    "Give geolocation as 48.14,11.58.",
                ));
            }
        }
        if let Some(scheme) = &self.color_scheme {
            new.color_scheme = unless_none(scheme, |scheme| match scheme {
                "dark" | "light" => Ok(scheme.to_owned()),
                other => malformed(other, "a colour scheme", "dark, light or none"),
            })?;
        }
        if let Some(motion) = &self.reduced_motion {
            new.reduced_motion = unless_none(motion, |motion| match motion {
                "reduce" | "true" | "on" => Ok("reduce".to_owned()),
                "no-preference" | "false" | "off" => Ok("no-preference".to_owned()),
                other => malformed(other, "a motion preference", "reduce, no-preference or none"),
            })?;
        }
        if let Some(locale) = &self.locale {
            new.locale = unless_none(&locale.replace('_', "-"), |tag| match LANGUAGE_TAG.is_match(tag) {
                true => Ok(tag.to_owned()),
                false => malformed(tag, "a locale", "a language tag such as de-DE"),
            })?;
        }
        if let Some(zone) = &self.timezone {
            new.timezone = unless_none(zone, |zone| match zone.is_empty() {
                true => Err(unknown_zone(zone)),
                false => Ok(zone.to_owned()),
            })?;
        }
        Ok(())
    }
}

pub fn unknown_zone(zone: &str) -> Failure {
    Failure::new(format!("{zone:?} is not a time zone"), "Give an IANA name such as Europe/Berlin.")
}
