//! Asks a model what it thinks of a run's screenshots. Nothing here runs without `--vision`.

mod protocol;
mod question;

use std::path::Path;
use std::time::Duration;

use pageglass_model::config::{Config, Provider};
use pageglass_model::redact::Redactor;
use pageglass_model::run::{GapKind, PageResult, Run};
use pageglass_model::{Artifact, Capture, CaptureKey, Failure, Finding};
use pageglass_project::Project;
use pageglass_project::environment::setting;
use pageglass_project::fetch::Network;
use pageglass_rules::{Selection, Tier, findings_in};
use pageglass_store::json_file::{decode, read_bytes};
use protocol::Model;
use question::{PageImage, opinions_in};
use serde::Deserialize;

const USUAL_TIMEOUT_SECONDS: u64 = 120;
const MAX_PAGES: usize = 20;
const MAX_VIEWS: usize = 4;

/// Where the pictures go is the user's choice, so an agent's call cannot name it.
#[derive(clap::Args, Deserialize, Default)]
#[serde(default)]
pub struct VisionFlags {
    /// Send redacted screenshots to a model, and add its opinions. They never fail a run
    #[arg(long)]
    vision: bool,

    /// With --vision: what the design is meant to be, or a file that says so
    #[arg(long, alias = "brief", value_name = "TEXT|FILE")]
    design_brief: Option<String>,

    /// The API that the model speaks: openai or anthropic [default: openai] [env: PAGEGLASS_VISION_PROVIDER]
    #[arg(long, value_name = "NAME")]
    #[serde(skip)]
    vision_provider: Option<String>,

    /// Such as http://localhost:11434/v1 [default: the provider's own] [env: PAGEGLASS_VISION_URL]
    #[arg(long, value_name = "URL")]
    #[serde(skip)]
    vision_url: Option<String>,

    /// The model's name [env: PAGEGLASS_VISION_MODEL]
    #[arg(long, value_name = "NAME")]
    #[serde(skip)]
    vision_model: Option<String>,
}

#[derive(Clone)]
pub struct Review {
    model: Model,
    brief: Option<String>,
    network: Network,
    redactor: Redactor,
}

impl VisionFlags {
    /// Checked before any page is opened.
    pub fn review(&self, project: &Project, network: Network) -> Result<Option<Review>, Failure> {
        let config = &project.config.vision;
        match (self.vision, &self.design_brief) {
            (false, None) => return Ok(None),
            (false, Some(_)) => {
                return Err(Failure::new("only a vision review reads a design brief", "Add --vision."));
            }
            _ if config.allow_screenshots.unwrap_or(!project.workspace.is_confined) => {}
            _ => {
                let hint =
                    "The user allows it with \"vision\": { \"allow_screenshots\": true } in pageglass.json.";
                return Err(Failure::new("screenshots may not be sent to a model", hint).blocking());
            }
        }
        let chosen = |flag: &Option<String>, name: &str| flag.clone().or_else(|| setting(&[name]));
        let provider = match chosen(&self.vision_provider, "PAGEGLASS_VISION_PROVIDER") {
            Some(name) => {
                Provider::ALL.iter().copied().find(|own| own.name().eq_ignore_ascii_case(&name)).ok_or_else(
                    || {
                        Failure::new(
                            format!("{name:?} is no vision provider"),
                            "Give openai, which local servers speak too, or anthropic.",
                        )
                    },
                )?
            }
            None => config.provider.unwrap_or(Provider::OpenAi),
        };
        let name = chosen(&self.vision_model, "PAGEGLASS_VISION_MODEL").or(config.model.clone());
        let name = name.ok_or_else(|| {
            Failure::new("--vision needs a model", "Give --vision-model, or vision.model in the config.")
        })?;
        let url = chosen(&self.vision_url, "PAGEGLASS_VISION_URL").or(config.url.clone());
        let timeout =
            Duration::from_secs(config.timeout_seconds.unwrap_or(USUAL_TIMEOUT_SECONDS).clamp(1, 3600));
        let brief = match (&self.design_brief, &config.brief) {
            (Some(brief), _) => Some(text_or_file(brief, brief.as_ref(), project)?),
            (None, Some(brief)) => Some(text_or_file(brief, &project.path(brief), project)?),
            (None, None) => None,
        };
        Ok(Some(Review {
            model: Model::new(provider, url, name, timeout)?,
            brief,
            network,
            redactor: project.redactor().clone(),
        }))
    }
}

fn text_or_file(text: &str, file: &Path, project: &Project) -> Result<String, Failure> {
    let workspace = &project.workspace;
    let names_file = !text.contains(' ') && [".md", ".txt"].iter().any(|ending| text.ends_with(ending));
    let brief = match names_file || workspace.readable(file).is_ok_and(|path| path.is_file()) {
        true => decode(&read_bytes(&workspace.readable(file)?, text)?)?,
        false => text.to_owned(),
    };
    Ok(project.redactor().text(&brief))
}

fn rules() -> Selection {
    Selection::of(|rule| rule.tier == Tier::Vision)
}

impl Review {
    /// Whatever goes wrong leaves a page not checked by this one rule, and the run as it is.
    pub async fn add_to(&self, run: &mut Run, folder: &Path) {
        let pictured = run.pages.iter_mut().filter(|page| page.error.is_none());
        for (index, page) in pictured.enumerate() {
            let outcome = match index < MAX_PAGES {
                true => self.of_page(page, folder).await,
                false => Err(format!("only the first {MAX_PAGES} pages are shown to the model")),
            };
            match outcome {
                Ok(findings) => run.findings.extend(findings),
                Err(reason) => page.not_checked.extend(rules().gaps(&reason, GapKind::Unsupported)),
            }
        }
    }

    async fn of_page(&self, page: &PageResult, folder: &Path) -> Result<Vec<Finding>, String> {
        let views = &page.views[..page.views.len().min(MAX_VIEWS)];
        let page_images =
            || views.iter().map(|view| PageImage::of(view, folder)).collect::<Result<Vec<_>, _>>();
        let page_images = tokio::task::block_in_place(page_images)?;
        if page_images.is_empty() {
            return Err("no screenshot of the page was taken".into());
        }
        let parts = question::parts(&page_images, self.brief.as_deref());
        let answer = self.model.ask(question::TASK, &parts, &self.network).await?;
        let capture = |(view, opinions): (&pageglass_model::visual::View, _)| Capture {
            opinions: Artifact::Present(opinions),
            ..Capture::new(CaptureKey { theme: view.theme.clone(), ..CaptureKey::of(page, view.viewport) })
        };
        let captures: Vec<_> = views.iter().zip(opinions_in(&answer, &page_images)?).map(capture).collect();
        // No config makes an opinion graver.
        let mut findings = findings_in(&captures, &rules(), &page.name(), &Config::default(), false);
        self.redactor.all(&mut findings);
        Ok(findings)
    }
}
