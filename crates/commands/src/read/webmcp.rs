use pageglass_model::Failure;
use pageglass_model::text::{counted, shorten};
use pageglass_page::scripts;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::action::{Action, ActionOptions, reply};
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::eval::run_script;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Task {
    #[default]
    List,
    Call,
}

/// List the WebMCP tools that the page offers, or call one and say what changed
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Webmcp {
    /// What to do
    #[arg(value_enum, default_value_t)]
    action: Task,

    /// The tool to call
    #[serde(alias = "tool")]
    name: Option<String>,

    /// Its arguments, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = |text: &str| Ok::<_, String>(Value::from(text)))]
    #[serde(alias = "arguments", alias = "input")]
    #[schemars(with = "Option<Map<String, Value>>")]
    args: Option<Value>,
}

impl Webmcp {
    fn script(&self, name: Option<&str>) -> String {
        let input = self.args.as_ref().map_or("{}".into(), Value::to_string);
        format!("({})({}, {})", scripts::WEBMCP.trim_end().trim_end_matches(';'), json!(name), json!(input))
    }

    async fn tools(&self, session: &mut Session) -> Result<Vec<Value>, Failure> {
        let tab = session.tab()?;
        let listed = tab.page.tab().run_script(&tab.scope.frame, &self.script(None)).await?;
        let listed = listed.map_err(|thrown| {
            Failure::new(format!("the page's tool list threw {}", thrown.message), "Mend the page.")
        })?;
        listed["tools"].as_array().cloned().ok_or_else(|| {
            let hint =
                "It needs a polyfill, or a browser started with --chrome-arg=--enable-features=WebMCP.";
            Failure::new("the page has no document.modelContext", hint)
        })
    }
}

impl Verb for Webmcp {
    const NAME: &'static str = "webmcp";

    fn prepare(&mut self) -> Result<(), Failure> {
        if let Some(Value::String(text)) = &self.args {
            self.args = Some(serde_json::from_str(text).unwrap_or_default());
        }
        match (self.action, &self.name) {
            _ if self.args.as_ref().is_some_and(|args| !args.is_object()) => {
                Err(Failure::new("the arguments are not a JSON object", r#"Write them like {"id": 4}."#))
            }
            (Task::Call, None) => Err(Failure::new("webmcp call needs a name", "`webmcp list` has them.")),
            _ => Ok(()),
        }
    }

    fn is_step(&self) -> bool {
        self.action == Task::Call
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let tools = self.tools(session).await?;
        let Some(name) = self.name.as_deref().filter(|_| self.action == Task::Call) else {
            let mut answer = Answer::default();
            answer
                .set("frame_scoped", !session.tab()?.scope.is_top())
                .say(Tone::Strong, counted(tools.len(), "tool"));
            answer.list_items(
                "tools",
                tools.into_iter().map(|tool| (tool.to_string(), tool)).collect(),
                Paging::default(),
            );
            return Ok(answer);
        };
        if tools.iter().all(|tool| tool["name"] != name) {
            let names: Vec<&str> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
            return Err(Failure::new(
                format!("the page has no tool {name:?}, only {names:?}"),
                "Call one of those.",
            ));
        }
        reply(async {
            let mut action = Action::begin(session, context, ActionOptions::default())?;
            action.watch(None).await?;
            let result = run_script(&self.script(Some(name)), action.session).await?["result"].take();
            action.rest().await?;
            // What the tool says of itself stands beside the verdict, which only what was seen decides.
            let mut answer = action.finish().await?;
            answer
                .say(Tone::Plain, format!("returned {}", shorten(&result.to_string(), 2000)))
                .set("result", result);
            Ok(answer)
        })
        .await
    }
}
