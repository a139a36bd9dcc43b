//! What a visual-qa.config.json says that a config of ours cannot.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::config::Capturing;
use pageglass_model::policy::Endpoint;
use pageglass_model::redact::MASK;
use pageglass_store::json_file::{JsonFile, items, words};
use serde_json::Value;
use url::Url;

use super::blame;

#[derive(Clone)]
pub struct Extras {
    pub storage: String,
    /// Besides loopback, the only hosts whose pages may be opened.
    pub(super) remote_hosts: Vec<String>,
    pub(crate) capturing: Capturing,
    pub(crate) browser: Browser,
    pub evidence: Evidence,
}

#[derive(Clone)]
pub struct Browser {
    pub headed: bool,
    pub program: Option<PathBuf>,
    pub start_limit: Option<Duration>,
}

/// What the tools give of a capture.
#[derive(Clone)]
pub struct Evidence {
    pub has_semantics: bool,
    pub has_aria: bool,
    pub max_elements: usize,
    pub max_text_length: usize,
    /// What stands for a secret.
    pub replacement: String,
}

impl Default for Evidence {
    fn default() -> Self {
        Self {
            has_semantics: true,
            has_aria: true,
            max_elements: 400,
            max_text_length: 160,
            replacement: MASK.into(),
        }
    }
}

/// Reads values by their pointers, and refuses those of the wrong kind by name.
struct Values<'a>(&'a JsonFile);

impl Values<'_> {
    fn refuse(&self, pointer: &str, predicate: &str, hint: &str) -> Failure {
        blame(self.0, pointer, Failure::new(format!("{} {predicate}", pointer[1..].replace('/', ".")), hint))
    }

    fn read<T>(
        &self,
        pointer: &str,
        kind: &str,
        parse: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, Failure> {
        let given = self.0.value.pointer(pointer).filter(|value| !value.is_null());
        let wrong = || self.refuse(pointer, &format!("must be {kind}"), "Correct it there.");
        given.map(|value| parse(value).ok_or_else(wrong)).transpose()
    }

    fn is_off(&self, pointer: &str) -> Result<bool, Failure> {
        Ok(self.read(pointer, "true or false", Value::as_bool)? == Some(false))
    }

    fn text(&self, pointer: &str) -> Result<Option<String>, Failure> {
        self.read(pointer, "text", |value| value.as_str().map(str::to_owned))
    }

    fn one_of(&self, pointer: &str, known: &[&str]) -> Result<Option<String>, Failure> {
        let name = |value: &Value| value.as_str().filter(|name| known.contains(name)).map(str::to_owned);
        self.read(pointer, &known.join(" or "), name)
    }

    fn count(&self, pointer: &str, range: RangeInclusive<u32>) -> Result<Option<usize>, Failure> {
        let kind = format!("a whole number from {} to {}", range.start(), range.end());
        let fits =
            |number: &f64| number.fract() == 0.0 && *number >= 0.0 && range.contains(&(*number as u32));
        self.read(pointer, &kind, |value| value.as_f64().filter(fits).map(|number| number as usize))
    }

    fn time(&self, pointer: &str, range: RangeInclusive<u32>) -> Result<Option<Duration>, Failure> {
        Ok(self.count(pointer, range)?.map(|ms| Duration::from_millis(ms as u64)))
    }

    /// Those that ask for what pageglass cannot do.
    fn check(&self) -> Result<(), Failure> {
        self.one_of("/browser/reducedMotion", &["reduce", "no-preference"])?;
        let (pointer, predicate, hint) = if self.is_off("/security/blockLinkLocal")? {
            (
                "/security/blockLinkLocal",
                "cannot be false: link-local addresses are always refused",
                "Leave it out.",
            )
        } else if self.one_of("/vision/adapter", &["none", "fake"])?.is_some_and(|name| name == "fake") {
            let hint = "Leave it out, and name a model in PAGEGLASS_VISION_MODEL; or give \"none\".";
            ("/vision/adapter", "cannot be \"fake\": pageglass makes up no reviews", hint)
        } else if self.is_off("/capture/viewportScreenshot")? && self.is_off("/capture/fullPage")? {
            let predicate = "and capture.fullPage cannot both be false: a capture is a picture";
            ("/capture/viewportScreenshot", predicate, "Turn one of them on.")
        } else {
            return Ok(());
        };
        Err(self.refuse(pointer, predicate, hint))
    }

    fn capturing(&self) -> Result<Capturing, Failure> {
        let attempts = self.count("/browser/stabilityAttempts", 1..=10)?;
        let pause = self.time("/browser/stabilityDelayMs", 0..=5000)?;
        let stability = (attempts.unwrap_or(3) as u32, pause.unwrap_or(Duration::from_millis(150)));
        Ok(Capturing {
            first_screen_only: self.is_off("/capture/fullPage")?,
            load_limit: self.time("/browser/navigationTimeoutMs", 1..=600_000)?,
            stability: (stability.0 > 1 && (attempts.is_some() || pause.is_some())).then_some(stability),
            max_axe_violations: self.count("/axe/maxViolations", 1..=2000)?,
            max_overlap_texts: self.count("/rules/maxSemanticElementsForOverlap", 1..=1000)?,
            ..Capturing::default()
        })
    }

    fn browser(&self) -> Result<Browser, Failure> {
        let channel = self.one_of("/browser/channel", &["chromium", "chrome", "msedge"])?;
        let program = self.text("/browser/executablePath")?.map(PathBuf::from);
        Ok(Browser {
            headed: self.is_off("/browser/headless")?,
            program: program.or_else(|| program_of(&channel?)),
            start_limit: self.time("/browser/launchTimeoutMs", 1..=600_000)?,
        })
    }

    fn evidence(&self) -> Result<Evidence, Failure> {
        let usual = Evidence::default();
        Ok(Evidence {
            has_semantics: !self.is_off("/capture/semantic")?,
            has_aria: !self.is_off("/capture/ariaSnapshot")?,
            max_elements: self.count("/capture/maxSemanticElements", 1..=2000)?.unwrap_or(usual.max_elements),
            max_text_length: self.count("/capture/maxTextLength", 1..=2000)?.unwrap_or(usual.max_text_length),
            replacement: self.text("/redaction/replacement")?.unwrap_or(usual.replacement),
        })
    }
}

/// Where its installer puts it. None for whichever Chromium is found.
fn program_of(channel: &str) -> Option<PathBuf> {
    let [linux, macos, windows] = match channel {
        "chrome" => ["google-chrome", "Google Chrome", r"Google\Chrome\Application\chrome.exe"],
        "msedge" => ["microsoft-edge", "Microsoft Edge", r"Microsoft\Edge\Application\msedge.exe"],
        _ => return None,
    };
    Some(match std::env::consts::OS {
        "macos" => format!("/Applications/{macos}.app/Contents/MacOS/{macos}").into(),
        "windows" => {
            let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"]
                .into_iter()
                .filter_map(std::env::var_os);
            roots
                .map(|root| PathBuf::from(root).join(windows))
                .find(|file| file.is_file())
                .unwrap_or(windows.into())
        }
        _ => linux.into(),
    })
}

impl Extras {
    pub(super) fn of(file: &JsonFile) -> Result<Self, Failure> {
        let (values, security) = (Values(file), &file.value["security"]);
        values.check()?;
        let hosts =
            items(&security["allowedHosts"]).iter().map(words).filter(|_| security["allowRemote"] == true);
        Ok(Self {
            storage: values.text("/storage/root")?.unwrap_or(".visual-qa".into()),
            remote_hosts: hosts.collect(),
            capturing: values.capturing()?,
            browser: values.browser()?,
            evidence: values.evidence()?,
        })
    }

    pub fn admit(&self, url: &Url) -> Result<(), Failure> {
        let host = url.host_str().unwrap_or_default();
        let is_listed = self.remote_hosts.iter().any(|own| own.eq_ignore_ascii_case(host));
        match is_listed || Endpoint::of(url).is_none_or(|endpoint| endpoint.is_loopback()) {
            true => Ok(()),
            false => {
                let hint =
                    "Set security.allowRemote in the visual-qa config, and list it in security.allowedHosts.";
                Err(Failure::new(format!("{host} is not on this machine, and is not allowed"), hint)
                    .blocking())
            }
        }
    }
}
