use pageglass_engine::engine::{Button, Modifiers, Pointer};
use pageglass_model::Failure;
use pageglass_page::drive::Located;
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, Purpose, Refusal, reply, sent};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Libraries start a drag after a few pixels, and look for the drop target at each move.
const MOVES: u8 = 6;
const FIRST_NUDGE: f64 = 6.0;

/// Drag one element onto another, with the mouse or by HTML5 drag and drop
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Drag {
    /// A uid, a CSS selector or a point X,Y
    #[arg(required = true)]
    #[serde(alias = "source")]
    from: Option<String>,

    /// The same
    #[arg(required = true)]
    #[serde(alias = "target")]
    to: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

/// Finds one end, and records it by a selector if it was named by a uid.
async fn end_of(
    action: &mut Action<'_>,
    key: &str,
    word: Option<&str>,
) -> Result<(Located, Option<(f64, f64)>), Refusal> {
    let locator = Locator::of_word(word.unwrap_or_default());
    let element = action.locate(&locator).await?;
    if locator.uid.is_some() {
        let selector = action.session.selector_from_scope(&element);
        action.session.history.line.insert(key.into(), selector.into());
    }
    Ok((element, locator.xy.map(|[x, y]| (x, y))))
}

async fn point_of(
    action: &mut Action<'_>,
    (element, chosen): &(Located, Option<(f64, f64)>),
) -> Result<(f64, f64), Refusal> {
    match chosen {
        Some(point) => Ok(*point),
        None => action.reach(element, Purpose::Pressing).await,
    }
}

impl Verb for Drag {
    const NAME: &'static str = "drag";

    fn prepare(&mut self) -> Result<(), Failure> {
        match self.from.is_some() && self.to.is_some() {
            true => Ok(()),
            false => Err(Failure::new("drag needs from and to", "Give each as a uid, a selector or X,Y.")),
        }
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let from = end_of(&mut action, "from", self.from.as_deref()).await?;
            let to = end_of(&mut action, "to", self.to.as_deref()).await?;
            let first_guess = point_of(&mut action, &to).await?;
            let start = point_of(&mut action, &from).await?;
            action.watch(Some(&from.0)).await?;
            let page = action.page.clone();
            let send = async |events: &[(Pointer, (f64, f64))]| {
                sent(page.tab().point(events, Modifiers::default()).await)
            };
            send(&[(Pointer::Move, start), (Pointer::Down(Button::Left, 1), start)]).await?;
            send(&[(Pointer::Drag, (start.0 + FIRST_NUDGE, start.1 + FIRST_NUDGE))]).await?;
            // Reaching the start may have scrolled the end away. By now the dragged thing may cover it.
            let end = point_of(&mut action, &to).await.unwrap_or(first_guess);
            for share in (1..=MOVES).chain([MOVES]).map(|step| f64::from(step) / f64::from(MOVES)) {
                send(&[(
                    Pointer::Drag,
                    (start.0 + (end.0 - start.0) * share, start.1 + (end.1 - start.1) * share),
                )])
                .await?;
            }
            send(&[(Pointer::Up(Button::Left, 1), end)]).await?;
            action.rest().await?;
            action.finish().await
        })
        .await
    }
}
