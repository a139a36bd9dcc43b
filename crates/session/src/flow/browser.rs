//! The browser that a DevTools runner's flow asks for in `target.devtools`.

use pageglass_engine::cdp::DebuggingAddress;
use pageglass_model::Failure;
use pageglass_store::json_file::{nearest_key, words};
use serde_json::Value;

use crate::command::Context;
use crate::launch::Launch;

const KEYS: [&str; 3] = ["headless", "browserUrl", "reuseExistingBrowserSession"];
const URL_KEY: &str = "target.devtools.browserUrl";

#[derive(Default)]
pub struct WantedBrowser {
    /// As `--connect` takes it.
    connect: Option<String>,
    headed: bool,
}

impl WantedBrowser {
    pub fn of(devtools: &Value) -> Result<Self, Failure> {
        for (key, value) in devtools.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            if !KEYS.contains(&key.as_str()) {
                return Err(Failure::new(
                    format!("target.devtools has no key {key:?}"),
                    nearest_key(key, &KEYS),
                ));
            }
            if key != "browserUrl" && !value.is_boolean() {
                return Err(Failure::new(
                    format!("target.devtools.{key} must be true or false"),
                    "Correct it.",
                ));
            }
        }
        if devtools["reuseExistingBrowserSession"] == true {
            return Err(Failure::new(
                "a flow cannot set target.devtools.reuseExistingBrowserSession: that session cannot be held to the flow's origins",
                "Leave it out, and bring the login with --storage-state.",
            ));
        }
        let connect = Some(&devtools["browserUrl"]).filter(|url| !url.is_null()).map(words);
        connect.as_deref().map(DebuggingAddress::parse).transpose().map_err(by_its_key)?;
        // It is about a browser that is started for the flow.
        Ok(Self { headed: devtools["headless"] == false && connect.is_none(), connect })
    }

    /// None if the caller's browser will do. The caller's own `--connect` wins, as its other flags do.
    pub fn launch(&self, context: &Context) -> Result<Option<Launch>, Failure> {
        let running = &context.browser.launch;
        let (key, flag) = match self {
            _ if running.connect.is_some() => return Ok(None),
            Self { connect: Some(_), .. } => (URL_KEY, "--connect"),
            Self { headed: true, .. } if !running.headed => ("target.devtools.headless", "--headed"),
            _ => return Ok(None),
        };
        // Whoever starts a server chooses its browser, and a file that an agent wrote does not.
        if context.workspace().is_confined {
            let error = format!("{key} needs {flag}, which this server was not started with");
            return Err(Failure::new(
                error,
                format!("Start it with {flag}, or run the flow on the command line."),
            ));
        }
        let headed = self.headed || running.headed;
        let launch = Launch { connect: self.connect.clone(), headed, profile: None, ..running.clone() };
        launch.remote_addresses().and(launch.options()).map_err(by_its_key)?;
        Ok(Some(launch))
    }
}

fn by_its_key(failure: Failure) -> Failure {
    Failure { error: failure.error.replace("--connect", URL_KEY), ..failure }
}
