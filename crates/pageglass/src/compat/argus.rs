//! Argus's nine tools.

mod rows;

use std::path::PathBuf;
use std::sync::Arc;

use pageglass_engine::locked;
use pageglass_model::Failure;
use pageglass_model::run::{DEFAULT_STATE, PageResult, Run};
use pageglass_project::Project;
use pageglass_project::environment::setting;
use pageglass_session::command::Context;
use pageglass_session::launch::Launch;
use pageglass_store::baseline::{BaselineSet, har};
use pageglass_store::json_file::{items, words};
use rows::{finding_row, row, rows_of, summary_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Memory, PeerReply, PeerTool, Translation, ask, run_of, store_in, tool};

pub const TOOLS: &[PeerTool] = &[
    tool::<Audit>(),
    tool::<FullAudit>(),
    tool::<Compare>(),
    tool::<LastReport>(),
    tool::<WatchSnapshot>(),
    tool::<GetContext>(),
    tool::<DesignAudit>(),
    tool::<VisualDiff>(),
    tool::<ValidatePr>(),
];

const CACHED_AUDITS: usize = 20;
const PICTURE_WIDTH: u32 = 1280;

pub fn adjust(launch: &mut Launch) {
    if let Some(address) = setting(&["MCP_BROWSER_URL"]).filter(|_| launch.connect.is_none()) {
        (launch.connect, launch.reuse_session) = (Some(address), true);
    }
}

fn required(variable: &str) -> Result<String, Failure> {
    setting(&[variable]).ok_or_else(|| {
        Failure::new(format!("{variable} is not set"), "Set it in the MCP server's environment.")
    })
}

/// The project's config, with the limits that Argus reads from the environment.
fn tuned(context: &Context) -> Result<Context, Failure> {
    let mut context = context.configured()?;
    if let Some(limit) = setting(&["FONT_SLOW_MS"]).and_then(|limit| limit.parse().ok()) {
        Arc::make_mut(&mut context.project).config.thresholds.font_ms = Some(limit);
    }
    Ok(context)
}

fn report(run: &Run, mut findings: Vec<Value>, is_critical: bool) -> Value {
    for error in
        findings.iter_mut().filter(|row| is_critical && row["type"] == "console" && row["level"] == "error")
    {
        error["severity"] = "critical".into();
    }
    let gaps: Vec<_> = run.pages.iter().flat_map(|page| &page.not_checked).collect();
    let url = run.pages.first().map(|page| &page.url);
    let mut report = json!({ "url": url, "summary": summary_of(&findings), "findings": findings, "notChecked": gaps, "report": run.report });
    if run.is_incomplete() {
        report["incomplete"] = true.into();
    }
    report
}

/// A quick audit of one page: script errors, failed requests, content, SEO and security
#[derive(Deserialize, JsonSchema)]
struct Audit {
    /// The page's whole address
    url: String,
    /// Console errors count as critical
    #[serde(default)]
    critical: bool,
    /// Answer with this server's last result for the address, if it has one
    #[serde(default)]
    cache: bool,
}

impl Translation for Audit {
    const NAME: &'static str = "argus_audit";

    async fn run(self, context: &Context, memory: &Memory) -> Result<PeerReply, Failure> {
        let remember = |result: Option<Value>| {
            let mut cache = locked(&memory.audits);
            let earlier =
                cache.iter().position(|(url, _)| *url == self.url).map(|index| cache.remove(index).1);
            cache.push((self.url.clone(), result.or(earlier)?));
            if cache.len() > CACHED_AUDITS {
                cache.remove(0);
            }
            cache.last().map(|(_, result)| result.clone())
        };
        if let Some(cached) = self.cache.then(|| remember(None)).flatten() {
            return Ok(cached.into());
        }
        let (run, _) =
            run_of(json!({ "cmd": "audit", "targets": self.url, "quick": true }), &tuned(context)?).await?;
        let result = report(&run, rows_of(&run.findings), self.critical);
        let mut cached = result.clone();
        (cached["_cached"], cached["_cachedAt"]) = (true.into(), run.started.into());
        remember(Some(cached));
        Ok(result.into())
    }
}

/// As a baseline would hold them.
fn count_requests(run: &Run, page: &PageResult, context: &Context) -> Option<usize> {
    let bytes = std::fs::read(context.store().path(&run.run, page.har.as_ref()?).ok()?).ok()?;
    Some(har::read(&bytes, context.redactor()).ok()?.0.len())
}

/// Every check on one page: also layout, accessibility, the keyboard, performance, fonts, forms and themes
#[derive(Deserialize, JsonSchema)]
struct FullAudit {
    /// The page's whole address
    url: String,
    /// Console errors count as critical
    #[serde(default)]
    critical: bool,
}

impl Translation for FullAudit {
    const NAME: &'static str = "argus_audit_full";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let mut counting = tuned(context)?;
        Arc::make_mut(&mut counting.project).config.capturing.counts_styles = true;
        let (run, _) =
            run_of(json!({ "cmd": "audit", "targets": self.url, "full": true }), &counting).await?;
        let mut findings = rows_of(&run.findings);
        for page in run.pages.iter().filter(|page| page.error.is_none()) {
            findings.extend(rows::page_summaries(page, &run.findings));
            let baseline_set = BaselineSet::of(
                context.store(),
                page.baseline_key.as_deref().unwrap_or_default(),
                DEFAULT_STATE,
            );
            let requests = count_requests(&run, page, context);
            match baseline_set.traffic(page.engine(), context.redactor()) {
                Ok(Some((baseline, _))) => {
                    findings.push(rows::har_summary(page, &run.findings, baseline.len(), requests))
                }
                Ok(None) => {
                    let filed =
                        ask(json!({ "cmd": "approve", "run": run.run, "only": "har" }), context).await;
                    let fields = |filed: Value| json!({ "requestCount": requests, "baselineFile": filed["baselines"][0]["path"] });
                    findings.extend(filed.map(|filed| {
                        row(
                            "har_baseline_created",
                            &page.url,
                            "the requests were saved as the baseline",
                            fields(filed),
                        )
                    }));
                }
                Err(_) => {}
            }
        }
        Ok(report(&run, findings, self.critical).into())
    }
}

/// How TARGET_STAGING_URL differs from TARGET_DEV_URL in pixels, errors and requests
#[derive(Deserialize, JsonSchema)]
struct Compare {}

impl Translation for Compare {
    const NAME: &'static str = "argus_compare";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let (dev, staging) = (required("TARGET_DEV_URL")?, required("TARGET_STAGING_URL")?);
        let (run, _) =
            run_of(json!({ "cmd": "compare", "a": dev, "b": staging, "width": PICTURE_WIDTH }), context)
                .await?;
        let mut result = whole_report(&run);
        (result["devUrl"], result["stagingUrl"]) = (dev.into(), staging.into());
        Ok(result.into())
    }
}

fn whole_report(run: &Run) -> Value {
    let route = |page: &pageglass_model::run::PageResult| {
        let errors = rows_of(run.findings.iter().filter(|finding| finding.is_on(page)));
        json!({ "route": page.route, "url": page.url, "errors": errors, "error": page.error })
    };
    let routes: Vec<Value> = run.pages.iter().map(route).collect();
    let findings = rows_of(&run.findings);
    json!({ "generatedAt": run.started, "summary": summary_of(&findings), "findings": findings, "routes": routes, "report": run.report })
}

/// The last stored report, without opening a page
#[derive(Deserialize, JsonSchema)]
struct LastReport {}

impl Translation for LastReport {
    const NAME: &'static str = "argus_last_report";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        Ok(match context.store().run_ids().is_empty() {
            true => json!({ "error": "No reports found in reports/" }).into(),
            false => whole_report(&context.store().load("latest")?).into(),
        })
    }
}

/// The open tab's console errors and failed requests, without navigating it
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WatchSnapshot {
    /// Opened only if no tab is [default: TARGET_DEV_URL]
    url: Option<String>,
    /// From open_tabs
    #[serde(default, deserialize_with = "pageglass_session::arguments::scalar_text")]
    tab_id: Option<String>,
}

impl WatchSnapshot {
    async fn look(self, snapshot_id: Option<String>, context: &Context) -> Result<Value, Failure> {
        let unknown = |_| Failure::new("there is no such tab", "Take an id from open_tabs.");
        let tab: Option<u32> = self.tab_id.map(|id| id.parse()).transpose().map_err(unknown)?;
        if !context.browser.launch.reuse_session && context.session.lock().await.page().is_err() {
            ask(
                json!({ "cmd": "goto", "url": self.url.map_or_else(|| required("TARGET_DEV_URL"), Ok)? }),
                context,
            )
            .await?;
        }
        ask(json!({ "cmd": "context", "tab": tab, "snapshot_id": snapshot_id, "limit": 200 }), context).await
    }
}

fn rows_in(tab: &Value, key: &str) -> Vec<Value> {
    items(&tab[key]).iter().map(|finding| finding_row(finding, &words(&tab["url"]))).collect()
}

impl Translation for WatchSnapshot {
    const NAME: &'static str = "argus_watch_snapshot";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let tab = self.look(None, context).await?;
        Ok(json!({ "url": tab["url"], "summary": tab["summary"], "findings": rows_in(&tab, "findings") })
            .into())
    }
}

/// What is wrong in the open tab, and a snapshot_id. Given that again: what is resolved, new and persisting
#[derive(Deserialize, JsonSchema)]
struct GetContext {
    #[serde(flatten)]
    tab: WatchSnapshot,
    /// From an earlier call
    snapshot_id: Option<String>,
}

impl Translation for GetContext {
    const NAME: &'static str = "argus_get_context";
    const READ_ONLY: bool = true;

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let tab = self.tab.look(self.snapshot_id, context).await?;
        let of = |severity: &str| {
            rows_in(&tab, "findings")
                .into_iter()
                .filter(|row| row["severity"] == severity)
                .collect::<Vec<_>>()
        };
        let tabs: Vec<_> = items(&tab["tabs"])
            .iter()
            .map(|tab| json!({ "id": words(&tab["id"]), "url": tab["url"] }))
            .collect();
        let mut result = json!({
            "snapshot_id": tab["snapshot_id"],
            "summary": format!("{} critical and {} warning on {}", of("critical").len(), of("warning").len(), words(&tab["url"])),
            "url": tab["url"],
            "critical_issues": of("critical"),
            "warnings": of("warning"),
            "open_tabs": tabs,
        });
        for (theirs, ours) in [
            ("resolved", "resolved"),
            ("new_issues", "new"),
            ("persisting", "persisting"),
            ("unknown", "unknown"),
        ] {
            if tab[ours].is_array() {
                result[theirs] = rows_in(&tab, ours).into();
            }
        }
        Ok(result.into())
    }
}

/// Compare a page with a Figma frame. Needs FIGMA_API_TOKEN
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DesignAudit {
    /// The page's whole address
    url: String,
    /// The frame's link, with its node-id
    figma_frame_url: String,
}

impl Translation for DesignAudit {
    const NAME: &'static str = "argus_design_audit";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let (run, json) =
            run_of(json!({ "cmd": "design", "url": self.url, "figma": self.figma_frame_url }), context)
                .await?;
        let (mut findings, counts) = (rows_of(&run.findings), rows::design_counts(&run.findings));
        findings.push(row(
            "design_fidelity_summary",
            &self.url,
            "differences from the design",
            counts.clone(),
        ));
        Ok(json!({ "url": self.url, "findings": findings, "summary": counts, "unmatched": json["unmatched"], "report": run.report }).into())
    }
}

/// Compare a page's screenshot with its baseline. The first call makes the baseline
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VisualDiff {
    /// The page's whole address
    url: String,
    /// Make the page as it is now the baseline
    #[serde(default)]
    update_baseline: bool,
    /// Another folder for the baselines
    baseline_dir: Option<PathBuf>,
}

impl Translation for VisualDiff {
    const NAME: &'static str = "argus_visual_diff";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let mut project = Project::clone(&context.project);
        project.store = self.baseline_dir.map_or(Ok(project.store), |folder| store_in(&folder, context))?;
        let context = &context.for_project(project);
        let (run, json) =
            run_of(json!({ "cmd": "visual-diff", "url": self.url, "width": PICTURE_WIDTH }), context).await?;
        let mut filed = json["created"][0]["path"].clone();
        if self.update_baseline && filed.is_null() {
            filed = ask(json!({ "cmd": "approve", "run": run.run, "only": "screenshots" }), context).await?["baselines"][0]["path"].take();
        }
        let created = row(
            "visual_baseline_created",
            &self.url,
            "the screenshot was saved as the baseline",
            json!({ "baselinePath": filed }),
        );
        let (findings, status) = match filed.is_null() {
            true => (
                rows_of(&run.findings)
                    .into_iter()
                    .chain(run.pages.iter().flat_map(rows::visual_summary))
                    .collect(),
                words(&json["status"]),
            ),
            false => (vec![created], "baseline_created".into()),
        };
        let percent = findings
            .iter()
            .find(|row| row["type"] == "visual_diff_summary")
            .map(|row| row["diffPercent"].clone());
        let summary = json!({ "status": status, "diffPercent": percent, "severity": findings.first().map(|row| &row["severity"]) });
        Ok(json!({ "url": self.url, "findings": findings, "summary": summary, "report": run.report }).into())
    }
}

/// Audit the routes that a GitHub pull request changes, and say whether it is blocked
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ValidatePr {
    /// Such as https://github.com/owner/repo/pull/42
    pr_url: String,
    /// The site [default: TARGET_DEV_URL]
    target_url: Option<String>,
    /// [default: GITHUB_TOKEN]
    github_token: Option<String>,
    /// none, warning or critical [default: ARGUS_BLOCK_ON, or critical]
    block_on: Option<String>,
}

impl Translation for ValidatePr {
    const NAME: &'static str = "argus_pr_validate";

    async fn run(self, context: &Context, _: &Memory) -> Result<PeerReply, Failure> {
        let target = self.target_url.or_else(|| setting(&["TARGET_DEV_URL"]));
        let block_on = self.block_on.or_else(|| setting(&["ARGUS_BLOCK_ON"])).unwrap_or("critical".into());
        let line = json!({ "cmd": "pr", "url": self.pr_url, "targets": target, "token": self.github_token, "block_on": block_on, "post": false });
        let (run, json) = run_of(line, &tuned(context)?).await?;
        let per_route = |page: &pageglass_model::run::PageResult| {
            let mut counts = summary_of(&rows_of(run.findings.iter().filter(|finding| finding.is_on(page))));
            (counts["route"], counts["error"]) = (json!(page.route), json!(page.error));
            counts
        };
        let findings = rows_of(&run.findings);
        let least = setting(&["ARGUS_CRITICAL_THRESHOLD"]).and_then(|least| least.parse().ok()).unwrap_or(1);
        let is_tolerated = block_on == "critical" && run.summary.critical < least && !run.is_incomplete();
        Ok(PeerReply::from(json!({
            "prUrl": self.pr_url,
            "targetUrl": target,
            "affectedRoutes": items(&json["routes"]).iter().map(|choice| &choice["route"]).collect::<Vec<_>>(),
            "changedFiles": json["changed_files"],
            "perRoute": run.pages.iter().map(per_route).collect::<Vec<_>>(),
            "summary": summary_of(&findings),
            "findings": findings,
            "blocked": json["blocked"] == true && !is_tolerated,
            "blockOn": block_on,
        })))
    }
}
