//! visual-qa-mcp's five tools, and the one that it has without a config.

mod captures;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use captures::{Capture, Filter, finding_row, severity_of};
use pageglass_model::Failure;
use pageglass_model::redact::MASK;
use pageglass_model::run::Run;
use pageglass_project::config::{Choice, visual_qa};
use pageglass_project::environment::setting;
use pageglass_session::command::Context;
use pageglass_session::vars::map_strings;
use pageglass_store::json_file::{items, words};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Memory, PeerReply, PeerTool, Translation, ask, reply_to, run_of, store_in, tool};

const TOOLS: &[PeerTool] =
    &[tool::<Inspect>(), tool::<GetEvidence>(), tool::<Recheck>(), tool::<Annotate>(), tool::<Approve>()];
const WITHOUT_CONFIG: &[PeerTool] = &[tool::<Status>()];
const MAX_LISTED: usize = 25;
const USUAL_IMAGES: usize = 4;

/// A config that is there and broken is told of by each tool.
pub fn tools(context: &mut Context) -> &'static [PeerTool] {
    if let (Choice::Usual, Some(file)) = (
        &context.project.choice,
        visual_qa::FILES.iter().find(|file| context.workspace().root.join(file).exists()),
    ) {
        Arc::make_mut(&mut context.project).choice = Choice::Named(file.into());
    }
    let project = context.configured().map(|context| context.project);
    let root = project
        .as_ref()
        .ok()
        .and_then(|project| project.visual_qa.as_ref())
        .map(|own| Path::new(&own.storage).join("pageglass"));
    if let Some(Ok(store)) =
        root.filter(|_| context.store().root().ends_with(".pageglass")).map(|root| store_in(&root, context))
    {
        Arc::make_mut(&mut context.project).store = store;
    }
    if project.is_ok_and(|project| project.file.is_none()) { WITHOUT_CONFIG } else { TOOLS }
}

fn load(run_id: Option<&str>, context: &Context) -> Result<(Run, Vec<Capture>), Failure> {
    let run = context.store().load(run_id.unwrap_or("latest"))?;
    let captures = captures::of(&run, &context.configured()?.project.config);
    Ok((run, captures))
}

fn evidence_of(context: &Context) -> visual_qa::Evidence {
    let project = context.configured().ok().map(|context| context.project);
    project.and_then(|project| Some(project.visual_qa.as_ref()?.evidence.clone())).unwrap_or_default()
}

/// With the config's stand-in for secrets. The store keeps ours, by which `recheck` and `fix` know what was masked.
fn reply(result: Value, context: &Context) -> PeerReply {
    let replacement = evidence_of(context).replacement;
    map_strings(&result, &mut |text| text.replace(MASK, &replacement)).into()
}

fn links(run: &Run, captures: &[Capture]) -> Vec<(String, String)> {
    captures
        .iter()
        .filter_map(|capture| Some((run.run.clone(), capture.screenshot.clone()?)))
        .take(MAX_LISTED)
        .collect()
}

/// What is missing before pages can be inspected
#[derive(Deserialize, JsonSchema)]
struct Status {}

impl Translation for Status {
    const NAME: &'static str = "visual_status";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let message = "No config was found. Write one with a baseUrl and routes, and restart this server.";
        Ok(json!({ "configured": false, "cwd": context.workspace().root, "searched": visual_qa::FILES, "message": message }).into())
    }
}

/// Capture and check the configured routes, scenarios and viewports, or one url
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, rename_all = "camelCase")]
struct Inspect {
    /// One page, in place of the routes
    url: Option<String>,
    /// Paths or names
    routes: Vec<String>,
    /// Names
    viewports: Vec<String>,
    /// Names
    scenarios: Vec<String>,
    /// For a vision review, where the config allows screenshots
    design_brief: Option<String>,
}

impl Translation for Inspect {
    const NAME: &'static str = "visual_inspect";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let mut context = context.configured()?;
        let keeps_trees = evidence_of(&context).has_aria;
        let config = &mut Arc::make_mut(&mut context.project).config;
        config.capturing.keeps_trees = keeps_trees;
        captures::narrow(config, &self.routes, &self.viewports, &self.scenarios)?;
        let has_model = config.vision.model.is_some() || setting(&["PAGEGLASS_VISION_MODEL"]).is_some();
        let reviews = has_model && config.vision.allow_screenshots == Some(true);
        let brief = self.design_brief.as_ref().filter(|_| reviews);
        let (run, _) = run_of(
            json!({ "cmd": "audit", "targets": self.url, "vision": reviews, "design_brief": brief }),
            &context,
        )
        .await?;
        let captures = captures::of(&run, &context.project.config);
        let count = |severity: &str| {
            run.findings.iter().filter(|finding| severity_of(finding.severity) == severity).count()
        };
        let problems = run.pages.iter().flat_map(|page| {
            let gaps =
                page.not_checked.iter().map(|gap| format!("{} was not checked: {}", gap.rule, gap.reason));
            page.error.clone().into_iter().chain(gaps).map(|problem| format!("{}: {problem}", page.name()))
        });
        let unused = (self.design_brief.is_some() && !reviews)
            .then(|| "the brief was not used: no vision model is set up and allowed".to_owned());
        let mut result = json!({
            "runId": run.run,
            "summary": { "captures": captures.len(), "findings": run.findings.len(), "high": count("high"), "medium": count("medium"), "low": count("low") },
            "captures": captures,
            "findings": run.findings.iter().take(MAX_LISTED).map(|finding| finding_row(finding, &captures, false)).collect::<Vec<_>>(),
            "truncated": run.findings.len() > MAX_LISTED,
            "warnings": problems.chain(unused).take(MAX_LISTED).collect::<Vec<_>>(),
            "reportPath": run.report,
        });
        if run.is_incomplete() {
            result["incomplete"] = true.into();
        }
        Ok(PeerReply { attachments: links(&run, &captures), ..reply(result, &context) })
    }
}

/// Findings and captures of a run in full, with screenshots if asked for
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, rename_all = "camelCase")]
struct GetEvidence {
    /// [default: latest]
    run_id: Option<String>,
    /// [default: all]
    finding_ids: Vec<String>,
    #[serde(flatten)]
    filter: Filter,
    /// Put screenshots in the reply, besides their links
    include_images: bool,
    /// [default: 4]
    max_images: Option<usize>,
    /// Add each capture's elements with their boxes
    include_semantics: bool,
    /// Add each capture's accessibility tree
    include_aria: bool,
}

impl Translation for GetEvidence {
    const NAME: &'static str = "visual_get_evidence";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let (run, all) = load(self.run_id.as_deref(), context)?;
        let mut captures = self.filter.apply(&all)?;
        let mut findings = pageglass_commands::site::findings_named(&run, &self.finding_ids)?;
        findings.retain(|finding| captures.iter().any(|capture| capture.has(finding)));
        captures.retain(|capture| {
            self.finding_ids.is_empty() || findings.iter().any(|finding| capture.has(finding))
        });
        let rows: Vec<_> =
            findings.iter().take(4 * MAX_LISTED).map(|finding| finding_row(finding, &all, true)).collect();
        let mut result = json!({ "runId": run.run, "truncated": rows.len() < findings.len(), "findings": rows, "captures": captures });
        let (limits, mut warnings) = (evidence_of(context), BTreeSet::new());
        if (self.include_semantics || self.include_aria) && captures.len() > USUAL_IMAGES {
            warnings.insert("only the first four captures have their semantics or aria: choose fewer");
        }
        for (index, capture) in captures.iter().enumerate().take(USUAL_IMAGES) {
            let row = &mut result["captures"][index];
            if self.include_semantics && limits.has_semantics {
                let (elements, has_more) = capture.elements(&run, context.store(), &limits)?;
                (row["semantics"], row["semanticsTruncated"]) = (elements, has_more.into());
            } else if self.include_semantics {
                warnings.insert("there are no semantics, since the config's capture.semantic is false");
            }
            match self.include_aria.then(|| capture.aria(&run, context.store())) {
                Some(Some(tree)) => row["aria"] = tree.into(),
                Some(None) => drop(warnings.insert(
                    "there is no aria: visual_inspect keeps it, unless capture.ariaSnapshot is false",
                )),
                None => {}
            }
        }
        result["warnings"] = json!(warnings);
        let attachments = links(&run, &captures);
        let shown = attachments.iter().take(if self.include_images {
            self.max_images.unwrap_or(USUAL_IMAGES).min(12)
        } else {
            0
        });
        let pictures = shown.map(|(run, file)| context.store().path(run, file)).collect::<Result<_, _>>()?;
        Ok(PeerReply { attachments, pictures, ..reply(result, context) })
    }
}

/// Look again, and call each finding fixed, improved, unchanged, regressed or needs_review
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Recheck {
    /// The findings
    finding_ids: Vec<String>,
    /// The run that had them [default: the last that did]
    run_id: Option<String>,
}

impl Translation for Recheck {
    const NAME: &'static str = "visual_recheck";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        if let Some(id) = &self.run_id {
            pageglass_commands::site::findings_named(&context.store().load(id)?, &self.finding_ids)?;
        }
        let outcome = ask(json!({ "cmd": "recheck", "ids": self.finding_ids }), context).await?;
        let result = |one: &Value| {
            let reason = one.get("reason").unwrap_or(&one["after"]["message"]);
            json!({ "findingId": one["id"], "rule": one["rule"], "status": one["status"], "reason": reason })
        };
        let new: Vec<pageglass_model::Finding> =
            serde_json::from_value(outcome["new"].clone()).unwrap_or_default();
        let result = json!({
            "summary": outcome["summary"],
            "results": items(&outcome["results"]).iter().map(result).collect::<Vec<_>>(),
            "newFindings": new.iter().map(|finding| finding_row(finding, &[], false)).collect::<Vec<_>>(),
            "warnings": outcome["errors"],
        });
        Ok(reply(result, context))
    }
}

/// Draw numbered boxes around findings on the run's screenshots
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, rename_all = "camelCase")]
struct Annotate {
    /// [default: latest]
    run_id: Option<String>,
    /// [default: all]
    finding_ids: Vec<String>,
    /// high, medium or low
    severities: Vec<String>,
    /// Such as layout or accessibility
    categories: Vec<String>,
    /// Names
    viewports: Vec<String>,
}

impl Translation for Annotate {
    const NAME: &'static str = "visual_annotate";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let (run, all) = load(self.run_id.as_deref(), context)?;
        let captures = Filter { viewports: self.viewports, ..Filter::default() }.apply(&all)?;
        let lists = |names: &[String], name: &str| names.is_empty() || names.iter().any(|own| own == name);
        let mut findings = pageglass_commands::site::findings_named(&run, &self.finding_ids)?;
        findings.retain(|finding| {
            lists(&self.severities, severity_of(finding.severity))
                && lists(&self.categories, finding.category.name())
                && captures.iter().any(|capture| capture.has(finding))
        });
        let ids: Vec<&String> = findings.iter().map(|finding| &finding.id).collect();
        let drawn = match ids.is_empty() {
            true => json!({ "files": [], "legend": [] }),
            false => {
                reply_to(json!({ "cmd": "annotate", "run": run.run, "ids": ids }), context).await?.json()
            }
        };
        let is_wanted = |file: &String| {
            let mut shots = run.pages.iter().flat_map(|page| &page.screenshots);
            shots.any(|shot| {
                file.ends_with(&format!("-{}", shot.file))
                    && captures.iter().any(|capture| capture.width == shot.width)
            })
        };
        let files: Vec<String> = items(&drawn["files"]).iter().map(words).filter(is_wanted).collect();
        let link = |file: &String| Some((run.run.clone(), Path::new(file).file_name()?.to_str()?.to_owned()));
        let result = json!({ "runId": run.run, "annotations": files, "legend": drawn["legend"], "reportPath": run.report });
        Ok(PeerReply { attachments: files.iter().filter_map(link).collect(), ..reply(result, context) })
    }
}

/// Make a run's screenshots the baselines. Nothing else does
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, rename_all = "camelCase")]
struct Approve {
    /// [default: latest]
    run_id: Option<String>,
    #[serde(flatten)]
    filter: Filter,
}

impl Translation for Approve {
    const NAME: &'static str = "visual_approve_baseline";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let (run, all) = load(self.run_id.as_deref(), context)?;
        let mut approved = Vec::new();
        for capture in self.filter.apply(&all)? {
            let line = json!({ "cmd": "approve", "run": run.run, "route": capture.url, "state": capture.scenario, "viewport": capture.width, "only": "screenshots" });
            approved.push(
                json!({ "captureId": capture.id, "path": ask(line, context).await?["baselines"][0]["path"] }),
            );
        }
        Ok(json!({ "runId": run.run, "approved": approved }).into())
    }
}
