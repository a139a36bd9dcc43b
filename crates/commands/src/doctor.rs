use pageglass_engine::discover::System;
use pageglass_model::policy::Policy;
use pageglass_model::{Failure, Viewport};
use pageglass_page::Page;
use pageglass_report::text::{Text, Tone};
use pageglass_report::{Exit, Output};
use pageglass_session::command::{Command, Context, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Check the browser, the fonts and the store, and say how to install what is missing
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Doctor {}

pub struct Checkup(Vec<Check>);

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    /// Nothing can be audited without it.
    required: bool,
    detail: String,
    hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

impl Check {
    fn of(name: &'static str, required: bool, outcome: Result<String, Failure>) -> Self {
        match outcome {
            Ok(detail) => Self { name, ok: true, required, detail, hint: None, path: None },
            Err(Failure { error, hint, .. }) => {
                Self { name, ok: false, required, detail: error, hint: Some(hint), path: None }
            }
        }
    }
}

impl Command for Doctor {
    const NAME: &'static str = "doctor";
    const TOOL: Tool = Tool::Never;
    const IGNORES_CONFIG: bool = true;
    type Output = Checkup;

    async fn run(self, context: &Context) -> Result<Checkup, Failure> {
        let browser = browser(context).await;
        let fonts =
            if browser.is_ok() { Some(Check::of("fonts", false, fonts(context).await)) } else { None };
        let running = context.browser.running().and_then(|engine| engine.options().program.clone());
        let path = running.map(|program| program.display().to_string());
        let checks = [
            Some(Check { path, ..Check::of(context.engine_name().name(), true, browser) }),
            fonts,
            Some(Check::of("store", true, store(context))),
        ];
        Ok(Checkup(checks.into_iter().flatten().collect()))
    }
}

async fn browser(context: &Context) -> Result<String, Failure> {
    if let Some(address) = &context.browser.launch.connect {
        return Ok(format!("{} at {address}", context.engine().await?.version()));
    }
    if let Some(origins) = context.browser.launch.remote_origins() {
        let engine = context.engine().await?;
        let place = match engine.options().locality.is_elsewhere() {
            true => "elsewhere: no origin policy, file targets, downloads or uploads",
            false => "on this machine's network",
        };
        return Ok(format!("{} from {origins}, {place}", engine.version()));
    }
    let way = System::current().way_to_install(context.engine_name());
    let engine = context.engine().await.map_err(|failure| match &failure.hint {
        hint if hint.contains("pageglass doctor") => Failure { hint: format!("{way}."), ..failure },
        hint if hint.contains(&way) || hint.contains("sandbox") => failure,
        hint => Failure { hint: format!("{hint} {way}."), ..failure },
    })?;
    let program = engine.options().program.clone().unwrap_or_default();
    Ok(format!("{} at {}", engine.version(), program.display()))
}

/// Most pages fall back to Arial or Helvetica. With a wider stand-in, text wraps where no visitor sees it wrap.
async fn fonts(context: &Context) -> Result<String, Failure> {
    let engine = context.engine().await?;
    let is_elsewhere = engine.options().locality.is_elsewhere();
    let policy = if is_elsewhere { Policy::default() } else { Policy::lockdown(Vec::new()) };
    let page = Page::open(&*engine, policy, Viewport::PHONE).await?;
    match page.inspector().has_arial_metrics().await? {
        true => Ok("Arial, or a font with its metrics".into()),
        false => Err(Failure::new(
            "no font has Arial's metrics, so text wraps differently than for most visitors",
            System::current().way_to_fonts(),
        )),
    }
}

fn store(context: &Context) -> Result<String, Failure> {
    let store = context.store();
    let nearest = store.root().ancestors().find(|folder| folder.exists()).unwrap_or(store.root());
    tempfile::tempfile_in(nearest).map_err(|error| store.unwritable(&error))?;
    Ok(format!(
        "{} ({})",
        store.root().display(),
        pageglass_model::text::counted(store.run_ids().len(), "run")
    ))
}

impl Output for Checkup {
    fn json(&self) -> Value {
        let mut json = json!({ "ok": self.exit() == Exit::Done, "version": env!("CARGO_PKG_VERSION"), "checks": self.0 });
        if let Some(check) = self.0.iter().find(|check| check.required && !check.ok) {
            (json["error"], json["hint"]) = (json!(check.detail), json!(check.hint));
        }
        json
    }

    fn text(&self, _budget: usize) -> Text {
        let mut text = Text::default();
        for check in &self.0 {
            let (tone, state) = if check.ok { (Tone::Good, "found  ") } else { (Tone::Bad, "missing") };
            text.add(tone, state)
                .add(Tone::Strong, format!(" {:<9}", check.name))
                .line(Tone::Plain, &check.detail);
            if let Some(hint) = &check.hint {
                text.line(Tone::Plain, format!("{:17}{hint}", ""));
            }
        }
        text
    }

    fn exit(&self) -> Exit {
        if self.0.iter().all(|check| check.ok || !check.required) { Exit::Done } else { Exit::CouldNotCheck }
    }
}
