use pageglass_model::Failure;
use pageglass_model::text::shorten;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Past this, a result is cut, and comes back as text.
const MAX_RESULT_CHARACTERS: usize = 1_000_000;

/// Run JavaScript in the page's own world, and return its awaited value
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Eval {
    /// As in the console
    #[arg(required = true, allow_hyphen_values = true)]
    #[serde(alias = "script")]
    expression: Option<String>,
}

/// Runs a script in the chosen frame, unless a flow forbids that.
pub async fn run_script(script: &str, session: &mut Session) -> Result<Value, Failure> {
    if session.limits.forbids_scripts {
        return Err(
            Failure::new("this flow may not run scripts", "Allow it with \"allow_eval\": true.").blocking()
        );
    }
    let tab = session.tab()?;
    tab.page.tab().run_script(&tab.scope.frame, script).await?.map_err(|thrown| {
        Failure::new(
            format!("the script threw {}", thrown.message),
            "Correct it. What ran before that line has had its effect.",
        )
    })
}

impl Verb for Eval {
    const NAME: &'static str = "eval";
    const ALIASES: &'static [&'static str] = &["js", "execute"];

    fn prepare(&mut self) -> Result<(), Failure> {
        let hint = "Give JavaScript, such as document.title.";
        self.expression.as_ref().map(drop).ok_or_else(|| Failure::new("eval needs an expression", hint))
    }

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let script = self.expression.as_deref().unwrap_or_default().trim();
        // As a statement, an object would be a block. A block is no valid expression, and is then run as it is.
        let mut result = Err(());
        if script.starts_with('{') && script.ends_with('}') {
            match run_script(&format!("({script})"), session).await {
                Err(failure) if failure.error.starts_with("the script threw SyntaxError: Unexpected") => {}
                outcome => result = Ok(outcome?),
            }
        }
        let result = match result {
            Ok(value) => value,
            Err(()) => run_script(script, session).await?,
        };
        let text = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
        let mut answer = Answer::default();
        match text.len() > MAX_RESULT_CHARACTERS {
            true => answer.set("result", shorten(&text, MAX_RESULT_CHARACTERS)).set("truncated", true),
            false => answer.set("result", &result),
        };
        for line in text.split('\n').take(2000) {
            answer.say(Tone::Plain, line);
        }
        Ok(answer)
    }
}
