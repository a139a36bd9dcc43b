use std::collections::HashMap;
use std::io::Seek;
use std::path::{Path, PathBuf};

use pageglass_model::{Capability, Failure};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Command, Context};
use pageglass_store::outputs::Kind;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::snapshot::{Share, by_constructor};
use super::{Steps, Subject};

const DEFAULT_REPEATS: usize = 5;
const MAX_REPEATS: usize = 100;
const MAX_LISTED: usize = 8;

/// Sum up the heap by constructor, count detached elements, and see what grows as steps are repeated
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Heap {
    /// Loaded in a fresh tab [default: the open page]
    url: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    steps: Steps,

    /// How often the steps are measured, after one round to warm up [default: 5]
    #[arg(long, alias = "rounds", value_name = "N")]
    #[serde(alias = "rounds")]
    repeat: Option<usize>,

    /// Keep the raw snapshot in this file, for Chrome's Memory panel. It holds the page's secrets
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Command for Heap {
    const NAME: &'static str = "heap";
    type Output = Answer;

    fn prepare(&mut self) -> Result<(), Failure> {
        match self.repeat.is_none_or(|repeat| (1..=MAX_REPEATS).contains(&repeat)) {
            true => Ok(()),
            false => Err(Failure::new("that is no number of rounds", format!("Give 1 to {MAX_REPEATS}."))),
        }
    }

    fn uses_session(&self) -> bool {
        self.url.is_none()
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let steps = self.steps.read(context)?;
        if steps.is_empty() && self.repeat.is_some() {
            return Err(Failure::new("there are no steps to repeat", "Give them with --step."));
        }
        let path = self
            .out
            .as_deref()
            .map(|out| context.outputs().free_path(Some(out), "page.heapsnapshot", Kind::HeapSnapshot))
            .transpose()?;
        let subject = Subject::of(self.url.as_deref(), context).await?;
        if let Some(url) = &self.url {
            subject.go_to(url).await?;
        }
        let (rounds, mut before) = (self.repeat.unwrap_or(DEFAULT_REPEATS), None);
        for round in (0..=rounds).filter(|_| !steps.is_empty()) {
            for (number, step) in (1..).zip(&steps) {
                subject.take_step(number, step).await?;
            }
            if round == 0 {
                before = Some(Census::take(&subject, None).await?);
            }
        }
        let (now, mut answer) = (Census::take(&subject, path.as_deref()).await?, Answer::default());
        path.iter().for_each(|path| context.outputs().note_written(path, Kind::HeapSnapshot));
        now.tell(&mut answer);
        before.iter().for_each(|before| now.tell_growth(before, rounds, &mut answer));
        if let Some(path) = path.map(|path| path.display().to_string()) {
            answer.say(Tone::Plain, format!("raw snapshot: {path}")).set("path", path);
        }
        answer.set("url", subject.page().await?.url());
        Ok(subject.redacted(answer).await)
    }
}

struct Census {
    shares: HashMap<String, Share>,
    detached: pageglass_model::artifact::Detached,
}

impl Census {
    /// Unless it is to be kept, the snapshot's file has no name, and so is gone however we end.
    async fn take(subject: &Subject<'_>, keep_at: Option<&Path>) -> Result<Self, Failure> {
        let unwritable = |error: std::io::Error| {
            Failure::new(format!("cannot keep the heap snapshot: {error}"), "Free some space, or set TMPDIR.")
        };
        let (page, mut file) = (subject.page().await?, tempfile::tempfile().map_err(unwritable)?);
        let mut detached = page.profiler().detached().await?;
        // This is a count, and no verdict on what is a leak.
        detached.count_cached();
        page.profiler().engine(Capability::Heap)?.write_heap(file.try_clone().map_err(unwritable)?).await?;
        tokio::task::block_in_place(|| {
            if let Some(path) = keep_at {
                let mut kept =
                    tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(unwritable)?;
                file.rewind().and_then(|()| std::io::copy(&mut file, &mut kept)).map_err(unwritable)?;
                kept.persist(path).map_err(|error| unwritable(error.error))?;
            }
            let shares = file.rewind().ok().and_then(|()| by_constructor(file));
            let unreadable = || {
                Failure::new(
                    "the browser's heap snapshot cannot be read",
                    "Keep it with --out, and open it in Chrome.",
                )
            };
            Ok(Self { shares: shares.ok_or_else(unreadable)?, detached })
        })
    }

    fn bytes(&self) -> i64 {
        self.shares.values().map(|share| share.bytes).sum()
    }

    fn tell(&self, answer: &mut Answer) {
        let roots: Vec<String> =
            self.detached.roots.iter().map(|(root, count)| format!("{count} in {root}")).collect();
        let roots = if roots.is_empty() { String::new() } else { format!(" ({})", roots.join(", ")) };
        answer.say(
            Tone::Strong,
            format!("{}, {} detached elements{roots}", size(self.bytes()), self.detached.nodes),
        );
        let constructors = list(self.shares.clone(), "", answer);
        answer.set("total_bytes", self.bytes()).set("constructors", constructors);
        answer.set("detached_nodes", self.detached.nodes).set("detached_roots", &self.detached.roots);
    }

    fn tell_growth(&self, before: &Self, rounds: usize, answer: &mut Answer) {
        let each = |grown: i64| grown / rounds as i64;
        let (bytes, nodes) = (
            each(self.bytes() - before.bytes()),
            each(i64::from(self.detached.nodes) - i64::from(before.detached.nodes)),
        );
        let grown = self.shares.iter().map(|(name, now)| {
            let old = before.shares.get(name).copied().unwrap_or_default();
            (name.clone(), Share { count: each(now.count - old.count), bytes: each(now.bytes - old.bytes) })
        });
        answer.say(
            Tone::Strong,
            format!("each of {rounds} rounds adds {} and {nodes} detached elements", size(bytes)),
        );
        let constructors = list(grown.filter(|(_, share)| share.bytes >= 1024).collect(), "+", answer);
        answer.set("growth", json!({ "rounds": rounds, "bytes_per_round": bytes, "detached_per_round": nodes, "constructors": constructors }));
    }
}

fn size(bytes: i64) -> String {
    match bytes.abs() < 1 << 20 {
        true => format!("{} KB", bytes / 1024),
        false => format!("{:.1} MB", bytes as f64 / f64::from(1 << 20)),
    }
}

/// Says the largest, and returns them.
fn list(shares: HashMap<String, Share>, sign: &str, answer: &mut Answer) -> Vec<Value> {
    let mut shares = Vec::from_iter(shares);
    shares.sort_by(|one, two| two.1.bytes.cmp(&one.1.bytes).then_with(|| one.0.cmp(&two.0)));
    let row = |(name, Share { count, bytes }): (String, Share)| {
        answer.say(Tone::Plain, format!("  {sign}{}  {name} x{count}", size(bytes)));
        json!({ "name": name, "count": count, "bytes": bytes })
    };
    shares.into_iter().take(MAX_LISTED).map(row).collect()
}
