mod presets;
mod values;

use std::time::Duration;

use pageglass_engine::Error;
use pageglass_engine::engine::Emulation;
use pageglass_model::{Failure, Viewport};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::action::sent;
use pageglass_session::arguments::scalar_text;
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// For another tab to take its new size, which one that hangs never does.
const OTHER_TAB_PATIENCE: Duration = Duration::from_secs(2);

/// Emulate a device, a network or a place in every tab. Alone, it says what is in force
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Emulate {
    /// A device, a size such as 390x844, status or reset
    #[arg(value_name = "WHAT", num_args = 0..=2)]
    #[serde(rename = "action", deserialize_with = "pageglass_session::arguments::one_or_many")]
    #[schemars(skip)]
    words: Vec<String>,

    /// Such as iPhone 15, Pixel 7, iPad or desktop
    #[arg(long)]
    device: Option<String>,

    // A name for a device that is given by its measures.
    #[arg(long, hide = true)]
    #[schemars(skip)]
    label: Option<String>,

    /// Such as 390x844
    #[arg(long, value_name = "WxH")]
    #[serde(alias = "size", deserialize_with = "values::numbers")]
    viewport: Option<String>,

    /// The viewport's width
    #[arg(long, value_name = "PX")]
    width: Option<u32>,

    /// The viewport's height
    #[arg(long, value_name = "PX")]
    height: Option<u32>,

    /// portrait or landscape
    #[arg(long)]
    orientation: Option<String>,

    /// Device pixels to a CSS pixel
    #[arg(long, aliases = ["dpr", "device-scale", "device-scale-factor"], value_name = "N")]
    #[serde(alias = "dpr", alias = "device_scale", alias = "device_scale_factor")]
    scale: Option<f64>,

    /// Obey the viewport meta tag, and zoom out on overflow
    #[arg(long, num_args = 0..=1, default_missing_value = "true", require_equals = true, value_name = "BOOL")]
    mobile: Option<bool>,

    /// Have a touch screen
    #[arg(long, num_args = 0..=1, default_missing_value = "true", require_equals = true, value_name = "BOOL")]
    touch: Option<bool>,

    /// The user agent
    #[arg(long, value_name = "TEXT")]
    user_agent: Option<String>,

    /// offline, slow-3g, fast-3g, 4g or none
    #[arg(long)]
    #[serde(alias = "network_conditions")]
    network: Option<String>,

    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "true")]
    #[schemars(skip)]
    offline: Option<bool>,

    /// Milliseconds that a response takes at least
    #[arg(long, value_name = "MS")]
    #[serde(alias = "latency_ms")]
    latency: Option<f64>,

    /// The download rate, in kbit/s
    #[arg(long, value_name = "N")]
    download_kbps: Option<f64>,

    /// The upload rate, in kbit/s
    #[arg(long, value_name = "N")]
    upload_kbps: Option<f64>,

    /// How many times slower the CPU is, 1 to 20
    #[arg(long, aliases = ["cpu-slowdown", "cpu-throttling"], value_name = "N")]
    #[serde(alias = "cpu_slowdown", alias = "cpu_throttling", alias = "cpu_throttling_rate")]
    cpu: Option<f64>,

    /// Such as 48.14,11.58
    #[arg(long, alias = "geo", value_name = "LAT,LON", allow_hyphen_values = true)]
    #[serde(alias = "geo", deserialize_with = "values::numbers")]
    geolocation: Option<String>,

    #[arg(long, hide = true, allow_negative_numbers = true)]
    #[schemars(skip)]
    latitude: Option<f64>,

    #[arg(long, hide = true, allow_negative_numbers = true)]
    #[schemars(skip)]
    longitude: Option<f64>,

    /// dark or light
    #[arg(long, aliases = ["colour-scheme", "theme"], value_name = "SCHEME")]
    #[serde(alias = "colour_scheme", alias = "colorScheme", alias = "color-scheme", alias = "theme")]
    color_scheme: Option<String>,

    /// reduce or no-preference
    #[arg(long, num_args = 0..=1, default_missing_value = "reduce", value_name = "PREFERENCE")]
    #[serde(alias = "reducedMotion", alias = "reduced-motion", deserialize_with = "scalar_text")]
    reduced_motion: Option<String>,

    /// Such as de-DE
    #[arg(long)]
    locale: Option<String>,

    /// Such as Europe/Berlin
    #[arg(long, alias = "time-zone", value_name = "ZONE")]
    #[serde(alias = "time_zone", alias = "timezone_id", alias = "timezoneId")]
    timezone: Option<String>,

    /// End all emulation first
    #[arg(long, alias = "clear")]
    #[serde(alias = "clear")]
    reset: bool,
}

fn is_set(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false)) && *value != json!([])
}

fn status(emulation: &Emulation) -> Answer {
    let mut fields = json!(emulation).as_object().cloned().unwrap_or_default();
    fields.retain(|_, value| is_set(value));
    let mut answer = Answer::default();
    for (key, value) in &fields {
        let shown = match (key.as_str(), value) {
            ("viewport", _) => format!("{}x{}", value["width"], value["height"]),
            (_, Value::String(text)) => text.clone(),
            (_, Value::Object(parts)) => {
                let set = parts.iter().filter(|(_, part)| is_set(part));
                set.map(|(name, part)| format!("{name} {part}")).collect::<Vec<_>>().join(", ")
            }
            _ => value.to_string(),
        };
        answer.say(Tone::Plain, format!("{key}: {shown}"));
    }
    if fields.is_empty() {
        answer.say(Tone::Plain, "nothing is emulated");
    }
    answer.set("emulation", fields);
    answer
}

impl Emulate {
    fn changes_anything(&self) -> bool {
        let switches = [self.mobile, self.touch, self.offline];
        switches.iter().any(Option::is_some)
            || json!(self).as_object().is_some_and(|all| all.values().any(is_set))
    }
}

impl Verb for Emulate {
    const NAME: &'static str = "emulate";

    fn prepare(&mut self) -> Result<(), Failure> {
        for word in std::mem::take(&mut self.words) {
            let slot = match word.as_str() {
                "status" | "device" | "viewport" | "set" => continue,
                "reset" => {
                    self.reset = true;
                    continue;
                }
                size if size.starts_with(|letter: char| letter.is_ascii_digit()) => &mut self.viewport,
                _ => &mut self.device,
            };
            if slot.replace(word).is_some() {
                return Err(Failure::new(
                    "the device or the size is given twice",
                    "Quote a name that has spaces.",
                ));
            }
        }
        self.applied_to(Emulation::default()).map(drop)
    }

    fn is_step(&self) -> bool {
        self.changes_anything()
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        if !self.changes_anything() {
            return Ok(status(&session.page().map(|page| page.tab().emulation()).unwrap_or_default()));
        }
        // A step leaves out what is false, which here turns something off.
        for (key, switch) in [("mobile", self.mobile), ("touch", self.touch), ("offline", self.offline)] {
            session.history.line.extend(switch.map(|is_on| (key.to_owned(), is_on.into())));
        }
        let page = context.open_page(session).await?;
        let new = self.applied_to(page.tab().emulation())?;
        page.tab().emulate(new.clone()).await.map_err(|error| match (&error, &self.timezone) {
            (Error::Protocol(cause), Some(zone)) if cause.contains("timezone") => values::unknown_zone(zone),
            _ => error.into(),
        })?;
        let viewport = new.viewport.unwrap_or(Viewport::DESKTOP);
        page.emulator().set_viewport(viewport).await?;
        for other in session.tabs.iter().filter(|tab| tab.id != session.current_tab()) {
            let _ =
                tokio::time::timeout(OTHER_TAB_PATIENCE, other.page.emulator().set_viewport(viewport)).await;
        }
        sent(page.driver().next_frame().await)?;
        let (mut answer, effects) =
            (status(&new), session.effects(context.workspace(), context.options.checks_verdicts).await);
        effects.tell(&mut answer);
        Ok(answer)
    }
}

/// With a network and a CPU as `emulate` names them.
pub fn slowed(usual: Emulation, network: Option<&str>, cpu: Option<f64>) -> Result<Emulation, Failure> {
    Emulate { network: network.map(str::to_owned), cpu, ..Emulate::default() }.applied_to(usual)
}
