use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::action::{Action, ActionOptions, Kept, reply};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::{Dialogs, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Answer the open alert, confirm or prompt; with none open, choose how later ones are answered
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Dialog {
    /// With manual, a dialog stays open until it is answered
    #[arg(value_enum, required = true)]
    #[serde(alias = "action")]
    policy: Option<Dialogs>,

    /// The reply to a prompt
    #[arg(long)]
    text: Option<String>,

    /// Mask the reply, and keep it out of stored steps
    #[arg(long)]
    secret: bool,
}

impl Verb for Dialog {
    const NAME: &'static str = "dialog";

    fn prepare(&mut self) -> Result<(), Failure> {
        self.policy
            .map(drop)
            .ok_or_else(|| Failure::new("dialog needs a policy", "Give accept, dismiss or manual."))
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let policy = self.policy.unwrap_or_default();
        if let Some(text) = self.text.as_ref().filter(|text| self.secret && !text.is_empty()) {
            let in_step = session.history.placeholder("reply", text);
            session.history.line.insert("text".into(), in_step.into());
        }
        let asking = session
            .tabs
            .iter()
            .map(|tab| tab.page.clone())
            .find(|page| page.journal().read(|state| state.open_dialog.is_some()));
        let Some(page) = asking.filter(|_| policy != Dialogs::Manual) else {
            session.answer_dialogs(policy, self.text.clone());
            let mut answer = Answer::default();
            answer
                .set("policy", policy)
                .say(Tone::Plain, format!("later dialogs: {}", format!("{policy:?}").to_lowercase()));
            return Ok(answer);
        };
        reply(async {
            let mut action = Action::begin(session, context, ActionOptions::default())?;
            page.tab().answer_dialog(policy == Dialogs::Accept, self.text.as_deref()).await?;
            action.kept = Some(Kept::Already).filter(|_| policy == Dialogs::Dismiss);
            action.rest().await?;
            action.finish().await
        })
        .await
    }
}
