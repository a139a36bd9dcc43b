use std::path::{Path, PathBuf};

use pageglass_model::Failure;
use pageglass_model::run::{DEFAULT_STATE, PageResult, PageStatus, Run};
use pageglass_model::text::{counted, matches_whole};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::arguments::{one_or_many, scalar_text, split_names};
use pageglass_session::command::{Command, Context};
use pageglass_store::Store;
use pageglass_store::baseline::{BaselineSet, Label, SavedBaseline};
use pageglass_store::history::sites;
use pageglass_store::runs::RUN_FILE;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Screenshots,
    Har,
}

/// Make a run's screenshots and requests the baselines that later audits are compared with
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Approve {
    /// A run's id [default: latest]
    #[arg(long)]
    run: Option<String>,

    /// Only these routes or targets (* is any text)
    #[arg(long, value_name = "PATH")]
    #[serde(deserialize_with = "one_or_many", alias = "routes")]
    route: Vec<String>,

    /// Only these states
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "one_or_many", alias = "states")]
    state: Vec<String>,

    /// Only the screenshots of these widths, sizes or names
    #[arg(long, alias = "width", value_name = "WIDTH")]
    #[serde(deserialize_with = "texts", alias = "viewports", alias = "width")]
    viewport: Vec<String>,

    /// Only one kind of baseline
    #[arg(long, value_enum)]
    only: Option<Kind>,
}

fn texts<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let all = one_or_many::<_, serde_json::Value>(input)?.into_iter().map(scalar_text);
    all.filter_map(Result::transpose).collect::<Result<_, _>>().map_err(serde::de::Error::custom)
}

#[derive(Serialize)]
pub struct Filing {
    pub url: String,
    pub state: String,
    /// A HAR has none.
    pub width: Option<u32>,
    pub path: PathBuf,
    pub status: SavedBaseline,
}

/// A page that is broken must not become what is expected of it.
pub fn objection_to(page: &PageResult) -> Option<&'static str> {
    match &page.identity {
        _ if page.status == PageStatus::Failed => Some("it was not checked"),
        Some(identity) if identity.blank => Some("it is blank or shows an error overlay"),
        _ if page.baseline_key.is_none() => {
            Some("only an audit of its address, or of a state in the config, can be repeated")
        }
        _ => None,
    }
}

fn unfiled(cause: String) -> Failure {
    Failure::new(cause, "The baselines not yet replaced are as they were. Audit again, then approve.")
}

fn shelf_of(page: &PageResult, store: &Store) -> (BaselineSet, String) {
    let state = page.state.clone().unwrap_or(DEFAULT_STATE.into());
    (BaselineSet::of(store, page.baseline_key.as_deref().unwrap_or_default(), &state), state)
}

fn folder_of(run: &Run, store: &Store) -> Result<PathBuf, Failure> {
    Ok(store.path(&run.run, RUN_FILE)?.parent().map(Path::to_owned).unwrap_or_default())
}

/// `is_wanted` hears of each width, and whether it has a baseline on this platform.
pub fn file_pictures(
    run: &Run,
    page: &PageResult,
    store: &Store,
    is_wanted: impl Fn(u32, bool) -> bool,
) -> Result<Vec<Filing>, Failure> {
    let ((baseline_set, state), mut filings) = (shelf_of(page, store), Vec::new());
    let engine = page.engine.unwrap_or(run.options.engines()[0]);
    let label = Label {
        platform: run.platform.clone(),
        ..Label::of(engine.name(), page.browser.as_ref().unwrap_or(&run.browser))
    };
    for view in &page.views {
        let width = view.viewport.width;
        if is_wanted(width, baseline_set.picture_path(view.viewport, &view.theme, &label).exists()) {
            view.tiles
                .iter()
                .chain([&view.layout])
                .try_for_each(|file| store.path(&run.run, file).map(drop))?;
            let (path, status) =
                baseline_set.file_picture(&folder_of(run, store)?, view, &label).map_err(unfiled)?;
            filings.push(Filing {
                url: page.url.clone(),
                state: state.clone(),
                width: Some(width),
                path,
                status,
            });
        }
    }
    Ok(filings)
}

pub fn share_sites(run: &Run, filings: &[Filing], store: &Store) -> Result<(), Failure> {
    let filed = run.pages.iter().filter(|page| filings.iter().any(|filing| filing.url == page.url));
    if filings.is_empty() { Ok(()) } else { sites::share(store, run, filed) }
}

impl Approve {
    fn widths(&self, context: &Context) -> Result<Vec<u32>, Failure> {
        let configured =
            context.project.config.viewports.iter().filter_map(|own| Some((own.name.as_deref()?, own.width)));
        let named: Vec<_> =
            configured.chain([("mobile", 375), ("phone", 375), ("tablet", 768), ("desktop", 1440)]).collect();
        let width = |text: &String| {
            let by_name = named.iter().find(|(name, _)| name == text).map(|(_, width)| *width);
            let hint = "Give a width such as 375, or a name from the config.";
            let by_size = || text.split(['x', 'p']).next()?.parse().ok();
            by_name.or_else(by_size).ok_or_else(|| Failure::new(format!("{text:?} is no viewport"), hint))
        };
        split_names(&self.viewport).iter().map(width).collect()
    }

    fn chooses(&self, page: &PageResult) -> bool {
        let names = [Some(&page.url), page.route.as_ref()];
        let is_named = |pattern: &String| names.iter().flatten().any(|name| matches_whole(name, pattern));
        (self.route.is_empty() || self.route.iter().any(is_named))
            && (self.state.is_empty()
                || page.state.as_ref().is_some_and(|state| split_names(&self.state).contains(state)))
    }

    fn file(&self, run: &Run, context: &Context) -> Result<(Vec<Filing>, Vec<String>), Failure> {
        let (store, widths, mut filings, mut refused) =
            (context.store(), self.widths(context)?, Vec::new(), Vec::new());
        for page in run.pages.iter().filter(|page| self.chooses(page)) {
            if let Some(objection) = objection_to(page) {
                refused.push(format!("{}: {objection}", page.name()));
                continue;
            }
            if self.only != Some(Kind::Har) {
                filings.extend(file_pictures(run, page, store, |width, _| {
                    widths.is_empty() || widths.contains(&width)
                })?);
            }
            if let Some(har) =
                page.har.as_ref().filter(|_| self.only.map_or(widths.is_empty(), |kind| kind == Kind::Har))
            {
                let (baseline_set, state) = shelf_of(page, store);
                let (path, status) =
                    baseline_set.file_traffic(&store.path(&run.run, har)?, page.engine()).map_err(unfiled)?;
                filings.push(Filing { url: page.url.clone(), state, width: None, path, status });
            }
        }
        Ok((filings, refused))
    }
}

impl Command for Approve {
    const NAME: &'static str = "approve";
    type Output = Answer;

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let run = context.store().load_to_adopt(self.run.as_deref())?;
        let (filings, refused) = tokio::task::block_in_place(|| self.file(&run, context))?;
        if filings.is_empty() {
            let cause =
                refused.first().map_or("none of its screenshots fits what was asked for", String::as_str);
            let hint = "`pageglass report --json` lists its pages, states and widths.";
            return Err(Failure::new(format!("{} has nothing to approve: {cause}", run.run), hint));
        }
        share_sites(&run, &filings, context.store())?;
        let (mut answer, count) =
            (Answer::default(), |status| filings.iter().filter(|filing| filing.status == status).count());
        let counts =
            format!("{} new, {} replaced", count(SavedBaseline::Created), count(SavedBaseline::Replaced));
        answer.say(
            Tone::Good,
            format!("approved {} of {}: {counts}", counted(filings.len(), "baseline"), run.run),
        );
        for refusal in refused.iter().take(5) {
            answer.say(Tone::Caution, format!("not approved: {refusal}"));
        }
        answer.set("run", &run.run).set("approved", filings.len()).set("not_approved", refused);
        answer.set_detail("baselines", filings);
        Ok(answer)
    }
}
