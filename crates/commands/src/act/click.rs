use pageglass_engine::engine::{Button, Modifiers, Pointer};
use pageglass_model::Failure;
use pageglass_page::drive::Located;
use pageglass_page::keyboard;
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, Purpose, Refusal, reply, sent};
use pageglass_session::command::{CatchUp, Context, Tool, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ButtonName {
    Left,
    Middle,
    Right,
}

/// Click, and say what happened. A covered or clipped target is refused
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(transparent)]
pub struct Click {
    #[command(flatten)]
    how: Clicking,
}

/// Double-click, and say what happened
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(transparent)]
pub struct Dblclick {
    #[command(flatten)]
    how: Clicking,
}

#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct Clicking {
    /// A uid or a CSS selector
    #[arg(value_name = "TARGET")]
    #[serde(skip)]
    word: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    /// The mouse button [default: left]
    #[arg(long, value_enum)]
    button: Option<ButtonName>,

    /// Keys to hold, such as Control+Shift
    #[arg(long, value_name = "KEYS")]
    #[schemars(skip)]
    modifiers: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

#[derive(Clone, Copy)]
pub struct Press {
    pub button: Button,
    pub count: u8,
    pub held: Modifiers,
    /// A point that the user chose, in place of one that is known to reach the target.
    pub at: Option<(f64, f64)>,
}

impl Default for Press {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, held: Modifiers::default(), at: None }
    }
}

async fn point_for(action: &mut Action<'_>, element: &Located, how: Press) -> Result<(f64, f64), Refusal> {
    match how.at {
        Some(point) => Ok(point),
        None => action.reach(element, Purpose::Pressing).await,
    }
}

/// Reaches the element and presses it. Returns whether the press arrived.
pub async fn press(action: &mut Action<'_>, element: &Located, how: Press) -> Result<bool, Refusal> {
    let mut point = point_for(action, element, how).await?;
    if action.approach(element, point).await? {
        point = point_for(action, element, how).await?;
    }
    // What goes into a frame is not seen from outside it.
    let is_witnessed = how.at.is_none() && !element.is_frame();
    match is_witnessed {
        true => action.watch_press(element).await?,
        false => action.watch(Some(element)).await?,
    }
    let presses =
        (1..=how.count).flat_map(|count| [Pointer::Down(how.button, count), Pointer::Up(how.button, count)]);
    let events: Vec<_> = [Pointer::Move].into_iter().chain(presses).map(|event| (event, point)).collect();
    sent(action.page.tab().point(&events, how.held).await)?;
    Ok(!is_witnessed || action.check_arrival().await?)
}

impl Clicking {
    fn prepare(&mut self) -> Result<(), Failure> {
        keyboard::modifiers(self.modifiers.as_deref().unwrap_or_default())?;
        self.target.require(self.word.take())
    }

    async fn run(&self, count: u8, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let element = action.locate(&self.target).await?;
            let button = match self.button {
                None | Some(ButtonName::Left) => Button::Left,
                Some(ButtonName::Middle) => Button::Middle,
                Some(ButtonName::Right) => Button::Right,
            };
            let held = keyboard::modifiers(self.modifiers.as_deref().unwrap_or_default())?;
            let at = self.target.xy.map(|[x, y]| (x, y));
            action.is_for_focus = matches!(
                &*element.brief.node.role,
                "textbox" | "searchbox" | "combobox" | "spinbutton" | "label"
            );
            press(&mut action, &element, Press { button, count, held, at }).await?;
            action.rest().await?;
            action.finish().await
        })
        .await
    }
}

impl Verb for Click {
    const NAME: &'static str = "click";
    const ALIASES: &'static [&'static str] = &["tap"];
    const TOOL: Tool = Tool::Always;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.how.prepare()
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.how.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        self.how.run(1, session, context).await
    }
}

impl Verb for Dblclick {
    const NAME: &'static str = "dblclick";

    fn prepare(&mut self) -> Result<(), Failure> {
        self.how.prepare()
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.how.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        self.how.run(2, session, context).await
    }
}
