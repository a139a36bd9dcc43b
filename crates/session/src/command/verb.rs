//! What a verb is: a command on the driven page. All of them run through here, which gives each its deadline,
//! reports what happened since the last one, records it as a step and masks the page's secrets.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pageglass_model::Failure;
use pageglass_report::Output;
use pageglass_report::answer::Answer;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::command::{Call, Context, Parsed, Runnable, Spec, Tool, read_arguments, usage_failure};
use crate::tabs::Session;
use crate::writes::WriteWatch;

/// What a verb wants done before it runs, about the time since the last one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CatchUp {
    /// Report changes to the tree, errors and failed requests as `late`.
    Everything,
    /// The same without reading the tree, so it works while the page hangs.
    Incidents,
}

/// The struct's doc comment is the verb's description, everywhere. Serialized, it is its own pipe line.
pub trait Verb: clap::Args + DeserializeOwned + Serialize + JsonSchema + Send + Sync + 'static {
    const NAME: &'static str;
    const ALIASES: &'static [&'static str] = &[];
    const TOOL: Tool = Tool::InGroup;
    const READ_ONLY: bool = false;
    const DEADLINE: Duration = Duration::from_secs(30);

    /// Refuses what can be refused before a browser starts, and puts positional words in their fields.
    fn prepare(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether getting back to this state of the page takes this command.
    fn is_step(&self) -> bool {
        !Self::READ_ONLY
    }

    fn catch_up(&self, _context: &Context) -> CatchUp {
        CatchUp::Everything
    }

    fn deadline(&self, context: &Context) -> Duration {
        context.options.timeout.unwrap_or(Self::DEADLINE)
    }

    fn run(
        &self,
        session: &mut Session,
        context: &Context,
    ) -> impl Future<Output = Result<Answer, Failure>> + Send;
}

impl Spec {
    pub const fn verb<V: Verb>() -> Self {
        fn prepared<V: Verb>(mut verb: V) -> Parsed {
            verb.prepare().map(|()| Call::of(Driven(verb)))
        }
        Self {
            name: V::NAME,
            aliases: V::ALIASES,
            tool: V::TOOL,
            read_only: V::READ_ONLY,
            is_verb: true,
            flags: || V::augment_args(clap::Command::new(V::NAME)).visible_aliases(V::ALIASES),
            schema: schemars::SchemaGenerator::into_root_schema_for::<V>,
            from_flags: |matches| {
                prepared(V::from_arg_matches(matches).map_err(|error| usage_failure(&error))?)
            },
            from_json: |arguments| prepared(read_arguments::<V>(V::NAME, arguments)?),
            unknown_key: pageglass_model::json::unknown_key::<V>,
        }
    }
}

struct Driven<V>(V);

impl<V: Verb> Runnable for Driven<V> {
    fn name(&self) -> &'static str {
        V::NAME
    }

    fn uses_session(&self) -> bool {
        true
    }

    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>> {
        async move { Ok(Box::new(perform(&self.0, &context.configured()?).await) as Box<dyn Output>) }.boxed()
    }
}

async fn perform<V: Verb>(verb: &V, context: &Context) -> Answer {
    let session = &mut *context.session.lock().await;
    session.history.begin(V::NAME, serde_json::to_value(verb).unwrap_or_default());
    let (deadline, mut late) = (verb.deadline(context), None);
    let work = async {
        let reads_page = verb.catch_up(context) == CatchUp::Everything;
        late = Some(session.catch_up(context.workspace(), reads_page).await);
        learn_secrets(session, context, false).await;
        let outset = session.page().ok().map(|page| (WriteWatch::of(&page), page));
        let outcome = verb.run(session, context).await;
        // What a page sends as it is left, or while it is waited for, is not the verb's doing.
        if session.history.verdict.is_some() || matches!(V::NAME, "eval" | "download") {
            let pressed = session.history.has_pressed_deed;
            session.history.wrote = outset.and_then(|(outset, page)| outset.write_since(&page, pressed));
        }
        learn_secrets(session, context, reads_page).await;
        outcome
    };
    let outcome = tokio::time::timeout(deadline, work).await.unwrap_or_else(|_| {
        session.interrupt();
        Err(Failure::new(
            format!(
                "{} did not end within {} s, so the page's script or loading was stopped",
                V::NAME,
                deadline.as_secs()
            ),
            "It may have had its effect, so look before you repeat it. If the page stays stuck, `close` it.",
        ))
    });
    let mut answer = outcome.unwrap_or_else(Answer::from);
    if answer.is_ok() && verb.is_step() {
        let url = session.page().map(|page| page.url()).unwrap_or_default();
        session.history.commit(url);
        session.history.last_end =
            session.page().ok().map(|page| (Instant::now(), page.watcher().mark().incidents));
    }
    late.into_iter().for_each(|late| late.tell_as_late(&mut answer));
    answer.redacted(&session.redactor())
}

/// Those that the config names, that the server has handed out, and that the page keeps.
/// A page that cannot be asked shows none.
async fn learn_secrets(session: &Session, context: &Context, reads_storage: bool) {
    const PATIENCE: Duration = Duration::from_secs(3);
    if let Some(page) = session.page().ok().filter(|page| !page.watcher().is_blocked()) {
        page.secrets().mask(&context.project.config.redact.selectors, &[]);
        let learning = async {
            let secrets = page.secrets();
            let _ = secrets.learn_masked(context.redactor()).await;
            let _ = secrets.learn_from_answers().await;
            if reads_storage {
                let _ = secrets.learn_kept_tokens().await;
            }
        };
        let _ = tokio::time::timeout(PATIENCE, learning).await;
    }
}
