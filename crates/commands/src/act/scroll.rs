use pageglass_engine::engine::{Modifiers, Pointer};
use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::action::{Action, ActionOptions, Kept, Purpose, Refusal, reply, sent};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const TO_THE_END: u32 = 1 << 25;

#[derive(Clone, Copy, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

/// Scroll the page or the pane around a target; or, with no direction, scroll to the target
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Scroll {
    /// up, down, left, right, top or bottom; or a uid or CSS selector
    #[arg(value_name = "DIRECTION|TARGET")]
    #[serde(rename = "target", skip_serializing)]
    #[schemars(skip)]
    word: Option<String>,

    /// Which way
    #[arg(long, value_enum)]
    direction: Option<Direction>,

    /// How far [default: most of a screen]
    #[arg(long, value_name = "PIXELS")]
    #[serde(alias = "amount", alias = "pixels")]
    px: Option<u32>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

impl Verb for Scroll {
    const NAME: &'static str = "scroll";

    fn prepare(&mut self) -> Result<(), Failure> {
        let named =
            self.word.as_deref().and_then(|word| <Direction as clap::ValueEnum>::from_str(word, true).ok());
        self.target.absorb(self.word.take().filter(|_| named.is_none()))?;
        let is_to_target = self.target.is_given() && self.px.is_none();
        self.direction = named.or(self.direction).or((!is_to_target).then_some(Direction::Down));
        Ok(())
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let element =
                if self.target.is_given() { Some(action.locate(&self.target).await?) } else { None };
            let (page, scope) = (action.page.clone(), action.session.tab()?.scope.clone());
            action.watch(element.as_ref()).await?;
            let before = page.driver().scroll_pane(&scope, element.as_ref(), [0, 0], None).await?;
            let (direction, pixels) = match self.direction {
                None => ([0, 0], None),
                Some(Direction::Up) => ([0, -1], self.px),
                Some(Direction::Down) => ([0, 1], self.px),
                Some(Direction::Left) => ([-1, 0], self.px),
                Some(Direction::Right) => ([1, 0], self.px),
                Some(Direction::Top) => ([0, -1], Some(TO_THE_END)),
                Some(Direction::Bottom) => ([0, 1], Some(TO_THE_END)),
            };
            if let Some(element) = element.as_ref().filter(|_| self.direction.is_none())
                && let Some(obstacle) = page.driver().scroll_to(element).await?
            {
                return Err(Refusal::obstructed(element, obstacle));
            }
            let after = page.driver().scroll_pane(&scope, element.as_ref(), direction, pixels).await?;
            action.has_scrolled = (after.x, after.y) != (before.x, before.y);
            action.kept = (!action.has_scrolled).then_some(Kept::Already);
            if let Some((right, down)) = after.wheel.filter(|_| pixels != Some(TO_THE_END)) {
                let viewport = page.viewport();
                let point = match &element {
                    Some(element) => action.reach(element, Purpose::Pointing).await?,
                    None => (f64::from(viewport.width) / 2.0, f64::from(viewport.height) / 2.0),
                };
                let turn = [(Pointer::Move, point), (Pointer::Wheel(right, down), point)];
                sent(page.tab().point(&turn, Modifiers::default()).await)?;
                page.driver().next_frame().await?;
                action.kept = None;
            }
            action.rest().await?;
            let mut answer = action.finish().await?;
            answer.say(Tone::Plain, format!("at {} of {} px", after.y, after.max_y)).set("scroll", after);
            Ok(answer)
        })
        .await
    }
}
