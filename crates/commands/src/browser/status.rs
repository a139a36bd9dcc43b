use std::time::Duration;

use pageglass_engine::engine::Engine;
use pageglass_engine::orphans;
use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::browser::running_names;
use pageglass_session::command::{Command, Context};
use pageglass_session::launch::Launch;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// How long a command that is under way is waited for, before the tabs are left out.
const BUSY_AFTER: Duration = Duration::from_secs(1);

/// Say whether a browser is running, and what it has open
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {}

impl Command for Status {
    const NAME: &'static str = "status";
    const READ_ONLY: bool = true;
    const IGNORES_CONFIG: bool = true;
    type Output = Answer;

    fn uses_session(&self) -> bool {
        true
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let (mut answer, browser) = (Answer::default(), &context.browser);
        let session = tokio::time::timeout(BUSY_AFTER, context.session.lock()).await.ok();
        let engine = browser.running();
        let open = session.as_ref().filter(|_| engine.is_some());
        let state = json!({
            "browser": browser.name,
            "running": engine.is_some(),
            "version": engine.as_ref().map(|engine| engine.version()),
            "pid": engine.as_ref().and_then(|engine| engine.process_id()),
            "daemon_pid": browser.is_in_background().then(std::process::id),
            "busy": session.is_none().then_some(true),
            "tabs": session.as_ref().map(|_| open.map_or(0, |session| session.tabs.len())),
            "url": open.and_then(|session| Some(session.page().ok()?.url())),
        });
        tell(&mut answer, &state);
        if let Some(engine) = &engine {
            tell(&mut answer, &started_with(&browser.launch, &**engine));
        } else {
            tell(&mut answer, &json!({ "lockdown": browser.launch.lockdown.then_some(true) }));
        }
        crate::site::tell_config(context, &mut answer);
        let others: Vec<String> = running_names()
            .into_iter()
            .filter(|name| browser.name.as_ref().is_some_and(|own| own != name))
            .collect();
        if !others.is_empty() {
            answer.say(Tone::Faint, format!("other browsers: {}", others.join(", "))).set("others", others);
        }
        let mut listed = Vec::new();
        for orphan in orphans::find() {
            let line = format!("orphan={} pids={:?}", orphan.folder.display(), orphan.processes);
            answer.say(Tone::Bad, line);
            listed.push(json!({ "profile": orphan.folder.to_string_lossy(), "pids": orphan.processes }));
        }
        if !listed.is_empty() {
            answer.say(Tone::Faint, "`close --orphans` removes them");
        }
        answer.set("orphans", listed);
        Ok(match session {
            Some(session) => answer.redacted(&session.redactor()),
            None => answer,
        })
    }
}

fn started_with(launch: &Launch, engine: &dyn Engine) -> Value {
    json!({
        "lockdown": launch.lockdown.then_some(true),
        "headed": launch.headed.then_some(true),
        "stealth": launch.stealth.then_some(true),
        "proxy": engine.options().pages.egress.named_proxy(),
        "insecure": launch.insecure.then_some(true),
        "profile": launch.profile.as_ref().map(|path| path.to_string_lossy()),
        "storage_state": launch.storage_state.as_ref().map(|path| path.to_string_lossy()),
        "connect": launch.connect,
        "remote": launch.remote_origins(),
        "reuse_session": launch.reuse_session.then_some(true),
        "origin_policy": (launch.reuse_session || engine.options().locality.is_elsewhere()).then_some("off"),
    })
}

/// Those that are not null, as fields and as one line of `key=value`.
fn tell(answer: &mut Answer, facts: &Value) {
    let mut words = Vec::new();
    for (key, value) in facts.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        words.push(format!("{key}={}", value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
        answer.set(key, value);
    }
    if !words.is_empty() {
        answer.say(Tone::Plain, words.join(" "));
    }
}
