use pageglass_model::Failure;
use pageglass_page::drive::{FieldKind, Located, Query};
use pageglass_page::keyboard::Chord;
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, Purpose, ReadBack, Refusal, reply, sent};
use pageglass_session::arguments::scalar_text;
use pageglass_session::command::{CatchUp, Context, Tool, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fill::{enter, recorded};

const MAX_TYPED: usize = 5000;

/// Type text key by key, after what the field holds. With no target, where the focus is
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Type {
    /// The text to type
    #[arg(value_name = "TEXT", required = true, allow_negative_numbers = true)]
    #[serde(deserialize_with = "scalar_text")]
    value: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

async fn focused(action: &Action<'_>) -> Result<Option<Located>, Refusal> {
    let found =
        action.page.locator().find(&action.page.locator().top_scope(), &Query::Focus(true), false, 0).await?;
    Ok(found.first.into_iter().next().filter(|element| element.brief.node.role != "body"))
}

impl Verb for Type {
    const NAME: &'static str = "type";

    fn prepare(&mut self) -> Result<(), Failure> {
        // Alone, `text` is what to type, and not the words to find a target by.
        self.value = self.value.take().or_else(|| self.target.text.take());
        match self.value.as_ref().map_or(0, |text| text.chars().count()) {
            1..=MAX_TYPED => self.target.absorb(None),
            _ => Err(Failure::new(
                format!("type needs from 1 to {MAX_TYPED} characters of text"),
                "`fill` takes any amount.",
            )),
        }
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let text = self.value.as_deref().unwrap_or_default();
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let (control, before) = if self.target.is_given() {
                let (control, field) = action.locate_control(&self.target).await?;
                enter(&mut action, &control, &field, false).await?;
                (control, field)
            } else {
                let nowhere =
                    || Failure::new("nothing has the focus", "Give a target, or click a field first.");
                let control = focused(&action).await?.ok_or_else(nowhere)?;
                let field = action.page.driver().field(&control).await?.ok_or_else(nowhere)?;
                action.watch(Some(&control)).await?;
                (control, field)
            };
            let in_step = recorded(&mut action, &before, text);
            action.session.history.line.insert("value".into(), in_step.into());
            for letter in text.replace("\r\n", "\n").chars() {
                sent(action.page.driver().press(&Chord::typing(letter)).await)?;
            }
            action.rest().await?;
            // Enter and Tab do something other than type.
            if before.kind == FieldKind::Text && !text.contains(['\n', '\t']) {
                action.read_back = Some(ReadBack::of_typing(text, &before, action.reread(&control).await));
            }
            action.finish().await
        })
        .await
    }
}

/// Press a key or a chord, where the focus is or on a target
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Press {
    /// Such as Enter, Escape, Tab, ArrowDown or Control+A
    #[arg(required = true)]
    key: Option<String>,

    /// A uid to focus first
    #[arg(long)]
    uid: Option<String>,

    /// The same, by CSS
    #[arg(long, value_name = "CSS")]
    selector: Option<String>,

    /// The same, by role
    #[arg(long)]
    #[schemars(skip)]
    role: Option<String>,

    /// The same, by accessible name
    #[arg(long)]
    #[schemars(skip)]
    name: Option<String>,

    /// The whole name must match, case too
    #[arg(long)]
    #[schemars(skip)]
    exact: bool,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

impl Press {
    fn target(&self) -> Locator {
        let Self { uid, selector, role, name, exact, .. } = self;
        Locator {
            uid: uid.clone(),
            selector: selector.clone(),
            role: role.clone(),
            name: name.clone(),
            exact: *exact,
            ..Locator::default()
        }
    }

    fn chord(&self) -> Result<Chord, Failure> {
        Chord::parse(self.key.as_deref().unwrap_or_default())
    }
}

impl Verb for Press {
    const NAME: &'static str = "press";
    const TOOL: Tool = Tool::Always;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.chord().and(self.target().absorb(None))
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let element = match self.target() {
                target if target.is_given() => {
                    let element = action.locate(&target).await?;
                    action.reach(&element, Purpose::Pressing).await?;
                    if !action.page.driver().focus(&element, false).await?
                        && element.brief.node.role != "body"
                    {
                        return Err(Refusal::unfit(
                            &element,
                            "cannot take the focus",
                            "Name a control, or no target.",
                        ));
                    }
                    Some(element)
                }
                _ => focused(&action).await?,
            };
            let before = match &element {
                Some(element) => action.page.driver().field(element).await?,
                None => None,
            };
            // Pressed key by key, a password would stand in the steps.
            if let Some(field) =
                before.as_ref().filter(|_| self.key.as_ref().is_some_and(|key| key.chars().count() == 1))
            {
                let in_step = recorded(&mut action, field, self.key.as_deref().unwrap_or_default());
                action.session.history.line.insert("key".into(), in_step.into());
            }
            action.watch(element.as_ref()).await?;
            action.is_for_focus = true;
            // The caret and the selection move unseen.
            action.is_opaque = before.is_some_and(|field| field.kind == FieldKind::Text)
                && self.chord()? != Chord::typing('\n');
            sent(action.page.driver().press(&self.chord()?).await)?;
            action.rest().await?;
            action.finish().await
        })
        .await
    }
}
