use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const TOP: &str = "main";

/// Keep selectors, inspect and eval to one frame, until `frame main`
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Frame {
    /// The frame element's uid or selector, looked for in the present frame; or main
    #[arg(required = true)]
    #[serde(alias = "selector", alias = "uid")]
    target: Option<String>,
}

impl Verb for Frame {
    const NAME: &'static str = "frame";

    fn prepare(&mut self) -> Result<(), Failure> {
        let hint = "Give the frame element's uid or selector, or main.";
        self.target.as_ref().map(drop).ok_or_else(|| Failure::new("frame needs a target", hint))
    }

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let (page, target) = (session.page()?, self.target.as_deref().unwrap_or(TOP));
        let scope = if target == TOP {
            page.locator().top_scope()
        } else {
            let owner = session.locate(&Locator::of_word(target)).await?;
            let lasting = session.selector_from_scope(&owner);
            session.history.line.insert("target".into(), lasting.into());
            page.locator().scope_in(&owner).await?.ok_or_else(|| {
                Failure::new(
                    format!("{} is not a frame", owner.brief.node.label(40)),
                    "`inspect --filter iframe` lists them.",
                )
            })?
        };
        let name = if scope.is_top() { TOP.into() } else { scope.selector() };
        session.tab()?.scope = scope;
        let mut answer = Answer::default();
        answer.say(Tone::Plain, format!("in frame {name}")).set("frame", name);
        Ok(answer)
    }
}
